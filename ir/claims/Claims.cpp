#include "ir/claims/Claims.h"
#include "ir/Markers.h"
#include "ir/Program.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include <set>

using namespace llvm;

namespace ptrfuzz {

bool LoopClaim::isChecked(unsigned Group) const {
  return any_of(Checks, [&](const auto &Check) {
    return Check.first == Group || Check.second == Group;
  });
}

bool LoopClaim::covers(const LoopAccess &A, const LoopAccess &B) const {
  return any_of(Checks, [&](const auto &Check) {
    auto [G, H] = Check;
    return (is_contained(A.Groups, G) && is_contained(B.Groups, H)) ||
           (is_contained(A.Groups, H) && is_contained(B.Groups, G));
  });
}

static bool writes(const Instruction &I) {
  return !isa<LoadInst>(I) && I.mayWriteToMemory();
}

bool LoopClaim::mustNotMeet(unsigned First, unsigned Second) const {
  const LoopAccess &A = Accesses[First];
  const LoopAccess &B = Accesses[Second];
  return Lanes > 1 && First < Second && (writes(*A.Inst) || writes(*B.Inst)) &&
         !(A.Exempt && A.Exempt == B.Exempt);
}

static Expected<unsigned> findGroup(const LoopClaim &Claim,
                                    const CallBase &Call, unsigned Operand) {
  for (auto [Index, Range] : enumerate(Claim.Ranges))
    if (numberOf(*Range, 0) == numberOf(Call, Operand))
      return Index;
  return badMarker(Call, "no @ptrfuzz.range ahead of it defines group " +
                             Twine(numberOf(Call, Operand)));
}

static Error addLoopMarker(LoopClaim &Claim, Marker Kind,
                           const CallBase &Call) {
  auto SameTypes = [&](unsigned A, unsigned B) {
    return Call.getArgOperand(A)->getType() == Call.getArgOperand(B)->getType();
  };
  switch (Kind) {
  case Marker::Given:
    Claim.Givens.push_back(&Call);
    break;
  case Marker::Hint:
    Claim.Hints.push_back(&Call);
    break;
  case Marker::Independent:
    Claim.Lanes = std::max(Claim.Lanes, numberOf(Call, 0));
    break;
  case Marker::Difference:
    if (!SameTypes(0, 1))
      return badMarker(Call, "its operands differ in type");
    Claim.Differences.push_back(&Call);
    break;
  case Marker::Range:
    if (!SameTypes(1, 2))
      return badMarker(Call, "its bounds differ in type");
    if (any_of(Claim.Ranges, [&](const CallBase *Other) {
          return numberOf(*Other, 0) == numberOf(Call, 0);
        }))
      return badMarker(Call, "the group has a range already");
    Claim.Ranges.push_back(&Call);
    break;
  default:
    Expected<unsigned> First = findGroup(Claim, Call, 0);
    if (!First)
      return First.takeError();
    Expected<unsigned> Second = findGroup(Claim, Call, 1);
    if (!Second)
      return Second.takeError();
    Claim.Checks.emplace_back(*First, *Second);
  }
  return Error::success();
}

static Error addAccessMarker(LoopClaim &Claim, Marker Kind,
                             const CallBase &Call) {
  const Instruction *Next = &Call;
  while (isMarkerCall(*Next))
    Next = Next->getNextNode();
  auto Access = find_if(Claim.Accesses,
                        [&](const LoopAccess &A) { return A.Inst == Next; });
  if (Access == Claim.Accesses.end() || !isa<LoadInst, StoreInst>(Next))
    return badMarker(Call, "no load or store follows it");
  if (Kind == Marker::Exempt) {
    Access->Exempt = numberOf(Call, 0);
    return Error::success();
  }
  if (Access->Within)
    return badMarker(Call, "the access has such a marker already");
  Access->Within = &Call;
  for (unsigned I = 1; I < Call.arg_size(); ++I) {
    Expected<unsigned> Group = findGroup(Claim, Call, I);
    if (!Group)
      return Group.takeError();
    Access->Groups.push_back(*Group);
  }
  return Error::success();
}

/// A call with a vector variant has said how its lanes run side by side.
static bool touchesMemory(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I);
  const auto *Intrinsic = dyn_cast<IntrinsicInst>(Call);
  return !isMarkerCall(I) && !Call->onlyAccessesInaccessibleMemory() &&
         !(Intrinsic && Intrinsic->isAssumeLikeIntrinsic()) &&
         !Call->hasFnAttr("vector-function-abi-variant");
}

static void listAccesses(LoopClaim &Claim, Loop &L, const LoopInfo &LI) {
  Claim.Loop = &L;
  LoopBlocksRPO Order(&L);
  Order.perform(&LI);
  for (const BasicBlock *Block : Order)
    for (const Instruction &I : *Block)
      if (touchesMemory(I))
        Claim.Accesses.push_back({&I});
}

/// Whether it is judged by running its own function, whoever calls that.
static bool isLocalMarker(const Instruction &I) {
  using enum Marker;
  return isMarker(I, {Given, Range, Check, Difference, Independent, Hint,
                      Within, Exempt, Holds, Dereferenceable, Size, Based,
                      Uncaptured, Disjoint, Direction, Distance});
}

/// Calls \p Visit with each marker that concerns a run of \p F.
static void forEachMarker(const Function &F,
                          function_ref<void(const CallBase &)> Visit) {
  for (const Function *Each : reachedFrom(F))
    for (const Instruction &I : instructions(Each))
      if (isMarkerCall(I) && (Each == &F || !isLocalMarker(I)))
        Visit(cast<CallBase>(I));
}

bool hasClaims(const Function &F) {
  bool Found = false;
  forEachMarker(F, [&](const CallBase &) { Found = true; });
  return Found;
}

std::vector<const Function *> entriesWithClaims(const Module &M) {
  if (none_of(M, [](const Function &F) {
        return any_of(instructions(F), isMarkerCall);
      }))
    return {};
  std::vector<const Function *> Open = entryPoints(M);
  const std::vector<const CallBase *> Starts = markersIn(M, Marker::Closed);
  if (!Starts.empty())
    Open.clear();
  for (const CallBase *Start : Starts)
    Open.push_back(Start->getFunction());
  std::vector<const Function *> Entries;
  for (const Function &F : M)
    if (is_contained(Open, &F) ? hasClaims(F)
                               : any_of(instructions(F), isLocalMarker))
      Entries.push_back(&F);
  return Entries;
}

static Error checkObjects(const Module &M, ArrayRef<const CallBase *> Sets) {
  std::set<uint64_t> Objects;
  for (const CallBase *Call : markersIn(M, Marker::Object)) {
    if (Error E = parseMarker(*Call).takeError())
      return E;
    Objects.insert(numberOf(*Call, 0));
  }
  for (const CallBase *Set : Sets)
    for (unsigned I = 1; I < Set->arg_size(); ++I)
      if (!Objects.contains(numberOf(*Set, I)))
        return badMarker(*Set,
                         "there is no object " + Twine(numberOf(*Set, I)));
  return Error::success();
}

static bool isReducible(const Function &F, const LoopInfo &LI) {
  ReversePostOrderTraversal<const Function *> Order(&F);
  return !containsIrreducibleCFG<const BasicBlock *>(Order, LI);
}

/// A claim within a function needs its loops, unless the world is closed.
static Error checkReducible(const Claims &All, const Function &Entry,
                            const LoopInfo &LI) {
  if (!All.Dependences.Pairs.empty() && !isReducible(Entry, LI))
    return createStringError("dependences in irreducible control flow");
  SmallPtrSet<const Function *, 4> Seen;
  for (const AliasClaim &Pair : All.Aliases.Pairs) {
    const Function *F = Pair.First->getFunction();
    const LoopInfo *Loops = F == &Entry ? &LI : All.CalleeLoops.lookup(F).get();
    if (!All.Closed && Loops && !Pair.spansFunctions() &&
        Seen.insert(F).second && !isReducible(*F, *Loops))
      return createStringError("alias claims in irreducible control flow");
  }
  return Error::success();
}

Expected<Claims> Claims::read(const Function &F, const LoopInfo &LI) {
  MapVector<const Loop *, LoopClaim> ByLoop;
  SmallVector<std::pair<Marker, const CallBase *>> InLoops, OfSites, OfNests;
  SmallVector<const CallBase *> Calls, Sets;
  forEachMarker(F, [&](const CallBase &Call) { Calls.push_back(&Call); });
  Claims All;
  for (const CallBase &Call : make_pointee_range(Calls)) {
    Expected<Marker> Kind = parseMarker(Call);
    if (!Kind)
      return Kind.takeError();
    auto &Home = const_cast<Function &>(*Call.getFunction());
    if (&Home != &F && !All.CalleeLoops.contains(&Home))
      All.CalleeLoops[&Home] = std::make_shared<LoopInfo>(DominatorTree(Home));
    if (AliasClaims::isAbout(*Kind)) {
      OfSites.emplace_back(*Kind, &Call);
      continue;
    }
    if (DependenceClaims::isAbout(*Kind)) {
      OfNests.emplace_back(*Kind, &Call);
      continue;
    }
    if (ValueClaim::isAbout(*Kind)) {
      All.Values[&Call] = {*Kind, &Call};
      continue;
    }
    if (*Kind >= Marker::Closed) {
      All.OfProgram = true;
      All.Closed |= *Kind == Marker::Closed && &Home == &F;
      if (*Kind == Marker::PointsTo || *Kind == Marker::Callee)
        Sets.push_back(&Call);
      continue;
    }
    if (*Kind == Marker::Within || *Kind == Marker::Exempt) {
      InLoops.emplace_back(*Kind, &Call);
      continue;
    }
    Loop *L = LI.getLoopFor(Call.getParent()->getSingleSuccessor());
    if (!L || L->getLoopPredecessor() != Call.getParent() || !L->isInnermost())
      return badMarker(Call, "it is not in the preheader of an innermost loop");
    LoopClaim &Claim = ByLoop[L];
    if (!Claim.Loop)
      listAccesses(Claim, *L, LI);
    if (Error E = addLoopMarker(Claim, *Kind, Call))
      return E;
  }
  for (auto [Kind, Call] : InLoops) {
    auto *Entry = ByLoop.find(LI.getLoopFor(Call->getParent()));
    if (Entry == ByLoop.end())
      return badMarker(*Call, "it is not in a loop with markers ahead of it");
    if (Error E = addAccessMarker(Entry->second, Kind, *Call))
      return E;
  }

  if (Error E = AliasClaims::read(OfSites).moveInto(All.Aliases))
    return E;
  for (auto [Kind, Call] : OfNests)
    if (Error E = All.Dependences.add(Kind, *Call, All.Aliases, LI))
      return E;
  All.OfProgram |= !All.CalleeLoops.empty() ||
                   any_of(All.Aliases.Sites.keys(), [&](const Instruction *I) {
                     return I->getFunction() != &F;
                   });
  if (Error E = checkReducible(All, F, LI))
    return E;
  if (Error E = checkObjects(*F.getParent(), Sets))
    return E;
  for (auto &[L, Claim] : ByLoop)
    All.Loops.push_back(std::move(Claim));
  return All;
}

std::string traitsOf(const Instruction &Access, const Loop &L) {
  bool Select = false;
  bool Phi = false;
  SmallPtrSet<const Value *, 16> Seen;
  SmallVector<const Value *> Pending{getLoadStorePointerOperand(&Access)};
  while (!Pending.empty()) {
    const auto *I = dyn_cast_or_null<Instruction>(Pending.pop_back_val());
    if (!I || !L.contains(I) || isa<LoadInst>(I) || !Seen.insert(I).second)
      continue;
    Select |= isa<SelectInst>(I);
    Phi |= isa<PHINode>(I) && I->getParent() != L.getHeader();
    append_range(Pending, I->operand_values());
  }
  DominatorTree Tree(*L.getHeader()->getParent());
  bool Guarded = !L.getLoopLatch() ||
                 !Tree.dominates(Access.getParent(), L.getLoopLatch());
  return (Twine(Select ? "select-forked " : "") + (Phi ? "phi-forked " : "") +
          (Guarded ? "guarded " : "") + Access.getOpcodeName())
      .str();
}

} // namespace ptrfuzz
