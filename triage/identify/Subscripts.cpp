#include "triage/identify/Subscripts.h"
#include "ir/Names.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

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

std::vector<std::string> subscriptsOf(Function &F, ArrayRef<Fault> Faults) {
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
  bool Affine = true;
  for (auto [Site, Own] : zip(Sites, Both)) {
    const SCEV *Address =
        SE.getSCEV(const_cast<Value *>(getLoadStorePointerOperand(Site)));
    Bases.insert(SE.getPointerBase(Address));
    const SCEV *Offset = SE.removePointerBase(Address);
    Symbolic |= SCEVExprContains(Offset, IsaPred<SCEVUnknown>);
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
  if (Symbolic)
    Words.emplace_back("symbolic");
  return Words;
}

} // namespace ptrfuzz
