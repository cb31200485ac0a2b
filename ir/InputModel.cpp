#include "ir/InputModel.h"
#include "ir/Layout.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz {

InputModel modelOf(const Witness &W, const Function &F) {
  InputModel Model;
  auto Widen = [&](AddressModel To) {
    Model.Addresses = std::max(Model.Addresses, To);
  };
  const DataLayout &DL = F.getDataLayout();
  auto Note = [&](const Witness::Datum &D, const Type *Leaf = nullptr) {
    Model.Poison |= D.Poison;
    const bool IsPointer = Leaf && Leaf->isPointerTy();
    if (D.Poison || D.Object > W.Objects.size())
      return;
    if (IsPointer &&
        !D.Bits.isIntN(DL.getIndexSizeInBits(Leaf->getPointerAddressSpace())))
      Widen(AddressModel::Any);
    if (D.Object == NoObject) {
      if (IsPointer && !D.Bits.isZero() &&
          !APInt::isSameValue(
              D.Bits, nullOf(*F.getParent(), Leaf->getPointerAddressSpace())))
        Widen(AddressModel::Outside);
      return;
    }
    const Witness::Object &O = W.Objects[D.Object - 1];
    const unsigned Space = IsPointer ? Leaf->getPointerAddressSpace() : 0;
    const uint64_t Mask = maxUIntN(DL.getIndexSizeInBits(Space));
    if ((D.Bits.getLimitedValue() & Mask) - O.Base > O.Size)
      Widen(AddressModel::Outside);
    if (IsPointer &&
        O.Base + O.Size > addressRange(AddressModel::Mappable, DL, Space).High)
      Widen(AddressModel::Any);
  };
  for (auto [A, Data] : zip(F.args(), W.Arguments))
    for (auto [Leaf, D] : zip(leafTypes(A.getType()), Data))
      Note(D, Leaf);
  for (const Witness::Cell &C : W.Memory)
    Note(C.Content);
  for (const Witness::Call &C : W.Calls) {
    for (const Witness::Datum &D : C.Result)
      Note(D);
    for (const Witness::Cell &Written : C.Writes)
      Note(Written.Content);
  }

  // An object does not say which address space it is in.
  AddressRange Range = addressRange(AddressModel::Mappable, DL, 0);
  for (const Instruction &I : instructions(F))
    for (const Value *Operand : I.operand_values())
      if (Operand->getType()->isPtrOrPtrVectorTy()) {
        const AddressRange Own =
            addressRange(AddressModel::Mappable, DL,
                         Operand->getType()->getPointerAddressSpace());
        Range = {std::min(Range.Low, Own.Low), std::max(Range.High, Own.High)};
      }
  for (const Witness::Object &O : W.Objects)
    if (O.Base < Range.Low || O.Base + O.Size > Range.High)
      Widen(AddressModel::Any);
  return Model;
}

std::vector<std::string> odditiesOf(InputModel Model) {
  std::vector<std::string> Words;
  if (Model.Addresses != AddressModel::Mappable)
    Words.emplace_back(Model.Addresses == AddressModel::Any
                           ? "unmappable-object"
                           : "pointer-outside-object");
  if (Model.Poison)
    Words.emplace_back("poison-input");
  return Words;
}

SmallVector<InputModel, 4> modelsWithin(InputModel Widest) {
  using enum AddressModel;
  SmallVector<InputModel, 4> Models;
  for (const InputModel Each : {InputModel{Mappable, false},
                                {Outside, false},
                                {Mappable, true},
                                {Any, false}})
    if (Each.Addresses <= Widest.Addresses && Each.Poison <= Widest.Poison &&
        Each != Widest)
      Models.push_back(Each);
  Models.push_back(Widest);
  return Models;
}

} // namespace ptrfuzz
