// A few concrete runs come first: they are cheap, and find most of what is
// wrong. Then Z3 has its turn. Whatever it does not prove gets the other runs.

#include "oracle/Oracle.h"
#include "oracle/Meter.h"
#include "oracle/exec/ClaimExperiment.h"
#include "oracle/exec/PairExperiment.h"
#include "oracle/exec/Search.h"
#include "oracle/ir/Markers.h"
#include "oracle/smt/Prover.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr unsigned EarlyRuns = 8;
static constexpr int64_t LoanInRations = 50;

namespace {
/// The concrete runs of one experiment.
class Runs {
public:
  Runs(const exec::Program &P, exec::Experiment &E,
       const OracleOptions &Options, ArrayRef<Witness> Given)
      : Inputs(P, Options), E(E), MaxSteps(Options.MaxSteps),
        LastStep(Options.SolverRation ? SaturatingAdd(meter().Steps, MaxSteps)
                                      : UINT64_MAX) {
    for (const Witness &Input : Given)
      if (exec::isPossible(P, Input, Options.Addresses))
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

/// \p Probe is a last try to make a finding.
static Judgement decide(smt::Solver &Z3, const OracleOptions &Options,
                        ArrayRef<Witness> Suggested, const exec::Program &P,
                        exec::Experiment &E, smt::Prover::Asker Ask,
                        bool Summarize,
                        function_ref<void(Judgement &)> Probe = nullptr) {
  const uint64_t UnitsBefore = Z3.Work;
  Runs Concrete(P, E, Options, Suggested);
  // To be checked by the runs, Z3 must not know what they find.
  if (!Options.CrossCheck)
    Concrete.continueTo(std::min(EarlyRuns, Options.Inputs));

  Judgement J = Judgement::of(Verdict::Tested);
  bool GaveUp = false;
  if (Options.SolverBudget) {
    auto Start = std::chrono::steady_clock::now();
    smt::Prover Attempt(Z3, Options, E, Ask, Concrete.Shortest);
    J = Attempt.run(Summarize);
    GaveUp = Attempt.GaveUp;
    J.SolverSeconds = secondsSince(Start);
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

Expected<Judgement> Oracle::judgeClaims(const Function &F) {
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
  return rationed(F, [&](const OracleOptions &Now) {
    return decide(
        *Z3, Now, Suggested, *P, E,
        [&](unsigned Unroll) {
          return smt::askClaims(*P, LI, *All, Options, Unroll);
        },
        All->canBeSummarized() && !LI.empty());
  });
}

Expected<Judgement> Oracle::judgeRefinement(const Function &Before,
                                            const Function &After) {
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
  // With arguments that reach the vector body and the remainder, Z3 has only
  // the memory to choose. That can make a finding, and proves nothing.
  auto Probe = [&](Judgement &J) {
    if (!E.Widest || J.SolverSeconds + 1 > Options.SolverSeconds)
      return;
    exec::Experiment::Sample Pinned = *E.Widest;
    OracleOptions Rest = Options;
    Rest.Unroll = Pinned.Iterations;
    Rest.SolverSeconds =
        static_cast<unsigned>(Options.SolverSeconds - J.SolverSeconds);
    auto Ask = [&](unsigned Unroll) {
      return smt::askRefinement(*Old, OldLoops, *New, NewLoops, Rest, Unroll,
                                &Pinned.Input);
    };
    auto Start = std::chrono::steady_clock::now();
    smt::Prover(*Z3, Rest, E, Ask, Rest.Unroll).run(/*Summarize=*/false);
    J.SolverSeconds += secondsSince(Start);
  };
  return rationed(Before, [&](const OracleOptions &Now) {
    return decide(
        *Z3, Now, Suggested, *Old, E,
        [&](unsigned Unroll) {
          return smt::askRefinement(*Old, OldLoops, *New, NewLoops, Options,
                                    Unroll);
        },
        /*Summarize=*/false, Probe);
  });
}

} // namespace ptrfuzz
