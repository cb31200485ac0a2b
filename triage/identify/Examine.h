// Reduces one finding, and gives it a signature. Then looks for what else is
// wrong in its program.

#ifndef PTRFUZZ_TRIAGE_IDENTIFY_EXAMINE_H
#define PTRFUZZ_TRIAGE_IDENTIFY_EXAMINE_H

#include "store/Bug.h"
#include "store/KnownBugs.h"

namespace ptrfuzz {

/// A crash is told by its topFrames() alone, whatever the subject.
BugSignature crashSignature(std::vector<std::string> Frames);

/// All that a finding just made might turn out to need, without reducing it.
std::vector<std::string> constructsOf(const Record &R,
                                      const std::string &Program);

/// Fails if the record or the program is damaged, or if a tool breaks down.
///
/// A failure that the reference of \p Known lacks stays one while it is
/// reduced. One that it has, or whose signature is listed, is reduced only
/// until that is shown.
///
/// Unless \p Isolated, or the finding is that it dies, the subject runs in this
/// process. That is fast, but a smaller program may kill it after all.
llvm::Expected<Examination> examine(const Record &R, const std::string &Program,
                                    const KnownBugs *Known = nullptr,
                                    bool Isolated = false);

} // namespace ptrfuzz

#endif
