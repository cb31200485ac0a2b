// Loads and stores: when they are UB, and how values become bytes.

#include "oracle/smt/encode/Encoder.h"
#include "oracle/smt/encode/InStep.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// A constant table with more scalars is taken to hold anything.
static constexpr uint64_t MaxInitializedLeaves = 64;

void Encoder::initialize(const Place &At, const Constant &C) {
  if (C.isNullValue())
    Now.Memory = H.fill(Now.Memory, At, At.From.High - At.From.Low,
                        {T.constant(8, 0), T.truth(false)});
  else if (leafCount(C.getType()) <= MaxInitializedLeaves)
    write(At, C.getType(), constant(C));
  // The interpreter knows the padding and the rest.
  W.Approximate = true;
}

// The attributes of the function, and of the parameter that the pointer is
// based on, must allow the access. The original may read what it may write.
Term Encoder::isPermitted(const Place &At, bool Write) {
  auto Allows = [&](ModRefInfo Allowed) {
    W.Approximate |= !Write && Allowed == ModRefInfo::Mod;
    if (Write)
      return isModSet(Allowed);
    return Options.Original ? isRefSet(Allowed) : isModOrRefSet(Allowed);
  };
  // Any object from outside might hold errno.
  const MemoryEffects Effects = F.getMemoryEffects();
  const ModRefInfo Elsewhere = Effects.getModRef(IRMemLocation::Other) |
                               Effects.getModRef(IRMemLocation::ErrnoMem);
  W.Approximate |= Elsewhere != Effects.getModRef(IRMemLocation::Other);
  Term Forbidden = W.isBasedOn(At.From, [&](const Source &S) {
    if (S.What == Source::Kind::Argument)
      return !Allows(
          allowedThrough(*F.getArg(cast<Argument>(S.Definition)->getArgNo())));
    return (S.What == Source::Kind::Foreign ||
            S.What == Source::Kind::Global) &&
           !Allows(Elsewhere);
  });
  // A pointer from an integer may be based on any parameter, or on none.
  if (Options.Original && !Allows(Elsewhere))
    Forbidden =
        Forbidden || (W.isWild(At.From) && !W.isIn(At, [](const Source &S) {
          return S.What == Source::Kind::Alloca;
        }));
  Term Constant = W.isIn(At, [](const Source &S) { return S.ReadOnly; });
  return Write ? !Forbidden && !Constant : !Forbidden || Constant;
}

Term Encoder::access(const Scalar &Pointer, Term Size, Align Alignment,
                     bool Write) {
  Place At = Place::of(Pointer);
  undefinedIf(Pointer.Poison);
  // A volatile access may go where no object is. Those of a pair must match.
  if (!W.Paired || !Current->isVolatile())
    undefinedIf(!isValid(At, Size));
  if (Term Misaligned = Reached && !isAligned(Pointer.Bits, Alignment);
      !Misaligned.isZero())
    Out.Misaligned.push_back(Misaligned);

  Term Dormant = T.truth(false);
  for (const auto &[Slot, Is] : Now.Slots)
    if (Slot.first == State::Kind::Dormant)
      Dormant = Dormant || (Is && W.isIn(At, W.Sources[Slot.second]));
  size_t Index = Out.Accesses.size();
  Out.Accesses.push_back({Current, Reached, At, Size, Write, Now, Iteration,
                          Steps, Background, Part});
  if (Write)
    undefinedIf(Dormant || !isPermitted(At, true));
  else
    badRead(Index, Reached && !isPermitted(At, false));
  if (watcher())
    watcher()->onAccess(Out.Accesses.back());
  auto Poisoned = Options.PoisonedReads.find(Index);
  return Poisoned == Options.PoisonedReads.end() ? Dormant
                                                 : Dormant || Poisoned->second;
}

Row Encoder::read(const Layer *Memory, const Scalar &Pointer, Type *Ty) {
  Row Result;
  for (const Field &Each : fieldsOf(Ty, DL)) {
    // The interpreter also asks how such a value was written.
    W.Approximate |= Each.Bits % 8 != 0;
    Contents Read = H.readThrough(Memory, Pointer, Each);
    Scalar Whole = W.scalar(Each.Leaf, zext(Read.Bits, Each.Bits),
                            !isZero(Read.Poison), Read.From);
    if (Read.From.exists() && !Options.Original)
      Out.Facts.push_back(
          implies(Reached && Read.Outside, W.isPlausible(Whole)));
    Result.append(recast({Whole}, Each.Bits / Each.Lanes, Each.Lanes));
  }
  return Result;
}

Row Encoder::load(const Scalar &Pointer, Type *Ty, Align Alignment) {
  Term Spoilt =
      access(Pointer, W.exact(DL.getTypeStoreSize(Ty)), Alignment, false);
  Row Result = Options.Induction ? Options.Induction->read(*this, Pointer, Ty)
                                 : read(Now.Memory, Pointer, Ty);
  for (Scalar &S : Result)
    S.Poison = Spoilt || S.Poison;
  return Result;
}

void Encoder::write(const Place &At, Type *Ty, const Row &Values) {
  ArrayRef<Scalar> Rest = Values;
  for (const Field &Each : fieldsOf(Ty, DL)) {
    Scalar Whole = recast(Row(Rest.take_front(Each.Lanes)), Each.Bits, 1)[0];
    Rest = Rest.drop_front(Each.Lanes);
    if (Each.Leaf->isPointerTy())
      H.StoredPointers.insert(Each.Leaf);
    Term Bits = Whole.allBits();
    if (unsigned Padding = Each.bytes() * 8 - Each.Bits) {
      W.Approximate = true;
      Bits = concat(T.apply("padding", Padding, Bits), Bits);
    }
    Now.Memory =
        H.store(Now.Memory, At + Each.Offset, {Bits, Whole.Poison, Whole.From});
  }
}

void Encoder::store(const Scalar &Pointer, Type *Ty, Align Alignment,
                    const Row &Values) {
  uint64_t Size = DL.getTypeStoreSize(Ty);
  access(Pointer, W.exact(Size), Alignment, true);
  uint64_t Filled = 0;
  for (const Field &Each : fieldsOf(Ty, DL)) {
    Filled += Each.bytes();
    // A byte cannot say that only some of its lanes are poison.
    if (Each.Lanes > 1 &&
        any_of(Values, [](const Scalar &S) { return !S.Poison.isZero(); }) &&
        !Options.Watcher)
      refuse("a store of lanes that are no whole bytes");
  }
  if (Filled != Size)
    refuse("a store of an aggregate with padding");
  for (const Scalar &S : Values)
    escape(S);
  write(Place::of(Pointer), Ty, Values);
}

void Encoder::noteVolatile(const Row &Stored) {
  if (!Current->isVolatile())
    return;
  // The interpreter lets a pass add such accesses.
  W.Approximate = true;
  if (!Background && Part == Stretch::Current)
    Out.Volatiles.emplace_back(Out.Accesses.size() - 1, Stored);
  increment(State::Kind::Volatiles, 0, T.truth(true));
  // Nothing need follow a volatile store.
  if (W.Paired && isa<StoreInst>(Current)) {
    const Term Halts = T.apply("traps", 1, Now.get(T, State::Kind::Volatiles));
    leave(Halts, T.truth(false), T.truth(false), {});
    Reached = Reached && !Halts;
  }
}

void Encoder::annotate(const Annotations &Notes, Row &Values) {
  if (Notes.empty())
    return;
  for (Scalar &S : Values) {
    Term Bits = S.allBits();
    Term Broken = !isAligned(Bits, Notes.Alignment);
    if (Notes.NonNull)
      Broken = Broken || isZero(S.Bits);
    for (const auto &Ranges : Notes.Ranges) {
      Term Within = T.truth(false);
      for (const ConstantRange &R : Ranges)
        Within = Within || T.truth(R.isFullSet()) ||
                 ult(Bits - T.constant(R.getLower()),
                     T.constant(R.getUpper() - R.getLower()));
      Broken = Broken || !Within;
    }
    if (Notes.NoFPClass != fcNone) {
      W.Approximate = true;
      Broken = Broken || T.apply("class" + Twine(Notes.NoFPClass), 1, Bits);
    }
    S.Poison = S.Poison || Broken;

    if (Notes.NoUndef)
      require(S);
    if (Notes.Dereferenceable)
      undefinedIf(!isValid(Place::of(S), W.exact(Notes.Dereferenceable)));
    if (Notes.DereferenceableOrNull)
      undefinedIf(!isZero(Bits) &&
                  !isValid(Place::of(S), W.exact(Notes.DereferenceableOrNull)));
  }
}

} // namespace ptrfuzz::smt
