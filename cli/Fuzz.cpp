#include "cli/Command.h"
#include "cli/views/CampaignView.h"
#include "fuzz/Mutator.h"
#include "fuzz/cluster/Slurm.h"
#include "fuzz/cluster/Sync.h"
#include "fuzz/corpus/Seeds.h"
#include "ir/ProgramFile.h"
#include "subject/Catalog.h"
#include "support/Compilers.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Threading.h"

#include "cli/CompilerFlags.h"
#include <unistd.h>

using namespace llvm;

namespace ptrfuzz {

/// Makes \p F add each of its uses to \p Arguments, as one word.
static void record(Flag &F, std::vector<std::string> &Arguments) {
  F.Set = [Set = F.Set, Word = "--" + F.Name + (F.Value.empty() ? "" : "="),
           &Arguments](StringRef Value) {
    Arguments.push_back(Word + Value.str());
    return Set(Value);
  };
}

static void printJob(StringRef Title, const BatchJob &Job, StringRef Rest) {
  outs() << "# " << Title << ":\nsbatch " << shellCommand(Job.Options) << ' '
         << Rest << "\n# where SCRIPT is:\n"
         << Job.Script;
}

Flag jobsFlag(unsigned &Jobs) {
  Flag F = Flag::number("jobs", Jobs, "worker processes; `all` is one a core",
                        1, 512);
  F.Set = [Set = F.Set](StringRef Text) {
    return Set(Text == "all"
                   ? utostr(hardware_concurrency().compute_thread_count())
                   : Text.str());
  };
  return F;
}

namespace {

class FuzzCommand : public Command {
  static constexpr unsigned NotGiven = UINT_MAX;

  CampaignOptions Options = {.Seconds = NotGiven,
                             .Seed = sys::Process::GetRandomNumber()};
  std::vector<std::string> Seeds;
  unsigned MaxFileMegabytes = DefaultMaxFileMegabytes;
  /// The known subjects that --all cannot test.
  std::vector<StringRef> Lacking;
  std::vector<std::string> LackingBackEnds;
  bool BadSeeds = false;

  bool Shared = false;
  SyncOptions Sharing;
  SlurmOptions Slurm;
  bool DryRun = false;

  std::vector<FlagGroup> flags() override {
    std::vector<FlagGroup> Groups = campaignFlags();
    Groups.push_back(
        {"many machines",
         {Flag::toggle("shared", Shared,
                       "be one of many tasks on the work folder"),
          Flag::duration("sync", Sharing.Interval,
                         "the most time between a task's exchanges"),
          Flag::text("task", "NAME", Sharing.Label,
                     "what the task's name starts with [the host's]"),
          withoutDefault(Flag::number("slurm", Slurm.Tasks,
                                      "submit N tasks, and a job that reports",
                                      1, 4'000'001)),
          Flag::list("sbatch", "OPTION", Slurm.SbatchOptions,
                     "for both jobs: --sbatch=--partition=NAME"),
          Flag::duration("report-time", Slurm.ReportSeconds,
                         "the time limit of the job that reports"),
          Flag::toggle("dry-run", DryRun,
                       "print Slurm's scripts, and submit nothing")}});
    // A task gets every option but those that the submission settles.
    for (FlagGroup &Group : Groups)
      for (Flag &F : Group.Flags) {
        if (!is_contained<StringRef>({"time", "jobs", "seed", "work", "seeds",
                                      "shared", "task", "slurm", "sbatch",
                                      "report-time", "dry-run"},
                                     F.Name))
          record(F, Slurm.FuzzArguments);
        if (Group.Title == SubjectTitle || F.Name == "all")
          record(F, Slurm.MergeArguments);
      }
    return Groups;
  }

  std::vector<FlagGroup> campaignFlags() {
    return {
        {"options",
         {withoutDefault(
              Flag::duration("time", Options.Seconds,
                             "when to stop; 0 is never [60s without --runs]")),
          withoutDefault(Flag::number("runs", Options.Programs,
                                      "stop after N programs", 1)),
          jobsFlag(Options.Jobs),
          withoutDefault(Flag::number("seed", Options.Seed,
                                      "of all random choices [random]")),
          Flag::text("work", "DIR", Options.Work,
                     "the work folder to fill or resume"),
          Flag::list("seeds", "PATH", Seeds,
                     "add the functions of a file, folder or project"),
          Flag::toggle("csmith", Options.Csmith,
                       "cut fresh programs from Csmith's; with --shape, half"),
          allFlag(Options.Chosen.Subjects.All), shapeFlag(Options.Shapes),
          maxFileSizeFlag(MaxFileMegabytes)}},
        {"known bugs", Options.Known.flags()},
        {SubjectTitle, Options.Chosen.subjectFlags()},
        {"oracle and limits", Options.Chosen.oracleFlags()}};
  }

  bool takesCompilerFlags() const override { return true; }

  Error checkUsage() const {
    if (!Slurm.Tasks && (DryRun || !Slurm.SbatchOptions.empty()))
      return createStringError("--dry-run and --sbatch need --slurm N");
    if (!Sharing.Label.empty() && (!Shared || Slurm.Tasks))
      return createStringError("--task needs --shared, without --slurm");
    if (!Sharing.Interval)
      return createStringError("--sync must not be 0");
    return Error::success();
  }

  Error prepare(const WorkFolder &Work,
                ArrayRef<std::unique_ptr<Subject>> Subjects) {
    if (Error E = Work.create())
      return E;
    // Each finding keeps its own baseline.
    KnownBugOptions Lists = Options.Known;
    Lists.Baseline.clear();
    if (Error E = Work.saveOptions({Lists, Lists}))
      return E;
    auto OnBadSeed = [&](Error E) {
      BadSeeds = true;
      printError(std::move(E));
    };
    SeedRequest Request{.Files = listSeedFiles(Seeds, OnBadSeed, printWarning),
                        .MaxFileMegabytes = MaxFileMegabytes,
                        .Subjects = Subjects,
                        .Again = true,
                        .Jobs = Options.Jobs,
                        .OnLeftOut = printWarning};
    if (Error E = readCompilerFlags(CompilerFlags, Request.Files)
                      .moveInto(Request.Clang))
      return E;
    Expected<SeedCounts> Added = addSeeds(Work, Request, OnBadSeed);
    if (Added && Added->Added + Added->Known == 0 && !Seeds.empty())
      return createStringError("--seeds gave no program");
    if (Added && (Slurm.Tasks || (Shared && !Seeds.empty())))
      return SharedFolder(Options.Work).packCorpus().takeError();
    return Added.takeError();
  }

  Expected<ExitStatus> submit(ArrayRef<std::unique_ptr<Subject>> Subjects) {
    Expected<SlurmPlan> Plan = planSlurmJobs(Options, Slurm);
    if (!Plan)
      return Plan.takeError();
    if (DryRun) {
      printJob("The array", Plan->Array, "SCRIPT");
      outs() << '\n';
      printJob("The last job", Plan->Last,
               "--dependency=afterany:ARRAY_ID SCRIPT ARRAY_ID");
      return ExitStatus::Success;
    }
    if (Error E = testSlurmJobs(*Plan))
      return E;
    if (Error E = prepare(WorkFolder(Options.Work), Subjects))
      return E;
    Expected<SlurmJobIds> Ids = submitSlurmJobs(*Plan);
    if (!Ids)
      return Ids.takeError();
    outs() << "Submitted job " << Ids->Array << ": "
           << counted(Slurm.Tasks, "task") << " with "
           << counted(Options.Jobs, "job") << " each, for " << Options.Seconds
           << " s, from seed " << Options.Seed << "\nSubmitted job "
           << Ids->Last << ": merges, triages and reports when they have ended"
           << "\nLogs: " << Plan->LogFolder << "\nReport: " << Options.Work
           << "/report/index.html\n`scancel " << Ids->Array
           << "` ends the fuzzing early, and the report still follows\n";
    return BadSeeds ? ExitStatus::BadInput : ExitStatus::Success;
  }

  /// Fuzzes in a folder on this machine, which \p Shown is until it has gone.
  Error runTask(ArrayRef<std::unique_ptr<Subject>> Subjects, CampaignView &View,
                WorkFolder &Shown, Stats &Total) {
    SmallString<128> Scratch;
    if (std::error_code EC = sys::fs::createUniqueDirectory("ptrfuzz", Scratch))
      return createStringError("cannot make a temporary folder: " +
                               EC.message());
    scope_exit Discard(
        [&] { std::ignore = sys::fs::remove_directories(Scratch); });
    CampaignOptions Local = Options;
    Local.Work = std::string(Scratch);

    if (Sharing.Label.empty())
      Sharing.Label = Heartbeat::begin().Host;
    Sync Task(Options.Work, Local.Work, Sharing, Options.Jobs, Options.Seed,
              View);
    if (Error E = Task.join())
      return E;
    Shown = WorkFolder(Local.Work);
    announce(Subjects, Shown.corpusSize(),
             Options.Work + ", as the task " + Task.name());
    Error Failure = runCampaign(Local, Subjects, Task, Total);
    if (Error E = Task.leave(Total)) {
      Discard.release();
      return joinErrors(std::move(Failure),
                        createStringError(toString(std::move(E)) +
                                          "; this task's work is kept in " +
                                          Local.Work));
    }
    Shown = WorkFolder(Options.Work);
    return Failure;
  }

  void announce(ArrayRef<std::unique_ptr<Subject>> Subjects, size_t CorpusSize,
                const Twine &Where) const {
    auto Names = map_to_vector(Subjects, [](auto &S) { return S->name(); });
    outs() << "Fuzzing "
           << (Names.size() > 3 ? counted(Names.size(), "subject")
                                : join(Names, " and "))
           << " with " << counted(Options.Jobs, "job") << " and seed "
           << Options.Seed << ", from " << counted(CorpusSize, "program")
           << " in " << Where << '\n';
    if (!Lacking.empty())
      outs() << "Left out, since this opt lacks them: " << join(Lacking, ", ")
             << '\n';
    for (const std::string &Line : LackingBackEnds)
      outs() << "Left out: " << Line << '\n';
    outs().flush();
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Words) override {
    if (!Words.empty())
      return createStringError("unexpected argument '" + Words[0] +
                               "'; give programs with --seeds");
    if (Error E = checkUsage())
      return E;
    if (Options.Seconds == NotGiven)
      Options.Seconds = Options.Programs ? 0 : 60;
    std::vector<std::unique_ptr<Subject>> Subjects;
    if (Error E = subjectsFor(Options.Chosen,
                              Options.Csmith ? decltype(Options.Shapes)()
                                             : Options.Shapes,
                              &Lacking)
                      .moveInto(Subjects))
      return E;
    if (!Options.Csmith)
      addBackEnds(Options.Chosen, Options.Shapes, Options.Known.referenceFor(),
                  Subjects, &LackingBackEnds);
    if (Error E = References::create(Options.Known.referenceFor(), Subjects,
                                     Options.Chosen.Subjects.All)
                      .takeError())
      return E;
    if (Error E = KnownBugs::load(Options.Known).takeError())
      return E;
    if (Error E = findTarget().moveInto(Options.TargetPath))
      return E;
    if (Options.Csmith)
      if (Error E = findCsmith().takeError())
        return E;
    if (Slurm.Tasks)
      return submit(Subjects);
    WorkFolder Work(Options.Work);
    if (Error E = prepare(Work, Subjects))
      return E;

    CampaignView View(Work, Invocation);
    if (!Shared)
      announce(Subjects, Work.corpusSize(), Work.corpusPath());
    Stats Total;
    Error Failure = Shared ? runTask(Subjects, View, Work, Total)
                           : runCampaign(Options, Subjects, View, Total);
    std::vector<std::string> Problems = describe(Total.gaps());
    if (Failure) {
      const std::string Why = toString(std::move(Failure));
      printError(createStringError(Why));
      if (none_of(Problems, [&](StringRef Line) { return Line.contains(Why); }))
        Problems.push_back(Why);
    }
    if (BadSeeds)
      Problems.emplace_back("some of the seeds could not be read");
    const Outcome Result = View.printSummary(
        Total, Problems,
        Options.Known.referenceFor().nameFor(Subjects.front()->options()));
    if (Shared)
      outs() << "This task's programs reach the corpus with `" << Invocation
             << " merge`.\n";
    return statusOf(Result);
  }
};

} // namespace

std::unique_ptr<Command> createFuzzCommand() {
  return std::make_unique<FuzzCommand>();
}

} // namespace ptrfuzz
