// Edits that take instructions away, and change what a function returns.

#include "triage/reduce/Edits.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptrfuzz::reduce {

void liftToParameter(Candidate &D, const Instruction *I, Witness::Data Value) {
  Candidate::erase(D.at(I), D.addParameter(I->getType(), std::move(Value)));
}

/// Makes every return yield \p Result where it can, and zero elsewhere.
static void setResult(Candidate &D, Instruction *Result) {
  DominatorTree Dominators(D.function());
  for (BasicBlock &Block : D.function())
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
      Value *V = Result && !Dominators.dominates(Result, Return)
                     ? Constant::getNullValue(Result->getType())
                     : static_cast<Value *>(Result);
      ReturnInst::Create(Block.getContext(), V, Return->getIterator());
      Return->eraseFromParent();
    }
}

static void proposeForModule(Proposals &P) {
  P.add([](Candidate &D) {
    StripDebugInfo(D.module());
    for (NamedMDNode &Node : make_early_inc_range(D.module().named_metadata()))
      Node.eraseFromParent();
  });
  for (const Function &Other : *P.F.getParent())
    if (&Other != &P.F && !Other.isDeclaration())
      P.add([&Other](Candidate &D) {
        Function *Copy = D.at(&Other);
        Copy->deleteBody();
        Copy->setComdat(nullptr);
        if (Copy->use_empty())
          Copy->eraseFromParent();
      });
}

void proposeRemovals(Proposals &P) {
  if (P.IsEntry)
    proposeForModule(P);
  if (P.IsEntry && !P.F.getReturnType()->isVoidTy())
    P.add([](Candidate &D) { setResult(D, nullptr); });

  std::vector<const Instruction *> Roots;
  for (const Instruction &I : instructions(P.F))
    if (!I.isTerminator() && !I.isEHPad() &&
        (I.use_empty() || (I.mayReadOrWriteMemory() && P.valueOf(&I))))
      Roots.push_back(&I);
  std::ranges::reverse(Roots);
  // A large program loses most of its code in a few large bites.
  for (size_t Size = Roots.size() / 2; Size > 0;
       Size = Size < 8 ? Size > 1 : Size / 2)
    for (size_t First = 0; First < Roots.size(); First += Size)
      P.add([&P, Bite = to_vector(ArrayRef(Roots).drop_front(First).take_front(
                     Size))](Candidate &D) {
        for (const Instruction *I : Bite)
          if (I->use_empty())
            Candidate::erase(D.at(I));
          else
            liftToParameter(D, I, *P.valueOf(I));
      });
  if (Roots.size() == 1 && Roots[0]->use_empty())
    P.add([Only = Roots[0]](Candidate &D) { Candidate::erase(D.at(Only)); });

  // A wrong value shows most directly as the result.
  for (const Instruction &I : instructions(P.F))
    if (P.IsEntry && I.mayReadFromMemory() && P.valueOf(&I) &&
        !I.isTerminator()) {
      P.add([&I](Candidate &D) { setResult(D, D.at(&I)); });
      // These two also make a value matter.
      P.add([&I](Candidate &D) {
        setResult(D, D.at(&I));
        D.at(&I)->setMetadata(LLVMContext::MD_noundef, nullptr);
        for (Instruction &Other :
             make_early_inc_range(instructions(D.function())))
          if (isa<AssumeInst>(Other))
            Candidate::erase(&Other);
      });
      for (const User *U : I.users())
        if (const auto *Store = dyn_cast<StoreInst>(U))
          P.add([&I, Store](Candidate &D) {
            setResult(D, D.at(&I));
            Candidate::erase(D.at(Store));
          });
    }
}

} // namespace ptrfuzz::reduce
