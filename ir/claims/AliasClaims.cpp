#include "ir/claims/AliasClaims.h"
#include "ir/Names.h"
#include "llvm/ADT/StringExtras.h"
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
    const Instruction *Next = namedBy(Kind, Call);
    const bool IsSite = Kind == Marker::Site;
    if (IsSite &&
        !isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, CallBase>(
            Next))
      return badMarker(Call, "no access or call follows it");
    if (!Own.try_emplace({Call.getFunction(), Kind, numberOf(Call, 0)}, Next)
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
      if (Error E = find(IsPoint ? Marker::Point : Marker::Site, Call, I)
                        .moveInto(Named.emplace_back()))
        return E;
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
  static const Instruction *namedBy(Marker Kind, const CallBase &Call) {
    const Instruction *Next = &Call;
    while (Kind == Marker::Site && isMarkerCall(*Next))
      Next = Next->getNextNode();
    return Next;
  }

  /// A function's own numbers hide those of the others.
  Expected<const Instruction *> find(Marker Kind, const CallBase &Call,
                                     unsigned Operand) {
    const uint64_t Number = numberOf(Call, Operand);
    if (auto Found = Own.find({Call.getFunction(), Kind, Number});
        Found != Own.end())
      return Found->second;
    auto [Others, New] = InModule.try_emplace(Kind);
    if (New)
      for (const CallBase *Each : markersIn(*Call.getModule(), Kind))
        if (!errorToBool(parseMarker(*Each).takeError()))
          Others->second.emplace(numberOf(*Each, 0), namedBy(Kind, *Each));
    const std::string Name =
        formatv("{0} {1}", Kind == Marker::Site ? "site" : "point", Number);
    if (Others->second.count(Number) > 1)
      return badMarker(Call, "several other functions have a " + Name);
    if (!Others->second.contains(Number))
      return badMarker(Call, "there is no " + Name);
    return Others->second.find(Number)->second;
  }

  std::map<std::tuple<const Function *, Marker, uint64_t>, const Instruction *>
      Own;
  std::map<Marker, std::multimap<uint64_t, const Instruction *>> InModule;
};
} // namespace

Expected<AliasClaims>
AliasClaims::read(ArrayRef<std::pair<Marker, const CallBase *>> Markers) {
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
