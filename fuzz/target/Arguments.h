// The target's command line, which it shares with libFuzzer.

#ifndef PTRFUZZ_FUZZ_TARGET_ARGUMENTS_H
#define PTRFUZZ_FUZZ_TARGET_ARGUMENTS_H

#include "support/CommandLine.h"

namespace ptrfuzz {

class TargetArguments {
public:
  TargetArguments(int Argc, char **Argv) : Words(Argv, Argv + Argc) {}

  /// Sets \p Flags from the program's name, and then from the words with two
  /// dashes.
  llvm::Error parse(llvm::ArrayRef<Flag> Flags) const;

  bool has(llvm::StringRef Word) const;
  /// The first file that libFuzzer is to replay or minimize, if any.
  std::optional<std::string> file() const;
  /// Whether libFuzzer is to search, and not to replay, merge or minimize. A
  /// service tries a few runs to see that a target starts, which is no search.
  bool searches() const;

  /// Passes \p Word on to the processes that libFuzzer starts.
  void add(std::string Word) { Words.push_back(std::move(Word)); }

  /// Whether this process is a step of -minimize_crash.
  bool minimizes() const { return has("-minimize_crash_internal_step=1"); }

  /// What libFuzzer should take for its command line. It lives as long as this.
  void handOver(int &Argc, char **&Argv);

private:
  std::vector<std::string> Words;
  std::vector<std::string> Rewritten;
  std::vector<char *> Pointers;
};

} // namespace ptrfuzz

#endif
