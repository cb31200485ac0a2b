// What a worker may take for each phase, and what its death there means.

#ifndef PTRFUZZ_ENGINE_PHASE_H
#define PTRFUZZ_ENGINE_PHASE_H

#include "engine/Settings.h"

namespace ptrfuzz {

Limits limitsFor(Phase P, const Settings &Chosen);

/// Such as "died of SIGABRT: LLVM ERROR: ...".
std::string describe(const Ending &End);

/// What stands for the answer of the subject at which a worker ended. It has
/// Died only if the worker failed while the subject ran. If LLVM ended it by
/// reporting bad usage, as for a pipeline that cannot run, it is Broken.
Answer answerOf(const Ending &End);

/// How \p S dies of \p F in a worker of its own, with its stack, if it does.
std::optional<Answer> deathOf(Subject &S, const llvm::Function &F,
                              Limits Allowed);

} // namespace ptrfuzz

#endif
