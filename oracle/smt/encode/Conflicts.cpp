// The promises that make an overlap UB: `noalias` parameters, scopes, TBAA and
// invariant loads, for each pair of accesses and for each access and call.

#include "ir/semantics/Promises.h"
#include "oracle/smt/encode/Encoder.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// Past this many accesses, the pairs are too many.
static constexpr size_t MaxPromisingAccesses = 400;
/// A call's writes are only held against accesses of at most this many bytes.
static constexpr uint64_t MaxGuardedBytes = 64;

static const Argument *parameterOf(const Function &F, const Source &S) {
  return S.What == Source::Kind::Argument
             ? F.getArg(cast<Argument>(S.Definition)->getArgNo())
             : nullptr;
}

static Term isRestricted(World &W, const Function &F, const Provenance &P) {
  return W.isBasedOn(P, [&](const Source &S) {
    const Argument *A = parameterOf(F, S);
    return A && A->hasNoAliasAttr();
  });
}

/// Whether just one of two pointers is based on some `noalias` parameter.
static Term differInBasis(World &W, const Function &F, const Provenance &A,
                          const Provenance &B) {
  return (isRestricted(W, F, A) || isRestricted(W, F, B)) &&
         !eq(A.Origin, B.Origin) && !W.isWild(A) && !W.isWild(B);
}

Term Encoder::mayUse(World &W, const Function &F, const Footprint &Call,
                     const Place &At) {
  Term Result = W.T.truth(false);
  if (Call.Elsewhere) {
    Result = !isRestricted(W, F, At.From);
    for (auto [Index, Has] : Call.Escaped)
      Result = Result || (Has && eq(At.From.Origin,
                                    W.Sources[Index].Pointer.From.Origin));
  }
  for (const Scalar &Pointer : Call.Through) {
    Term Forbidden = W.isBasedOn(Pointer.From, [&](const Source &S) {
      const Argument *A = parameterOf(F, S);
      return Call.Writes && A && !isModSet(allowedThrough(*A));
    });
    Result = Result || (W.reaches({.Through = {Pointer}}, At) && !Forbidden &&
                        !differInBasis(W, F, Pointer.From, At.From));
  }
  return Result;
}

unsigned Encoder::numberOf(const MDNode *Scope) {
  return Scopes.try_emplace(Scope, Scopes.size()).first->second;
}

void Encoder::badRead(size_t Access, Term Condition) {
  if (Condition.isZero())
    return;
  auto [Known, First] = Out.BadReads.try_emplace(Access, Condition);
  if (!First)
    Known->second = Known->second || Condition;
}

/// Whether metadata keeps \p A from overlapping \p B, which runs in state \p
/// At.
Term Encoder::excludes(const Touch &A, const Instruction &B, const State &At) {
  if (promisesConstant(*A.Inst) || promisesConstant(B) ||
      typesExclude(*A.Inst, B))
    return T.truth(true);
  Term Result = T.truth(false);
  for (const ScopeSet &Set : scopesExcluding(*A.Inst, B)) {
    W.Approximate |= any_of(Set, [&](const MDNode *Scope) {
      return A.Before.get(T, State::Kind::Declared, numberOf(Scope)) !=
             At.get(T, State::Kind::Declared, numberOf(Scope));
    });
    Term SameInstances = T.truth(true);
    for (const MDNode *Scope : Set)
      SameInstances = SameInstances &&
                      eq(A.Before.get(T, State::Kind::Epoch, numberOf(Scope)),
                         At.get(T, State::Kind::Epoch, numberOf(Scope)));
    Result = Result || SameInstances;
  }
  return Result;
}

/// Of any two events, the later is in the iteration at hand at some time. One
/// that was looked ahead to may be the very same as one at hand.
template <typename Event>
static bool arePaired(const Touch &A, const Event &B) {
  return (A.Of == Stretch::Current || B.Of == Stretch::Current) &&
         (A.Inst != B.Inst ||
          (A.Of != Stretch::Ahead && B.Of != Stretch::Ahead));
}

void Encoder::findConflicts() {
  if (!P.MakesPromises)
    return;
  if (Out.Accesses.size() > MaxPromisingAccesses)
    return refuse("more than " + Twine(MaxPromisingAccesses) +
                  " accesses with promises after --unroll");
  // Promises about an alloca end with its lifetime.
  auto SameLife = [&](const Touch &A, const State &Other) {
    Term Same = T.truth(true);
    for (const auto [Index, S] : enumerate(W.Sources))
      if (S.What == Source::Kind::Alloca)
        Same = Same && (eq(A.Before.get(T, State::Kind::Births, Index),
                           Other.get(T, State::Kind::Births, Index)) ||
                        !W.isIn(A.At, S));
    return Same;
  };
  auto Blame = [&](const Touch &A, Term Conflict) {
    if (!A.Write)
      badRead(&A - Out.Accesses.data(), Conflict);
    else if (!Conflict.isZero())
      Out.Undefined.push_back(Conflict);
  };

  for (auto [Index, A] : enumerate(Out.Accesses)) {
    if (A.Background)
      continue;
    for (const Touch &B : ArrayRef(Out.Accesses).take_front(Index)) {
      if (B.Background || (!A.Write && !B.Write) || !arePaired(A, B))
        continue;
      Term Promised = differInBasis(W, F, A.At.From, B.At.From);
      // Metadata sets instructions apart, not the read and the write of one.
      if (A.Step != B.Step)
        Promised = Promised || excludes(B, *A.Inst, A.Before);
      if (!Promised.isZero())
        Blame(A.Write ? B : A, A.Reached && B.Reached && Promised &&
                                   SameLife(A, B.Before) &&
                                   W.overlap(A.At, A.Size, B.At, B.Size));
    }

    if (!A.Size.isConstant() || A.Size->value().ugt(MaxGuardedBytes))
      continue;
    for (const CallEvent &Call : Out.Calls) {
      if (Call.Writes.empty() || !arePaired(A, Call))
        continue;
      Term Promised = !mayUse(W, F, Call.Writes, A.At) ||
                      excludes(A, *Call.Inst, Call.Before);
      Blame(A, A.Reached && Call.Reached && Promised &&
                   SameLife(A, Call.Before) && W.reaches(Call.Writes, A.At) &&
                   H.isChanged(Call.Event, A.At.Address,
                               A.Size->value().getZExtValue()));
    }
  }
}

} // namespace ptrfuzz::smt
