// Reduces a few of the findings of a review, one or two for each cause.

#ifndef PTRFUZZ_FUZZ_REVIEW_FAILURES_H
#define PTRFUZZ_FUZZ_REVIEW_FAILURES_H

#include "fuzz/review/Review.h"
#include "triage/Triage.h"

namespace ptrfuzz {

/// \p Found has the findings, and \p Scratch is empty. Those that the baseline
/// of \p Options turns out to share are left out.
llvm::Expected<Failures> reduceSome(const WorkFolder &Found,
                                    const WorkFolder &Scratch,
                                    const TriageOptions &Options,
                                    size_t MostReductions,
                                    std::vector<std::string> &Problems);

} // namespace ptrfuzz

#endif
