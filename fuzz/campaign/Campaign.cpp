#include "fuzz/campaign/Campaign.h"
#include "engine/Phase.h"
#include "fuzz/VerdictCounter.h"
#include "fuzz/campaign/WorkerSession.h"
#include "ir/ProgramFile.h"
#include "support/ProcessPool.h"
#include "triage/identify/Examine.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <sys/personality.h>
#include <thread>
#include <unistd.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace ptrfuzz {
namespace {

using Clock = std::chrono::steady_clock;

/// After this many programs a worker is replaced, and so gives back whatever
/// LLVM and Z3 have piled up.
constexpr uint64_t ProgramsOfWorker = 20'000;

/// A place for one worker at a time.
struct Job {
  uint64_t Starts = 0;
  /// What is left of its share of CampaignOptions::Programs.
  uint64_t ProgramsLeft = UINT64_MAX;
  /// Deaths that no program explains, since a worker last judged one.
  unsigned FalseStarts = 0;

  /// The program at hand.
  std::optional<ProgramStarted> Program;
  /// Whether it counts, and has no verdict yet.
  bool Uncounted = false;
  /// The finding that is being reduced.
  std::optional<FindingMade> Pending;
  /// The subject whose tool may be hanging.
  std::string Overdue;
  /// Why the worker has given up.
  std::string Problem;
};

class Campaign {
public:
  Campaign(const CampaignOptions &Options,
           ArrayRef<std::unique_ptr<Subject>> Subjects,
           CampaignListener &Listener, Stats &Total)
      : Options(Options), Subjects(Subjects), Listener(Listener), Total(Total),
        Work(Options.Work),
        Answers(Subjects,
                [this](function_ref<void(Stats &)> Change) { count(Change); }),
        Pool({.Tasks = std::min<uint64_t>(Options.Jobs, Options.Programs
                                                            ? Options.Programs
                                                            : UINT64_MAX),
              .Workers = Options.Jobs,
              .Isolated = true,
              .Allowed = limitsFor(Phase::Preparing, Options.Chosen)}) {}

  Error run();

private:
  Error supervise();
  void windDown();
  bool decidesOutcome(size_t Number) const;
  void noteNew(const FindingMade &Found);
  [[noreturn]] void becomeWorker(size_t Number) const;
  void pollJobs();
  void countProgram(Job &J);
  void receive(Job &J, const Event &Message);
  Error recover(Job &J, const Ending &End);
  Error saveDeath(Job &J, const Ending &End);
  Error saveProgress();

  /// The first error is the cause. Other workers only say the same again.
  void fail(Error E) {
    if (std::string Text = toString(std::move(E)); Problem.empty())
      Problem = std::move(Text);
  }

  /// Applies \p Change to the total, and to what stats.json still lacks.
  void count(function_ref<void(Stats &)> Change) {
    Change(Total);
    Change(Unsaved);
  }

  const CampaignOptions &Options;
  ArrayRef<std::unique_ptr<Subject>> Subjects;
  CampaignListener &Listener;
  Stats &Total;
  Stats Unsaved;
  WorkFolder Work;
  VerdictCounter Answers;
  ProcessPool<Event> Pool;
  /// For the programs that end their worker.
  std::optional<Harness> Tester;
  Job *Dying = nullptr;
  bool SawNew = false;
  /// Whether the listener or an error has ended the campaign.
  bool Stopped = false;
  bool Restarts = true;
  std::string Problem;
  std::vector<Job> Jobs;
  std::unique_ptr<Journal> News;
  int Table = -1;
  /// Of all jobs, in the units of a Schedule.
  std::map<std::string, double> CostOfShapes, CostOfSubjects;
  Heartbeat Beat = Heartbeat::begin();
};

} // namespace

Expected<std::string> findTarget() {
  SmallString<128> Path(sys::fs::getMainExecutable("", nullptr));
  sys::path::remove_filename(Path);
  sys::path::append(Path, "ptrfuzz-target");
  if (!sys::fs::can_execute(Path))
    return createStringError(Path + " is missing; build it too");
  return Path.str().str();
}

/// The target takes a value only after '='.
static void appendJoined(std::vector<std::string> &Command,
                         const SubjectOptions &Subjects) {
  if (Subjects.All)
    Command.emplace_back("--all");
  for (const std::string &Name : Subjects.Analyses)
    Command.push_back("--analysis=" + Name);
  for (const std::string &Pipeline : Subjects.Pipelines)
    Command.push_back("--passes=" + Pipeline);
  for (const std::string &Target : Subjects.BackEnds)
    Command.push_back("--llc=" + Target);
  if (!Subjects.External.empty())
    Command.push_back("--external=" + Subjects.External);
  if (!Subjects.Svf.empty())
    Command.push_back("--svf=" + Subjects.Svf);
  for (const std::string &Word : Subjects.LLVMFlags)
    Command.push_back("--llvm-flag=" + Word);
  if (!Subjects.Opt.empty())
    Command.push_back("--opt=" + Subjects.Opt);
  for (const std::string &Plugin : Subjects.Plugins)
    Command.push_back("--load-pass-plugin=" + Plugin);
  if (!Subjects.AAPipeline.empty())
    Command.push_back("--aa-pipeline=" + Subjects.AAPipeline);
}

void Campaign::becomeWorker(size_t Number) const {
  const Job &J = Jobs[Number];
  std::vector<std::string> Command = {Options.TargetPath,
                                      "--work=" + Options.Work};
  appendJoined(Command, Options.Chosen.Subjects);
  append_range(Command, Options.Chosen.oracleArguments(fuzzingSettings()));
  append_range(Command, Options.Known.arguments());
  for (const Shape *S : Options.Shapes)
    Command.push_back("--shape=" + S->Name.str());
  if (Options.Csmith)
    Command.emplace_back("--csmith");
  append_range(
      Command,
      WorkerOptions{
          News->descriptor(), Table, mix(mix(Options.Seed, Number), J.Starts),
          std::min(J.ProgramsLeft, ProgramsOfWorker), Options.Reduces,
          Options.Chosen.Subjects.All && isBackEnd(*Subjects.back()),
          Number == 0 && any_of(Subjects,
                                [&](const auto &S) {
                                  return isBackEnd(*S) &&
                                         Total.Verdicts[S->name()].empty();
                                })}
          .arguments());
  // What some passes do depends on the addresses of their objects. A new image
  // without randomization has the same in every run.
  personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  execute(Command);
}

void Campaign::noteNew(const FindingMade &Found) {
  SawNew = true;
  Listener.onNewFinding(Found.Kind, Found.Path);
}

void Campaign::countProgram(Job &J) {
  if (!std::exchange(J.Uncounted, false))
    return;
  --J.ProgramsLeft;
  count([](Stats &S) { ++S.Programs; });
}

void Campaign::receive(Job &J, const Event &Message) {
  Answers.hear(Message);
  std::visit(
      makeVisitor(
          [&](const ProgramStarted &Started) {
            J.Program = Started;
            J.Uncounted |= Started.Counts;
            if (Started.Counts)
              J.FalseStarts = 0;
          },
          [&](const ProgramEnded &) {
            J.Program.reset();
            if (std::exchange(J.Uncounted, false))
              count([](Stats &S) { ++S.Screened; });
          },
          [&](const BuildsCompared &Both) {
            if (!Both.Difference.empty())
              Listener.onDifference(*Subjects[Both.Subject], Both.Difference);
          },
          [&](const AnswerJudged &Judged) {
            countProgram(J);
            const auto Cost = static_cast<double>(Judged.Cost);
            CostOfShapes[J.Program->Shape.empty() ? "other"
                                                  : J.Program->Shape] += Cost;
            if (Options.Chosen.Subjects.All)
              CostOfSubjects[Subjects[Judged.Subject]->name()] += Cost;
            if (Judged.Old)
              J.Overdue.clear();
          },
          [&](const FindingMade &Found) {
            count([&](Stats &S) { S.addFinding(Found.Kind); });
            Listener.onFinding(Found.Kind, Found.Path);
            J.Overdue.clear();
            if (Found.Examined)
              J.Pending = Found;
            else if (!Found.Listed)
              noteNew(Found);
          },
          [&](const BugsNamed &Bugs) {
            SawNew |= !Bugs.New.empty();
            for (const bool Known : {false, true})
              for (const std::string &Bug : Known ? Bugs.Known : Bugs.New) {
                count([&](Stats &S) {
                  ++(Known ? S.KnownBugs : S.NewBugs)[Bug];
                });
                Listener.onBug(J.Pending->Kind, Bug, Known, Bugs.Path);
              }
            J.Pending.reset();
          },
          [&](const OracleDisagreed &Bug) {
            count([](Stats &S) { ++S.Disagreements; });
            Listener.onInternalError(
                "the solver and the interpreter disagree: " + Bug.Why,
                Bug.Path);
          },
          [&](const ToolOverdue &Tool) { J.Overdue = Tool.Subject; },
          [&](const TimeSpent &Time) {
            for (const auto [Name, Seconds] : zip(Profile::Names, Time.Seconds))
              Beat.TimeSpent[Name.str()] += Seconds;
          },
          [&](const ErrorMessage &Error) { J.Problem = Error.Text; },
          [](const ConstructDropped &) {}),
      Message);
}

Error Campaign::saveDeath(Job &J, const Ending &End) {
  Subject &Under = *Subjects[End.Last.Subject];
  LLVMContext Context;
  TestCase Case;
  Dying = &J;
  if (J.Program) {
    Case = Tester->load(*J.Program, Context);
    std::swap(Case.Slices[0], Case.Slices[J.Program->Entry]);
    Case.Slices.resize(1);
    Case.Subjects = {&Under};
  }

  Answer Death = answerOf(End);
  // A crash or a lack of memory may be the legacy of earlier programs.
  if (Death.What == Answer::Kind::Died && End.How != Ending::Kind::Hung) {
    Ending Ours = End;
    Ours.Last = {};
    Death = deathOf(Under, Case.Slices[0].entry(), Options.Chosen.Allowed)
                .value_or(answerOf(Ours));
  }
  if (Death.What != Answer::Kind::Lost) {
    Batch Ahead;
    Ahead.set(Case.Slices[0].entry(), Under,
              std::make_shared<Answer>(std::move(Death)));
    return Tester->test(Case, Ahead).takeError();
  }

  Record R = recordFor(Under, Options.Chosen,
                       J.Program ? functionName(Case.Slices[0].entry()) : "");
  R.Kind = {Under.name(), causeOf(End.How).str(), End.Summary};
  R.Result = nameOf(Verdict::Unknown);
  R.Detail = Death.Problem;
  std::string Path;
  if (J.Program)
    if (Error E = Work.save(WorkFolder::Shelf::Internal, R,
                            printProgram(*Case.Slices[0].Owner))
                      .moveInto(Path))
      return E;
  count([&](Stats &S) {
    if (End.Last.Doing == Phase::Comparing)
      S.Untested[Under.name()] =
          "a failure could not be held against the reference: " + Path;
    else if (End.Last.Doing != Phase::Preparing)
      ++S.Verdicts[Under.name()][R.Result];
    ++S.InternalErrors;
  });
  Listener.onInternalError(R.Detail, Path);
  return Error::success();
}

Error Campaign::recover(Job &J, const Ending &End) {
  constexpr unsigned MaxFalseStarts = 10;
  // The finding has been saved, and triage takes more care with it.
  const std::optional<FindingMade> Pending = std::exchange(J.Pending, {});
  if (Pending)
    noteNew(*Pending);
  countProgram(J);
  if (!J.Problem.empty())
    return createStringError(J.Problem);
  if (End.How == Ending::Kind::Finished && !J.Program)
    return Error::success();
  const bool Explained = J.Program && End.How != Ending::Kind::Killed;
  if (!Explained && ++J.FalseStarts > MaxFalseStarts)
    return createStringError("the fuzzing target " + describe(End));
  if (End.How == Ending::Kind::Killed || Pending)
    return Error::success();
  Ending Blamed = End;
  if (!J.Program)
    Blamed.Last = {};
  return saveDeath(J, Blamed);
}

void Campaign::pollJobs() {
  // Or each message would wake this process, and take a core from a worker.
  std::this_thread::sleep_for(4ms);
  fail(Pool.poll());
}

static std::map<std::string, double>
sharesOf(std::map<std::string, double> Costs) {
  const double Total = sum_of(make_second_range(Costs));
  for (double &Cost : make_second_range(Costs))
    Cost /= Total;
  return Costs;
}

Error Campaign::saveProgress() {
  constexpr double RateSeconds = 60;
  if (Unsaved.Seconds > 0)
    Beat.Rate +=
        (Unsaved.Programs - Beat.Rate * Unsaved.Seconds) /
        std::max(Unsaved.Seconds, std::min(Total.Seconds, RateSeconds));
  Beat.Updated = Heartbeat::now();
  Beat.Programs = Total.Programs;
  Beat.ShapeShares = sharesOf(CostOfShapes);
  Beat.SubjectShares = sharesOf(CostOfSubjects);
  if (Error E = Work.addToStats(Unsaved))
    return E;
  Unsaved = {};
  return Work.saveHeartbeat(Beat);
}

Error Campaign::supervise() {
  constexpr double SweepSeconds = 600;
  double LastSweep = 0;
  Clock::time_point Last = Clock::now();
  while (!Pool.done() && Problem.empty() &&
         (!Options.Seconds || Total.Seconds < Options.Seconds)) {
    Stopped = !Listener.onProgress(Total);
    if (Stopped)
      break;
    pollJobs();
    Clock::time_point Now = Clock::now();
    std::chrono::duration<double> Passed = Now - std::exchange(Last, Now);
    count([&](Stats &S) { S.Seconds += Passed.count(); });
    if (Unsaved.Seconds > 2)
      if (Error E = saveProgress())
        return E;
    if (Total.Seconds > LastSweep + SweepSeconds) {
      LastSweep = Total.Seconds;
      Work.sweep();
    }
  }
  return Error::success();
}

/// Whether the outcome may turn on what the worker is doing.
bool Campaign::decidesOutcome(size_t Number) const {
  const Job &J = Jobs[Number];
  const Worker *Process = Pool.workerOf(Number);
  if (!Process || SawNew)
    return false;
  if (J.Pending)
    return J.Pending->Listed;
  return Process->Now.Doing == Phase::Comparing || !J.Overdue.empty() ||
         (Process->Now.Doing == Phase::Subject &&
          Options.Chosen.Allowed.Seconds);
}

/// Ends the workers. One that may have met a hang gets the time to be sure.
void Campaign::windDown() {
  Restarts = false;
  Pool.dropWaiting();
  const Clock::time_point Start = Clock::now();
  const auto Patience =
      std::chrono::seconds(Options.Chosen.Allowed.Seconds) + 3s;
  auto Awaited = [&](size_t Number) {
    return decidesOutcome(Number) &&
           (Jobs[Number].Pending ||
            (!Stopped && Clock::now() - Start < Patience));
  };
  // On SIGUSR1 a worker leaves between two programs. One that takes longer is
  // busy in the oracle.
  for (auto Deadline = Start + 1s; !Pool.done() && Clock::now() < Deadline;) {
    for (const size_t Number : seq(Jobs.size()))
      if (const Worker *Process = Pool.workerOf(Number))
        Process->signal(SIGUSR1);
    pollJobs();
    if (any_of(seq(Jobs.size()), Awaited))
      Deadline = std::max(Deadline, Clock::now() + 200ms);
  }
  const std::chrono::duration<double> Passed = Clock::now() - Start;
  count([&](Stats &S) { S.Seconds += Passed.count(); });

  for (auto [Number, J] : enumerate(Jobs)) {
    if (J.Pending)
      noteNew(*J.Pending);
    else if (decidesOutcome(Number) && !Stopped)
      count([&, &J = J, Number = Number](Stats &S) {
        S.Untested[J.Overdue.empty()
                       ? Subjects[Pool.workerOf(Number)->Now.Subject]->name()
                       : J.Overdue] =
            "the time ran out while it may have been hanging, or failing";
      });
  }
  Pool.killAll();
}

Error Campaign::run() {
  // A limit on the size of files is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  if (Error E = Work.create())
    return E;
  Expected<KnownBugs> Known = KnownBugs::load(Options.Known);
  if (!Known)
    return Known.takeError();
  Expected<References> Others = References::create(
      Options.Known.referenceFor(), Subjects, Options.Chosen.Subjects.All);
  if (!Others)
    return Others.takeError();
  Tester.emplace(Options.Chosen, Subjects, std::move(*Others),
                 std::move(*Known), Work, [this](const Event &Message) {
                   // Its worker has announced the program.
                   if (!std::holds_alternative<ProgramStarted>(Message))
                     receive(*Dying, Message);
                 });
  Tester->Reduces = false;
  if (Error E = Journal::create().moveInto(News))
    return E;
  if (Error E = InputCorpus::createTable().moveInto(Table))
    return E;
  const scope_exit CloseTable([&] { close(Table); });
  Work.sweep();
  Beat.Jobs = Options.Jobs;
  Beat.Seed = Options.Seed;
  if (Error E = Work.saveHeartbeat(Beat))
    return E;

  Jobs.resize(Options.Jobs);
  for (auto [Number, J] : enumerate(Jobs))
    if (Options.Programs)
      J.ProgramsLeft = (Options.Programs / Options.Jobs) +
                       (Number < Options.Programs % Options.Jobs);
  Pool.Work = [&](size_t Number) { becomeWorker(Number); };
  Pool.OnMessage = [&](size_t Number, const Event &Message) {
    receive(Jobs[Number], Message);
  };
  Pool.OnExit = [&](size_t Number, const Ending &End) {
    Job &J = Jobs[Number];
    fail(recover(J, End));
    J = {J.Starts + 1, J.ProgramsLeft, J.FalseStarts};
    return Restarts && J.ProgramsLeft > 0;
  };

  fail(supervise());
  Stopped |= !Problem.empty();
  windDown();
  // A tool may have broken since it was last asked.
  if (Problem.empty())
    fail(Tester->checkTools());
  if (!Problem.empty())
    Answers.noteBreakdown(Problem);
  Answers.finish(Total);
  // The folder says of each subject what its latest campaign came to.
  Gaps Found = Total.gaps();
  for (const std::unique_ptr<Subject> &S : Subjects)
    Unsaved.Untested[S->name()] = Found[S->name()];
  Beat.Ended = true;
  fail(saveProgress());
  return Problem.empty() ? Error::success() : createStringError(Problem);
}

Error runCampaign(const CampaignOptions &Options,
                  ArrayRef<std::unique_ptr<Subject>> Subjects,
                  CampaignListener &Listener, Stats &Total) {
  return Campaign(Options, Subjects, Listener, Total).run();
}

} // namespace ptrfuzz
