// The intrinsics that vectorizers use for scalable vectors, in terms of
// shuffles, selects and masked accesses. LLVM has such a lowering too, but it
// is among the things under test.

#include "ir/semantics/Scalable.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptrfuzz {

/// What a lane that is off counts as in an integer reduction.
static Constant *neutralOf(Intrinsic::ID ID, Type *T) {
  const unsigned Width = T->getIntegerBitWidth();
  switch (ID) {
  case Intrinsic::vp_reduce_mul:
    return ConstantInt::get(T, 1);
  case Intrinsic::vp_reduce_and:
  case Intrinsic::vp_reduce_umin:
    return Constant::getAllOnesValue(T);
  case Intrinsic::vp_reduce_smax:
    return ConstantInt::get(T, APInt::getSignedMinValue(Width));
  case Intrinsic::vp_reduce_smin:
    return ConstantInt::get(T, APInt::getSignedMaxValue(Width));
  default:
    return Constant::getNullValue(T);
  }
}

static bool isIntegerReduction(Intrinsic::ID ID) {
  using namespace Intrinsic;
  return is_contained({vp_reduce_add, vp_reduce_mul, vp_reduce_and,
                       vp_reduce_or, vp_reduce_xor, vp_reduce_smax,
                       vp_reduce_smin, vp_reduce_umax, vp_reduce_umin},
                      ID);
}

bool isExpanded(Intrinsic::ID ID) {
  using namespace Intrinsic;
  return getInterleaveIntrinsicFactor(ID) ||
         getDeinterleaveIntrinsicFactor(ID) || isIntegerReduction(ID) ||
         Instruction::isBinaryOp(
             VPIntrinsic::getFunctionalOpcodeForVP(ID).value_or(0)) ||
         is_contained({vscale, vector_extract, vector_insert,
                       vector_splice_left, vector_splice_right,
                       experimental_get_vector_length, experimental_vp_reverse,
                       experimental_vp_splice, experimental_vp_strided_load,
                       experimental_vp_strided_store, vp_load, vp_store,
                       vp_gather, vp_scatter, vp_merge, vp_select},
                      ID);
}

static unsigned lanesOf(const Value *V) {
  return cast<FixedVectorType>(V->getType())->getNumElements();
}

namespace {
class Expander {
public:
  explicit Expander(IntrinsicInst &Call) : Call(Call), B(&Call) {}

  Value *plain(unsigned VScale);
  Value *predicated(const VPIntrinsic &VP);

private:
  Value *operand(unsigned I) const { return Call.getArgOperand(I); }
  uint64_t number(unsigned I) const {
    return cast<ConstantInt>(operand(I))->getZExtValue();
  }
  Value *poison() const { return PoisonValue::get(Call.getType()); }
  /// Lanes past the end of \p V are poison.
  Value *lanes(Value *V, uint64_t First, unsigned Count, unsigned Stride = 1) {
    SmallVector<int> Mask;
    for (const uint64_t I : seq(Count))
      Mask.push_back(First < lanesOf(V) && First + (I * Stride) < lanesOf(V)
                         ? First + (I * Stride)
                         : PoisonMaskElem);
    return B.CreateShuffleVector(V, Mask);
  }
  /// A vector of the result's type, lane by lane.
  Value *gather(function_ref<Value *(Value *Lane)> Element) {
    Value *Result = poison();
    for (const unsigned I : seq(lanesOf(&Call)))
      Result = B.CreateInsertElement(Result, Element(B.getInt32(I)), I);
    return Result;
  }
  Value *insert();
  Value *access(const VPIntrinsic &VP, Value *On);
  Value *splice();

  IntrinsicInst &Call;
  IRBuilder<> B;
};
} // namespace

Value *Expander::insert() {
  const unsigned Count = lanesOf(&Call);
  const uint64_t First = number(2);
  if (First > Count || Count - First < lanesOf(operand(1)))
    return poison();
  SmallVector<int> Mask;
  for (const unsigned I : seq(Count))
    Mask.push_back(I - First < lanesOf(operand(1)) ? Count + I - First : I);
  return B.CreateShuffleVector(operand(0), lanes(operand(1), 0, Count), Mask);
}

Value *Expander::plain(unsigned VScale) {
  const Intrinsic::ID ID = Call.getIntrinsicID();
  if (const unsigned Factor = getDeinterleaveIntrinsicFactor(ID)) {
    Value *Parts = poison();
    for (const unsigned I : seq(Factor))
      Parts = B.CreateInsertValue(
          Parts, lanes(operand(0), I, lanesOf(operand(0)) / Factor, Factor), I);
    return Parts;
  }
  if (const unsigned Factor = getInterleaveIntrinsicFactor(ID))
    return B.CreateShuffleVector(
        concatenateVectors(B, SmallVector<Value *>(Call.args())),
        createInterleaveMask(lanesOf(operand(0)), Factor));
  switch (ID) {
  case Intrinsic::vscale:
    return isUIntN(Call.getType()->getIntegerBitWidth(), VScale)
               ? ConstantInt::get(Call.getType(), VScale)
               : poison();
  case Intrinsic::vector_extract:
    return lanes(operand(0), number(1), lanesOf(&Call));
  case Intrinsic::vector_insert:
    return insert();
  case Intrinsic::experimental_get_vector_length: {
    // Of the lengths that it may yield, this is the largest.
    Value *Wanted = B.CreateZExtOrTrunc(operand(0), B.getInt128Ty());
    Value *Most = B.getIntN(128, number(1) * (number(2) ? VScale : 1));
    return B.CreateTrunc(B.CreateBinaryIntrinsic(Intrinsic::umin, Wanted, Most),
                         Call.getType());
  }
  default:
    const unsigned Count = lanesOf(&Call);
    return lanes(concatenateVectors(B, {operand(0), operand(1)}),
                 ID == Intrinsic::vector_splice_left ? number(2)
                                                     : Count - number(2),
                 Count);
  }
}

Value *Expander::access(const VPIntrinsic &VP, Value *On) {
  Value *Data = VP.getMemoryDataParam();
  Value *Pointer = VP.getMemoryPointerParam();
  Type *T = Data ? Data->getType() : Call.getType();
  const DataLayout &DL = Call.getDataLayout();
  if (is_contained({Intrinsic::experimental_vp_strided_load,
                    Intrinsic::experimental_vp_strided_store},
                   Call.getIntrinsicID())) {
    Value *Strides = B.CreateVectorSplat(
        lanesOf(On), B.CreateSExtOrTrunc(operand(Data ? 2 : 1),
                                         DL.getIndexType(Pointer->getType())));
    Pointer = B.CreatePtrAdd(
        Pointer, B.CreateMul(Strides, B.CreateStepVector(Strides->getType())));
  }
  const bool Scattered = Pointer->getType()->isVectorTy();
  const Align Alignment =
      VP.getPointerAlignment().value_or(DL.getABITypeAlign(T->getScalarType()));
  CallInst *Masked = nullptr;
  if (Data)
    Masked = Scattered ? B.CreateMaskedScatter(Data, Pointer, Alignment, On)
                       : B.CreateMaskedStore(Data, Pointer, Alignment, On);
  else
    Masked = Scattered ? B.CreateMaskedGather(T, Pointer, Alignment, On)
                       : B.CreateMaskedLoad(T, Pointer, Alignment, On);
  Masked->copyMetadata(Call);
  return Masked;
}

// The first so many lanes of two vectors are joined. A negative offset counts
// back from the end of those of the first.
Value *Expander::splice() {
  Value *Length = operand(4);
  Value *Start = cast<ConstantInt>(operand(2))->isNegative()
                     ? B.CreateAdd(Length, operand(2))
                     : operand(2);
  return gather([&](Value *Lane) {
    Value *At = B.CreateAdd(Start, Lane);
    Value *InFirst = B.CreateICmpULT(At, Length);
    Value *First = B.CreateExtractElement(operand(0), At);
    return B.CreateSelect(
        InFirst, First,
        B.CreateExtractElement(operand(1), B.CreateSub(At, Length)));
  });
}

// A lane is on if its mask bit is set, and it lies below the vector length. The
// others touch no memory, and are poison in the result.
Value *Expander::predicated(const VPIntrinsic &VP) {
  const Intrinsic::ID ID = Call.getIntrinsicID();
  Value *Mask = VP.getMaskParam() ? VP.getMaskParam() : operand(0);
  Value *Length = VP.getVectorLengthParam();
  Value *Lengths = B.CreateVectorSplat(lanesOf(Mask), Length);
  Value *Below =
      B.CreateICmpULT(B.CreateStepVector(Lengths->getType()), Lengths);
  Value *On = B.CreateLogicalAnd(Below, Mask);
  if (VP.getMemoryPointerParam())
    return access(VP, On);
  if (ID == Intrinsic::vp_merge)
    return B.CreateSelect(On, operand(1), operand(2));
  if (isIntegerReduction(ID)) {
    Value *Neutral =
        B.CreateVectorSplat(lanesOf(On), neutralOf(ID, Call.getType()));
    Value *Terms =
        lanes(B.CreateSelect(On, operand(1), Neutral), 0, lanesOf(On) + 1);
    return B.CreateUnaryIntrinsic(
        *VP.getFunctionalIntrinsicID(),
        B.CreateInsertElement(Terms, operand(0), lanesOf(On)));
  }

  Value *Result = nullptr;
  if (ID == Intrinsic::vp_select) {
    Result = B.CreateSelect(Mask, operand(1), operand(2));
    On = Below;
  } else if (ID == Intrinsic::experimental_vp_splice) {
    Result = splice();
  } else if (ID == Intrinsic::experimental_vp_reverse) {
    Value *Last = B.CreateSub(Length, B.getInt32(1));
    Result = gather([&](Value *Lane) {
      return B.CreateExtractElement(operand(0), B.CreateSub(Last, Lane));
    });
  } else {
    const auto Opcode =
        static_cast<Instruction::BinaryOps>(*VP.getFunctionalOpcode());
    Value *Right = operand(1);
    if (Instruction::isIntDivRem(Opcode))
      Right = B.CreateSelect(On, Right, ConstantInt::get(Call.getType(), 1));
    Result = B.CreateBinOp(Opcode, operand(0), Right);
    if (auto *Made = dyn_cast<Instruction>(Result))
      Made->copyIRFlags(&Call);
  }
  return B.CreateSelect(On, Result, poison());
}

void expand(IntrinsicInst &Call, unsigned VScale) {
  Expander Work(Call);
  const auto *VP = dyn_cast<VPIntrinsic>(&Call);
  Value *Result = VP ? Work.predicated(*VP) : Work.plain(VScale);
  if (isa<Instruction>(Result) && !Result->hasName())
    Result->takeName(&Call);
  Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
}

} // namespace ptrfuzz
