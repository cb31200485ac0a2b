// Intrinsics that compute a value or make an assumption.

#include "ir/semantics/Math.h"
#include "ir/semantics/Promises.h"
#include "oracle/exec/Machine.h"
#include "llvm/ADT/APSInt.h"

using namespace llvm;

namespace ptrfuzz::exec {

namespace {
enum class Family : uint8_t {
  None,
  Integer,
  Float,
  /// The language reference leaves its accuracy open.
  Math,
  /// It asks what the compiler knows.
  Query,
  Identity,
  Overflow,
  Reduction,
  Memory,
  Special,
};
} // namespace

static Family familyOf(Intrinsic::ID ID) {
  using namespace Intrinsic;
  auto Among = [&](std::initializer_list<Intrinsic::ID> List) {
    return is_contained(List, ID);
  };
  if (Among({smax, smin, umax, umin, sadd_sat, uadd_sat, ssub_sat, usub_sat,
             bswap, bitreverse, ctpop, fshl, fshr, Intrinsic::abs, ctlz, cttz}))
    return Family::Integer;
  if (Among({Intrinsic::memcpy,
             memcpy_inline,
             Intrinsic::memmove,
             Intrinsic::memset,
             memset_inline,
             lifetime_start,
             lifetime_end,
             invariant_start,
             invariant_end,
             masked_load,
             masked_store,
             masked_gather,
             masked_scatter,
             masked_expandload,
             masked_compressstore,
             stacksave,
             stackrestore,
             frameaddress,
             vastart,
             vacopy,
             vaend,
             load_relative}))
    return Family::Memory;
  if (Among({Intrinsic::fabs, Intrinsic::copysign, Intrinsic::minnum,
             Intrinsic::maxnum, Intrinsic::minimum, Intrinsic::maximum,
             Intrinsic::fma, fmuladd, Intrinsic::sqrt, Intrinsic::floor,
             Intrinsic::ceil, Intrinsic::trunc, Intrinsic::round,
             Intrinsic::rint, Intrinsic::nearbyint, Intrinsic::roundeven,
             Intrinsic::minimumnum, Intrinsic::maximumnum}))
    return Family::Float;
  if (Among({Intrinsic::sin, Intrinsic::cos, Intrinsic::tan, Intrinsic::exp,
             Intrinsic::exp2, Intrinsic::log, Intrinsic::log2, Intrinsic::log10,
             Intrinsic::pow, powi, Intrinsic::acos, Intrinsic::asin,
             Intrinsic::atan, Intrinsic::atan2, Intrinsic::cosh,
             Intrinsic::sinh, Intrinsic::tanh, Intrinsic::exp10,
             Intrinsic::ldexp}))
    return Family::Math;
  if (Among({objectsize, is_constant}))
    return Family::Query;
  if (Among({expect, expect_with_probability, launder_invariant_group,
             strip_invariant_group, threadlocal_address, annotation,
             ptr_annotation}))
    return Family::Identity;
  if (Among({sadd_with_overflow, uadd_with_overflow, ssub_with_overflow,
             usub_with_overflow, smul_with_overflow, umul_with_overflow}))
    return Family::Overflow;
  if (Among({vector_reduce_add, vector_reduce_mul, vector_reduce_and,
             vector_reduce_or, vector_reduce_xor, vector_reduce_smax,
             vector_reduce_smin, vector_reduce_umax, vector_reduce_umin,
             vector_reduce_fadd, vector_reduce_fmul, vector_reduce_fmax,
             vector_reduce_fmin, vector_reduce_fmaximum,
             vector_reduce_fminimum}))
    return Family::Reduction;
  if (isInert(ID) ||
      Among({Intrinsic::assume, experimental_noalias_scope_decl, ptrmask, trap,
             ubsantrap, ucmp, scmp, vector_reverse, stepvector,
             get_active_lane_mask, experimental_cttz_elts, is_fpclass,
             fptosi_sat, fptoui_sat}))
    return Family::Special;
  return Family::None;
}

bool Machine::knows(Intrinsic::ID ID) { return familyOf(ID) != Family::None; }

bool Machine::knows(const CallBase &Call) {
  if (Call.getIntrinsicID() == Intrinsic::sqrt &&
      Call.getType()->getScalarSizeInBits() > 64)
    return false;
  for (unsigned I = 0; I < Call.getNumOperandBundles(); ++I)
    if (!is_contained({"ignore", "cold", "align", "nonnull", "noundef",
                       "dereferenceable", "separate_storage"},
                      Call.getOperandBundleAt(I).getTagName()))
      return false;
  return isa<CallInst>(Call) && knows(Call.getIntrinsicID());
}

void Machine::assume(const AssumeInst &I) {
  const Scalar &Condition = Arguments[0][0];
  if (require(Condition, "the assumption") && Condition.Bits.isZero())
    undefined("the assumption is false");
  for (const CallBase::BundleOpInfo &Bundle : I.bundle_op_infos()) {
    StringRef Name = Bundle.Tag->getKey();
    if (Name == "ignore" || Name == "cold")
      continue;
    for (unsigned K = Bundle.Begin; K < Bundle.End; ++K)
      for (const Scalar &S : operand(K))
        if (!require(S, "an assumed value"))
          return;
    auto Number = [&](unsigned K) {
      return Bundle.Begin + K < Bundle.End
                 ? operand(Bundle.Begin + K)[0].Bits.getLimitedValue()
                 : 0;
    };
    bool Holds = true;
    if (Name == "nonnull")
      Holds = Number(0) != 0;
    else if (Name == "align")
      Holds =
          isPowerOf2_64(Number(1)) && (Number(0) - Number(2)) % Number(1) == 0;
    else if (Name == "dereferenceable")
      Holds = !Number(1) ||
              resolve(operand(Bundle.Begin)[0], Number(1)) != NoObject;
    if (Name == "align" && Holds &&
        mayBeMisplaced(operand(Bundle.Begin)[0], Align(Number(1))))
      return stop(Status::Doubtful, "an address is aligned only by chance");
    if (Name == "separate_storage") {
      ObjectId Left = operand(Bundle.Begin)[0].Object;
      ObjectId Right = operand(Bundle.Begin + 1)[0].Object;
      if (Left == AnyObject || Right == AnyObject)
        return stop(Status::Doubtful, "a pointer was made from an integer");
      Holds = Left != Right || Left == NoObject;
    }
    if (!Holds)
      undefined("the assumption \"" + Name + "\" is false");
  }
}

void Machine::reduce(const IntrinsicInst &I) {
  Intrinsic::ID ID = I.getIntrinsicID();
  // The floating-point sum and product start from a value of their own.
  Scalar Sum = Arguments[0][0];
  for (const Scalar &S :
       Row(Arguments.back()).drop_front(Arguments.size() == 1)) {
    Sum.Marks |= S.Marks;
    auto Integer = [&](Intrinsic::ID Step) {
      Sum = integerIntrinsic(Step, {Sum, S}).value_or(Sum);
    };
    auto Float = [&](Intrinsic::ID Step) {
      Sum = floatIntrinsic(Step, I.getType(), {Sum, S}).value_or(Sum);
    };
    switch (ID) {
    case Intrinsic::vector_reduce_add:
      Sum.Bits += S.Bits;
      break;
    case Intrinsic::vector_reduce_mul:
      Sum.Bits *= S.Bits;
      break;
    case Intrinsic::vector_reduce_and:
      Sum.Bits &= S.Bits;
      break;
    case Intrinsic::vector_reduce_or:
      Sum.Bits |= S.Bits;
      break;
    case Intrinsic::vector_reduce_xor:
      Sum.Bits ^= S.Bits;
      break;
    case Intrinsic::vector_reduce_smax:
      Integer(Intrinsic::smax);
      break;
    case Intrinsic::vector_reduce_smin:
      Integer(Intrinsic::smin);
      break;
    case Intrinsic::vector_reduce_umax:
      Integer(Intrinsic::umax);
      break;
    case Intrinsic::vector_reduce_umin:
      Integer(Intrinsic::umin);
      break;
    case Intrinsic::vector_reduce_fmax:
      Float(Intrinsic::maxnum);
      break;
    case Intrinsic::vector_reduce_fmin:
      Float(Intrinsic::minnum);
      break;
    case Intrinsic::vector_reduce_fmaximum:
      Float(Intrinsic::maximum);
      break;
    case Intrinsic::vector_reduce_fminimum:
      Float(Intrinsic::minimum);
      break;
    default:
      Sum = floatBinary(ID == Intrinsic::vector_reduce_fadd ? Instruction::FAdd
                                                            : Instruction::FMul,
                        I.getType(), Sum, S);
    }
  }
  out()[0] = Sum;
}

static APInt withOverflow(const WithOverflowInst &I, const APInt &A,
                          const APInt &B, bool &Wraps) {
  switch (I.getBinaryOp()) {
  case Instruction::Add:
    return I.isSigned() ? A.sadd_ov(B, Wraps) : A.uadd_ov(B, Wraps);
  case Instruction::Sub:
    return I.isSigned() ? A.ssub_ov(B, Wraps) : A.usub_ov(B, Wraps);
  default:
    return I.isSigned() ? A.smul_ov(B, Wraps) : A.umul_ov(B, Wraps);
  }
}

/// One lane of an intrinsic that is like no other.
static Scalar specialLane(const IntrinsicInst &I, ArrayRef<OwnedRow> In,
                          size_t Lane, unsigned Width) {
  if (I.getIntrinsicID() == Intrinsic::stepvector)
    return {APInt(64, Lane).zextOrTrunc(Width)};
  if (I.getIntrinsicID() == Intrinsic::vector_reverse)
    return In[0][In[0].size() - 1 - Lane];

  Scalar Out = lane(In[0], Lane);
  if (const Type *T = I.getArgOperand(0)->getType()->getScalarType();
      T->isFloatingPointTy()) {
    const APFloat Number(T->getFltSemantics(), Out.Bits);
    APSInt Saturated(Width, I.getIntrinsicID() == Intrinsic::fptoui_sat);
    bool Exact = false;
    if (I.getIntrinsicID() == Intrinsic::is_fpclass)
      Saturated = (Number.classify() & In[1][0].Bits.getZExtValue()) != 0;
    else
      Number.convertToInteger(Saturated, RoundingMode::TowardZero, &Exact);
    return {.Bits = APInt(Saturated), .Marks = Out.Marks};
  }
  const APInt A = Out.Bits;
  const APInt &B = lane(In[1], Lane).Bits;
  Out.Marks |= lane(In[1], Lane).Marks;
  switch (I.getIntrinsicID()) {
  case Intrinsic::ptrmask:
    Out.Bits.insertBits(A.trunc(B.getBitWidth()) & B, 0);
    break;
  case Intrinsic::get_active_lane_mask:
    Out.Bits = APInt(1, A.ult(B) && (B - A).ugt(Lane));
    break;
  case Intrinsic::experimental_cttz_elts: {
    size_t Zeros = 0;
    for (; Zeros < In[0].size() && In[0][Zeros].Bits.isZero(); ++Zeros)
      Out.Marks |= In[0][Zeros].Marks;
    if (Zeros < In[0].size())
      Out.Marks |= In[0][Zeros].Marks;
    else if (B.isOne())
      Out.Marks |= Poison;
    Out.Bits = APInt(64, Zeros).zextOrTrunc(Width);
    break;
  }
  default:
    bool Less = I.getIntrinsicID() == Intrinsic::scmp ? A.slt(B) : A.ult(B);
    Out.Bits = Less ? APInt::getAllOnes(Width) : APInt(Width, A != B);
  }
  return Out;
}

void Machine::intrinsic(const IntrinsicInst &I) {
  Intrinsic::ID ID = I.getIntrinsicID();
  if (const auto *Assumption = dyn_cast<AssumeInst>(&I))
    return assume(*Assumption);
  if (ID == Intrinsic::experimental_noalias_scope_decl)
    return Promises.declareScope(declaredScope(I), Steps,
                                 Frames.back().Entered);
  if (ID == Intrinsic::trap || ID == Intrinsic::ubsantrap)
    return stop(Status::Halted, "");

  if (ID == Intrinsic::objectsize) {
    SizeQuery = &I;
    TrueSize = bytesLeft(Arguments[0][0]);
  }

  MutableRow Out = out();
  Family Kind = familyOf(ID);
  if (Kind == Family::Memory)
    return memoryIntrinsic(I);
  if (Kind == Family::Reduction)
    reduce(I);

  size_t Lanes = Kind == Family::Overflow ? Out.size() / 2 : Out.size();
  for (size_t Lane = 0; Lane < Lanes && Kind != Family::Reduction; ++Lane) {
    SmallVector<Scalar, 3> In;
    for (Row Operand : Arguments)
      In.push_back(lane(Operand, Lane));
    Scalar &S = Out[Lane];
    if (Kind == Family::Integer) {
      S = integerIntrinsic(ID, In).value_or(S);
    } else if (Kind == Family::Float) {
      S = floatIntrinsic(ID, I.getType(), In).value_or(S);
    } else if (Kind == Family::Identity) {
      S = In[0];
    } else if (Kind == Family::Math) {
      S = approximate(I, In);
    } else if (Kind == Family::Query) {
      // The result is marked, so no finding rests on these bits.
      S = {.Bits = APInt(widthOf(I.getType(), DL), 0),
           .Marks = uint8_t(Options.Guesses ? 0
                            : LooseMark     ? Chosen | Loose
                                            : Unknown)};
      if (ID == Intrinsic::objectsize && In[1].Bits.isZero())
        S.Bits.setAllBits();
      if (ID == Intrinsic::is_constant && Options.Guesses)
        S.Bits = Input.Seed / 4 % 2;
    } else if (Kind == Family::Overflow) {
      bool Wraps = false;
      uint8_t Marks = In[0].Marks | In[1].Marks;
      S = {.Bits = withOverflow(cast<WithOverflowInst>(I), In[0].Bits,
                                In[1].Bits, Wraps),
           .Marks = Marks};
      Out[Lanes + Lane] = {.Bits = APInt(1, Wraps), .Marks = Marks};
    } else {
      S = specialLane(I, Arguments, Lane, widthOf(I.getType(), DL));
      // Which bits of a local's address are set is the program's choice.
      if (ID == Intrinsic::ptrmask && Mem.isMovable(S.Object) &&
          !isAligned(Align(uint64_t(1)
                           << std::min(63U, (~In[1].Bits).getActiveBits())),
                     Mem[S.Object].Base))
        S.Marks |= ChosenMark;
    }
  }
  applyFastMath(I);
}

} // namespace ptrfuzz::exec
