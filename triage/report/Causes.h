// What each cause of a finding means, for a reader who does not know ptrfuzz.

#ifndef PTRFUZZ_TRIAGE_REPORT_CAUSES_H
#define PTRFUZZ_TRIAGE_REPORT_CAUSES_H

#include "llvm/ADT/StringRef.h"

namespace ptrfuzz::report {

/// What must hold, and does not.
struct Rule {
  llvm::StringRef Sentence;
  /// The page of LLVM's documentation that states it, if any does.
  llvm::StringRef Page;
};

struct Explanation {
  llvm::StringRef Headline;
  Rule Broken;
};

/// A cause that is not known is its own headline, and has no rule.
Explanation explain(llvm::StringRef Cause);

} // namespace ptrfuzz::report

#endif
