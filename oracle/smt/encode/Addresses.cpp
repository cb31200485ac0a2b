// Address arithmetic, provenance and allocation.

#include "ir/Markers.h"
#include "oracle/smt/encode/Encoder.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;

namespace ptrfuzz::smt {

// The flags are checked on sums that cannot wrap. An object is smaller than
// half the address space, so staying inside it implies `nusw`.
Scalar Encoder::gep(const GEPOperator &G, ArrayRef<Scalar> In) {
  if (G.getInRange())
    refuse("the flag inrange");
  Scalar Result = In[0];
  const Provenance &Object = Result.From;
  unsigned Width = Result.Bits.width();
  Term Base = zext(Result.Bits, Exact);
  Term SignedOffset = W.exact(0);
  Term UnsignedOffset = W.exact(0);
  Term Truncates = T.truth(false);
  Term SignedWrap = T.truth(false);
  Term UnsignedWrap = T.truth(false);
  Term Moves = T.truth(false);
  Term Inside = inRange(In[0].address(), Object.Low, Object.High + 1);

  auto Step = gep_type_begin(G);
  for (const Scalar &Index : drop_begin(In)) {
    Result.Poison = Result.Poison || Index.Poison;
    Moves = Moves || !isZero(Index.Bits);
    Term Count = sext(Index.Bits, Width);
    APInt Stride(Width, 1);
    if (StructType *Struct = Step.getStructTypeOrNull()) {
      Count = T.constant(Width, DL.getStructLayout(Struct)->getElementOffset(
                                    Index.Bits->value().getZExtValue()));
    } else {
      Stride = APInt(64, Step.getSequentialElementStride(DL)).trunc(Width);
      if (unsigned Given = Index.Bits.width(); Given > Width) {
        Truncates = Truncates || !fits(Index.Bits, Width, true);
        UnsignedWrap =
            UnsignedWrap || !fits(zext(Index.Bits, Given + 1), Width, false);
      }
    }
    ++Step;
    Result.Bits = Result.Bits + Count * Stride;
    Term Offset = sext(Count, Exact) * Stride.sext(Exact);
    SignedOffset = SignedOffset + Offset;
    UnsignedOffset = UnsignedOffset + zext(Count, Exact) * Stride.zext(Exact);
    SignedWrap = SignedWrap || !fits(Offset, Width, true) ||
                 !fits(SignedOffset, Width, true) ||
                 !fits(Base + SignedOffset, Width, false);
    Inside =
        Inside && inRange(Base + SignedOffset, Object.Low, Object.High + 1);
  }

  Term Broken = T.truth(false);
  if (G.isInBounds()) {
    // Which object a pointer from an integer is in, is not modelled.
    Term Strays = W.isWild(Object) &&
                  (SignedWrap || T.apply("strays", 1, {Base, SignedOffset}));
    Broken = Truncates || (Moves && (!Inside || Strays));
  } else if (G.hasNoUnsignedSignedWrap()) {
    Broken = Truncates || SignedWrap;
  }
  if (G.hasNoUnsignedWrap())
    Broken =
        Broken || UnsignedWrap || !fits(Base + UnsignedOffset, Width, false);
  Result.Poison = Result.Poison || Broken;
  return Result;
}

Scalar Encoder::pointerCast(const Operator &O, const Scalar &A) {
  Type *To = O.getType()->getScalarType();
  Term Bits = zext(A.allBits(), widthOf(To, DL));
  if (!To->isPointerTy()) {
    if (O.getOpcode() == Instruction::PtrToInt && !isAddressForClaim(O))
      escape(A);
    return {Bits, A.Poison};
  }
  W.Approximate = true;
  if (O.getOpcode() == Instruction::IntToPtr)
    return W.scalar(To, Bits, A.Poison,
                    W.anyObject(To->getPointerAddressSpace()));

  // A summary bounds unknown objects by the address space of their pointer.
  if (!Options.Unroll && !LI.empty())
    refuse("addrspacecast");
  // The target decides what becomes of null, and of bits that do not fit.
  const Module &M = *F.getParent();
  const auto &Cast = cast<AddrSpaceCastOperator>(O);
  Term Null = T.constant(nullOf(M, Cast.getDestAddressSpace()));
  Term WasNull =
      T.truth(castsNullToNull(M)) &&
      eq(A.allBits(), T.constant(nullOf(M, Cast.getSrcAddressSpace())));
  Term Kept = !isZero(A.allBits()) && !eq(Bits, Null) &&
              eq(zext(Bits, Exact), A.address());
  Term Other = T.apply("cast" + Twine(To->getPointerAddressSpace()),
                       Bits.width(), A.allBits());
  return W.scalar(To, ite(WasNull, Null, ite(Kept, Bits, Other)), A.Poison,
                  ite(WasNull, W.noObject(), A.From));
}

Scalar Encoder::allocate(const AllocaInst &Alloca) {
  std::optional<TypeSize> Size = Alloca.getAllocationSize(DL);
  if (!Size || LI.getLoopFor(Alloca.getParent())) {
    refuse("an alloca of variable size, or in a loop");
    return poison(Alloca.getType())[0];
  }
  Scalar Pointer = W.allocate(Alloca, *Size, labelOf(Alloca));
  if (any_of(Alloca.users(), [](const User *U) {
        const auto *Call = dyn_cast<IntrinsicInst>(U);
        return Call && Call->getIntrinsicID() == Intrinsic::lifetime_start;
      }))
    Now.Slots[{State::Kind::Dormant,
               Pointer.From.Origin->value().getZExtValue()}] = T.truth(true);
  return Pointer;
}

Term Encoder::isValid(const Place &At, Term Size) {
  Term Freed = T.truth(false);
  for (const auto &[Slot, Is] : Now.Slots)
    if (Slot.first == State::Kind::Dormant && W.Sources[Slot.second].OnHeap)
      Freed = Freed || (Is && W.isIn(At, W.Sources[Slot.second]));
  // A pointer from an integer needs some object there. It is enough that both
  // sides agree on where those are.
  return !Freed && sle(At.From.Low, At.Address) &&
         sle(At.Address + Size, At.From.High) &&
         implies(W.isWild(At.From), T.apply("mapped", 1, {At.Address, Size}));
}

void Encoder::escape(const Scalar &Pointer) {
  if (!Pointer.From.exists())
    return;
  for (auto [Index, S] : enumerate(W.Sources)) {
    if (!S.Tracked)
      continue;
    Term Does = eq(Pointer.From.Origin, S.Pointer.From.Origin);
    if (!Does.isZero())
      Now.Slots[{State::Kind::Escaped, Index}] =
          Now.get(T, State::Kind::Escaped, Index) || Does;
  }
}

} // namespace ptrfuzz::smt
