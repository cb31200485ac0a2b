// Reduces the subject, as the reducer does the program. One bug shows in many
// subjects, and gets one signature only if all lead to the same culprit.

#ifndef PTRFUZZ_TRIAGE_IDENTIFY_BLAME_H
#define PTRFUZZ_TRIAGE_IDENTIFY_BLAME_H

#include "triage/reduce/TestRunner.h"

namespace ptrfuzz {

/// Drops the passes, parameters and alias analyses that the failure does
/// not need. What the passes ahead of the guilty one did is put into \p S.
void narrowSubject(reduce::WorkItem &S, reduce::TestRunner &P);

/// Drops the flags that it does not need. That comes last, since many only make
/// a pass act on a smaller program.
void narrowFlags(reduce::WorkItem &S, reduce::TestRunner &P);

/// Moves on to something that the subject relies on, if that is wrong too on
/// the same input. Then \p S has its failure. \p S should be small, or it may
/// hold another bug.
bool blameHelper(reduce::WorkItem &S, reduce::TestRunner &P);

/// The subject as a signature names it, such as "basic-aa" or "licm".
std::string culpritName(const SubjectOptions &Options);

} // namespace ptrfuzz

#endif
