#include "subject/laa/LoopAccesses.h"
#include "ir/Markers.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptrfuzz {

LoopAccesses::LoopAccesses(const Loop &L) : L(L) {
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I))
        All.push_back(&I);
}

uint64_t LoopAccesses::bitsOf(const Instruction &Access) {
  return Access.getDataLayout()
      .getTypeAllocSizeInBits(getLoadStoreType(&Access))
      .getKnownMinValue();
}

uint64_t LoopAccesses::lanesIn(uint64_t Bits) const {
  uint64_t Widest = 8;
  for (const Instruction *Access : All)
    Widest = std::max(Widest, bitsOf(*Access));
  return Bits / Widest;
}

/// The analysis takes each arm of a phi in the loop's body for a pointer of
/// its own, and may check only some of them. Returns whether the arm that
/// \p Pointer came by is checked, and collects the groups of such arms.
Value *LoopAccesses::isChecked(Value *Pointer,
                               SmallSetVector<unsigned, 4> &Groups,
                               DenseMap<Value *, Value *> &Seen) const {
  if (Value *Known = Seen.lookup(Pointer))
    return Known;
  auto *Phi = dyn_cast<PHINode>(Pointer);
  if (!Phi || !L.contains(Phi) || Phi->getParent() == L.getHeader()) {
    auto Own = GroupsOf.lookup(Pointer);
    bool Claimed = any_of(Own, [&](unsigned G) { return Checked.contains(G); });
    if (Claimed)
      Groups.insert_range(Own);
    return ConstantInt::getBool(Pointer->getContext(), Claimed);
  }
  PHINode *Flag = PHINode::Create(Type::getInt1Ty(Phi->getContext()), 2,
                                  "checked", Phi->getIterator());
  Seen[Pointer] = Flag;
  for (auto [Arm, From] : zip(Phi->incoming_values(), Phi->blocks()))
    Flag->addIncoming(isChecked(Arm, Groups, Seen), From);
  return Flag;
}

void LoopAccesses::writeMarkers() const {
  for (Instruction *Access : All) {
    IRBuilder<> B(Access);
    if (!Checked.empty()) {
      SmallSetVector<unsigned, 4> Groups;
      DenseMap<Value *, Value *> Seen;
      SmallVector<Value *, 4> Operands{
          isChecked(getLoadStorePointerOperand(Access), Groups, Seen)};
      for (unsigned Group : Groups)
        Operands.push_back(B.getInt32(Group));
      if (!Groups.empty())
        emitMarker(B, Marker::Within, Operands);
    }
    if (auto Class = Exemptions.find(Access); Class != Exemptions.end())
      emitMarker(B, Marker::Exempt, B.getInt32(Class->second));
  }
}

} // namespace ptrfuzz
