// For each kind of claim, a listener that adds the ways to break it to a
// question.

#ifndef PTRFUZZ_ORACLE_SMT_GOALS_H
#define PTRFUZZ_ORACLE_SMT_GOALS_H

#include "oracle/smt/Question.h"
#include "oracle/smt/encode/Encoder.h"

namespace ptrfuzz::smt {

using WaysByCause = llvm::MapVector<llvm::StringRef, llvm::SmallVector<Term>>;

/// Makes a few goals for each cause.
void addGoals(Question &Q, WaysByCause &Ways);

std::unique_ptr<Listener> loopGoals(Question &Q, const Claims &All,
                                    bool Summary);
std::unique_ptr<Listener> aliasGoals(Question &Q, const llvm::Function &F,
                                     const AliasClaims &All);
std::unique_ptr<Listener> dependenceGoals(Question &Q,
                                          const DependenceClaims &All);
/// It has none for `uncaptured`.
std::unique_ptr<Listener> valueGoals(Question &Q, const ValueClaims &All);

} // namespace ptrfuzz::smt

#endif
