// What `check` shows besides its verdicts: its progress, and why some functions
// were not judged.

#ifndef PTRFUZZ_CLI_VIEWS_CHECKVIEW_H
#define PTRFUZZ_CLI_VIEWS_CHECKVIEW_H

#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <map>

namespace ptrfuzz {

class CheckView {
public:
  /// Shows nothing in the first seconds, and seldom unless on a terminal.
  void showProgress(const llvm::Twine &Line);
  /// To be called before anything else is printed.
  void clearProgress();

  /// \p Detail is that of an `unknown` or `unsupported` verdict.
  void noteUndecided(llvm::StringRef Verdict, llvm::StringRef Detail,
                     llvm::StringRef Title);
  /// The most frequent first. A lone verdict has said it all already.
  void printReasons(llvm::raw_ostream &OS) const;

private:
  struct Reason {
    uint64_t Count = 0;
    std::string Example;
  };

  std::map<std::string, Reason> Reasons;
  std::chrono::steady_clock::time_point Last = std::chrono::steady_clock::now();
  bool Shown = false;
};

} // namespace ptrfuzz

#endif
