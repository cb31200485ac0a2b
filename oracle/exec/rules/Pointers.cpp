// Address arithmetic, provenance and allocation.

#include "ir/Markers.h"
#include "oracle/exec/Machine.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz::exec {

static bool isGrowing(const RunOptions &Options, const Object &O) {
  return Options.Growing && O.Alive && O.What == Object::Kind::Input;
}

void Machine::requireInBounds(Scalar &Pointer, uint64_t Address) {
  if (Pointer.Object == AnyObject) {
    ObjectId Id = Mem.objectAt(Address, 0);
    if (Id == NoObject || !Mem[Id].holds(Pointer.address(), 0))
      Pointer.Marks |= LooseMark;
    return;
  }
  const Object &O = Mem[Pointer.Object];
  bool Inside = isGrowing(Options, O)
                    ? Options.Growing->cover(Pointer.Object, Address, 0, true)
                    : O.holds(Address, 0);
  if (!Inside)
    Pointer.Marks |= Poison;
}

// Each index is brought to the index width, scaled, and added to the low bits
// of the address. `nusw` and `nuw` forbid a wrap in each of those steps and in
// the sum of the offsets. `inbounds` also keeps every address on the way inside
// the object, unless all indices are zero.
//
// The sums are kept in the top bits of a word, so they wrap as the word does.
void Machine::gep(const Gep &G, ArrayRef<Row> In, size_t Lane, Scalar &Out) {
  Out = lane(In[0], Lane);
  const unsigned Shift = 64 - G.Width;
  const bool Checked =
      G.Flags.isInBounds() && any_of(drop_begin(In), [&](Row Index) {
        return !lane(Index, Lane).Bits.isZero();
      });
  if (Checked && !Out.poison())
    requireInBounds(Out, Out.address());

  uint64_t Total = 0;
  bool Broken = false;
  bool Signed = false;
  bool Unsigned = false;
  int64_t Unused = 0;
  for (size_t I = 0; I < G.Steps.size(); ++I) {
    const Scalar &Index = lane(In[I + 1], Lane);
    Out.Marks |= Index.Marks;
    const uint64_t Bytes = G.Steps[I].Bytes << Shift;
    uint64_t Offset = Bytes;
    if (!G.Steps[I].IsField) {
      const unsigned Width = Index.Bits.getBitWidth();
      if (Width > G.Width) {
        Signed |= !Index.Bits.isSignedIntN(G.Width);
        Unsigned |= !Index.Bits.isIntN(G.Width);
      }
      const uint64_t Count =
          SignExtend64(*Index.Bits.getRawData(), std::min(Width, 64U)) << Shift;
      Signed |= __builtin_mul_overflow(static_cast<int64_t>(Count) >> Shift,
                                       static_cast<int64_t>(Bytes), &Unused);
      Unsigned |= __builtin_mul_overflow(Count >> Shift, Bytes, &Offset);
    }
    Signed |= __builtin_add_overflow(static_cast<int64_t>(Total),
                                     static_cast<int64_t>(Offset), &Unused);
    Unsigned |= __builtin_add_overflow(Total, Offset, &Total);
    uint64_t Sum = 0;
    const bool Carries =
        __builtin_add_overflow(Out.address() << Shift, Offset, &Sum);
    Unsigned |= Carries;
    // Adding a negative offset must carry, and adding any other must not.
    Signed |= Carries != (static_cast<int64_t>(Offset) < 0);
    Broken = (Signed && G.Flags.hasNoUnsignedSignedWrap()) ||
             (Unsigned && G.Flags.hasNoUnsignedWrap());
    const uint64_t Address =
        (Out.address() & ~maxUIntN(G.Width)) | Sum >> Shift;
    if (Checked && !Broken && !Out.poison())
      requireInBounds(Out, Address);
    Out.Bits = Address;
  }
  if (G.Flags != GEPNoWrapFlags::none())
    mayPoison(Out, Broken);
}

// The bits of a pointer above its index width are no part of its address.
APInt Machine::addressBits(const Scalar &S, Type *T) const {
  return T->isPtrOrPtrVectorTy() ? S.Bits.trunc(DL.getIndexTypeSizeInBits(T))
                                 : S.Bits;
}

// LLVM folds the integer 0 to the null pointer, which reaches nothing.
Scalar Machine::fromInteger(Scalar S) const {
  bool Null = S.Bits.isZero() && Options.Part != Role::After;
  S.Object = Null ? NoObject : AnyObject;
  S.Basis = Null ? NoTag : UnknownTag;
  return S;
}

Scalar Machine::observed(Scalar Pointer) const {
  const Argument *A = Options.Displaced;
  if (!A || Frames.empty() || Pointer.Bits.getBitWidth() < 16 ||
      !Promises.isBasedOn(Pointer.Basis, tagOf(A->getArgNo())))
    return Pointer;
  if (!Pointer.Bits.isZero() || !Options.KeepsNull)
    Pointer.Bits += Options.Displacement;
  return Pointer;
}

Scalar Machine::pointerCast(const Operator &O, const Scalar &A) {
  Scalar Out = O.getType()->isIntOrIntVectorTy() ? observed(A) : A;
  Out.Bits = Out.Bits.zextOrTrunc(widthOf(O.getType(), DL));
  if (O.getOpcode() == Instruction::IntToPtr)
    return fromInteger(Out);
  if (O.getOpcode() == Instruction::AddrSpaceCast) {
    // The target decides what becomes of null, and of bits that do not fit.
    const Module &M = *P.entry().getParent();
    const auto &Cast = cast<AddrSpaceCastOperator>(O);
    const APInt Null = nullOf(M, Cast.getDestAddressSpace());
    if (castsNullToNull(M) && A.Bits == nullOf(M, Cast.getSrcAddressSpace()))
      return {.Bits = Null, .Marks = A.Marks};
    if (A.Bits.isZero() || Out.Bits == Null || Out.address() != A.address())
      Out.Marks |= LooseMark;
    return Out;
  }
  if (Options.Part != Role::After && !Options.TagsAll &&
      !Promises.mayShowAddress(A.Basis) && !isAddressForClaim(O))
    stop(Status::Doubtful, "it looks at an address that may not be captured");
  if (Mem.isMovable(A.Object))
    Out.Marks |= ChosenMark;
  return {.Bits = Out.Bits, .Marks = Out.Marks};
}

// The program may place its own objects anywhere, and may merge constants whose
// address is not significant.
bool Machine::dependsOnLayout(const ICmpInst &I, const Scalar &A,
                              const Scalar &B) const {
  auto Movable = [&](const Scalar &S) {
    if (S.Object == AnyObject)
      return false;
    const Object &O = Mem[S.Object];
    return O.Local || (O.Global && O.Global->hasAtLeastLocalUnnamedAddr());
  };
  if (!Movable(A) && !Movable(B))
    return false;
  auto Inside = [&](const Scalar &S, uint64_t Size) {
    return S.Object != AnyObject && Mem[S.Object].holds(S.address(), Size);
  };
  if (A.Object == B.Object)
    return !I.isEquality() && (I.isSigned() || !Inside(A, 0) || !Inside(B, 0));
  auto Apart = [&](const Scalar &S) {
    if (S.Bits.isZero() && !Movable(S))
      return true;
    return Inside(S, 1) && Mem[S.Object].Alive && !Mem[S.Object].Dormant;
  };
  auto Constant = [&](const Scalar &S) {
    return S.Object != AnyObject && Mem[S.Object].ReadOnly;
  };
  return !I.isEquality() || !Apart(A) || !Apart(B) ||
         (Constant(A) && Constant(B));
}

ObjectId Machine::resolve(const Scalar &Pointer, uint64_t Size) {
  ObjectId Id = Pointer.Object;
  if (Id == AnyObject) {
    Id = Mem.objectAt(Pointer.address(), Size);
    // The original may not guess the address of what it never gave away.
    if (Options.Part != Role::After && !Mem[Id].Escaped)
      return NoObject;
  }
  const Object &O = Mem[Id];
  if (isGrowing(Options, O))
    return Options.Growing->cover(Id, Pointer.address(), Size, false)
               ? Id
               : NoObject;
  return O.Alive && O.holds(Pointer.address(), Size) ? Id : NoObject;
}

std::optional<uint64_t> Machine::bytesLeft(const Scalar &Pointer) const {
  if (Pointer.Marks || is_contained({NoObject, AnyObject}, Pointer.Object))
    return std::nullopt;
  const Object &O = Mem[Pointer.Object];
  const int64_t Offset =
      SignExtend64(Pointer.address() - O.Base, Pointer.Bits.getBitWidth());
  auto HasSize = [](const Instruction &I) {
    return isa<CallBase>(I) &&
           cast<CallBase>(I).hasFnAttr(Attribute::AllocSize);
  };
  if (!O.Alive || Offset < 0 ||
      (O.What == Object::Kind::Input &&
       any_of(instructions(P.entry()), HasSize)))
    return std::nullopt;
  return O.Size - std::min<uint64_t>(O.Size, Offset);
}

Scalar Machine::allocate(const Object &O, Align Alignment, Type *T) {
  ObjectId Id = Mem.allocate(
      O, Alignment,
      addressRange(AddressModel::Mappable, DL, T->getPointerAddressSpace()));
  if (Id == NoObject)
    stop(Status::Doubtful, "there is no room for an allocation");
  return {APInt(widthOf(T, DL), Mem[Id].Base), Id};
}

void Machine::allocateStack(const AllocaInst &I, const Scalar &Count) {
  if (!require(Count, "the size"))
    return;
  uint64_t Size = SaturatingMultiply<uint64_t>(
      Count.Bits.getLimitedValue(), DL.getTypeAllocSize(I.getAllocatedType()));
  bool StartsLater = any_of(I.users(), [](const User *U) {
    const auto *Call = dyn_cast<IntrinsicInst>(U);
    return Call && Call->getIntrinsicID() == Intrinsic::lifetime_start;
  });
  out()[0] = allocate({.Size = Size,
                       .What = Object::Kind::Stack,
                       .Initially = Object::Fill::Uninitialized,
                       .Dormant = StartsLater},
                      I.getAlign(), I.getType());
  Frames.back().Allocas.push_back(out()[0].Object);
}

} // namespace ptrfuzz::exec
