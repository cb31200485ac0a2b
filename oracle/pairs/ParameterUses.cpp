#include "oracle/pairs/ParameterUses.h"
#include "ir/Names.h"
#include "llvm/IR/ConstantRangeList.h"

using namespace llvm;

namespace ptrfuzz::exec {

void ParameterUses::onAccess(const Access &A) {
  CalleeRights::onAccess(A);
  Accesses.push_back(A);
}

void ParameterUses::onCall(const Machine &M, const CallBase &Call,
                           CallKind Kind) {
  CalleeRights::onCall(M, Call, Kind);
  for (const auto [I, Operand] : enumerate(M.arguments()))
    if (const Attribute Ranges = Call.getParamAttr(I, Attribute::Initializes);
        Ranges.isValid() && !Call.isByValArgument(I))
      for (const ConstantRange &R : Ranges.getInitializes())
        Accesses.push_back({&Call,
                            Operand[0].address() + R.getLower().getZExtValue(),
                            (R.getUpper() - R.getLower()).getZExtValue(),
                            NoObject, Operand[0].Basis, /*Write=*/true});
}

/// Whether a pointer with this provenance would let a caller reach what \p A
/// does.
static bool carries(const Machine &M, ObjectId Object, Tag Basis,
                    const Argument &A) {
  return Object != NoObject && Object != AnyObject && !M.Mem[Object].Local &&
         M.Mem[Object].Alive && M.Mem[Object].Size &&
         M.Promises.isBasedOn(Basis, M.tagOf(A.getArgNo()));
}

std::string ParameterUses::whereKept(const Machine &M,
                                     const Argument &A) const {
  if (M.Promises[M.tagOf(A.getArgNo())].Escaped &&
      A.getParent()->getMemoryEffects() == MemoryEffects::unknown())
    return "a call that may keep it gets hold of it";
  for (const Access &Store : Accesses) {
    const Object &Holder = M.Mem[Store.Object];
    if (!Store.Write || Holder.Local || !Holder.Alive || !Holder.Escaped)
      continue;
    for (uint64_t I = 0; I < Store.Size; ++I)
      if (const Byte B = M.Mem.get(Store.Object, Store.Address + I);
          !B.Marks && carries(M, B.Object, B.Basis, A))
        return quote(*Store.Inst) + " leaves it at " + hex(Store.Address + I);
  }
  return "";
}

bool ParameterUses::returns(const Machine &M, const Argument &A) {
  return any_of(M.result(), [&](const Scalar &S) {
    return !S.Marks && carries(M, S.Object, S.Basis, A);
  });
}

std::vector<Access> ParameterUses::accessesThrough(const Machine &M,
                                                   const Argument &A) const {
  std::vector<Access> Based;
  copy_if(Accesses, std::back_inserter(Based), [&](const Access &Each) {
    return M.Promises.isBasedOn(Each.Basis, M.tagOf(A.getArgNo()));
  });
  return Based;
}

bool ParameterUses::isWrittenBlindly(uint64_t Address) const {
  return any_of(Accesses, [&](const Access &A) {
    return A.Write && A.Basis == UnknownTag && Address - A.Address < A.Size;
  });
}

static bool enforcesOrder(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return isStrongerThanMonotonic(Load->getOrdering());
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return isStrongerThanMonotonic(Store->getOrdering());
  if (const auto *RMW = dyn_cast<AtomicRMWInst>(&I))
    return isStrongerThanMonotonic(RMW->getOrdering());
  const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I);
  return Exchange && isStrongerThanMonotonic(Exchange->getFailureOrdering());
}

const Instruction *ParameterUses::synchronizer(const Machine &M) const {
  for (const Access &A : Accesses)
    if (M.Mem[A.Object].Escaped && !M.Mem[A.Object].ReadOnly &&
        (A.Inst->isVolatile() ||
         (enforcesOrder(*A.Inst) &&
          getAtomicSyncScopeID(A.Inst) != SyncScope::SingleThread)))
      return A.Inst;
  return nullptr;
}

} // namespace ptrfuzz::exec
