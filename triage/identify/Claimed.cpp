#include "triage/identify/Claimed.h"
#include "ir/Names.h"
#include "ir/claims/ValueClaims.h"
#include "triage/identify/Symptom.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptrfuzz {

using Steps = SmallVector<std::pair<const Loop *, const SCEV *>, 3>;

/// The names are those of Goff, Kennedy and Tseng's "Practical Dependence
/// Testing", which LLVM follows.
static StringRef testFor(const Steps &A, const Steps &B, ScalarEvolution &SE) {
  if (A.empty() && B.empty())
    return "ziv";
  if (A.size() > 1 || B.size() > 1)
    return "miv";
  if (A.empty() || B.empty())
    return "weak-zero-siv";
  if (A[0].first != B[0].first)
    return "rdiv";
  if (A[0].second == B[0].second)
    return "strong-siv";
  return A[0].second == SE.getNegativeSCEV(B[0].second) ? "weak-crossing-siv"
                                                        : "exact-siv";
}

/// Nothing if it is alias analysis that decides the pair.
static std::vector<std::string> subscriptsOf(Function &F,
                                             ArrayRef<Fault> Faults) {
  const std::vector<const Instruction *> Sites = sitesOf(Faults, F);
  if (Sites.size() != 2 || all_of(Sites, [](const Instruction *I) {
        return static_cast<bool>(I->getAAMetadata());
      }))
    return {};
  const TargetLibraryInfoImpl Library(F.getParent()->getTargetTriple());
  TargetLibraryInfo Functions(Library);
  AssumptionCache Assumptions(F);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  ScalarEvolution SE(F, Functions, Assumptions, Dominators, Loops);

  std::array<Steps, 2> Both;
  SmallPtrSet<const SCEV *, 2> Bases;
  bool Symbolic = false;
  bool Huge = false;
  bool Affine = true;
  for (auto [Site, Own] : zip(Sites, Both)) {
    const SCEV *Address =
        SE.getSCEV(const_cast<Value *>(getLoadStorePointerOperand(Site)));
    Bases.insert(SE.getPointerBase(Address));
    const SCEV *Offset = SE.removePointerBase(Address);
    Symbolic |= SCEVExprContains(Offset, IsaPred<SCEVUnknown>);
    Huge |= SCEVExprContains(Offset, [](const SCEV *Part) {
      const auto *C = dyn_cast<SCEVConstant>(Part);
      return C && C->getAPInt().getNumSignBits() < 8;
    });
    while (const auto *Walk = dyn_cast<SCEVAddRecExpr>(Offset)) {
      Own.emplace_back(Walk->getLoop(), Walk->getStepRecurrence(SE));
      Affine &= Walk->isAffine();
      Offset = Walk->getStart();
    }
    Affine &= !SE.containsAddRecurrence(Offset);
  }
  if (Bases.size() > 1)
    return {};
  if (!Affine)
    return {"nonlinear"};
  std::vector<std::string> Words = {testFor(Both[0], Both[1], SE).str()};
  if (Huge || Symbolic)
    Words.emplace_back(Huge ? "huge-constant" : "symbolic");
  return Words;
}

/// The rarest thing that goes into the value of that \p Name, if any is rare.
static StringRef originOf(const Function &F, StringRef Name) {
  SmallSetVector<const Value *, 16> Parts;
  for (const Instruction &I : instructions(F))
    if (I.hasName() && nameOf(I) == Name)
      Parts.insert(&I);
  std::map<unsigned, StringRef> Ranked;
  for (size_t Next = 0; Next < Parts.size(); ++Next) {
    const auto *I = dyn_cast<Instruction>(Parts[Next]);
    if (!I || I->getType()->isIntegerTy(1))
      continue;
    if (const auto *Call = dyn_cast<IntrinsicInst>(I))
      Ranked[0] = Intrinsic::getBaseName(Call->getIntrinsicID())
                      .drop_front(strlen("llvm."));
    else if (isa<LoadInst, CallBase>(I))
      Ranked[1] = I->getOpcodeName();
    else if (isa<SelectInst, PHINode>(I))
      Ranked[2] = I->getOpcodeName();
    if (!isa<LoadInst>(I))
      Parts.insert_range(I->operand_values());
  }
  return Ranked.empty() ? "" : Ranked.begin()->second;
}

std::vector<std::string> claimedIn(Function &F, const Finding &Found) {
  if (symptomOf(Found.Cause) == "dependence")
    return subscriptsOf(F, Found.Faults);
  if (symptomOf(Found.Cause) != "false-fact" || Found.Traits.empty())
    return {};
  std::vector<std::string> Words = {Found.Traits};
  if (const StringRef Origin = originOf(F, FactText(Found.Claim).About);
      !Origin.empty())
    Words.push_back(("from-" + Origin).str());
  return Words;
}

} // namespace ptrfuzz
