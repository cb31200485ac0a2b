#include "triage/Examine.h"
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

static BugSignature signatureOf(const Specimen &S, const Probe &P) {
  if (S.Seen.Cause == "crash" && !S.Seen.Place.empty())
    return crashSignature(S.Seen.Place);
  return {culpritName(P.settings().Subjects), symptomOf(S.Seen.Cause).str(),
          S.Seen.Place.empty() ? needsOf(S) : S.Seen.Place};
}

/// Describes a copy of \p Raw with readable names.
static Reduced writeDown(const Specimen &Raw, Probe &P, const Record &First) {
  Specimen S = Raw.clone();
  S.Owner->setSourceFileName("");
  giveNames(*S.Program, /*All=*/true);
  if (S.Seen.Found && !P.firstFailing(S, Effort::Replay, sameAs(Raw)))
    S = Raw.clone();

  Record R = First;
  R.Kind.Subject = culpritName(P.settings().Subjects);
  S.Seen.writeTo(R);
  R.Function = functionName(*S.Program);
  R.SubjectArguments = P.settings().Subjects.arguments();
  // `check` then tries hard, where a campaign would not have.
  Settings Plain;
  Plain.Judging.Addresses = P.settings().Judging.Addresses;
  Plain.Judging.PoisonInputs = P.settings().Judging.PoisonInputs;
  if (!S.Seen.Found)
    Plain.Allowed = P.settings().Allowed;
  R.OracleArguments = Plain.oracleArguments(Settings());

  return {signatureOf(S, P), std::move(R), printProgram(*S.Owner),
          S.Program->getInstructionCount()};
}

/// \p Essential gets the origins of the accesses that the failure needs.
static Reduced reduceOne(Specimen S, Probe P, const Record &First,
                         std::vector<uint64_t> &Essential) {
  Essential = S.culprits(S.Seen);
  P.MaxSteps = 2 * Proposals(S).Steps + 10'000;
  shrinkInput(S, P);
  const std::string Pipeline = join(P.settings().Subjects.Pipelines, "");
  narrowSubject(S, P);
  std::optional<Sighting> AsFound;
  // While the input stays the same, so does the bug. Other inputs are sought
  // only once nothing else is left in the program.
  for (Effort Level : {Effort::Replay, Effort::Search, Effort::Solve}) {
    if (!S.Seen.Found && Level != Effort::Replay)
      break;
    if (Level == Effort::Solve && P.settings().Subjects.Analyses.empty() &&
        !Proposals(S).Loops.empty())
      break;
    bool Changed = shrink(S, P, Level);
    if (Changed && Level != Effort::Replay)
      shrink(S, P, Effort::Replay);
    shrinkInput(S, P);
    if (Essential.empty() && Pipeline.find(',') == std::string::npos)
      Essential = S.Origins;
    for (; Changed || Level == Effort::Replay; Changed = true) {
      Reduced Before = writeDown(S, P, First);
      if (!blameHelper(S, P))
        break;
      if (!AsFound)
        AsFound = {std::move(Before.What), std::move(Before.Program)};
      narrowSubject(S, P);
      shrink(S, P, Effort::Replay);
    }
  }
  narrowSubject(S, P);
  narrowFlags(S, P);
  Reduced Result = writeDown(S, P, First);
  Result.AsFound = std::move(AsFound);
  // What only decides on which side of its bounds an access strays is no need.
  if (Result.Kind.Symptom == "bounds" &&
      shrink(S, P, Effort::Replay, Likeness::Symptom))
    Result.Kind = signatureOf(S, P);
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
  Examiner(const Record &R, Probe &P) : R(R), P(P) {}

  Error follow(Specimen S);
  Examination Result;

private:
  const Record &R;
  Probe &P;
};
} // namespace

/// Reduces the failure of \p S, and those that show once it is gone.
Error Examiner::follow(Specimen S) {
  for (unsigned Peels = 0;; ++Peels) {
    Expected<Probe> Own = P.with(P.settings().Subjects);
    if (!Own)
      return Own.takeError();
    std::vector<uint64_t> Essential;
    Reduced Found = reduceOne(S.clone(), std::move(*Own), R, Essential);
    if (none_of(Result.Bugs,
                [&](const Reduced &Old) { return Old.Kind == Found.Kind; }))
      Result.Bugs.push_back(std::move(Found));
    if (Peels == MaxPeels || !S.Seen.Found)
      return Error::success();
    P.MaxSteps = 2 * Proposals(S).Steps + 10'000;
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
                              Care How) {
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
  P->adapt(*S.Owner);
  giveNames(*S.Program, /*All=*/false);

  std::vector<Failure> Failures;
  for (Effort Level : {Effort::Replay, Effort::Full}) {
    if (!Failures.empty() || (Level == Effort::Replay && !R.Violation))
      continue;
    Failures = P->failuresOf(S, Level);
    auto IsMeant = [&](const Failure &F) { return F.Cause == R.Kind.Cause; };
    if (any_of(Failures, IsMeant))
      erase_if(Failures, std::not_fn(IsMeant));
  }
  if (Failures.empty())
    return Examination{.Problem = "the subject does not fail on it here"};

  Examiner Work(R, *P);

  for (Failure &F : Failures) {
    Specimen Each = S.clone();
    if (F.Found)
      Each.Input = F.Found->Replay;
    Each.Seen = std::move(F);
    if (Error E = Work.follow(std::move(Each)))
      return E;
  }
  return std::move(Work.Result);
}

} // namespace ptrfuzz
