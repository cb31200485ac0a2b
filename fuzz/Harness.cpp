#include "fuzz/Harness.h"
#include "oracle/Meter.h"
#include "store/ProgramFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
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
                 std::unique_ptr<Baseline> Old, KnownBugs Known,
                 WorkFolder &Work, Listener Tell)
    : Chosen(Chosen), Subjects(std::move(Subjects)), Old(std::move(Old)),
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
  std::string Path;
  if (Error E = Work.save(WorkFolder::Shelf::Findings, R, Text).moveInto(Path))
    return E;
  const bool Reduce = Bugs.affords(R, Text);
  // It is safe by now, whatever the reduction does to this process.
  json::Object Message =
      phaseMessage(Reduce ? Phase::Reducing : Phase::Preparing);
  Message["finding"] = toJSON(R.Kind);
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

Error Harness::save(const Judgement &J, Record R, const std::string &Text) {
  R.Result = nameOf(J.Result);
  R.Detail = J.Detail;
  if (J.Result == Verdict::Crash)
    if (Error E = saveFinding(R, Text))
      return E;
  for (const Finding &F : J.Findings) {
    R.Kind.Cause = F.Cause;
    R.Kind.Traits = F.Traits;
    R.Violation = F;
    if (Error E = saveFinding(R, Text))
      return E;
  }
  if (J.Disagreement.empty())
    return Error::success();

  R.Kind = {R.Kind.Subject, "disagreement"};
  R.Detail = J.Disagreement;
  R.Violation.reset();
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
                                       LLVMContext &Context) const {
  std::unique_ptr<Module> M;
  if (json::isUTF8(Text))
    M = expectedToOptional(parseProgram(Text, "", Context)).value_or(nullptr);
  if (!M)
    return M;
  Subjects.front()->adapt(*M);
  if (Old)
    Old->adapt(*M);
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

void Harness::prepare(ArrayRef<std::string> Texts) {
  Ahead.reset();
  Ahead = batchOf(Texts, /*Scheduled=*/Plan);
}

void Harness::prepareEntries(ArrayRef<std::string> Texts) {
  Entries.reset();
  if (batchSizeOf(Subjects) > 1)
    Entries = batchOf(Texts, /*Scheduled=*/false);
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
  Made->run();
  Time.book(Timesheet::Subjects);
  return Made;
}

Error Harness::judgeOne(const Subject &S, const Exchange &Now,
                        const Function &F, const std::string &Text,
                        std::vector<uint64_t> &Features) {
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
  Tell(json::Object{{"verdict", nameOf(J.Result)}});
  Bugs.earn(S.name());
  bool Failed = J.Result <= Verdict::Unsound;
  // The variants of a loud bug have many features, and teach nothing.
  if (Failed)
    Yield = 0;
  if (Failed && Old)
    Tell(phaseMessage(Phase::Preparing));
  // What the baseline does too earns no feature, or the corpus would fill with
  // it.
  if (Failed && Old && Old->shares(S, *Now.Program, J)) {
    Tell(json::Object{{"in_baseline", true}});
    return Error::success();
  }
  uint64_t Salt = xxh3_64bits(S.name());
  Features.push_back(mix(Salt, xxh3_64bits(nameOf(J.Result))));
  for (const Finding &Found : J.Findings)
    Features.push_back(mix(Salt, xxh3_64bits(Found.Cause + Found.Traits)));
  if (!Failed && J.Disagreement.empty())
    return Error::success();

  Record R = recordFor(S, Chosen, functionName(F));
  if (J.Result == Verdict::Crash) {
    R.Kind.Cause = Now.Said.What == Answer::Kind::Died ? causeOf(Now.Said.Death)
                                                       : "invalid-ir";
    R.Kind.Traits = Now.Said.Stack.empty()
                        ? json::fixUTF8(StringRef(J.Detail).split('\n').first)
                        : join(Now.Said.Stack, ", ");
  }
  bool Adapted = Old || Chosen.Subjects.runsTools();
  return save(J, std::move(R), Adapted ? printProgram(*Now.Owner) : Text);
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
      Tell(phaseMessage(Phase::Oracle));
      Yield = Blind ? 0 : noteFeatures(*S, Now.Said);
      if (!Judge)
        continue;
      TheOracle.Promising = Yield > 0;
      setEffort(*M, *S);
      const double Before = oracleCost();
      if (Error E = judgeOne(*S, Now, *F, Text, Features))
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
