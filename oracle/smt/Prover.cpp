#include "oracle/smt/Prover.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// The trip counts at which a witness is sought, so that a short one is found
/// if there is one. The last is about what a replay can afford.
static constexpr std::array<uint64_t, 5> TripCounts = {8, 512, 1 << 15, 1 << 17,
                                                       1 << 20};
/// The steps that a replay may take for each iteration that its model has.
static constexpr uint64_t StepsPerIteration = 500;

/// About what replaying one costs, in Z3's units.
static constexpr uint64_t UnitsPerIteration = 20;

Prover::Prover(Solver &Z3, const OracleOptions &Options,
               exec::Experiment &Replay, Asker Ask,
               std::optional<uint64_t> ShortestRun,
               std::chrono::steady_clock::time_point Start)
    : Z3(Z3), Options(Options), Replay(Replay), Ask(Ask),
      ShortestRun(ShortestRun), Limits(budgetOf(Options, Start)) {}

static Judgement bounded(uint64_t Bound) {
  return {.Result = Verdict::Bounded,
          .Detail = formatv("up to {0} iterations", Bound),
          .Bound = Bound};
}

bool Prover::replay(Question &Q, Model &M, uint64_t Iterations) {
  Witness Input = Q.witness(M);
  uint64_t Steps = std::min(
      Options.MaxSteps, SaturatingMultiply(Iterations + 40, StepsPerIteration));
  // A summary's model says nothing of what the other iterations load.
  using Fill = Witness::Fill;
  for (Fill Background : {Fill::Zeros, Fill::Ones, Fill::SmallWords}) {
    Input.Background = Background;
    LastReplay = Replay.run(Input, Steps);
    Z3.Work += std::min(Steps, Iterations * UnitsPerIteration);
    if (LastReplay.Broken || Q.Run.Counters.empty() || LastReplay.OutOfSteps)
      break;
  }
  return LastReplay.Broken;
}

bool Prover::isSettled(const Goal &G) const {
  return is_contained(Settled, std::pair(G.Cause, G.How)) ||
         any_of(Replay.Findings, [&](const Finding &F) {
           return G.Cause.empty() ? F.How == G.How : F.Cause == G.Cause;
         });
}

Prover::Result Prover::huntAmong(Question &Q, Query &Z, ArrayRef<Goal> Goals,
                                 Term Within, uint64_t Longest) {
  while (true) {
    Term Any = Q.W.T.truth(false);
    for (const Goal &G : reverse(Goals))
      if (!isSettled(G))
        Any = G.Broken || Any;

    size_t Before = Settled.size();
    Result Answer = Z.check(Within && Any, [&](Model &M) {
      uint64_t Iterations = 0;
      for (Term Counter : Q.Run.Counters)
        Iterations = std::max(Iterations, M.number(Counter));
      if (Iterations >= Longest)
        return M.holds(Any);
      size_t Found = Replay.Findings.size();
      if (!replay(Q, M, Iterations))
        return false;
      for (const Goal &G : Goals)
        if (M.holds(G.Broken) &&
            !is_contained(Settled, std::pair(G.Cause, G.How)))
          Settled.emplace_back(G.Cause, G.How);
      return Settled.size() > Before || Replay.Findings.size() > Found;
    });
    if (Settled.size() == Before)
      return Answer;
  }
}

Prover::Result Prover::hunt(Question &Q, Query &Z, Term Within,
                            uint64_t Longest) {
  Result Worst = Result::Impossible;
  for (MutableArrayRef<Goal> Rest = Q.Goals; !Rest.empty();) {
    Term Premise = Rest[0].Premise;
    MutableArrayRef<Goal> Goals =
        Rest.take_while([&](const Goal &G) { return G.Premise == Premise; });
    Rest = Rest.drop_front(Goals.size());
    Result Answer = huntAmong(
        Q, Z, Goals, Premise.exists() ? Within && Premise : Within, Longest);
    Worst = std::max(Worst, Answer);
    // What is impossible without a bound need not be asked again.
    if (Answer == Result::Impossible && Within.isTrue())
      for (Goal &G : Goals)
        G.Broken = Q.W.T.truth(false);
  }
  return Worst;
}

// A bound within which the program always has UB, or never ends, says nothing.
bool Prover::hasRunWithin(Query &Z, Term Within, uint64_t Bound) {
  return (ShortestRun && *ShortestRun <= Bound) ||
         Z.check(Within, [](Model &) { return true; }) == Result::Accepted;
}

std::optional<Judgement> Prover::summarized(Question &Q) {
  Query Z(Z3, Limits, Q.Facts, Q.SeldomFacts, Theory::Integers);
  Term Always = Q.W.T.truth(true);
  auto UpTo = [&](uint64_t Count) {
    Term Within = Always;
    for (Term Counter : Q.Run.Counters)
      Within = Within && slt(Counter, Q.W.exact(Count));
    return Within;
  };
  if (hunt(Q, Z, Always, TripCounts[0]) == Result::Impossible)
    return Judgement::of(Verdict::Proved);

  uint64_t Bound = 0;
  if (hunt(Q, Z, UpTo(TripCounts.back()), TripCounts[0]) == Result::Impossible)
    Bound = TripCounts.back();
  for (uint64_t Count : TripCounts) {
    if (Count <= Bound)
      continue;
    Result Answer = hunt(Q, Z, UpTo(Count), Count);
    if (Answer == Result::Impossible) {
      Bound = Count;
      continue;
    }
    // A replay also runs the iterations of an outer loop that the model lacks.
    Term Ends = Always;
    for (Term GoesOn : Q.Run.Unfinished)
      Ends = Ends && !GoesOn;
    if (Answer == Result::Rejected && Ends != Always)
      hunt(Q, Z, UpTo(Count) && Ends, Count);
    break;
  }
  if (Bound >= Options.Unroll && hasRunWithin(Z, UpTo(Bound), Bound))
    return bounded(Bound);
  return std::nullopt;
}

Judgement Prover::unrolled(unsigned Unroll) {
  Expected<std::unique_ptr<Question>> Asked = Ask(Unroll);
  if (!Asked)
    return Judgement::of(Verdict::Tested, "the encoder does not model " +
                                              toString(Asked.takeError()));
  Question &Q = **Asked;
  Query Z(Z3, Limits, Q.Facts, Q.SeldomFacts);
  Term Always = Q.W.T.truth(true);
  Result Answer = hunt(Q, Z, Always, 1);
  if (Answer != Result::Impossible && Q.Sharpen) {
    Q.Sharpen();
    Answer = hunt(Q, Z, Always, 1);
  }

  if (Answer == Result::Impossible) {
    if (Q.Run.Cuts.empty())
      return Judgement::of(Verdict::Proved);
    if (hasRunWithin(Z, Always, Unroll))
      return bounded(Unroll);
    return Judgement::of(
        Verdict::Tested,
        formatv("no run is known to end within --unroll={0}", Unroll));
  }
  GaveUp = Answer == Result::GaveUp;
  if (GaveUp)
    return Judgement::of(Verdict::Unknown,
                         std::chrono::steady_clock::now() < Limits.Deadline
                             ? "Z3 gave up within --solver-budget"
                             : "Z3 passed --solver-timeout");
  std::string Why =
      LastReplay.Conclusive ? "the claim holds on it" : LastReplay.Reason;
  Judgement J = Judgement::of(Verdict::Unknown,
                              "Z3's counterexample does not replay: " + Why);
  if (!Q.W.Approximate && Replay.Findings.empty() &&
      (LastReplay.Conclusive || LastReplay.Undefined))
    J.Disagreement = "an exact model does not replay: " + Why;
  return J;
}

Judgement Prover::run(bool Summarize) {
  if (Summarize) {
    Expected<std::unique_ptr<Question>> Q = Ask(0);
    if (!Q)
      consumeError(Q.takeError());
    else if (std::optional<Judgement> J = summarized(**Q))
      return *J;
  }
  return unrolled(Options.Unroll);
}

} // namespace ptrfuzz::smt
