#include "subject/source/Stages.h"
#include "subject/Analysis.h"
#include "subject/Managers.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
/// Ahead of a pass's run number Turn on a function.
struct Stage {
  std::string Pass;
  unsigned Turn = 1;
};

struct StandIn {
  StringLiteral Name;
  StringLiteral Pass;
  unsigned Turn = 1;
};
} // namespace

/// Every pipeline starts with it.
static constexpr StringLiteral FirstPass = "annotation2metadata";
/// A copy of each function is held at once, so most get few of their callees.
static constexpr unsigned CalleeInstructions = 300;

/// Where the passes that are off by default would run.
static constexpr StandIn StandIns[] = {
    {"early-cse<memssa>", "early-cse", 2},
    {"gvn-hoist", "speculative-execution"},
    {"gvn-sink", "speculative-execution"},
    {"newgvn", "gvn"},
    {"default", FirstPass},
};

static StringRef withoutParameters(StringRef Pass) {
  return Pass.split('<').first;
}

SmallVector<StringRef> passesIn(StringRef Pipeline) {
  SmallVector<StringRef> Passes;
  SplitString(Pipeline, Passes, ",()");
  erase_if(Passes, [](StringRef Pass) {
    return is_contained({"module", "cgscc", "devirt", "function", "loop",
                         "loop-mssa", "require", "invalidate"},
                        withoutParameters(Pass));
  });
  return Passes;
}

/// That of the first of the subject's passes that has a place in \p Pipeline.
static Stage stageOf(const Subject &S, StringRef Pipeline) {
  if (const Analysis *Kind = S.options().analysis())
    return {Kind->Pass.str(), Kind->Turn};
  auto Real = map_to_vector(passesIn(Pipeline), withoutParameters);
  std::string Name = S.name();
  for (StringRef Pass : passesIn(Name)) {
    for (const StandIn &Row : StandIns)
      if (Row.Name == Pass || Row.Name == withoutParameters(Pass))
        return {Row.Pass.str(), Row.Turn};
    if (is_contained(Real, withoutParameters(Pass)))
      return {withoutParameters(Pass).str()};
  }
  return {"loop-vectorize"};
}

static SmallVector<const Function *> functionsIn(const Any &Unit) {
  if (const auto *F = any_cast<const Function *>(&Unit))
    return {*F};
  if (const auto *L = any_cast<const Loop *>(&Unit))
    return {(*L)->getHeader()->getParent()};
  SmallVector<const Function *> Functions;
  if (const auto *Component = any_cast<const LazyCallGraph::SCC *>(&Unit))
    for (const LazyCallGraph::Node &Node : **Component)
      Functions.push_back(&Node.getFunction());
  if (const auto *M = any_cast<const Module *>(&Unit))
    append_range(Functions, make_pointer_range(**M));
  return Functions;
}

static OptimizationLevel levelOf(const ClangOptions &Options) {
  return StringSwitch<OptimizationLevel>(Options.Level)
      .Case("O1", OptimizationLevel::O1)
      .Case("O3", OptimizationLevel::O3)
      .Case("Os", OptimizationLevel::Os)
      .Case("Oz", OptimizationLevel::Oz)
      .Default(OptimizationLevel::O2);
}

static PipelineTuningOptions tuningFor(const ClangOptions &Options) {
  PipelineTuningOptions Tuning;
  Tuning.LoopUnrolling = Tuning.LoopInterleaving = Options.Unroll;
  Tuning.LoopVectorization = Options.Vectorize;
  Tuning.SLPVectorization = Options.VectorizeSLP;
  Tuning.LoopInterchange |= Options.Interchange;
  Tuning.LoopFusion |= Options.Fuse;
  Tuning.MergeFunctions |= Options.MergeFunctions;
  return Tuning;
}

/// Runs the default pipeline. \p Prepare is given its text, and then \p Ahead
/// is called before each pass, for each function that the pass will see.
static void optimize(Module &M, const ClangOptions &Options,
                     function_ref<void(StringRef)> Prepare,
                     function_ref<void(StringRef, const Function &)> Ahead) {
  std::unique_ptr<TargetMachine> Machine = makeMachine(M.getTargetTriple());
  PassInstrumentationCallbacks Hooks;
  PassBuilder Builder(Machine.get(), tuningFor(Options), std::nullopt, &Hooks);
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);

  // The text `default<O2>` would bring a tuning of its own.
  ModulePassManager Passes =
      Builder.buildPerModuleDefaultPipeline(levelOf(Options));
  auto NameOf = [&](StringRef Class) {
    return Hooks.getPassNameForClassName(Class);
  };
  std::string Text;
  raw_string_ostream OS(Text);
  Passes.printPipeline(OS, NameOf);
  Prepare(Text);

  Hooks.registerBeforeNonSkippedPassCallback(
      [&](StringRef Class, const Any &Unit) {
        for (const Function *F : functionsIn(Unit))
          Ahead(NameOf(Class), *F);
      });
  Passes.run(M, Modules);
}

std::vector<StagedProgram>
stagePrograms(Module &M, const ClangOptions &Options,
              ArrayRef<std::unique_ptr<Subject>> Subjects,
              function_ref<void()> OnProgress) {
  removeOptNone(M);
  std::vector<StagedProgram> Result;
  if (all_of(Subjects, [](const std::unique_ptr<Subject> &S) {
        return stageOf(*S, "").Pass == FirstPass;
      })) {
    for (const Function &F : M)
      for (const std::unique_ptr<Subject> &S : Subjects)
        if (!F.isDeclarationForLinker())
          Result.push_back({S.get(), Program::borrow(F)});
    return Result;
  }
  struct Slot {
    unsigned Turns = 0;
    StagedProgram Copy;
  };
  // By name, since passes replace a function to change its parameters.
  StringMap<size_t> Numbers;
  auto NumberOf = [&](const Function &F) {
    return Numbers.try_emplace(F.getName(), Numbers.size()).first->second;
  };
  for (const Function &F : M)
    NumberOf(F);

  std::vector<Stage> Stages;
  std::map<std::pair<size_t, size_t>, Slot> Slots;
  auto Visit = [&](const Function &F, size_t Index, unsigned Turn) {
    // The code of an inline function from a library's header is not emitted.
    if (F.isDeclarationForLinker())
      return;
    Slot &S = Slots[{NumberOf(F), Index}];
    if (!S.Copy.Under && ++S.Turns >= Turn) {
      S.Copy.Under = Subjects[Index].get();
      const SubjectOptions Under = Subjects[Index]->options();
      S.Copy.Code = Under.ownsGlobals()
                        ? programFor(F, Under)
                        : programFor(F, Under, CalleeInstructions);
    }
  };
  optimize(
      M, Options,
      [&](StringRef Pipeline) {
        for (const std::unique_ptr<Subject> &S : Subjects)
          Stages.push_back(stageOf(*S, Pipeline));
      },
      [&](StringRef Pass, const Function &F) {
        OnProgress();
        for (auto [Index, Wanted] : enumerate(Stages))
          if (Wanted.Pass == Pass)
            Visit(F, Index, Wanted.Turn);
      });
  // A loop pass never meets a function without loops, which still gets a line.
  for (const Function &F : M)
    for (size_t Index = 0; Index < Subjects.size(); ++Index)
      Visit(F, Index, 0);

  for (Slot &S : make_second_range(Slots))
    if (S.Copy.Under)
      Result.push_back(std::move(S.Copy));
  return Result;
}

} // namespace ptrfuzz
