#include "triage/reduce/TestRunner.h"
#include "ir/ProgramFile.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace ptrfuzz::reduce {

Expected<TestRunner> TestRunner::create(const Settings &Chosen, bool Isolated) {
  TestRunner Result(Chosen);
  Result.TheEngine.Chosen.SolverRation = 0;
  Result.TheEngine.Isolated = Isolated;
  if (Error E = createLoneSubject(Chosen.subjects()).moveInto(Result.Under))
    return E;
  return Result;
}

Expected<TestRunner> TestRunner::derive(const SubjectOptions &Subjects,
                                        const ReferenceOptions &Against) const {
  if (Error E = checkTools())
    return E;
  Settings Changed = Chosen;
  Changed.Subjects = Subjects;
  Expected<TestRunner> Result = create(Changed, TheEngine.Isolated);
  if (!Result)
    return Result;
  Result->MaxSteps = MaxSteps;
  Result->Inputs = Inputs;
  Result->Breakdown = Breakdown;
  Result->TheEngine.TheOracle = TheEngine.TheOracle;
  Result->TheEngine.Others = Against;
  Expected<Reference *> Other = Result->TheEngine.Others.of(*Result->Under);
  if (!Other)
    return Other.takeError();
  Result->HasReference = *Other;
  // Without the reference, an old failure would pass for the new one.
  if (HasReference && !*Other)
    return createStringError("the reference lacks that subject");
  return Result;
}

Error TestRunner::checkTools() const {
  return Breakdown->empty() ? Error::success() : createStringError(*Breakdown);
}

std::vector<SharedAnswer> TestRunner::ask(ArrayRef<WorkItem> Items) {
  constexpr size_t MaxHeard = 1024;
  std::vector<SharedAnswer> All(Items.size());
  if (Under->batchSize() == 1)
    return All;
  // A back end's answer refers to the very program that it was given.
  if (Heard.size() > MaxHeard || !Chosen.Subjects.BackEnds.empty())
    Heard.clear();
  Batch Ahead;
  SmallVector<SharedAnswer *> Places;
  for (const WorkItem &S : Items) {
    Places.push_back(&Heard[printProgram(*S.Owner)]);
    Ahead.set(*S.Entry, *Under, *Places.back());
    Ahead.request(Program::borrow(*S.Entry), Under.get());
  }
  Ahead.run();
  for (auto [S, Place, A] : zip(Items, Places, All))
    A = *Place = Ahead.find(*S.Entry, *Under);
  return All;
}

std::vector<Failure> TestRunner::test(const WorkItem &S,
                                      SharedAnswer &TheAnswer, Effort Level) {
  if (!Breakdown->empty())
    return {};
  OracleOptions &Options = TheEngine.Chosen.Judging = Chosen.Judging;
  if (Level < Effort::Full) {
    // Z3 is slow on a pair with loops, and seldom finds what runs do not.
    const bool Solve =
        Level == Effort::Solve && (Chosen.Subjects.Pipelines.empty() ||
                                   LoopInfo(DominatorTree(*S.Entry)).empty());
    // The same for every finding, or a signature would depend on its campaign.
    Options = {.Addresses = Inputs.Addresses,
               .PoisonInputs = Inputs.Poison,
               .Unroll = 3,
               .Inputs = Level == Effort::Replay ? 0U : 12U,
               .MaxSteps = MaxSteps + (Solve ? 200'000 : 0),
               .SolverBudget = Solve ? 60'000U : 0U};
  }
  TheEngine.Suggested = {S.Input};
  const Evaluation E = TheEngine.evaluate(*S.Entry, *Under, TheAnswer);
  TheAnswer = E.TheAnswer;
  *Breakdown = E.Breakdown;
  return Breakdown->empty() ? E.failures() : std::vector<Failure>();
}

std::vector<Failure> TestRunner::failuresOf(const WorkItem &S, Effort Level) {
  return test(S, ask(S)[0], Level);
}

std::optional<size_t>
TestRunner::firstFailing(MutableArrayRef<WorkItem> Candidates, Effort Level,
                         Filter Wanted) {
  std::vector<SharedAnswer> Answers = ask(Candidates);
  for (auto [Index, S] : enumerate(Candidates))
    // What the present input shows is preferred to what another might.
    for (Effort Now = Effort::Replay;; Now = Level) {
      for (Failure &F : test(S, Answers[Index], Now)) {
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

std::optional<WorkItem> TestRunner::rewrite(const WorkItem &S) {
  const Answer A = Under->run(*S.Entry);
  if (A.What != Answer::Kind::Rewritten)
    return std::nullopt;
  return WorkItem::of(*A.Result, S.Input);
}

bool TestRunner::tryInputs(WorkItem &S, SharedAnswer TheAnswer,
                           ArrayRef<Witness> Others, Filter Wanted) {
  const Witness Present = S.Input;
  for (const Witness &Input : Others) {
    S.Input = Input;
    for (Failure &F : test(S, TheAnswer, Effort::Replay))
      if (Wanted(S, F)) {
        S.Seen = std::move(F);
        return true;
      }
  }
  S.Input = Present;
  return false;
}

} // namespace ptrfuzz::reduce
