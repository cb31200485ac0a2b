// Kills the processes of `ptrfuzz fuzz` at random, and looks at what is left
// and at the memory that the campaign holds.

#include "bench/Bench.h"
#include "bench/support/Processes.h"
#include "fuzz/campaign/Campaign.h"
#include "ir/ProgramFile.h"
#include "support/Run.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <set>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace ptrfuzz {
namespace {

constexpr unsigned MaxKills = 50;
constexpr unsigned Jobs = 2;
constexpr double Patience = 120;
constexpr unsigned Parts = 6;

class Ordeal {
public:
  Ordeal(std::vector<std::string> Command, const std::string &Folder,
         uint64_t Seed, unsigned Length)
      : Command(std::move(Command)), Work(Folder), Rng(Seed), Length(Length) {}

  Error run(unsigned Kills);
  void printMemory();

private:
  Error start();
  bool waitUntil(double Seconds, function_ref<bool()> Reached);
  std::vector<pid_t> workers() const;
  uint64_t programs() const;
  void awaitProgress();
  void killParent();
  void inspect();
  void sampleMemory();

  std::vector<std::string> Command;
  WorkFolder Work;
  Random Rng;
  /// The seconds over which the kills are spread.
  double Length;
  Stopwatch Clock;
  double LastSample = 0;
  /// For each part of that time, the MiB of the campaign in each second.
  std::array<std::vector<double>, Parts> Resident;
  std::unique_ptr<Worker> Parent;
  std::string Output;
  raw_string_ostream Echo{Output};

  std::set<std::string> Announced;
  std::set<std::string> Missing;
  std::set<std::string> Damaged;
  unsigned Survivors = 0;
  unsigned Stalls = 0;
};

} // namespace

Error Ordeal::start() {
  std::vector<std::string> Words = Command;
  Words.push_back("--seed=" + utostr(Rng.next()));
  if (Error E = Worker::fork([&] { execute(Words); }, {0, 0}).moveInto(Parent))
    return E;
  Parent->Echo = &Echo;
  return Error::success();
}

/// False if the time has passed, or the campaign has ended.
bool Ordeal::waitUntil(double Seconds, function_ref<bool()> Reached) {
  for (Stopwatch Watch; Parent && Watch.seconds() < Seconds;) {
    if (Reached())
      return true;
    Worker::waitForAny(Parent.get());
    sampleMemory();
    if (Parent->poll())
      Parent.reset();
  }
  return false;
}

void Ordeal::sampleMemory() {
  if (Clock.seconds() < LastSample + 1 || Clock.seconds() >= Length)
    return;
  LastSample = Clock.seconds();
  double Sum = 0;
  for (const std::vector<ProcessInfo> Tree = processTree(getpid());
       const ProcessInfo &P : drop_begin(Tree))
    Sum += P.ResidentMegabytes;
  Resident[std::min<size_t>(LastSample * Parts / Length, Parts - 1)].push_back(
      Sum);
}

void Ordeal::printMemory() {
  outs() << "| Until, s | Median MiB | Peak MiB |\n|--:|--:|--:|\n";
  for (auto [I, Samples] : enumerate(Resident)) {
    if (Samples.empty())
      continue;
    sort(Samples);
    outs() << formatv("| {0:f0} | {1:f0} | {2:f0} |\n",
                      Length * (I + 1) / Parts, Samples[Samples.size() / 2],
                      Samples.back());
  }
  outs() << '\n';
}

std::vector<pid_t> Ordeal::workers() const {
  std::vector<ProcessInfo> Tree = processTree(getpid());
  std::vector<pid_t> Pids;
  for (const ProcessInfo &P : Tree)
    if (Tree.size() > 1 && P.Parent == Tree[1].Pid && !P.Zombie)
      Pids.push_back(P.Pid);
  return Pids;
}

uint64_t Ordeal::programs() const {
  return expectedToOptional(Work.loadStats()).value_or(Stats()).Programs;
}

void Ordeal::awaitProgress() {
  const uint64_t Before = programs();
  Stalls += !waitUntil(Patience, [&] {
    return programs() > Before && workers().size() >= Jobs;
  });
}

void Ordeal::killParent() {
  Parent->signal(SIGKILL);
  waitUntil(Patience, [] { return false; });
  // Its orphans are now our children.
  for (Stopwatch Watch; Watch.seconds() < 10;) {
    pid_t Reaped = waitpid(-1, nullptr, WNOHANG);
    if (Reaped < 0)
      return;
    if (Reaped == 0)
      Worker::waitForAny({});
  }
  for (const std::vector<ProcessInfo> Tree = processTree(getpid());
       const ProcessInfo &P : drop_begin(Tree)) {
    ++Survivors;
    kill(P.Pid, SIGKILL);
    waitpid(P.Pid, nullptr, 0);
  }
}

void Ordeal::inspect() {
  auto OnDamage = [&](Error E) {
    if (E)
      Damaged.insert(toString(std::move(E)));
  };
  for (StringRef Line : split(StringRef(Output).rsplit('\n').first, '\n'))
    if (is_contained({"finding", "bug", "known"}, Line.split(':').first))
      Announced.insert(Line.rsplit(": ").second.str());
  for (const std::string &Folder : Announced)
    if (errorToBool(WorkFolder::loadReproducer(Folder).takeError()))
      Missing.insert(Folder);

  // Names follow from content. An entry may be replaced while we look.
  for (const std::string &Name : Work.listEntries())
    if (std::optional<std::string> Text =
            expectedToOptional(readFile(Work.corpusPath() + "/" + Name));
        Text && contentName(*Text) != Name)
      Damaged.insert(Name);
  for (const std::string &Folder : Work.listFindings()) {
    Expected<Reproducer> Seen = WorkFolder::loadReproducer(Folder);
    if (Seen && !Folder.ends_with(contentName(Seen->Program).substr(0, 8)))
      Damaged.insert(Folder);
    OnDamage(Seen.takeError());
    OnDamage(Work.loadExamination(sys::path::filename(Folder)).takeError());
  }
  OnDamage(Work.loadStats().takeError());
  Work.loadHeartbeats(OnDamage);
}

Error Ordeal::run(unsigned Kills) {
  unsigned OfParent = 0;
  if (Error E = start())
    return E;
  for (unsigned I = 0; I < Kills; ++I) {
    // Some kills come while it is still recovering from the last.
    if (!Rng.oneIn(4)) {
      waitUntil(Length * (I + 1) / Kills - Clock.seconds(),
                [] { return false; });
      awaitProgress();
    }
    waitUntil(static_cast<double>(Rng.below(2000)) / 1000,
              [] { return false; });
    if (!Parent)
      return createStringError("the campaign ended by itself:\n" + Output);
    const uint64_t Choice = Rng.next();
    // One parent lives through the second half, so that a leak in it shows.
    if (std::vector<pid_t> Pids = workers(); I >= Kills / 2 && !Pids.empty()) {
      kill(Pids[Choice % Pids.size()], SIGKILL);
    } else {
      ++OfParent;
      killParent();
    }
    inspect();
    if (Error E = Parent ? Error::success() : start())
      return E;
  }
  waitUntil(Length - Clock.seconds(), [] { return false; });
  awaitProgress();
  if (Parent)
    killParent();
  inspect();

  outs() << formatv(
      "| Kills | Of the parent | Programs | Examples announced | Missing | "
      "Damaged files | Processes left | Failures to resume |\n"
      "|--:|--:|--:|--:|--:|--:|--:|--:|\n"
      "| {0} | {1} | {2} | {3} | {4} | {5} | {6} | {7} |\n\n",
      Kills, OfParent, programs(), Announced.size(), Missing.size(),
      Damaged.size(), Survivors, Stalls);
  for (const std::string &Each : concat<const std::string>(Missing, Damaged))
    outs() << "- " << Each << '\n';
  outs().flush();
  return Error::success();
}

Error benchKills(const BenchOptions &Options) {
  std::unique_ptr<ScratchFolder> Work;
  if (Error E = ScratchFolder::create().moveInto(Work))
    return E;
  Expected<std::string> Target = findTarget();
  if (!Target)
    return Target.takeError();
  const std::string Folder = Options.Work.empty() ? Work->path() : Options.Work;
  std::vector<std::string> Command = {
      sys::path::parent_path(*Target).str() + "/ptrfuzz", "fuzz", "--time=0",
      "--jobs=" + utostr(Jobs), "--work=" + Folder};
  append_range(Command, Options.Chosen.Subjects.arguments());
  if (Options.Chosen.Subjects.All)
    Command.emplace_back("--all");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  Ordeal Whole(Command, Folder, Options.Seed, Options.Seconds);
  if (Error E = Whole.run(std::min(Options.Count, MaxKills)))
    return E;
  Whole.printMemory();
  return Error::success();
}

} // namespace ptrfuzz
