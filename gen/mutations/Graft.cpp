// Crossover. An access of the donor is copied with the expression of its
// address. Where that expression reaches what cannot be copied (a parameter, a
// counter, a phi), the host supplies something in the same role.

#include "gen/mutations/Mutations.h"
#include "gen/parts/Parts.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz::gen {
namespace {

class Grafter {
public:
  explicit Grafter(Builder &B) : B(B) {}

  /// The host's counterpart of \p V, whose type is a data type.
  Value *copy(Value *V, unsigned Depth) {
    if (Value *Known = Copies.lookup(V))
      return Known;
    Value *Copy = make(V, Depth);
    Copies[V] = Copy;
    return Copy;
  }

  /// Pointers move to the host's address space.
  Type *hostType(Type *Ty) const { return Ty->isPointerTy() ? B.PtrTy : Ty; }

private:
  Value *make(Value *V, unsigned Depth);
  Value *copyPhi(PHINode &Phi, unsigned Depth);
  Value *substitute(Value *V);

  Builder &B;
  DenseMap<Value *, Value *> Copies;
};

} // namespace

Value *Grafter::substitute(Value *V) {
  Type *Ty = hostType(V->getType());
  if (Ty->isPointerTy())
    return base(B);
  if (Ty->isIntegerTy(1))
    return condition(B);
  return B.parameter(Ty, "k");
}

Value *Grafter::copyPhi(PHINode &Phi, unsigned Depth) {
  const bool Recurs = any_of(Phi.incoming_values(), [&](Value *Arm) {
    return is_contained(Phi.users(), Arm);
  });
  if (Recurs && Phi.getType()->isPointerTy())
    return freshAddress(B);
  if (Recurs && Phi.getType()->isIntegerTy())
    return resize(B, indexSeed(B), Phi.getType());
  // The arms are made first: a copy inside one arm would not reach the others.
  SmallVector<Value *> Arms;
  for (Value *Arm : Phi.incoming_values())
    if (Arms.size() < 3)
      Arms.push_back(copy(Arm, Depth - 1));
  return fork(B, [&](unsigned N) { return Arms[N % Arms.size()]; });
}

Value *Grafter::make(Value *V, unsigned Depth) {
  if (isa<ConstantInt, ConstantFP>(V))
    return V;
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth == 0 || !all_of(I->operands(), [](Value *Operand) {
        return isDataType(Operand->getType());
      }))
    return substitute(V);
  if (auto *Phi = dyn_cast<PHINode>(I))
    return copyPhi(*Phi, Depth);
  if (isa<LoadInst>(I))
    return load(B, copy(I->getOperand(0), Depth - 1), hostType(I->getType()));
  if (!isa<GetElementPtrInst, BinaryOperator, SelectInst, ICmpInst, TruncInst,
           ZExtInst, SExtInst>(I) ||
      I->getType()->isFPOrFPVectorTy() || I->getType()->isVectorTy())
    return substitute(V);
  SmallVector<Value *> Operands;
  for (Value *Operand : I->operands())
    Operands.push_back(copy(Operand, Depth - 1));
  Instruction *Copy = I->clone();
  llvm::copy(Operands, Copy->op_begin());
  Copy->mutateType(hostType(I->getType()));
  Copy->dropUnknownNonDebugMetadata();
  Copy->setDebugLoc({});
  return B.Insert(Copy, I->getName().rtrim("0123456789"));
}

bool graft(Builder &B, const Function &Donor) {
  SmallVector<const Instruction *> Accesses;
  for (const Instruction &I : instructions(Donor))
    if (isAccess(I))
      Accesses.push_back(&I);
  if (Accesses.empty())
    return false;
  const Instruction *Source = B.Rng.pick(Accesses);
  const bool Write = isa<StoreInst>(Source);

  moveNearAccess(B);
  Instruction *Place = B.cursor();
  constexpr unsigned Depth = 6;
  Grafter Copier(B);
  Value *Ptr = Copier.copy(Source->getOperand(Write ? 1 : 0), Depth);
  Type *Ty = Copier.hostType(getLoadStoreType(Source));
  // Giving the address to an access of the host keeps the program small.
  if (isAccess(*Place) && B.Rng.oneIn(2))
    Place->setOperand(isa<StoreInst>(Place) ? 1 : 0, Ptr);
  else if (Write)
    store(B, Ptr, Ty);
  else
    load(B, Ptr, Ty);
  return true;
}

} // namespace ptrfuzz::gen
