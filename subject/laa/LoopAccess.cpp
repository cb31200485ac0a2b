// LoopAccessAnalysis as a subject: its bounds, checks and "safe" as markers.
//
// Every loop is analysed before any marker is written, since a marker is a call
// that the analysis would give up on.

#include "ir/Markers.h"
#include "subject/Adapters.h"
#include "subject/laa/Laa.h"
#include "subject/laa/LoopAccesses.h"
#include "subject/scev/ScevWriter.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
/// Writes the claims about one loop.
class ClaimWriter {
public:
  ClaimWriter(Loop &L, const LoopAccessInfo &Info, ScalarEvolution &SE)
      : L(L), Info(Info), Checking(*Info.getRuntimePointerChecking()), SE(SE),
        Accesses(L) {
    for (const SCEVPredicate *P : predicates())
      if (const auto *Wrap = dyn_cast<SCEVWrapPredicate>(P))
        noteCount(Wrap->getExpr()->getLoop());
    noteCount(&L);
    noteExemptions();
  }

  bool hasClaim() const {
    return !Accesses.All.empty() && !L.isAnnotatedParallel() &&
           (Info.canVectorizeMemory() || !Checking.getChecks().empty());
  }

  void addFeatures(Answer &A) const;

  /// Returns what could not be written, if anything.
  std::string write(DominatorTree &DT, LoopInfo &LI) {
    BasicBlock *Preheader = L.getLoopPreheader();
    if (!Preheader)
      Preheader = InsertPreheaderForLoop(&L, &DT, &LI, nullptr, false);
    if (!Preheader)
      return "a loop that can have no preheader";

    ScevWriter Out(SE, Preheader->getTerminator());
    for (const SCEVPredicate *P : predicates()) {
      std::string Text;
      raw_string_ostream OS(Text);
      P->print(OS);
      emitMarker(Out.Builder, Marker::Given,
                 Out.write(*P, [&](const Loop *Of) { return Counts.at(Of); }),
                 StringRef(Text).trim());
    }
    if (!isa<SCEVCouldNotCompute>(Counts.at(&L)))
      emitMarker(Out.Builder, Marker::Hint, Out.write(Counts.at(&L)));
    if (!Checking.getChecks().empty())
      writeChecks(Out);
    if (Info.canVectorizeMemory())
      emitMarker(Out.Builder, Marker::Independent,
                 Out.Builder.getInt64(lanes()));
    Accesses.writeMarkers();
    return Out.Unwritable;
  }

private:
  ArrayRef<const SCEVPredicate *> predicates() const {
    return cast<SCEVUnionPredicate>(Info.getPSE().getPredicate())
        .getPredicates();
  }

  void noteCount(const Loop *Of) {
    SmallVector<const SCEVPredicate *> AlreadyGiven;
    Counts[Of] =
        SE.getPredicatedSymbolicMaxBackedgeTakenCount(Of, AlreadyGiven);
  }

  /// The analysis leaves it to its user to deal with the dependences at an
  /// invariant address that it flags.
  void noteExemptions() {
    if (!Info.hasLoadStoreDependenceInvolvingLoopInvariantAddress() &&
        !Info.hasStoreStoreDependenceInvolvingLoopInvariantAddress())
      return;
    for (auto [Class, Store] : enumerate(Info.getStoresToInvariantAddresses()))
      for (Instruction *Access : Accesses.All)
        if (SE.getSCEV(getLoadStorePointerOperand(Access)) ==
            SE.getSCEV(Store->getPointerOperand()))
          Accesses.Exemptions.try_emplace(Access, Class);
  }

  uint64_t lanes() const {
    return Accesses.lanesIn(Info.getDepChecker().getMaxSafeVectorWidthInBits());
  }

  unsigned numberOf(const RuntimeCheckingPtrGroup *Group) const {
    return Group - Checking.CheckingGroups.data();
  }

  void writeChecks(ScevWriter &Out) {
    IRBuilderBase &B = Out.Builder;
    auto Bound = [&](const SCEV *S, bool Freeze) {
      return Freeze ? B.CreateFreeze(Out.write(S), "frozen") : Out.write(S);
    };
    for (const RuntimeCheckingPtrGroup &Group : Checking.CheckingGroups) {
      Value *Low = Bound(Group.Low, Group.NeedsFreeze);
      Value *High = Bound(Group.High, Group.NeedsFreeze);
      emitMarker(
          B, Marker::Range, {B.getInt32(numberOf(&Group)), Low, High},
          formatv("(Low: {0} High: {1})", *Group.Low, *Group.High).str());
      for (unsigned Member : Group.Members)
        Accesses.GroupsOf[Checking.getPointerInfo(Member).PointerValue].insert(
            numberOf(&Group));
    }
    for (auto [First, Second] : Checking.getChecks()) {
      emitMarker(B, Marker::Check,
                 {B.getInt32(numberOf(First)), B.getInt32(numberOf(Second))});
      Accesses.Checked.insert(numberOf(First));
      Accesses.Checked.insert(numberOf(Second));
    }
    for (const PointerDiffInfo &Check :
         Checking.getDiffChecks().value_or(ArrayRef<PointerDiffInfo>())) {
      Value *Source = Bound(Check.SrcStart, Check.NeedsFreeze);
      Value *Sink = Bound(Check.SinkStart, Check.NeedsFreeze);
      emitMarker(B, Marker::Difference,
                 {Source, Sink, B.getInt64(Check.AccessSize)});
    }
  }

  Loop &L;
  const LoopAccessInfo &Info;
  const RuntimePointerChecking &Checking;
  ScalarEvolution &SE;
  LoopAccesses Accesses;
  DenseMap<const Loop *, const SCEV *> Counts;
};
} // namespace

/// Which kinds of node an expression has.
static uint64_t kindsIn(const SCEV *S) {
  uint64_t Kinds = 0;
  SCEVExprContains(S, [&](const SCEV *Node) {
    Kinds |= uint64_t(1) << Node->getSCEVType();
    return false;
  });
  return Kinds;
}

/// Whether a pointer stands still, or steps by a constant of about what size
/// and sign, or by an unknown.
static uint64_t strideOf(const SCEV *Pointer, ScalarEvolution &SE) {
  const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Pointer);
  if (!Recurrence)
    return 0;
  const auto *Step = dyn_cast<SCEVConstant>(Recurrence->getStepRecurrence(SE));
  if (!Step)
    return 1;
  return 2 + Step->getAPInt().isNegative() +
         2 * (Step->getAPInt().abs().getActiveBits() / 6);
}

void ClaimWriter::addFeatures(Answer &A) const {
  bool Safe = Info.canVectorizeMemory();
  bool Counted = SE.hasLoopInvariantBackedgeTakenCount(&L);
  addFeature(A, "loop", Safe, bucket(Checking.getChecks().size()),
             Checking.getDiffChecks().has_value(), Counted, L.getLoopDepth());
  if (const OptimizationRemarkAnalysis *Report = Info.getReport())
    addFeature(A, Report->getRemarkName(), Checking.getChecks().empty());
  if (!hasClaim())
    return;

  addFeature(A, "count", kindsIn(Counts.at(&L)));
  addFeature(A, "safe", Safe, bucket(std::min<uint64_t>(lanes(), 256)),
             Accesses.Exemptions.empty());
  for (const SCEVPredicate *P : predicates()) {
    const auto *Wrap = dyn_cast<SCEVWrapPredicate>(P);
    addFeature(A, "predicate", bucket(predicates().size()),
               Wrap ? Wrap->getFlags() : 0,
               Wrap ? strideOf(Wrap->getExpr(), SE) : 0);
  }
  const MemoryDepChecker &Dependences = Info.getDepChecker();
  if (const auto *List = Dependences.getDependences())
    for (const MemoryDepChecker::Dependence &D : *List) {
      const Instruction *From = D.getSource(Dependences);
      const Instruction *To = D.getDestination(Dependences);
      addFeature(A, "dependence", Safe, D.Type, From->getOpcode(),
                 To->getOpcode(),
                 getLoadStoreType(From) == getLoadStoreType(To));
    }
  for (Instruction *Access : Accesses.All)
    addFeature(A, "access", Safe, Checking.getChecks().empty(),
               Access->getOpcode(),
               getLoadStorePointerOperand(Access)->getValueID(),
               strideOf(SE.getSCEV(getLoadStorePointerOperand(Access)), SE),
               Access->getParent() == L.getHeader());
  for (const RuntimeCheckingPtrGroup &Group : Checking.CheckingGroups) {
    addFeature(A, "group", bucket(Group.Members.size()), Group.NeedsFreeze,
               Safe);
    addFeature(A, "bounds", kindsIn(Group.Low) | kindsIn(Group.High));
    for (unsigned Member : Group.Members) {
      const RuntimePointerChecking::PointerInfo &P =
          Checking.getPointerInfo(Member);
      bool Forked = P.Expr != SE.getSCEV(P.PointerValue);
      addFeature(A, "member", Forked, P.PointerValue->getValueID(),
                 P.IsWritePtr, strideOf(P.Expr, SE), Group.Members.size() > 1,
                 Counted);
    }
  }
}

void writeLoopAccessClaims(Answer &A, FunctionAnalysisManager &Analyses) {
  Function &F = *A.Result;
  auto &LI = Analyses.getResult<LoopAnalysis>(F);
  auto &SE = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  auto &Infos = Analyses.getResult<LoopAccessAnalysis>(F);
  std::vector<ClaimWriter> Writers;
  for (Loop *L : LI.getLoopsInPreorder()) {
    if (!L->isInnermost())
      continue;
    ClaimWriter Writer(*L, Infos.getInfo(*L), SE);
    Writer.addFeatures(A);
    if (Writer.hasClaim())
      Writers.push_back(std::move(Writer));
  }
  if (Writers.empty())
    return;

  for (ClaimWriter &Writer : Writers)
    if (A.Problem.empty())
      A.Problem =
          Writer.write(Analyses.getResult<DominatorTreeAnalysis>(F), LI);
  if (A.Problem.empty() && verifyFunction(F))
    A.Problem = "a bound that cannot be computed ahead of its loop";
  A.What = A.Problem.empty() ? Answer::Kind::Claims : Answer::Kind::Unsupported;
}

} // namespace ptrfuzz
