#include "subject/Managers.h"
#include "polly/RegisterPasses.h"
#include "subject/opt/Release.h"
#include "support/ProcessPool.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <dlfcn.h>

using namespace llvm;

namespace ptrfuzz {

std::unique_ptr<TargetMachine> makeMachine(const Triple &T) {
  if (T.getArch() == Triple::UnknownArch)
    return nullptr;
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  std::string Ignored;
  const llvm::Target *Found = TargetRegistry::lookupTarget(T, Ignored);
  return std::unique_ptr<TargetMachine>(
      Found ? Found->createTargetMachine(T, "", "", {}, std::nullopt)
            : nullptr);
}

static Expected<bool> tryPlugin(const std::string &Path) {
  // LLVM binds lazily, so a symbol of another release would fail in mid-run.
  if (!dlopen(Path.c_str(), RTLD_NOW | RTLD_GLOBAL))
    return createStringError(Twine(dlerror()));
  Expected<PassPlugin> Plugin = PassPlugin::Load(Path);
  if (!Plugin)
    return Plugin.takeError();
  PassBuilder Builder;
  Plugin->registerPassBuilderCallbacks(Builder);
  return true;
}

Error loadPlugins(ArrayRef<std::string> Paths) {
  for (const std::string &Path : Paths) {
    // One that brings another libLLVM along ends the process as it is loaded.
    auto [Loads, Problem, Death] =
        runInWorker<bool>([&] { return tryPlugin(Path); });
    if (Death)
      Problem =
          formatv("loading it {0}{1}{2}", Problem,
                  Death->complaint().empty() ? "" : ": ", Death->complaint())
              .str();
    if (!Loads)
      return createStringError("--load-pass-plugin: '" + Path +
                               "' is no pass plugin for LLVM " +
                               Twine(LLVM_VERSION_MAJOR) + ": " + Problem);
    if (Error E = PassPlugin::Load(Path).takeError())
      return E;
  }
  return Error::success();
}

static void registerPlugins(ArrayRef<std::string> Paths, PassBuilder &Builder) {
  for (const std::string &Path : Paths)
    cantFail(PassPlugin::Load(Path)).registerPassBuilderCallbacks(Builder);
}

struct Managers::Target {
  Target(const Triple &T, StringRef AAPipeline, ArrayRef<std::string> Plugins)
      : Machine(makeMachine(T)),
        Builder(Machine.get(), {}, std::nullopt, &Callbacks) {
    polly::registerPollyPasses(Builder);
    registerPlugins(Plugins, Builder);
    AAManager AA;
    cantFail(Builder.parseAAPipeline(AA, AAPipeline));
    Functions.registerPass([&] { return std::move(AA); });
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(Components);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  }

  void clear() {
    Modules.clear();
    Components.clear();
    Functions.clear();
    Loops.clear();
  }

  std::unique_ptr<TargetMachine> Machine;
  /// Polly registers its passes' names here, and does not check for null.
  PassInstrumentationCallbacks Callbacks;
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
};

Managers::Managers(StringRef AAPipeline, ArrayRef<std::string> Plugins)
    : AAPipeline(AAPipeline.empty() ? "default" : AAPipeline),
      Plugins(Plugins) {}

Managers::~Managers() = default;

Expected<std::unique_ptr<Managers>>
Managers::create(StringRef AAPipeline, ArrayRef<std::string> Plugins) {
  std::unique_ptr<Managers> Result(new Managers(AAPipeline, Plugins));
  PassBuilder Builder;
  registerPlugins(Plugins, Builder);
  AAManager AA;
  if (Error E = Builder.parseAAPipeline(AA, Result->AAPipeline))
    return createStringError("--aa-pipeline: " + toString(std::move(E)));
  return Result;
}

Managers::Target &Managers::targetFor(const Triple &T) {
  std::unique_ptr<Target> &Known = Targets[T.str()];
  if (!Known)
    Known = std::make_unique<Target>(T, AAPipeline, Plugins);
  return *Known;
}

Error Managers::check(StringRef Pipeline) {
  ModulePassManager Passes;
  if (Error E = targetFor(Triple()).Builder.parsePassPipeline(Passes, Pipeline))
    return createStringError("--passes: " + toString(std::move(E)));
  return Error::success();
}

void Managers::run(StringRef Pipeline, Module &M) {
  Target &T = targetFor(M.getTargetTriple());
  // Passes are made anew, so that none carries state from program to program.
  ModulePassManager Passes;
  cantFail(T.Builder.parsePassPipeline(
      Passes, pipelineFor(Pipeline, LLVM_VERSION_MAJOR)));
  Passes.run(M, T.Modules);
  T.clear();
}

void Managers::analyze(Module &M,
                       function_ref<void(FunctionAnalysisManager &)> Use) {
  Target &T = targetFor(M.getTargetTriple());
  auto &Functions =
      T.Modules.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  // A function's alias analysis only uses this one if it has been run.
  if (StringRef(AAPipeline).contains("globals-aa"))
    T.Modules.getResult<GlobalsAA>(M);
  Use(Functions);
  T.clear();
}

} // namespace ptrfuzz
