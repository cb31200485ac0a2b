#include "oracle/ir/Layout.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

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
static void scanUses(const Value &Address, bool &Leaks, bool &Written) {
  for (const Use &U : Address.uses()) {
    const User *Next = U.getUser();
    if (isa<GEPOperator, BitCastOperator, AddrSpaceCastOperator>(Next)) {
      // Unreachable code may define a GEP by itself.
      if (Next != &Address)
        scanUses(*Next, Leaks, Written);
    } else if (const auto *Call = dyn_cast<CallBase>(Next)) {
      Written = true;
      Leaks |= Call->isArgOperand(&U) &&
               !Call->doesNotCapture(Call->getArgOperandNo(&U));
    } else if (isa<StoreInst>(Next) && U.getOperandNo() == 1) {
      Written = true;
    } else if (!isa<LoadInst, ICmpInst>(Next)) {
      Leaks = Written = true;
    }
  }
}

GlobalFacts factsOf(const GlobalObject &G) {
  const auto *Variable = dyn_cast<GlobalVariable>(&G);
  // A function has an address of its own, and no bytes that a program may use.
  if (!Variable)
    return {0, Align(16), true, false, true};

  const DataLayout &DL = G.getDataLayout();
  Type *T = G.getValueType();
  GlobalFacts Facts{0, Variable->getAlign().valueOrOne(), false, false,
                    Variable->isConstant()};
  if (T->isSized()) {
    Facts.Size = DL.getTypeAllocSize(T);
    Facts.Alignment = G.getPointerAlignment(DL);
  }
  // `extern int a[];` has whatever size its definition gives it.
  if (Facts.Size == 0 && G.isDeclaration())
    Facts.Size = 4096;

  bool Leaks = !G.hasLocalLinkage();
  bool Written = Leaks;
  if (!Leaks)
    scanUses(G, Leaks, Written);
  Facts.Hidden = !Leaks;
  Facts.Fixed =
      Variable->hasDefinitiveInitializer() && (Facts.ReadOnly || !Written);
  return Facts;
}

} // namespace ptrfuzz
