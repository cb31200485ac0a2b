#include "fuzz/Campaign.h"
#include "fuzz/Stint.h"
#include "native/Stack.h"
#include "store/ProgramFile.h"
#include "triage/Examine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include "fuzz/Tally.h"
#include <csignal>
#include <sys/personality.h>
#include <thread>

using namespace llvm;
using namespace std::chrono_literals;

namespace ptrfuzz {
namespace {

using Clock = std::chrono::steady_clock;

/// After this many programs a worker is replaced, and so gives back whatever
/// LLVM, Z3 and libFuzzer have piled up.
constexpr uint64_t ProgramsInStint = 20'000;
/// What the death of a worker costs, in an Outlay's units.
constexpr double RestartCost = 500'000;

/// A place for one worker at a time.
struct Job {
  unsigned Number = 0;
  std::unique_ptr<Worker> Process;
  uint64_t Starts = 0;
  /// What is left of its share of CampaignOptions::Programs.
  uint64_t ProgramsLeft = UINT64_MAX;
  /// What is left for the present worker.
  uint64_t StintLeft = 0;
  /// Deaths that no program explains, since a worker last judged one.
  unsigned FalseStarts = 0;

  // What the worker is doing.
  Phase Doing = Phase::Preparing;
  std::string Program;
  /// Whether it is only replayed from the corpus, having been judged before.
  bool Replayed = false;
  std::string Function;
  Subject *Under = nullptr;
  Signature LastFinding;
  /// While that is being reduced: its example, and whether a list may have it.
  std::string Pending;
  bool Listed = false;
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
                [this](function_ref<void(Stats &)> Change) { count(Change); }) {
  }

  Error run();

private:
  Error supervise();
  void windDown(function_ref<void(Error)> OnError);
  bool decidesOutcome(const Job &J) const;
  void noteNew(const Signature &Kind, const std::string &Example);
  Error start(Job &J);
  Error pollJobs(bool Restart);
  Error receive(Job &J, const json::Object &Message);
  Error recover(Job &J, const Ending &End, bool Restart);
  void countBug(const Signature &Kind, const std::string &Bug, bool Known,
                const std::string &Path);
  std::optional<std::vector<std::string>> stackAlone(const Job &J) const;
  Expected<bool> referenceDies(const Job &J, const Answer &Death);
  Error saveDeath(const Job &J, const Ending &End);
  bool anyRunning() const;
  Error saveProgress();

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
  Tally Answers;
  KnownBugs Known;
  References Others;
  bool SawNew = false;
  /// Whether the listener or an error has ended the campaign.
  bool Stopped = false;
  std::vector<Job> Jobs;
  std::unique_ptr<Journal> Shared;
  /// Of all jobs. A new worker starts from it.
  Ledger Past;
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

/// libFuzzer and the target take a value only after '='.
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
  for (const std::string &Word : Subjects.LLVMFlags)
    Command.push_back("--llvm-flag=" + Word);
  if (!Subjects.Opt.empty())
    Command.push_back("--opt=" + Subjects.Opt);
  for (const std::string &Plugin : Subjects.Plugins)
    Command.push_back("--load-pass-plugin=" + Plugin);
  if (!Subjects.AAPipeline.empty())
    Command.push_back("--aa-pipeline=" + Subjects.AAPipeline);
}

Error Campaign::start(Job &J) {
  uint64_t Seed = mix(mix(Options.Seed, J.Number), J.Starts++);
  std::vector<std::string> Command = {
      Options.TargetPath, "--work=" + Options.Work,
      // To libFuzzer, 0 means the clock.
      "-seed=" + utostr(Seed % INT32_MAX + 1), "-verbosity=0",
      // Hangs, memory and signals are watched from here.
      "-timeout=0", "-rss_limit_mb=0", "-report_slow_units=1000000",
      "-handle_segv=0", "-handle_bus=0", "-handle_abrt=0", "-handle_ill=0",
      "-handle_fpe=0", "-handle_int=0", "-handle_term=0", "-handle_xfsz=0",
      "-exact_artifact_path=/dev/null"};
  appendJoined(Command, Options.Chosen.Subjects);
  append_range(Command, Options.Chosen.oracleArguments(fuzzingSettings()));
  append_range(Command, Options.Known.arguments());
  for (const Shape *S : Options.Shapes)
    Command.push_back("--shape=" + S->Name.str());
  if (Options.Csmith)
    Command.emplace_back("--csmith");
  J.StintLeft = std::min(J.ProgramsLeft, ProgramsInStint);
  append_range(Command,
               StintOptions{Shared->descriptor(), J.Number, J.StintLeft,
                            Past.all(), static_cast<unsigned>(Options.Guide)}
                   .arguments());

  J.Doing = Phase::Preparing;
  J.Program.clear();
  J.Overdue.clear();
  // What some passes do depends on the addresses of their objects.
  const int Usual = personality(0xffffffff);
  personality(Usual | ADDR_NO_RANDOMIZE);
  Error Result = Worker::spawn(Command, limitsFor(J.Doing, Options.Chosen))
                     .moveInto(J.Process);
  personality(Usual);
  return Result;
}

void Campaign::countBug(const Signature &Kind, const std::string &Bug,
                        bool Known, const std::string &Path) {
  count([&](Stats &S) { ++(Known ? S.KnownBugs : S.NewBugs)[Bug]; });
  SawNew |= !Known;
  Listener.onBug(Kind, Bug, Known, Path);
}

void Campaign::noteNew(const Signature &Kind, const std::string &Example) {
  SawNew = true;
  Listener.onNewFinding(Kind, Example);
}

/// Harness::Listener lists the messages.
Error Campaign::receive(Job &J, const json::Object &Message) {
  J.Doing = phaseIn(Message).value_or(Phase::Preparing);
  J.Process->Allowed = limitsFor(J.Doing, Options.Chosen);
  std::string Path = Message.getString("path").value_or("").str();
  Answers.hear(Message);
  if (Message.get("overdue"))
    J.Overdue = Message.getString("of").value_or("");
  if (std::optional<StringRef> Text = Message.getString("program")) {
    J.Program = *Text;
    J.Under = nullptr;
    J.Replayed = Message.getBoolean("judged") == false;
    if (Message.getBoolean("judged") == true) {
      J.FalseStarts = 0;
      --J.ProgramsLeft;
      --J.StintLeft;
      count([](Stats &S) { ++S.Programs; });
    }
    std::vector<Outlay> Outlays;
    json::Path::Root Root;
    if (const json::Value *Spent = Message.get("outlays"))
      fromJSON(*Spent, Outlays, Root);
    for (const Outlay &Each : Outlays)
      Past.add(Each);
    if (const json::Array *Time = Message.getArray("time"))
      for (const auto [Name, Amount] : zip(Timesheet::Names, *Time))
        Beat.TimeSpent[Name.str()] += Amount.getAsNumber().value_or(0) / 1e6;
  } else if (std::optional<int64_t> Index = Message.getInteger("subject")) {
    J.Under = Subjects[*Index].get();
    J.Function = Message.getString("function").value_or("");
  } else if (std::optional<StringRef> Problem = Message.getString("error")) {
    J.Problem = *Problem;
  } else if (const json::Value *Found = Message.get("finding")) {
    Signature Kind;
    json::Path::Root Root;
    fromJSON(*Found, Kind, Root);
    count([&](Stats &S) { S.addFinding(Kind); });
    Listener.onFinding(Kind, Path);
    J.LastFinding = Kind;
    J.Overdue.clear();
    J.Listed = Message.getBoolean("listed") == true;
    if (J.Doing == Phase::Reducing)
      J.Pending = Path;
    else if (!J.Listed)
      noteNew(Kind, Path);
  } else if (Message.get("known")) {
    J.Pending.clear();
    for (const StringRef Key : {"new", "known"})
      for (const json::Value &Bug : *Message.getArray(Key))
        countBug(J.LastFinding, Bug.getAsString().value_or("").str(),
                 Key == "known", Path);
  } else if (std::optional<StringRef> Why = Message.getString("disagreement")) {
    count([](Stats &S) { ++S.Disagreements; });
    Listener.onInternalError(
        "the solver and the interpreter disagree: " + Why->str(), Path);
  }
  return Error::success();
}

/// Where the subject dies in a process that has done nothing else, if it does.
std::optional<std::vector<std::string>>
Campaign::stackAlone(const Job &J) const {
  auto Body = [&] {
    printStackOnCrash();
    LLVMContext Context;
    std::unique_ptr<Module> M = cantFail(parseProgram(J.Program, "", Context));
    for (const Function *F : definedFunctions(*M)) {
      std::unique_ptr<Module> Owner;
      if (functionName(*F) == J.Function)
        J.Under->run(extractProgram(*F, Owner));
    }
  };
  std::optional<std::unique_ptr<Worker>> Child =
      expectedToOptional(Worker::fork(Body, Options.Chosen.Allowed));
  if (!Child)
    return std::nullopt;
  std::string Output;
  raw_string_ostream Echo(Output);
  (*Child)->Echo = &Echo;
  if ((*Child)->finish([](const json::Object &) {}).How ==
      Ending::Kind::Finished)
    return std::nullopt;
  return topFrames(Output);
}

/// Whether the reference, if there is one, dies of the program in the same way.
Expected<bool> Campaign::referenceDies(const Job &J, const Answer &Death) {
  Expected<Reference *> Other = Others.of(*J.Under);
  if (!Other || !*Other)
    return Other ? Expected<bool>(false) : Other.takeError();
  LLVMContext Context;
  std::unique_ptr<Module> M = cantFail(parseProgram(J.Program, "", Context));
  Others.adapt(*M);
  for (const Function *F : definedFunctions(*M))
    if (std::unique_ptr<Module> Owner; functionName(*F) == J.Function)
      return (*Other)->sharesCrash(extractProgram(*F, Owner), Death);
  return false;
}

Error Campaign::saveDeath(const Job &J, const Ending &End) {
  // A crash or a lack of memory may be the legacy of earlier programs.
  std::optional<std::vector<std::string>> Stack(std::in_place);
  if (J.Doing == Phase::Subject && End.How != Ending::Kind::Hung)
    Stack = stackAlone(J);
  bool Legacy = !Stack;
  Judgement Outcome = blame(Legacy ? Phase::Preparing : J.Doing, End);
  bool Found = Outcome.Result == Verdict::Crash;
  // If the reference has broken down, the last look at the tools says so.
  if (Found &&
      expectedToOptional(referenceDies(J, {.What = Answer::Kind::Died,
                                           .Death = End.How,
                                           .Stack = *Stack})) == true) {
    count([&](Stats &S) {
      ++S.Verdicts[J.Under->name()]["crash"];
      ++S.InBaseline;
    });
    return Error::success();
  }
  Record R = recordFor(J.Under ? *J.Under : *Subjects.front(), Options.Chosen,
                       J.Function);
  R.Baseline = Options.Known.Baseline;
  R.Kind.Cause = causeOf(End.How);
  bool HasStack = Found && !Stack->empty();
  R.Kind.Traits = HasStack ? join(*Stack, ", ") : End.Summary;
  R.Result = nameOf(Outcome.Result);
  R.Detail = Outcome.Detail;

  std::string Path;
  if (!J.Program.empty())
    if (Error E = Work.save(Found ? WorkFolder::Shelf::Findings
                                  : WorkFolder::Shelf::Internal,
                            R, J.Program)
                      .moveInto(Path))
      return E;
  if (HasStack)
    if (Error E = Work.keepFirst(crashSignature(*Stack).text(), R, J.Program)
                      .moveInto(Path))
      return E;
  count([&](Stats &S) {
    if (J.Doing == Phase::Comparing)
      S.Untested[R.Kind.Subject] =
          "a failure could not be held against the reference: " + Path;
    else if (J.Doing != Phase::Preparing)
      ++S.Verdicts[R.Kind.Subject][R.Result];
    if (Found)
      S.addFinding(R.Kind);
    else
      ++S.InternalErrors;
  });
  if (Found)
    Listener.onFinding(R.Kind, Path);
  else
    Listener.onInternalError(R.Detail, Path);
  if (HasStack) {
    BugSignature Bug = crashSignature(*Stack);
    countBug(R.Kind, Bug.text(), Known.find(Bug.text(), R), Path);
  } else if (Found) {
    noteNew(R.Kind, Path);
  }
  return Error::success();
}

Error Campaign::recover(Job &J, const Ending &End, bool Restart) {
  constexpr unsigned MaxFalseStarts = 10;
  if (End.How == Ending::Kind::Finished && (J.StintLeft == 0 || !Restart))
    return Restart && J.ProgramsLeft ? start(J) : Error::success();
  if (!J.Problem.empty())
    return createStringError(J.Problem);
  if (Error E = checkUsage(J.Doing, End))
    return E;
  bool Explained = !J.Program.empty() && End.How != Ending::Kind::Killed;
  bool GaveUp = End.Status == TargetGaveUp && J.Doing != Phase::Subject;
  if (GaveUp || (!Explained && ++J.FalseStarts > MaxFalseStarts))
    return createStringError("the fuzzing target " + describe(End));

  // The finding has been saved, and triage takes more care with it.
  if (End.How != Ending::Kind::Killed && J.Doing != Phase::Reducing) {
    if (Error E = saveDeath(J, End))
      return E;
    if (J.Replayed || Work.inCorpus(J.Program))
      if (Error E =
              Shared->append(json::Object{{"entry", contentName(J.Program)}}))
        return E;
    if (const Shape *Origin = originOf(J.Program); Origin && J.Under)
      Past.add({.On = {Origin->Name.str(),
                       Options.Chosen.Subjects.All ? J.Under->name() : ""},
                .Cost = RestartCost});
  }
  return Restart && J.ProgramsLeft ? start(J) : Error::success();
}

Error Campaign::pollJobs(bool Restart) {
  SmallVector<const Worker *> Running;
  for (const Job &J : Jobs)
    if (J.Process)
      Running.push_back(J.Process.get());
  // Or each message would wake this process, and take a core from a worker.
  std::this_thread::sleep_for(4ms);
  Worker::waitForAny(Running);
  for (Job &J : Jobs) {
    if (!J.Process)
      continue;
    Error Failure = Error::success();
    std::optional<Ending> End =
        J.Process->poll([&](const json::Object &Message) {
          Failure = joinErrors(std::move(Failure), receive(J, Message));
        });
    if (End)
      J.Process.reset();
    if (Failure)
      return Failure;
    if (!End)
      continue;
    J.Overdue.clear();
    if (!J.Pending.empty())
      noteNew(J.LastFinding, std::exchange(J.Pending, ""));
    if (Error E = recover(J, *End, Restart))
      return E;
  }
  return Error::success();
}

bool Campaign::anyRunning() const {
  return any_of(Jobs, [](const Job &J) { return J.Process != nullptr; });
}

Error Campaign::saveProgress() {
  constexpr double RateSeconds = 60;
  if (Unsaved.Seconds > 0)
    Beat.Rate +=
        (Unsaved.Programs - Beat.Rate * Unsaved.Seconds) /
        std::max(Unsaved.Seconds, std::min(Total.Seconds, RateSeconds));
  Beat.Updated = Heartbeat::now();
  Beat.Programs = Total.Programs;
  Beat.ShapeShares = Past.sharesBy(&Arm::Shape);
  Beat.SubjectShares = Past.sharesBy(&Arm::Subject);
  if (Error E = Work.addToStats(Unsaved))
    return E;
  Unsaved = {};
  return Work.saveHeartbeat(Beat);
}

Error Campaign::supervise() {
  constexpr double SweepSeconds = 600;
  double LastSweep = 0;
  for (Job &J : Jobs)
    if (J.ProgramsLeft)
      if (Error E = start(J))
        return E;
  Clock::time_point Last = Clock::now();
  while (anyRunning() &&
         (!Options.Seconds || Total.Seconds < Options.Seconds)) {
    Stopped = !Listener.onProgress(Total);
    if (Stopped)
      break;
    if (Error E = pollJobs(/*Restart=*/true))
      return E;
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
bool Campaign::decidesOutcome(const Job &J) const {
  if (!J.Process || SawNew)
    return false;
  if (J.Doing == Phase::Reducing)
    return J.Listed;
  return J.Doing == Phase::Comparing || !J.Overdue.empty() ||
         (J.Doing == Phase::Subject && Options.Chosen.Allowed.Seconds);
}

/// Ends the workers. One that may have met a hang gets the time to be sure.
void Campaign::windDown(function_ref<void(Error)> OnError) {
  const Clock::time_point Start = Clock::now();
  const auto Patience =
      std::chrono::seconds(Options.Chosen.Allowed.Seconds) + 3s;
  auto Awaited = [&](const Job &J) {
    return decidesOutcome(J) && (J.Doing == Phase::Reducing ||
                                 (!Stopped && Clock::now() - Start < Patience));
  };
  // On SIGUSR1 libFuzzer leaves between two programs, which would drop a hang
  // that is still in its batch. A worker that takes longer is busy in the
  // oracle.
  for (auto Deadline = Start + 1s; anyRunning() && Clock::now() < Deadline;) {
    for (Job &J : Jobs)
      if (J.Process && J.Overdue.empty())
        J.Process->signal(SIGUSR1);
    OnError(pollJobs(/*Restart=*/false));
    if (any_of(Jobs, Awaited))
      Deadline = std::max(Deadline, Clock::now() + 200ms);
  }
  const std::chrono::duration<double> Passed = Clock::now() - Start;
  count([&](Stats &S) { S.Seconds += Passed.count(); });
  for (const Job &J : Jobs) {
    if (!J.Pending.empty())
      noteNew(J.LastFinding, J.Pending);
    else if (decidesOutcome(J) && !Stopped)
      count([&](Stats &S) {
        S.Untested[J.Overdue.empty() ? J.Under->name() : J.Overdue] =
            "the time ran out while it may have been hanging, or failing";
      });
  }
  Jobs.clear();
}

Error Campaign::run() {
  // A limit on the size of files is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  if (Error E = Work.create())
    return E;
  if (Error E = KnownBugs::load(Options.Known).moveInto(Known))
    return E;
  if (Error E = References::create(Options.Known.referenceFor(), Subjects,
                                   Options.Chosen.Subjects.All)
                    .moveInto(Others))
    return E;
  if (Error E = Journal::create().moveInto(Shared))
    return E;
  Work.sweep();
  Beat.Jobs = Options.Jobs;
  Beat.Seed = Options.Seed;
  if (Error E = Work.saveHeartbeat(Beat))
    return E;
  for (unsigned I = 0; I < Options.Jobs; ++I) {
    Job &J = Jobs.emplace_back(Job{.Number = I});
    if (Options.Programs)
      J.ProgramsLeft = Options.Programs / Options.Jobs +
                       (I < Options.Programs % Options.Jobs);
  }
  Error Result = supervise();

  Stopped |= static_cast<bool>(Result);
  // The first error is the cause. Other workers only say the same again.
  auto Keep = [&](Error E) {
    if (Result)
      consumeError(std::move(E));
    else
      Result = std::move(E);
  };
  windDown(Keep);
  // A tool may have broken since it was last asked.
  if (!Result)
    Keep(checkTools(Subjects, Others));
  if (Result) {
    const std::string Why = toString(std::move(Result));
    Answers.noteBreakdown(Why);
    Result = createStringError(Why);
  }
  Answers.finish(Total);
  // The folder says of each subject what its latest campaign came to.
  Gaps Found = Total.gaps();
  for (const std::unique_ptr<Subject> &S : Subjects)
    Unsaved.Untested[S->name()] = Found[S->name()];
  Beat.Ended = true;
  Keep(saveProgress());
  return Result;
}

Error runCampaign(const CampaignOptions &Options,
                  ArrayRef<std::unique_ptr<Subject>> Subjects,
                  CampaignListener &Listener, Stats &Total) {
  return Campaign(Options, Subjects, Listener, Total).run();
}

} // namespace ptrfuzz
