// Attributes, metadata and assumptions. Each makes some runs UB, and so lets an
// analysis claim more. They are chosen so that some run is likely to be left.

#include "gen/parts/Parts.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace ptrfuzz::gen {

void tagType(Instruction &Access, unsigned N) {
  MDBuilder MD(Access.getContext());
  MDNode *Ty = MD.createTBAAScalarTypeNode("char", MD.createTBAARoot("root"));
  // The last tag is that of char, which aliases the others.
  if (N % 3 < 2)
    Ty = MD.createTBAAScalarTypeNode(N % 3 == 0 ? "int" : "long", Ty);
  Access.setMetadata(LLVMContext::MD_tbaa,
                     MD.createTBAAStructTagNode(Ty, Ty, 0));
}

static uint64_t objectSize(Builder &B) {
  return B.layout().getTypeAllocSize(B.ElementTy) *
         B.Rng.pick({1, 2, 4, 16, 256});
}

void assume(Builder &B) {
  if (B.wants(Ingredient::SeparateStorage)) {
    Value *Old = usedAddress(B);
    Value *One = Old ? Old : base(B);
    Value *Other = B.pickAvailable([&](Value *V) {
      return isa<Argument, AllocaInst>(V) && V->getType() == B.PtrTy &&
             V != getUnderlyingObject(One);
    });
    const std::array<Value *, 2> Both{
        One, Other ? Other : B.addParameter(B.PtrTy, "ptr")};
    B.CreateAssumption(B.getTrue(), OperandBundleDef("separate_storage", Both));
    return;
  }
  Value *V = B.pickAvailable([](Value *V) {
    return isa<Argument, LoadInst>(V) && V->getType()->isIntegerTy() &&
           V->getType()->getIntegerBitWidth() >= 8;
  });
  if (!V || B.wants(Ingredient::Align)) {
    Value *Ptr = base(B);
    B.CreateAlignmentAssumption(B.layout(), Ptr, B.Rng.pick({2, 4, 16}));
    return;
  }
  const auto [Predicate, Limit] =
      B.Rng.pick<std::pair<CmpInst::Predicate, int>>(
          {{CmpInst::ICMP_NE, 0},
           {CmpInst::ICMP_SGT, 0},
           {CmpInst::ICMP_UGT, 1},
           {CmpInst::ICMP_ULT, 4},
           {CmpInst::ICMP_ULT, 100}});
  B.CreateAssumption(
      B.CreateICmp(Predicate, V, integer(V->getType(), Limit), "fact"));
}

/// Whether nothing but loads can follow from \p Ptr.
static bool isOnlyRead(const Value *Ptr) {
  SmallPtrSet<const Value *, 16> Seen;
  SmallVector<const Value *> Work{Ptr};
  while (!Work.empty())
    for (const User *U : Work.pop_back_val()->users()) {
      if (isa<LoadInst, CmpInst>(U))
        continue;
      if (!isa<GetElementPtrInst>(U) && !isFork(U))
        return false;
      if (Seen.insert(U).second)
        Work.push_back(U);
    }
  return true;
}

static bool promiseParameters(Builder &B) {
  LLVMContext &Context = B.getContext();
  bool Changed = false;
  for (Argument *A : B.parameters()) {
    if (!A->getType()->isPointerTy())
      continue;
    auto Add = [&](Attribute::AttrKind Kind, uint64_t Value = 0) {
      if (A->getParent() && A->hasAttribute(Kind))
        return;
      B.addAttribute(A, Attribute::get(Context, Kind, Value));
      Changed = true;
    };
    if (B.wants(Ingredient::NoAlias))
      Add(Attribute::NoAlias);
    if (B.wants(Ingredient::Dereferenceable))
      Add(Attribute::Dereferenceable, objectSize(B));
    if (B.wants(Ingredient::Align))
      Add(Attribute::Alignment, B.Rng.pick({4, 8, 16}));
    if (B.wants(Ingredient::ReadOnly) && isOnlyRead(A))
      Add(Attribute::ReadOnly);
    else if (!isOnlyRead(A) && !A->getParent() &&
             B.wants(Ingredient::Writable)) {
      Add(Attribute::Writable);
      Add(Attribute::Dereferenceable, objectSize(B));
    }
  }
  return Changed;
}

/// Whether alias metadata on \p I says something of all that it accesses.
static bool takesTags(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return isAccess(I) || isa<MemIntrinsic>(I) ||
         (Call &&
          is_contained({Intrinsic::masked_load, Intrinsic::masked_store},
                       Call->getIntrinsicID()));
}

/// Of a copy, its destination.
static const Value *pointerOf(const Instruction *Access) {
  if (const Value *Ptr = getLoadStorePointerOperand(Access))
    return Ptr;
  return Access->getOperand(!Access->getOperand(0)->getType()->isPointerTy());
}

static const Value *objectOf(const Instruction *Access) {
  return getUnderlyingObject(pointerOf(Access));
}

/// Accesses of one object mostly share a tag. Some have none, or another.
static void tagTypes(Builder &B, ArrayRef<Instruction *> Accesses) {
  const PostDominatorTree Always(B.function());
  SmallVector<const Value *> Objects;
  for (Instruction *Access : Accesses) {
    const Value *Object = objectOf(Access);
    if (!is_contained(Objects, Object))
      Objects.push_back(Object);
    // One tag seldom suits both objects of a copy.
    if (B.Rng.oneIn(5) || (isa<MemTransferInst>(Access) && B.Rng.oneIn(2)))
      continue;
    // A tag that is false does no harm on a path that is not taken.
    const bool Guarded =
        !Always.dominates(Access->getParent(), &B.function().getEntryBlock());
    const unsigned Usual = find(Objects, Object) - Objects.begin();
    tagType(*Access, B.Rng.oneIn(Guarded ? 3 : 30) ? Usual % 3 == 0 : Usual);
  }
}

/// What inlining leaves of a noalias parameter. Declared in a loop, the scope
/// speaks of one iteration only.
static void addScope(Builder &B, ArrayRef<Instruction *> Accesses) {
  MDBuilder MD(B.getContext());
  MDNode *List = MDNode::get(
      B.getContext(),
      MD.createAnonymousAliasScope(MD.createAnonymousAliasScopeDomain()));
  BasicBlock *Home = &B.function().getEntryBlock();
  for (Instruction *Access : Accesses)
    if (const Loop *L = B.at(Access, [&] { return B.loop(); }))
      if (B.Rng.oneIn(2) && !L->getHeader()->isEHPad())
        Home = L->getHeader();
  SmallVector<Instruction *> Covered(Accesses);
  erase_if(Covered, [&](const Instruction *Access) {
    return !B.dominators().dominates(Home, Access->getParent());
  });
  if (Covered.empty())
    return;
  const Instruction *Chosen = B.Rng.pick(Covered);
  const bool WholeObject = !B.Rng.oneIn(5);
  for (Instruction *Access : Covered) {
    const bool Inside = WholeObject ? objectOf(Access) == objectOf(Chosen)
                                    : pointerOf(Access) == pointerOf(Chosen);
    if (Access != Chosen && B.Rng.oneIn(4))
      continue;
    const unsigned Kind =
        Inside ? LLVMContext::MD_alias_scope : LLVMContext::MD_noalias;
    Access->setMetadata(Kind,
                        MDNode::concatenate(Access->getMetadata(Kind), List));
  }

  B.at(&*Home->getFirstInsertionPt(),
       [&] { B.CreateNoAliasScopeDeclaration(List); });
}

void addLoadFact(Builder &B, LoadInst &Load) {
  LLVMContext &Context = B.getContext();
  Type *Ty = Load.getType();
  auto Number = [&](uint64_t N) {
    return MDNode::get(Context, ConstantAsMetadata::get(B.getInt64(N)));
  };
  if (Ty->isIntegerTy() && Ty->getIntegerBitWidth() >= 8 && !B.Rng.oneIn(4)) {
    const int64_t Low = B.Rng.pick({0, 0, 1, -4});
    const int64_t High = B.Rng.pick({2, 8, 100});
    Load.setMetadata(
        LLVMContext::MD_range,
        MDBuilder(Context).createRange(integer(Ty, Low), integer(Ty, High)));
  } else if (Ty->isPointerTy() && B.Rng.oneIn(2)) {
    Load.setMetadata(LLVMContext::MD_dereferenceable, Number(objectSize(B)));
    Load.setMetadata(LLVMContext::MD_align, Number(B.Rng.pick({4, 8})));
  } else if (Ty->isPointerTy()) {
    Load.setMetadata(LLVMContext::MD_nonnull, MDNode::get(Context, {}));
  } else {
    Load.setMetadata(LLVMContext::MD_noundef, MDNode::get(Context, {}));
  }
}

static bool hasAllocKind(const Value *V, AllocFnKind Kind) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->hasFnAttr(Attribute::AllocKind) &&
         (Call->getFnAttr(Attribute::AllocKind).getAllocKind() & Kind) == Kind;
}

/// Ends at each return the lifetimes that only start, and frees some objects.
static void endLifetimes(Builder &B) {
  auto AtReturns = [&](Action Emit) {
    for (BasicBlock &Block : B.function())
      if (isa<ReturnInst>(Block.getTerminator()))
        B.at(Block.getTerminator(), Emit);
  };
  auto Frees = [](const User *U) { return hasAllocKind(U, AllocFnKind::Free); };
  for (Instruction &I : B.function().getEntryBlock())
    if (isa<AllocaInst>(I) &&
        count_if(I.users(), IsaPred<LifetimeIntrinsic>) == 1)
      AtReturns([&] { B.CreateLifetimeEnd(&I); });
    else if (hasAllocKind(&I, AllocFnKind::Alloc) &&
             none_of(I.users(), Frees) && B.Rng.oneIn(2))
      AtReturns([&] { freeObject(B, &I); });
}

bool addPromises(Builder &B) {
  endLifetimes(B);
  bool Changed = promiseParameters(B);
  SmallVector<Instruction *> Accesses;
  for (Instruction &I : instructions(B.function()))
    if (takesTags(I))
      Accesses.push_back(&I);
  if (Accesses.size() > 1 && B.wants(Ingredient::TypeTags)) {
    tagTypes(B, Accesses);
    Changed = true;
  }
  if (Accesses.size() > 1 && B.wants(Ingredient::Scopes)) {
    addScope(B, Accesses);
    Changed = true;
  }
  for (Instruction *Access : make_filter_range(Accesses, IsaPred<LoadInst>)) {
    if (B.wants(Ingredient::LoadFacts)) {
      addLoadFact(B, *cast<LoadInst>(Access));
      Changed = true;
    }
    if (B.wants(Ingredient::InvariantLoads) && !Access->isVolatile() &&
        (B.Rng.oneIn(8) || isOnlyRead(objectOf(Access)))) {
      Access->setMetadata(LLVMContext::MD_invariant_load,
                          MDNode::get(B.getContext(), {}));
      Changed = true;
    }
  }
  return Changed;
}

} // namespace ptrfuzz::gen
