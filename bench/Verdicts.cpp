#include "bench/Bench.h"
#include "fuzz/Mutator.h"
#include "ir/ProgramFile.h"
#include "subject/Catalog.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;

namespace ptrfuzz {

/// libFuzzer's -mutate_depth.
static constexpr unsigned MutationDepth = 5;

namespace {

struct Tally {
  void measure(Engine &O, Subject &S, const std::string &Text);
  void print(StringRef Shape, StringRef Subject, StringRef Source);

  std::map<Verdict, unsigned> Counts;
  unsigned Decided = 0;
  unsigned Disagreements = 0;
  std::vector<double> Times;
  std::vector<double> TimesWithClaim;
  double SolverSeconds = 0;
};

} // namespace

void Tally::measure(Engine &O, Subject &S, const std::string &Text) {
  Stopwatch Watch;
  LLVMContext Context;
  std::unique_ptr<Module> M = cantFail(parseProgram(Text, "", Context));
  const Judgement J = O.evaluate(*mainEntry(*M), S).Judged;
  Times.push_back(Watch.seconds());
  if (J.Result != Verdict::NoClaim)
    TimesWithClaim.push_back(Times.back());
  SolverSeconds += J.SolverSeconds;
  ++Counts[J.Result];
  Decided +=
      J.Result == Verdict::Proved || J.Result == Verdict::Unsound ||
      (J.Result == Verdict::Bounded && J.Bound >= O.Chosen.Judging.Unroll);
  Disagreements += !J.Disagreement.empty();
}

static std::string share(double Part, double Whole) {
  return Whole > 0 ? formatv("{0:P1}", Part / Whole).str() : "-";
}

static std::string medianText(std::vector<double> &Times) {
  if (Times.empty())
    return "-";
  sort(Times);
  return formatv("{0:f1}", 1000 * Times[Times.size() / 2]);
}

void Tally::print(StringRef Shape, StringRef Subject, StringRef Source) {
  size_t Claimed = TimesWithClaim.size();
  unsigned Unsound = Counts[Verdict::Unsound];
  outs() << formatv("| {0} | {1} | {2} | {3} | {4} | {5} | {6} | {7} | {8} | "
                    "{9} | {10} |\n",
                    Shape, Subject, Source, share(Claimed, Times.size()),
                    share(Decided, Claimed), Unsound,
                    share(Counts[Verdict::Proved], Claimed - Unsound),
                    medianText(Times), medianText(TimesWithClaim),
                    share(SolverSeconds, sum_of(Times)), Disagreements);
  outs().flush();
}

static std::vector<std::string> freshPrograms(const Mutator &Generator,
                                              unsigned Count, Random &Rng) {
  std::vector<std::string> Programs;
  while (Programs.size() < Count)
    Programs.push_back(Generator.fresh(MaxProgramBytes, Rng));
  return Programs;
}

/// Distinct programs that are one to five mutations from one of \p Parents.
static std::vector<std::string> mutatedPrograms(ArrayRef<std::string> Parents,
                                                Random &Rng) {
  std::set<std::string> Seen(Parents.begin(), Parents.end());
  std::vector<std::string> Programs;
  while (Programs.size() < Parents.size()) {
    std::string Text = Rng.pick(Parents);
    for (int64_t Left = Rng.between(1, MutationDepth); Left > 0; --Left)
      if (std::string Changed = Mutator::change(Text, MaxProgramBytes, Rng);
          !Changed.empty())
        Text = std::move(Changed);
    if (Seen.insert(Text).second)
      Programs.push_back(std::move(Text));
  }
  return Programs;
}

Error benchVerdicts(const BenchOptions &Options) {
  outs() << formatv(
      "Verdicts on {0} programs a row, seed {1}:\n\n"
      "| Shape | Subject | Programs | With a claim | Decided | Unsound | "
      "Proved | Median ms | Median ms with a claim | Z3's time | "
      "Disagreements |\n|---|---|---|--:|--:|--:|--:|--:|--:|--:|--:|\n",
      Options.Count, Options.Seed);
  Engine O({.Judging = Options.Chosen.Judging});
  for (const std::unique_ptr<Subject> &S : Options.Subjects) {
    for (const Shape *Form : shapesFor(S->name())) {
      auto PrintRow = [&](StringRef Source, ArrayRef<std::string> Programs) {
        Tally R;
        for (const std::string &Text : Programs)
          R.measure(O, *S, Text);
        R.print(Form->Name, S->name(), Source);
      };
      Random Rng(Options.Seed);
      std::vector<std::string> Fresh =
          freshPrograms(Mutator({Form}), Options.Count, Rng);
      PrintRow("fresh", Fresh);
      PrintRow("mutated", mutatedPrograms(Fresh, Rng));
    }
  }
  outs() << '\n';
  return Error::success();
}

} // namespace ptrfuzz
