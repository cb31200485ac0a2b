#include "triage/reduce/Reducer.h"
#include "ir/Markers.h"
#include "ir/ProgramFile.h"
#include "triage/identify/Symptom.h"
#include "triage/reduce/Edits.h"
#include "triage/reduce/PointerUses.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ptrfuzz::reduce {

static constexpr std::array Families = {
    proposeRemovals, proposeStatements, proposeFunctions,
    proposeControl,  proposeValues,     proposePromises,
    proposeMemory,   proposeTypes,      proposeConstants};

/// Which part of a points-to analysis has made the claim, or what kind of fact
/// it is.
static std::string stageOf(const Failure &F) {
  return F.Found &&
                 is_contained({"points-to", "false-fact"}, symptomOf(F.Cause))
             ? F.Found->Traits
             : "";
}

std::function<bool(const WorkItem &, const Failure &)> sameAs(const WorkItem &S,
                                                              Likeness Keep) {
  return [Keep, Cause = S.Seen.Cause, Place = S.Seen.Place,
          Stage = stageOf(S.Seen), Culprits = S.culprits(S.Seen)](
             const WorkItem &Other, const Failure &F) {
    return (Keep == Likeness::Cause ? F.Cause == Cause
                                    : symptomOf(F.Cause) == symptomOf(Cause)) &&
           F.Place == Place && stageOf(F) == Stage &&
           (Culprits.empty() || Other.culprits(F) == Culprits);
  };
}

/// No analysis makes a program's own markers anew after an edit. So they must
/// keep their premises, and none may pass to another access.
static bool keepsClaims(const Module &Before, const Module &After) {
  auto Count = [](const Module &M, auto Test) {
    return sum_of(map_range(
        M, [&](const Function &F) { return count_if(instructions(F), Test); }));
  };
  auto IsPremise = [](const Instruction &I) {
    return isMarker(I, {Marker::Given, Marker::Check, Marker::Difference,
                        Marker::Exempt, Marker::Closed, Marker::Object});
  };
  auto IsOrphan = [](const Instruction &I) {
    return any_of(std::array{Marker::Site, Marker::Within}, [&](Marker Kind) {
      return isMarker(I, Kind) && isMarker(*I.getNextNode(), Kind);
    });
  };
  return Count(Before, IsPremise) == Count(After, IsPremise) &&
         !Count(After, IsOrphan);
}

/// GEPs that differ in their strides have bugs of their own. An edit must not
/// bring that about, or one bug could turn into another.
static size_t countStrides(const Function &F) {
  SmallPtrSet<const Type *, 4> Strides;
  for (const Instruction &I : instructions(F))
    if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I);
        GEP && !GEP->hasAllConstantIndices())
      Strides.insert(GEP->getSourceElementType());
  return Strides.size();
}

static uint64_t attemptsFor(const Failure &F, Effort Level) {
  // Each success takes as long as the limit that is passed.
  if (F.Cause == "hang" || F.Cause == "out-of-memory")
    return 12;
  if (Level == Effort::Replay)
    return F.Found ? 20'000 : 1'500;
  return Level == Effort::Search ? 400 : 100;
}

namespace {
class Reducer {
public:
  Reducer(WorkItem &S, TestRunner &P, Effort Level, Likeness Keep)
      : S(S), P(P), Level(Level), Keep(Keep), Left(attemptsFor(S.Seen, Level)),
        Cost(costOf(*S.Owner)) {}

  /// Goes through the family's edits once. Returns whether any was kept.
  bool apply(void (*Propose)(Proposals &));

private:
  /// The same for the function that has that \p Name, or else the entry.
  bool applyTo(const std::string &Name, void (*Propose)(Proposals &));
  std::optional<WorkItem> make(const Proposals::Edit &Change,
                               const Function &Edited);

  WorkItem &S;
  TestRunner &P;
  Effort Level;
  Likeness Keep;
  uint64_t Left;
  uint64_t Cost;
  /// Many edits have the same result.
  DenseSet<uint64_t> Tried;
};
} // namespace

std::optional<WorkItem> Reducer::make(const Proposals::Edit &Change,
                                      const Function &Edited) {
  if (Change.Cosmetic && Level == Effort::Solve)
    return std::nullopt;
  Candidate D(S, &Edited);
  Change.Apply(D);
  std::optional<WorkItem> Result = D.finish();
  // A back end would give the program its own target again, which the witness
  // then fits, and the printed program does not.
  if (Result && !P.settings().Subjects.BackEnds.empty() &&
      Result->Owner->getTargetTriple() != S.Owner->getTargetTriple())
    return std::nullopt;
  if (!Result || costOf(*Result->Owner) >= Cost ||
      countStrides(*Result->Entry) > countStrides(*S.Entry) ||
      !all_of(S.culprits(S.Seen), [&](uint64_t Origin) {
        return is_contained(Result->Origins, Origin);
      }))
    return std::nullopt;
  if (P.settings().Subjects.empty() && !keepsClaims(*S.Owner, *Result->Owner))
    return std::nullopt;
  // A points-to analysis is wrong about much that an edit could bring in.
  if (P.settings().Subjects.isPointsTo() &&
      !llvm::includes(oddUsesIn(*S.Owner), oddUsesIn(*Result->Owner)))
    return std::nullopt;
  if (Level != Effort::Replay &&
      !Tried.insert(xxh3_64bits(printProgram(*Result->Owner))).second)
    return std::nullopt;
  return Result;
}

/// A pass that merges two functions needs them to stay alike. If there is such
/// a twin, each of \p Own is also tried on both. The result must outlive them.
static std::unique_ptr<Proposals>
pairWithTwin(const WorkItem &S, Proposals &Own, void (*Propose)(Proposals &)) {
  const auto Twin = find_if(*S.Owner, [&](const Function &Other) {
    return &Other != &Own.F && &Other != S.Entry &&
           Other.getFunctionType() == Own.F.getFunctionType() &&
           Other.getInstructionCount() == Own.F.getInstructionCount();
  });
  if (Own.IsEntry || !Own.IsWhole || Twin == S.Owner->end())
    return nullptr;
  auto Theirs = std::make_unique<Proposals>(S, &*Twin);
  Theirs->IsWhole = true;
  Propose(*Theirs);
  if (Theirs->Edits.size() != Own.Edits.size())
    return nullptr;
  for (const auto [Index, Second] : enumerate(Theirs->Edits))
    Own.add(
        [First = Own.Edits[Index].Apply, &Second, &F = *Twin](Candidate &D) {
          First(D);
          if (D.turnTo(F))
            Second.Apply(D);
        });
  return Theirs;
}

bool Reducer::apply(void (*Propose)(Proposals &)) {
  std::vector<std::string> Callees;
  for (const Function *F : definedFunctions(*S.Owner))
    if (F != S.Entry && F->hasName())
      Callees.push_back(F->getName().str());
  bool Changed = applyTo("", Propose);
  for (const std::string &Name : Callees)
    Changed |= applyTo(Name, Propose);
  return Changed;
}

bool Reducer::applyTo(const std::string &Name, void (*Propose)(Proposals &)) {
  bool Changed = false;
  // After a success the list is made anew, and has shifted down by about one.
  for (size_t Next = 0;;) {
    std::optional<WorkItem> Better;
    {
      const Function *F = Name.empty() ? S.Entry : S.Owner->getFunction(Name);
      if (!F || F->isDeclaration())
        return Changed;
      Proposals All(S, F);
      All.IsWhole = P.settings().Subjects.isInterprocedural();
      Propose(All);
      const std::unique_ptr<Proposals> OfTwin = pairWithTwin(S, All, Propose);
      // An edit may make a loop endless.
      P.MaxSteps = 2 * All.Steps + 1'000;
      while (!Better && Next < All.Edits.size() && Left) {
        std::vector<WorkItem> Candidates;
        SmallVector<size_t> Positions;
        for (; Next < All.Edits.size() && Left &&
               Candidates.size() < (S.Seen.Found ? P.appetite() : 1);
             ++Next)
          if (std::optional<WorkItem> Made = make(All.Edits[Next], *F)) {
            Candidates.push_back(std::move(*Made));
            Positions.push_back(Next);
            --Left;
          }
        std::optional<size_t> Winner =
            P.firstFailing(Candidates, Level, sameAs(S, Keep));
        if (!Winner)
          continue;
        Next = Positions[*Winner];
        // Those behind it were not looked at.
        for (WorkItem &Later : drop_begin(Candidates, *Winner + 1)) {
          Tried.erase(xxh3_64bits(printProgram(*Later.Owner)));
          ++Left;
        }
        Better = std::move(Candidates[*Winner]);
      }
    }
    if (!Better)
      return Changed;
    S = std::move(*Better);
    Cost = costOf(*S.Owner);
    Changed = true;
  }
}

bool shrink(WorkItem &S, TestRunner &P, Effort Level, Likeness Keep) {
  Reducer Work(S, P, Level, Keep);
  bool Changed = false;
  // Any edit but a removal could change what a program's own markers say.
  const size_t Count = P.settings().Subjects.empty() ? 1 : Families.size();
  for (size_t Next = P.settings().Subjects.isInterprocedural(), Idle = 0;
       Idle < Count; ++Next) {
    const auto Family = Families[Next % Count];
    // Types, offsets and sizes are what a points-to analysis goes by.
    const bool Kept = !(P.settings().Subjects.isPointsTo() &&
                        is_contained({proposeMemory, proposeTypes,
                                      proposeConstants, proposePromises},
                                     Family)) &&
                      Work.apply(Family);
    Idle = Kept ? 0 : Idle + 1;
    Changed |= Kept;
  }
  return Changed;
}

void shrinkInput(WorkItem &S, TestRunner &P) {
  constexpr unsigned MaxRounds = 100;
  if (!S.Seen.Found)
    return;
  const SharedAnswer TheAnswer = P.answerAgain(S);
  for (unsigned Round = 0; Round < MaxRounds; ++Round)
    if (!P.tryInputs(S, TheAnswer, simplerInputs(S.Input), sameAs(S)))
      return;
}

} // namespace ptrfuzz::reduce
