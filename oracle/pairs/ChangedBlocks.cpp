#include "oracle/pairs/ChangedBlocks.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// The two modules share a context, and so their types and plain constants.
static hash_code hashOf(const BasicBlock &Block) {
  hash_code Hash = hash_value(Block.size());
  for (const Instruction &I : Block) {
    SmallVector<std::pair<unsigned, MDNode *>> Metadata;
    I.getAllMetadataOtherThanDebugLoc(Metadata);
    Hash = hash_combine(Hash, I.getName(), I.getOpcode(), I.getType(),
                        I.getRawSubclassOptionalData(), Metadata.size(),
                        isa<LoadInst, StoreInst>(I)
                            ? getLoadStoreAlignment(&I).value()
                        : isa<CmpInst>(I) ? cast<CmpInst>(I).getPredicate()
                                          : 0);
    for (const Value *V : I.operand_values())
      Hash = hash_combine(Hash, V->getValueID(), V->getName(),
                          isa<ConstantData>(V) ? V : nullptr);
  }
  return Hash;
}

Blocks changedBlocks(const Bytecode &Before, const Bytecode &After) {
  DenseSet<hash_code> Old;
  for (const Function *F : Before.functions())
    Old.insert_range(map_range(*F, hashOf));
  Blocks Changed;
  auto Add = [&](const Function *F) {
    for (const BasicBlock &Block : *F)
      if (!Old.contains(hashOf(Block)))
        Changed.insert(&Block);
  };
  Add(&After.entry());
  if (Changed.empty())
    for_each(After.functions(), Add);
  if (Changed.empty())
    Changed.insert(&After.entry().front());
  return Changed;
}

} // namespace ptrfuzz::exec
