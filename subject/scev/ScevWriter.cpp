#include "subject/scev/ScevWriter.h"
#include "ir/Markers.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace ptrfuzz {

Value *ScevBuilder::add(Value *A, Value *B) {
  if (B->getType()->isPointerTy())
    std::swap(A, B);
  return A->getType()->isPointerTy()
             ? Builder.Insert(
                   GetElementPtrInst::Create(Builder.getInt8Ty(), A, B), "scev")
             : Builder.CreateAdd(A, B, "scev");
}

Value *ScevBuilder::counterOf(const Loop *L) {
  Value *&Counter = Counters[L];
  if (Counter)
    return Counter;
  BasicBlock *Header = L->getHeader();
  IRBuilder<> Top(Header, Header->begin());
  PHINode *Phi = Top.CreatePHI(Top.getInt64Ty(), 2, "iteration");
  Top.SetInsertPoint(Header->getFirstInsertionPt());
  Value *Next = Top.CreateAdd(Phi, Top.getInt64(1), "iteration.next");
  for (BasicBlock *From : predecessors(Header))
    Phi->addIncoming(L->contains(From) ? Next : Top.getInt64(0), From);
  return Counter = Phi;
}

Value *ScevBuilder::divide(Value *Dividend, Value *Divisor) {
  if (isa<ConstantInt>(Divisor) && !cast<ConstantInt>(Divisor)->isZero())
    return Builder.CreateUDiv(Dividend, Divisor, "scev");
  // The check must not bring UB of its own.
  Value *Quotient = Builder.CreateUDiv(
      Dividend,
      Builder.CreateBinaryIntrinsic(
          Intrinsic::umax, Builder.CreateFreeze(Divisor, "scev"),
          ConstantInt::get(Divisor->getType(), 1), {}, "scev"),
      "scev");
  if (!DivisionMayPoison)
    return Quotient;
  return Builder.CreateSelect(Builder.CreateIsNull(Divisor, "scev"),
                              PoisonValue::get(Divisor->getType()), Quotient,
                              "scev");
}

Value *ScevBuilder::extreme(SCEVTypes Kind, Value *A, Value *B) {
  CmpInst::Predicate Wins = Kind == scSMaxExpr   ? CmpInst::ICMP_SGT
                            : Kind == scSMinExpr ? CmpInst::ICMP_SLT
                            : Kind == scUMaxExpr ? CmpInst::ICMP_UGT
                                                 : CmpInst::ICMP_ULT;
  Value *Better = Builder.CreateSelect(Builder.CreateICmp(Wins, A, B, "scev"),
                                       A, B, "scev");
  // After a zero, poison in the later operands does not count.
  return Kind == scSequentialUMinExpr
             ? Builder.CreateSelect(Builder.CreateIsNull(A, "scev"), A, Better,
                                    "scev")
             : Better;
}

Value *ScevBuilder::staysInRange(Value *Start, Value *Step, Value *Count,
                                 SCEVWrapPredicate::IncrementWrapFlags Flags) {
  // start + step * count, with the step read as signed, must fit the type when
  // it is worked out in one that is wide enough.
  if (Start->getType()->isPointerTy())
    Start = emitAddress(Builder, Start, Step->getType());
  unsigned Width = Step->getType()->getIntegerBitWidth();
  unsigned WideWidth = Width + Count->getType()->getIntegerBitWidth() + 2;
  Type *Wide = Builder.getIntNTy(WideWidth);
  Step = Builder.CreateSExt(Step, Wide, "scev");
  Value *Distance =
      Builder.CreateMul(Step, Builder.CreateZExt(Count, Wide, "scev"), "scev");

  Value *Holds = Builder.getTrue();
  for (bool Signed : {false, true}) {
    if (!(Flags & (Signed ? SCEVWrapPredicate::IncrementNSSW
                          : SCEVWrapPredicate::IncrementNUSW)))
      continue;
    Value *End =
        add(Builder.CreateIntCast(Start, Wide, Signed, "scev"), Distance);
    APInt Least = Signed ? APInt::getSignedMinValue(Width).sext(WideWidth)
                         : APInt(WideWidth, 0);
    APInt Most = Least + APInt::getMaxValue(Width).zext(WideWidth);
    Holds = Builder.CreateAnd(
        Builder.CreateICmpSGE(End, Builder.getInt(Least), "scev"), Holds,
        "given");
    Holds = Builder.CreateAnd(
        Builder.CreateICmpSLE(End, Builder.getInt(Most), "scev"), Holds,
        "given");
  }
  return Holds;
}

Value *ScevWriter::write(const SCEV *S) {
  if (Value *Known = Written.lookup(S))
    return Known;
  Value *V = writeNew(S);
  Written[S] = V;
  return V;
}

Value *ScevWriter::writeRecurrence(const SCEVAddRecExpr &Recurrence) {
  const SCEV *Iteration = SE.getUnknown(counterOf(Recurrence.getLoop()));
  return write(Recurrence.evaluateAtIteration(Iteration, SE));
}

Value *ScevWriter::writeNew(const SCEV *S) {
  auto Operand = [&](unsigned I) { return write(S->operands()[I]); };
  switch (S->getSCEVType()) {
  case scConstant:
    return cast<SCEVConstant>(S)->getValue();
  case scUnknown:
    return cast<SCEVUnknown>(S)->getValue();
  case scTruncate:
  case scZeroExtend:
    return Builder.CreateZExtOrTrunc(Operand(0), S->getType(), "scev");
  case scSignExtend:
    return Builder.CreateSExt(Operand(0), S->getType(), "scev");
  case scPtrToInt:
    return emitAddress(Builder, Operand(0), S->getType());
  case scAddExpr:
  case scMulExpr: {
    Value *Result = Operand(0);
    for (unsigned I = 1; I < S->operands().size(); ++I)
      Result = isa<SCEVAddExpr>(S)
                   ? add(Result, Operand(I))
                   : Builder.CreateMul(Result, Operand(I), "scev");
    return Result;
  }
  case scUDivExpr: {
    Value *Dividend = Operand(0);
    return divide(Dividend, Operand(1));
  }
  case scAddRecExpr:
    return writeRecurrence(*cast<SCEVAddRecExpr>(S));
  case scUMaxExpr:
  case scSMaxExpr:
  case scUMinExpr:
  case scSMinExpr:
  case scSequentialUMinExpr: {
    Value *Best = Operand(0);
    for (unsigned I = 1; I < S->operands().size(); ++I)
      Best = extreme(S->getSCEVType(), Best, Operand(I));
    return Best;
  }
  case scVScale:
    return Builder.CreateVScale(S->getType(), "scev");
  case scCouldNotCompute:
    Unwritable = "a SCEV that could not be computed";
    return PoisonValue::get(Builder.getInt64Ty());
  }
  llvm_unreachable("unknown kind of SCEV");
}

Value *ScevWriter::write(const SCEVPredicate &P,
                         function_ref<const SCEV *(const Loop *)> CountOf) {
  if (const auto *Compare = dyn_cast<SCEVComparePredicate>(&P)) {
    Value *Left = write(Compare->getLHS());
    return Builder.CreateICmp(Compare->getPredicate(), Left,
                              write(Compare->getRHS()), "given");
  }

  const auto &Wrap = cast<SCEVWrapPredicate>(P);
  const SCEVAddRecExpr *Recurrence = Wrap.getExpr();
  Value *Start = write(Recurrence->getStart());
  Value *Step = write(Recurrence->getStepRecurrence(SE));
  Value *Count = write(CountOf(Recurrence->getLoop()));
  return staysInRange(Start, Step, Count, Wrap.getFlags());
}

} // namespace ptrfuzz
