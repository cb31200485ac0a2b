// Runs another program to its end, under limits.

#ifndef PTRFUZZ_SUPPORT_RUN_H
#define PTRFUZZ_SUPPORT_RUN_H

#include "support/Worker.h"

namespace ptrfuzz {

struct RunSettings {
  /// For the whole run. The memory of the program's own children is not seen.
  Limits Allowed;
  /// In each of its two streams, and in any file that it writes.
  unsigned OutputMegabytes = 256;
  /// Where it runs, if not here.
  std::string Folder;
};

struct RunResult {
  /// End.Output is all that it wrote to standard error. Too much output counts
  /// as OutOfMemory.
  Ending End;
  std::string StandardOutput;

  bool succeeded() const { return End.How == Ending::Kind::Finished; }
};

/// Command[0] is the program's path. No shell sees the words, and standard
/// input is empty. A program that fails is a result, not an error.
llvm::Expected<RunResult> runProgram(llvm::ArrayRef<std::string> Command,
                                     const RunSettings &Settings = {});

/// The standard output of a program that must succeed. The error says how it
/// ended, and quotes the start of its standard error.
llvm::Expected<std::string> outputOf(llvm::ArrayRef<std::string> Command,
                                     const RunSettings &Settings = {});

/// The absolute path of \p Name in PATH. The error names the Debian \p Package.
llvm::Expected<std::string> findProgram(llvm::StringRef Name,
                                        llvm::StringRef Package);

/// A temporary folder that goes with this object.
class ScratchFolder {
public:
  static llvm::Expected<std::unique_ptr<ScratchFolder>> create();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  const std::string &path() const { return Path; }
  /// Returns the new file's path.
  llvm::Expected<std::string> write(llvm::StringRef Name,
                                    llvm::StringRef Bytes) const;

private:
  explicit ScratchFolder(llvm::StringRef Path) : Path(Path) {}

  std::string Path;
};

} // namespace ptrfuzz

#endif
