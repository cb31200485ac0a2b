// Task: find a program near the finding's, a run of `opt` and an input with
// which machine code goes wrong, and for which the finding's bug is to blame.
//
// Method: each variant of the program meets each recipe. The interpreter then
// looks for an input on which the output computes something else, first among
// the witness's relatives and then with the whole oracle. Only such an input is
// worth building for, and only if the subject itself is unsound on it too.

#include "triage/confirm/Confirm.h"
#include "ir/Loops.h"
#include "ir/ProgramFile.h"
#include "oracle/claims/ClaimExperiment.h"
#include "oracle/pairs/PairExperiment.h"
#include "subject/Analysis.h"
#include "subject/llc/Llc.h"
#include "subject/opt/OptTool.h"
#include "subject/opt/Release.h"
#include "triage/confirm/Demonstration.h"
#include "triage/confirm/FromC.h"
#include "triage/confirm/Hosts.h"
#include "triage/confirm/Pair.h"
#include "triage/confirm/Probes.h"
#include "triage/confirm/Recipes.h"
#include "triage/confirm/Relatives.h"
#include "triage/identify/Symptom.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"
#include <deque>

using namespace llvm;

namespace ptrfuzz {

using namespace exec;
using namespace replay;

/// Of a pair of programs, for one bug. Those on which the interpreter sees only
/// poison or UB often do the same natively, so they get fewer.
static constexpr unsigned MaxBuilds = 14;
static constexpr unsigned MaxDoubtfulBuilds = 8;
/// The outputs that the whole oracle is asked about, and its seconds for each.
static constexpr size_t MaxOracleCalls = 8;
static constexpr unsigned OracleSeconds = 1;
/// Nothing new is tried after this.
static constexpr std::chrono::seconds Patience(20);
/// An input may take this many steps more than four times the witness's.
static constexpr uint64_t SpareSteps = 40'000;

namespace {
/// A variant, on which the subject is still wrong.
struct Candidate {
  const Platform *Target;
  Variant Itself;
  Answer TheAnswer;
  Linkable Linked;
  std::string Text;
  std::vector<Witness> Inputs;
};

struct Attempt {
  const Candidate *On;
  Recipe Arguments;
  std::unique_ptr<Pair> Both;
};

class Confirmer {
public:
  Confirmer(const Settings &Chosen, const Finding &Found, Subject &Under,
            std::string Opt, unsigned Release)
      : Chosen(Chosen), Found(Found), Under(Under), Opt(std::move(Opt)),
        Release(Release), Judge({.Allowed = Chosen.Allowed}) {}

  Confirmation run(const Function &F);

private:
  std::optional<Finding> findAgain(const Function &F, const Answer &TheAnswer,
                                   const Witness &Input, bool Search);
  using VariantMaker = decltype(&variantsOf);
  void tryAll(ArrayRef<Host> Hosts, VariantMaker Make);
  void explore(const Host &H, VariantMaker Make);
  Expected<Candidate> prepare(const Platform &Target, Variant V);
  std::unique_ptr<Pair> optimize(const Candidate &C, const Recipe &Arguments,
                                 std::set<std::string> &Seen) const;
  void tryInputs(const Attempt &A, ArrayRef<Witness> Inputs);
  void askOracle(const Attempt &A);
  Confirmation build(const Attempt &A, const Witness &Input, bool Anywhere);
  void confirmWith(const Attempt &A, const Witness &Input);
  bool showsAtO2(const Attempt &A, const Witness &Input);
  bool done() const {
    return Result.Confirmed || std::chrono::steady_clock::now() > Deadline;
  }
  /// The reason that got furthest is the one to tell.
  void note(unsigned Progress, const Twine &Why) {
    if (Progress > Furthest && !Result.Confirmed)
      Result.Summary = Why.str();
    Furthest = std::max(Furthest, Progress);
  }

  const Settings &Chosen;
  const Finding &Found;
  Subject &Under;
  std::string Opt;
  unsigned Release;
  Engine Judge;

  std::chrono::steady_clock::time_point Deadline =
      std::chrono::steady_clock::now() + Patience;
  uint64_t MaxSteps = 0;
  std::deque<Candidate> Candidates;
  std::vector<Attempt> Attempts;
  /// Inputs on which an output has only poison or UB to show.
  std::vector<std::pair<size_t, Witness>> Doubtful;
  unsigned Builds = 0;
  unsigned Furthest = 0;
  Confirmation Result;
};
} // namespace

/// A finding with the symptom of the one in hand.
std::optional<Finding> Confirmer::findAgain(const Function &F,
                                            const Answer &TheAnswer,
                                            const Witness &Input, bool Search) {
  Judge.Chosen.Judging =
      Chosen.Judging.within({.Addresses = AddressModel::Outside});
  Judge.Chosen.Judging.MaxSteps = MaxSteps;
  Judge.Chosen.Judging.SolverSeconds = 2 * OracleSeconds;
  if (!Search)
    Judge.Chosen.Judging.Inputs = Judge.Chosen.Judging.SolverBudget = 0;
  Judge.Suggested = {Input};
  // The caller keeps the answer.
  const SharedAnswer Borrowed(SharedAnswer(), &TheAnswer);
  for (Evaluation E = Judge.evaluate(F, Under, Borrowed);
       Finding &Each : E.Judged.Findings)
    if (symptomOf(Each.Cause) == symptomOf(Found.Cause))
      return std::move(Each);
  return std::nullopt;
}

static Expected<std::vector<Witness>>
inputsThatBreak(const Variant &V, const Answer &TheAnswer, uint64_t MaxSteps) {
  Expected<Bytecode> P = Bytecode::decode(*V.Program);
  if (!P)
    return P.takeError();
  bool IsClaim = TheAnswer.What == Answer::Kind::Claims;
  Expected<Bytecode> Other =
      Bytecode::decode(*TheAnswer.Result, IsClaim ? nullptr : &*P);
  if (!Other)
    return Other.takeError();
  LoopInfo Loops = loopsOf(*TheAnswer.Result);
  if (!IsClaim) {
    LoopInfo OldLoops = loopsOf(*V.Program);
    PairExperiment E(*P, *Other, OldLoops, Loops);
    return relativesOf(V.Input, *P, E, MaxSteps);
  }
  Expected<Claims> All = Claims::read(*TheAnswer.Result, Loops);
  if (!All)
    return All.takeError();
  ClaimExperiment E(*Other, Loops, *All);
  return relativesOf(V.Input, *P, E, MaxSteps);
}

Expected<Candidate> Confirmer::prepare(const Platform &Target, Variant V) {
  Candidate C{&Target, std::move(V)};
  Under.adapt(*C.Itself.Owner);
  C.TheAnswer = Under.run(*C.Itself.Program);
  if (C.TheAnswer.What != Answer::Kind::Claims &&
      C.TheAnswer.What != Answer::Kind::Rewritten)
    return createStringError("a program of which the subject says nothing");
  if (Error E = Linkable::of(*C.Itself.Program).moveInto(C.Linked))
    return E;
  if (Error E = printFor(*C.Itself.Owner, Release).moveInto(C.Text))
    return E;
  if (Error E =
          inputsThatBreak(C.Itself, C.TheAnswer, MaxSteps).moveInto(C.Inputs))
    return E;
  // What was added may rule out all that is near the witness.
  if (C.Inputs.empty())
    if (std::optional<Finding> Other = findAgain(
            *C.Itself.Program, C.TheAnswer, C.Itself.Input, /*Search=*/true)) {
      C.Itself.Input = Other->Replay;
      if (Error E = inputsThatBreak(C.Itself, C.TheAnswer, MaxSteps)
                        .moveInto(C.Inputs))
        return E;
    }
  return C;
}

/// Null unless the output is new, and can be interpreted.
std::unique_ptr<Pair> Confirmer::optimize(const Candidate &C,
                                          const Recipe &Arguments,
                                          std::set<std::string> &Seen) const {
  auto Folder = expectedToOptional(ScratchFolder::create());
  if (!Folder || !expectedToOptional((*Folder)->write("program.ll", C.Text)))
    return nullptr;
  Step Optimize{{Opt, "-disable-symbolication", "-S", "program.ll"}};
  append_range(Optimize.Words, Arguments);
  auto Text = expectedToOptional(Optimize.outputIn(**Folder, Chosen.Allowed));
  if (!Text || !Seen.insert(*Text).second)
    return nullptr;
  auto Output = expectedToOptional(
      parseFrom(*Text, Release, C.Itself.Program->getContext()));
  if (!Output || verifyModule(**Output))
    return nullptr;
  return Pair::of(*C.Itself.Program, std::move(*Output));
}

Confirmation Confirmer::build(const Attempt &A, const Witness &Input,
                              bool Anywhere) {
  const bool OwnsGlobals = Under.options().isInterprocedural() ||
                           any_of(A.Arguments, [](StringRef Word) {
                             return Word.contains("default<");
                           });
  return Demonstration{*A.On->Target, Opt, Release, A.Arguments, Chosen.Allowed}
      .run({A.Both->Old, A.On->Linked, Input, MaxSteps, &A.Both->New, Anywhere,
            OwnsGlobals});
}

bool Confirmer::showsAtO2(const Attempt &A, const Witness &Input) {
  Attempt Usual{A.On, {"-passes=default<O2>"}};
  std::set<std::string> Seen;
  Usual.Both = optimize(*A.On, Usual.Arguments, Seen);
  if (!Usual.Both)
    return false;
  std::vector<Witness> Inputs = {Input};
  append_range(Inputs, A.On->Inputs);
  unsigned Left = 2;
  for (Witness &Each : Inputs)
    if (Left && Usual.Both->outcomeOf(Each, MaxSteps)) {
      --Left;
      if (build(Usual, Each, /*Anywhere=*/false).Confirmed)
        return true;
    }
  return false;
}

void Confirmer::confirmWith(const Attempt &A, const Witness &Input) {
  const Candidate &C = *A.On;
  if (done() || Builds == MaxBuilds ||
      !findAgain(*C.Itself.Program, C.TheAnswer, Input, /*Search=*/false))
    return;
  ++Builds;
  Confirmation Shown = build(A, Input, /*Anywhere=*/true);
  const bool Anywhere = Shown.Confirmed;
  if (!Anywhere)
    Shown = build(A, Input, /*Anywhere=*/false);
  if (!Shown.Confirmed)
    return note(4, "after `" + shellCommand(A.Arguments) +
                       "` the interpreter sees it, but " + Shown.Summary);
  Result = std::move(Shown);
  Result.Summary =
      formatv("on {0}, after `opt {1}`, {2}", C.Target->triple().getArchName(),
              shellCommand(A.Arguments), Result.Summary);
  if (!C.Itself.Change.empty())
    Result.Summary += " (with " + C.Itself.Change + ")";
  Result.AtO2 = showsAtO2(A, Input);
  // clang has the passes of the linked release, and no others.
  if (Chosen.Subjects.Opt.empty() && Chosen.Subjects.isStock())
    tryFromC(*C.Target,
             {A.Both->Old, C.Linked, Input, MaxSteps, &A.Both->New, Anywhere,
              /*OwnsGlobals=*/true},
             Chosen.Allowed, Result);
}

void Confirmer::tryInputs(const Attempt &A, ArrayRef<Witness> Inputs) {
  unsigned Sure = 0;
  std::optional<std::pair<Witness, Shows>> Unsure;
  for (Witness Input : Inputs) {
    // Explaining a difference costs many runs.
    if (Unsure) {
      auto Seen =
          Lockstep(A.Both->Old, A.Both->New, Input, MaxSteps, nullptr, nullptr)
              .run();
      if (!Seen || Seen->How >= Unsure->second)
        continue;
    }
    std::optional<Shows> How = A.Both->outcomeOf(Input, MaxSteps);
    if (How == Shows::Value) {
      confirmWith(A, Input);
      if (done() || ++Sure == 2)
        return;
    } else if (How &&
               (!Unsure || (How == Shows::UB && Unsure->second != Shows::UB))) {
      Unsure = {Input, *How};
    }
  }
  if (!Unsure)
    return;
  size_t Index = &A - Attempts.data();
  size_t Before = Doubtful.size();
  if (Unsure->second == Shows::UB)
    for (bool End : {true, false})
      if (Witness Moved = atPageEdges(Unsure->first, End);
          A.Both->outcomeOf(Moved, MaxSteps) == Shows::UB)
        Doubtful.emplace_back(Index, std::move(Moved));
  if (Doubtful.size() == Before)
    Doubtful.emplace_back(Index, std::move(Unsure->first));
}

void Confirmer::askOracle(const Attempt &A) {
  Judge.Chosen.Judging =
      Chosen.Judging.within({.Addresses = AddressModel::Outside});
  Judge.Chosen.Judging.MaxSteps = MaxSteps;
  Judge.Chosen.Judging.SolverSeconds = OracleSeconds;
  Judge.Suggested.clear();
  const Evaluation Pair = Judge.evaluate(
      A.Both->Old.entry(), Under,
      std::make_shared<Answer>(
          Answer{.What = Answer::Kind::Rewritten,
                 .Result = const_cast<Function *>(&A.Both->New.entry())}));
  LoopInfo OldLoops = loopsOf(A.Both->Old.entry());
  LoopInfo NewLoops = loopsOf(A.Both->New.entry());
  PairExperiment E(A.Both->Old, A.Both->New, OldLoops, NewLoops);
  for (const Finding &Each : Pair.Judged.Findings)
    if (!done())
      tryInputs(A, relativesOf(Each.Replay, A.Both->Old, E, MaxSteps));
}

void Confirmer::explore(const Host &H, VariantMaker Make) {
  if (Error E = H.Target->checkTools())
    return note(5, toString(std::move(E)));
  const Function &F = *H.Copy.Program;
  Under.adapt(*H.Copy.Owner);
  Answer TheAnswer = Under.run(F);
  std::optional<Finding> Here =
      findAgain(F, TheAnswer, H.Copy.Input, /*Search=*/false);
  if (!Here)
    Here = findAgain(F, TheAnswer, H.Copy.Input, /*Search=*/true);
  if (!Here)
    return note(1, H.Copy.Change.empty()
                       ? "the subject is not wrong on this program"
                       : "its target cannot be run here, and the bug is gone "
                         "once it is " +
                             H.Copy.Change);

  std::vector<Recipe> Recipes = recipesFor(
      Under.options(), Here->Cause, Release, F.getParent()->getTargetTriple());
  for (Variant &V : Make(F, *Here)) {
    Expected<Candidate> Ready = prepare(*H.Target, std::move(V));
    if (!Ready) {
      note(2, "a driver cannot run " + toString(Ready.takeError()));
      continue;
    }
    note(3, "no pass that was tried turns it into a wrong value or a trap");
    if (Ready->Inputs.empty())
      continue;
    const Candidate &C = Candidates.emplace_back(std::move(*Ready));
    // An output that is the program itself is not worth a look.
    std::set<std::string> Seen;
    optimize(C, {"-passes=verify"}, Seen);
    for (const Recipe &Arguments : Recipes) {
      std::unique_ptr<Pair> Both = optimize(C, Arguments, Seen);
      if (!Both)
        continue;
      tryInputs(Attempts.emplace_back(Attempt{&C, Arguments, std::move(Both)}),
                C.Inputs);
      // UB that the subject adds by itself is most often a trap.
      if (Attempts.size() == 1 && Here->How == Shows::UB &&
          Here->Cause != "promise-broken")
        for (const auto &[Index, Input] : std::exchange(Doubtful, {}))
          confirmWith(Attempts[Index], Input);
      if (done())
        return;
    }
  }
}

void Confirmer::tryAll(ArrayRef<Host> Hosts, VariantMaker Make) {
  Attempts.clear();
  Doubtful.clear();
  Builds = 0;
  for (const Host &H : Hosts)
    if (!done())
      explore(H, Make);

  // Each recipe gets its turn before any gets a second.
  std::map<Recipe, unsigned> Turns;
  SmallVector<std::pair<unsigned, const Attempt *>> Order;
  Order.reserve(Attempts.size());
  for (const Attempt &A : Attempts)
    Order.emplace_back(Turns[A.Arguments]++, &A);
  sort(Order);
  for (auto [_, A] : ArrayRef(Order).take_front(MaxOracleCalls))
    if (!done())
      askOracle(*A);

  size_t Stride = divideCeil(Doubtful.size(), MaxDoubtfulBuilds);
  for (size_t I = 0; I < Doubtful.size(); I += Stride)
    confirmWith(Attempts[Doubtful[I].first], Doubtful[I].second);
}

Confirmation Confirmer::run(const Function &F) {
  MaxSteps = Chosen.Judging.MaxSteps;
  if (std::optional<Bytecode> P = expectedToOptional(Bytecode::decode(F))) {
    Machine First(*P, Found.Replay, {.MaxSteps = MaxSteps});
    First.run();
    MaxSteps = std::min(MaxSteps, 4 * First.steps() + SpareSteps);
  }
  const Analysis *Kind = Under.options().analysis();
  const bool IsLoopClaim = Kind && Kind->IsAboutLoops;
  const std::vector<Host> Hosts = hostsFor(F, Found.Replay, IsLoopClaim);
  tryAll(Hosts, variantsOf);
  if (symptomOf(Found.Cause) == "miscompile")
    tryAll(Hosts, lastResortsOf);
  if (!Result.Confirmed && done())
    Result.Summary +=
        "; it gave up after " + std::to_string(Patience.count()) + " s";
  return std::move(Result);
}

static Expected<Confirmation>
confirmBackEnd(Function &F, const Settings &Chosen, const Witness &Input) {
  Expected<Llc> Tool = Llc::find(Chosen.subjects());
  if (!Tool)
    return Confirmation{.Summary = toString(Tool.takeError())};
  Tool->adapt(*F.getParent());
  Expected<Bytecode> P = Bytecode::decode(F);
  if (!P)
    return P.takeError();
  Expected<Linkable> Linked = Linkable::of(F);
  if (!Linked)
    return Linked.takeError();
  Demonstration Show{.Target = *Tool->Target,
                     .Release = Tool->Release,
                     .Allowed = Chosen.Allowed,
                     .BackEnd = Tool->compile("program.ll", "after")};
  Confirmation C = Show.run({*P, *Linked, Input, Chosen.Judging.MaxSteps});
  if (C.Confirmed)
    C.Summary =
        formatv("on {0}, {1}", Tool->Target->triple().getArchName(), C.Summary);
  return C;
}

Expected<Confirmation> confirm(const Record &R, StringRef ProgramText) {
  Expected<Settings> Chosen = R.settings();
  if (!Chosen)
    return Chosen.takeError();
  if (Chosen->Subjects.empty())
    return Confirmation{.Summary = "no pass acts on a program's own markers"};
  if (!R.Violation)
    return Confirmation{.Summary =
                            "the subject dies, so there is no code to run"};
  LLVMContext Context;
  auto M = parseProgram(ProgramText.str(), "the program", Context);
  if (!M)
    return M.takeError();
  const Function *F = findFunction(**M, R.Function);
  if (!F)
    return createStringError("the program does not define @" + R.Function);
  // It is found again by its name.
  auto &Entry = const_cast<Function &>(*F);
  if (!Entry.hasName())
    Entry.setName("f");
  if (Chosen->Subjects.isPointsTo())
    return confirmPointsTo(R, Entry);
  if (!Chosen->Subjects.BackEnds.empty())
    return confirmBackEnd(Entry, *Chosen, R.Violation->Replay);

  SubjectOptions Options = Chosen->subjects();
  auto Under = createLoneSubject(Options);
  if (!Under)
    return Under.takeError();
  unsigned Release = LLVM_VERSION_MAJOR;
  std::string Suffix = "-" + std::to_string(Release);
  if (!Options.Opt.empty()) {
    Expected<OptTool> Tool = OptTool::find(Options);
    if (!Tool)
      return Tool.takeError();
    Release = Tool->Release;
  }
  Expected<std::string> Opt = findProgram(
      Options.Opt.empty() ? "opt" + Suffix : Options.Opt, "llvm" + Suffix);
  if (!Opt)
    return Confirmation{.Summary = toString(Opt.takeError())};
  return Confirmer(*Chosen, *R.Violation, **Under, *Opt, Release).run(Entry);
}

} // namespace ptrfuzz
