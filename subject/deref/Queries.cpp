// Asks the linked LLVM. All answers are collected first, since a marker is a
// call that would change them.

#include "ir/Markers.h"
#include "ir/Names.h"
#include "subject/Adapters.h"
#include "subject/deref/Deref.h"
#include "subject/deref/PointerFacts.h"
#include "subject/scev/ScevWriter.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr uint64_t LargestExtent = 1 << 12;
/// Captures are asked about for so many of the objects ahead of a call.
static constexpr size_t CaptureWindow = 8;

namespace {
struct Asker {
  Asker(Function &F, FunctionAnalysisManager &Analyses)
      : F(F), DL(F.getDataLayout()), AA(Analyses.getResult<AAManager>(F)),
        AC(Analyses.getResult<AssumptionAnalysis>(F)),
        DT(Analyses.getResult<DominatorTreeAnalysis>(F)),
        LI(Analyses.getResult<LoopAnalysis>(F)),
        SE(Analyses.getResult<ScalarEvolutionAnalysis>(F)),
        TLI(Analyses.getResult<TargetLibraryAnalysis>(F)) {}

  void askExtents(PointerFacts &Facts);
  void askObject(PointerFacts &Facts);
  /// Each with the call or the return up to which it is not captured.
  std::vector<std::pair<Instruction *, Instruction *>> uncaptured();
  /// The loads that could run in every iteration, with their addresses.
  std::vector<std::pair<LoadInst *, const SCEV *>> safeInLoops();

  Function &F;
  const DataLayout &DL;
  AAResults &AA;
  AssumptionCache &AC;
  DominatorTree &DT;
  LoopInfo &LI;
  ScalarEvolution &SE;
  TargetLibraryInfo &TLI;
};
} // namespace

/// The largest number up to \p Limit that \p Accepts, or 0.
static uint64_t largest(uint64_t Limit, function_ref<bool(uint64_t)> Accepts) {
  if (!Accepts(1))
    return 0;
  uint64_t Best = 1;
  for (uint64_t Step = bit_floor(Limit); Step; Step /= 2)
    if (Best + Step <= Limit && Accepts(Best + Step))
      Best += Step;
  return Best;
}

void Asker::askExtents(PointerFacts &Facts) {
  Value *Pointer = Facts.Pointer;
  const unsigned Width = DL.getIndexTypeSizeInBits(Pointer->getType());
  const uint64_t Limit =
      std::min<uint64_t>(LargestExtent, maxIntN(std::min(Width, 64U)));
  auto CanLoad = [&](uint64_t Bytes, Align Alignment) {
    return isDereferenceableAndAlignedPointer(
        Pointer, Alignment, APInt(Width, Bytes), DL, Facts.At, &AC, &DT, &TLI);
  };
  Facts.Extent =
      largest(Limit, [&](uint64_t N) { return CanLoad(N, Align()); });
  if (!Facts.AtDefinition)
    Facts.SafeExtent = largest(Limit, [&](uint64_t N) {
      return isSafeToLoadUnconditionally(Pointer, Align(), APInt(Width, N), DL,
                                         Facts.At, &AC, &DT, &TLI);
    });

  const SimplifyQuery Context(DL, &TLI, &DT, &AC, Facts.At);
  Facts.NonNull = isKnownNonZero(Pointer, Context);
  const uint64_t Zeros = std::max<uint64_t>(
      computeKnownBits(Pointer, Context).countMinTrailingZeros(),
      largest(Log2_64(Limit),
              [&](uint64_t Log) { return CanLoad(1, Align(1ULL << Log)); }));
  Facts.Alignment =
      Align(1ULL << std::min<uint64_t>(Zeros, Value::MaxAlignmentExponent));
}

void Asker::askObject(PointerFacts &Facts) {
  using enum ObjectSizeOpts::Mode;
  for (const ObjectSizeOpts::Mode Mode : {Min, Max, ExactSizeFromOffset}) {
    uint64_t Size = 0;
    if (!getObjectSize(
            Facts.Pointer, Size, DL, &TLI,
            {.EvalMode = Mode, .NullIsUnknownSize = true, .AA = &AA}))
      continue;
    if (Mode != Max)
      Facts.Least = std::max(Facts.Least, Size);
    if (Mode != Min)
      Facts.Most = std::min(Facts.Most, Size);
  }

  // An object from a loop may be that of an earlier iteration.
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Facts.Pointer, Objects, &LI);
  if (any_of(Objects, [&](const Value *V) {
        const auto *I = dyn_cast<Instruction>(V);
        return I &&
               (LI.getLoopFor(I->getParent()) || !DT.dominates(I, Facts.At));
      }))
    Objects = {getUnderlyingObject(Facts.Pointer)};
  if (!is_contained(Objects, Facts.Pointer))
    for (const Value *V : Objects)
      Facts.Objects.push_back(const_cast<Value *>(V));
}

std::vector<std::pair<Instruction *, Instruction *>> Asker::uncaptured() {
  std::vector<std::pair<Instruction *, Instruction *>> All;
  std::vector<Instruction *> Objects;
  for (Instruction &I : instructions(F)) {
    if ((isa<ReturnInst>(I) || (isa<CallBase>(I) && !isa<IntrinsicInst>(I))) &&
        DT.isReachableFromEntry(I.getParent()) &&
        !I.getParent()->getTerminatingMustTailCall())
      for (Instruction *Object : ArrayRef(Objects).take_back(CaptureWindow))
        if (DT.dominates(Object, &I) &&
            capturesNothing(PointerMayBeCapturedBefore(
                Object, /*ReturnCaptures=*/true, &I, &DT, /*IncludeI=*/true,
                CaptureComponents::Provenance, capturesAnything, &LI)))
          All.emplace_back(Object, &I);
    if (isa<AllocaInst>(I) || isNoAliasCall(&I))
      Objects.push_back(&I);
  }
  return All;
}

std::vector<std::pair<LoadInst *, const SCEV *>> Asker::safeInLoops() {
  std::vector<std::pair<LoadInst *, const SCEV *>> All;
  for (Instruction &I : instructions(F)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    Loop *L = LI.getLoopFor(I.getParent());
    if (Load && L && L->isLoopSimplifyForm() && !I.getType()->isScalableTy() &&
        isDereferenceableAndAlignedInLoop(Load, L, SE, DT, &AC))
      All.emplace_back(Load, SE.getSCEV(Load->getPointerOperand()));
  }
  return All;
}

void writePointerClaims(Answer &A, FunctionAnalysisManager &Analyses) {
  nameValues(*A.Result);
  Asker LLVM(*A.Result, Analyses);
  std::vector<PointerFacts> Facts = pointerQueries(*A.Result);
  for (PointerFacts &Each : Facts) {
    LLVM.askExtents(Each);
    if (Each.AtDefinition)
      LLVM.askObject(Each);
  }
  const auto Uncaptured = LLVM.uncaptured();

  for (const auto &[Load, Address] : LLVM.safeInLoops()) {
    BasicBlock *Header = LLVM.LI.getLoopFor(Load->getParent())->getHeader();
    ScevWriter Out(LLVM.SE, Header->getTerminator());
    const uint64_t Bytes = LLVM.DL.getTypeStoreSize(Load->getType());
    emitMarker(Out.Builder, Marker::Dereferenceable,
               {Out.write(Address), Out.Builder.getInt64(Bytes)},
               "loop-extent of " + nameOf(*Load) +
                   ": it can be loaded in every iteration");
    addFeature(A, "loop-extent", Address->getSCEVType());
    A.What = Answer::Kind::Claims;
  }
  writePointerFacts(A, Facts);
  for (const auto &[Object, Before] : Uncaptured) {
    IRBuilder<> B(Before);
    SmallVector<Value *, 2> Operands{Object};
    if (isa<ReturnInst>(Before) && A.Result->getReturnType()->isPointerTy())
      Operands.push_back(Before->getOperand(0));
    emitMarker(B, Marker::Uncaptured, Operands,
               "captures of " + nameOf(*Object) + ": none before " +
                   quote(*Before));
    addFeature(A, "uncaptured", Object->getOpcode(), Before->getOpcode());
    A.What = Answer::Kind::Claims;
  }
}

} // namespace ptrfuzz
