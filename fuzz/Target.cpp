// The libFuzzer target. Its inputs are IR text. libFuzzer ignores arguments
// that start with two dashes, so those are ours.
//
// LLVM need not be instrumented: libFuzzer sees what the subject did and what
// the oracle said through its extra counters.

#include "fuzz/Csmith.h"
#include "fuzz/Harness.h"
#include "fuzz/Lookahead.h"
#include "fuzz/Mutator.h"
#include "fuzz/Stint.h"
#include "fuzz/target/Arguments.h"
#include "fuzz/target/Conclusion.h"
#include "fuzz/target/Coverage.h"
#include "fuzz/target/Sentry.h"
#include "store/ProgramFile.h"
#include "subject/Catalog.h"
#include <cstdlib>
#include <unistd.h>

using namespace llvm;
using namespace ptrfuzz;

[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] alignas(
    64) static std::array<uint8_t, Pool::Slots> Counters;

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
    std::string Text = Duty ? Duty->nextEntry() : "";
    if (Text.empty())
      Text = Queue->exchange(
          [&] {
            Tester->Time.book(Timesheet::Other);
            std::string Made = Mutate();
            Tester->Time.book(Timesheet::Generator);
            return Made;
          },
          [&](std::vector<std::string> &Texts) { Tester->prepare(Texts); });
    // It may have waited in a batch since the limit was higher.
    if (Text.size() > MaxSize)
      return 0;
    copy(Text, Out);
    return Text.size();
  }

  std::string mutate(const std::string &Text, size_t MaxSize, Random &Rng);

private:
  void hear(json::Object Message);
  Error startMinimizing(const std::string &Path);

  // These are for `ptrfuzz fuzz`.
  StintOptions Orders;
  std::optional<Stint> Duty;

  // These are for when it runs by itself.
  std::optional<Sentry> Guard;
  std::unique_ptr<Conclusion> Verdicts;
  /// The input of -minimize_crash, and its reduction until that has been tried.
  std::optional<std::string> ToMinimize;
  std::string Shortcut;

  std::optional<Mutator> Generator;
  std::optional<SubjectCoverage> Coverage;
  std::optional<WorkFolder> Work;
  std::optional<Harness> Tester;
  std::optional<Lookahead> Queue;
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
    sendToParent(json::Object{{"error", Problem}});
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
    Chosen.Judging.SolverRation = 0;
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

  std::vector<std::unique_ptr<Subject>> Subjects;
  if (Error E = createFuzzingSubjects(Chosen.subjects()).moveInto(Subjects))
    return E;
  if (Chosen.Subjects.All && !Csmith)
    keepAimedAt(Subjects, Shapes);
  if (Subjects.empty())
    return createStringError("this opt lacks every subject of that --shape");
  References Others;
  if (Error E = References::create(Lists.referenceFor(), Subjects,
                                   Chosen.Subjects.All)
                    .moveInto(Others))
    return E;
  // A job of -fork has -runs of its own choosing, and always counts.
  if (!Orders.given() && (Arguments.searches() || Counts >= 0)) {
    if (Error E = Conclusion::create(Subjects, Counts).moveInto(Verdicts))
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
  Generator.emplace(Shapes.empty() ? shapesForAll(Subjects) : Shapes);
  if (Csmith)
    Generator->OtherSource = nextFromCsmith;
  Generator->OtherPercent = Shapes.empty() ? 100 : 50;
  Coverage.emplace();
  Tester.emplace(Chosen, std::move(Subjects), std::move(Others),
                 std::move(Known), *Work,
                 [this](json::Object M) { hear(std::move(M)); });
  const auto Guide = static_cast<Feedback>(Orders.Guide);
  Tester->Blind = Guide == Feedback::None;
  if (!Tester->Blind)
    Generator->Liked = &Tester->recognizer().favourites();
  if (Orders.given()) {
    Duty.emplace(Orders, *Work, *Tester, *Generator);
    return Guide == Feedback::Coverage
               ? RareBlocks::create().moveInto(Tester->Blocks)
               : Error::success();
  }
  Guard.emplace(*Work, Tester->recognizer(),
                /*Rationed=*/!File);
  Tester->Divert = std::bind_front(&Sentry::note, &*Guard);
  return File && Arguments.minimizes() ? startMinimizing(*File)
                                       : Error::success();
}

Error FuzzTarget::startMinimizing(const std::string &Path) {
  if (Error E = readFile(Path).moveInto(ToMinimize))
    return E;
  return Guard
      ->aimAt([&] { exitOn(Tester->test(*ToMinimize, true).takeError()); })
      .moveInto(Shortcut);
}

void FuzzTarget::hear(json::Object Message) {
  if (std::optional<Phase> Now = phaseIn(Message))
    Coverage->setSubjectRuns(Now == Phase::Subject);
  if (Verdicts)
    Verdicts->hear(Message);
  if (Duty)
    sendToParent(std::move(Message));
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
  if (Duty && Duty->isOver())
    std::_Exit(0);
  if (Guard)
    Guard->beginInput();
  Expected<std::vector<uint64_t>> Features =
      Duty ? Duty->test(Text) : Tester->test(Text, /*Judge=*/true);
  if (!Features)
    return Features.takeError();
  for (uint64_t Feature : *Features)
    Counters[Feature % Counters.size()] = 1;
  if (Guard)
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

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t *Data, size_t Size,
                                            const uint8_t *Donor,
                                            size_t DonorSize, uint8_t *Out,
                                            size_t MaxSize, unsigned Seed) {
  // libFuzzer calls both hooks equally often, which is too much crossover.
  Random Rng(Seed);
  if (!Rng.oneIn(32))
    return 0;
  return target().offer(
      [&] {
        return Mutator::cross(asText(Data, Size), asText(Donor, DonorSize),
                              MaxSize, Rng);
      },
      Out, MaxSize);
}
