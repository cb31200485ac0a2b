#include "fuzz/campaign/WorkerSession.h"
#include "ir/Names.h"
#include "subject/Catalog.h"
#include "support/ProcessPool.h"
#include <csignal>
#include <ranges>

using namespace llvm;

namespace ptrfuzz {

/// The first rounds are small, so that a tool gives its first answers soon.
static constexpr size_t FirstRound = 16;
/// The programs between two looks at what others have added to the corpus.
static constexpr uint64_t RefreshInterval = 512;
/// The seeds that a worker judges as thoroughly as `check` would.
static constexpr unsigned ThoroughSeeds = 32;
/// How many of the programs are changes of entries from elsewhere, if there are
/// any.
static constexpr unsigned ForeignPercent = 40;

/// Where a subject answers as its reference does, no failure can be new. A
/// worker still judges so many programs, and then one in so many of the fresh
/// ones, which shows that the oracle can follow the subject.
static constexpr uint64_t FirstSamples = 256;
static constexpr unsigned SampleOneIn = 4;
/// The percentage of fresh programs that variants follow. What is left to find
/// in a release mostly takes several things at once, which fresh programs have.
static constexpr unsigned VariedInStock = 6;
static constexpr unsigned VariedInOthers = 50;
/// They share the cost of parsing it.
static constexpr size_t VariantsOfParent = 6;

static volatile std::sig_atomic_t StopRequested = 0;

std::vector<Flag> WorkerOptions::flags() {
  return {Flag::number("journal", JournalFile, ""),
          Flag::number("table", TableFile, ""),
          Flag::number("worker-seed", Seed, ""),
          Flag::number("programs", Programs, ""),
          Flag::number("reduces", Reduces, ""),
          Flag::number("back-ends", TestsBackEnds, ""),
          Flag::number("back-ends-first", StartsWithBackEnds, "")};
}

std::vector<std::string> WorkerOptions::arguments() {
  std::vector<std::string> Words;
  for (const Flag &F : flags())
    Words.push_back(F.spelling() + "=" + F.Get());
  return Words;
}

WorkerSession::WorkerSession(const WorkerOptions &Options,
                             const Settings &Chosen,
                             ArrayRef<std::unique_ptr<Subject>> Subjects,
                             const Mutator &Generator, WorkFolder &Work,
                             InputCorpus Corpus, bool HasBaseline)
    : Options(Options), Subjects(Subjects), Generator(Generator), Work(Work),
      Corpus(std::move(Corpus)), News(Options.JournalFile),
      Plan(Generator.shapes(), Subjects, Chosen.Subjects.All),
      Rng(Options.Seed), All(Chosen.Subjects.All),
      IsStock(Chosen.Subjects.isStock() && !HasBaseline), MaxRound(FirstRound) {
  for (const std::unique_ptr<Subject> &S : Subjects) {
    Searches.try_emplace(S.get(), *S);
    // With --all, even a favoured subject gets only a part of the programs.
    if (!All || !isBackEnd(*S))
      MaxRound = std::max(MaxRound, S->batchSize() * (All ? 2 : 1));
    else if (Options.StartsWithBackEnds)
      Waiting.push_back(S.get());
  }
}

void WorkerSession::hear(const Event &Message) {
  if (const auto *Answer = std::get_if<AnswerJudged>(&Message)) {
    const bool First = !std::exchange(Answered, true);
    Searches.at(Subjects[Answer->Subject].get()).hear(Answer->Result);
    if (!IsVariant)
      Plan.record(Form, *Subjects[Answer->Subject],
                  static_cast<double>(Answer->Cost), First);
  }
  ProcessPool<Event>::send(Message);
}

std::optional<ProgramStarted> WorkerSession::nextProgram(Harness &Tester) {
  std::string Text;
  if (Rng.percent(ForeignPercent))
    Text = Corpus.pickForeign(Rng);
  if (!Text.empty())
    Text = Mutator::change(Text, MaxProgramBytes, Rng);
  else if (Generator.OtherSource && Rng.percent(Generator.OtherPercent))
    Text = Generator.OtherSource(Rng);
  Tester.Time.book(Profile::Generator);
  if (Text.empty())
    return ProgramStarted{Plan.nextShape(Rng).Name.str(), Rng.next(),
                          All ? Tester.Bugs.favourites().to_ullong() : 0};
  if (Tester.isRepeat(Text))
    return std::nullopt;
  return ProgramStarted{.Text = std::move(Text)};
}

/// Lets a large program take no more of a subject's time than a small one does,
/// on average. Returns whether any subject is left.
static bool thinByCost(TestCase &Case, Random &Rng) {
  constexpr size_t UsualAccesses = 7;
  erase_if(Case.Subjects, [&](const Subject *S) {
    if (!S->isQuadratic() || Case.Slices.empty())
      return false;
    const size_t Accesses = accessSites(Case.Slices[0].entry()).size();
    return Rng.below((Accesses * Accesses) + 1) > UsualAccesses * UsualAccesses;
  });
  return !Case.Subjects.empty();
}

/// Each subject starts its `opt` anew for each target, which costs as much as
/// many programs do. So a target that has few in a round mostly has to wait.
static void thinByTarget(std::vector<TestCase> &Round, Random &Rng) {
  constexpr unsigned WorthAStart = 16;
  auto LayoutOf = [](const TestCase &Case) {
    return Case.Slices.empty() ? "" : Case.Slices[0].Owner->getDataLayoutStr();
  };
  MapVector<const Subject *, std::map<std::string, unsigned>> Counts;
  for (const TestCase &Case : Round)
    for (const Subject *S : Case.Subjects)
      ++Counts[S][LayoutOf(Case)];
  for (auto &Own : make_second_range(Counts)) {
    const unsigned Most = std::ranges::max(std::views::values(Own));
    for (unsigned &Count : make_second_range(Own))
      if (Count < Most && Rng.below(WorthAStart) >= Count)
        Count = 0;
  }
  for (TestCase &Case : Round)
    erase_if(Case.Subjects,
             [&](const Subject *S) { return !Counts[S][LayoutOf(Case)]; });
  erase_if(Round, [](const TestCase &Case) { return Case.Subjects.empty(); });
}

void WorkerSession::addVariants(std::vector<TestCase> &Round, Harness &Tester,
                                LLVMContext &Context) {
  if (!Tester.Screen || Round.back().Subjects.empty())
    return;
  const Subject *S = Rng.pick(Round.back().Subjects);
  if (Rng.percent(IsStock ? VariedInStock : VariedInOthers))
    Searches.at(S).addVariants(Round, VariantsOfParent, Tester, Context, Rng);
}

std::vector<TestCase> WorkerSession::nextRound(Harness &Tester, size_t Size,
                                               LLVMContext &Context) {
  std::vector<TestCase> Round;
  // An entry was judged by whoever put it in the corpus, unless it is a seed.
  while (Round.size() < Size) {
    std::optional<InputCorpus::Entry> Entry = Corpus.nextUnrun();
    if (!Entry)
      break;
    Tester.isRepeat(Entry->Text);
    Round.push_back(Tester.load({.Text = std::move(Entry->Text)}, Context));
    Round.back().How =
        Entry->IsSeed ? TestCase::Mode::Thorough : TestCase::Mode::Features;
  }
  if (!Round.empty())
    return Round;

  // The last round is judged whole, or ever smaller ones would follow it.
  const uint64_t Left = Options.Programs - Judged;
  const bool IsFirst = !Waiting.empty() && Judged > 0;
  if (Subject *BackEnd = IsFirst ? Waiting.back() : Plan.nextBackEnd(Rng)) {
    erase(Waiting, BackEnd);
    const std::vector<const Shape *> Shapes = shapesFor(BackEnd->name());
    while (Round.size() <
           std::min(IsFirst ? FirstRound / 2 : BackEnd->batchSize(), Left))
      Round.push_back(
          Tester.load(generate(*Rng.pick(Shapes), Rng, Context), *BackEnd));
    return Round;
  }
  while (Round.size() < std::min(Size, Left) && !StopRequested)
    if (std::optional<ProgramStarted> Next = nextProgram(Tester)) {
      TestCase &Case =
          Round.emplace_back(Tester.load(std::move(*Next), Context));
      if (const Shape *Origin = findShape(Case.Origin.Shape))
        Plan.thin(*Origin, Case.Subjects, Rng);
      if (Left <= Size)
        continue;
      Case.Sampled = Judged < FirstSamples || Rng.oneIn(SampleOneIn);
      const size_t First = Round.size() - 1;
      addVariants(Round, Tester, Context);
      Round.erase(std::remove_if(
                      Round.begin() + First, Round.end(),
                      [&](TestCase &Each) { return !thinByCost(Each, Rng); }),
                  Round.end());
    }
  if (All && Left > Size && MaxRound > FirstRound)
    thinByTarget(Round, Rng);
  return Round;
}

Error WorkerSession::test(Harness &Tester, TestCase &Case, const Batch &Ahead,
                          function_ref<std::vector<uint64_t>()> Coverage) {
  const bool InCorpus = Case.How != TestCase::Mode::Judge;
  if (Case.How == TestCase::Mode::Thorough) {
    // Another worker may have been quicker.
    if (!Work.takeSeed(Case.Origin.Text))
      return Error::success();
    if (++Seeds > ThoroughSeeds)
      Case.How = TestCase::Mode::Judge;
  }
  Form = findShape(Case.Origin.Shape);
  IsVariant = Case.MadeBy.has_value();
  Answered = false;
  Expected<TestResult> Result = Tester.test(Case, Ahead);
  if (!Result)
    return Result.takeError();
  Judged += Answered;
  for (const uint64_t Feature : Coverage())
    Result->Novel |=
        !std::exchange(Corpus.features()[Feature % FeatureSlots], 1);
  if (InCorpus || !Result->Novel)
    return Error::success();
  return Corpus.add(Case.text());
}

Error WorkerSession::run(Harness &Tester,
                         function_ref<std::vector<uint64_t>()> Coverage) {
  std::signal(SIGUSR1, [](int) { StopRequested = 1; });
  Tester.Reduces = Options.Reduces;
  Tester.KnownFeatures = Corpus.features();
  Tester.Bugs.Share = [this](const Deduplicator::News &Note) {
    // Without it, another worker only repeats a reduction.
    consumeError(News.append(encode(Note)));
  };

  // The few bugs that a release has in one subject are soon found without it.
  // Hazards mean nothing to a points-to analysis.
  if (All || (!IsStock && none_of(Subjects, [](const auto &S) {
        return S->options().isPointsTo();
      })))
    Tester.Screen = [this](const TestCase &Case, const Evaluation &E) {
      return Searches.at(E.Under).screen(Case, E, Rng);
    };

  uint64_t NextRefresh = 0;
  for (size_t Size = FirstRound; Judged < Options.Programs && !StopRequested;
       Size = std::min(4 * Size, MaxRound)) {
    News.read([&](const json::Value &Note) {
      Tester.Bugs.hear(decode<Deduplicator::News>(Note));
    });
    if (Judged >= NextRefresh) {
      Corpus.refresh();
      NextRefresh = Judged + RefreshInterval + (Corpus.size() / 2);
    }
    // A context never frees its constants and types.
    LLVMContext Context;
    std::vector<TestCase> Round = nextRound(Tester, Size, Context);
    bool Hung = false;
    const Batch Ahead = Tester.askAhead(Round, Hung);
    for (TestCase &Case : Round) {
      const bool First = &Case == &Round.front();
      if (Judged == Options.Programs || (StopRequested && !First))
        break;
      // What a hang has left unanswered is soon made again.
      if (First || !Hung || Case.How == TestCase::Mode::Thorough)
        if (Error E = test(Tester, Case, Ahead, Coverage))
          return E;
    }
    hear(TimeSpent{Tester.Time.take()});
  }
  return Error::success();
}

} // namespace ptrfuzz
