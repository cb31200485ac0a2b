// LLVM's answers, damaged at random. No concrete run may break what Z3 proves
// of them, and each exact counterexample must replay.

#include "gen/Generator.h"
#include "ir/Markers.h"
#include "oracle/Source.h"
#include "subject/Subject.h"
#include "llvm/IR/Verifier.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace ptrfuzz;

static void damageMarker(CallBase &Call, Random &Rng) {
  switch (cantFail(parseMarker(Call))) {
  case Marker::Range: {
    Use &Bound = Call.getArgOperandUse(Rng.between(1, 2));
    IRBuilder<> Builder(&Call);
    Bound =
        Builder.CreatePtrAdd(Bound, Builder.getInt64(Rng.pick({-8, -1, 1, 8})));
    break;
  }
  case Marker::Independent:
    Call.setArgOperand(0,
                       ConstantInt::get(Call.getArgOperand(0)->getType(), 64));
    break;
  default:
    Call.eraseFromParent();
  }
}

static bool damage(Instruction &I, Random &Rng) {
  if (isMarkerCall(I)) {
    damageMarker(cast<CallBase>(I), Rng);
  } else if (isa<StoreInst>(I) && I.getPrevNode() && Rng.oneIn(2)) {
    I.moveBefore(I.getPrevNode()->getIterator());
  } else if (isa<LoadInst>(I) && Rng.oneIn(2)) {
    I.moveBefore(
        I.getFunction()->getEntryBlock().getTerminator()->getIterator());
  } else if (auto *Load = dyn_cast<LoadInst>(&I)) {
    Load->setAlignment(Align(2 * Load->getAlign().value()));
  } else if (isa<StoreInst, CallInst>(I) && I.use_empty()) {
    I.eraseFromParent();
  } else if (auto *Step = dyn_cast<GetElementPtrInst>(&I)) {
    Step->setNoWrapFlags(GEPNoWrapFlags::all());
  } else if (isa<BinaryOperator, ICmpInst>(I) &&
             isa<ConstantInt>(I.getOperand(1)) && Rng.oneIn(2)) {
    const APInt &Old = cast<ConstantInt>(I.getOperand(1))->getValue();
    I.setOperand(1,
                 ConstantInt::get(I.getOperand(1)->getType(),
                                  Rng.pick({Old + 1, Old - 1, Old.ashr(1)})));
  } else if (auto *Branch = dyn_cast<BranchInst>(&I);
             Branch && Branch->isConditional()) {
    Branch->setCondition(ConstantInt::getBool(I.getContext(), Rng.oneIn(2)));
  } else if (isa<OverflowingBinaryOperator>(I)) {
    I.setHasNoSignedWrap(true);
  } else if (auto *Select = dyn_cast<SelectInst>(&I)) {
    Select->swapValues();
  } else if (auto *Phi = dyn_cast<PHINode>(&I)) {
    Phi->setIncomingValue(0, Phi->getIncomingValue(Phi->getNumOperands() - 1));
  } else {
    return false;
  }
  return true;
}

static void expectAgreement(const SubjectOptions &Which, unsigned Programs,
                            ArrayRef<StringRef> Shapes) {
  auto Subjects = cantFail(createSubjects(Which));
  Subject &Tested = *Subjects[0];
  Oracle Judge({.MaxSteps = 50'000,
                .SolverBudget = 50'000,
                .SolverSeconds = 1,
                .CrossCheck = true});
  std::map<Verdict, unsigned> Counts;
  for (unsigned Seed = 0; Seed < Programs; ++Seed) {
    LLVMContext Context;
    Random Rng(Seed);
    const Shape &S = *findShape(Rng.pick(Shapes));
    std::unique_ptr<Module> M = generate(S, Rng, Context);
    Function &F = *find_if(*M, [](Function &G) { return !G.isDeclaration(); });
    Answer TheAnswer = Tested.run(F);
    if (!TheAnswer.Result || TheAnswer.What == Answer::Kind::Nothing)
      continue;
    bool Claims = TheAnswer.What == Answer::Kind::Claims;
    SmallVector<Instruction *> Targets;
    for (Instruction &I : instructions(*TheAnswer.Result))
      if (!Claims || isMarkerCall(I))
        Targets.push_back(&I);
    while (!damage(*Rng.pick(Targets), Rng) && !Rng.oneIn(16))
      continue;
    if (verifyFunction(*TheAnswer.Result))
      continue;
    ptrfuzz::Source Original(F);
    Expected<Judgement> J =
        Claims ? Judge.judgeClaims(Original, *TheAnswer.Result)
               : Judge.judgeRefinement(Original, *TheAnswer.Result);
    if (errorToBool(J.takeError()))
      continue;
    EXPECT_EQ(J->Disagreement, "")
        << formatv("{0}\n{1}", *M, *TheAnswer.Result).str();
    ++Counts[J->Result];
  }
  EXPECT_GE(Counts[Verdict::Unsound], Programs / 16);
  EXPECT_GE(Counts[Verdict::Proved] + Counts[Verdict::Bounded], Programs / 16);
  for (auto [Result, Count] : Counts)
    testing::Test::RecordProperty(nameOf(Result).str(), Count);
}

TEST(EncoderCrossCheck, DamagedClaims) {
  expectAgreement({.Analyses = {"laa"}}, 80, {"forked-loop", "vector-loop"});
}

TEST(EncoderCrossCheck, DamagedRewrites) {
  expectAgreement({.Pipelines = {"gvn"}}, 100,
                  {"pointer-phi", "shared-places", "phi-chain", "global-chain",
                   "alias-query"});
}

TEST(EncoderCrossCheck, DamagedHoists) {
  expectAgreement({.Pipelines = {"loop-mssa(licm)"}}, 50,
                  {"invariant-loop", "phi-chain"});
}

TEST(EncoderCrossCheck, DamagedVectorLoops) {
  expectAgreement({.Pipelines = {"loop-vectorize"}}, 32, {"vector-loop"});
}
