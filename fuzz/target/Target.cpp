// The libFuzzer target. Its inputs are IR text. libFuzzer ignores arguments
// that start with two dashes, so those are ours.
//
// LLVM need not be instrumented: libFuzzer sees what the subject did and what
// the oracle said through its extra counters.
//
// A campaign starts this program as its worker, which never gets to libFuzzer.

#include "engine/Phase.h"
#include "fuzz/Csmith.h"
#include "fuzz/Harness.h"
#include "fuzz/Mutator.h"
#include "fuzz/campaign/WorkerSession.h"
#include "fuzz/target/Arguments.h"
#include "fuzz/target/Coverage.h"
#include "fuzz/target/CrashReporter.h"
#include "fuzz/target/EvidenceCheck.h"
#include "fuzz/target/Lookahead.h"
#include "ir/ProgramFile.h"
#include "subject/Catalog.h"
#include "support/ProcessPool.h"
#include <cstdlib>
#include <unistd.h>

using namespace llvm;
using namespace ptrfuzz;

[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] alignas(
    64) static std::array<uint8_t, FeatureSlots> Counters;

namespace {

class FuzzTarget {
public:
  Error start(TargetArguments &Arguments);
  /// The process is about to end with the status 0.
  Error finish();
  /// Tells the campaign, or else the user.
  void complain(Error E) const;
  Error test(const std::string &Text);

  /// Gives libFuzzer a mutation. If it is empty, libFuzzer asks again.
  size_t offer(function_ref<std::string()> Mutate, uint8_t *Out,
               size_t MaxSize) {
    const std::string Text = Queue->exchange(
        Mutate, [&](std::vector<std::string> &Texts) { prepare(Texts); });
    // It may have waited in a batch since the limit was higher.
    if (Text.size() > MaxSize)
      return 0;
    copy(Text, Out);
    return Text.size();
  }

  std::string mutate(const std::string &Text, size_t MaxSize, Random &Rng);

private:
  Error work(const Settings &Chosen, References Others, KnownBugs Known);
  void prepare(std::vector<std::string> &Texts);
  Error startMinimizing(const std::string &Path);

  WorkerOptions Orders;
  // These are for when it runs by itself.
  std::optional<CrashReporter> Guard;
  std::unique_ptr<EvidenceCheck> Verdicts;
  /// The input of -minimize_crash, and its reduction until that has been tried.
  std::optional<std::string> ToMinimize;
  std::string Shortcut;

  std::optional<Mutator> Generator;
  std::optional<SubjectCoverage> Coverage;
  std::optional<WorkFolder> Work;
  std::optional<Harness> Tester;
  std::optional<Lookahead> Queue;
  std::vector<std::unique_ptr<Subject>> Subjects;

  /// The inputs that libFuzzer is about to give, with the answers on them.
  struct Round {
    LLVMContext Context;
    std::vector<TestCase> Cases;
    Batch Ahead;
  };
  std::optional<Round> Coming;
};

} // namespace

/// libFuzzer's hooks take no context. It is never destroyed, since libFuzzer
/// exits from anywhere.
static FuzzTarget &target() {
  static auto *const Instance = new FuzzTarget;
  return *Instance;
}

/// Leaves without the handlers by which libFuzzer would blame the input.
static void exitOn(Error E) {
  if (!E)
    return;
  target().complain(std::move(E));
  std::_Exit(TargetGaveUp);
}

void FuzzTarget::complain(Error E) const {
  const std::string Problem = json::fixUTF8(toString(std::move(E)));
  if (Orders.given())
    ProcessPool<Event>::send(ErrorMessage{Problem});
  else
    errs() << "ptrfuzz-target: error: " << Problem << '\n';
}

/// Goes on from a random seed, since consecutive ones share their cost.
static std::string nextFromCsmith(Random &Rng) {
  static auto *const Source = new CsmithSource;
  static uint64_t Seed = Rng.next() * CsmithSource::SeedsPerBatch;
  std::string Text;
  exitOn(Source->generate(Seed++).moveInto(Text));
  return Text;
}

Error FuzzTarget::start(TargetArguments &Arguments) {
  Settings Chosen = fuzzingSettings();
  // An artifact must not escape for want of what it was given when it was
  // found.
  const std::optional<std::string> File = Arguments.file();
  if (File)
    Chosen.SolverRation = 0;
  std::string Root = WorkFolder::DefaultPath;
  std::vector<const Shape *> Shapes;
  bool Csmith = false;
  KnownBugOptions Lists;
  std::vector<Flag> Flags = {
      Flag::toggle("csmith", Csmith, "cut fresh programs from Csmith's"),
      Flag::text("work", "DIR", Root, "where findings are saved"),
      shapeFlag(Shapes), allFlag(Chosen.Subjects.All)};
  append_range(Flags, Lists.flags());
  append_range(Flags, Chosen.subjectFlags());
  append_range(Flags, Chosen.oracleFlags());
  if (Arguments.has("--help")) {
    outs() << "A libFuzzer target. -help=1 lists libFuzzer's flags. Write "
              "these as --name=value:\n\n";
    printFlags(outs(), Flags);
    outs().flush();
    std::_Exit(0);
  }
  append_range(Flags, Orders.flags());
  int Counts = -1;
  Flags.push_back(Flag::number("counts", Counts, ""));
  if (Error E = Arguments.parse(Flags))
    return E;

  if (Error E = subjectsFor(Chosen, Csmith ? decltype(Shapes)() : Shapes)
                    .moveInto(Subjects))
    return E;
  const std::vector<const Shape *> Own = shapesForAll(Subjects);
  if (Orders.TestsBackEnds)
    addBackEnds(Chosen, Shapes, Lists.referenceFor(), Subjects);
  References Others;
  if (Error E = References::create(Lists.referenceFor(), Subjects,
                                   Chosen.Subjects.All)
                    .moveInto(Others))
    return E;
  // A job of -fork has -runs of its own choosing, and always counts.
  if (!Orders.given() && (Arguments.searches() || Counts >= 0)) {
    if (Error E = EvidenceCheck::create(Subjects, Counts).moveInto(Verdicts))
      return E;
    Arguments.add("--counts=" + itostr(Verdicts->journal()));
  }
  KnownBugs Known;
  if (Error E = KnownBugs::load(Lists).moveInto(Known))
    return E;
  // With --all, even a favoured subject gets only a part of the programs.
  const size_t Wanted = batchSizeOf(Subjects);
  Queue.emplace(File || Wanted == 1 ? 1
                                    : Wanted * (Chosen.Subjects.All ? 4 : 1));
  Work.emplace(Root);
  if (Error E = Work->loadStats().takeError())
    return E;
  Generator.emplace(Shapes.empty() ? Own : Shapes);
  if (Csmith)
    Generator->OtherSource = nextFromCsmith;
  Generator->OtherPercent = Shapes.empty() ? 100 : 50;
  Coverage.emplace();
  if (Orders.given()) {
    exitOn(work(Chosen, std::move(Others), std::move(Known)));
    std::_Exit(0);
  }

  Tester.emplace(Chosen, Subjects, std::move(Others), std::move(Known), *Work,
                 [this](const Event &Message) {
                   if (Verdicts)
                     Verdicts->hear(Message);
                 });
  Tester->OnActivity = [this](Activity Next) {
    Coverage->setSubjectRuns(Next.Doing == Phase::Subject);
  };
  Guard.emplace(*Work, Tester->Bugs, /*Budgeted=*/!File);
  Tester->Divert = std::bind_front(&CrashReporter::note, &*Guard);
  return File && Arguments.minimizes() ? startMinimizing(*File)
                                       : Error::success();
}

Error FuzzTarget::startMinimizing(const std::string &Path) {
  if (Error E = readFile(Path).moveInto(ToMinimize))
    return E;
  Shortcut = Guard->aimAt([&] {
    LLVMContext Context;
    exitOn(
        Tester->test(Tester->load({.Text = *ToMinimize}, Context)).takeError());
  });
  return Error::success();
}

Error FuzzTarget::work(const Settings &Chosen, References Others,
                       KnownBugs Known) {
  Expected<InputCorpus> Corpus = InputCorpus::open(*Work, Orders.TableFile);
  if (!Corpus)
    return Corpus.takeError();
  WorkerSession Session(Orders, Chosen, Subjects, *Generator, *Work,
                        std::move(*Corpus), !Others.Options.Baseline.empty());
  Tester.emplace(Chosen, Subjects, std::move(Others), std::move(Known), *Work,
                 std::bind_front(&WorkerSession::hear, &Session));
  Tester->OnActivity = [&](Activity Next) {
    Coverage->setSubjectRuns(Next.Doing == Phase::Subject);
    announce(Next, limitsFor(Next.Doing, Chosen).Seconds);
  };
  return Session.run(*Tester, [&] { return Coverage->takeFeatures(); });
}

void FuzzTarget::prepare(std::vector<std::string> &Texts) {
  Coming.emplace();
  for (const std::string &Text : Texts)
    Coming->Cases.push_back(Tester->load({.Text = Text}, Coming->Context));
  bool Hung = false;
  Coming->Ahead = Tester->askAhead(Coming->Cases, Hung);
  // The others would keep it waiting, and are soon made again.
  if (Hung)
    Texts = {Coming->Cases[0].Origin.Text};
}

Error FuzzTarget::finish() {
  if (!Verdicts)
    return Error::success();
  if (Error E = Tester->checkTools())
    return E;
  return Verdicts->draw();
}

std::string FuzzTarget::mutate(const std::string &Text, size_t MaxSize,
                               Random &Rng) {
  if (!ToMinimize)
    return Generator->next(Text, MaxSize, Rng);
  if (!Shortcut.empty())
    return std::exchange(Shortcut, "");
  // What libFuzzer passes here is the last mutation, padded with older text.
  return Mutator::change(*ToMinimize, MaxSize, Rng);
}

Error FuzzTarget::test(const std::string &Text) {
  Guard->beginInput();
  if (Tester->isRepeat(Text))
    return Error::success();
  const TestCase *Case = nullptr;
  for (const TestCase &Each :
       Coming ? ArrayRef(Coming->Cases) : ArrayRef<TestCase>())
    if (Each.Origin.Text == Text)
      Case = &Each;
  // A context never frees its constants and types, so a program that is in no
  // batch gets one of its own.
  Round Own;
  if (!Case)
    Own.Cases.push_back(Tester->load({.Text = Text}, Own.Context));
  Expected<TestResult> Result =
      Case ? Tester->test(*Case, Coming->Ahead) : Tester->test(Own.Cases[0]);
  if (!Result)
    return Result.takeError();
  // libFuzzer needs something in its corpus to start from.
  Counters[0] = 1;
  for (const uint64_t Feature :
       concat<uint64_t>(Result->Features, Result->OfVerdicts))
    Counters[Feature % Counters.size()] = 1;
  Guard->finishInput();
  Coverage->finishInput();
  return Error::success();
}

static std::string asText(const uint8_t *Data, size_t Size) {
  return {reinterpret_cast<const char *>(Data), Size};
}

extern "C" int LLVMFuzzerInitialize(int *Argc, char ***Argv) {
  if (*Argc == 3 && (*Argv)[1] == ReduceFlag) {
    exitOn(reduceFinding((*Argv)[2]));
    outs().flush();
    std::_Exit(0);
  }
  static auto *const Arguments = new TargetArguments(*Argc, *Argv);
  exitOn(target().start(*Arguments));
  on_exit(
      [](int Status, void *) {
        if (Status == 0)
          exitOn(target().finish());
      },
      nullptr);
  Arguments->handOver(*Argc, *Argv);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  exitOn(target().test(asText(Data, Size)));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size,
                                          size_t MaxSize, unsigned Seed) {
  Random Rng(Seed);
  return target().offer(
      [&] { return target().mutate(asText(Data, Size), MaxSize, Rng); }, Data,
      MaxSize);
}
