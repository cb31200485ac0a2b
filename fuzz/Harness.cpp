#include "fuzz/Harness.h"
#include "ir/ProgramFile.h"
#include "oracle/Meter.h"
#include "subject/Catalog.h"
#include "subject/llc/BackEnd.h"
#include "triage/identify/Examine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <atomic>

using namespace llvm;

namespace ptrfuzz {

/// The work of the oracle so far, in a Schedule's units. The weights here and
/// below are a least-squares fit to CPU time in a campaign on all subjects.
static double oracleCost() {
  const Meter &Now = meter();
  return (0.13 * Now.Steps) + (17.0 * Now.Runs) + (0.35 * Now.SolverUnits);
}

/// LLVM counts no work of its own, so it is told from the size of the program.
static double subjectCost(const Evaluation &E) {
  constexpr double Overhead = 200;
  const double Weight = StringRef(E.Under->name()).contains("polly") ? 60 : 6;
  const unsigned After =
      E.TheAnswer->Owner ? E.TheAnswer->Owner->getInstructionCount() : 0;
  return Overhead + (Weight * (E.Entry->getInstructionCount() + After));
}

Settings fuzzingSettings() {
  Settings Chosen;
  Chosen.SolverRation = 500;
  Chosen.Judging.SolverBudget = 50'000;
  Chosen.Judging.Unroll = 2;
  Chosen.Judging.Inputs = 20;
  Chosen.Judging.MaxSteps = 200'000;
  Chosen.Allowed.Seconds = 10;
  return Chosen;
}

Expected<std::vector<std::unique_ptr<Subject>>>
subjectsFor(const Settings &Chosen, ArrayRef<const Shape *> Shapes,
            std::vector<StringRef> *Lacking) {
  auto Subjects = createFuzzingSubjects(Chosen.subjects());
  if (!Subjects || !Chosen.Subjects.All)
    return Subjects;
  for (const KnownSubject &Row : knownSubjects())
    if (Lacking && Row.Weight &&
        none_of(*Subjects, [&](auto &S) { return S->name() == Row.Name; }))
      Lacking->push_back(Row.Name);
  erase_if(*Subjects, [&](const std::unique_ptr<Subject> &S) {
    return !Shapes.empty() &&
           none_of(shapesFor(S->name()),
                   [&](const Shape *Own) { return is_contained(Shapes, Own); });
  });
  if (Subjects->empty())
    return createStringError("this opt lacks every subject of that --shape");
  return Subjects;
}

void addBackEnds(const Settings &Chosen, ArrayRef<const Shape *> Shapes,
                 const ReferenceOptions &Against,
                 std::vector<std::unique_ptr<Subject>> &Subjects,
                 std::vector<std::string> *Lacking) {
  const SubjectOptions Given = Chosen.subjects();
  if (!Given.All || !Shapes.empty())
    return;
  for (const KnownBackEnd &Row : BackEndsOfAll) {
    auto Made = createBackEnd({.BackEnds = {Row.Target.str()},
                               .LLVMFlags = Given.LLVMFlags,
                               .Opt = Given.Opt,
                               .Allowed = Given.Allowed});
    const std::string Why = toString(
        Made ? Reference::create((*Made)->options(), Against).takeError()
             : Made.takeError());
    if (Why.empty())
      Subjects.push_back(std::move(*Made));
    else if (Lacking)
      Lacking->push_back(
          ("llc-" + Row.Target + ": " + StringRef(Why).split('\n').first)
              .str());
  }
}

bool isBackEnd(const Subject &S) { return S.name().starts_with("llc-"); }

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

std::string TestCase::text() const {
  return Origin.Text.empty() ? printProgram(*Slices[0].Owner) : Origin.Text;
}

static Settings thorough(Settings Chosen) {
  const Settings OfFuzz = fuzzingSettings();
  auto Raise = [&](auto Field) {
    if (Chosen.Judging.*Field == OfFuzz.Judging.*Field)
      Chosen.Judging.*Field = OracleOptions().*Field;
  };
  for (const auto Field : {&OracleOptions::SolverBudget, &OracleOptions::Unroll,
                           &OracleOptions::Inputs})
    Raise(Field);
  Raise(&OracleOptions::MaxSteps);
  if (Chosen.SolverRation == OfFuzz.SolverRation)
    Chosen.SolverRation = 0;
  return Chosen;
}

Harness::Harness(const Settings &Chosen,
                 ArrayRef<std::unique_ptr<Subject>> Subjects, References Others,
                 KnownBugs Known, WorkFolder &Work, Listener Send)
    : Bugs(std::move(Known)), Chosen(Chosen), Subjects(Subjects),
      TheEngine(Chosen, std::move(Others)), Work(Work), Send(std::move(Send)) {
  KnownFeatures = OwnFeatures;
  for (const std::unique_ptr<Subject> &S : Subjects)
    Aims.push_back(shapesFor(S->name()));
  TheEngine.AsksAgainAlone = false;
  TheEngine.OnPhase = std::bind_front(&Harness::enter, this);
}

size_t Harness::indexOf(const Subject &S) const {
  return std::ranges::find(Subjects, &S, &std::unique_ptr<Subject>::get) -
         Subjects.begin();
}

void Harness::enter(Phase P, const Subject &S) {
  Time.book(P == Phase::Oracle      ? Profile::Subjects
            : P == Phase::Comparing ? Profile::Interpreter
                                    : Profile::Other);
  if (OnActivity)
    OnActivity({P, indexOf(S)});
  Time.book(Profile::Other);
}

bool Harness::isRepeat(StringRef Text) {
  const uint64_t Hash = xxh3_64bits(Text);
  return std::exchange(Seen[Hash % Seen.size()], Hash) == Hash;
}

TestCase Harness::load(ProgramStarted Origin, LLVMContext &Context) {
  TestCase Case{std::move(Origin)};
  const std::string &Text = Case.Origin.Text;
  const Shape *Form = findShape(Case.Origin.Shape);
  Time.book(Profile::Other);
  if (Form && Text.empty()) {
    Random Rng(Case.Origin.Seed);
    Case.Slices.push_back(
        Program::entered(generate(*Form, Rng, Context, Case.Origin.Liked)));
    Time.book(Profile::Generator);
  } else if (const auto M =
                 json::isUTF8(Text)
                     ? expectedToOptional(parseProgram(Text, "", Context))
                     : std::nullopt) {
    Form = originOf(**M);
    const bool Whole = all_of(Subjects, [](const std::unique_ptr<Subject> &S) {
      return S->options().isInterprocedural();
    });
    if (Form && Form->HasCallees && mainEntry(**M))
      Case.Slices.push_back(Program::copy(*mainEntry(**M)));
    else if (Whole)
      for (const Function *F : entriesFor(**M, Subjects[0]->options()))
        Case.Slices.push_back(Program::inContext(*F));
    else
      for (const Function *F : definedFunctions(**M))
        Case.Slices.push_back(Program::slice(*F));
    Case.Origin.Shape = Form ? Form->Name : "";
    Time.book(Profile::Parser);
  }

  for (auto [S, Own] : zip(Subjects, Aims))
    if (!Chosen.Subjects.All ||
        (!isBackEnd(*S) && (!Form || is_contained(Own, Form))))
      Case.Subjects.push_back(S.get());
  adapt(Case);
  return Case;
}

TestCase Harness::load(std::unique_ptr<Module> M, Subject &S) {
  const Shape *Form = originOf(*M);
  TestCase Case{
      {.Shape = Form ? Form->Name.str() : "", .Text = printProgram(*M)}};
  Case.Slices.push_back(Program::entered(std::move(M)));
  Case.Subjects = {&S};
  adapt(Case);
  Time.book(Profile::Generator);
  return Case;
}

void Harness::adapt(TestCase &Case) {
  for (const Program &P : Case.Slices)
    for (const std::string &Name : TheEngine.adapt(*P.Owner, Case.Subjects))
      if (Announced.insert(Name).second)
        Send(ConstructDropped{Name});
}

Batch Harness::askAhead(std::vector<TestCase> &Cases, bool &Hung) {
  Batch Ahead;
  for (const TestCase &Case : Cases)
    for (const Program &P : Case.Slices)
      Ahead.request(P, Case.Subjects);
  const Function *Hanging =
      Ahead.run([&](const Subject &S) { Send(ToolOverdue{S.name()}); },
                Screen ? &TheEngine.Others : nullptr);
  Time.book(Profile::Subjects);
  Hung = Hanging;
  if (!Hung)
    Send(ToolOverdue());
  for (TestCase &Case : Cases)
    if (any_of(Case.Slices,
               [&](const Program &P) { return &P.entry() == Hanging; }))
      std::swap(Case, Cases.front());
  return Ahead;
}

Priority Harness::prioritize(const TestCase &Case, const Evaluation &E,
                             TestResult &Result) {
  CostBefore = oracleCost();
  const uint64_t Salt = xxh3_64bits(E.Under->name());
  auto Note = [&](uint64_t Feature) {
    Result.Features.push_back(mix(Salt, Feature));
    Result.Novel |=
        !std::atomic_ref(KnownFeatures[Result.Features.back() % FeatureSlots])
             .exchange(1);
  };
  Note(static_cast<uint64_t>(E.TheAnswer->What));
  for_each(E.TheAnswer->Features, Note);

  if (E.TheAnswer->WithTwin != Agreement::Unknown) {
    const bool Differ = E.TheAnswer->WithTwin == Agreement::Different;
    Send(BuildsCompared{indexOf(*E.Under),
                        Differ ? printProgram(*Case.Slices[0].Owner) : ""});
  }
  if ((Screen && !Screen(Case, E)) || Case.How == TestCase::Mode::Features)
    return Priority::None;
  auto IsAimed = [Form = findShape(Case.Origin.Shape)](const auto &Shapes) {
    return is_contained(Shapes, Form);
  };
  if (TheEngine.Chosen.SolverRation && !IsAimed(Aims[indexOf(*E.Under)]) &&
      any_of(Aims, IsAimed))
    return Priority::Glance;
  return Priority::Usual;
}

/// Whether the subject fails so on the program when it is given no other.
static bool showsAlone(const Failure &F, const Evaluation &E) {
  Engine Replay({.Judging = {.Inputs = 0, .SolverBudget = 0}});
  Replay.Suggested = {F.Found->Replay};
  return any_of(Replay.evaluate(*E.Entry, *E.Under).failures(),
                [&](const Failure &Again) { return Again.Cause == F.Cause; });
}

Error Harness::saveFinding(const Record &R, const Failure &F,
                           const std::string &Text, const Evaluation &Judged) {
  if (Divert) {
    Divert(WorkFolder::Shelf::Findings, R, Text);
    return Error::success();
  }
  // A crash is told by its stack, which no reduction changes.
  const bool HasStack = F.Cause == "crash" && !F.Place.empty();
  const bool Listed = (Reduces || HasStack) && Bugs.mayKnow(R);
  const bool Examined = HasStack || (Reduces && Bugs.affords(R, Text));
  if ((Examined || !Listed) && Judged.TheAnswer->InCompany &&
      !showsAlone(F, Judged))
    return Error::success();
  // One that only passes for known is not kept, or triage could find a new bug
  // in a run that has passed.
  std::string Path;
  if (Examined || !Listed)
    if (Error E =
            Work.save(WorkFolder::Shelf::Findings, R, Text).moveInto(Path))
      return E;
  // It is safe by now, whatever the reduction does to this process.
  Send(FindingMade{R.Kind, Path, Listed, Examined});
  if (!Examined)
    return Error::success();

  Deduplicator::Outcome Seen;
  if (HasStack) {
    const std::string Signature = crashSignature(F.Place).text();
    (Bugs.lists().find(Signature, R) ? Seen.Known : Seen.New) = {Signature};
  } else {
    enter(Phase::Reducing, *Judged.Under);
    Seen = Bugs.look(R, Text);
    Time.book(Profile::Reducer);
  }
  // The examples of a loud bug must not crowd out the first of another.
  if (Seen.Reduced || HasStack) {
    std::vector<std::string> Texts = Seen.New;
    append_range(Texts, Seen.Known);
    if (Error E = Work.keepFirst(Texts, R, Text).moveInto(Path))
      return E;
  }
  if (const StringRef Id = sys::path::filename(Path);
      Seen.Reduced && Id.ends_with(contentName(Text).substr(0, 8)) &&
      !expectedToOptional(Work.loadExamination(Id)).value_or(std::nullopt))
    if (Error E = Work.saveExamination(Id, *Seen.Reduced))
      return E;
  Send(BugsNamed{Seen.New, Seen.Known, Path});
  return Error::success();
}

Error Harness::saveDisagreement(Record R, const Judgement &J,
                                const std::string &Text) {
  R.Kind.Cause = "disagreement";
  R.Result = nameOf(J.Result);
  R.Detail = J.Disagreement;
  if (Divert) {
    Divert(WorkFolder::Shelf::Internal, R, Text);
    return Error::success();
  }
  Expected<std::string> Path = Work.save(WorkFolder::Shelf::Internal, R, Text);
  if (Path)
    Send(OracleDisagreed{J.Disagreement, *Path});
  return Path.takeError();
}

Error Harness::report(const Program &P, const Evaluation &E,
                      TestResult &Result) {
  const Judgement &J = E.Judged;
  const Answer &A = *E.TheAnswer;
  Time.book(Profile::Interpreter);
  Time.rebook(Profile::Interpreter, Profile::Solver, J.SolverSeconds);
  if (A.What == Answer::Kind::Broken)
    return createStringError(E.Breakdown);
  if (E.Effort == Priority::None)
    return Error::success();
  Send(AnswerJudged{
      indexOf(*E.Under), J.Result, E.Old,
      A.What == Answer::Kind::Unreadable ? A.Problem : "",
      static_cast<uint64_t>(subjectCost(E) + oracleCost() - CostBefore)});
  Bugs.earn(E.Under->name());
  // What the reference does too earns no feature, or the corpus would fill with
  // it.
  if (E.Old)
    return Error::success();
  const uint64_t Salt = xxh3_64bits(E.Under->name());
  Result.OfVerdicts.push_back(mix(Salt, xxh3_64bits(nameOf(J.Result))));
  if (J.Result > Verdict::Unsound && J.Disagreement.empty())
    return Error::success();

  Record Blank = recordFor(*E.Under, TheEngine.Chosen, functionName(*E.Entry));
  Blank.Baseline = Bugs.lists().Options.Baseline;
  const std::string Text = printProgram(*P.Owner);
  for (const Failure &F : E.failures()) {
    Record R = Blank;
    R.setFailure(F);
    Result.OfVerdicts.push_back(
        mix(Salt, xxh3_64bits(F.Cause + R.Kind.Traits)));
    // Triage can tell whether it is old, once the reference works again.
    if (Error Problem =
            E.Breakdown.empty()
                ? saveFinding(R, F, Text, E)
                : Work.keep(WorkFolder::Shelf::Findings, R, Text).takeError())
      return Problem;
  }
  if (!E.Breakdown.empty())
    return createStringError(E.Breakdown);
  return J.Disagreement.empty() ? Error::success()
                                : saveDisagreement(Blank, J, Text);
}

Expected<TestResult> Harness::test(const TestCase &Case, const Batch &Ahead) {
  TestResult Result;
  std::string Problem;
  TheEngine.Chosen =
      Case.How == TestCase::Mode::Thorough ? thorough(Chosen) : Chosen;
  TheEngine.Prioritize = [&](const Evaluation &E) {
    return Problem.empty() ? prioritize(Case, E, Result) : Priority::None;
  };
  for (auto [Index, P] : enumerate(Case.Slices)) {
    ProgramStarted Started = Case.Origin;
    Started.Entry = Index;
    Started.Counts = Index == 0 && Case.How != TestCase::Mode::Features;
    Send(Started);
    TheEngine.OnEvaluation = [&, &P = P](const Evaluation &E) {
      if (Problem.empty())
        Problem = toString(report(P, E, Result));
    };
    TheEngine.evaluate(P, Case.Subjects, Ahead);
    if (!Problem.empty())
      return createStringError(Problem);
  }
  Send(ProgramEnded());
  if (OnActivity)
    OnActivity({});
  return Result;
}

} // namespace ptrfuzz
