#include "fuzz/Harness.h"
#include "oracle/Meter.h"
#include "store/ProgramFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ptrfuzz {

/// A bug's first example is worth this many features. Where bugs have been,
/// more are likely, while most new features are only new ways to write an
/// address.
static constexpr double BugYield = 2000;

/// The work of the oracle so far, in an Outlay's units. The weights here and
/// below are a least-squares fit to CPU time in a campaign on all subjects.
static double oracleCost() {
  const Meter &Now = meter();
  return (0.13 * Now.Steps) + (17.0 * Now.Runs) + (0.35 * Now.SolverUnits);
}

/// LLVM counts no work of its own, so it is told from the size of the program.
static double subjectCost(const Subject &S, const Exchange &Now) {
  constexpr double Overhead = 200;
  const double Weight = StringRef(S.name()).contains("polly") ? 60 : 6;
  const unsigned After =
      Now.Said.Owner ? Now.Said.Owner->getInstructionCount() : 0;
  return Overhead + (Weight * (Now.Program->getInstructionCount() + After));
}

Settings fuzzingSettings() {
  Settings Chosen;
  Chosen.Judging.SolverRation = 2'000;
  Chosen.Judging.SolverBudget = 50'000;
  Chosen.Judging.Unroll = 2;
  Chosen.Judging.Inputs = 32;
  Chosen.Judging.MaxSteps = 200'000;
  Chosen.Allowed.Seconds = 10;
  return Chosen;
}

std::vector<const Shape *>
shapesForAll(ArrayRef<std::unique_ptr<Subject>> Subjects) {
  // Each subject gets the same share, however many shapes it has.
  constexpr size_t Share = 30;
  std::vector<const Shape *> Shapes;
  for (const std::unique_ptr<Subject> &S : Subjects) {
    std::vector<const Shape *> Own = shapesFor(S->name());
    Shapes.insert(Shapes.end(), Share / 2, Own.front());
    for (size_t I = 0; I < std::max(Share, Own.size()); ++I)
      Shapes.push_back(Own[I % Own.size()]);
  }
  return Shapes;
}

Harness::Harness(const Settings &Chosen,
                 std::vector<std::unique_ptr<Subject>> Subjects,
                 References Others, KnownBugs Known, WorkFolder &Work,
                 Listener Tell)
    : Chosen(Chosen), Subjects(std::move(Subjects)), Others(std::move(Others)),
      Bugs(std::move(Known)), Work(Work), Tell(std::move(Tell)),
      TheOracle(Chosen.Judging), Seen(1 << 20) {}

bool Harness::wasSeen(StringRef Text) const {
  uint64_t Hash = xxh3_64bits(Text);
  return Seen[Hash % Seen.size()] == Hash;
}

Error Harness::saveFinding(const Record &R, const std::string &Text) {
  if (Divert) {
    Divert(WorkFolder::Shelf::Findings, R, Text);
    return Error::success();
  }
  const bool Listed = Bugs.mayKnow(R);
  const bool Reduce = Bugs.affords(R, Text);
  // One that only passes for known is not kept, or triage could find a new bug
  // in a run that has passed.
  std::string Path;
  if (Reduce || !Listed)
    if (Error E =
            Work.save(WorkFolder::Shelf::Findings, R, Text).moveInto(Path))
      return E;
  // It is safe by now, whatever the reduction does to this process.
  json::Object Message =
      phaseMessage(Reduce ? Phase::Reducing : Phase::Preparing);
  Message["finding"] = toJSON(R.Kind);
  Message["listed"] = Listed;
  Message["path"] = json::fixUTF8(Path);
  Tell(std::move(Message));
  if (!Reduce)
    return Error::success();

  Time.book(Timesheet::Other);
  Recognizer::Outcome Seen = Bugs.look(R, Text);
  Time.book(Timesheet::Reducer);
  // The examples of a loud bug must not crowd out the first of another.
  if (Seen.Reduced) {
    std::vector<std::string> Texts = Seen.New;
    append_range(Texts, Seen.Known);
    if (Error E = Work.keepFirst(Texts, R, Text).moveInto(Path))
      return E;
    StringRef Id = sys::path::filename(Path);
    if (!expectedToOptional(Work.loadExamination(Id)).value_or(std::nullopt) &&
        Id.ends_with(contentName(Text).substr(0, 8))) {
      if (Error E = Work.saveExamination(Id, *Seen.Reduced))
        return E;
      Yield += BugYield;
    }
  }
  Tell(json::Object{
      {"new", Seen.New}, {"known", Seen.Known}, {"path", json::fixUTF8(Path)}});
  return Error::success();
}

/// One for each failure in \p J. \p R has the rest.
static std::vector<Record> recordsOf(const Judgement &J, Record R) {
  R.Result = nameOf(J.Result);
  R.Detail = J.Detail;
  if (J.Result == Verdict::Crash)
    return {R};
  std::vector<Record> All;
  for (const Finding &F : J.Findings) {
    R.Kind.Cause = F.Cause;
    R.Kind.Traits = F.Traits;
    R.Violation = F;
    All.push_back(R);
  }
  return All;
}

Error Harness::keepUndecided(const Judgement &J, const Record &R,
                             const std::string &Text) {
  for (const Record &Each : recordsOf(J, R))
    if (Error E =
            Work.keep(WorkFolder::Shelf::Findings, Each, Text).takeError())
      return E;
  return Error::success();
}

Error Harness::save(const Judgement &J, Record R, const std::string &Text) {
  for (const Record &Each : recordsOf(J, R))
    if (Error E = saveFinding(Each, Text))
      return E;
  if (J.Disagreement.empty())
    return Error::success();

  R.Kind = {R.Kind.Subject, "disagreement"};
  R.Result = nameOf(J.Result);
  R.Detail = J.Disagreement;
  if (Divert) {
    Divert(WorkFolder::Shelf::Internal, R, Text);
    return Error::success();
  }
  Expected<std::string> Path = Work.save(WorkFolder::Shelf::Internal, R, Text);
  if (!Path)
    return Path.takeError();
  Tell(json::Object{{"disagreement", json::fixUTF8(J.Disagreement)},
                    {"path", json::fixUTF8(*Path)}});
  return Error::success();
}

std::unique_ptr<Module> Harness::parse(const std::string &Text,
                                       LLVMContext &Context) {
  std::unique_ptr<Module> M;
  if (json::isUTF8(Text))
    M = expectedToOptional(parseProgram(Text, "", Context)).value_or(nullptr);
  if (!M)
    return M;
  for (const Dropped &Gone : {Subjects.front()->adapt(*M), Others.adapt(*M)})
    for (const std::string &Name : Gone)
      if (Announced.insert(Name).second)
        Tell(json::Object{{"dropped", Name}});
  return M;
}

bool Harness::suits(const Module &M, const Subject &S) const {
  return !Chosen.Subjects.All || isAimedAt(M, S.name());
}

Arm Harness::armOf(const Module &M, const Subject &S) const {
  const Shape *Origin = originOf(M);
  return {Origin ? Origin->Name.str() : "other",
          Chosen.Subjects.All ? S.name() : ""};
}

std::map<Arm, double> Harness::armsFor(ArrayRef<const Shape *> Shapes) const {
  std::map<Arm, double> Parts;
  for (const std::unique_ptr<Subject> &S : Subjects) {
    std::vector<const Shape *> Own = shapesFor(S->name());
    for (const Shape *Each : Own)
      if (Chosen.Subjects.All && is_contained(Shapes, Each))
        Parts[{Each->Name.str(), S->name()}] =
            findKnownSubject(S->name())->Weight *
            ((2.0 / Own.size()) + (Each == Own.front()));
  }
  if (Parts.empty())
    for (const Shape *Each : Shapes)
      ++Parts[{Each->Name.str(), ""}];
  return Parts;
}

const Function *Harness::runUntilHang(Batch &Programs) {
  const Function *Hanging = Programs.runUntilHang([&](const Subject &S) {
    Tell(json::Object{{"overdue", true}, {"of", S.name()}});
  });
  Time.book(Timesheet::Subjects);
  if (!Hanging)
    Tell(json::Object{{"overdue", false}});
  return Hanging;
}

void Harness::prepare(std::vector<std::string> &Texts) {
  Ahead.reset();
  Ahead = batchOf(Texts, /*Scheduled=*/Plan);
  const Function *Hanging = runUntilHang(*Ahead);
  if (!Hanging)
    return;
  // The others would keep it waiting, and are soon made again.
  for (const auto &[Text, M] : Ahead->Modules)
    if (M.get() == Hanging->getParent())
      Texts = {Text.str()};
}

void Harness::prepareEntries(ArrayRef<std::string> Texts) {
  Entries.reset();
  if (batchSizeOf(Subjects) == 1)
    return;
  Entries = batchOf(Texts, /*Scheduled=*/false);
  // What a hang leaves unanswered is asked in its turn.
  runUntilHang(*Entries);
}

bool Harness::isDue(const Module &M, StringRef Text, size_t Index) const {
  return Plan->takes(armOf(M, *Subjects[Index]), mix(xxh3_64bits(Text), Index));
}

std::unique_ptr<Batch> Harness::batchOf(ArrayRef<std::string> Texts,
                                        bool Scheduled) {
  Tell(phaseMessage(Phase::Preparing));
  auto Made = std::make_unique<Batch>();
  for (const std::string &Text : Texts) {
    auto [Entry, New] = Made->Modules.try_emplace(Text);
    if (New && !wasSeen(Text))
      Entry->second = parse(Text, Made->Context);
    if (!New || !Entry->second)
      continue;
    const Module &M = *Entry->second;
    for (const Function *F : definedFunctions(M))
      for (auto [Index, S] : enumerate(Subjects))
        if (suits(M, *S) && (!Scheduled || isDue(M, Text, Index)))
          Made->add(*F, *S);
  }
  Time.book(Timesheet::Parser);

  return Made;
}

Expected<bool> Harness::isOld(const Subject &S, const Exchange &Now,
                              Judgement &J) {
  Tell(phaseMessage(Phase::Comparing));
  Expected<Reference *> Other = Others.of(S);
  if (!Other || !*Other)
    return Other ? Expected<bool>(false) : Other.takeError();
  if (J.Result == Verdict::Crash)
    return (*Other)->sharesCrash(*Now.Program, Now.Said);
  // Only where the builds differ on a failure is the oracle asked again. That
  // is rare and suspect, and so worth all its inputs and Z3.
  const SaveAndRestore Options(TheOracle.Options, Chosen.Judging);
  TheOracle.Options.SolverRation = 0;
  if (Error E = (*Other)
                    ->newFindings(TheOracle, *Now.Program, Now.Said, J.Findings)
                    .moveInto(J.Findings))
    return E;
  return J.Findings.empty();
}

Error Harness::judgeOne(size_t Index, const Exchange &Now, const Function &F,
                        std::vector<uint64_t> &Features) {
  const Subject &S = *Subjects[Index];
  // Variants of a pass often do the same.
  const auto Earlier =
      Now.Said.Digest ? Passed.find(Now.Said.Digest) : Passed.end();
  Judgement J = Earlier == Passed.end()
                    ? judge(TheOracle, *Now.Program, Now.Said)
                    : Judgement::of(Earlier->second);
  if (J.Result > Verdict::Unsound &&
      TheOracle.Options.Inputs == Chosen.Judging.Inputs)
    Passed[Now.Said.Digest] = J.Result;
  Time.book(Timesheet::Interpreter);
  Time.rebook(Timesheet::Interpreter, Timesheet::Solver, J.SolverSeconds);
  json::Object Said{{"verdict", nameOf(J.Result)}, {"of", Index}};
  if (Now.Said.What == Answer::Kind::Unreadable)
    Said["unreadable"] = json::fixUTF8(Now.Said.Problem);
  Tell(std::move(Said));
  Bugs.earn(S.name());
  bool Failed = J.Result <= Verdict::Unsound;
  // The variants of a loud bug have many features, and teach nothing.
  if (Failed)
    Yield = 0;
  Record R;
  if (Failed || !J.Disagreement.empty()) {
    R = recordFor(S, Chosen, functionName(F));
    R.Baseline = Bugs.lists().Options.Baseline;
  }
  if (J.Result == Verdict::Crash) {
    R.Kind.Cause = Now.Said.What == Answer::Kind::Died ? causeOf(Now.Said.Death)
                                                       : "invalid-ir";
    R.Kind.Traits = Now.Said.Stack.empty()
                        ? json::fixUTF8(StringRef(J.Detail).split('\n').first)
                        : join(Now.Said.Stack, ", ");
  }
  bool Old = false;
  if (Error E = Failed ? isOld(S, Now, J).moveInto(Old) : Error::success())
    // Triage can tell, once the reference works again.
    return joinErrors(std::move(E),
                      keepUndecided(J, R, printProgram(*Now.Owner)));
  // What the reference does too earns no feature, or the corpus would fill with
  // it.
  if (Old) {
    Tell(json::Object{{"in_baseline", true}, {"overdue", false}});
    return Error::success();
  }

  uint64_t Salt = xxh3_64bits(S.name());
  Features.push_back(mix(Salt, xxh3_64bits(nameOf(J.Result))));
  for (const Finding &Found : J.Findings)
    Features.push_back(mix(Salt, xxh3_64bits(Found.Cause + Found.Traits)));
  if (!Failed && J.Disagreement.empty())
    return Error::success();

  return save(J, std::move(R), printProgram(*Now.Owner));
}

void Harness::remember(StringRef Text) {
  uint64_t Hash = xxh3_64bits(Text);
  Seen[Hash % Seen.size()] = Hash;
}

void Harness::rememberFeatures(ArrayRef<uint64_t> Features) {
  for (uint64_t Feature : Features)
    KnownFeatures.set(Feature % FeatureSpace);
}

/// Returns how many are new.
unsigned Harness::noteFeatures(const Subject &S, const Answer &Said) {
  uint64_t Salt = xxh3_64bits(S.name());
  SubjectFeatures.push_back(mix(Salt, static_cast<uint64_t>(Said.What)));
  unsigned New = 0;
  auto Note = [&](uint64_t Feature) {
    SubjectFeatures.push_back(Feature);
    New += !KnownFeatures.test(Feature % FeatureSpace);
    KnownFeatures.set(Feature % FeatureSpace);
  };
  for (const uint64_t Feature : Said.Features)
    Note(mix(Salt, Feature));
  if (Blocks)
    for (const uint32_t Block : Blocks->take())
      Note(mix(0, Block));
  return New;
}

/// A program that is aimed at another subject gets a glance.
void Harness::setEffort(const Module &M, const Subject &S) {
  TheOracle.Options = Chosen.Judging;
  TheOracle.Account = S.name();
  // Z3 decides an analysis's claims cheaply, and sees wraps that runs miss.
  if (!S.options().Analyses.empty())
    TheOracle.Options.SolverRation =
        SaturatingMultiply(Chosen.Judging.SolverRation, 3U);
  if (Chosen.Judging.SolverRation && !isAimedAt(M, S.name()) &&
      any_of(Subjects,
             [&](const auto &Other) { return isAimedAt(M, Other->name()); })) {
    TheOracle.Options.Inputs = divideCeil(Chosen.Judging.Inputs, 4);
    TheOracle.Options.SolverBudget = 0;
  }
}

Expected<std::vector<uint64_t>> Harness::testSeed(const std::string &Text) {
  constexpr unsigned MaxThorough = 32;
  if (++Seeds > MaxThorough)
    return test(Text, /*Judge=*/true);
  const SaveAndRestore Usual(Chosen.Judging);
  const OracleOptions OfFuzz = fuzzingSettings().Judging;
  const OracleOptions OfCheck;
  auto Raise = [&](auto Field) {
    if (Chosen.Judging.*Field == OfFuzz.*Field)
      Chosen.Judging.*Field = OfCheck.*Field;
  };
  for (const auto Field :
       {&OracleOptions::SolverRation, &OracleOptions::SolverBudget,
        &OracleOptions::Unroll, &OracleOptions::Inputs})
    Raise(Field);
  Raise(&OracleOptions::MaxSteps);
  return test(Text, /*Judge=*/true);
}

Expected<std::vector<uint64_t>> Harness::test(const std::string &Text,
                                              bool Judge, bool Scheduled) {
  std::vector<uint64_t> Features;
  SubjectFeatures.clear();
  Passed.clear();
  if (wasSeen(Text))
    return Features;
  remember(Text);

  // A context never frees its constants and types, so a program that is in no
  // batch gets one of its own.
  std::optional<Batch> Own;
  Batch *Ready =
      Entries && Entries->Modules.contains(Text) ? Entries.get() : Ahead.get();
  Batch &Home = Ready && Ready->Modules.contains(Text) ? *Ready : Own.emplace();
  std::unique_ptr<Module> &M = Home.Modules[Text];
  Time.book(Timesheet::Other);
  if (!M)
    M = parse(Text, Home.Context);
  Time.book(Timesheet::Parser);
  // One feature, since libFuzzer needs something in its corpus to start from.
  if (!M)
    return std::vector<uint64_t>{0};

  Judged += Judge;
  Tell(json::Object{{"program", Text}, {"judged", Judge}});
  std::map<Arm, Outlay> Outlays;
  for (const Function *F : definedFunctions(*M)) {
    for (auto [Index, S] : enumerate(Subjects)) {
      if (!suits(*M, *S))
        continue;
      // The plan has moved on since a batch was made, and the batch stands.
      const bool Batched = !Own && S->batchSize() > 1;
      if (Scheduled && !(Batched ? Home.has(*F, *S) : isDue(*M, Text, Index)))
        continue;
      Tell(json::Object{{"subject", Index}, {"function", functionName(*F)}});
      // The generator and reductions run LLVM's code too.
      if (Blocks)
        Blocks->take();
      Exchange Now = Home.take(*F, *S, [&] {
        Tell(phaseMessage(phaseOf(*S)));
        Time.book(Timesheet::Other);
      });
      Time.book(Timesheet::Subjects);
      if (Error E = Now.Said.checkTool())
        return E;
      Tell(phaseMessage(Phase::Oracle));
      Yield = Blind ? 0 : noteFeatures(*S, Now.Said);
      if (!Judge)
        continue;
      TheOracle.Promising = Yield > 0;
      setEffort(*M, *S);
      const double Before = oracleCost();
      if (Error E = judgeOne(Index, Now, *F, Features))
        return E;
      const Arm On = armOf(*M, *S);
      Outlay &Sum = Outlays.try_emplace(On, Outlay{On}).first->second;
      Sum.Cost += subjectCost(*S, Now) + oracleCost() - Before;
      Sum.Yield += Blind ? 0 : Yield;
    }
    Tell(phaseMessage(Phase::Preparing));
  }
  json::Array Spent;
  for (const Outlay &Each : make_second_range(Outlays)) {
    Spent.push_back(toJSON(Each));
    if (Plan)
      Plan->record(Each);
  }
  Tell(json::Object{
      {"program", ""}, {"outlays", std::move(Spent)}, {"time", Time.take()}});
  if (Blind)
    Features.clear();
  append_range(Features, SubjectFeatures);
  return Features;
}

} // namespace ptrfuzz
