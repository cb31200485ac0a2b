// Intrinsics that touch memory, or change what may be done with it.

#include "oracle/exec/Machine.h"

using namespace llvm;

namespace ptrfuzz::exec {

void Machine::copy(const Scalar &To, const Scalar &From, uint64_t Size) {
  ObjectId Source = access(From, Size, Align(1), /*Write=*/false);
  if (!running() || access(To, Size, Align(1), /*Write=*/true) == NoObject)
    return;
  bool Spoilt =
      Mem[Source].Dormant || PoisonedReads.contains({where(), From.address()});
  bool Backwards = To.address() > From.address();
  for (uint64_t Done = 0; Done < Size && running(); ++Done) {
    uint64_t I = Backwards ? Size - 1 - Done : Done;
    Byte B = copied(Source, From.address() + I, To.address() + I);
    B.Written = true;
    B.Writer = To.Basis;
    if (Spoilt)
      B.Marks |= Poison;
    put(To.address() + I, B);
  }
}

void Machine::fill(const Scalar &To, const Scalar &Value, uint64_t Size) {
  access(To, Size, Align(1), /*Write=*/true);
  for (uint64_t K = 0; K < Size && running(); ++K)
    put(To.address() + K, {.Bits = uint8_t(Value.Bits.getZExtValue()),
                           .Marks = Value.Marks,
                           .Written = true,
                           .Writer = To.Basis});
}

// Only the lanes whose mask bit is set touch memory, from the first to the
// last. Those of an expanding load or a compressing store lie side by side.
void Machine::masked(const IntrinsicInst &I) {
  bool Write = I.getType()->isVoidTy();
  Type *Element =
      (Write ? I.getArgOperand(0)->getType() : I.getType())->getScalarType();
  if (widthOf(Element, DL) % 8 != 0)
    return stop(Status::Doubtful, "its lanes are no whole bytes");
  auto Fields = fieldsOf(Element, DL);
  Row Pointers = Arguments[Write];
  bool Contiguous = I.getArgOperand(Write)->getType()->isPointerTy();
  Align Alignment = I.getParamAlign(Write).valueOrOne();
  bool Packed = I.getIntrinsicID() == Intrinsic::masked_expandload ||
                I.getIntrinsicID() == Intrinsic::masked_compressstore;
  // Its `align` makes a misaligned base poison, which no lane need use.
  if (Options.Part != Role::After && Contiguous &&
      any_of(Arguments[Write + 1],
             [](const Scalar &On) { return On.Bits.isOne(); }) &&
      !isAligned(Alignment, Pointers[0].address()))
    return undefined("its base is not aligned to " + Twine(Alignment.value()));
  uint64_t Done = 0;
  for (auto [Lane, Enabled] : enumerate(Arguments[Write + 1])) {
    // A poison lane of the mask may or may not be UB.
    if (Enabled.Marks)
      return stop(Status::Doubtful, "its mask is not well defined");
    if (Enabled.Bits.isZero()) {
      if (!Write)
        out()[Lane] = Arguments[2][Lane];
      continue;
    }
    uint64_t Offset =
        Contiguous ? (Packed ? Done++ : Lane) * Fields[0].bytes() : 0;
    Scalar Pointer = lane(Pointers, Lane);
    Pointer.Bits += Offset;
    Align Here = commonAlignment(Alignment, Offset);
    if (Write)
      store(Pointer, Fields[0].bytes(), Fields, Here, Arguments[0][Lane]);
    else
      load(Pointer, Fields[0].bytes(), Fields, Here, out()[Lane]);
    if (!running())
      return;
  }
}

void Machine::loadRelative() {
  const Scalar &Table = Arguments[0][0];
  Scalar Entry = Table;
  Entry.Bits += Arguments[1][0].Bits.sextOrTrunc(Entry.Bits.getBitWidth());
  Entry.Marks |= Arguments[1][0].Marks;
  Scalar Offset;
  load(Entry, 4, fieldsOf(Type::getInt32Ty(where()->getContext()), DL),
       Align(4), Offset);
  if (running())
    out()[0] = fromInteger(
        {.Bits = Table.Bits + Offset.Bits.sextOrTrunc(Table.Bits.getBitWidth()),
         .Marks = Offset.Marks});
}

void Machine::memoryIntrinsic(const IntrinsicInst &I) {
  if (isa<MemIntrinsic>(I)) {
    const Scalar &To = Arguments[0][0];
    const Scalar &From = Arguments[1][0];
    if (!require(Arguments[2][0], "the length"))
      return;
    // With a length of zero, the pointers may be anything.
    uint64_t Size = Arguments[2][0].Bits.getLimitedValue();
    if (Size == 0)
      return;
    if (I.isVolatile()) {
      Volatiles.push_back(
          {{&I, To.address(), Size, resolve(To, Size), NoTag, true}});
      if (isa<MemTransferInst>(I))
        Volatiles.push_back(
            {{&I, From.address(), Size, resolve(From, Size), NoTag, false}});
    }
    if (isa<MemTransferInst>(I)) {
      uint64_t Distance = AbsoluteDifference(To.address(), From.address());
      if (isa<MemCpyInst>(I) && Distance != 0 && Distance < Size)
        return undefined("its source and destination overlap");
      return copy(To, From, Size);
    }
    return fill(To, From, Size);
  }

  switch (I.getIntrinsicID()) {
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    // The verifier sees to it that the operand is an alloca or poison.
    if (const Scalar &Pointer = Arguments[0][0]; !Pointer.poison()) {
      Mem[Pointer.Object].Dormant =
          I.getIntrinsicID() == Intrinsic::lifetime_end;
      Mem.reset(Pointer.Object);
      Fillers.erase(Pointer.Object);
      Promises.forget(Pointer.Object, Steps);
    }
    return;
  case Intrinsic::invariant_start: {
    // Its result is the step, by which llvm.invariant.end finds the range.
    const Scalar &Pointer = Arguments[1][0];
    Access Range{.Inst = &I,
                 .Address = Pointer.address(),
                 .Size = std::min<uint64_t>(Arguments[0][0].Bits.getZExtValue(),
                                            1ULL << 32),
                 .Step = Steps};
    // A size of -1 stands for the rest of the object. One that still grows may
    // come to any size.
    if (Arguments[0][0].Bits.isAllOnes())
      Range.Object = Pointer.Object;
    InvariantRanges.push_back(Range);
    out()[0] = {.Bits = APInt(64, Steps).zextOrTrunc(widthOf(I.getType(), DL)),
                .Marks = Unknown};
    return;
  }
  case Intrinsic::invariant_end:
    erase_if(InvariantRanges, [&](const Access &Range) {
      return Range.Step == Arguments[0][0].address();
    });
    return;
  case Intrinsic::frameaddress:
    // It is taken for a word of the frame that holds who knows what.
    if (!Arguments[0][0].Bits.isZero())
      return stop(Status::Doubtful, "it asks for the frame of a caller");
    if (Frame &Own = Frames.back(); Own.Address.Object == NoObject) {
      Own.Address = allocate({.Size = 8, .What = Object::Kind::Stack}, Align(8),
                             I.getType());
      Own.Allocas.push_back(Own.Address.Object);
    }
    out()[0] = Frames.back().Address;
    return;
  case Intrinsic::vastart:
  case Intrinsic::vacopy:
    // A list may be handed on, but what it holds is the target's business.
    return loosen(Arguments[0][0], 0, Mem[resolve(Arguments[0][0], 1)].Size);
  case Intrinsic::vaend:
    return;
  case Intrinsic::load_relative:
    return loadRelative();
  case Intrinsic::stacksave:
    out()[0] = {
        .Bits = APInt(widthOf(I.getType(), DL), Frames.back().Allocas.size()),
        .Marks = ChosenMark};
    return;
  case Intrinsic::stackrestore:
    for (auto &Allocas = Frames.back().Allocas;
         Allocas.size() > Arguments[0][0].address();)
      Mem[Allocas.pop_back_val()].Alive = false;
    return;
  default:
    return masked(I);
  }
}

} // namespace ptrfuzz::exec
