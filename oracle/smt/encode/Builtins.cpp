// Intrinsics.

#include "ir/Names.h"
#include "ir/semantics/Locals.h"
#include "ir/semantics/Promises.h"
#include "oracle/smt/encode/Encoder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz::smt {

void Encoder::when(Term Condition, function_ref<void()> Act) {
  if (Condition.isZero())
    return;
  State Otherwise = Now;
  SaveAndRestore Guard(Reached, Reached && Condition);
  Act();
  Now = Now.orElse(H, Condition, Otherwise);
}

void Encoder::increment(State::Kind What, unsigned Index, Term If) {
  Term Count = Now.get(T, What, Index);
  Now.Slots[{What, Index}] =
      ite(If, mapChoices(Count, [](Term N) { return N + 1; }), Count);
}

void Encoder::assume(const AssumeInst &I, const Scalar &Condition) {
  undefinedIf(!require(Condition));
  for (const CallBase::BundleOpInfo &Bundle : I.bundle_op_infos()) {
    StringRef Name = Bundle.Tag->getKey();
    if (Name == "ignore" || Name == "cold")
      continue;
    Row In;
    for (unsigned K = Bundle.Begin; K < Bundle.End; ++K)
      In.append(valueOf(*I.getOperand(K)));
    for (const Scalar &S : In)
      require(S);
    if (Name == "nonnull") {
      undefinedIf(isZero(In[0].allBits()));
    } else if (Name == "dereferenceable") {
      Term Size = zext(In[1].Bits, Exact);
      undefinedIf(!isZero(Size) && !isValid(Place::of(In[0]), Size));
    } else if (Name == "align" && In[1].Bits.isConstant() &&
               In[1].Bits->value().isPowerOf2()) {
      Term Address = In[0].Bits;
      if (In.size() > 2)
        Address = Address - zext(In[2].Bits, Address.width());
      undefinedIf(
          !isAligned(Address, Align(In[1].Bits->value().getZExtValue())));
    } else if (Name == "separate_storage") {
      const Provenance &A = In[0].From;
      const Provenance &B = In[1].From;
      // Which object a pointer from an integer is in, is not modelled.
      W.Approximate = true;
      undefinedIf(
          ite(W.isWild(A) || W.isWild(B), T.truth(Options.Original),
              eq(A.Low, B.Low) && eq(A.High, B.High) && !eq(A.Low, A.High)));
    } else if (Name != "noundef") {
      refuse("the assumption \"" + Name + "\"");
    }
  }
}

void Encoder::transfer(const MemIntrinsic &I, ArrayRef<Row> In) {
  const Scalar &To = In[0][0];
  const Scalar &From = In[1][0];
  Term Size = zext(require(In[2][0]), Exact);
  // With a length of zero, the pointers may be anything.
  when(!isZero(Size), [&] {
    Place At = Place::of(To);
    if (isa<MemSetInst>(I)) {
      access(To, Size, Align(1), true);
      Now.Memory = H.fill(Now.Memory, At, Size, From);
      return;
    }
    Place Source = Place::of(From);
    if (isa<MemCpyInst>(I))
      undefinedIf(W.overlap(At, Size, Source, Size) &&
                  !isZero(World::distance(At, Source)));
    Term Spoilt = access(From, Size, Align(1), false);
    access(To, Size, Align(1), true);
    Now.Memory = H.merge(
        Spoilt, H.fill(Now.Memory, At, Size, {T.constant(8, 0), T.truth(true)}),
        H.copy(Now.Memory, At, Size, Now.Memory, Source));
  });
}

void Encoder::lifetime(const IntrinsicInst &I, const Scalar &Pointer) {
  // The verifier sees to it that the operand is an alloca or poison.
  if (Pointer.Poison.isTrue())
    return;
  bool Ends = I.getIntrinsicID() == Intrinsic::lifetime_end;
  const unsigned Index = Pointer.From.Origin->value().getZExtValue();
  Now.Slots[{State::Kind::Dormant, Index}] = T.truth(Ends);
  increment(State::Kind::Births, 0, T.truth(true));
  increment(State::Kind::Births, Index, T.truth(true));
  Place At = Place::of(Pointer);
  if (Ends) {
    // This is what a call finds there.
    Now.Memory = H.fill(Now.Memory, At, At.From.High - At.From.Low,
                        {T.constant(8, 0), T.truth(true)});
    return;
  }
  // Initial memory far from any object stands for what is uninitialised.
  Term Far = T.apply(labelOf(*cast<Instruction>(I.getArgOperand(0))), Exact, {},
                     UINT64_MAX) +
             T.constant(APInt::getOneBitSet(Exact, 65));
  Now.Memory = H.copy(Now.Memory, At, At.From.High - At.From.Low, H.initial(),
                      {Far, Far, At.From});
}

// Only the lanes whose mask bit is set touch memory, from the first to the
// last. Those of an expanding load or a compressing store lie side by side.
Row Encoder::masked(const IntrinsicInst &I, ArrayRef<Row> In) {
  bool Write = I.getType()->isVoidTy();
  Type *Element =
      (Write ? I.getArgOperand(0)->getType() : I.getType())->getScalarType();
  if (widthOf(Element, DL) % 8 != 0)
    refuse("masked lanes that are no whole bytes");
  bool Contiguous = I.getArgOperand(Write)->getType()->isPointerTy();

  const bool Packed = is_contained(
      {Intrinsic::masked_expandload, Intrinsic::masked_compressstore},
      I.getIntrinsicID());
  const uint64_t Stride = Contiguous ? widthOf(Element, DL) / 8 : 0;

  Row Result = Write ? Row() : In[2];
  Term Offset = In[Write][0].Bits.like(0);
  for (auto [Lane, Mask] : enumerate(In[Write + 1])) {
    Term Enabled = require(Mask);
    Scalar Pointer = lane(In[Write], Lane);
    Pointer.Bits = Pointer.Bits + Offset;
    Offset =
        ite(Enabled || T.truth(!Packed),
            mapChoices(Offset, [&](Term Old) { return Old + Stride; }), Offset);
    Align Alignment = commonAlignment(I.getParamAlign(Write).valueOrOne(),
                                      Packed ? Stride : Lane * Stride);
    when(Enabled, [&] {
      if (Contiguous && (Packed || !Options.Original))
        undefinedIf(
            !isAligned(In[Write][0].Bits, I.getParamAlign(Write).valueOrOne()));
      if (Write)
        store(Pointer, Element, Alignment, {In[0][Lane]});
      else
        Result[Lane] =
            ite(Enabled, load(Pointer, Element, Alignment)[0], Result[Lane]);
    });
  }
  return Result;
}

/// An operation on two integers, by the intrinsic that applies it to two values
/// or to all lanes. Null if \p ID is none.
static Term combine(Intrinsic::ID ID, Term A, Term B) {
  switch (ID) {
  case Intrinsic::smax:
  case Intrinsic::vector_reduce_smax:
    return ite(slt(A, B), B, A);
  case Intrinsic::smin:
  case Intrinsic::vector_reduce_smin:
    return ite(slt(A, B), A, B);
  case Intrinsic::umax:
  case Intrinsic::vector_reduce_umax:
    return ite(ult(A, B), B, A);
  case Intrinsic::umin:
  case Intrinsic::vector_reduce_umin:
    return ite(ult(A, B), A, B);
  case Intrinsic::uadd_sat:
    return ite(ult(A + B, A), A.like(-1), A + B);
  case Intrinsic::usub_sat:
    return ite(ult(A, B), A.like(0), A - B);
  case Intrinsic::vector_reduce_add:
    return A + B;
  case Intrinsic::vector_reduce_mul:
    return A * B;
  case Intrinsic::vector_reduce_and:
    return binary(Instruction::And, A, B);
  case Intrinsic::vector_reduce_or:
    return binary(Instruction::Or, A, B);
  case Intrinsic::vector_reduce_xor:
    return binary(Instruction::Xor, A, B);
  default:
    return {};
  }
}

/// One lane of an intrinsic on integers. Its bits are null if it is none.
static Scalar integerLane(Intrinsic::ID ID, ArrayRef<Scalar> In) {
  Scalar Result = In[0];
  Term A = In[0].Bits;
  unsigned Width = A.width();
  for (const Scalar &S : In)
    Result.Poison = Result.Poison || S.Poison;
  switch (ID) {
  case Intrinsic::ptrmask:
    Result.Bits = binary(Instruction::And, A, In[1].Bits);
    break;
  case Intrinsic::abs:
    Result.Bits = ite(slt(A, A.like(0)), -A, A);
    Result.Poison =
        Result.Poison ||
        (In[1].Bits &&
         eq(A, A->Owner->constant(APInt::getSignedMinValue(Width))));
    break;
  case Intrinsic::bswap:
    Result.Bits = extract(A, 0, 8);
    for (unsigned Low = 8; Low < Width; Low += 8)
      Result.Bits = concat(Result.Bits, extract(A, Low, 8));
    break;
  case Intrinsic::fshl:
  case Intrinsic::fshr: {
    Term Both = concat(A, In[1].Bits);
    Term Shift =
        zext(binary(Instruction::URem, In[2].Bits, A.like(Width)), 2 * Width);
    Result.Bits =
        ID == Intrinsic::fshl
            ? extract(binary(Instruction::Shl, Both, Shift), Width, Width)
            : extract(binary(Instruction::LShr, Both, Shift), 0, Width);
    break;
  }
  default:
    Result.Bits = In.size() == 2 ? combine(ID, A, In[1].Bits) : Term();
  }
  return Result;
}

Row Encoder::arithmetic(const IntrinsicInst &I, ArrayRef<Row> In) {
  Intrinsic::ID ID = I.getIntrinsicID();
  bool Reduces = I.getCalledFunction()->getName().contains(".reduce.");
  if (Reduces && I.getType()->isIntegerTy()) {
    Scalar Total = In[0][0];
    for (const Scalar &S : drop_begin(In[0]))
      Total = {combine(ID, Total.Bits, S.Bits), Total.Poison || S.Poison};
    return {Total};
  }

  Row Result;
  Row Overflows;
  // What reads memory is no function of its operands.
  const bool ByLanes = !Reduces && !In.empty() && !I.mayReadOrWriteMemory();
  for (size_t Lane = 0; ByLanes && Lane < In[0].size(); ++Lane) {
    SmallVector<Scalar, 3> Operands;
    for (const Row &Operand : In)
      Operands.push_back(lane(Operand, Lane));
    if (const auto *Checked = dyn_cast<WithOverflowInst>(&I)) {
      Term A = Operands[0].Bits;
      Term B = Operands[1].Bits;
      Term Poison = Operands[0].Poison || Operands[1].Poison;
      Result.push_back({binary(Checked->getBinaryOp(), A, B), Poison});
      Overflows.push_back(
          {overflows(Checked->getBinaryOp(), A, B, Checked->isSigned()),
           Poison});
    } else if (I.getType()->isFPOrFPVectorTy()) {
      Result.push_back(computeLane(cast<Operator>(I), Operands));
    } else {
      Result.push_back(integerLane(ID, Operands));
    }
  }
  Result.append(Overflows);
  if (!Result.empty() && Result[0].Bits.exists())
    return Result;
  refuse("a call to " + nameOf(*I.getCalledFunction()));
  return {};
}

Row Encoder::intrinsic(const IntrinsicInst &I, ArrayRef<Row> In) {
  if (isInert(I.getIntrinsicID()))
    return {};
  if (const auto *Transfer = dyn_cast<MemIntrinsic>(&I)) {
    transfer(*Transfer, In);
    return {};
  }
  switch (I.getIntrinsicID()) {
  case Intrinsic::assume:
    assume(cast<AssumeInst>(I), In[0][0]);
    return {};
  case Intrinsic::experimental_noalias_scope_decl: {
    unsigned Scope = numberOf(declaredScope(I));
    increment(State::Kind::Epoch, Scope,
              Now.get(T, State::Kind::Declared, Scope));
    Now.Slots[{State::Kind::Declared, Scope}] = T.truth(true);
    return {};
  }
  case Intrinsic::trap:
  case Intrinsic::ubsantrap:
    leave(T.truth(true), T.truth(false), T.truth(false), {});
    Reached = T.truth(false);
    return {};
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    lifetime(I, In[0][0]);
    return {};
  case Intrinsic::masked_load:
  case Intrinsic::masked_store:
  case Intrinsic::masked_gather:
  case Intrinsic::masked_scatter:
  case Intrinsic::masked_expandload:
  case Intrinsic::masked_compressstore:
    return masked(I, In);
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::threadlocal_address:
    return In[0];
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
    // Code that has an invariant group could tell the result from the operand.
    if (!Options.Original && !isOnlyAccessed(I))
      refuse("a call to " + nameOf(*I.getCalledFunction()) +
             " whose result is handed on");
    return In[0];
  case Intrinsic::vector_reverse:
    return Row(reverse(In[0]));
  default:
    return arithmetic(I, In);
  }
}

} // namespace ptrfuzz::smt
