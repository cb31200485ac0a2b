// The pass `probe`, which is built with coverage. It also leaves code to run
// after the subject has ended, and $PROBE_LATE makes that code do more.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace {
struct Watch final : CallbackVH {
  using CallbackVH::CallbackVH;

  void deleted() override {
    if (std::getenv("PROBE_LATE"))
      for (const char *Word : {"probe: ", "late\n"})
        errs() << Word;
    delete this;
  }
};

struct Probe : PassInfoMixin<Probe> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    IRBuilder<> Builder(&F.front().front());
    // No one program has all of these.
    unsigned Score = 0;
    for (const Instruction &I : instructions(F))
      if (isa<SelectInst>(I))
        Score += 1;
      else if (isa<SwitchInst>(I))
        Score += 2;
      else if (isa<AllocaInst>(I))
        Score += 3;
      else if (isa<CallInst>(I))
        Score += 4;
      else if (isa<ZExtInst>(I))
        Score += 5;
    new Watch(Builder.CreateAlloca(Builder.getIntNTy(8 + Score)));
    return PreservedAnalyses::none();
  }
};
} // namespace

static void registerProbe(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "probe")
          Passes.addPass(Probe());
        return Name == "probe";
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "probe", "1", registerProbe};
}
