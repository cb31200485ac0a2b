// A few concrete runs come first: they are cheap, and find most of what is
// wrong. Then Z3 has its turn. Whatever it does not prove gets the other runs.

#include "oracle/Oracle.h"
#include "oracle/Meter.h"
#include "oracle/Plausibility.h"
#include "oracle/exec/ClaimExperiment.h"
#include "oracle/exec/PairExperiment.h"
#include "oracle/exec/Search.h"
#include "oracle/ir/Markers.h"
#include "oracle/smt/Prover.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr unsigned EarlyRuns = 8;
static constexpr unsigned UsualRunsPerUnusual = 8;
/// What Z3 may spend on all inputs, once it has settled the usual ones.
static constexpr unsigned BudgetsForAllInputs = 5;
static constexpr int64_t LoanInRations = 50;
/// How often Z3 is asked anew, without the claims that a reference breaks too.
static constexpr unsigned MaxSharedRounds = 4;

namespace {
/// The concrete runs of one experiment.
class Runs {
public:
  Runs(const exec::Program &P, exec::Experiment &E,
       const OracleOptions &Options, ArrayRef<Witness> Given)
      : Usual(Options.within({AddressModel::Mappable, Options.TryPoison})),
        Inputs(P, Usual), E(E), MaxSteps(Options.MaxSteps),
        LastStep(Options.SolverRation ? SaturatingAdd(meter().Steps, MaxSteps)
                                      : UINT64_MAX) {
    for (const Witness &Input : Given)
      if (exec::isPossible(P, Input, Options.inputs()))
        Suggested.push_back(&Input);
    if (const exec::Program *Output = E.versioned())
      Inputs.aimAt(*Output);
  }

  void continueTo(unsigned Count) {
    for (const Witness *Input : std::exchange(Suggested, {}))
      if (exec::Outcome Run = E.run(*Input, MaxSteps); Run.Conclusive)
        count(Run);
    for (; Tried < Count && !Inputs.exhausted() && meter().Steps < LastStep;
         ++Tried) {
      ++meter().Runs;
      std::optional<Witness> Input = Inputs.next();
      exec::Outcome Run = Input ? E.run(*Input, Inputs.stepLimit())
                                : exec::Outcome{.Reason = Inputs.reason()};
      if (!Run.Conclusive) {
        Reason = Run.Reason;
        continue;
      }
      Inputs.keepLast(Run.Path);
      count(Run);
    }
  }

  /// Makes \p Count more runs, in which pointers may lie outside their objects.
  void tryOutside(unsigned Count) {
    if (!Conclusive)
      return;
    Inputs.Tight = true;
    continueTo(Tried + Count);
  }

  unsigned Conclusive = 0;
  /// Of the runs, and of those that broke the claim: the least iterations that
  /// the longest loop made.
  std::optional<uint64_t> Shortest;
  uint64_t ShortestBroken = UINT64_MAX;
  /// Why the latest run that told nothing did not.
  std::string Reason = "--inputs is 0";

private:
  void count(const exec::Outcome &Run) {
    ++Conclusive;
    Shortest = std::min(Shortest.value_or(UINT64_MAX), Run.LongestLoop);
    if (Run.Broken)
      ShortestBroken = std::min(ShortestBroken, Run.LongestLoop);
  }

  OracleOptions Usual;
  exec::Search Inputs;
  exec::Experiment &E;
  SmallVector<const Witness *> Suggested;
  uint64_t MaxSteps;
  /// Under a ration, all runs share --max-steps.
  uint64_t LastStep;
  unsigned Tried = 0;
};
} // namespace

Oracle::Oracle(const OracleOptions &Options)
    : Options(Options), Z3(std::make_unique<smt::Solver>()) {}

Oracle::~Oracle() = default;

/// Whether a witness may need numbers that only a solver finds.
static bool computesAddresses(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *GEP = dyn_cast<GetElementPtrInst>(&I);
    return (GEP && !GEP->hasAllConstantIndices()) ||
           (isa<ICmpInst>(I) && I.getOperand(0)->getType()->isPointerTy());
  });
}

Judgement
Oracle::rationed(const Function &F,
                 function_ref<Judgement(const OracleOptions &)> Decide) {
  if (!Options.SolverRation)
    return Decide(Options);
  const bool Worthy = computesAddresses(F);
  const int64_t Loan = LoanInRations * Options.SolverRation;
  int64_t &Saved = Savings[Account];
  // Savings are limited too, or a quiet spell would pay for a long stall.
  Saved = std::min<int64_t>(Saved + (Options.SolverRation / (Worthy ? 1 : 8)),
                            Loan);
  OracleOptions Now = Options;
  // A loop takes as long as many other programs, so it waits for savings.
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  const int64_t Needed = Worthy && BackEdges.empty() ? 0 : Loan / 2;
  if (Saved <= Needed - (Worthy && Promising ? Loan : 0))
    Now.SolverBudget = 0;
  Now.HardFactor = Promising ? Options.HardFactor : 2;
  const uint64_t Before = Z3->Work;
  Z3->MaxWork = Before + (2ULL * Options.SolverBudget);
  Judgement J = Decide(Now);
  Z3->MaxWork = UINT64_MAX;
  Saved -= Z3->Work - Before;
  return J;
}

bool hasClaims(const Function &F) {
  return any_of(instructions(F), isMarkerCall);
}

static double secondsSince(std::chrono::steady_clock::time_point Start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
      .count();
}

using Asker = function_ref<Expected<std::unique_ptr<smt::Question>>(
    const OracleOptions &, unsigned Unroll)>;

static bool isDecided(const Judgement &J) {
  return J.Result == Verdict::Proved || J.Result == Verdict::Bounded;
}

/// Z3 is first asked about all inputs, which mostly settles it. Only if that
/// finds something or fails is it asked about the more plausible ones.
static Judgement prove(smt::Solver &Z3, const OracleOptions &Options,
                       exec::Experiment &E, Asker Ask, bool Summarize,
                       std::optional<uint64_t> Shortest, bool &GaveUp) {
  const auto Start = std::chrono::steady_clock::now();
  auto Attempt = [&](InputModel Model, unsigned Budgets = 1) {
    OracleOptions Within = Options.within(Model);
    Within.SolverBudget = SaturatingMultiply(Within.SolverBudget, Budgets);
    auto Question = [&](unsigned Unroll) { return Ask(Within, Unroll); };
    smt::Prover Search(Z3, Within, E, Question, Shortest, Start);
    Judgement J = Search.run(Summarize);
    GaveUp = Search.GaveUp;
    J.SolverSeconds = secondsSince(Start);
    return J;
  };
  const auto Models = modelsWithin(Options.inputs());
  // What is wrong on a usual input needs no look at the others.
  if (!E.Findings.empty() || Models.size() == 1)
    return Attempt(Models.front());
  Judgement Widest = Attempt(Models.back());
  if (E.Findings.empty() && Widest.Result != Verdict::Unknown)
    return Widest;

  std::optional<Judgement> Usual;
  if (E.Findings.empty()) {
    const bool RanOut = GaveUp;
    Usual = Attempt(Models.front());
    if (!E.Findings.empty() || !isDecided(*Usual))
      return *Usual;
    // A campaign has better uses for its ration.
    if (RanOut && !Options.SolverRation)
      Widest = Attempt(Models.back(), BudgetsForAllInputs);
  }
  if (E.Findings.empty()) {
    Widest.SolverSeconds = secondsSince(Start);
    if (Widest.Result != Verdict::Unknown)
      return Widest;
    Widest.Result = Verdict::Tested;
    Widest.Detail = formatv("{0} for usual inputs, and for others {1}",
                            nameOf(Usual->Result), Widest.Detail);
    return Widest;
  }

  std::vector<Finding> Unusual = E.takeFindings();
  for (const InputModel Model :
       ArrayRef(Models).drop_back().drop_front(Usual.has_value()))
    if (Judgement J = Attempt(Model); !E.Findings.empty())
      return J;
  E.Findings = std::move(Unusual);
  Widest.SolverSeconds = secondsSince(Start);
  return Widest;
}

/// \p Probe is a last try to make a finding.
static Judgement decide(smt::Solver &Z3, const OracleOptions &Options,
                        ArrayRef<Witness> Suggested, const exec::Program &P,
                        exec::Experiment &E, Asker Ask, bool Summarize,
                        function_ref<void(Judgement &)> Probe = nullptr) {
  const uint64_t UnitsBefore = Z3.Work;
  Runs Concrete(P, E, Options, Suggested);
  // To be checked by the runs, Z3 must not know what they find.
  if (!Options.CrossCheck)
    Concrete.continueTo(std::min(EarlyRuns, Options.Inputs));

  Judgement J = Judgement::of(Verdict::Tested);
  bool GaveUp = false;
  if (Options.SolverBudget)
    J = prove(Z3, Options, E, Ask, Summarize, Concrete.Shortest, GaveUp);
  // A usual input may yet show what Z3 has found with an unusual one.
  std::vector<Finding> Unusual;
  if (!E.Findings.empty() && all_of(E.Findings, [&](const Finding &F) {
        return modelOf(F.Replay, P.entry()) != InputModel();
      })) {
    Unusual = E.takeFindings();
    J.Result = Verdict::Tested;
  }
  bool Cleared = E.Findings.empty();
  if (J.Result != Verdict::Proved || Options.CrossCheck)
    Concrete.continueTo(Options.Inputs);
  if (J.Result != Verdict::Proved && E.Findings.empty() &&
      (E.versioned() || GaveUp))
    Concrete.continueTo(SaturatingMultiply(Options.Inputs, Options.HardFactor));
  if (J.Result != Verdict::Proved && E.Findings.empty() && Probe &&
      Options.SolverBudget)
    Probe(J);
  if (E.Findings.empty())
    E.Findings = std::move(Unusual);
  if (!isDecided(J) && E.Findings.empty() &&
      Options.Addresses != AddressModel::Mappable)
    Concrete.tryOutside(Options.Inputs / UsualRunsPerUnusual);
  for (Finding &F : E.Findings)
    F.Unusual = odditiesOf(modelOf(F.Replay, P.entry()));
  J.Runs = Concrete.Conclusive;
  meter().SolverUnits += Z3.Work - UnitsBefore;

  if (!E.Findings.empty()) {
    if (Cleared &&
        (J.Result == Verdict::Proved ||
         (J.Result == Verdict::Bounded && Concrete.ShortestBroken <= J.Bound)))
      J.Disagreement = "a concrete run breaks what Z3 has proved";
    J.Result = Verdict::Unsound;
    J.Findings = std::move(E.Findings);
    J.Detail.clear();
    J.Bound = 0;
  } else if (J.Result == Verdict::Tested || J.Result == Verdict::Unknown) {
    std::string Tried = J.Runs ? formatv("{0} runs", J.Runs)
                               : "no run ended well: " + Concrete.Reason;
    J.Detail = J.Detail.empty() ? Tried : Tried + "; " + J.Detail;
    if (!J.Runs)
      J.Result = Verdict::Unknown;
    else if (GaveUp && E.ranEveryVersion())
      J.Result = Verdict::Tested;
  }
  return J;
}

static std::optional<Judgement> refuseLarge(const Function &F,
                                            const OracleOptions &Options) {
  if (F.getInstructionCount() <= Options.MaxInstructions)
    return std::nullopt;
  return Judgement::of(Verdict::Unknown,
                       formatv("{0} instructions are more than "
                               "--max-instructions={1}",
                               F.getInstructionCount(),
                               Options.MaxInstructions));
}

static LoopInfo loopsOf(const Function &F) {
  return LoopInfo(DominatorTree(const_cast<Function &>(F)));
}

Expected<Judgement> Oracle::judgeClaims(const Function &F,
                                        const Function *Reference) {
  if (std::optional<Judgement> Refusal = refuseLarge(F, Options))
    return *Refusal;
  LoopInfo LI = loopsOf(F);
  Expected<Claims> All = Claims::read(F, LI);
  if (!All)
    return All.takeError();
  Expected<exec::Program> P = exec::Program::decode(F);
  if (!P)
    return Judgement::of(Verdict::Unsupported, toString(P.takeError()));
  exec::ClaimExperiment E(*P, LI, *All);
  auto Decide = [&](const Claims &Asked) {
    return rationed(F, [&](const OracleOptions &Now) {
      return decide(
          *Z3, Now, Suggested, *P, E,
          [&](const OracleOptions &Within, unsigned Unroll) {
            return smt::askClaims(*P, LI, Asked, Within, Unroll);
          },
          All->canBeSummarized() && !LI.empty());
    });
  };
  if (!Reference)
    return Decide(*All);

  LoopInfo TheirLoops = loopsOf(*Reference);
  std::optional<Claims> Theirs =
      expectedToOptional(Claims::read(*Reference, TheirLoops));
  std::optional<exec::Program> Decoded =
      expectedToOptional(exec::Program::decode(*Reference));
  if (!Theirs || !Decoded)
    return Decide(*All);
  const exec::ClaimExperiment Other(*Decoded, TheirLoops, *Theirs);
  E.Reference = &Other;
  // Z3 takes a cause for settled once a shared claim has broken.
  const SaveAndRestore AllInputs(Options.CrossCheck, true);
  for (unsigned Round = 1;; ++Round) {
    const size_t Shared = E.Shared.size();
    Judgement J = Decide(E.unsharedClaims());
    if (!J.Findings.empty() || !Options.SolverBudget ||
        E.Shared.size() == Shared || Round == MaxSharedRounds)
      return J;
  }
}

Expected<Judgement> Oracle::judgeRefinement(const Function &Before,
                                            const Function &After,
                                            const Function *Reference) {
  if (Before.getFunctionType() != After.getFunctionType())
    return createStringError(formatv("the types differ: {0} and {1}",
                                     *Before.getFunctionType(),
                                     *After.getFunctionType()));
  if (Before.getDataLayout() != After.getDataLayout())
    return createStringError("the data layouts differ");
  for (const Function *Side : {&Before, &After})
    if (std::optional<Judgement> Refusal = refuseLarge(*Side, Options))
      return *Refusal;

  Expected<exec::Program> Old = exec::Program::decode(Before);
  if (!Old)
    return Judgement::of(Verdict::Unsupported, toString(Old.takeError()));
  Expected<exec::Program> New = exec::Program::decode(After, &*Old);
  if (!New)
    return Judgement::of(Verdict::Unsupported, toString(New.takeError()));
  // A pass may rely on that promise, and no run is held to it.
  if (Old->HasParallelLoop)
    return Judgement::of(Verdict::Unsupported,
                         "a loop that is marked parallel");

  LoopInfo OldLoops = loopsOf(Before);
  LoopInfo NewLoops = loopsOf(After);
  exec::PairExperiment E(*Old, *New, OldLoops, NewLoops);
  std::optional<exec::Program> Other;
  if (Reference && Reference->getFunctionType() == Before.getFunctionType())
    Other = expectedToOptional(exec::Program::decode(*Reference, &*Old));
  if (Other) {
    E.Reference = &*Other;
    // Asked about the original, Z3 would find the reference's own bug again.
    const LoopInfo OtherLoops = loopsOf(*Reference);
    OracleOptions Unproved = Options;
    Unproved.CrossCheck = true;
    return decide(
        *Z3, Unproved, Suggested, *Old, E,
        [&](const OracleOptions &Within, unsigned Unroll) {
          return smt::askDifference({*Old, OldLoops}, {*Other, OtherLoops},
                                    {*New, NewLoops}, Within, Unroll);
        },
        /*Summarize=*/false);
  }

  // With arguments that reach the vector body and the remainder, Z3 has only
  // the memory to choose. That can make a finding, and proves nothing.
  auto Probe = [&](Judgement &J) {
    if (!E.Widest ||
        (Options.SolverSeconds && J.SolverSeconds + 1 > Options.SolverSeconds))
      return;
    exec::Experiment::Sample Pinned = *E.Widest;
    OracleOptions Rest = Options.within({});
    Rest.Unroll = Pinned.Iterations;
    if (Options.SolverSeconds)
      Rest.SolverSeconds =
          static_cast<unsigned>(Options.SolverSeconds - J.SolverSeconds);
    auto Ask = [&](unsigned Unroll) {
      return smt::askRefinement(*Old, OldLoops, *New, NewLoops, Rest, Unroll,
                                &Pinned.Input);
    };
    auto Start = std::chrono::steady_clock::now();
    smt::Prover(*Z3, Rest, E, Ask, Rest.Unroll, Start).run(/*Summarize=*/false);
    J.SolverSeconds += secondsSince(Start);
  };
  return rationed(Before, [&](const OracleOptions &Now) {
    return decide(
        *Z3, Now, Suggested, *Old, E,
        [&](const OracleOptions &Within, unsigned Unroll) {
          return smt::askRefinement(*Old, OldLoops, *New, NewLoops, Within,
                                    Unroll);
        },
        /*Summarize=*/false, Probe);
  });
}

} // namespace ptrfuzz
