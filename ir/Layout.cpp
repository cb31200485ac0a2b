#include "ir/Layout.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace ptrfuzz {

uint64_t leafCount(const Type *T) {
  if (const auto *Vector = dyn_cast<FixedVectorType>(T))
    return Vector->getNumElements();
  if (T->isArrayTy())
    return SaturatingMultiply(T->getArrayNumElements(),
                              leafCount(T->getArrayElementType()));
  if (!T->isStructTy())
    return T->isSingleValueType() ? 1 : 0;
  uint64_t Count = 0;
  for (const Type *Member : T->subtypes())
    Count = SaturatingAdd(Count, leafCount(Member));
  return Count;
}

SmallVector<Type *, 4> leafTypes(Type *T) {
  SmallVector<Type *, 4> Leaves;
  if (T->isStructTy()) {
    for (Type *Member : T->subtypes())
      Leaves.append(leafTypes(Member));
  } else if (T->isArrayTy()) {
    for (uint64_t I = 0; I < T->getArrayNumElements(); ++I)
      Leaves.append(leafTypes(T->getArrayElementType()));
  } else {
    Leaves.assign(leafCount(T), T->getScalarType());
  }
  return Leaves;
}

uint64_t firstLeaf(Type *T, ArrayRef<unsigned> Path) {
  uint64_t First = 0;
  for (unsigned Index : Path) {
    if (T->isArrayTy()) {
      T = T->getArrayElementType();
      First += Index * leafCount(T);
      continue;
    }
    for (const Type *Member : T->subtypes().take_front(Index))
      First += leafCount(Member);
    T = T->getStructElementType(Index);
  }
  return First;
}

unsigned widthOf(Type *T, const DataLayout &DL) {
  return DL.getTypeSizeInBits(T->getScalarType()).getFixedValue();
}

static void addFields(Type *T, const DataLayout &DL, uint64_t Offset,
                      SmallVectorImpl<Field> &Fields) {
  if (auto *Struct = dyn_cast<StructType>(T)) {
    const StructLayout *Layout = DL.getStructLayout(Struct);
    for (auto [I, Member] : enumerate(Struct->elements()))
      addFields(Member, DL, Offset + Layout->getElementOffset(I), Fields);
    return;
  }
  if (T->isArrayTy()) {
    Type *Element = T->getArrayElementType();
    for (uint64_t I = 0; I < T->getArrayNumElements(); ++I)
      addFields(Element, DL, Offset + I * DL.getTypeAllocSize(Element), Fields);
    return;
  }
  // Lanes are packed without padding, unlike the elements of an array.
  unsigned Bits = widthOf(T, DL);
  unsigned Lanes = leafCount(T);
  if (Bits % 8 != 0) {
    Fields.push_back({Offset, T->getScalarType(), Lanes, Bits * Lanes});
    return;
  }
  for (uint64_t I = 0; I < Lanes; ++I)
    Fields.push_back({Offset + I * (Bits / 8), T->getScalarType(), 1, Bits});
}

SmallVector<Field, 4> fieldsOf(Type *T, const DataLayout &DL) {
  SmallVector<Field, 4> Fields;
  addFields(T, DL, 0, Fields);
  return Fields;
}

AddressRange addressRange(AddressModel Model, const DataLayout &DL,
                          unsigned AddressSpace) {
  unsigned Bits = DL.getIndexSizeInBits(AddressSpace);
  if (Model == AddressModel::Any)
    return {1, maxUIntN(Bits)};
  return {Bits >= 24 ? 0x10000U : 16U, uint64_t(1) << std::min(47U, Bits - 1)};
}

bool castsNullToNull(const Module &M) { return M.getTargetTriple().isAMDGCN(); }

APInt nullOf(const Module &M, unsigned AddressSpace) {
  const unsigned Width = M.getDataLayout().getPointerSizeInBits(AddressSpace);
  const bool AllOnes =
      castsNullToNull(M) &&
      is_contained({AMDGPUAS::REGION_ADDRESS, AMDGPUAS::LOCAL_ADDRESS,
                    AMDGPUAS::PRIVATE_ADDRESS},
                   AddressSpace);
  return AllOnes ? APInt::getAllOnes(Width) : APInt::getZero(Width);
}

std::string globalKey(const GlobalValue &G) {
  if (G.hasName())
    return G.getName().str();
  unsigned Position = 0;
  for (const GlobalValue &Other : G.getParent()->global_values()) {
    if (&Other == &G)
      break;
    Position += !Other.hasName();
  }
  return std::to_string(Position);
}

/// Follows the uses of an address. Whatever is not plainly a way to get at the
/// contents may let it out.
static void scanUses(const Value &Address, bool &Leaks, bool &Written,
                     bool &Read) {
  for (const Use &U : Address.uses()) {
    const User *Next = U.getUser();
    if (isa<GEPOperator, BitCastOperator, AddrSpaceCastOperator>(Next)) {
      // Unreachable code may define a GEP by itself.
      if (Next != &Address)
        scanUses(*Next, Leaks, Written, Read);
    } else if (const auto *Call = dyn_cast<CallBase>(Next)) {
      Written = true;
      Read |= !isa<MemSetInst>(Call);
      Leaks |= Call->isArgOperand(&U) &&
               !Call->doesNotCapture(Call->getArgOperandNo(&U));
    } else if (isa<StoreInst>(Next) && U.getOperandNo() == 1) {
      Written = true;
    } else if (isa<LoadInst>(Next)) {
      Read = true;
    } else if (!isa<ICmpInst>(Next)) {
      Leaks = Written = true;
    }
  }
}

bool mayBeLarger(const GlobalObject &G) {
  return isa<GlobalVariable>(G) && (G.isDeclaration() || G.isInterposable());
}

GlobalFacts factsOf(const GlobalObject &G) {
  const auto *Variable = dyn_cast<GlobalVariable>(&G);
  const DataLayout &DL = G.getDataLayout();
  // A function has an address of its own, with the alignment that the data
  // layout gives it. No program may change the byte there.
  if (!Variable)
    return {1, G.getPointerAlignment(DL), true, false, true, true};
  Type *T = G.getValueType();
  GlobalFacts Facts{0,
                    Variable->getAlign().valueOrOne(),
                    false,
                    false,
                    Variable->isConstant(),
                    !G.isStrongDefinitionForLinker()};
  if (T->isSized()) {
    Facts.Size = DL.getTypeAllocSize(T);
    Facts.Alignment = G.getPointerAlignment(DL);
  }
  bool Leaks = !G.hasLocalLinkage();
  bool Written = Leaks;
  bool Read = false;
  if (!Leaks)
    scanUses(G, Leaks, Written, Read);
  Facts.Unread = !Leaks && !Read;
  Facts.Hidden = !Leaks;
  Facts.Fixed =
      Variable->hasDefinitiveInitializer() && (Facts.ReadOnly || !Written);
  return Facts;
}

} // namespace ptrfuzz
