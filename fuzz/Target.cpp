// The libFuzzer target. Its inputs are IR text. libFuzzer ignores arguments
// that start with two dashes, so those are ours.
//
// Neither LLVM nor ptrfuzz is instrumented. All that libFuzzer sees is what the
// subject did and what the oracle said, through its extra counters.

#include "fuzz/Csmith.h"
#include "fuzz/Harness.h"
#include "fuzz/Lookahead.h"
#include "fuzz/Mutator.h"
#include "store/ProgramFile.h"
#include "llvm/Support/FileSystem.h"

#include <set>

using namespace llvm;
using namespace ptrfuzz;

[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] alignas(
    64) static std::array<uint8_t, 1 << 16> Counters;

namespace {

class FuzzTarget {
public:
  Error start(ArrayRef<std::string> Arguments);
  Error test(const std::string &Text);

  /// Gives libFuzzer a mutation. If it is empty, libFuzzer asks again.
  size_t offer(function_ref<std::string()> Mutate, uint8_t *Out) {
    LastOffered = Queue->exchange(
        Mutate, [&](ArrayRef<std::string> Texts) { Tester->prepare(Texts); });
    copy(LastOffered, Out);
    return LastOffered.size();
  }

  std::optional<Mutator> Generator;
  /// What libFuzzer is given as its command line.
  std::vector<char *> Words;

private:
  void announce(const json::Object &Message);
  void prepareCorpus();

  // These are for `ptrfuzz fuzz`.
  bool Supervised = false;
  uint64_t MaxPrograms = 0;
  std::vector<std::string> Skipped;

  std::optional<WorkFolder> Work;
  std::optional<Harness> Tester;
  std::optional<Lookahead> Queue;
  bool CorpusPrepared = true;
  std::string LastOffered;
  std::set<std::string> Announced;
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
  errs() << "ptrfuzz-target: error: " << toString(std::move(E)) << '\n';
  std::_Exit(TargetGaveUp);
}

/// Goes on from a random seed, since consecutive ones share their cost.
static std::string nextFromCsmith(Random &Rng) {
  static auto *const Source = new CsmithSource;
  static uint64_t Seed = Rng.next() * CsmithSource::SeedsPerBatch;
  std::string Text;
  exitOn(Source->generate(Seed++).moveInto(Text));
  return Text;
}

Error FuzzTarget::start(ArrayRef<std::string> Arguments) {
  Settings Chosen = fuzzingSettings();
  std::string Root = WorkFolder::DefaultPath;
  std::vector<const Shape *> Shapes;
  bool Csmith = false;
  KnownBugOptions Lists;
  std::vector<Flag> Flags = {
      Flag::toggle("csmith", Csmith, "cut fresh programs from Csmith's"),
      Flag::text("work", "DIR", Root, "where findings are saved"),
      shapeFlag(Shapes), allFlag(Chosen.Subjects.All), Chosen.baselineFlag()};
  append_range(Flags, Lists.flags());
  append_range(Flags, Chosen.subjectFlags());
  append_range(Flags, Chosen.oracleFlags());
  if (is_contained(Arguments, "--help")) {
    outs() << "A libFuzzer target. -help=1 lists libFuzzer's flags. Write "
              "these as --name=value:\n\n";
    printFlags(outs(), Flags);
    outs().flush();
    std::_Exit(0);
  }
  Flags.push_back(Flag::toggle("supervised", Supervised, ""));
  Flags.push_back(Flag::number("programs", MaxPrograms, ""));
  Flags.push_back(Flag::list("skip", "SHA1", Skipped, ""));
  // One at a time: libFuzzer would take a separate value for a corpus.
  for (const std::string &Argument : Arguments)
    if (Argument.starts_with("--"))
      if (Error E = parseFlags(Flags, Argument).takeError())
        return E;

  std::vector<std::unique_ptr<Subject>> Subjects;
  if (Error E = createFuzzingSubjects(Chosen.subjects()).moveInto(Subjects))
    return E;
  std::unique_ptr<Baseline> Old;
  if (Error E = Baseline::create(Chosen).moveInto(Old))
    return E;
  KnownBugs Known;
  if (Error E = KnownBugs::load(Lists).moveInto(Known))
    return E;
  Queue.emplace(batchSizeOf(Subjects));
  CorpusPrepared = batchSizeOf(Subjects) == 1;
  Work.emplace(Root);
  if (Error E = Work->loadStats().takeError())
    return E;
  Generator.emplace(Shapes.empty() ? shapesForAll(Subjects) : Shapes);
  if (Csmith)
    Generator->OtherSource = nextFromCsmith;
  Generator->OtherPercent = Shapes.empty() ? 100 : 50;
  Tester.emplace(Chosen, std::move(Subjects), std::move(Old), std::move(Known),
                 *Work, [this](json::Object M) {
                   Supervised ? sendToParent(std::move(M)) : announce(M);
                 });
  return Error::success();
}

void FuzzTarget::announce(const json::Object &Message) {
  std::optional<StringRef> Path = Message.getString("path");
  if (!Path || Message.get("known") || !Announced.insert(Path->str()).second)
    return;
  if (const json::Object *Kind = Message.getObject("finding"))
    errs() << "ptrfuzz: finding: " << Kind->getString("subject") << ": "
           << Kind->getString("cause");
  else
    errs() << "ptrfuzz: BUG IN PTRFUZZ: " << Message.getString("disagreement");
  errs() << ": " << *Path << '\n';
}

/// libFuzzer starts by replaying the corpus, in an order of its own.
void FuzzTarget::prepareCorpus() {
  constexpr size_t MaxPrepared = 4096;
  std::vector<std::string> Texts;
  // What cannot be read here is libFuzzer's to complain of.
  for (const std::string &Path :
       listProgramFiles(Work->corpusPath(), consumeError))
    if (std::optional<std::string> Text = expectedToOptional(readFile(Path));
        Text && Texts.size() < MaxPrepared &&
        !is_contained(Skipped, contentName(*Text)))
      Texts.push_back(std::move(*Text));
  Tester->prepare(Texts);
}

Error FuzzTarget::test(const std::string &Text) {
  if (MaxPrograms && Tester->programsJudged() >= MaxPrograms)
    std::_Exit(0);
  // What a campaign reads from its corpus was judged by the job that put it
  // there, so a restart is cheap and counts nothing twice.
  bool FromCorpus = Supervised && Text != LastOffered;
  if (FromCorpus && !std::exchange(CorpusPrepared, true))
    prepareCorpus();
  if (FromCorpus && is_contained(Skipped, contentName(Text)))
    return Error::success();
  Expected<std::vector<uint64_t>> Features =
      Tester->test(Text, !FromCorpus || Work->takeSeed(Text));
  if (!Features)
    return Features.takeError();
  for (uint64_t Feature : *Features)
    Counters[Feature % Counters.size()] = 1;
  return Error::success();
}

static std::string asText(const uint8_t *Data, size_t Size) {
  return {reinterpret_cast<const char *>(Data), Size};
}

extern "C" int LLVMFuzzerInitialize(int *Argc, char ***Argv) {
  std::vector<std::string> Arguments(*Argv + 1, *Argv + *Argc);
  exitOn(target().start(Arguments));

  // libFuzzer's usual 4096 bytes are too few for IR. When it replays, merges or
  // minimizes given files, it must find their length for itself.
  if (any_of(Arguments, [](StringRef Argument) {
        return Argument.starts_with("-merge") ||
               sys::fs::is_regular_file(Argument);
      }))
    return 0;
  static std::string MaxLength = "-max_len=" + std::to_string(MaxProgramBytes);
  std::vector<char *> &Words = target().Words;
  Words.assign(*Argv, *Argv + *Argc + 1);
  Words.insert(Words.begin() + 1, MaxLength.data());
  ++*Argc;
  *Argv = Words.data();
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
      [&] {
        return target().Generator->next(asText(Data, Size), MaxSize, Rng);
      },
      Data);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t *Data, size_t Size,
                                            const uint8_t *Donor,
                                            size_t DonorSize, uint8_t *Out,
                                            size_t MaxSize, unsigned Seed) {
  // libFuzzer calls both hooks equally often, which is too much crossover.
  Random Rng(Seed);
  if (!Rng.oneIn(8))
    return 0;
  return target().offer(
      [&] {
        return Mutator::cross(asText(Data, Size), asText(Donor, DonorSize),
                              MaxSize, Rng);
      },
      Out);
}
