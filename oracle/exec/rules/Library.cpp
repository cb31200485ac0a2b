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
    settle(Left, A.address() + I, 1, nullptr);
    settle(Right, B.address() + I, 1, nullptr);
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

/// What an input's object is taken to hold at least when it is resized.
static constexpr uint64_t ResizedBytes = 256;

void Machine::allocateHeap(CallKind Kind, const AllocatorArguments &Given) {
  APInt Size = Arguments[Given.Size][0].Bits;
  bool Fails = false;
  if (Given.Count)
    Size = Size.umul_ov(
        Arguments[*Given.Count][0].Bits.zextOrTrunc(Size.getBitWidth()), Fails);
  uint64_t Alignment = 16;
  if (Given.Alignment) {
    const APInt &Wanted = Arguments[*Given.Alignment][0].Bits;
    Fails |= !Wanted.isPowerOf2() || Wanted.ugt(4096) ||
             (Kind == CallKind::AlignedAlloc && !Size.urem(Wanted).isZero());
    Alignment = std::max(Alignment, Wanted.getLimitedValue());
  }
  // A pass may remove the call, and take it to have succeeded.
  if (Fails || (Kind == CallKind::Realloc && Size.isZero()))
    return stop(Status::Doubtful, "there is no room for an allocation");
  const uint64_t Bytes = Size.getLimitedValue();
  const Scalar New = out()[0] = allocate(
      {.Size = Bytes,
       .What = Object::Kind::Heap,
       .Initially = Kind == CallKind::Calloc ? Object::Fill::Zeros
                                             : Object::Fill::Uninitialized},
      Align(Alignment), where()->getType());
  if (Kind != CallKind::Realloc || !running())
    return;
  const Scalar &From = Arguments[Given.Pointer][0];
  if (From.Bits.isZero())
    return;
  const ObjectId Old = resolve(From, 0);
  uint64_t Kept = std::min(Mem[Old].Size, Bytes);
  if (Options.Growing && Mem[Old].What == Object::Kind::Input) {
    Kept = std::min(ResizedBytes, Bytes);
    resolve(From, Kept);
  }
  for (uint64_t I = 0; I < Kept && charge(1); ++I)
    put(New.address() + I, copied(Old, From.address() + I, New.address() + I));
  if (running())
    release(From);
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
  if (Kind == CallKind::Math) {
    out()[0] = approximate(Call, {Arguments.front()[0], Arguments.back()[0]});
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
           .Marks = uint8_t(Options.Guesses ? 0
                            : LooseMark     ? Chosen | Loose
                                            : Unknown)};
    return applyFastMath(Call);
  }

  for (Row Operand : Arguments)
    if (!require(Operand[0], "an argument"))
      return;
  if (Kind == CallKind::String)
    return stringFunction();
  if (Kind == CallKind::Memcmp || Kind == CallKind::Bcmp)
    return compareBytes(Kind == CallKind::Memcmp);
  const AllocatorArguments Given(Call, *Callee, Kind);
  if (Kind == CallKind::Free)
    return release(Arguments[Given.Pointer][0]);
  allocateHeap(Kind, Given);
}

} // namespace ptrfuzz::exec
