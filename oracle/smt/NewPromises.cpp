#include "oracle/smt/NewPromises.h"
#include "ir/Names.h"
#include "ir/semantics/Abi.h"
#include "ir/semantics/Constructs.h"
#include "ir/semantics/Locals.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// Whether the encoder checks \p A wherever it stands, or it promises nothing.
static bool isChecked(Attribute A) {
  return A.isStringAttribute() ||
         treatAttribute(A.getKindAsEnum()) == Treatment::Inert ||
         is_contained({Attribute::Alignment, Attribute::Dereferenceable,
                       Attribute::DereferenceableOrNull, Attribute::NoFPClass,
                       Attribute::NonNull, Attribute::NoReturn,
                       Attribute::NoUndef, Attribute::Range},
                      A.getKindAsEnum());
}

/// Whether it checks \p A on a function that calls nothing but intrinsics, and
/// has no volatile access.
static bool isCheckedInLeaf(Attribute A) {
  return is_contained({Attribute::Memory, Attribute::MustProgress,
                       Attribute::NoAlias, Attribute::NoFree,
                       Attribute::NoRecurse, Attribute::NoUnwind,
                       Attribute::ReadNone, Attribute::ReadOnly,
                       Attribute::WillReturn, Attribute::WriteOnly},
                      A.getKindAsEnum());
}

/// Whether \p A may be stored or returned against its `captures`.
static bool mayLeak(const Argument &A) {
  const CaptureInfo Allowed = A.getAttributes().getCaptureInfo();
  return !allUses(A, [&](const Use &U) {
    return isa<ReturnInst>(U.getUser())
               ? capturesAll(Allowed.getRetComponents())
               : !isStoredValue(U) || capturesAll(Allowed.getOtherComponents());
  });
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

template <typename... Kinds> static bool hasAny(const Function &F) {
  return any_of(instructions(F),
                [](const Instruction &I) { return isa<Kinds...>(I); });
}

static bool hasCycle(const Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Edges;
  FindFunctionBackedges(F, Edges);
  return !Edges.empty();
}

static Attribute firstUnchecked(const Function &Old, const Function &New) {
  const bool Leaf = none_of(instructions(New), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return I.isVolatile() ||
           (Call && (!isa<IntrinsicInst>(Call) || Call->doesNotReturn()));
  });
  return firstAdded(
      New.getAttributes(), Old.getAttributes(),
      [&](unsigned Index, Attribute A) {
        switch (A.getKindAsEnum()) {
        case Attribute::Captures:
          return isOnlyAccessed(
              *New.getArg(Index - AttributeList::FirstArgIndex));
        case Attribute::NoSync:
          return Leaf && none_of(instructions(New),
                                 std::mem_fn(&Instruction::isAtomic));
        case Attribute::MustProgress:
        case Attribute::WillReturn:
          return Leaf && (Old.mustProgress() || !hasCycle(New));
        case Attribute::Memory:
          // The encoder takes any object from outside for the place of errno.
          return Leaf &&
                 !isModOrRefSet(
                     New.getMemoryEffects().getModRef(IRMemLocation::ErrnoMem) &
                     ~New.getMemoryEffects().getModRef(IRMemLocation::Other));
        default:
          return A.hasAttribute(Attribute::Returned) ||
                 (Leaf && Index != AttributeList::ReturnIndex &&
                  isCheckedInLeaf(A));
        }
      });
}

/// Whether each instruction of \p F that \p Like may stand for allows as much.
static bool hasFreedom(const Function &F, const Instruction &Like) {
  FastMathFlags Wanted = Like.getFastMathFlags();
  Wanted.setNoNaNs(false);
  Wanted.setNoInfs(false);
  const bool Inexact = Like.hasMetadata(LLVMContext::MD_fpmath);
  auto Peers = make_filter_range(instructions(F), [&](const Instruction &I) {
    return I.getOpcode() == Like.getOpcode() && isa<FPMathOperator>(I);
  });
  return (Wanted.none() && !Inexact) ||
         (!Peers.empty() && none_of(Peers, [&](const Instruction &I) {
           return (I.getFastMathFlags() & Wanted) != Wanted ||
                  (Inexact && I.getMetadata(LLVMContext::MD_fpmath) !=
                                  Like.getMetadata(LLVMContext::MD_fpmath));
         }));
}

/// The instructions that another thread could tell from their results on this
/// one: the atomic ones, and all the accesses if any of those orders the
/// others.
static std::vector<const Instruction *> threadEvents(const Function &F) {
  const bool Orders = any_of(instructions(F), [](const Instruction &I) {
    const auto *Load = dyn_cast<LoadInst>(&I);
    const auto *Store = dyn_cast<StoreInst>(&I);
    return Load    ? isStrongerThanMonotonic(Load->getOrdering())
           : Store ? isStrongerThanMonotonic(Store->getOrdering())
                   : I.isAtomic();
  });
  std::vector<const Instruction *> Events;
  for (const Instruction &I : instructions(F))
    if (I.isAtomic() || (Orders && I.mayReadOrWriteMemory()))
      Events.push_back(&I);
  return Events;
}

static bool looksAtAddresses(const Function &F) {
  return hasAny<PtrToIntInst, PtrToAddrInst, IntToPtrInst>(F) ||
         any_of(instructions(F), [](const Instruction &I) {
           return isa<ICmpInst>(I) &&
                  I.getOperand(0)->getType()->isPtrOrPtrVectorTy();
         });
}

static std::string initializerOf(const GlobalObject &G) {
  const auto *Variable = dyn_cast<GlobalVariable>(&G);
  return Variable && Variable->hasInitializer() && !G.hasLocalLinkage()
             ? formatv("{0}", *Variable->getInitializer()).str()
             : "";
}

static Error refuseChangedGlobals(const exec::Bytecode &Before,
                                  const exec::Bytecode &After) {
  for (const auto &[G, Facts] : After.Globals)
    for (const auto &[Was, Had] : Before.Globals)
      if (G != Was && globalKey(*G) == globalKey(*Was) &&
          (Facts.Size != Had.Size || (Facts.ReadOnly && !Had.ReadOnly) ||
           (Had.Foreign && Facts.Alignment > Had.Alignment) ||
           G->isThreadLocal() != Was->isThreadLocal() ||
           initializerOf(*G) != initializerOf(*Was) ||
           (G->getUnnamedAddr() > Was->getUnnamedAddr() &&
            looksAtAddresses(After.entry()))))
        return createStringError("a change to the global " + nameOf(*G));
  return Error::success();
}

Error refuseNewPromises(const exec::Bytecode &Before,
                        const exec::Bytecode &After) {
  const Function &Old = Before.entry();
  const Function &New = After.entry();
  if (keepsItsCallers(Old, New) && abiOf(Old) != abiOf(New))
    return createStringError("a change to the calling convention");
  if (const Attribute Added = firstUnchecked(Old, New); Added.isValid())
    return createStringError("the new attribute " + Added.getAsString());
  for (const Argument &A : New.args())
    if (A.hasAttribute(Attribute::Captures) && mayLeak(A))
      return createStringError("a use of " + nameOf(A) +
                               " that its `captures` may forbid");
  if (After.HasParallelLoop)
    return createStringError("a loop that is newly marked parallel");
  for (const Instruction &I : instructions(New))
    if (isa<FPMathOperator>(I) && !hasFreedom(Old, I))
      return createStringError("new fast-math flags");
  if (!llvm::equal(threadEvents(Old), threadEvents(New),
                   [](const Instruction *A, const Instruction *B) {
                     return A->isSameOperationAs(
                         B, Instruction::CompareIgnoringAlignment);
                   }))
    return createStringError(
        "a change around atomics, which other threads may see");
  // The encoder keeps the bits, which a target need not do.
  if ((hasAny<AddrSpaceCastInst>(Old) || hasAny<AddrSpaceCastInst>(New)) &&
      (looksAtAddresses(Old) || looksAtAddresses(New)))
    return createStringError("the bits of an addrspacecast");
  return refuseChangedGlobals(Before, After);
}

bool promisesMore(const CallBase &New, const CallBase &Old) {
  // What holds of a function holds of each call that it makes.
  auto IsInherited = [&](unsigned Index, Attribute A) {
    return Index == AttributeList::FunctionIndex && isa<CallInst>(Old) &&
           is_contained(
               {Attribute::NoSync, Attribute::NoUnwind, Attribute::WillReturn},
               A.getKindAsEnum()) &&
           Old.getFunction()->hasFnAttribute(A.getKindAsEnum());
  };
  auto Adds = [&](AttributeList A, AttributeList B) {
    return firstAdded(A, B, IsInherited).isValid();
  };
  return abiOf(New) != abiOf(Old) ||
         Adds(New.getAttributes(), Old.getAttributes()) ||
         Adds(New.getCalledFunction()->getAttributes(),
              Old.getCalledFunction()->getAttributes()) ||
         (CallRights(New).narrowed() && !CallRights(Old).narrowed()) ||
         (New.isTailCall() && !Old.isTailCall() &&
          hasAny<AllocaInst>(*New.getFunction()));
}

} // namespace ptrfuzz::smt
