#include "triage/reduce/Probe.h"
#include "native/Stack.h"
#include "store/ProgramFile.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace ptrfuzz::reduce {

Expected<Probe> Probe::create(const Settings &Chosen, Oracle &Judge,
                              bool Apart) {
  Expected<std::unique_ptr<Subject>> Under =
      createLoneSubject(Chosen.subjects());
  if (!Under)
    return Under.takeError();
  return Probe(Chosen, std::move(*Under), Judge,
               Apart && !Chosen.Subjects.runsTools());
}

Expected<Probe> Probe::with(const SubjectOptions &Subjects) const {
  if (Error E = checkTools())
    return E;
  Settings Changed = Chosen;
  Changed.Subjects = Subjects;
  Expected<Probe> Result = create(Changed, *Judge, Apart);
  if (!Result)
    return Result;
  Result->MaxSteps = MaxSteps;
  Result->Inputs = Inputs;
  Result->Against = Against;
  Result->Breakdown = Breakdown;
  if (Error E = Reference::create(Changed.subjects(), Against)
                    .moveInto(Result->Other))
    return E;
  // Without the reference, an old failure would pass for the new one.
  if (Other && !Result->Other)
    return createStringError("the reference lacks that subject");
  return Result;
}

Expected<Probe> Probe::against(const ReferenceOptions &Options) const {
  Expected<Probe> Result = with(Chosen.Subjects);
  if (!Result)
    return Result;
  Result->Against = Options;
  if (Error E =
          Reference::create(Chosen.subjects(), Options).moveInto(Result->Other))
    return E;
  return Result;
}

void Probe::adapt(Module &M) const {
  Under->adapt(M);
  if (Other)
    Other->adapt(M);
}

Error Probe::checkTools() const {
  return Breakdown->empty() ? Error::success() : createStringError(*Breakdown);
}

void Probe::noteBreakdown(Error E) {
  if (E)
    *Breakdown = toString(std::move(E));
}

std::vector<Failure> Probe::judgeCrash(const Specimen &S, const Answer &Said) {
  bool Shared = false;
  if (Other)
    noteBreakdown(Other->sharesCrash(*S.Program, Said).moveInto(Shared));
  if (Shared || !Breakdown->empty())
    return {};
  const std::string Detail = judge(*Judge, *S.Program, Said).Detail;
  if (Said.What == Answer::Kind::Invalid)
    return {{"invalid-ir", std::nullopt, Detail, {Said.Problem}}};
  return {{causeOf(Said.Death).str(), std::nullopt, Detail, Said.Stack}};
}

Probe::Answers Probe::ask(ArrayRef<Specimen> Programs) {
  constexpr size_t MaxHeard = 1024;
  if (Heard.size() > MaxHeard)
    Heard.clear();
  // A back end's answer refers to the very program that it was given.
  const bool Keeps =
      !Chosen.Subjects.Opt.empty() && Chosen.Subjects.BackEnds.empty();

  Answers All(Programs.size());
  SmallVector<std::pair<size_t, std::string>> Missing;
  SmallVector<const Function *> Unheard;
  for (auto [Index, S] : enumerate(Programs)) {
    std::string Key = Keeps ? printProgram(*S.Owner) : "";
    All[Index] = Heard.lookup(Key);
    if (All[Index])
      continue;
    Missing.emplace_back(Index, std::move(Key));
    Unheard.push_back(S.Program);
  }
  for (auto [Where, Said] : zip(Missing, Under->runAll(Unheard))) {
    All[Where.first] = std::make_shared<const Answer>(std::move(Said));
    if (Keeps)
      Heard[Where.second] = All[Where.first];
  }
  return All;
}

std::vector<Failure> Probe::judgeAnswer(const Specimen &S, const Answer &Said,
                                        Effort Level) {
  noteBreakdown(Said.checkTool());
  Acted |= Said.What != Answer::Kind::Nothing &&
           Said.What != Answer::Kind::Unreadable;
  if (!Breakdown->empty())
    return {};
  if (Said.What == Answer::Kind::Died || Said.What == Answer::Kind::Invalid)
    return judgeCrash(S, Said);
  OracleOptions &Options = Judge->Options = Chosen.Judging;
  Options.SolverRation = 0;
  if (Level < Effort::Full) {
    // Z3 is slow on a pair with loops, and seldom finds what runs do not.
    const bool Solve =
        Level == Effort::Solve && (Said.What == Answer::Kind::Claims ||
                                   LoopInfo(DominatorTree(*S.Program)).empty());
    // The same for every finding, or a signature would depend on its campaign.
    Options = {.Addresses = Inputs.Addresses,
               .PoisonInputs = Inputs.Poison,
               .Unroll = 3,
               .Inputs = Level == Effort::Replay ? 0U : 12U,
               .MaxSteps = MaxSteps + (Solve ? 200'000 : 0),
               .SolverBudget = Solve ? 60'000U : 0U};
  }
  Judge->Suggested = {S.Input};
  Judgement J = judge(*Judge, *S.Program, Said);
  if (Other && !J.Findings.empty())
    noteBreakdown(Other
                      ->newFindings(*Judge, *S.Program, Said,
                                    std::exchange(J.Findings, {}))
                      .moveInto(J.Findings));
  std::vector<Failure> All;
  All.reserve(J.Findings.size());
  for (Finding &F : J.Findings)
    All.push_back({F.Cause, std::move(F)});
  return All;
}

std::vector<Failure> Probe::failuresApart(const Specimen &S, Effort Level) {
  auto Body = [&] {
    printStackOnCrash();
    Answer Said = Under->run(*S.Program);
    sendToParent(json::Object{{"acted", Said.What != Answer::Kind::Nothing}});
    for (const Failure &F : judgeAnswer(S, Said, Level))
      sendToParent(json::Object{{"cause", F.Cause},
                                {"found", F.Found},
                                {"detail", json::fixUTF8(F.Detail)},
                                {"place", F.Place}});
    if (!Breakdown->empty())
      sendToParent(json::Object{{"breakdown", *Breakdown}});
  };
  std::vector<Failure> All;
  std::unique_ptr<Worker> Child;
  if (errorToBool(Worker::fork(Body, Chosen.Allowed).moveInto(Child)))
    return All;
  std::string Output;
  raw_string_ostream Echo(Output);
  Child->Echo = &Echo;
  bool Answered = false;
  Ending End = Child->finish([&](const json::Object &Message) {
    const unsigned OfSolver = Chosen.Judging.SolverSeconds;
    Child->Allowed.Seconds = OfSolver ? Limits().Seconds + OfSolver : 0;
    Acted |= Message.getBoolean("acted") == true;
    if (std::optional<StringRef> Why = Message.getString("breakdown"))
      *Breakdown = *Why;
    if (!std::exchange(Answered, true))
      return;
    json::Value Whole = json::Object(Message);
    json::Path::Root Root;
    json::ObjectMapper O(Whole, Root);
    if (Failure F; O.map("cause", F.Cause) && O.map("found", F.Found) &&
                   O.map("detail", F.Detail) && O.map("place", F.Place))
      All.push_back(std::move(F));
  });
  if (Answered || End.How == Ending::Kind::Killed)
    return All;
  return judgeAnswer(S,
                     {.What = Answer::Kind::Died,
                      .Problem = End.Summary + reasonIn(Output),
                      .Death = End.How,
                      .Stack = topFrames(Output)},
                     Level);
}

std::vector<Failure> Probe::failuresOf(const Specimen &S, Effort Level) {
  return Apart ? failuresApart(S, Level) : judgeAnswer(S, *ask(S)[0], Level);
}

std::optional<size_t> Probe::firstFailing(MutableArrayRef<Specimen> Candidates,
                                          Effort Level, Filter Wanted) {
  const Answers Said = Apart ? Answers() : ask(Candidates);
  for (auto [Index, S] : enumerate(Candidates))
    // What the present input shows is preferred to what another might.
    for (Effort Now = Effort::Replay;; Now = Level) {
      for (Failure &F :
           Apart ? failuresApart(S, Now) : judgeAnswer(S, *Said[Index], Now)) {
        if (!Wanted(S, F))
          continue;
        if (F.Found)
          S.Input = F.Found->Replay;
        S.Seen = std::move(F);
        return Index;
      }
      if (Now == Level)
        break;
    }
  return std::nullopt;
}

std::optional<Specimen> Probe::rewrite(const Specimen &S) {
  const Answer Said = Under->run(*S.Program);
  if (Said.What != Answer::Kind::Rewritten)
    return std::nullopt;
  return Specimen::of(*Said.Result, S.Input);
}

bool Probe::tryInputs(Specimen &S, const Answer &Said, ArrayRef<Witness> Others,
                      Filter Wanted) {
  const Witness Present = S.Input;
  for (const Witness &Input : Others) {
    S.Input = Input;
    for (Failure &F : judgeAnswer(S, Said, Effort::Replay))
      if (Wanted(S, F)) {
        S.Seen = std::move(F);
        return true;
      }
  }
  S.Input = Present;
  return false;
}

} // namespace ptrfuzz::reduce
