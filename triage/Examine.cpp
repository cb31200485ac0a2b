#include "triage/Examine.h"
#include "oracle/Plausibility.h"
#include "oracle/ir/Names.h"
#include "store/ProgramFile.h"
#include "triage/Blame.h"
#include "triage/Needs.h"
#include "triage/Symptom.h"
#include "triage/reduce/Edits.h"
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

static BugSignature signatureOf(const Specimen &S, Probe &P) {
  if (S.Seen.Cause == "crash" && !S.Seen.Place.empty())
    return crashSignature(S.Seen.Place);
  return {culpritName(P.settings().Subjects), symptomOf(S.Seen.Cause).str(),
          S.Seen.Place.empty() ? needsOf(S, P) : S.Seen.Place};
}

static Expected<Specimen> load(const Record &R, const std::string &Program,
                               LLVMContext &Context) {
  std::unique_ptr<Module> M;
  if (Error E = parseProgram(Program, "program.ll", Context).moveInto(M))
    return E;
  for (const Function *F : definedFunctions(*M))
    if (functionName(*F) == R.Function)
      return Specimen::of(*F, R.Violation ? R.Violation->Replay : Witness());
  return createStringError("program.ll defines no @" + R.Function);
}

/// Lets \p P replay the input of \p S, and little more.
static void allowReplay(Probe &P, const Specimen &S) {
  P.MaxSteps = 2 * Proposals(S).Steps + 10'000;
  P.Inputs = S.Seen.Found ? modelOf(S.Input, *S.Program) : InputModel();
}

static void preferUsualInput(Specimen &S, Probe &P) {
  for (const InputModel Model : modelsWithin(modelOf(S.Input, *S.Program))) {
    P.Inputs = Model;
    if (P.firstFailing(S, Effort::Solve, sameAs(S, Likeness::Symptom)))
      return;
  }
}

/// A copy of \p Raw with readable names, if it still fails with them.
static Specimen readable(const Specimen &Raw, Probe &P) {
  Specimen S = Raw.clone();
  S.Owner->setSourceFileName("");
  giveNames(*S.Program, /*All=*/true);
  if (S.Seen.Found && !P.firstFailing(S, Effort::Replay, sameAs(Raw)))
    return Raw.clone();
  return S;
}

static Sighting writeDown(const Specimen &S, const Probe &P,
                          const Record &First) {
  Record R = First;
  R.Kind.Subject = culpritName(P.settings().Subjects);
  S.Seen.writeTo(R);
  R.Function = functionName(*S.Program);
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

/// \p Essential gets the origins of the accesses that the failure needs.
static Reduced reduceOne(Specimen S, Probe P, const Record &First,
                         std::vector<uint64_t> &Essential) {
  Essential = S.culprits(S.Seen);
  allowReplay(P, S);
  shrinkInput(S, P);
  const std::string Pipeline = join(P.settings().Subjects.Pipelines, "");
  narrowSubject(S, P);
  std::optional<Sighting> AsFound;
  // While the input stays the same, so does the bug. Other inputs are sought
  // only once nothing else is left in the program.
  for (Effort Level : {Effort::Replay, Effort::Search, Effort::Solve}) {
    if ((!S.Seen.Found || P.settings().Subjects.empty()) &&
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
      Sighting Before = writeDown(readable(S, P), P, First);
      if (!blameHelper(S, P))
        break;
      if (!AsFound)
        AsFound = std::move(Before);
      narrowSubject(S, P);
      shrink(S, P, Effort::Replay);
    }
  }
  narrowSubject(S, P);
  narrowFlags(S, P);
  const Specimen Named = readable(S, P);
  auto [What, Program] = writeDown(Named, P, First);
  Reduced Result = {signatureOf(Named, P), std::move(What), std::move(Program),
                    Named.Program->getInstructionCount()};
  Result.AsFound = std::move(AsFound);
  // What only decides on which side of its bounds an access strays is no need,
  // nor is a promise that only turns a wrong value into poison.
  if (is_contained({"below-low", "above-high", "range-wraps", "new-poison",
                    "promise-broken"},
                   StringRef(S.Seen.Cause)) &&
      shrink(S, P, Effort::Replay, Likeness::Symptom))
    Result.Kind = signatureOf(S, P);
  return Result;
}

/// Makes \p R, which is of the linked LLVM, a record of the `opt` of \p Tool.
/// Fails unless that knows all of \p Program, and fails on it in the same way.
static bool moveToOpt(Record &R, const std::string &Program,
                      const Probe &Tool) {
  LLVMContext Context;
  Specimen S;
  Settings Chosen;
  if (errorToBool(load(R, Program, Context).moveInto(S)) ||
      errorToBool(R.settings().moveInto(Chosen)))
    return false;
  S.Seen = {R.Kind.Cause, R.Violation};
  SubjectOptions &Options = Chosen.Subjects;
  Options.Opt = Tool.settings().Subjects.Opt;
  std::optional<Probe> P = expectedToOptional(Tool.with(Options));
  if (!P)
    return false;
  const std::string Whole = printProgram(*S.Owner);
  P->adapt(*S.Owner);
  allowReplay(*P, S);
  if (printProgram(*S.Owner) != Whole ||
      !P->firstFailing(S, Effort::Replay, sameAs(S)))
    return false;
  S.Seen.writeTo(R);
  R.SubjectArguments = Options.arguments();
  return true;
}

/// A reduction through an `opt` starts it about a hundred times, and most bugs
/// of a build are in the linked LLVM too. If that has the very failure of \p S,
/// it stands in, and the `opt` of \p Tool only has to confirm the result.
static std::optional<Reduced> reduceInLinked(Specimen S, const Probe &Tool,
                                             const Record &First,
                                             std::vector<uint64_t> &Essential) {
  SubjectOptions Options = Tool.settings().Subjects;
  if (!S.Seen.Found || Options.Opt.empty() || !Options.Plugins.empty() ||
      !Options.BackEnds.empty())
    return std::nullopt;
  Options.Opt.clear();
  std::optional<Probe> Linked = expectedToOptional(Tool.with(Options));
  if (!Linked || !Linked->firstFailing(S, Effort::Replay, sameAs(S)))
    return std::nullopt;
  Reduced Result =
      reduceOne(std::move(S), std::move(*Linked), First, Essential);
  if (!moveToOpt(Result.What, Result.Program, Tool) ||
      (Result.AsFound &&
       !moveToOpt(Result.AsFound->What, Result.AsFound->Program, Tool)))
    return std::nullopt;
  return Result;
}

/// \p S without the last of those accesses. Its input still runs as it did.
static std::optional<Specimen> without(const Specimen &S,
                                       ArrayRef<uint64_t> Origins) {
  const std::vector<const Instruction *> Sites = accessSites(*S.Program);
  for (auto [Site, Origin] : reverse(zip(Sites, S.Origins))) {
    if (!is_contained(Origins, Origin) || Site->isTerminator())
      continue;
    Draft D(S);
    if (Site->use_empty())
      Draft::erase(D.at(Site));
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
  Examiner(const Record &R, Care How) : R(R), How(How) {}

  /// Reduces each failure of \p S that \p P sees, and those that they hide.
  Error followAll(const Specimen &S, Probe &P, std::vector<Failure> Failures);

  Examination Result;
  /// Whether the linked LLVM may stand in for an `opt`.
  bool MayStandIn = true;
  /// The reference, while its own failures are followed.
  std::string OldIn;

private:
  Error follow(Specimen S, Probe &P);

  const Record &R;
  Care How;
};

} // namespace

/// Reduces the failure of \p S, and those that show once it is gone.
Error Examiner::follow(Specimen S, Probe &P) {
  for (unsigned Peels = 0;; ++Peels) {
    std::vector<uint64_t> Essential;
    std::optional<Reduced> Found;
    if (How == Care::InProcess && MayStandIn)
      Found = reduceInLinked(S.clone(), P, R, Essential);
    if (!Found) {
      Expected<Probe> Own = P.with(P.settings().Subjects);
      if (!Own)
        return Own.takeError();
      Found = reduceOne(S.clone(), std::move(*Own), R, Essential);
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
    std::optional<Specimen> Rest = without(S, Essential);
    // Each other cause is a finding of its own.
    auto SameCause = [&](const Specimen &, const Failure &F) {
      return F.Cause == S.Seen.Cause;
    };
    if (!Rest || !P.firstFailing(*Rest, Effort::Solve, SameCause))
      return Error::success();
    S = std::move(*Rest);
  }
}

Error Examiner::followAll(const Specimen &S, Probe &P,
                          std::vector<Failure> Failures) {
  for (Failure &F : Failures) {
    Specimen Each = S.clone();
    if (F.Found)
      Each.Input = F.Found->Replay;
    Each.Seen = std::move(F);
    if (Error E = follow(std::move(Each), P))
      return E;
  }
  return P.checkTools();
}

/// The failure that \p R is about, or else whatever is wrong with \p S.
static std::vector<Failure> failuresFor(const Record &R, const Specimen &S,
                                        Probe &P) {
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
  std::optional<Specimen> S = expectedToOptional(load(R, Program, Context));
  if (!S)
    return {};
  S->Seen = {R.Kind.Cause, R.Violation};
  return constructsOf(*S);
}

Expected<Examination> examine(const Record &R, const std::string &Program,
                              Care How, const ReferenceOptions &Against) {
  Expected<Settings> Chosen = R.settings();
  if (!Chosen)
    return Chosen.takeError();
  LLVMContext Context;
  Specimen S;
  if (Error E = load(R, Program, Context).moveInto(S))
    return E;

  Oracle Judge;
  const bool Dies = R.Result == "crash" && R.Kind.Cause != "invalid-ir";
  Expected<Probe> P = Probe::create(*Chosen, Judge, Dies || How == Care::Apart);
  if (!P)
    return P.takeError();
  Examiner Work(R, How);
  const std::string Name = Work.Result.Reference =
      Against.nameFor(Chosen->Subjects);
  std::optional<Probe> OnlyNew;
  if (!Name.empty())
    if (Error E = P->against(Against).moveInto(OnlyNew))
      return E;
  (OnlyNew ? *OnlyNew : *P).adapt(*S.Owner);
  giveNames(*S.Program, /*All=*/false);

  std::vector<Failure> Failures = failuresFor(R, S, *P);
  if (OnlyNew && !Failures.empty()) {
    std::vector<Failure> Old;
    std::vector<Failure> New;
    for (Failure &F : Failures) {
      Specimen Same = S.clone();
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
    Work.MayStandIn = true;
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
