#include "subject/Subject.h"
#include "ir/Markers.h"
#include "ir/semantics/Calls.h"
#include "subject/Adapters.h"
#include "subject/Analysis.h"
#include "subject/Catalog.h"
#include "subject/Flags.h"
#include "subject/Pipeline.h"
#include "subject/llc/BackEnd.h"
#include "subject/opt/OptTool.h"
#include "subject/opt/Release.h"
#include "subject/pointsto/PointsToSubject.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
/// An analysis or a pipeline of the LLVM that ptrfuzz is linked with.
class LinkedSubject : public Subject {
public:
  LinkedSubject(SubjectOptions Options, const Analysis *Kind,
                std::shared_ptr<Managers> LLVM)
      : Options(std::move(Options)), Kind(Kind), LLVM(std::move(LLVM)) {}

  std::string name() const override {
    return Kind ? Kind->Name.str() : Options.Pipelines.front();
  }

  SubjectOptions options() const override { return Options; }

  Answer run(const Function &F) override {
    Answer A;
    ValueToValueMapTy Copies;
    A.Owner = CloneModule(*F.getParent(), Copies);
    A.Result = cast<Function>(Copies[&F]);
    Copies.clear();
    if (Kind)
      LLVM->analyze(*A.Owner, [&](FunctionAnalysisManager &Results) {
        Kind->WriteClaims(A, Results);
      });
    else
      runPasses(A, *F.getParent(), name(), *LLVM);
    return A;
  }

private:
  SubjectOptions Options;
  const Analysis *Kind;
  std::shared_ptr<Managers> LLVM;
};

/// The claims that another tool has written into a program.
class MarkerSubject : public Subject {
public:
  std::string name() const override { return "markers"; }
  SubjectOptions options() const override { return {}; }
  Dropped adapt(Module &) const override { return {}; }

  Answer run(const Function &F) override {
    Answer A;
    if (hasClaims(F)) {
      A.What = Answer::Kind::Claims;
      A.Result = const_cast<Function *>(&F);
    }
    return A;
  }
};

} // namespace

Answer Answer::trouble(Kind What, const Twine &Problem) {
  return {.What = What, .Problem = json::fixUTF8(Problem.str())};
}

Agreement agreementOf(const Answer &Ours, const Answer &Theirs) {
  auto Worked = [](const Answer &A) {
    return A.What <= Answer::Kind::Rewritten;
  };
  auto Failed = [](const Answer &A) { return A.What >= Answer::Kind::Invalid; };
  if (!Worked(Ours) || !Worked(Theirs))
    return (Worked(Ours) && Failed(Theirs)) || (Failed(Ours) && Worked(Theirs))
               ? Agreement::Different
               : Agreement::Unknown;
  return Ours.What == Theirs.What && (Ours.What == Answer::Kind::Nothing ||
                                      areAlike(*Ours.Owner, *Theirs.Owner))
             ? Agreement::Same
             : Agreement::Different;
}

void removeOptNone(Module &M) {
  for (Function &F : M)
    if (F.hasOptNone()) {
      F.removeFnAttr(Attribute::OptimizeNone);
      F.removeFnAttr(Attribute::NoInline);
    }
}

Dropped Subject::adapt(Module &M) const {
  removeMarkers(M);
  removeOptNone(M);
  hideUnmodelledBuiltins(M);
  // A pass may drop such a definition, and the output could then not be run.
  for (GlobalValue &G : M.global_values())
    if (G.hasAvailableExternallyLinkage())
      G.setLinkage(GlobalValue::LinkOnceODRLinkage);
  return {};
}

std::string stockOpt(unsigned Release) {
  // Packages put each release in a folder that has its number.
  SmallVector<StringRef> Parts;
  StringRef(PTRFUZZ_LLVM_TOOLS).split(Parts, utostr(LLVM_VERSION_MAJOR));
  return join(Parts, utostr(Release)) + "/opt";
}

bool SubjectOptions::isPointsTo() const {
  return !External.empty() || any_of(Analyses, isSvfAnalysis);
}

bool SubjectOptions::isInterprocedural() const {
  return isPointsTo() || any_of(Pipelines, [](StringRef Pipeline) {
           return any_of(splitPipeline(Pipeline), [](const PassStep &Step) {
             return looksAcrossFunctions(Step.Name);
           });
         });
}

bool SubjectOptions::ownsGlobals() const {
  return isInterprocedural() || any_of(Pipelines, [](StringRef Pipeline) {
           return Pipeline.contains("<O");
         });
}

bool SubjectOptions::isStock() const {
  if (!External.empty() || (isPointsTo() && !Svf.empty()))
    return false;
  if (!Plugins.empty() || Opt.empty())
    return Plugins.empty();
  ErrorOr<std::string> Path = sys::findProgramByName(Opt);
  return Path &&
         any_of(seq_inclusive<unsigned>(OldestRelease, LLVM_VERSION_MAJOR),
                [&](unsigned Release) {
                  return sys::fs::equivalent(*Path, stockOpt(Release));
                });
}

std::vector<const Function *> entriesFor(const Module &M,
                                         const SubjectOptions &Under) {
  if (const Function *Main = findFunction(M, "main");
      Main && Under.isPointsTo())
    return {Main};
  return Under.isInterprocedural() ? entryPoints(M) : definedFunctions(M);
}

Program programFor(const Function &Entry, const SubjectOptions &Under,
                   unsigned Budget) {
  if (Under.isPointsTo())
    return Program::inContext(Entry);
  return Under.isInterprocedural() ? Program::inContext(Entry, Budget)
                                   : Program::slice(Entry, Budget);
}

std::vector<Answer> Subject::runAll(ArrayRef<const Function *> Programs) {
  std::vector<Answer> Answers;
  for (const Function *F : Programs)
    Answers.push_back(run(*F));
  return Answers;
}

std::vector<std::string> SubjectOptions::arguments() const {
  std::vector<std::string> Words;
  for (const std::string &Name : Analyses)
    append_values(Words, "--analysis", Name);
  for (const std::string &Pipeline : Pipelines)
    append_values(Words, "--passes", Pipeline);
  for (const std::string &Target : BackEnds)
    append_values(Words, "--llc", Target);
  if (!External.empty())
    append_values(Words, "--external", External);
  if (!Svf.empty())
    append_values(Words, "--svf", Svf);
  if (!AAPipeline.empty())
    append_values(Words, "--aa-pipeline", AAPipeline);
  for (const std::string &Flag : LLVMFlags)
    Words.push_back("--llvm-flag=" + Flag);
  if (!Opt.empty())
    append_values(Words, "--opt", Opt);
  for (const std::string &Plugin : Plugins)
    append_values(Words, "--load-pass-plugin", Plugin);
  return Words;
}

/// Plugins come first, since they bring flags of their own.
static Error prepareLinked(const SubjectOptions &Options) {
  const bool OnlyTools = !Options.empty() && Options.Pipelines.empty() &&
                         all_of(Options.Analyses, isSvfAnalysis);
  if (!Options.Opt.empty() || OnlyTools)
    return Error::success();
  if (Error E = loadPlugins(Options.Plugins))
    return E;
  return setFlags(Options.LLVMFlags, "--llvm-flag");
}

static Error addOtherTools(const SubjectOptions &Options,
                           std::vector<std::unique_ptr<Subject>> &Subjects) {
  for (const std::string &Target : Options.BackEnds)
    if (Error E = createBackEnd({.BackEnds = {Target},
                                 .LLVMFlags = Options.LLVMFlags,
                                 .Opt = Options.Opt,
                                 .Allowed = Options.Allowed})
                      .moveInto(Subjects.emplace_back()))
      return E;
  if (Options.External.empty())
    return Error::success();
  return createExternal(
             {.External = Options.External, .Allowed = Options.Allowed})
      .moveInto(Subjects.emplace_back());
}

/// \p Name, with what concerns SVF of \p Options.
static Expected<std::unique_ptr<Subject>>
svfFor(const std::string &Name, const SubjectOptions &Options) {
  return createSvf({.Analyses = {Name},
                    .LLVMFlags = Options.LLVMFlags,
                    .Svf = Options.Svf,
                    .Allowed = Options.Allowed});
}

/// The plugins of \p Options have been loaded, and its flags set.
static Expected<std::vector<std::unique_ptr<Subject>>>
makeSubjects(const SubjectOptions &Options) {
  std::shared_ptr<Managers> LLVM;
  if (Options.Opt.empty())
    if (Error E = Managers::create(Options.AAPipeline, Options.Plugins)
                      .moveInto(LLVM))
      return E;

  SubjectOptions Wanted = Options;
  if (Wanted.empty()) {
    Wanted.Analyses = {"laa"};
    Wanted.Pipelines = {"gvn"};
  }
  SubjectOptions Common = Options;
  Common.Analyses.clear();
  Common.Pipelines.clear();
  Common.BackEnds.clear();
  Common.External.clear();
  Common.Svf.clear();

  std::vector<std::unique_ptr<Subject>> Subjects;
  auto Add = [&](const SubjectOptions &Own, const Analysis *Kind) -> Error {
    if (!LLVM)
      return createOptSubject(Own, Kind ? Own.Analyses[0] : Own.Pipelines[0])
          .moveInto(Subjects.emplace_back());
    Subjects.push_back(std::make_unique<LinkedSubject>(Own, Kind, LLVM));
    return Kind ? Error::success() : LLVM->check(Own.Pipelines[0]);
  };
  for (const std::string &Name : Wanted.Analyses) {
    if (isSvfAnalysis(Name) && findKnownSubject(Name)) {
      if (Error E = svfFor(Name, Options).moveInto(Subjects.emplace_back()))
        return E;
      continue;
    }
    const Analysis *Kind = findAnalysis(Name);
    if (!Kind)
      return createStringError("--analysis: unknown analysis '" + Name +
                               "'; choose from " + join(analysisNames(), ", "));
    SubjectOptions Own = Common;
    Own.Analyses = {Name};
    if (Error E = Add(Own, Kind))
      return E;
  }
  for (const std::string &Pipeline : Wanted.Pipelines) {

    SubjectOptions Own = Common;
    Own.Pipelines = {Pipeline};
    if (Error E = Add(Own, nullptr))
      return E;
  }
  if (Error E = addOtherTools(Options, Subjects))
    return E;
  return Subjects;
}

Expected<std::vector<std::unique_ptr<Subject>>>
createSubjects(const SubjectOptions &Options) {
  if (Error E = prepareLinked(Options))
    return E;
  return makeSubjects(Options);
}

static cl::Option &optionOf(StringRef Flag) {
  return *cl::getRegisteredOptions().lookup(Flag.ltrim('-').split('=').first);
}

bool isFlagSet(StringRef Flag) {
  const cl::Option *Option =
      cl::getRegisteredOptions().lookup(Flag.ltrim('-').split('=').first);
  return Option && Option->getNumOccurrences() > 0;
}

namespace {
/// A subject with flags of its own.
class TunedSubject : public Subject {
public:
  TunedSubject(StringRef Name, std::vector<std::string> Flags,
               std::unique_ptr<Subject> Plain)
      : Name(Name), Plain(std::move(Plain)), OwnFlags(std::move(Flags)) {
    erase_if(OwnFlags, isFlagSet);
  }

  std::string name() const override { return Name; }

  SubjectOptions options() const override {
    SubjectOptions Options = Plain->options();
    append_range(Options.LLVMFlags, OwnFlags);
    return Options;
  }

  Answer run(const Function &F) override {
    for (const StringRef Flag : OwnFlags) {
      cl::Option &Option = optionOf(Flag);
      Option.addOccurrence(0, Option.ArgStr, Flag.split('=').second);
    }
    const scope_exit Restore([&] {
      for (const StringRef Flag : OwnFlags)
        optionOf(Flag).reset();
    });
    return Plain->run(F);
  }

private:
  std::string Name;
  std::unique_ptr<Subject> Plain;
  std::vector<std::string> OwnFlags;
};
} // namespace

Expected<std::unique_ptr<Subject>>
createLoneSubject(const SubjectOptions &Options) {
  if (Options.empty())
    return std::make_unique<MarkerSubject>();
  SubjectOptions Plain = Options;
  if (!Options.runsTools())
    Plain.LLVMFlags.clear();
  auto Made = createSubjects(Plain);
  if (!Made)
    return Made.takeError();
  if (Made->size() != 1)
    return createStringError("exactly one subject must be named");
  if (Plain.LLVMFlags == Options.LLVMFlags)
    return std::move(Made->front());
  for (StringRef Flag : Options.LLVMFlags)
    if (!cl::getRegisteredOptions().contains(Flag.ltrim('-').split('=').first))
      return createStringError("--llvm-flag: LLVM has no flag '" + Flag + "'");
  std::string Name = Made->front()->name();
  return std::make_unique<TunedSubject>(Name, Options.LLVMFlags,
                                        std::move(Made->front()));
}

/// \p Own has the flags of \p Row, which yield to those that are \p Given.
static Expected<std::unique_ptr<Subject>>
tunedInTool(const KnownSubject &Row, SubjectOptions Own,
            ArrayRef<std::string> Given) {
  auto NameOf = [](StringRef Flag) { return Flag.ltrim('-').split('=').first; };
  erase_if(Own.LLVMFlags, [&](StringRef Flag) {
    return is_contained(map_range(Given, NameOf), NameOf(Flag));
  });
  append_range(Own.LLVMFlags, Given);
  return Own.isPointsTo() ? svfFor(Row.Name.str(), Own)
                          : createOptSubject(Own, Row.Name.str());
}

Expected<std::vector<std::unique_ptr<Subject>>>
createFuzzingSubjects(const SubjectOptions &Options) {
  const bool Named = !Options.Analyses.empty() || !Options.Pipelines.empty();
  if (Options.All && Named)
    return createStringError("--all cannot go with --analysis or --passes");
  if (Options.All && !Options.BackEnds.empty())
    return createStringError("--all cannot go with --llc");
  if (Options.All && !Options.External.empty())
    return createStringError("--all cannot go with --external");
  if (!Options.All && !Named)
    return createSubjects(Options);
  if (Error E = prepareLinked(Options))
    return E;

  std::vector<std::pair<SubjectOptions, const KnownSubject *>> Wanted;
  auto Want = [&](StringRef Name, SubjectOptions Literal) {
    const KnownSubject *Row = findKnownSubject(Name);
    if (Row && Row->Pipeline.empty() == Literal.Pipelines.empty())
      Wanted.emplace_back(Row->options(), Row);
    else
      Wanted.emplace_back(std::move(Literal), nullptr);
  };
  if (Options.All)
    for (const KnownSubject &Row : knownSubjects())
      if (Row.Weight)
        Wanted.emplace_back(Row.options(), &Row);
  for (const std::string &Name : Options.Analyses)
    Want(Name, {.Analyses = {Name}});
  for (const std::string &Pipeline : Options.Pipelines)
    Want(Pipeline, {.Pipelines = {Pipeline}});

  std::vector<std::unique_ptr<Subject>> Subjects;
  for (auto &[Own, Row] : Wanted) {
    Own.Plugins = Options.Plugins;
    Own.Opt = Options.Opt;
    if (Own.isPointsTo())
      Own.Svf = Options.Svf;
    Own.Allowed = Options.Allowed;
    if (!Options.AAPipeline.empty())
      Own.AAPipeline = Options.AAPipeline;
    if (Row && Own.runsTools()) {
      auto Made = tunedInTool(*Row, Own, Options.LLVMFlags);
      if (Made)
        Subjects.push_back(std::move(*Made));
      else if (!Options.All || Subjects.empty() || !Made.errorIsA<Refusal>())
        return Made.takeError();
      else
        consumeError(Made.takeError());
      continue;
    }
    Own.LLVMFlags = Options.LLVMFlags;
    auto Made = makeSubjects(Own);
    if (!Made)
      return Made.takeError();
    std::unique_ptr<Subject> &S =
        Subjects.emplace_back(std::move(Made->front()));
    if (Row)
      S = std::make_unique<TunedSubject>(Row->Name, Row->options().LLVMFlags,
                                         std::move(S));
  }
  if (Error E = addOtherTools(Options, Subjects))
    return E;
  return Subjects;
}

} // namespace ptrfuzz
