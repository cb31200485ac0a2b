#include "fuzz/cluster/Slurm.h"
#include "support/Run.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptrfuzz {

static Error checkSbatchOption(StringRef Option) {
  if (!Option.starts_with("--") || Option == "--")
    return createStringError(
        "--sbatch takes one long option, as in --sbatch=--partition=NAME, "
        "not '" +
        Option + "'");
  const StringRef Name = Option.split('=').first;
  if (is_contained({"--array", "--dependency", "--output", "--wrap", "--wait",
                    "--test-only", "--quiet"},
                   Name))
    return createStringError("--sbatch cannot take " + Name +
                             ": ptrfuzz sets or needs it");
  return Error::success();
}

/// Slurm expands `%` in a log's path, and nothing in one with a backslash.
static Expected<std::string> asPattern(StringRef Folder) {
  if (Folder.contains('\\'))
    return createStringError("Slurm cannot write logs to '" + Folder +
                             "', which has a backslash");
  SmallVector<StringRef> Parts;
  Folder.split(Parts, '%');
  return join(Parts, "%%");
}

/// Later options win, so the user's may replace the first few.
static std::vector<std::string> sbatchOptions(StringRef Name, uint64_t Seconds,
                                              unsigned Jobs,
                                              const SlurmOptions &Options,
                                              const std::string &Log) {
  std::vector<std::string> Words = {
      "--job-name=" + Name.str(), "--time=" + utostr(divideCeil(Seconds, 60)),
      "--ntasks=1", "--cpus-per-task=" + utostr(Jobs)};
  append_range(Words, Options.SbatchOptions);
  // A task that is requeued must not erase what it has announced.
  append_values(Words, "--open-mode=append", "--output=" + Log);
  return Words;
}

Expected<SlurmPlan> planSlurmJobs(const CampaignOptions &Campaign,
                                  const SlurmOptions &Options) {
  // For a task to start, and to end a reduction.
  constexpr uint64_t SpareSeconds = 300;
  if (!Campaign.Seconds)
    return createStringError("--slurm needs a --time that is not 0: Slurm's "
                             "time limit follows from it");
  if (!Options.ReportSeconds)
    return createStringError("--report-time must not be 0");
  for (const std::string &Option : Options.SbatchOptions)
    if (Error E = checkSbatchOption(Option))
      return E;
  SmallString<128> Here;
  if (std::error_code EC = sys::fs::current_path(Here))
    return createFileError(".", EC);
  SmallString<128> Logs(Campaign.Work);
  sys::path::make_absolute(Here, Logs);
  sys::path::append(Logs, "logs");
  Expected<std::string> Pattern = asPattern(Logs);
  if (!Pattern)
    return Pattern.takeError();

  // Each path then means what it meant to the user.
  const std::string Start =
      "#!/bin/sh\n" + shellCommand({"cd", std::string(Here)}) + " || exit 2\n";
  auto Command = [&](const char *Name, ArrayRef<std::string> Arguments) {
    std::vector<std::string> Words = {sys::fs::getMainExecutable("", nullptr),
                                      Name, "--work=" + Campaign.Work,
                                      "--jobs=" + utostr(Campaign.Jobs)};
    append_range(Words, Arguments);
    return shellCommand(Words);
  };

  SlurmPlan Plan{.LogFolder = std::string(Logs)};
  Plan.Array.Options =
      sbatchOptions("ptrfuzz", Campaign.Seconds + SpareSeconds, Campaign.Jobs,
                    Options, *Pattern + "/task-%A-%a.log");
  Plan.Array.Options.push_back("--array=0-" + utostr(Options.Tasks - 1));
  // The shell's integers are signed. A requeued task gets a new seed.
  Plan.Array.Script = formatv(
      "{0}exec {1} \\\n"
      "  --shared --time={2} "
      "--task=\"slurm-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID\" \\\n"
      "  --seed=$(({3} + SLURM_ARRAY_TASK_ID + {4} * {5}))\n",
      Start, Command("fuzz", Options.FuzzArguments), Campaign.Seconds,
      Campaign.Seed & maxUIntN(62), Options.Tasks, "${SLURM_RESTART_COUNT:-0}");

  Plan.Last.Options =
      sbatchOptions("ptrfuzz-report", Options.ReportSeconds, Campaign.Jobs,
                    Options, *Pattern + "/report-%j.log");
  // Each step runs whatever became of the one before.
  Plan.Last.Script = formatv("{0}{1} --ended=\"slurm-$1\"\n{2}\nexec {3}\n",
                             Start, Command("merge", Options.MergeArguments),
                             Command("triage", Campaign.Known.arguments()),
                             Command("report", {}));
  return Plan;
}

static Expected<std::string> runSlurm(StringRef Program,
                                      std::vector<std::string> Words) {
  Expected<std::string> Path = findProgram(Program, "slurm-client");
  if (!Path)
    return Path.takeError();
  Words.insert(Words.begin(), *Path);
  RunSettings Patient;
  Patient.Allowed.Seconds = 600;
  return outputOf(Words, Patient);
}

static Expected<std::string> sbatch(const BatchJob &Job,
                                    ArrayRef<std::string> MoreOptions,
                                    ArrayRef<std::string> Arguments = {}) {
  Expected<std::unique_ptr<ScratchFolder>> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  // Slurm keeps a copy.
  Expected<std::string> Script = (*Scratch)->write("ptrfuzz.sh", Job.Script);
  if (!Script)
    return Script.takeError();
  std::vector<std::string> Words = Job.Options;
  append_range(Words, MoreOptions);
  Words.push_back(*Script);
  append_range(Words, Arguments);
  return runSlurm("sbatch", std::move(Words));
}

Error testSlurmJobs(const SlurmPlan &Plan) {
  if (Error E = findProgram("sbatch", "slurm-client").takeError())
    return E;
  if (Error E = sbatch(Plan.Array, {"--test-only"}).takeError())
    return createStringError(
        "Slurm would not take the array (MaxArraySize limits its tasks): " +
        toString(std::move(E)));
  if (Error E = sbatch(Plan.Last, {"--test-only"}).takeError())
    return createStringError(
        "Slurm would not take the last job (see --report-time): " +
        toString(std::move(E)));
  return Error::success();
}

/// With --parsable, sbatch's last line is `ID` or `ID;CLUSTER`.
static std::pair<StringRef, StringRef> idAndCluster(StringRef Output) {
  Output = Output.trim();
  return Output.substr(Output.rfind('\n') + 1).split(';');
}

Expected<SlurmJobIds> submitSlurmJobs(const SlurmPlan &Plan) {
  if (std::error_code EC =
          sys::fs::create_directories(Plan.LogFolder, true, sys::fs::all_all))
    return createFileError(Plan.LogFolder, EC);
  Expected<std::string> First = sbatch(Plan.Array, {"--parsable"});
  if (!First)
    return First.takeError();
  const auto [Id, Cluster] = idAndCluster(*First);
  if (Id.empty() || !all_of(Id, isDigit))
    return createStringError("sbatch gave no job id, but '" + Id +
                             "'; see with squeue whether the array is queued");

  // The last job must go to the cluster that knows this id.
  std::vector<std::string> Where;
  if (!Cluster.empty())
    Where.push_back("--clusters=" + Cluster.str());
  std::vector<std::string> More = Where;
  append_values(More, "--parsable", "--dependency=afterany:" + Id.str());
  Expected<std::string> Second = sbatch(Plan.Last, More, {Id.str()});
  if (Second)
    return SlurmJobIds{Id.str(), idAndCluster(*Second).first.str()};

  const std::string Why =
      "Slurm did not take the last job: " + toString(Second.takeError());
  Where.push_back(Id.str());
  if (Error E = runSlurm("scancel", Where).takeError())
    return createStringError(Why + "\nThe array, job " + Id +
                             ", IS STILL QUEUED: " + toString(std::move(E)));
  return createStringError(Why + "\nThe array, job " + Id +
                           ", has been cancelled");
}

} // namespace ptrfuzz
