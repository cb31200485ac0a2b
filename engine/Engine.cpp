#include "engine/Engine.h"
#include "engine/Phase.h"
#include "ir/Markers.h"
#include "oracle/Meter.h"
#include "oracle/Source.h"
#include "subject/Adapters.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

std::vector<Failure> Evaluation::failures() const {
  const Answer &A = *TheAnswer;
  if (Old)
    return {};
  if (Judged.Result == Verdict::Crash && A.What == Answer::Kind::Invalid)
    return {{"invalid-ir", std::nullopt, Judged.Detail, {A.Problem}}};
  if (Judged.Result == Verdict::Crash)
    return {{causeOf(A.Death).str(), std::nullopt, Judged.Detail, A.Stack}};
  std::vector<Failure> All;
  All.reserve(Judged.Findings.size());
  for (const Finding &F : Judged.Findings)
    All.push_back({F.Cause, F});
  return All;
}

// A back end adapts its own copy too, and would impose its target on the rest.
Dropped Engine::adapt(Module &M, ArrayRef<Subject *> Subjects) const {
  Dropped Gone;
  SmallVector<std::string, 2> Versions;
  for (const Subject *S : Subjects)
    if (!is_contained(Versions, S->version()) &&
        (Versions.empty() || S->options().BackEnds.empty())) {
      Versions.push_back(S->version());
      Gone.merge(S->adapt(M));
    }
  Gone.merge(Others.adapt(M));
  return Gone;
}

void Engine::enter(Phase P, const Subject &S) const {
  if (OnPhase)
    OnPhase(P, S);
}

SharedAnswer Engine::ask(const Function &Entry, Subject &S) const {
  const bool IsTool = S.batchSize() > 1;
  enter(IsTool ? Phase::Preparing : Phase::Subject, S);
  std::optional<Answer> Death;
  if (Isolated && !IsTool)
    Death = deathOf(S, Entry, Chosen.Allowed);
  return std::make_shared<const Answer>(Death ? std::move(*Death)
                                              : S.run(Entry));
}

static Expected<Judgement> judgeWritten(Oracle &O, Source &Original,
                                        const Answer &A) {
  switch (A.What) {
  case Answer::Kind::Nothing:
    return Judgement::of(Verdict::NoClaim);
  case Answer::Kind::Unsupported:
  case Answer::Kind::Unreadable:
  case Answer::Kind::Broken:
    return Judgement::of(Verdict::Unsupported, A.Problem);
  case Answer::Kind::Skipped:
  case Answer::Kind::Lost:
    return Judgement::of(Verdict::Unknown, A.Problem);
  case Answer::Kind::Invalid:
    return Judgement::of(Verdict::Crash, "invalid IR: " + A.Problem);
  case Answer::Kind::Died:
    return Judgement::of(Verdict::Crash, "the subject " + A.Problem);
  case Answer::Kind::Compiled:
    return A.RunCode(O);
  case Answer::Kind::Claims:
    return O.judgeClaims(Original, *A.Result);
  case Answer::Kind::Rewritten:
    return O.judgeRefinement(Original, *A.Result);
  }
  llvm_unreachable("unknown kind of answer");
}

static Judgement allowForLeftOut(Judgement Written, const Answer &A) {
  if (A.LeftOut.empty() || Written.Result < Verdict::Tested)
    return Written;
  const std::string Lack = "opt does not print " + join(A.LeftOut, ", nor ");
  // Nothing has been tested either.
  if (Written.Result == Verdict::NoClaim)
    return Judgement::of(Verdict::Unknown, Lack + "; there is no other claim");
  Written.Detail = Written.Result == Verdict::Tested
                       ? Written.Detail + "; " + Lack
                       : Lack + "; no other claim breaks";
  Written.Result = Verdict::Tested;
  Written.Bound = 0;
  return Written;
}

/// The first of the steps that --verbose lists.
static std::string describe(const Function &Entry, const Answer &A) {
  switch (A.What) {
  case Answer::Kind::Nothing:
    return "the subject made no claim and no change";
  case Answer::Kind::Claims:
    return formatv("the claims are written in {0} markers",
                   count_if(instructions(*A.Result), isMarkerCall));
  case Answer::Kind::Rewritten:
    return formatv("the function has {0} instructions before, and {1} after",
                   Entry.getInstructionCount(),
                   A.Result->getInstructionCount());
  case Answer::Kind::Compiled:
    return "the subject made machine code, which was held against the "
           "interpreter";
  default:
    return "there is no answer to judge: " + A.Problem;
  }
}

void Engine::judge(Evaluation &E, Source &Original) {
  const Answer &A = *E.TheAnswer;
  OracleOptions &Options = TheOracle->Options = Chosen.Judging;
  TheOracle->Suggested = Suggested;
  Options.OwnsGlobals = E.Under->options().ownsGlobals();
  const bool Acted =
      A.What == Answer::Kind::Claims || A.What == Answer::Kind::Rewritten;
  SolverAccount &Account = Accounts[E.Under];
  if (Chosen.SolverRation && Acted) {
    // Z3 decides an analysis's claims cheaply, and sees wraps that runs miss.
    const int64_t Income =
        int64_t{Chosen.SolverRation} * (A.What == Answer::Kind::Claims ? 3 : 1);
    Options.Frugal = true;
    Options.HardFactor = 2;
    if (!Account.allows(*E.Entry, Income))
      Options.SolverBudget = 0;
  }
  if (E.Effort == Priority::Glance) {
    Options.Inputs = divideCeil(Options.Inputs, 4);
    Options.SolverBudget = 0;
  }

  const uint64_t Units = meter().SolverUnits;
  Expected<Judgement> Written = judgeWritten(*TheOracle, Original, A);
  if (Options.Frugal)
    Account.charge(meter().SolverUnits - Units);
  E.Malformed = !Written;
  E.Judged = Written ? std::move(*Written)
                     : Judgement::of(Verdict::Unsupported,
                                     toString(Written.takeError()));
  E.OfWritten = E.Judged.Result;
  E.Judged = allowForLeftOut(std::move(E.Judged), A);
  if (Options.Verbose)
    E.Judged.Steps.insert(E.Judged.Steps.begin(), describe(*E.Entry, A));
}

Error Engine::dropOldFailures(Evaluation &E, Source &Original) {
  if (E.TheAnswer->WithTwin == Agreement::Same) {
    E.Judged.Findings.clear();
    E.Old = true;
    return Error::success();
  }
  enter(Phase::Comparing, *E.Under);
  Expected<Reference *> Other = Others.of(*E.Under);
  if (!Other || !*Other)
    return Other.takeError();
  if (E.Judged.Result == Verdict::Crash)
    return (*Other)->sharesCrash(*E.Entry, *E.TheAnswer).moveInto(E.Old);
  // Only where the builds differ on a failure is the oracle asked again. That
  // is rare and suspect, and so worth all its inputs and Z3.
  TheOracle->Options = Chosen.Judging;
  TheOracle->Options.OwnsGlobals = E.Under->options().ownsGlobals();
  std::vector<Finding> &Found = E.Judged.Findings;
  if (Error Failure =
          (*Other)
              ->newFindings(*TheOracle, Original, *E.TheAnswer, Found)
              .moveInto(Found))
    return Failure;
  E.Old = Found.empty();
  return Error::success();
}

/// Whether \p Earlier has passed with the answer that \p E has. Variants of a
/// pass, and two builds, mostly do the same.
static bool covers(const Evaluation &Earlier, const Evaluation &E) {
  const Answer &A = *Earlier.TheAnswer;
  const Answer &B = *E.TheAnswer;
  return Earlier.Entry == E.Entry && Earlier.Effort >= E.Effort &&
         Earlier.Judged.Result > Verdict::Unsound &&
         Earlier.Judged.Disagreement.empty() && A.What == B.What &&
         (A.What == Answer::Kind::Claims ||
          A.What == Answer::Kind::Rewritten) &&
         A.Owner && B.Owner && A.LeftOut == B.LeftOut &&
         areAlike(*A.Owner, *B.Owner);
}

std::vector<Evaluation> Engine::evaluate(const Program &P,
                                         ArrayRef<Subject *> Subjects,
                                         const Batch &Ahead) {
  std::vector<Evaluation> All;
  for (const Function *Entry : P.Entries) {
    Source Original(*Entry);
    for (Subject *S : Subjects) {
      Evaluation E{Entry, S, Ahead.find(*Entry, *S)};
      if (!E.TheAnswer)
        E.TheAnswer = ask(*Entry, *S);
      enter(Phase::Oracle, *S);
      if (Prioritize)
        E.Effort = Prioritize(E);

      const auto Same = find_if(All, [&](const Evaluation &Earlier) {
        return E.Effort != Priority::None && covers(Earlier, E);
      });
      if (Same != All.end()) {
        E.Judged = Same->Judged;
        E.Judged.SolverSeconds = 0;
        E.OfWritten = Same->OfWritten;
      } else if (E.Effort != Priority::None) {
        judge(E, Original);
      }
      if (E.Judged.Result == Verdict::Unsound && E.TheAnswer->InCompany &&
          AsksAgainAlone) {
        E.TheAnswer = ask(*Entry, *S);
        judge(E, Original);
      }
      if (E.TheAnswer->What == Answer::Kind::Broken)
        E.Breakdown = E.TheAnswer->Problem;
      else if (E.Judged.Result <= Verdict::Unsound)
        E.Breakdown = toString(dropOldFailures(E, Original));
      if (OnEvaluation)
        OnEvaluation(E);
      All.push_back(std::move(E));
    }
  }
  return All;
}

Evaluation Engine::evaluate(const Function &Entry, Subject &S,
                            SharedAnswer Known) {
  Batch Ahead;
  Ahead.set(Entry, S, std::move(Known));
  return std::move(evaluate(Program::borrow(Entry), &S, Ahead).front());
}

} // namespace ptrfuzz
