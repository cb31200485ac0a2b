// Has `opt` print an analysis, and turns the text into the markers that the
// linked LLVM's adapter would write.

#ifndef PTRFUZZ_SUBJECT_OPT_READERS_H
#define PTRFUZZ_SUBJECT_OPT_READERS_H

#include "subject/Subject.h"

namespace ptrfuzz {

/// What to ask `opt` for.
struct PrintRequest {
  /// Function passes.
  std::string Pipeline;
  std::vector<std::string> Flags;
};

// A reader gets all that `opt` wrote to standard error for a batch, and an
// answer for each program. Its Result is a copy of the program as `opt` saw it:
// every value and block has a name, and no two programs share a function's. The
// text also covers the functions that they call. It sets What, and Problem or
// Features. Text that it cannot read, or that is missing, is Unsupported.

PrintRequest askLoopAccess(unsigned Release);
void readLoopAccess(llvm::MutableArrayRef<Answer> Answers, llvm::StringRef Text,
                    unsigned Release);

PrintRequest askAlias(unsigned Release);
void readAlias(llvm::MutableArrayRef<Answer> Answers, llvm::StringRef Text,
               unsigned Release);

PrintRequest askClobbers(unsigned Release);
void readClobbers(llvm::MutableArrayRef<Answer> Answers, llvm::StringRef Text,
                  unsigned Release);

} // namespace ptrfuzz

#endif
