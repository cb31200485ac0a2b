// The C library functions that passes know by name. An allocation that can
// succeed does.

#include "oracle/exec/Machine.h"

using namespace llvm;

namespace ptrfuzz::exec {

void Machine::compareBytes(bool Ordered) {
  const Scalar &A = Arguments[0][0];
  const Scalar &B = Arguments[1][0];
  uint64_t Size = Arguments[2][0].Bits.getLimitedValue();
  Scalar &Out = out()[0] = {APInt(widthOf(where()->getType(), DL), 0)};
  SureComparison = nullptr;
  if (Size == 0)
    return;
  ObjectId Left = access(A, Size, Align(1), /*Write=*/false);
  ObjectId Right = access(B, Size, Align(1), /*Write=*/false);
  for (uint64_t I = 0; I < Size && running(); ++I) {
    Byte X = Mem.get(Left, A.address() + I);
    Byte Y = Mem.get(Right, B.address() + I);
    Out.Marks |= X.Marks | Y.Marks;
    if (Mem.isMovable(X.Object) || Mem.isMovable(Y.Object))
      Out.Marks |= ChosenMark;
    if (X.Bits == Y.Bits)
      continue;
    Out.Bits = 1;
    if (Ordered && X.Bits < Y.Bits)
      Out.Bits.setAllBits();
    if (!Out.Marks)
      SureComparison = cast<CallBase>(where());
    if (!isOnlyTested(cast<CallBase>(*where()), Ordered))
      Out.Marks |= ChosenMark;
    return;
  }
}

std::string Machine::readString(Scalar Pointer) {
  std::string Text;
  for (;; ++Pointer.Bits) {
    ObjectId Id = access(Pointer, 1, Align(1), /*Write=*/false);
    if (Id == NoObject || !charge(1))
      return Text;
    Scalar Letter =
        peek(Id, Pointer.address(), Type::getInt8Ty(where()->getContext()), 8);
    if (!require(Letter, "a character") || Letter.Bits.isZero())
      return Text;
    Text += static_cast<char>(Letter.Bits.getZExtValue());
  }
}

void Machine::release(const Scalar &Pointer) {
  if (Pointer.Bits.isZero())
    return;
  ObjectId Id = resolve(Pointer, 0);
  Object &O = Mem[Id];
  bool Freeable = O.What == Object::Kind::Heap || O.What == Object::Kind::Input;
  if (Id == NoObject || !Freeable || O.Base != Pointer.address())
    return undefined("it frees what is no live allocation");
  if (Options.Part != Role::After && any_of(Frames, [&](const Frame &F) {
        return F.Body->Source->hasFnAttribute(Attribute::NoFree) &&
               (!O.Local || Id <= F.LastOuterObject);
      }))
    return undefined("a nofree function frees what it has not allocated");
  // Freeing is a write to all of the object, as far as promises go.
  if (O.Size && O.Size <= 4096)
    record({where(), O.Base, O.Size, Id, Pointer.Basis, true, Steps});
  O.Alive = false;
  undigest(O);
}

void Machine::allocateHeap(CallKind Kind) {
  const Scalar &First = Arguments[0][0];
  APInt Size = Arguments.back()[0].Bits;
  bool Fails = false;
  if (Kind == CallKind::Calloc)
    Size = Size.umul_ov(First.Bits, Fails);
  uint64_t Alignment = 16;
  if (Kind == CallKind::AlignedAlloc) {
    Fails = !First.Bits.isPowerOf2() || First.Bits.ugt(4096) ||
            !Size.urem(First.Bits).isZero();
    Alignment = std::max(Alignment, First.Bits.getLimitedValue());
  }
  // A pass may remove the call, and take it to have succeeded.
  if (Fails || (Kind == CallKind::Realloc && Size.isZero()))
    return stop(Status::Doubtful, "there is no room for an allocation");
  const Scalar New = out()[0] = allocate(
      {.Size = Size.getLimitedValue(),
       .What = Object::Kind::Heap,
       .Initially = Kind == CallKind::Calloc ? Object::Fill::Zeros
                                             : Object::Fill::Uninitialized},
      Align(Alignment), where()->getType());
  if (Kind != CallKind::Realloc || !running() || First.Bits.isZero())
    return;
  const ObjectId Old = resolve(First, 0);
  // What an input's object holds is known only once the run is over.
  if (Old != NoObject && !Mem[Old].Local)
    return stop(Status::Doubtful, "it resizes what the run has not allocated");
  for (uint64_t I = 0;
       I < std::min(Mem[Old].Size, Size.getLimitedValue()) && charge(1); ++I)
    put(New.address() + I, Mem.get(Old, Mem[Old].Base + I));
  if (running())
    release(First);
}

void Machine::library(const CallBase &Call, CallKind Kind) {
  if (Kind == CallKind::Unmodelled)
    return stop(Status::Doubtful, "its callee is not modelled");
  Type *T = Call.getType();
  if (Kind == CallKind::Arithmetic) {
    const Intrinsic::ID ID = intrinsicFor(*Callee);
    SmallVector<Scalar, 3> In(map_range(Arguments, [](Row R) { return R[0]; }));
    // In C, the absolute value of the least integer is undefined.
    if (ID == Intrinsic::abs)
      In.push_back({APInt(1, 1)});
    out()[0] = *(ID == Intrinsic::abs ? integerIntrinsic(ID, In)
                                      : floatIntrinsic(ID, T, In));
    return applyFastMath(Call);
  }
  if (Kind == CallKind::Harmless) {
    if (Call.doesNotReturn() || Callee->getName() == "exit" ||
        Callee->getName() == "abort")
      return stop(Status::Halted, "");
    // Passes take what is printed for a valid string.
    bool IsString = Options.Part != Role::After;
    for (auto [I, Operand] : enumerate(Arguments))
      if (IsString && Call.getArgOperand(I)->getType()->isPointerTy())
        IsString = StringRef(readString(Operand[0])).contains("%s") || I > 0;
    for (auto [S, Leaf] : zip(out(), leafTypes(T)))
      S = {.Bits = APInt(widthOf(Leaf, DL), 0),
           .Marks = Options.Part == Role::After ? uint8_t(Unknown)
                                                : uint8_t(Chosen | Loose)};
    return applyFastMath(Call);
  }

  for (Row Operand : Arguments)
    if (!require(Operand[0], "an argument"))
      return;
  const Scalar &First = Arguments[0][0];
  switch (Kind) {
  case CallKind::Malloc:
  case CallKind::Calloc:
  case CallKind::Realloc:
  case CallKind::AlignedAlloc:
    return allocateHeap(Kind);
  case CallKind::Free:
    return release(First);
  case CallKind::Strlen:
    out()[0] = {APInt(widthOf(T, DL), readString(First).size())};
    return;
  default:
    return compareBytes(Kind == CallKind::Memcmp);
  }
}

} // namespace ptrfuzz::exec
