#include "triage/identify/Examine.h"
#include "ir/InputModel.h"
#include "ir/Names.h"
#include "ir/ProgramFile.h"
#include "triage/identify/Blame.h"
#include "triage/identify/Needs.h"
#include "triage/identify/Symptom.h"
#include "triage/reduce/Edits.h"
#include "triage/reduce/PointerUses.h"
#include "triage/reduce/Reducer.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace ptrfuzz::reduce;

namespace ptrfuzz {

/// How often a program loses an access at fault, to show what that was hiding.
static constexpr unsigned MaxPeels = 3;

BugSignature crashSignature(std::vector<std::string> Frames) {
  return {"any", "crash", std::move(Frames)};
}

static BugSignature signatureOf(const WorkItem &S, TestRunner &P) {
  if (S.Seen.Cause == "crash" && !S.Seen.Place.empty())
    return crashSignature(S.Seen.Place);
  BugSignature Signature = {culpritName(P.settings().Subjects),
                            symptomOf(S.Seen.Cause).str(), S.Seen.Place};
  if (!S.Seen.Place.empty())
    return Signature;
  if (!P.settings().Subjects.isPointsTo()) {
    Signature.Needs = needsOf(S, P);
    return Signature;
  }
  // A wrong alias answer comes of a wrong set.
  if (S.Seen.Found)
    Signature.Symptom = symptomOf(cause::PointeeMissed);
  if (const std::optional<TellingUse> Use = tellingUseIn(*S.Owner)) {
    Signature.Needs = {Use->Word};
    // SVF's analyses share the code that reads instructions.
    if (Use->MayBeUnmodelled && P.settings().Subjects.External.empty())
      Signature.Subject = "svf";
  }
  return Signature;
}

static Expected<WorkItem> load(const Record &R, const std::string &Program,
                               LLVMContext &Context) {
  std::unique_ptr<Module> M;
  if (Error E = parseProgram(Program, "program.ll", Context).moveInto(M))
    return E;
  if (const Function *F = findFunction(*M, R.Function))
    return WorkItem::of(*F, R.Violation ? R.Violation->Replay : Witness());
  return createStringError("program.ll defines no @" + R.Function);
}

/// Lets \p P replay the input of \p S, and little more.
static void allowReplay(TestRunner &P, const WorkItem &S) {
  P.MaxSteps = 2 * Proposals(S).Steps + 10'000;
  P.Inputs = S.Seen.Found ? modelOf(S.Input, *S.Entry) : InputModel();
}

static void preferUsualInput(WorkItem &S, TestRunner &P) {
  for (const InputModel Model : modelsWithin(modelOf(S.Input, *S.Entry))) {
    P.Inputs = Model;
    if (P.firstFailing(S, Effort::Solve, sameAs(S, Likeness::Symptom)))
      return;
  }
}

/// A copy of \p Raw with readable names, if it still fails with them.
static WorkItem readable(const WorkItem &Raw, TestRunner &P) {
  WorkItem S = Raw.clone();
  S.Owner->setSourceFileName("");
  for (Function &F : *S.Owner)
    if (!F.isDeclaration())
      giveNames(F, /*All=*/true);
  if (S.Seen.Found && !P.firstFailing(S, Effort::Replay, sameAs(Raw)))
    return Raw.clone();
  return S;
}

static Reproducer writeDown(const WorkItem &S, const TestRunner &P,
                            const Record &First) {
  Record R = First;
  R.Kind.Subject = culpritName(P.settings().Subjects);
  R.setFailure(S.Seen);
  R.Function = functionName(*S.Entry);
  R.SubjectArguments = P.settings().Subjects.arguments();
  // `check` then tries hard, where a campaign would not have.
  Settings Plain;
  Plain.Judging = Plain.Judging.within(P.settings().Judging.inputs());
  Plain.Judging.TryPoison = P.settings().Judging.TryPoison;
  if (!S.Seen.Found)
    Plain.Allowed = P.settings().Allowed;
  R.OracleArguments = Plain.oracleArguments(Settings());
  return {std::move(R), printProgram(*S.Owner)};
}

/// What only decides on which side of its bounds an access strays is no need,
/// nor is a promise that only turns a wrong value into poison.
static bool dropWhatOnlyShows(WorkItem &S, TestRunner &P) {
  return is_contained({"below-low", "above-high", "range-wraps", "new-poison",
                       "promise-broken"},
                      StringRef(S.Seen.Cause)) &&
         shrink(S, P, Effort::Replay, Likeness::Symptom);
}

/// Whether a failure with that signature is shown to be old.
using OldTest = function_ref<bool(const BugSignature &)>;

/// \p Essential gets the origins of the accesses that the failure needs.
static Reduced reduceOne(WorkItem S, TestRunner P, const Record &First,
                         OldTest IsOld, std::vector<uint64_t> &Essential) {
  Essential = S.culprits(S.Seen);
  allowReplay(P, S);
  shrinkInput(S, P);
  const std::string Pipeline = join(P.settings().Subjects.Pipelines, "");
  narrowSubject(S, P);
  std::optional<Reproducer> AsFound;
  auto Finish = [&]() -> Reduced {
    narrowSubject(S, P);
    narrowFlags(S, P);
    const WorkItem Named = readable(S, P);
    auto [What, Text] = writeDown(Named, P, First);
    return {signatureOf(Named, P), std::move(What), std::move(Text),
            Named.Owner->getInstructionCount(), AsFound};
  };
  // While the input stays the same, so does the bug. Other inputs are sought
  // only once nothing else is left in the program.
  for (Effort Level : {Effort::Replay, Effort::Search, Effort::Solve}) {
    if ((!S.Seen.Found || P.settings().Subjects.empty() ||
         P.settings().Subjects.isPointsTo()) &&
        Level != Effort::Replay)
      break;
    if (Level == Effort::Solve && P.settings().Subjects.Analyses.empty() &&
        !Proposals(S).Loops.empty())
      break;
    // Once the program is small, a more usual input may show it.
    if (Level != Effort::Replay && P.Inputs != InputModel())
      preferUsualInput(S, P);
    bool Changed = shrink(S, P, Level);
    if (Changed && Level != Effort::Replay)
      shrink(S, P, Effort::Replay);
    shrinkInput(S, P);
    if (Essential.empty() && Pipeline.find(',') == std::string::npos)
      Essential = S.Origins;
    for (; Changed || Level == Effort::Replay; Changed = true) {
      Reproducer Before = writeDown(readable(S, P), P, First);
      if (!blameHelper(S, P))
        break;
      if (!AsFound)
        AsFound = std::move(Before);
      narrowSubject(S, P);
      shrink(S, P, Effort::Replay);
    }
    if (Level == Effort::Solve || !IsOld(signatureOf(S, P)))
      continue;
    if (Reduced Result = Finish(); IsOld(Result.Signature)) {
      Result.Partial = true;
      if (dropWhatOnlyShows(S, P))
        if (BugSignature Plainer = signatureOf(S, P); IsOld(Plainer))
          Result.Signature = std::move(Plainer);
      return Result;
    }
  }
  Reduced Result = Finish();
  if (dropWhatOnlyShows(S, P))
    Result.Signature = signatureOf(S, P);
  return Result;
}

/// Makes \p R, which is of the linked LLVM, a record of the `opt` of \p Tool.
/// Fails unless that knows all of \p Program, and fails on it in the same way.
static bool moveToOpt(Record &R, const std::string &Program,
                      const TestRunner &Tool) {
  LLVMContext Context;
  WorkItem S;
  Settings Chosen;
  if (errorToBool(load(R, Program, Context).moveInto(S)) ||
      errorToBool(R.settings().moveInto(Chosen)))
    return false;
  S.Seen = {R.Kind.Cause, R.Violation};
  SubjectOptions &Options = Chosen.Subjects;
  Options.Opt = Tool.settings().Subjects.Opt;
  std::optional<TestRunner> P = expectedToOptional(Tool.with(Options));
  if (!P)
    return false;
  const std::string Whole = printProgram(*S.Owner);
  P->adapt(*S.Owner);
  allowReplay(*P, S);
  if (printProgram(*S.Owner) != Whole ||
      !P->firstFailing(S, Effort::Replay, sameAs(S)))
    return false;
  R.setFailure(S.Seen);
  R.SubjectArguments = Options.arguments();
  return true;
}

/// A reduction through an `opt` starts it about a hundred times, and most bugs
/// of a build are in the linked LLVM too. If that has the very failure of \p S,
/// it stands in, and the `opt` of \p Tool only has to confirm the result.
static std::optional<Reduced> reduceInLinked(WorkItem S, const TestRunner &Tool,
                                             const Record &First, OldTest IsOld,
                                             std::vector<uint64_t> &Essential) {
  SubjectOptions Options = Tool.settings().Subjects;
  if (!S.Seen.Found || Options.Opt.empty() || Options.isPointsTo() ||
      !Options.Plugins.empty() || !Options.BackEnds.empty())
    return std::nullopt;
  Options.Opt.clear();
  std::optional<TestRunner> Linked = expectedToOptional(Tool.with(Options));
  if (!Linked || !Linked->firstFailing(S, Effort::Replay, sameAs(S)))
    return std::nullopt;
  Reduced Result =
      reduceOne(std::move(S), std::move(*Linked), First, IsOld, Essential);
  if (!moveToOpt(Result.What, Result.Program, Tool) ||
      (Result.AsFound &&
       !moveToOpt(Result.AsFound->What, Result.AsFound->Program, Tool)))
    return std::nullopt;
  return Result;
}

/// \p S without the last of those accesses. Its input still runs as it did.
static std::optional<WorkItem> without(const WorkItem &S,
                                       ArrayRef<uint64_t> Origins) {
  const std::vector<const Instruction *> Sites = accessSites(*S.Entry);
  for (auto [Site, Origin] : reverse(zip(Sites, S.Origins))) {
    if (!is_contained(Origins, Origin) || Site->isTerminator())
      continue;
    Candidate D(S);
    if (Site->use_empty())
      Candidate::erase(D.at(Site));
    else if (std::optional<Witness::Data> Had = Proposals(S).valueOf(Site))
      liftToParameter(D, Site, *Had);
    else
      continue;
    return D.finish();
  }
  return std::nullopt;
}

namespace {
class Examiner {
public:
  Examiner(const Record &R, const KnownBugs *Known) : R(R), Known(Known) {}

  /// Reduces each failure of \p S that \p P sees, and those that they hide.
  Error followAll(const WorkItem &S, TestRunner &P,
                  std::vector<Failure> Failures);

  Examination Result;
  /// Whether the linked LLVM may stand in for an `opt`.
  bool MayStandIn = true;
  /// The reference, while its own failures are followed.
  std::string OldIn;

private:
  Error follow(WorkItem S, TestRunner &P);

  const Record &R;
  const KnownBugs *Known;
};

} // namespace

/// Reduces the failure of \p S, and those that show once it is gone.
Error Examiner::follow(WorkItem S, TestRunner &P) {
  auto IsOld = [&](const BugSignature &Signature) {
    return !OldIn.empty() || (Known && Known->find(Signature.text(), R));
  };
  for (unsigned Peels = 0;; ++Peels) {
    std::vector<uint64_t> Essential;
    std::optional<Reduced> Found;
    if (MayStandIn)
      Found = reduceInLinked(S.clone(), P, R, IsOld, Essential);
    if (!Found) {
      Expected<TestRunner> Own = P.with(P.settings().Subjects);
      if (!Own)
        return Own.takeError();
      Found = reduceOne(S.clone(), std::move(*Own), R, IsOld, Essential);
    }
    Found->OldIn = OldIn;
    if (none_of(Result.Bugs, [&](const Reduced &Earlier) {
          return Earlier.id() == Found->id();
        }))
      Result.Bugs.push_back(std::move(*Found));
    // What an old failure hides is not shown to be old.
    if (Peels == MaxPeels || !S.Seen.Found || !OldIn.empty())
      return Error::success();
    allowReplay(P, S);
    std::optional<WorkItem> Rest = without(S, Essential);
    // Each other cause is a finding of its own.
    auto SameCause = [&](const WorkItem &, const Failure &F) {
      return F.Cause == S.Seen.Cause;
    };
    if (!Rest || !P.firstFailing(*Rest, Effort::Solve, SameCause))
      return Error::success();
    S = std::move(*Rest);
  }
}

Error Examiner::followAll(const WorkItem &S, TestRunner &P,
                          std::vector<Failure> Failures) {
  for (Failure &F : Failures) {
    WorkItem Each = S.clone();
    if (F.Found)
      Each.Input = F.Found->Replay;
    Each.Seen = std::move(F);
    if (Error E = follow(std::move(Each), P))
      return E;
  }
  return P.checkTools();
}

/// The failure that \p R is about, or else whatever is wrong with \p S.
static std::vector<Failure> failuresFor(const Record &R, const WorkItem &S,
                                        TestRunner &P) {
  std::vector<Failure> Failures;
  if (R.Violation)
    Failures = P.failuresOf(S, Effort::Replay);
  if (Failures.empty())
    Failures = P.failuresOf(S, Effort::Full);
  auto IsMeant = [&](const Failure &F) { return F.Cause == R.Kind.Cause; };
  if (any_of(Failures, IsMeant))
    erase_if(Failures, std::not_fn(IsMeant));
  return Failures;
}

std::vector<std::string> constructsOf(const Record &R,
                                      const std::string &Program) {
  LLVMContext Context;
  std::optional<WorkItem> S = expectedToOptional(load(R, Program, Context));
  if (!S)
    return {};
  S->Seen = {R.Kind.Cause, R.Violation};
  if (!expectedToOptional(R.settings())
           .value_or(Settings())
           .Subjects.isPointsTo())
    return constructsOf(*S);
  std::vector<std::string> Words;
  for (const std::set<std::string> &Ranked : pointerUsesIn(*S->Owner))
    append_range(Words, Ranked);
  return Words;
}

Expected<Examination> examine(const Record &R, const std::string &Program,
                              const KnownBugs *Known, bool Isolated) {
  const ReferenceOptions Against =
      Known ? Known->Options.referenceFor(R) : ReferenceOptions();
  Expected<Settings> Chosen = R.settings();
  if (!Chosen)
    return Chosen.takeError();
  LLVMContext Context;
  WorkItem S;
  if (Error E = load(R, Program, Context).moveInto(S))
    return E;

  const bool Dies = R.Result == "crash" && R.Kind.Cause != "invalid-ir";
  Expected<TestRunner> P = TestRunner::create(*Chosen, Dies || Isolated);
  if (!P)
    return P.takeError();
  Examiner Work(R, Known);
  Work.MayStandIn = !Isolated;
  const std::string Name = Work.Result.Reference =
      Against.nameFor(Chosen->Subjects);
  std::optional<TestRunner> OnlyNew;
  if (!Name.empty())
    if (Error E = P->against(Against).moveInto(OnlyNew))
      return E;
  (OnlyNew ? *OnlyNew : *P).adapt(*S.Owner);
  giveNames(*S.Entry, /*All=*/false);

  std::vector<Failure> Failures = failuresFor(R, S, *P);
  if (OnlyNew && !Failures.empty()) {
    std::vector<Failure> Old;
    std::vector<Failure> New;
    for (Failure &F : Failures) {
      WorkItem Same = S.clone();
      if (F.Found)
        Same.Input = F.Found->Replay;
      std::vector<Failure> Left = OnlyNew->failuresOf(Same, Effort::Replay);
      if (Left.empty())
        Old.push_back(std::move(F));
      else
        New.push_back(std::move(Left.front()));
    }
    // An old failure may hide a new one.
    if (New.empty() && Old.front().Found)
      New = OnlyNew->failuresOf(S, Effort::Full);
    Work.MayStandIn = false;
    if (Error E = Work.followAll(S, *OnlyNew, std::move(New)))
      return E;
    Work.MayStandIn = !Isolated;
    Work.OldIn = Name;
    Failures = std::move(Old);
  }
  if (Error E = Work.followAll(S, *P, std::move(Failures)))
    return E;
  if (Work.Result.Bugs.empty())
    Work.Result.Problem = "the subject does not fail on it here";
  return std::move(Work.Result);
}

} // namespace ptrfuzz
