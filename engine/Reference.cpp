#include "engine/Reference.h"
#include "oracle/Source.h"
#include "subject/Adapters.h"
#include "subject/Managers.h"
#include "subject/Pipeline.h"
#include "subject/opt/OptTool.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz {

/// Some passes follow the addresses of their own objects, and so do not always
/// do the same. The reference gets this many chances to be wrong too.
static constexpr unsigned MaxAnswers = 3;

std::string ReferenceOptions::nameFor(const SubjectOptions &Under) const {
  if (Under.empty() || !Baseline.empty())
    return Under.empty() ? "" : Baseline;
  if (!Stock || Under.isStock() || !Under.External.empty())
    return "";
  return Under.isPointsTo() ? "stock SVF"
                            : "stock LLVM " + utostr(LLVM_VERSION_MAJOR);
}

/// \p Own without the plugins, passes, alias analyses and flags that stock LLVM
/// lacks. Nothing if that leaves no subject.
static std::optional<SubjectOptions> knownToStock(SubjectOptions Own) {
  Own.Plugins.clear();
  erase_if(Own.LLVMFlags, [](StringRef Flag) {
    return !cl::getRegisteredOptions().contains(
        Flag.ltrim('-').split('=').first);
  });
  if (!Own.AAPipeline.empty()) {
    auto Names = to_vector(split(Own.AAPipeline, ','));
    erase_if(Names, [](StringRef Name) {
      return errorToBool(Managers::create(Name).takeError());
    });
    if (Names.empty())
      return std::nullopt;
    Own.AAPipeline = join(Names, ",");
  }
  for (std::string &Pipeline : Own.Pipelines) {
    const std::unique_ptr<Managers> Stock = cantFail(Managers::create(""));
    std::vector<PassStep> Steps = splitPipeline(Pipeline);
    erase_if(Steps, [&](const PassStep &Step) {
      return errorToBool(Stock->check(joinPipeline(Step)));
    });
    if (Steps.empty())
      return std::nullopt;
    Pipeline = joinPipeline(Steps);
  }
  return Own;
}

/// Null if the build lacks it.
static Expected<std::unique_ptr<Subject>> twinIn(const SubjectOptions &Own) {
  Expected<std::unique_ptr<Subject>> Made = createLoneSubject(Own);
  if (Made || !Made.errorIsA<Refusal>())
    return Made;
  consumeError(Made.takeError());
  return nullptr;
}

/// An `opt` prints less than the linked LLVM knows. So that the two claim
/// alike, stock LLVM is reached in the way that the subject is.
static Expected<std::unique_ptr<Subject>> stockTwin(SubjectOptions Own) {
  if (Own.isPointsTo()) {
    Own.Svf.clear();
    // Whoever builds SVF need not have the stock one too.
    return expectedToOptional(createLoneSubject(Own)).value_or(nullptr);
  }
  if (!Own.Opt.empty())
    Own.Opt = stockOpt();
  // An `opt` has flags of its own, which the linked LLVM cannot vouch for.
  if (!Own.Opt.empty() && Own.Plugins.empty())
    if (auto Whole = twinIn(Own); !Whole || *Whole)
      return Whole;
  const std::optional<SubjectOptions> Known = knownToStock(Own);
  return Known ? twinIn(*Known) : nullptr;
}

/// A patch may bring a flag of its own, which the baseline then goes without.
static Expected<std::unique_ptr<Subject>> baselineTwin(SubjectOptions Theirs) {
  if (auto Whole = twinIn(Theirs); !Whole || *Whole)
    return Whole;
  for (std::string &Flag : std::exchange(Theirs.LLVMFlags, {})) {
    Theirs.LLVMFlags.push_back(std::move(Flag));
    Expected<std::unique_ptr<Subject>> Trial = twinIn(Theirs);
    if (!Trial)
      return Trial;
    if (!*Trial)
      Theirs.LLVMFlags.pop_back();
  }
  return twinIn(Theirs);
}

Expected<std::unique_ptr<Reference>>
Reference::create(const SubjectOptions &Under,
                  const ReferenceOptions &Options) {
  if (Options.nameFor(Under).empty())
    return nullptr;
  SubjectOptions Theirs = Under;
  Theirs.build() = Options.Baseline;
  auto Result = std::make_unique<Reference>();
  if (Error E =
          (Options.Baseline.empty() ? stockTwin(Under) : baselineTwin(Theirs))
              .moveInto(Result->Twin)) {
    const std::string Problem = toString(std::move(E));
    StringRef Rest = Problem;
    for (const StringRef Flag : {"--opt: ", "--svf: ", "--external: "})
      Rest.consume_front(Flag);
    return createStringError(
        (Options.Baseline.empty() ? "the stock reference: " : "--baseline: ") +
        Rest);
  }
  return Result->Twin ? std::move(Result) : nullptr;
}

static std::vector<Witness> witnessesOf(ArrayRef<Finding> Findings) {
  const auto All = map_range(Findings, std::mem_fn(&Finding::Replay));
  return {All.begin(), All.end()};
}

/// Machine code is run, not interpreted, so only the cause can be compared.
static std::vector<Finding> unsharedInCode(Oracle &O, const Answer &Theirs,
                                           std::vector<Finding> Found) {
  const SaveAndRestore NoOthers(O.Options.Inputs, 0U);
  erase_if(Found, [&](const Finding &Ours) {
    const SaveAndRestore Same(O.Suggested, {Ours.Replay});
    return any_of(Theirs.RunCode(O).Findings,
                  [&](const Finding &F) { return F.Cause == Ours.Cause; });
  });
  return Found;
}

static std::vector<Finding> unshared(Oracle &O, Source &F, const Answer &Ours,
                                     const Answer &Theirs,
                                     std::vector<Finding> Found) {
  if (Theirs.What != Ours.What)
    return Found;
  if (Ours.What == Answer::Kind::Compiled)
    return unsharedInCode(O, Theirs, std::move(Found));
  if (areAlike(*Ours.Owner, *Theirs.Owner))
    return {};

  const SaveAndRestore Witnesses(O.Suggested, witnessesOf(Found));
  auto Judge = [&] {
    std::optional<Judgement> J = expectedToOptional(
        Ours.What == Answer::Kind::Claims
            ? O.judgeClaims(F, *Ours.Result, Theirs.Result)
            : O.judgeRefinement(F, *Ours.Result, Theirs.Result));
    return J ? std::move(J->Findings) : Found;
  };
  const bool Searches = O.Options.Inputs || O.Options.SolverBudget;
  {
    const SaveAndRestore Options(O.Options);
    O.Options.Inputs = O.Options.SolverBudget = 0;
    if (std::vector<Finding> New = Judge(); !New.empty() || !Searches)
      return New;
  }
  return Judge();
}

Expected<std::vector<Finding>> Reference::newFindings(Oracle &O, Source &F,
                                                      const Answer &TheAnswer,
                                                      ArrayRef<Finding> Found) {
  std::vector<Finding> New = Found;
  // A reduction only replays, and asks too often for second chances.
  const unsigned Answers = O.Options.Inputs ? MaxAnswers : 1;
  std::vector<Answer> Heard;
  for (unsigned I = 0; I < Answers && !New.empty(); ++I) {
    Answer Theirs = Twin->run(F.F);
    if (Theirs.What == Answer::Kind::Broken)
      return createStringError(Theirs.Problem);
    if (!Theirs.Owner && I)
      break;
    if (none_of(Heard, [&](const Answer &Earlier) {
          return Earlier.Owner && areAlike(*Earlier.Owner, *Theirs.Owner);
        }))
      New = unshared(O, F, TheAnswer, Theirs, std::move(New));
    Heard.push_back(std::move(Theirs));
  }
  return New;
}

Expected<bool> Reference::sharesCrash(const Function &F,
                                      const Answer &TheAnswer) {
  // The linked LLVM would take this process with it.
  SubjectOptions Options = Twin->options();
  std::unique_ptr<Subject> Apart;
  if (!Options.runsTools()) {
    Options.Opt = stockOpt();
    if (Error E = createLoneSubject(Options).moveInto(Apart))
      return E;
  }
  const Answer Theirs = (Apart ? Apart : Twin)->run(F);
  if (Theirs.What == Answer::Kind::Broken)
    return createStringError(Theirs.Problem);
  if (Theirs.What != TheAnswer.What || TheAnswer.What == Answer::Kind::Invalid)
    return Theirs.What == TheAnswer.What;
  // Whether time or memory runs out first depends on the machine. A build that
  // exports no names shows no stack.
  return (Theirs.Death == Ending::Kind::Crashed) ==
             (TheAnswer.Death == Ending::Kind::Crashed) &&
         (Theirs.Stack == TheAnswer.Stack || Theirs.Stack.empty() ||
          TheAnswer.Stack.empty());
}

} // namespace ptrfuzz
