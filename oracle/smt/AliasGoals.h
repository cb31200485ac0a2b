// The ways to break alias, mod/ref and clobber claims.
//
// An alias claim is about one iteration of each loop, so a summary serves it
// well. A clobber claim is about all that came before, and needs unrolling.

#ifndef PTRFUZZ_ORACLE_SMT_ALIASGOALS_H
#define PTRFUZZ_ORACLE_SMT_ALIASGOALS_H

#include "oracle/smt/Question.h"
#include "oracle/smt/encode/Encoder.h"

namespace ptrfuzz::smt {

class AliasGoals {
public:
  AliasGoals(Question &Q, const llvm::Function &F, const AliasClaims &All)
      : Q(Q), W(Q.W), F(F), All(All) {}

  void onIteration(const llvm::Loop &L, Term Reached);
  void onMarker(const llvm::CallBase &Call, Term Reached);
  void onAccess(const Touch &Access);
  void onCall(const CallEvent &Call);
  /// Adds the goals to the question.
  void finish();

private:
  /// An access, or all the reads or all the writes of an opaque call.
  struct Event {
    const llvm::Instruction *Site;
    Term Reached;
    bool Write;
    Place At;
    Term Size;
    /// For a call.
    Footprint Reach;
    Term Identity;
    /// Tells one execution of the site from another.
    unsigned Turn = 0;
    /// The loops around it that have gone on since, on some path, and whether
    /// none has.
    llvm::SmallVector<const llvm::Loop *, 1> Moved;
    Term Current;
  };

  void add(Event Now);
  Term touches(const Event &Call, const Place &At, unsigned Bytes);
  Term overlap(const Event &A, const Event &B);
  void checkPair(const AliasClaim &Claim, const Event &Earlier,
                 const Event &Now);
  void checkClobber(const llvm::CallBase &Point, const Event &Read);

  Question &Q;
  World &W;
  const llvm::Function &F;
  const AliasClaims &All;
  std::vector<Event> Events;
  llvm::DenseMap<const llvm::Instruction *, unsigned> Turns;
  /// For each `point`: how many events came before each time that it may run,
  /// and whether it does.
  llvm::DenseMap<const llvm::CallBase *,
                 llvm::SmallVector<std::pair<size_t, Term>, 1>>
      Passes;
  llvm::MapVector<llvm::StringRef, llvm::SmallVector<Term>> Ways;
};

} // namespace ptrfuzz::smt

#endif
