// Makes a failing program smaller and plainer, for as long as it has the same
// cause at the same accesses.

#ifndef PTRFUZZ_TRIAGE_REDUCE_REDUCER_H
#define PTRFUZZ_TRIAGE_REDUCE_REDUCER_H

#include "triage/reduce/TestRunner.h"

namespace ptrfuzz::reduce {

/// What a failure must share with the present one, beside its accesses.
enum class Likeness : uint8_t { Cause, Symptom };

/// \p S has a failure that \p P has seen. Returns whether it has changed.
/// The work is limited by counts, so the result is the same on any machine.
bool shrink(WorkItem &S, TestRunner &P, Effort Level,
            Likeness Keep = Likeness::Cause);

/// Simplifies its witness alone.
void shrinkInput(WorkItem &S, TestRunner &P);

/// Accepts the failures that are the one of \p S.
std::function<bool(const WorkItem &, const Failure &)>
sameAs(const WorkItem &S, Likeness Keep = Likeness::Cause);

} // namespace ptrfuzz::reduce

#endif
