#include "subject/da/Da.h"
#include "ir/Names.h"
#include "subject/da/DependenceMarkers.h"
#include "subject/opt/PrintedLines.h"
#include "subject/opt/Sections.h"
#include "llvm/Analysis/DependenceAnalysis.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz {

/// This keeps the number of claims in line with the size of the function.
static constexpr size_t Window = 48;

using Pair = std::pair<Instruction *, Instruction *>;

/// Each load or store with itself and with each later one, as the printer has
/// them. A pair that is not worth a claim is null.
static void forEachPair(Function &F, function_ref<void(Pair)> Visit) {
  std::vector<Instruction *> All;
  for (Instruction &I : instructions(F))
    if (isa<LoadInst, StoreInst>(I))
      All.push_back(&I);
  for (const size_t First : seq(All.size()))
    for (const size_t Second : seq(First, All.size()))
      // Two reads may overlap whatever is said of them.
      Visit(Second - First <= Window &&
                    (isa<StoreInst>(All[First]) || isa<StoreInst>(All[Second]))
                ? Pair(All[First], All[Second])
                : Pair());
}

static void writeClaims(Answer &A, FunctionAnalysisManager &Analyses) {
  nameValues(*A.Result);
  DependenceInfo &Info = Analyses.getResult<DependenceAnalysis>(*A.Result);
  std::vector<PrintedDependence> All;
  forEachPair(*A.Result, [&](Pair Both) {
    if (!Both.first)
      return;
    PrintedDependence &Said =
        All.emplace_back(PrintedDependence{Both.first, Both.second, "none!"});
    const std::unique_ptr<Dependence> D =
        Info.depends(Both.first, Both.second, /*UnderRuntimeAssumptions=*/true);
    if (!D)
      return;
    Said.Text.clear();
    raw_string_ostream OS(Said.Text);
    D->dump(OS);
    for (const unsigned Outer : seq(D->getLevels() + D->getSameSDLevels()))
      Said.Directions.push_back(
          D->getDirection(Outer + 1, Outer >= D->getLevels()));
  });
  if (Error E = writeDependences(A, All)) {
    A.What = Answer::Kind::Unsupported;
    A.Problem = toString(std::move(E));
  }
}

static bool isLoadOrStore(StringRef Text) {
  Text = Text.ltrim();
  return Text.starts_with("store ") ||
         (Text.starts_with("%") &&
          Text.split(" = ").second.starts_with("load "));
}

// Releases differ in which calls touch memory, so only loads and stores count.
static Error readFunction(Answer &A, ArrayRef<StringRef> Printed) {
  std::vector<std::string> Texts;
  bool Wanted = false;
  for (StringRef Line : Printed.drop_front()) {
    if (Line.consume_front("Src:")) {
      const auto [Source, Sink] = Line.split(" --> Dst:");
      Wanted = isLoadOrStore(Source) && isLoadOrStore(Sink);
      if (Wanted)
        Texts.emplace_back();
    } else if (Wanted && !Line.contains("da analyze - split level")) {
      Line.consume_front("  da analyze - ");
      Texts.back() += Line.str() + '\n';
    }
  }
  std::vector<PrintedDependence> All;
  size_t Count = 0;
  forEachPair(*A.Result, [&](Pair Both) {
    if (Count++ < Texts.size() && Both.first)
      All.push_back({Both.first, Both.second, Texts[Count - 1]});
  });
  if (Count != Texts.size())
    return createStringError("opt did not print each pair of accesses");
  return writeDependences(A, All);
}

static OptRequest print(unsigned) { return {"print<da>"}; }

static void read(MutableArrayRef<Answer> Answers, StringRef Text, unsigned) {
  readSections(Answers, Text, printedFunction, readFunction);
}

static std::vector<OptRequest> consumers(StringRef, const Triple &) {
  return {
      {"loop(loop-interchange)", {"-loop-interchange-threshold=-1000"}},
      {"loop(loop-unroll-and-jam)",
       {"-allow-unroll-and-jam", "-unroll-and-jam-count=2"}},
      {"loop-simplify,loop-fusion", {"-loop-fusion-dependence-analysis=da"}}};
}

static Lines falseAnswer(const Lines &Printed, StringRef, const Finding &Found,
                         const Function &F) {
  const std::vector<const Instruction *> Sites = sitesOf(Found.Faults, F);
  for (const auto [Line, Next] : zip(Printed, drop_begin(Printed))) {
    const auto [Source, Sink] =
        StringRef(Line).split("Src: ").second.split(" --> Dst: ");
    if (Sites.size() == 2 &&
        ((spells(Source, *Sites[0]) && spells(Sink, *Sites[1])) ||
         (spells(Source, *Sites[1]) && spells(Sink, *Sites[0]))))
      return {Line, Next};
  }
  return {};
}

const Analysis DependenceSubject = {
    .Name = "da",
    .Title = "DependenceAnalysis",
    .IsAboutLoops = true,
    .WriteClaims = writeClaims,
    .Print = print,
    .Read = read,
    .Pass = "loop-distribute",
    .Users = "loop-interchange loop-fusion loop-unroll-and-jam",
    .Consumers = consumers,
    .FalseAnswer = falseAnswer};

} // namespace ptrfuzz
