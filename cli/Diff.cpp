#include "cli/Command.h"
#include "engine/files/Differ.h"
#include "fuzz/Mutator.h"
#include "ir/ProgramFolder.h"
#include "store/Stats.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

/// What --opt takes for the LLVM that ptrfuzz is linked with.
static constexpr StringLiteral Linked = "linked";

static std::vector<const json::Object *> entriesOf(const json::Object &Result,
                                                   StringRef Key) {
  std::vector<const json::Object *> Entries;
  if (const json::Array *List = Result.getArray(Key))
    for (const json::Value &Entry : *List)
      Entries.push_back(Entry.getAsObject());
  return Entries;
}

static void printFinding(raw_ostream &OS, const json::Object &Entry) {
  OS << textOf(Entry, "side") << ": " << textOf(Entry, "verdict");
  if (Entry.get("detail"))
    OS << " (" << textOf(Entry, "detail") << ')';
  if (Entry.get("other"))
    OS << ", and " << textOf(Entry, "other") << " could not be tried";
  OS << '\n';
  Finding F;
  json::Path::Root Root;
  if (Entry.get("finding") && fromJSON(*Entry.get("finding"), F, Root))
    print(OS, F, /*Indent=*/4);
}

static void printFixed(raw_ostream &OS, const json::Object &Entry) {
  const json::Object *Found = Entry.getObject("finding");
  OS << textOf(Entry, "side") << ": no longer "
     << (Found ? textOf(*Found, "cause") : "a crash") << ": "
     << (Found ? textOf(*Found, "claim") : textOf(Entry, "detail")) << '\n';
}

static void printChange(raw_ostream &OS, const json::Object &Entry) {
  OS << formatv("{0}: {1} {2}: {3}: {4} -> {5}\n", textOf(Entry, "side"),
                textOf(Entry, "kind"), textOf(Entry, "change"),
                textOf(Entry, "about"), textOf(Entry, "before"),
                textOf(Entry, "after"));
}

static void printContradiction(raw_ostream &OS, const json::Object &Entry) {
  OS << textOf(Entry, "about") << '\n';
  for (const json::Object *Reply : entriesOf(Entry, "answers")) {
    StringRef Judged = textOf(*Reply, "verdict");
    OS << formatv("    {0} says {1}: {2}\n", textOf(*Reply, "side"),
                  textOf(*Reply, "answer"),
                  Judged == nameOf(Verdict::Unsound) ? "wrong" : Judged);
    std::vector<Finding> Findings;
    json::Path::Root Root;
    if (Reply->get("findings") &&
        fromJSON(*Reply->get("findings"), Findings, Root))
      for (const Finding &F : Findings)
        print(OS, F, /*Indent=*/6);
  }
  if (Entry.getArray("wrong")->empty())
    OS << "    the oracle cannot tell who is wrong: the two may never both "
          "run\n";
}

namespace {

struct Section {
  StringRef Key;
  StringRef Title;
  void (*Print)(raw_ostream &, const json::Object &);
  bool ShownIfEmpty = true;
  uint64_t Count = 0;
  std::string Text;
};

class DiffCommand : public Command, CheckListener {
  DiffRequest Request;
  std::vector<std::string> Builds;
  std::vector<std::string> AAPipelines;
  bool JSON = false;
  bool Strict = false;

  /// For each subject, the counts of each side.
  MapVector<std::string, std::vector<VerdictCounts>, StringMap<unsigned>> Table;
  std::vector<Section> Sections = {
      {"newly_unsound", "Newly unsound", printFinding},
      {"fixed", "Fixed", printFixed},
      {"precision", "Changed in precision", printChange},
      {"contradictions", "Contradictions", printContradiction, false},
      {"undecided", "Not comparable", printFinding, false}};
  Dropped Gone;
  bool Failed = false;
  bool BadInput = false;

  std::vector<FlagGroup> flags() override {
    std::vector<Flag> Common = Request.Chosen.subjectFlags();
    erase_if(Common, [](const Flag &F) {
      return F.Name == "opt" || F.Name == "aa-pipeline";
    });
    return {
        {"sides (repeat one of these; the first is the baseline)",
         {Flag::list("opt", "PATH", Builds,
                     "a build's opt, or `linked` for ptrfuzz's own LLVM"),
          Flag::list("aa-pipeline", "LIST", AAPipelines,
                     "the alias analyses, written as for opt")}},
        {"options",
         {Flag::number("count", Request.Count, "programs to generate"),
          Flag::number("seed", Request.Seed, "the seed of the first of them"),
          shapeFlag(Request.Shapes),
          Flag::toggle("json", JSON, "print a JSON object for each comparison"),
          Flag::toggle("strict", Strict,
                       "also fail on unknown and unsupported"),
          maxFileSizeFlag(Request.MaxFileMegabytes)}},
        {"SUBJECT (default: --analysis laa --analysis aa --passes gvn)",
         Common},
        {"oracle and limits", Request.Chosen.oracleFlags()}};
  }

  Error chooseSides() {
    bool ByBuild = Builds.size() > 1;
    if (ByBuild == (AAPipelines.size() > 1))
      return createStringError("diff needs two or more of --opt, or two or "
                               "more of --aa-pipeline, but not of both");
    SubjectOptions Common = Request.Chosen.subjects();
    if (!Common.BackEnds.empty())
      return createStringError("diff cannot compare the code of --llc");
    if (Common.empty()) {
      Common.Analyses = {"laa", "aa"};
      Common.Pipelines = {"gvn"};
    }
    for (auto [Index, Name] : enumerate(ByBuild ? Builds : AAPipelines)) {
      SubjectOptions Own = Common;
      if (!Builds.empty() && Builds[ByBuild ? Index : 0] != Linked)
        Own.Opt = Builds[ByBuild ? Index : 0];
      if (!AAPipelines.empty())
        Own.AAPipeline = AAPipelines[ByBuild ? 0 : Index];
      if (Name.empty())
        return createStringError("a side's name is empty");
      Request.Sides.push_back({Name, Own});
    }
    return Error::success();
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Paths) override {
    if (Error E = chooseSides())
      return E;
    if (!Request.Count && (Request.Seed || !Request.Shapes.empty()))
      return createStringError("--seed and --shape need --count");
    if (!Request.Count && Paths.empty())
      return createStringError("diff needs a file, a folder or --count");
    if (Request.Shapes.empty())
      append_range(Request.Shapes, make_pointer_range(allShapes()));
    for (const std::string &Path : Paths)
      append_range(Request.Files,
                   listProgramFiles(
                       Path, [&](Error E) { onBadInput(std::move(E)); },
                       printWarning, /*WithSources=*/false));
    if (Error E = diffPrograms(Request, *this, errs()))
      return E;
    if (!Table.empty())
      printReport();
    if (Failed)
      return ExitStatus::Found;
    return BadInput ? ExitStatus::BadInput : ExitStatus::Success;
  }

  void onBadInput(Error E) override {
    BadInput = true;
    printError(std::move(E));
  }

  void onResult(const json::Object &Result) override {
    std::string Title =
        formatv("{0}: @{1}: {2}: ", textOf(Result, "file"),
                textOf(Result, "function"), textOf(Result, "subject"));
    std::vector<const json::Object *> Sides = entriesOf(Result, "sides");
    for (const json::Object *Side : Sides) {
      for (Verdict V : AllVerdicts)
        Failed |= V <= (Strict ? Verdict::Unsupported : Verdict::Unsound) &&
                  nameOf(V) == textOf(*Side, "verdict");
      if (!Side->get("disagreement"))
        continue;
      Failed |= Strict;
      printError(createStringError(
          Title +
          "BUG IN PTRFUZZ, please report it with this input: the solver and "
          "the interpreter disagree: " +
          textOf(*Side, "disagreement")));
    }
    if (JSON) {
      outs() << json::Value(json::Object(Result)) << '\n';
      outs().flush();
      return;
    }

    for (const std::string &Name : stringsOf(Result, "dropped"))
      Gone.insert(Name);
    std::vector<VerdictCounts> &Rows = Table[textOf(Result, "subject").str()];
    Rows.resize(Sides.size());
    for (auto [Row, Side] : zip(Rows, Sides))
      ++Row[textOf(*Side, "verdict").str()];
    for (Section &S : Sections)
      for (const json::Object *Entry : entriesOf(Result, S.Key)) {
        ++S.Count;
        raw_string_ostream OS(S.Text);
        S.Print(OS << "  " << Title, *Entry);
      }
  }

  void printReport() const {
    size_t SubjectWidth = StringRef("subject").size();
    size_t SideWidth = StringRef("side").size();
    for (const std::string &Name : make_first_range(Table))
      SubjectWidth = std::max(SubjectWidth, Name.size());
    for (const DiffSide &Side : Request.Sides)
      SideWidth = std::max(SideWidth, Side.Name.size());
    auto PrintRow = [&](StringRef Subject, StringRef Side, auto Cell) {
      outs() << left_justify(Subject, SubjectWidth + 2)
             << left_justify(Side, SideWidth);
      for (Verdict V : AllVerdicts)
        outs() << right_justify(Cell(nameOf(V).str()), nameOf(V).size() + 2);
      outs() << '\n';
    };
    PrintRow("subject", "side", [](std::string Name) { return Name; });
    for (const auto &[Subject, Rows] : Table)
      for (auto [Side, Row] : zip(Request.Sides, Rows))
        PrintRow(Subject, Side.Name, [&](const std::string &Name) {
          return Row.contains(Name) ? utostr(Row.at(Name)) : "0";
        });

    outs() << "\nThe baseline is " << Request.Sides[0].Name << ".\n";
    printDropped(outs(), Gone);
    for (const Section &S : Sections)
      if (S.Count || S.ShownIfEmpty)
        outs() << '\n' << S.Title << ": " << S.Count << '\n' << S.Text;
  }
};

} // namespace

std::unique_ptr<Command> createDiffCommand() {
  return std::make_unique<DiffCommand>();
}

} // namespace ptrfuzz
