// Edits across functions: of calls, of parameters and results, and of globals.

#include "gen/Rebuild.h"
#include "ir/Program.h"
#include "triage/reduce/Edits.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptrfuzz::reduce {

/// How many objects may stand in for one pointer, and how many members of an
/// initializer are tried one by one.
static constexpr size_t MaxTried = 8;

/// Drops parameter \p Dropped of \p Old, which is only ever called directly. If
/// it has no such parameter, it loses its result.
static void shorten(Function &Old, unsigned Dropped) {
  SmallVector<Argument *> Kept;
  SmallVector<AttributeSet> Attributes;
  for (Argument &A : Old.args())
    if (A.getArgNo() == Dropped) {
      A.replaceAllUsesWith(Constant::getNullValue(A.getType()));
    } else {
      Kept.push_back(&A);
      Attributes.push_back(A.getAttributes());
    }
  const bool LosesResult = Kept.size() == Old.arg_size();
  for (BasicBlock &Block : Old)
    if (LosesResult && isa<ReturnInst>(Block.getTerminator())) {
      Block.getTerminator()->eraseFromParent();
      ReturnInst::Create(Old.getContext(), &Block);
    }

  Function &F = gen::rebuild(Old, Kept, Attributes);
  for (User *U : to_vector(F.users())) {
    auto *Call = cast<CallInst>(U);
    SmallVector<Value *> Arguments;
    Attributes.clear();
    for (const Use &Each : Call->args())
      if (Each.getOperandNo() != Dropped) {
        Arguments.push_back(Each);
        Attributes.push_back(Call->getParamAttributes(Each.getOperandNo()));
      }
    CallInst *New = CallInst::Create(&F, Arguments, "", Call->getIterator());
    New->setAttributes(AttributeList::get(
        F.getContext(), Call->getAttributes().getFnAttrs(),
        LosesResult ? AttributeSet() : Call->getRetAttributes(), Attributes));
    New->setCallingConv(Call->getCallingConv());
    New->setTailCallKind(Call->getTailCallKind());
    if (New->getType() == Call->getType())
      New->takeName(Call);
    Candidate::erase(Call, New->getType() == Call->getType()
                               ? static_cast<Value *>(New)
                               : Constant::getNullValue(Call->getType()));
  }
}

static void proposeSignature(Proposals &P) {
  const Function &F = P.F;
  if (P.IsEntry || F.isVarArg() || any_of(F.uses(), [&](const Use &U) {
        const auto *Call = dyn_cast<CallInst>(U.getUser());
        return !Call || !Call->isCallee(&U) ||
               Call->getFunctionType() != F.getFunctionType();
      }))
    return;
  for (const Argument &A : F.args()) {
    P.add([&F, &A](Candidate &D) { shorten(*D.at(&F), A.getArgNo()); });
    for (const User *U : F.users())
      if (const auto *Given = dyn_cast<Constant>(U->getOperand(A.getArgNo()));
          Given && !A.use_empty())
        P.add([&F, &A, Given](Candidate &D) {
          D.at(&A)->replaceAllUsesWith(D.at(Given));
          shorten(*D.at(&F), A.getArgNo());
        });
  }
  if (!F.getReturnType()->isVoidTy())
    P.add([&F](Candidate &D) { shorten(*D.at(&F), UINT_MAX); });
}

static void proposeForCall(const CallInst &Call, Proposals &P) {
  const Function *Callee = Call.getCalledFunction();
  if (Callee && !Callee->isDeclaration() && Callee != &P.F)
    P.add([&Call](Candidate &D) {
      InlineFunctionInfo Unused;
      InlineFunction(*D.at(&Call), Unused, /*MergeAttributes=*/false, nullptr,
                     /*InsertLifetime=*/false);
    });
  if (Call.isIndirectCall() || (Callee && !Callee->isDeclaration()))
    for (const Function *Other : definedFunctions(*P.F.getParent()))
      if (Other != Callee && Other->getFunctionType() == Call.getFunctionType())
        P.add([&Call, Other](Candidate &D) {
          D.at(&Call)->setCalledOperand(D.at(Other));
        });
}

/// A pointer that comes from afar becomes an object that is at hand.
static void proposeObjectsFor(const Instruction &I, Proposals &P) {
  SmallVector<const Value *> Objects(
      make_pointer_range(P.F.getParent()->globals()));
  append_range(Objects, make_pointer_range(P.F.args()));
  for (const Instruction &Other : P.F.front())
    if (isa<AllocaInst>(Other) && P.Dominators.dominates(&Other, &I))
      Objects.push_back(&Other);
  erase_if(Objects,
           [&](const Value *V) { return V->getType() != I.getType(); });
  for (const Value *Object : ArrayRef(Objects).take_front(MaxTried))
    P.add([&I, Object](Candidate &D) {
      Candidate::erase(D.at(&I), D.at(Object));
    });

  std::optional<TypeSize> Size;
  if (const auto *Local = dyn_cast<AllocaInst>(&I))
    Size = Local->getAllocationSize(I.getDataLayout());
  if (!isa<CallInst>(I) && !Size)
    return;
  P.add([&I](Candidate &D) {
    const auto *Local = dyn_cast<AllocaInst>(&I);
    Type *Ty = Local ? Local->getAllocatedType() : I.getType();
    Candidate::erase(D.at(&I),
                     new GlobalVariable(D.module(), Ty, false,
                                        GlobalValue::InternalLinkage,
                                        Constant::getNullValue(Ty), "g",
                                        nullptr, GlobalValue::NotThreadLocal,
                                        I.getType()->getPointerAddressSpace()));
  });
}

/// \p Whole with zeros in the place of its scalar number \p Left.
static Constant *withoutScalar(Constant *Whole, int64_t &Left) {
  if (Whole->isNullValue() || Left < 0)
    return Whole;
  if (!isa<ConstantArray, ConstantStruct>(Whole))
    return Left-- == 0 ? Constant::getNullValue(Whole->getType()) : Whole;
  SmallVector<Constant *> Members;
  for (Value *Member : Whole->operand_values())
    Members.push_back(withoutScalar(cast<Constant>(Member), Left));
  if (auto *Ty = dyn_cast<StructType>(Whole->getType()))
    return ConstantStruct::get(Ty, Members);
  return ConstantArray::get(cast<ArrayType>(Whole->getType()), Members);
}

static void proposeForGlobals(Proposals &P) {
  const Module &M = *P.F.getParent();
  for (const GlobalAlias &Alias : M.aliases())
    P.add([&Alias](Candidate &D) {
      D.at(&Alias)->replaceAllUsesWith(D.at(&Alias)->getAliasee());
    });
  for (const GlobalVariable &G : M.globals()) {
    if (!G.hasInitializer())
      continue;
    const Constant *First = G.getInitializer();
    if (!First->isNullValue())
      P.add([&G](Candidate &D) {
        D.at(&G)->setInitializer(Constant::getNullValue(G.getValueType()));
      });
    for (size_t N = 0; isa<ConstantAggregate>(First) && N < MaxTried; ++N)
      P.add([&G, N](Candidate &D) {
        auto Left = static_cast<int64_t>(N);
        D.at(&G)->setInitializer(
            withoutScalar(D.at(&G)->getInitializer(), Left));
      });
    size_t Tried = 0;
    for (const GlobalVariable &Other : M.globals())
      if (&Other != &G && Other.getType() == G.getType() &&
          Other.getValueType() == G.getValueType() && ++Tried <= MaxTried)
        P.add([&G, &Other](Candidate &D) {
          D.at(&G)->replaceAllUsesWith(D.at(&Other));
        });
  }
}

/// Erases \p Roots, and the loads that only they have needed.
static void eraseWithLoads(SmallVector<WeakVH> Roots) {
  while (!Roots.empty()) {
    auto *I = cast_or_null<Instruction>(Roots.pop_back_val());
    if (!I || !I->use_empty())
      continue;
    for (Value *Operand : I->operand_values())
      if (const auto *Source = dyn_cast<Instruction>(Operand);
          Source && !Source->isTerminator() && !Source->isEHPad() &&
          !Source->mayHaveSideEffects())
        Roots.emplace_back(Operand);
    I->eraseFromParent();
  }
}

void proposeStatements(Proposals &P) {
  if (!P.IsWhole || !P.IsEntry)
    return;
  std::vector<const Instruction *> Roots;
  for (const Function &F : *P.F.getParent())
    for (const Instruction &I : instructions(F))
      if (I.use_empty() && !I.isTerminator() && !I.isEHPad())
        Roots.push_back(&I);
  auto Add = [&](ArrayRef<const Instruction *> Bite) {
    P.add([Bite = to_vector(Bite)](Candidate &D) {
      SmallVector<WeakVH> Copies;
      for (const Instruction *I : Bite)
        Copies.emplace_back(D.at(I));
      eraseWithLoads(std::move(Copies));
    });
  };
  // Stores of numbers seldom matter to what becomes of pointers.
  Add(to_vector(make_filter_range(Roots, [](const Instruction *I) {
    return isa<StoreInst>(I) && I->getOperand(0)->getType()->isIntegerTy();
  })));
  for (size_t Size = Roots.size(); Size > 0; Size /= 2)
    for (size_t End = Roots.size(); End > 0; End -= std::min(End, Size))
      Add(ArrayRef(Roots).take_front(End).take_back(Size));
}

void proposeFunctions(Proposals &P) {
  proposeSignature(P);
  for (const Instruction &I : instructions(P.F))
    if (const auto *Call = dyn_cast<CallInst>(&I))
      proposeForCall(*Call, P);
  if (!P.IsWhole)
    return;
  for (const Instruction &I : instructions(P.F))
    if (I.getType()->isPointerTy() && !I.isTerminator() && !I.isEHPad())
      proposeObjectsFor(I, P);
  if (P.IsEntry)
    proposeForGlobals(P);
}

} // namespace ptrfuzz::reduce
