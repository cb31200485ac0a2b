#include "ir/semantics/Annotations.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace ptrfuzz {

bool Annotations::empty() const {
  return !NonNull && Alignment == 1 && Ranges.empty() && NoFPClass == fcNone &&
         !NoUndef && !Dereferenceable && !DereferenceableOrNull;
}

void Annotations::add(AttributeSet Set, const DataLayout &DL) {
  if (!Set.hasAttributes())
    return;
  NonNull |= Set.hasAttribute(Attribute::NonNull);
  NoUndef |= Set.hasAttribute(Attribute::NoUndef);
  NoFPClass |= Set.getNoFPClass();
  Alignment = std::max(Alignment, Set.getAlignment().valueOrOne());
  if (Type *T = Set.getStructRetType(); T && !Set.getAlignment())
    Alignment = std::max(Alignment, DL.getABITypeAlign(T));
  if (Set.hasAttribute(Attribute::Range))
    Ranges.push_back({Set.getAttribute(Attribute::Range).getRange()});
  Dereferenceable = std::max(Dereferenceable, Set.getDereferenceableBytes());
  DereferenceableOrNull =
      std::max(DereferenceableOrNull, Set.getDereferenceableOrNullBytes());
  for (Type *T :
       {Set.getByValType(), Set.getByRefType(), Set.getStructRetType()})
    if (T)
      Dereferenceable =
          std::max<uint64_t>(Dereferenceable, DL.getTypeStoreSize(T));
  NoUndef |= Dereferenceable || DereferenceableOrNull;
}

void Annotations::addMetadata(const Instruction &I) {
  if (!I.hasMetadataOtherThanDebugLoc())
    return;
  auto Operand = [](const MDNode *Node, unsigned Index) {
    return mdconst::extract<ConstantInt>(Node->getOperand(Index))->getValue();
  };
  auto Number = [&](unsigned Kind) -> uint64_t {
    const MDNode *Node = I.getMetadata(Kind);
    return Node ? Operand(Node, 0).getZExtValue() : 0;
  };
  NonNull |= I.hasMetadata(LLVMContext::MD_nonnull);
  Alignment = std::max(Alignment,
                       MaybeAlign(Number(LLVMContext::MD_align)).valueOrOne());
  Dereferenceable =
      std::max(Dereferenceable, Number(LLVMContext::MD_dereferenceable));
  DereferenceableOrNull = std::max(
      DereferenceableOrNull, Number(LLVMContext::MD_dereferenceable_or_null));
  NoUndef |= I.hasMetadata(LLVMContext::MD_noundef) || Dereferenceable ||
             DereferenceableOrNull;
  if (const MDNode *Node = I.getMetadata(LLVMContext::MD_range)) {
    Ranges.emplace_back();
    for (unsigned K = 0; K < Node->getNumOperands(); K += 2)
      Ranges.back().emplace_back(Operand(Node, K), Operand(Node, K + 1));
  }
}

// A pass turns these into `align` and `dereferenceable_or_null`, once the
// arguments are constants.
void Annotations::addAllocation(const CallBase &Call) {
  if (!Call.getType()->isPointerTy())
    return;
  auto Number = [](const Value *V) -> uint64_t {
    const auto *C = dyn_cast_or_null<ConstantInt>(V);
    return C ? C->getLimitedValue() : 0;
  };
  if (const uint64_t Bytes =
          Number(Call.getArgOperandWithAttribute(Attribute::AllocAlign));
      isPowerOf2_64(Bytes) && Bytes <= Value::MaximumAlignment)
    Alignment = std::max(Alignment, Align(Bytes));
  if (const Attribute Alloc = Call.getFnAttr(Attribute::AllocSize);
      Alloc.isValid()) {
    auto [Bytes, Count] = Alloc.getAllocSizeArgs();
    DereferenceableOrNull = std::max(
        DereferenceableOrNull,
        SaturatingMultiply(Number(Call.getArgOperand(Bytes)),
                           Count ? Number(Call.getArgOperand(*Count)) : 1));
    NoUndef |= DereferenceableOrNull != 0;
  }
}

Annotations Annotations::of(const Argument &A) {
  Annotations Result;
  Result.add(A.getAttributes(), A.getParent()->getDataLayout());
  return Result;
}

Annotations Annotations::of(const LoadInst &Load) {
  Annotations Result;
  Result.addMetadata(Load);
  return Result;
}

Annotations Annotations::ofResult(const Function &F) {
  Annotations Result;
  Result.add(F.getAttributes().getRetAttrs(), F.getDataLayout());
  return Result;
}

Annotations Annotations::ofResult(const CallBase &Call, bool WithCallee) {
  const Function *Callee = Call.getCalledFunction();
  Annotations Result = Callee && WithCallee ? ofResult(*Callee) : Annotations();
  Result.add(Call.getRetAttributes(), Call.getDataLayout());
  Result.addMetadata(Call);
  Result.addAllocation(Call);
  return Result;
}

Annotations Annotations::ofArgument(const CallBase &Call, unsigned Index) {
  Annotations Result;
  const DataLayout &DL = Call.getDataLayout();
  Result.add(Call.getParamAttributes(Index), DL);
  if (const Function *Callee = Call.getCalledFunction())
    Result.add(Callee->getAttributes().getParamAttrs(Index), DL);
  // On these, `align` is checked where the copy or the access is made.
  Intrinsic::ID ID = Call.getIntrinsicID();
  if (Call.isByValArgument(Index) || ID == Intrinsic::masked_load ||
      ID == Intrinsic::masked_store || ID == Intrinsic::masked_gather ||
      ID == Intrinsic::masked_scatter || ID == Intrinsic::masked_expandload ||
      ID == Intrinsic::masked_compressstore)
    Result.Alignment = Align(1);
  return Result;
}

ModRefInfo allowedThrough(const Argument &A) {
  ModRefInfo Allowed =
      A.getParent()->getMemoryEffects().getModRef(IRMemLocation::ArgMem);
  // The copy belongs to the caller.
  if (A.hasByValAttr())
    return A.hasAttribute(Attribute::ReadOnly) ? ModRefInfo::Ref
                                               : Allowed | ModRefInfo::Ref;
  if (A.hasAttribute(Attribute::ReadNone))
    return ModRefInfo::NoModRef;
  if (A.hasAttribute(Attribute::ReadOnly))
    Allowed &= ModRefInfo::Ref;
  if (A.hasAttribute(Attribute::WriteOnly))
    Allowed &= ModRefInfo::Mod;
  return Allowed;
}

} // namespace ptrfuzz
