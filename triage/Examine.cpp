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
  Plain.Judging.Addresses = P.settings().Judging.Addresses;
  Plain.Judging.PoisonInputs = P.settings().Judging.PoisonInputs;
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
  Examiner(const Record &R, Probe &P, Care How) : R(R), P(P), How(How) {}

  Error follow(Specimen S);
  Examination Result;

private:
  const Record &R;
  Probe &P;
  Care How;
};
} // namespace

/// Reduces the failure of \p S, and those that show once it is gone.
Error Examiner::follow(Specimen S) {
  for (unsigned Peels = 0;; ++Peels) {
    std::vector<uint64_t> Essential;
    std::optional<Reduced> Found;
    if (How == Care::InProcess)
      Found = reduceInLinked(S.clone(), P, R, Essential);
    if (!Found) {
      Expected<Probe> Own = P.with(P.settings().Subjects);
      if (!Own)
        return Own.takeError();
      Found = reduceOne(S.clone(), std::move(*Own), R, Essential);
    }
    if (none_of(Result.Bugs,
                [&](const Reduced &Old) { return Old.Kind == Found->Kind; }))
      Result.Bugs.push_back(std::move(*Found));
    if (Peels == MaxPeels || !S.Seen.Found)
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

  Examiner Work(R, *P, How);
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
