#include "subject/Footprint.h"
#include "ir/Markers.h"
#include "ir/Names.h"
#include "support/Random.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ptrfuzz {

using Instructions = std::vector<const Instruction *>;

/// Putting a loop into LCSSA form is no rewrite.
static uint64_t hashOfName(const Value &V) {
  return xxh3_64bits(V.getName().split(".lcssa").first);
}

static uint64_t identityOf(const Instruction &I) {
  uint64_t Hash = mix(I.getOpcode(), hashOfName(I));
  for (const Value *Operand : I.operands())
    if (Operand->getType()->isPointerTy())
      Hash = mix(Hash, hashOfName(*Operand));
  return Hash;
}

static Instructions claimedIn(const Function &Original,
                              const Function &Marked) {
  Instructions Found;
  for (const auto [Own, Copy] : zip(accessSites(Original), accessSites(Marked)))
    if (const Instruction *Before = Copy->getPrevNode();
        Before &&
        isMarker(*Before, {Marker::Site, Marker::Within, Marker::Exempt}))
      Found.push_back(Own);
  // A loop that needs no check has a claim about all its accesses.
  return Found.empty() ? accessSites(Original) : Found;
}

static Instructions rewrittenIn(const Function &Before, const Function &After) {
  DenseMap<uint64_t, int> Anywhere;
  DenseMap<uint64_t, int> InBlock;
  auto Placed = [](const Instruction &I) {
    return mix(identityOf(I), hashOfName(*I.getParent()));
  };
  int NewAccesses = 0;
  for (const auto &[F, Sign] : {std::pair(&Before, -1), {&After, 1}})
    for (const Instruction &I : instructions(*F)) {
      Anywhere[identityOf(I) >> 1] += Sign;
      InBlock[Placed(I) >> 1] += Sign;
      NewAccesses += I.mayReadOrWriteMemory() ? Sign : 0;
    }

  Instructions Accesses;
  Instructions Others;
  for (const BasicBlock &Block : Before) {
    // What was in a block that has been merged has not moved.
    const bool Stays = After.getValueSymbolTable()->lookup(Block.getName());
    for (const Instruction &I : Block)
      if (!isa<PHINode>(I) && !I.isTerminator() &&
          (Stays ? InBlock[Placed(I) >> 1] : Anywhere[identityOf(I) >> 1]) < 0)
        (I.mayReadOrWriteMemory() ? Accesses : Others).push_back(&I);
  }
  // A loop that is versioned or vectorized stays as it was, beside its copy.
  if (Accesses.empty() && NewAccesses > 0)
    return accessSites(Before);
  return Accesses.empty() ? Others : Accesses;
}

/// Where \p I is and what it promises.
static uint64_t stateOf(const Instruction &I) {
  SmallVector<std::pair<unsigned, MDNode *>> Attached;
  I.getAllMetadataOtherThanDebugLoc(Attached);
  return mix(mix(hashOfName(*I.getParent()), I.getRawSubclassOptionalData()),
             sum_of(make_first_range(Attached)));
}

/// Adds \p Sign times what \p Marked claims of each site to \p Balance.
static void weighClaims(const Function &Marked, int64_t Sign,
                        DenseMap<uint64_t, uint64_t> &Balance) {
  DenseMap<uint64_t, uint64_t> Identities;
  for (const Instruction &I : instructions(Marked))
    if (isMarker(I, Marker::Site))
      Identities[numberOf(cast<CallBase>(I), 0)] = identityOf(*I.getNextNode());
  for (const Instruction &I : instructions(Marked)) {
    if (!isMarker(I, {Marker::NoAlias, Marker::MustAlias, Marker::NoMod,
                      Marker::NoRef}))
      continue;
    const auto &Claim = cast<CallBase>(I);
    const uint64_t First = Identities.lookup(numberOf(Claim, 0));
    for (const unsigned N : seq<unsigned>(1, Claim.arg_size())) {
      const uint64_t Second = Identities.lookup(numberOf(Claim, N));
      Balance[First >> 1] += Sign * Second;
      Balance[Second >> 1] += Sign * First;
    }
  }
}

Difference differenceOf(const Function &Original, const Answer &One,
                        const Answer &Other) {
  Difference Result;
  if (!One.Result || !Other.Result)
    return Result;
  DenseMap<uint64_t, uint64_t> Balance;
  std::array<int64_t, Instruction::OtherOpsEnd> Opcodes{};
  for (const auto &[F, Sign] : {std::pair(One.Result, 1), {Other.Result, -1}}) {
    weighClaims(*F, Sign, Balance);
    for (const Instruction &I : instructions(*F)) {
      Balance[identityOf(I) >> 1] += Sign * stateOf(I);
      Opcodes[I.getOpcode()] += Sign;
    }
  }
  for (const Instruction &I : instructions(Original))
    if (!I.isTerminator() && Balance.lookup(identityOf(I) >> 1))
      Result.Sites.push_back(&I);
  // The rest mostly follows from what happens to the accesses.
  auto IsAccess = std::mem_fn(&Instruction::mayReadOrWriteMemory);
  if (any_of(Result.Sites, IsAccess))
    erase_if(Result.Sites, std::not_fn(IsAccess));

  uint64_t AtSites = 0;
  for (const Instruction *I : Result.Sites)
    AtSites |= uint64_t{1} << (I->getOpcode() % 64);
  Result.Kind = AtSites;
  for (const unsigned Opcode :
       {unsigned{Instruction::Load}, unsigned{Instruction::Store},
        unsigned{Instruction::Call}, unsigned{Instruction::Br}})
    Result.Kind = mix(Result.Kind, std::clamp<int64_t>(Opcodes[Opcode], -1, 1));
  return Result;
}

Instructions footprintOf(const Function &Original, const Answer &A) {
  if (A.What == Answer::Kind::Claims)
    return claimedIn(Original, *A.Result);
  if (A.What != Answer::Kind::Rewritten)
    return {};
  Instructions Found = rewrittenIn(Original, *A.Result);
  // Then it is the callees that have changed.
  if (Found.empty() && reachedFrom(Original).size() > 1)
    return accessSites(Original);
  return Found;
}

} // namespace ptrfuzz
