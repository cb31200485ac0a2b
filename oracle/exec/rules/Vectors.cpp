// Operations that move lanes and members about. Poison stays with its lane.

#include "oracle/exec/Machine.h"

using namespace llvm;

namespace ptrfuzz::exec {

void Machine::rearrange(const Operator &O, ArrayRef<Row> In,
                        MutableRow Out) const {
  if (const auto *Extract = dyn_cast<ExtractValueInst>(&O)) {
    uint64_t First =
        firstLeaf(O.getOperand(0)->getType(), Extract->getIndices());
    llvm::copy(In[0].slice(First, Out.size()), Out.begin());
    return;
  }
  if (const auto *Insert = dyn_cast<InsertValueInst>(&O)) {
    llvm::copy(In[0], Out.begin());
    llvm::copy(In[1],
               Out.begin() + firstLeaf(O.getType(), Insert->getIndices()));
    return;
  }

  size_t Lanes = In[0].size();
  Scalar Missing{.Bits = In[0][0].Bits, .Marks = Poison};
  if (O.getOpcode() == Instruction::ShuffleVector) {
    const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&O);
    ArrayRef<int> Mask = Shuffle ? Shuffle->getShuffleMask()
                                 : cast<ConstantExpr>(O).getShuffleMask();
    for (auto [S, From] : zip(Out, Mask))
      S = From < 0 ? Missing : In[From / Lanes][From % Lanes];
    return;
  }

  // An index that is out of range makes the whole result poison.
  const Scalar &Index = In.back()[0];
  if (Index.poison() || Index.Bits.uge(Lanes)) {
    llvm::fill(Out, Missing);
    return;
  }
  if (O.getOpcode() == Instruction::ExtractElement) {
    Out[0] = In[0][Index.Bits.getZExtValue()];
  } else {
    llvm::copy(In[0], Out.begin());
    Out[Index.Bits.getZExtValue()] = In[1][0];
  }
  if (Index.Marks)
    for (Scalar &S : Out)
      S.Marks |= LooseMark;
}

// As if stored and loaded again: lane 0 is the least significant one, or the
// most significant one on a big-endian target. A lane of the result is poison
// if any of its bits was.
void Machine::recast(Row In, unsigned Width, MutableRow Out) const {
  if (In.size() == Out.size()) {
    llvm::copy(In, Out.begin());
    return;
  }
  size_t InWidth = In[0].Bits.getBitWidth();
  auto Position = [&](size_t Lane, size_t Lanes) {
    return DL.isBigEndian() ? Lanes - 1 - Lane : Lane;
  };
  APInt All(InWidth * In.size(), 0);
  for (auto [Lane, S] : enumerate(In))
    All.insertBits(S.Bits, Position(Lane, In.size()) * InWidth);
  for (auto [Lane, S] : enumerate(Out)) {
    S = {All.extractBits(Width, Position(Lane, Out.size()) * Width)};
    for (size_t From = Lane * Width / InWidth;
         From <= ((Lane + 1) * Width - 1) / InWidth; ++From)
      S.Marks |= In[From].Marks;
  }
}

} // namespace ptrfuzz::exec
