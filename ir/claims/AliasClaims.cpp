#include "ir/claims/AliasClaims.h"
#include "ir/Names.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <set>

using namespace llvm;

namespace ptrfuzz {

StringRef AliasClaim::cause() const {
  switch (Kind) {
  case Marker::NoAlias:
    return cause::NoAliasOverlaps;
  case Marker::MustAlias:
    return cause::MustAliasDiffers;
  case Marker::PartialAlias:
    return cause::PartialAliasWrong;
  case Marker::NoMod:
    return cause::CallWrites;
  default:
    return cause::CallReads;
  }
}

bool AliasClaim::forbids(bool FirstWrites, bool SecondWrites) const {
  if (Kind == Marker::NoAlias)
    return FirstWrites || SecondWrites;
  return Kind == Marker::NoMod ? FirstWrites : !FirstWrites && SecondWrites;
}

std::string AliasClaim::text() const {
  std::string A = quote(*First);
  std::string B = quote(*Second);
  if (Kind == Marker::NoMod || Kind == Marker::NoRef)
    return formatv("{0} does not {1} what {2} accesses", A,
                   Kind == Marker::NoMod ? "write" : "read", B);
  return formatv("{0}{1}: {2} and {3}",
                 Kind == Marker::NoAlias     ? "NoAlias"
                 : Kind == Marker::MustAlias ? "MustAlias"
                                             : "PartialAlias",
                 Offset ? formatv(" at offset {0}", *Offset).str() : "", A, B);
}

namespace {
class AliasReader {
public:
  Error define(Marker Kind, const CallBase &Call) {
    const Instruction *Next = &Call;
    while (isMarkerCall(*Next))
      Next = Next->getNextNode();
    bool IsSite = Kind == Marker::Site;
    if (IsSite &&
        !isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, CallBase>(
            Next))
      return badMarker(Call, "no access or call follows it");
    if (!(IsSite ? Sites : Points)
             .try_emplace(numberOf(Call, 0), IsSite ? Next : &Call)
             .second)
      return badMarker(Call, "the number is taken");
    if (IsSite)
      All.Announced[&Call] = Next;
    return Error::success();
  }

  Error claim(Marker Kind, const CallBase &Call) {
    bool HasOffset = Kind == Marker::PartialAlias && Call.arg_size() == 3;
    if (Kind == Marker::PartialAlias && Call.arg_size() > 3)
      return badMarker(Call, "it has more than an offset after its sites");
    SmallVector<const Instruction *> Named;
    for (unsigned I = 0; I < Call.arg_size() - HasOffset; ++I) {
      bool IsPoint = Kind == Marker::Clobber && I == 1;
      const auto &Known = IsPoint ? Points : Sites;
      auto Found = Known.find(numberOf(Call, I));
      if (Found == Known.end())
        return badMarker(Call, Twine("there is no ") +
                                   (IsPoint ? "point " : "site ") +
                                   Twine(numberOf(Call, I)));
      Named.push_back(Found->second);
    }
    if (Kind == Marker::Clobber) {
      All.Sites[Named[0]].Clobbers.push_back(cast<CallBase>(Named[1]));
      All.HasClobbers = true;
      return Error::success();
    }

    bool OfCall = Kind == Marker::NoMod || Kind == Marker::NoRef;
    for (const Instruction *Other : drop_begin(Named)) {
      if (isa<CallBase>(Named[0]) != OfCall || isa<CallBase>(Other) ||
          Other == Named[0])
        return badMarker(Call, OfCall ? "expected a call, then accesses"
                                      : "expected different accesses");
      for (const Instruction *Site : {Named[0], Other})
        All.Sites[Site].Pairs.push_back(All.Pairs.size());
      All.Pairs.push_back({Kind, Named[0], Other});
      if (HasOffset)
        All.Pairs.back().Offset =
            cast<ConstantInt>(Call.getArgOperand(2))->getSExtValue();
    }
    return Error::success();
  }

  AliasClaims All;

private:
  std::map<uint64_t, const Instruction *> Sites, Points;
};
} // namespace

Expected<AliasClaims>
AliasClaims::read(ArrayRef<std::pair<Marker, const CallBase *>> Markers,
                  const LoopInfo &LI) {
  AliasReader Reader;
  auto Defines = [](Marker Kind) {
    return Kind == Marker::Site || Kind == Marker::Point;
  };
  for (auto [Kind, Call] : Markers)
    if (Error E = Defines(Kind) ? Reader.define(Kind, *Call) : Error::success())
      return E;
  for (auto [Kind, Call] : Markers)
    if (Error E = Defines(Kind) ? Error::success() : Reader.claim(Kind, *Call))
      return E;
  if (Reader.All.Pairs.empty())
    return std::move(Reader.All);
  ReversePostOrderTraversal<const Function *> Order(
      Markers[0].second->getFunction());
  if (containsIrreducibleCFG<const BasicBlock *>(Order, LI))
    return createStringError("alias claims in irreducible control flow");
  return std::move(Reader.All);
}

std::string traitsOf(const Instruction &A, const Instruction &B,
                     const LoopInfo &LI) {
  std::set<std::string> Words;
  SmallPtrSet<const Value *, 16> Seen;
  SmallVector<const Value *> Pending;
  for (const Instruction *I : {&A, &B}) {
    if (const auto *Call = dyn_cast<CallBase>(I)) {
      Words.insert(isa<IntrinsicInst>(Call) ? "intrinsic" : "call");
      append_range(Pending, Call->args());
    } else {
      Pending.push_back(I->getOperand(isa<StoreInst>(I)));
    }
  }
  if (A.getAAMetadata() && B.getAAMetadata())
    Words.insert("metadata");
  if (LI.getLoopFor(A.getParent()) && LI.getLoopFor(B.getParent()))
    Words.insert("loop");
  while (!Pending.empty()) {
    const auto *I = dyn_cast<Instruction>(Pending.pop_back_val());
    if (!I || !I->getType()->isPtrOrPtrVectorTy() || !Seen.insert(I).second)
      continue;
    if (const auto *Call = dyn_cast<IntrinsicInst>(I))
      Words.insert(Intrinsic::getBaseName(Call->getIntrinsicID()).str());
    else if (!isa<GetElementPtrInst, AllocaInst>(I))
      Words.insert(I->getOpcodeName());
    if (!isa<LoadInst>(I))
      append_range(Pending, I->operand_values());
  }
  return Words.empty() ? "plain" : join(Words, " ");
}

} // namespace ptrfuzz
