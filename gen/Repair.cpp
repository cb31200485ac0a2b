#include "gen/Repair.h"
#include "oracle/Oracle.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptrfuzz::gen {

static bool lowerAlignments(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F))
    if (isa<LoadInst, StoreInst>(I) && !I.isAtomic() &&
        getLoadStoreAlignment(&I) > 1) {
      setLoadStoreAlignment(&I, Align(1));
      Changed = true;
    }
  return Changed;
}

static bool dropFlags(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    Changed |= I.hasPoisonGeneratingFlags();
    I.dropPoisonGeneratingFlags();
  }
  return Changed;
}

static bool dropPromises(Function &F) {
  const AttributeList Before = F.getAttributes();
  AttributeMask Mask = AttributeFuncs::getUBImplyingAttributes();
  for (const Attribute::AttrKind Kind :
       {Attribute::NoAlias, Attribute::Alignment, Attribute::ReadOnly})
    Mask.addAttribute(Kind);
  for (const Argument &A : F.args())
    F.removeParamAttrs(A.getArgNo(), Mask);
  bool Changed = F.getAttributes() != Before;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (isa<AssumeInst, NoAliasScopeDeclInst>(I)) {
      I.eraseFromParent();
      Changed = true;
    } else if (I.mayReadOrWriteMemory() && I.hasMetadata()) {
      I.dropUnknownNonDebugMetadata();
      Changed = true;
    }
  }
  return Changed;
}

static bool hasDefinedRun(const Function &F) {
  return !errorToBool(findDefinedRun(F).takeError());
}

Health repair(Function &F) {
  if (hasDefinedRun(F))
    return Health::Defined;
  for (const auto Weaken : {lowerAlignments, dropFlags, dropPromises}) {
    bool Changed = false;
    for (Function &Each : *F.getParent())
      Changed |= !Each.isDeclaration() && Weaken(Each);
    if (Changed && hasDefinedRun(F))
      return Health::Repaired;
  }
  return Health::Hopeless;
}

} // namespace ptrfuzz::gen
