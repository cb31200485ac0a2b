#include "cli/Command.h"
#include "store/SharedFolder.h"
#include "store/Versioned.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

static bool isRunning(const Heartbeat &H) {
  return H.state() == Heartbeat::State::Running;
}

static Heartbeat::State stateOf(const TaskState &Task) {
  if (Task.Ended)
    return Heartbeat::State::Ended;
  return Task.isLost() ? Heartbeat::State::Lost : Heartbeat::State::Running;
}

static bool anyRunning(ArrayRef<TaskState> Tasks) {
  return is_contained(map_range(Tasks, stateOf), Heartbeat::State::Running);
}

/// There may be a thousand, so they share a line for each state.
static void printTasks(ArrayRef<TaskState> Tasks) {
  std::map<Heartbeat::State, std::pair<uint64_t, uint64_t>> Counts;
  for (const TaskState &Task : Tasks) {
    auto &[Number, Jobs] = Counts[stateOf(Task)];
    ++Number;
    Jobs += Task.Jobs;
  }
  for (const auto &[State, Count] : Counts)
    outs() << formatv("{0}: {1} with {2}\n", nameOf(State),
                      counted(Count.first, "task"),
                      counted(Count.second, "job"));
}

static std::string spanOf(int64_t Seconds) {
  if (Seconds < 120)
    return formatv("{0} s", std::max<int64_t>(Seconds, 0));
  return Seconds < 7200 ? formatv("{0} min", Seconds / 60).str()
                        : formatv("{0} h", Seconds / 3600).str();
}

static void printCampaign(const Heartbeat &H) {
  outs() << formatv("{0}: process {1} on {2}, {3}, seed {4}: {5} in {6}, ",
                    nameOf(H.state()), H.Pid, H.Host, counted(H.Jobs, "job"),
                    H.Seed, counted(H.Programs, "program"),
                    spanOf(H.Updated - H.Started));
  if (isRunning(H))
    outs() << formatv("now {0:f0} a second\n", H.Rate);
  else
    outs() << "until " << spanOf(Heartbeat::now() - H.Updated) << " ago\n";
}

/// Each campaign counts by its jobs. The largest share comes first.
static void printShares(StringRef Title, ArrayRef<Heartbeat> Campaigns,
                        std::map<std::string, double> Heartbeat::*Shares) {
  std::map<std::string, double> Sums;
  for (const Heartbeat &H : Campaigns)
    for (const auto &[Name, Share] : H.*Shares)
      if (Share > 0)
        Sums[Name] += Share / sum_of(make_second_range(H.*Shares)) *
                      static_cast<double>(H.Jobs);
  const double Total = sum_of(make_second_range(Sums));
  if (Total <= 0)
    return;
  std::vector<std::pair<std::string, double>> Order(Sums.begin(), Sums.end());
  sort(Order, [](const auto &A, const auto &B) {
    return std::tie(B.second, A.first) < std::tie(A.second, B.first);
  });
  outs() << Title << ":";
  ListSeparator Comma(",");
  for (const auto &[Name, Sum] : Order)
    outs() << Comma << formatv(" {0} {1:p0}", Name, Sum / Total);
  outs() << '\n';
}

static void printBugs(StringRef Title,
                      const std::map<std::string, uint64_t> &Bugs) {
  outs() << counted(Bugs.size(), Title) << (Bugs.empty() ? "\n" : ":\n");
  for (const std::string &Text : make_first_range(Bugs))
    outs() << "  " << Text << '\n';
}

static void printText(const WorkFolder &Work, const Stats &Total,
                      std::vector<Heartbeat> Campaigns,
                      ArrayRef<TaskState> Tasks) {
  for (const Heartbeat &H : Campaigns)
    printCampaign(H);
  printTasks(Tasks);
  if (any_of(Campaigns, isRunning) || anyRunning(Tasks)) {
    erase_if(Campaigns, std::not_fn(isRunning));
  } else {
    outs() << "No campaign is running.\n";
    if (!Campaigns.empty())
      Campaigns.erase(Campaigns.begin(), Campaigns.end() - 1);
  }
  printShares("Recent work by shape", Campaigns, &Heartbeat::ShapeShares);
  printShares("Recent work by subject", Campaigns, &Heartbeat::SubjectShares);
  printShares("Time", Campaigns, &Heartbeat::TimeSpent);

  outs() << formatv("\n{0} in all, {1} in the corpus, {2} with {3} kept\n",
                    counted(Total.Programs, "program"), Work.corpusSize(),
                    counted(Total.findingCount(), "finding"),
                    counted(Work.listFindings().size(), "example"));
  for (const auto &[Name, Counts] : Total.Verdicts)
    outs() << "  " << Name << ": " << describe(Counts) << '\n';
  for (const std::string &Line : describe(Total.Untested))
    outs() << "No evidence: " << Line << '\n';
  printBugs("new bug", Total.NewBugs);
  printBugs("known bug", Total.KnownBugs);
  if (Total.Disagreements || Total.InternalErrors)
    outs() << "Bugs in ptrfuzz itself: "
           << counted(Total.Disagreements, "disagreement") << " and "
           << counted(Total.InternalErrors, "failure") << ", in "
           << Work.shelfPath(WorkFolder::Shelf::Internal) << '\n';
}

static void printJSON(const WorkFolder &Work, const Stats &Total,
                      ArrayRef<Heartbeat> Campaigns,
                      ArrayRef<TaskState> Tasks) {
  json::Array TaskList;
  for (const TaskState &Task : Tasks)
    TaskList.push_back(json::Object{{"name", json::fixUTF8(Task.Name)},
                                    {"state", nameOf(stateOf(Task))},
                                    {"updated", Task.Updated},
                                    {"jobs", Task.Jobs},
                                    {"programs", Task.Counted.Programs}});
  json::Array List;
  for (const Heartbeat &H : Campaigns) {
    json::Object Entry = toJSON(H);
    Entry["state"] = nameOf(H.state());
    List.push_back(std::move(Entry));
  }
  outs() << printVersioned(json::Object{
      {"running", any_of(Campaigns, isRunning) || anyRunning(Tasks)},
      {"campaigns", std::move(List)},
      {"tasks", std::move(TaskList)},
      {"corpus", Work.corpusSize()},
      {"examples", Work.listFindings().size()},
      {"totals", toJSON(Total)}});
}

namespace {

class StatusCommand : public Command {
  std::string Root = WorkFolder::DefaultPath;
  bool AsJSON = false;

  std::vector<FlagGroup> flags() override {
    return {{"options",
             {Flag::text("work", "DIR", Root, "the work folder to read"),
              Flag::toggle("json", AsJSON, "print one JSON object")}}};
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Words) override {
    if (!Words.empty())
      return createStringError("unexpected argument '" + Words[0] +
                               "'; give the folder with --work");
    const SharedFolder Shared(Root);
    const WorkFolder &Work = Shared.Work;
    if (!Work.exists())
      return createStringError(Root + ": is not a work folder");
    Expected<Stats> Total = Work.loadStats();
    if (!Total)
      return Total.takeError();
    ExitStatus Status = ExitStatus::Success;
    auto OnBadInput = [&](Error E) {
      printError(std::move(E));
      Status = ExitStatus::BadInput;
    };
    std::vector<Heartbeat> Campaigns = Work.loadHeartbeats(OnBadInput);
    std::vector<TaskState> Tasks;
    for (const std::string &Name : Shared.listTasks()) {
      std::optional<TaskState> Task;
      if (Error E = Shared.loadTask(Name).moveInto(Task))
        OnBadInput(std::move(E));
      if (!Task)
        continue;
      Total->add(Task->Counted);
      Tasks.push_back(std::move(*Task));
    }
    if (AsJSON)
      printJSON(Work, *Total, Campaigns, Tasks);
    else
      printText(Work, *Total, std::move(Campaigns), Tasks);
    return Status;
  }
};

} // namespace

std::unique_ptr<Command> createStatusCommand() {
  return std::make_unique<StatusCommand>();
}

} // namespace ptrfuzz
