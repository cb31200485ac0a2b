// A few concrete runs come first: they are cheap, and find most of what is
// wrong. Then Z3 has its turn. Whatever it does not prove gets the other runs.

#include "oracle/Oracle.h"
#include "ir/InputModel.h"
#include "ir/Loops.h"
#include "ir/Markers.h"
#include "ir/semantics/Scalable.h"
#include "oracle/Confined.h"
#include "oracle/Meter.h"
#include "oracle/Runs.h"
#include "oracle/Source.h"
#include "oracle/claims/ClaimExperiment.h"
#include "oracle/pairs/Constructors.h"
#include "oracle/pairs/PairExperiment.h"
#include "oracle/smt/Induction.h"
#include "oracle/smt/Prover.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr unsigned EarlyRuns = 8;
/// Only what declared functions return then sets one run apart from another.
static constexpr unsigned RunsWithoutInputs = 4;
static constexpr unsigned UsualRunsPerUnusual = 8;
/// What Z3 may spend on all inputs, once it has settled the usual ones.
static constexpr unsigned BudgetsForAllInputs = 5;
/// How often Z3 is asked anew, without the claims that a reference breaks too.
static constexpr unsigned MaxSharedRounds = 4;
static constexpr size_t MaxVScales = 3;

Oracle::Oracle(const OracleOptions &Options)
    : Options(Options), Z3(std::make_unique<smt::Solver>()) {}

Oracle::~Oracle() = default;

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
                       std::optional<uint64_t> Shortest,
                       std::chrono::steady_clock::time_point Start,
                       bool &GaveUp, std::vector<std::string> &Steps) {
  auto Attempt = [&](InputModel Model, unsigned Budgets = 1) {
    OracleOptions Within = Options.within(Model);
    Within.SolverBudget = SaturatingMultiply(Within.SolverBudget, Budgets);
    auto Question = [&](unsigned Unroll) { return Ask(Within, Unroll); };
    smt::Prover Search(Z3, Within, E, Question, Shortest, Start);
    const uint64_t Units = Z3.Work;
    const size_t Known = E.Findings.size();
    Judgement J = Search.run(Summarize);
    if (Options.Verbose)
      Steps.push_back(formatv(
          "Z3 spent {0} units on the usual inputs{1}{2}: {3}", Z3.Work - Units,
          Model == InputModel() ? "" : " and those with ",
          join(odditiesOf(Model), " or "),
          E.Findings.size() > Known
              ? "it found a witness, which the interpreter replayed"
              : nameOf(J.Result).str() +
                    (J.Detail.empty() ? "" : " (" + J.Detail + ")")));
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
    if (RanOut && !Options.Frugal)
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

/// Says what the runs amount to, where Z3 has not decided.
static void conclude(Judgement &J, Runs &Concrete, bool GaveUp,
                     bool RanEveryVersion) {
  std::tie(J.BlocksRun, J.Blocks) = Concrete.coverage();
  const StringRef Construct =
      StringRef(Concrete.Reason).split(exec::NotModelled).second;
  const bool Reached = J.Runs && (J.BlocksRun || !J.Blocks);
  if (!Reached && !Construct.empty()) {
    J.Result = Verdict::Unsupported;
    J.Detail = Construct;
    return;
  }
  std::string Tried =
      !J.Runs ? "no run ended well: " + Concrete.Reason
      : !Reached
          ? formatv("{0} runs, of which none reached what is to be judged",
                    J.Runs)
                .str()
          : formatv("{0} runs", J.Runs).str();
  if (Reached && J.BlocksRun < J.Blocks)
    Tried += formatv(", through {0} of the {1} blocks that are to be judged",
                     J.BlocksRun, J.Blocks);
  if (!Construct.empty())
    Tried += "; they leave out " + Construct.str();
  J.Detail = J.Detail.empty() ? Tried : Tried + "; " + J.Detail;
  if (!Reached)
    J.Result = Verdict::Unknown;
  else if (GaveUp && (RanEveryVersion || J.BlocksRun == J.Blocks))
    J.Result = Verdict::Tested;
}

/// \p Induce is a first try at a proof, and \p Probe a last to make a finding.
static Judgement decide(smt::Solver &Z3, const OracleOptions &Options,
                        ArrayRef<Witness> Suggested, Source &Original,
                        exec::Experiment &E, Asker Ask, bool Summarize,
                        function_ref<Error(ArrayRef<Witness>)> Induce = nullptr,
                        function_ref<void(Judgement &)> Probe = nullptr) {
  const uint64_t UnitsBefore = Z3.Work;
  Z3.MaxWork =
      Options.Frugal ? UnitsBefore + (2ULL * Options.SolverBudget) : UINT64_MAX;
  Runs Concrete(Original, E, Options, Suggested);
  std::vector<std::string> Steps;
  // To be checked by the runs, Z3 must not know what they find.
  if (!Options.CrossCheck)
    Concrete.continueTo(std::min(EarlyRuns, Options.Inputs));
  // A fuzzer repairs the programs that it makes, but its seeds are real code.
  const bool Explores =
      !Options.Frugal || (!Concrete.Conclusive && !Options.CrossCheck);
  if (!Options.CrossCheck && !Concrete.Conclusive && Explores)
    Concrete.explore(0);

  Judgement J = Judgement::of(Verdict::Tested);
  bool GaveUp = false;
  const auto Start = std::chrono::steady_clock::now();
  // A fuzzer has little use for a proof.
  if (Induce && Options.SolverBudget && !Options.Frugal && E.Findings.empty()) {
    const std::string Obstacle = toString(Induce(Concrete.Examples));
    if (Obstacle.empty())
      J.Result = Verdict::Proved;
    if (Options.Verbose)
      Steps.push_back(formatv(
          "Z3 spent {0} units on an induction over the loops: {1}",
          Z3.Work - UnitsBefore, Obstacle.empty() ? "proved" : Obstacle));
    J.SolverSeconds = secondsSince(Start);
  }
  if (!Options.SolverBudget && Options.Verbose)
    Steps.emplace_back("Z3 was not asked, since it has no budget");
  const bool Induced = J.Result == Verdict::Proved;
  if (Options.SolverBudget && (!Induced || Options.CrossCheck))
    J = prove(Z3, Options, E, Ask, Summarize, Concrete.Shortest, Start, GaveUp,
              Steps);
  if (Induced) {
    J.Result = Verdict::Proved;
    J.Detail.clear();
    if (!E.Findings.empty())
      J.Disagreement = "a witness of Z3 breaks what it has proved by induction";
  }
  // A usual input may yet show what Z3 has found with an unusual one.
  std::vector<Finding> Unusual;
  if (!E.Findings.empty() && all_of(E.Findings, [&](const Finding &F) {
        return modelOf(F.Replay, Original.F) != InputModel();
      })) {
    Unusual = E.takeFindings();
    J.Result = Verdict::Tested;
  }
  bool Cleared = E.Findings.empty();
  if (J.Result != Verdict::Proved || Options.CrossCheck)
    Concrete.continueTo(Options.Inputs);
  if (J.Result != Verdict::Proved && E.Findings.empty() && Explores)
    if (const auto [Run, All] = Concrete.coverage(); Run < All || !isDecided(J))
      Concrete.explore(Options.Inputs);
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
    F.Unusual = odditiesOf(modelOf(F.Replay, Original.F));
  J.Runs = Concrete.Conclusive;
  if (Options.Verbose)
    Steps.insert(Steps.begin(), Concrete.describe());
  J.Steps = std::move(Steps);
  meter().SolverUnits += Z3.Work - UnitsBefore;

  const bool Dropped = std::erase_if(E.Findings, [&](const Finding &F) {
    return passesConfinedGlobal(F.Replay, Original.F);
  });
  if (Dropped && E.Findings.empty()) {
    J.Result = Verdict::Unknown;
    J.Detail = "it fails only for an argument that no caller can come by";
  } else if (!E.Findings.empty()) {
    if (Cleared &&
        (J.Result == Verdict::Proved ||
         (J.Result == Verdict::Bounded && Concrete.ShortestBroken <= J.Bound)))
      J.Disagreement = "a concrete run breaks what Z3 has proved";
    J.Result = Verdict::Unsound;
    J.Findings = std::move(E.Findings);
    J.Detail.clear();
    J.Bound = 0;
  } else if (J.Result == Verdict::Tested || J.Result == Verdict::Unknown) {
    conclude(J, Concrete, GaveUp, E.ranEveryVersion());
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

/// For a proof that covers less than was asked.
static void demote(Judgement &J, const Twine &Why) {
  if (!isDecided(J))
    return;
  J.Result = J.Runs ? Verdict::Tested : Verdict::Unknown;
  J.Detail = formatv("{0} runs; {1}", J.Runs, Why.str());
  J.Bound = 0;
}

using Judge = function_ref<Expected<Judgement>(Source &, const Function &,
                                               const Function *Reference)>;

/// Judges copies with fixed vectors, for the least few values of vscale.
static Expected<Judgement> forEachVScale(Source &Original, const Function &F,
                                         const Function *Reference,
                                         Judge Each) {
  const SmallVector<unsigned> Allowed = vscalesOf(Original.F);
  const ArrayRef<unsigned> Tried = ArrayRef(Allowed).take_front(MaxVScales);
  const bool IsScalable = dependsOnVScale(Original.F);
  Judgement All;
  for (const unsigned VScale : Tried) {
    const Program Before = IsScalable ? withVScale(Original.F, VScale)
                                      : Program::borrow(Original.F);
    const Program After = withVScale(F, VScale);
    const Program Other =
        Reference ? withVScale(*Reference, VScale) : Program();
    if (dependsOnVScale(Before.entry()) || dependsOnVScale(After.entry()))
      return Judgement::of(Verdict::Unsupported, "scalable vectors");
    Source Fixed(Before.entry());
    Expected<Judgement> J = Each(IsScalable ? Fixed : Original, After.entry(),
                                 Reference ? &Other.entry() : nullptr);
    if (!J)
      return J;
    for (Finding &Found : J->Findings)
      Found.Input.push_back(formatv("vscale is {0}", VScale));
    if (J->Result <= Verdict::Unsound)
      return J;
    All.merge(std::move(*J));
  }
  if (Tried.size() < Allowed.size())
    demote(All, formatv("Z3 covers only a vscale of {0}",
                        make_range(Tried.begin(), Tried.end())));
  return All;
}

Expected<Judgement> Oracle::judgeClaims(Source &Original, const Function &F,
                                        const Function *Reference) {
  if (dependsOnVScale(F))
    return forEachVScale(Original, F, Reference,
                         std::bind_front(&Oracle::judgeClaims, this));
  if (std::optional<Judgement> Refusal = refuseLarge(F, Options))
    return *Refusal;
  LoopInfo LI = loopsOf(F);
  Expected<Claims> All = Claims::read(F, LI);
  if (!All)
    return All.takeError();
  Expected<exec::Bytecode> P = exec::Bytecode::decode(F);
  if (!P)
    return Judgement::of(Verdict::Unsupported, toString(P.takeError()));
  if (Error E = Original.decode())
    return Judgement::of(Verdict::Unsupported, toString(std::move(E)));

  exec::ClaimExperiment E(*P, LI, *All);
  const SaveAndRestore Usual(Options);
  Options.ClosedWorld = E.startsProgram();
  if (Options.ClosedWorld && F.arg_empty())
    Options.Inputs = std::min(Options.Inputs, RunsWithoutInputs);
  // The encoder models neither other functions nor the names of objects.
  if (All->OfProgram)
    Options.SolverBudget = 0;
  // Nor does it follow captures, so a proof of the rest spares no run.
  const bool HasCaptures = any_of(All->Values, [](const auto &Each) {
    return Each.second.Kind == Marker::Uncaptured;
  });
  Options.CrossCheck |= HasCaptures;
  auto Decide = [&](const Claims &Asked) {
    Judgement J = decide(
        *Z3, Options, Suggested, Original, E,
        [&](const OracleOptions &Within, unsigned Unroll) {
          return smt::askClaims(*P, LI, Asked, Within, Unroll);
        },
        All->canBeSummarized() && !LI.empty());
    if (HasCaptures)
      demote(J, "Z3 covers all claims but those about captures");
    if (J.Findings.size() == 1 && J.Findings[0].Cause == cause::CaptureMissed)
      J.Disagreement.clear();
    return J;
  };
  if (!Reference)
    return Decide(*All);

  LoopInfo TheirLoops = loopsOf(*Reference);
  std::optional<Claims> Theirs =
      expectedToOptional(Claims::read(*Reference, TheirLoops));
  std::optional<exec::Bytecode> Decoded =
      expectedToOptional(exec::Bytecode::decode(*Reference));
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

Expected<Judgement> Oracle::judgeRefinement(Source &Shared,
                                            const Function &After,
                                            const Function *Reference) {
  const Function &Before = Shared.F;
  if (Before.getFunctionType() != After.getFunctionType())
    return createStringError(formatv("the types differ: {0} and {1}",
                                     *Before.getFunctionType(),
                                     *After.getFunctionType()));
  if (Before.getDataLayout() != After.getDataLayout())
    return createStringError("the data layouts differ");
  if (dependsOnVScale(Before) || dependsOnVScale(After))
    return forEachVScale(Shared, After, Reference,
                         std::bind_front(&Oracle::judgeRefinement, this));
  for (const Function *Side : {&Before, &After})
    if (std::optional<Judgement> Refusal = refuseLarge(*Side, Options))
      return *Refusal;

  if (Error E = Shared.decode())
    return Judgement::of(Verdict::Unsupported, toString(std::move(E)));
  // What is known of an internal global depends on the output too.
  Source Own(Before);
  Source &Original = Shared.Code->hasInternalGlobals() ? Own : Shared;
  cantFail(Original.decode());
  exec::Bytecode *Old = &*Original.Code;
  const bool FirstCallOnly =
      Options.OwnsGlobals && any_of(Old->Globals, [](const auto &Each) {
        const auto &[G, Facts] = Each;
        return isa<GlobalVariable>(G) && G->hasLocalLinkage() && !Facts.Fixed &&
               !Facts.Unread;
      });
  if (Options.OwnsGlobals && Old->hasInternalGlobals())
    Old->hideInternalGlobals();
  Expected<exec::Bytecode> New = exec::Bytecode::decode(After, Old);
  if (!New)
    return Judgement::of(Verdict::Unsupported, toString(New.takeError()));
  // A pass may rely on that promise, and no run is held to it.
  if (Old->HasParallelLoop)
    return Judgement::of(Verdict::Unsupported,
                         "a loop that is marked parallel");
  if (exec::needsDroppedConstructor(*Old, *After.getParent()))
    return Judgement::of(Verdict::Unsupported,
                         "a global whose constructor the pass has run");

  const LoopInfo &OldLoops = *Original.Loops;
  LoopInfo NewLoops = loopsOf(After);
  exec::PairExperiment E(*Old, *New, OldLoops, NewLoops);
  std::optional<exec::Bytecode> Other;
  if (Reference && Reference->getFunctionType() == Before.getFunctionType())
    Other = expectedToOptional(exec::Bytecode::decode(*Reference, Old));
  if (Other) {
    E.Reference = &*Other;
    // Asked about the original, Z3 would find the reference's own bug again.
    const LoopInfo OtherLoops = loopsOf(*Reference);
    OracleOptions Unproved = Options;
    Unproved.CrossCheck = true;
    return decide(
        *Z3, Unproved, Suggested, Original, E,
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
  auto Induce = [&](ArrayRef<Witness> Inputs) {
    return smt::proveByInduction(*Z3, Options, {*Old, OldLoops},
                                 {*New, NewLoops}, Inputs);
  };
  Judgement J = decide(
      *Z3, Options, Suggested, Original, E,
      [&](const OracleOptions &Within, unsigned Unroll) {
        return smt::askRefinement(*Old, OldLoops, *New, NewLoops, Within,
                                  Unroll);
      },
      /*Summarize=*/false,
      OldLoops.empty() ? function_ref<Error(ArrayRef<Witness>)>() : Induce,
      Probe);
  if (FirstCallOnly)
    demote(J, "Z3 covers only the first call into a module that keeps state");
  return J;
}

} // namespace ptrfuzz
