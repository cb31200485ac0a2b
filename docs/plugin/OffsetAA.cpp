// An alias analysis as a plugin, with a deliberate bug for ptrfuzz to find.
//
// Two accesses at constant offsets from one pointer do not overlap if the lower
// ends before the higher starts. The bug is to take the size of the query's
// first access for that of the lower one. `-offset-aa-fixed` mends it.

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

static cl::opt<bool> Fixed("offset-aa-fixed",
                           cl::desc("Use the size of the lower access"));

namespace {
class OffsetAAResult : public AAResultBase {
public:
  explicit OffsetAAResult(const DataLayout &Layout) : Layout(Layout) {}

  AliasResult alias(const MemoryLocation &A, const MemoryLocation &B,
                    AAQueryInfo &Query, const Instruction *) {
    if (Query.MayBeCrossIteration || A.Ptr->getType() != B.Ptr->getType())
      return AliasResult::MayAlias;
    APInt OffsetA(Layout.getIndexTypeSizeInBits(A.Ptr->getType()), 0);
    APInt OffsetB = OffsetA;
    if (A.Ptr->stripAndAccumulateInBoundsConstantOffsets(Layout, OffsetA) !=
            B.Ptr->stripAndAccumulateInBoundsConstantOffsets(Layout, OffsetB) ||
        !isKnown(A.Size) || !isKnown(B.Size))
      return AliasResult::MayAlias;

    APInt Distance = OffsetB - OffsetA;
    LocationSize Lower = Fixed && Distance.isNegative() ? B.Size : A.Size;
    return Distance.abs().uge(Lower.getValue().getFixedValue())
               ? AliasResult::NoAlias
               : AliasResult::MayAlias;
  }

private:
  static bool isKnown(LocationSize Size) {
    return Size.hasValue() && !Size.isScalable();
  }

  const DataLayout &Layout;
};

struct OffsetAA : AnalysisInfoMixin<OffsetAA> {
  using Result = OffsetAAResult;
  static inline AnalysisKey Key;

  static Result run(Function &F, FunctionAnalysisManager &) {
    return Result(F.getDataLayout());
  }
};
} // namespace

static void registerOffsetAA(PassBuilder &Builder) {
  Builder.registerAnalysisRegistrationCallback(
      [](FunctionAnalysisManager &Analyses) {
        Analyses.registerPass([] { return OffsetAA(); });
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        return parseAnalysisUtilityPasses<OffsetAA>("offset-aa", Name, Passes);
      });
  Builder.registerParseAACallback([](StringRef Name, AAManager &Pipeline) {
    if (Name != "offset-aa")
      return false;
    Pipeline.registerFunctionAnalysis<OffsetAA>();
    return true;
  });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "offset-aa", "1", registerOffsetAA};
}
