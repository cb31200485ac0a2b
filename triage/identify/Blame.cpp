#include "triage/identify/Blame.h"
#include "subject/Analysis.h"
#include "subject/Pipeline.h"
#include "subject/opt/OptTool.h"
#include "triage/identify/Symptom.h"
#include "triage/reduce/Edits.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

using namespace llvm;
using namespace ptrfuzz::reduce;

namespace ptrfuzz {

static constexpr StringLiteral DefaultAA = "basic-aa,scoped-noalias-aa,tbaa";

/// The passes whose code other passes share.
static constexpr std::pair<StringLiteral, StringLiteral> SharedCode[] = {
    {"instsimplify", "newgvn gvn early-cse instcombine"},
    {"loop-versioning",
     "loop-versioning-licm loop-vectorize loop-distribute loop-load-elim"},
};

/// SVF's analyses, each with one whose bugs it has too.
static constexpr std::pair<StringLiteral, StringLiteral> BuiltOn[] = {
    {"svf-sfrander", "svf-ander"},
    {"svf-steens", "svf-ander"},
    {"svf-fspta", "svf-ander"},
    {"svf-vfspta", "svf-ander"},
    {"svf-vfspta", "svf-fspta"}};

static bool isAliasPipeline(const SubjectOptions &Options) {
  return Options.analysis() && Options.analysis()->IsAliasPipeline;
}

static std::vector<std::string> aliasAnalyses(const SubjectOptions &Options) {
  std::vector<std::string> Names;
  for (StringRef Name :
       split(Options.AAPipeline.empty() || Options.AAPipeline == "default"
                 ? StringRef(DefaultAA)
                 : Options.AAPipeline,
             ','))
    Names.push_back(Name.str());
  return Names;
}

/// Removes as much of \p Items as \p Works lets it, in ever smaller bites.
template <typename T, typename Test>
static void thin(std::vector<T> &Items, Test Works) {
  for (size_t Bite = Items.size(); Bite > 0; Bite /= 2)
    for (size_t End = Items.size(); End > 0;) {
      const size_t First = End - std::min(End, Bite);
      std::vector<T> Fewer = Items;
      Fewer.erase(Fewer.begin() + First, Fewer.begin() + End);
      if (Works(Fewer))
        Items = std::move(Fewer);
      End = First;
    }
}

namespace {
class Narrower {
public:
  Narrower(WorkItem &S, TestRunner &P) : S(S), P(P) {}

  /// Adopts the changed subject if \p Program still fails in it.
  bool tryOn(WorkItem Program, function_ref<void(SubjectOptions &)> Change,
             bool AnySymptom = false);
  bool attempt(function_ref<void(SubjectOptions &)> Change) {
    return tryOn(S.clone(), Change);
  }

  void narrowPipeline();
  void narrowAliasAnalyses();
  void narrowFlags();

private:
  const SubjectOptions &present() const { return P.settings().Subjects; }
  bool tryPasses(ArrayRef<PassStep> Steps) {
    return !Steps.empty() && attempt([&](SubjectOptions &O) {
      O.Pipelines = {joinPipeline(Steps)};
    });
  }
  void spellOut();
  bool applyFirst(ArrayRef<PassStep> Steps);

  WorkItem &S;
  TestRunner &P;
};
} // namespace

bool Narrower::tryOn(WorkItem Program,
                     function_ref<void(SubjectOptions &)> Change,
                     bool AnySymptom) {
  SubjectOptions Other = present();
  Change(Other);
  std::optional<TestRunner> Trial = expectedToOptional(P.with(Other));
  auto Alike = [&](const WorkItem &, const Failure &F) {
    return AnySymptom ? F.Found.has_value()
                      : symptomOf(F.Cause) == symptomOf(S.Seen.Cause) &&
                            F.Place == S.Seen.Place;
  };
  if (!Trial || !Trial->firstFailing(Program, Effort::Replay, Alike))
    return false;
  S = std::move(Program);
  P = std::move(*Trial);
  return true;
}

/// Replaces the likes of default<O2> by their passes.
void Narrower::spellOut() {
  SubjectOptions Options = P.settings().subjects();
  if (!StringRef(Options.Pipelines[0]).contains("<O"))
    return;
  if (Options.Opt.empty())
    Options.Opt = "opt-" + utostr(LLVM_VERSION_MAJOR);
  std::optional<OptTool> Tool = expectedToOptional(OptTool::find(Options));
  if (!Tool)
    return;
  std::optional<RunResult> Printed = expectedToOptional(
      Tool->run("",
                {"-passes=" + Options.Pipelines[0], "-print-pipeline-passes",
                 "-disable-output", "-disable-verify"},
                Options.Allowed));
  if (Printed)
    tryPasses(splitPipeline(StringRef(Printed->StandardOutput).trim()));
}

bool Narrower::applyFirst(ArrayRef<PassStep> Steps) {
  SubjectOptions First = present();
  First.Pipelines = {joinPipeline(Steps.front())};
  std::optional<TestRunner> Early = expectedToOptional(P.with(First));
  if (!Early || !Early->failuresOf(S, Effort::Replay).empty())
    return false;
  std::optional<WorkItem> Later = Early->rewrite(S);
  if (!Later)
    return false;
  giveNames(*Later->Entry, /*All=*/false);
  return tryOn(std::move(*Later), [&](SubjectOptions &O) {
    O.Pipelines = {joinPipeline(Steps.drop_front())};
  });
}

void Narrower::narrowPipeline() {
  spellOut();
  std::vector<PassStep> Steps = splitPipeline(present().Pipelines[0]);
  thin(Steps, [&](ArrayRef<PassStep> Fewer) { return tryPasses(Fewer); });
  while (Steps.size() > 1 && applyFirst(Steps))
    Steps.erase(Steps.begin());
  for (size_t I = 0; I < Steps.size(); ++I)
    for (auto Part : {&PassStep::Parameters, &PassStep::Nest})
      thin(Steps[I].*Part, [&](const std::vector<std::string> &Fewer) {
        std::vector<PassStep> Changed = Steps;
        Changed[I].*Part = Fewer;
        return tryPasses(Changed);
      });
}

void Narrower::narrowAliasAnalyses() {
  if (!isAliasPipeline(present())) {
    if (!present().AAPipeline.empty())
      attempt([](SubjectOptions &O) { O.AAPipeline.clear(); });
    return;
  }
  std::vector<std::string> Names = aliasAnalyses(present());
  thin(Names, [&](ArrayRef<std::string> Fewer) {
    return !Fewer.empty() &&
           attempt([&](SubjectOptions &O) { O.AAPipeline = join(Fewer, ","); });
  });
}

void Narrower::narrowFlags() {
  std::vector<std::string> Flags = present().LLVMFlags;
  // Without its flags, SVF is wrong in more ways, which could take over.
  if (present().isPointsTo())
    return;
  // Such a flag would hold whether it is listed or not.
  if (present().Opt.empty() && any_of(Flags, isFlagSet))
    return;
  thin(Flags, [&](const std::vector<std::string> &Fewer) {
    return attempt([&](SubjectOptions &O) { O.LLVMFlags = Fewer; });
  });
}

void narrowSubject(WorkItem &S, TestRunner &P) {
  Narrower Work(S, P);
  if (!P.settings().Subjects.Pipelines.empty())
    Work.narrowPipeline();
  Work.narrowAliasAnalyses();
}

void narrowFlags(WorkItem &S, TestRunner &P) { Narrower(S, P).narrowFlags(); }

bool blameHelper(WorkItem &S, TestRunner &P) {
  const SubjectOptions Own = P.settings().Subjects;
  if (S.Seen.Found && Own.isPointsTo())
    return any_of(BuiltOn, [&](const auto &Row) {
      return is_contained(Own.Analyses, Row.first) &&
             Narrower(S, P).tryOn(
                 S.clone(),
                 [&](SubjectOptions &O) { O.Analyses = {Row.second.str()}; },
                 /*AnySymptom=*/true);
    });
  if (!S.Seen.Found || isAliasPipeline(Own) ||
      (Own.Analyses.empty() && Own.Pipelines.empty()))
    return false;
  // The most basic come first.
  SmallVector<StringRef> Helpers;
  auto Consider = [&](StringRef Helper, StringRef Users) {
    for (const PassStep &Step : splitPipeline(join(Own.Pipelines, ",")))
      if (is_contained(split(Users, ' '), Step.Name) ||
          is_contained(split(Users, ' '), Step.text()))
        return Helpers.push_back(Helper);
  };
  for (const Analysis *Kind : allAnalyses())
    if (Kind->Users.empty())
      Helpers.insert(Helpers.begin(), Kind->Name);
    else
      Consider(Kind->Name, Kind->Users);
  for (auto [Pass, Users] : SharedCode)
    Consider(Pass, Users);
  return any_of(Helpers, [&](StringRef Name) {
    auto Become = [&](SubjectOptions &O) {
      O.Analyses.clear();
      O.Pipelines.clear();
      (findAnalysis(Name) ? O.Analyses : O.Pipelines).push_back(Name.str());
    };
    return Narrower(S, P).tryOn(S.clone(), Become, /*AnySymptom=*/true);
  });
}

std::string culpritName(const SubjectOptions &Options) {
  if (isAliasPipeline(Options))
    return join(aliasAnalyses(Options), ",");
  if (!Options.Analyses.empty())
    return Options.Analyses[0];
  if (Options.Pipelines.empty())
    return Options.empty()        ? "markers"
           : Options.isPointsTo() ? "external"
                                  : "llc";
  // Polly's passes are spelled differently in each release.
  if (StringRef(Options.Pipelines[0]).contains("polly"))
    return "polly";
  return join(map_to_vector(splitPipeline(Options.Pipelines[0]),
                            std::mem_fn(&PassStep::text)),
              ",");
}

} // namespace ptrfuzz
