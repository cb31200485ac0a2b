#include "engine/files/Facts.h"
#include "ir/Names.h"
#include "ir/claims/Claims.h"
#include "subject/aa/AliasMarkers.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include "llvm/ADT/StringExtras.h"
#include <set>

using namespace llvm;

namespace ptrfuzz {

using Kind = Question::Kind;

/// Releases write "no limit" as different large numbers.
static constexpr uint64_t AnyLanes = 1 << 20;

namespace {
struct Wording {
  StringLiteral Name;
  /// What it means to say nothing.
  StringLiteral Silence;
  /// For a higher rank, and for a lower.
  StringLiteral Up = "stronger";
  StringLiteral Down = "weaker";
};
} // namespace

/// In the order of Question::Kind.
static constexpr Wording Wordings[] = {
    {"alias", "MayAlias"},
    {"mod", "may write it"},
    {"ref", "may read it"},
    {"clobber", "no answer"},
    {"safety", "not safe"},
    {"predicates", "none", "added", "removed"},
    {"check", "not checked", "added", "removed"},
    {"load", "kept"},
    {"stores", "as many as before"},
    {"dependence", "any"},
    {"value", "no answer"},
};

static std::vector<Instruction *> sitesOf(const Function &F) {
  return aliasSites(const_cast<Function &>(F));
}

void nameLoads(Function &Program) {
  if (none_of(instructions(Program), [](const Instruction &I) {
        return isa<LoadInst>(I) && !I.hasName();
      }))
    return;
  unsigned Slot = 0;
  auto Name = [&](Value &V) {
    if (!V.hasName() && !V.getType()->isVoidTy())
      V.setName("t" + Twine(Slot++));
  };
  for_each(Program.args(), Name);
  for (BasicBlock &Block : Program) {
    Name(Block);
    for_each(Block, Name);
  }
}

static Facts readRewritten(const Function &Program, const Function &After) {
  Facts All;
  for (auto [Index, Site] : enumerate(sitesOf(Program)))
    if (isa<LoadInst>(Site) &&
        !isa_and_present<LoadInst>(
            After.getValueSymbolTable()->lookup(Site->getName())))
      All[{Kind::Load, unsigned(Index)}] = {"eliminated", 1};
  auto Stores = [](const Function &F) {
    return count_if(instructions(F), IsaPred<StoreInst>);
  };
  if (auto More = Stores(After) - Stores(Program))
    All[{Kind::Stores}] = {
        formatv("{0} {1}", std::abs(More), More > 0 ? "more" : "fewer")};
  return All;
}

using SiteNumbers = DenseMap<const Instruction *, unsigned>;

/// Finds the program's sites in a copy that has markers, and the intrinsics
/// that their operands need.
static SiteNumbers numberSites(const Function &Program,
                               const Function &Marked) {
  std::vector<Instruction *> Sites = sitesOf(Program);
  auto Callee = [](const Instruction *I) {
    const auto *Call = dyn_cast<CallBase>(I);
    return Call && Call->getCalledFunction()
               ? Call->getCalledFunction()->getName()
               : "";
  };
  SiteNumbers Numbers;
  for (const Instruction *I : sitesOf(Marked))
    if (unsigned Next = Numbers.size();
        Next < Sites.size() && I->getOpcode() == Sites[Next]->getOpcode() &&
        Callee(I) == Callee(Sites[Next]))
      Numbers[I] = Next;
  return Numbers;
}

static void readPair(const AliasClaim &Claim, const SiteNumbers &Numbers,
                     Facts &All) {
  unsigned First = Numbers.at(Claim.First);
  unsigned Second = Numbers.at(Claim.Second);
  if (Claim.Kind == Marker::NoMod) {
    All[{Kind::Mod, First, Second}] = {"does not write it", 1};
    return;
  }
  if (Claim.Kind == Marker::NoRef) {
    All[{Kind::Ref, First, Second}] = {"does not read it", 1};
    return;
  }
  // An opt is never asked about two loads of one location.
  if (isa<LoadInst>(Claim.First) && isa<LoadInst>(Claim.Second) &&
      Claim.First->getType() == Claim.Second->getType() &&
      Claim.First->getOperand(0) == Claim.Second->getOperand(0))
    return;
  AliasResult TheAnswer = Claim.Kind == Marker::NoAlias ? AliasResult::NoAlias
                          : Claim.Kind == Marker::MustAlias
                              ? AliasResult::MustAlias
                              : AliasResult::PartialAlias;
  if (Claim.Offset)
    TheAnswer.setOffset(*Claim.Offset);
  TheAnswer.swap(First > Second);
  std::string Text;
  raw_string_ostream(Text) << TheAnswer;
  bool Vague = TheAnswer == AliasResult::PartialAlias && !TheAnswer.hasOffset();
  All[{Kind::Alias, std::min(First, Second), std::max(First, Second)}] = {
      Text, Vague ? 1U : 2U, TheAnswer};
}

static void readLoop(const LoopClaim &Claim, const SiteNumbers &Numbers,
                     Facts &All) {
  if (Claim.Accesses.empty())
    return;
  unsigned Loop = UINT_MAX;
  for (const LoopAccess &A : Claim.Accesses) {
    Loop = std::min(Loop, Numbers.at(A.Inst));
    for (const LoopAccess &B : Claim.Accesses)
      if (Numbers.at(A.Inst) < Numbers.at(B.Inst) && Claim.covers(A, B) &&
          (isa<StoreInst>(A.Inst) || isa<StoreInst>(B.Inst)))
        All[{Kind::Check, Numbers.at(A.Inst), Numbers.at(B.Inst)}] = {"checked",
                                                                      1};
  }
  if (uint64_t Lanes = std::min(Claim.Lanes, AnyLanes); Lanes > 1)
    All[{Kind::Safety, Loop}] = {
        Lanes == AnyLanes ? "safe" : formatv("safe for {0} lanes", Lanes).str(),
        Lanes};
  if (size_t Count = Claim.Givens.size())
    All[{Kind::Predicates, Loop}] = {std::to_string(Count), Count};
}

/// A marker's own text may have the names that globals had in a batch.
static std::string describePoint(const CallBase &Point,
                                 const SiteNumbers &Numbers,
                                 ArrayRef<Instruction *> Sites) {
  const Instruction *Writer = &Point;
  while (Writer && isMarkerCall(*Writer))
    Writer = Writer->getPrevNode();
  return Writer && Numbers.contains(Writer) ? quote(*Sites[Numbers.at(Writer)])
                                            : textOf(Point).str();
}

std::optional<Facts> readFacts(const Function &Program, const Answer &A) {
  if (A.What == Answer::Kind::Nothing)
    return Facts();
  if (A.What == Answer::Kind::Rewritten)
    return readRewritten(Program, *A.Result);
  if (A.What != Answer::Kind::Claims)
    return std::nullopt;

  LoopInfo LI{DominatorTree(*A.Result)};
  std::optional<Claims> TheAnswer =
      expectedToOptional(Claims::read(*A.Result, LI));
  if (!TheAnswer)
    return std::nullopt;
  SiteNumbers Numbers = numberSites(Program, *A.Result);
  std::vector<Instruction *> Sites = sitesOf(Program);
  Facts All;
  for (const AliasClaim &Claim : TheAnswer->Aliases.Pairs)
    readPair(Claim, Numbers, All);
  for (const auto &[Site, About] : TheAnswer->Aliases.Sites)
    for (const CallBase *Point : About.Clobbers)
      All[{Kind::Clobber, Numbers.at(Site)}] = {
          "unchanged since " + describePoint(*Point, Numbers, Sites), 1};
  for (const LoopClaim &Claim : TheAnswer->Loops)
    readLoop(Claim, Numbers, All);
  // One question may have several answers, which are then all listed.
  auto Add = [&](const Question &Q, StringRef Text, uint64_t Rank) {
    Fact &Known = All[Q];
    if (!is_contained(split(Known.Text, "; "), Text))
      Known = {(Known.Text.empty() ? "" : Known.Text + "; ") + Text.str(),
               Rank};
  };
  for (const DependenceClaim &Claim : TheAnswer->Dependences.Pairs)
    Add({Kind::Dependence, Numbers.at(Claim.Source), Numbers.at(Claim.Sink)},
        Claim.answer(), Claim.Kind == Marker::Disjoint ? 2 : 1);
  for (const ValueClaim &Claim : make_second_range(TheAnswer->Values)) {
    const std::string Text = Claim.text();
    const FactText Said(Text);
    Add({.What = Kind::Value, .About = Said.Question.str()}, Said.Answer, 1);
  }
  return All;
}

bool contradict(const Fact &A, const Fact &B) {
  if (A.Alias == AliasResult::MayAlias || B.Alias == AliasResult::MayAlias)
    return false;
  if ((A.Alias == AliasResult::NoAlias) != (B.Alias == AliasResult::NoAlias))
    return true;
  auto Offset = [](AliasResult TheAnswer) -> std::optional<int32_t> {
    if (TheAnswer == AliasResult::MustAlias)
      return 0;
    return TheAnswer.hasOffset() ? std::optional(TheAnswer.getOffset())
                                 : std::nullopt;
  };
  return Offset(A.Alias) && Offset(B.Alias) &&
         Offset(A.Alias) != Offset(B.Alias);
}

std::string describe(const Function &Program, const Question &Q) {
  std::vector<Instruction *> Sites = sitesOf(Program);
  switch (Q.What) {
  case Kind::Stores:
    return "the stores";
  case Kind::Value:
    return "the " + Q.About;
  case Kind::Safety:
  case Kind::Predicates: {
    LoopInfo LI{DominatorTree(const_cast<Function &>(Program))};
    return "the loop at " +
           nameOf(*LI.getLoopFor(Sites[Q.First]->getParent())->getHeader());
  }
  case Kind::Clobber:
  case Kind::Load:
    return quote(*Sites[Q.First]);
  default:
    return quote(*Sites[Q.First]) + " and " + quote(*Sites[Q.Second]);
  }
}

std::vector<Change> changesBetween(const Function &Program, const Facts &Before,
                                   const Facts &After, bool OnePrinted) {
  std::set<Question> Asked;
  for (const Facts *Side : {&Before, &After})
    for (const Question &Q : make_first_range(*Side))
      Asked.insert(Q);

  std::vector<Instruction *> Sites = sitesOf(Program);
  std::vector<Change> Changes;
  for (const Question &Q : Asked) {
    if (OnePrinted && Q.What <= Kind::Ref &&
        any_of(std::array{Sites[Q.First], Sites[Q.Second]}, [](Instruction *I) {
          return isa<AtomicRMWInst, AtomicCmpXchgInst>(I) ||
                 (isa<CallBase>(I) && I->getAAMetadata());
        }))
      continue;
    const Wording &Words = Wordings[static_cast<size_t>(Q.What)];
    Fact Silence{Words.Silence.str()};
    // NoAlias of two loads claims nothing, so it leaves no marker.
    if (Q.What == Kind::Alias && isa<LoadInst>(Sites[Q.First]) &&
        isa<LoadInst>(Sites[Q.Second]))
      Silence.Text += " or NoAlias";
    const Fact &Old = Before.contains(Q) ? Before.at(Q) : Silence;
    const Fact &New = After.contains(Q) ? After.at(Q) : Silence;
    if (Old.Text == New.Text || contradict(Old, New))
      continue;
    StringRef How = New.Rank > Old.Rank ? Words.Up : Words.Down;
    Changes.push_back({Words.Name, New.Rank == Old.Rank ? "changed" : How,
                       describe(Program, Q), Old.Text, New.Text});
  }
  return Changes;
}

Answer aliasClaimAlone(const Function &Program, const Question &Q,
                       AliasResult TheAnswer) {
  Answer A;
  ValueToValueMapTy Copies;
  A.Owner = CloneModule(*Program.getParent(), Copies);
  A.Result = cast<Function>(Copies[&Program]);
  std::vector<Instruction *> Sites = aliasSites(*A.Result);
  AliasMarkers Out(A);
  Out.alias(*Sites[Q.First], *Sites[Q.Second], TheAnswer);
  Out.write();
  return A;
}

} // namespace ptrfuzz
