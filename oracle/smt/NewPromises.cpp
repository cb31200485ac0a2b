#include "oracle/smt/NewPromises.h"
#include "oracle/ir/Names.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// Whether the encoder checks \p A wherever it stands, or it promises nothing.
static bool isChecked(Attribute A) {
  return A.isStringAttribute() ||
         is_contained({Attribute::Alignment, Attribute::Cold,
                       Attribute::Dereferenceable,
                       Attribute::DereferenceableOrNull, Attribute::NoFPClass,
                       Attribute::NonNull, Attribute::NoReturn,
                       Attribute::NoUndef, Attribute::Range},
                      A.getKindAsEnum());
}

/// Whether it checks \p A on a function that calls nothing but intrinsics.
static bool isCheckedInLeaf(Attribute A) {
  return is_contained({Attribute::Memory, Attribute::MustProgress,
                       Attribute::NoAlias, Attribute::NoFree,
                       Attribute::NoRecurse, Attribute::NoUnwind,
                       Attribute::ReadNone, Attribute::ReadOnly,
                       Attribute::WillReturn, Attribute::WriteOnly},
                      A.getKindAsEnum());
}

/// Whether \p Pointer serves only as the address of loads and stores.
static bool isOnlyAccessed(const Value &Pointer) {
  SmallSetVector<const Value *, 8> Derived;
  Derived.insert(&Pointer);
  for (size_t I = 0; I < Derived.size(); ++I)
    for (const Use &U : Derived[I]->uses()) {
      const User *By = U.getUser();
      if (isa<GetElementPtrInst, PHINode, SelectInst>(By))
        Derived.insert(By);
      else if (!isa<LoadInst, MemIntrinsic>(By) &&
               !(isa<StoreInst>(By) &&
                 U.getOperandNo() == StoreInst::getPointerOperandIndex()))
        return false;
    }
  return true;
}

/// The first attribute of \p New that \p Old lacks and that is not \p Excused.
static Attribute
firstAdded(AttributeList New, AttributeList Old,
           function_ref<bool(unsigned Index, Attribute)> Excused) {
  for (unsigned Index : New.indexes())
    for (Attribute A : New.getAttributes(Index))
      if (!isChecked(A) &&
          Old.getAttributeAtIndex(Index, A.getKindAsEnum()) != A &&
          !Excused(Index, A))
        return A;
  return {};
}

static bool hasFreedom(const Function &F, const Instruction &Like) {
  FastMathFlags Wanted = Like.getFastMathFlags();
  Wanted.setNoNaNs(false);
  Wanted.setNoInfs(false);
  return Wanted.none() || any_of(instructions(F), [&](const Instruction &I) {
           return I.getOpcode() == Like.getOpcode() && isa<FPMathOperator>(I) &&
                  !((I.getFastMathFlags() & Wanted) != Wanted);
         });
}

Error refuseNewPromises(const exec::Program &Before,
                        const exec::Program &After) {
  const Function &Old = Before.entry();
  const Function &New = After.entry();
  bool Leaf = none_of(instructions(New), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && (!isa<IntrinsicInst>(Call) || Call->doesNotReturn());
  });
  Attribute Added = firstAdded(
      New.getAttributes(), Old.getAttributes(),
      [&](unsigned Index, Attribute A) {
        if (A.hasAttribute(Attribute::Captures))
          return isOnlyAccessed(
              *New.getArg(Index - AttributeList::FirstArgIndex));
        if (A.hasAttribute(Attribute::NoSync))
          return Leaf && none_of(instructions(New),
                                 std::mem_fn(&Instruction::isAtomic));
        return A.hasAttribute(Attribute::Returned) ||
               (Leaf && Index != AttributeList::ReturnIndex &&
                isCheckedInLeaf(A));
      });
  if (Added.isValid())
    return createStringError("the new attribute " + Added.getAsString());

  for (const Instruction &I : instructions(New))
    if (isa<FPMathOperator>(I) && !hasFreedom(Old, I))
      return createStringError("new fast-math flags");

  for (const auto &[G, Facts] : After.Globals)
    for (const auto &[Was, Had] : Before.Globals)
      if (globalKey(*G) == globalKey(*Was) &&
          (Facts.Size != Had.Size || (Facts.ReadOnly && !Had.ReadOnly)))
        return createStringError("a change to the global " + nameOf(*G));
  return Error::success();
}

bool promisesMore(const CallBase &New, const CallBase &Old) {
  auto Adds = [](AttributeList A, AttributeList B) {
    return firstAdded(A, B, [](unsigned, Attribute) { return false; })
        .isValid();
  };
  auto IsAlloca = [](const Instruction &I) { return isa<AllocaInst>(I); };
  return Adds(New.getAttributes(), Old.getAttributes()) ||
         Adds(New.getCalledFunction()->getAttributes(),
              Old.getCalledFunction()->getAttributes()) ||
         (CallRights(New).narrowed() && !CallRights(Old).narrowed()) ||
         (New.isTailCall() && !Old.isTailCall() &&
          any_of(instructions(*New.getFunction()), IsAlloca));
}

} // namespace ptrfuzz::smt
