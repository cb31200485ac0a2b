// The C library functions that the encoder follows.

#include "ir/Names.h"
#include "oracle/smt/encode/Encoder.h"

using namespace llvm;

namespace ptrfuzz::smt {

static constexpr uint64_t MaxComparedBytes = 64;

Row Encoder::compareBytes(const CallBase &Call, ArrayRef<Row> In,
                          bool Ordered) {
  const Term Size = require(In[2][0]);
  if (!Size.isConstant() || Size->value().ugt(MaxComparedBytes) ||
      !isOnlyTested(Call, Ordered) ||
      !Annotations::ofResult(Call).Ranges.empty()) {
    refuse("a call to " + nameOf(*Call.getCalledFunction()));
    return {};
  }
  W.Approximate = true;
  const uint64_t Bytes = Size->value().getZExtValue();
  const unsigned Width = Call.getType()->getIntegerBitWidth();
  Scalar Result{T.constant(Width, 0), T.truth(false)};
  Term Spoilt = T.truth(false);
  for (const Row &Pointer : In.take_front(2)) {
    require(Pointer[0]);
    if (Bytes)
      Spoilt = Spoilt || access(Pointer[0], W.exact(Bytes), Align(1), false);
  }
  for (const uint64_t I : reverse(seq(Bytes))) {
    const Contents A = H.read(Now.Memory, Place::of(In[0][0]) + I, 1, nullptr);
    const Contents B = H.read(Now.Memory, Place::of(In[1][0]) + I, 1, nullptr);
    const Term Sign =
        ite(ult(A.Bits, B.Bits), Result.Bits.like(-1), Result.Bits.like(1));
    const Term Same = eq(A.Bits, B.Bits);
    Result = {ite(Same, Result.Bits, Sign),
              A.Poison || B.Poison || (Same && Result.Poison)};
  }
  Result.Poison = Result.Poison || Spoilt;
  return {Result};
}

Row Encoder::allocateHeap(const CallBase &Call, ArrayRef<Row> In,
                          CallKind Kind) {
  const AllocatorArguments Given(Call, *Call.getCalledFunction(), Kind);
  Term Size = zext(require(In[Given.Size][0]), Exact);
  if (Given.Count)
    Size = Size * zext(require(In[*Given.Count][0]), Exact);
  if (!Size.isConstant() || !Size->value().isIntN(16) || Given.Alignment ||
      LI.getLoopFor(Call.getParent())) {
    refuse("an allocation of variable size, or in a loop");
    return poison(Call.getType());
  }
  // The world keeps all blocks apart, though this one might reuse an address.
  for (const State::Slot &Slot : make_first_range(Now.Slots))
    if (Options.Original && Slot.first == State::Kind::Dormant &&
        W.Sources[Slot.second].OnHeap)
      refuse("an allocation after a release");
  const StringRef Allocator = Call.getCalledFunction()->getName();
  const Scalar Pointer = W.allocate(
      Call, Size->value().getZExtValue(),
      (Allocator == "calloc" ? "malloc" : Allocator).str() + labelOf(Call));
  if (Kind == CallKind::Calloc)
    Now.Memory = H.fill(Now.Memory, Place::of(Pointer), Size,
                        {T.constant(8, 0), T.truth(false)});
  return {Pointer};
}

void Encoder::release(const Scalar &Pointer) {
  const Term Origin = Pointer.From.Origin;
  const unsigned Index =
      Origin.isConstant() ? Origin->value().getZExtValue() : 0;
  if (!W.Sources[Index].OnHeap)
    return refuse("the release of what the function may not have allocated");
  undefinedIf(!eq(require(Pointer), W.Sources[Index].Pointer.Bits) ||
              Now.get(T, State::Kind::Dormant, Index));
  if (!Background && Part == Stretch::Current)
    Out.Releases.push_back({cast<CallBase>(Current)->getCalledFunction(), Index,
                            Reached, Now.get(T, State::Kind::Calls)});
  Now.Slots[{State::Kind::Dormant, Index}] = T.truth(true);
  increment(State::Kind::Births, 0, T.truth(true));
  Now.Memory = H.fill(Now.Memory, Place::of(Pointer),
                      Pointer.From.High - Pointer.From.Low,
                      {T.constant(8, 0), T.truth(true)});
}

} // namespace ptrfuzz::smt
