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

Instructions footprintOf(const Function &Original, const Answer &A) {
  if (A.What == Answer::Kind::Claims)
    return claimedIn(Original, *A.Result);
  if (A.What == Answer::Kind::Rewritten)
    return rewrittenIn(Original, *A.Result);
  return {};
}

} // namespace ptrfuzz
