// A cursor in a function, and what the parts need to know there.
//
// The control flow is complete at all times, and everything is read from the IR
// itself: the values in scope, the loop around the cursor, its counter. So a
// part cannot tell a new program from someone else's, and shapes and mutations
// share all parts.

#ifndef PTRFUZZ_GEN_PARTS_BUILDER_H
#define PTRFUZZ_GEN_PARTS_BUILDER_H

#include "gen/parts/Policy.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/NoFolder.h"

namespace ptrfuzz::gen {

using ValueFilter = llvm::function_ref<bool(llvm::Value *)>;
using InstructionFilter = llvm::function_ref<bool(llvm::Instruction &)>;

class Builder : public llvm::IRBuilder<llvm::NoFolder> {
public:
  /// Starts \p M's function, empty, for a target and an element type of the
  /// policy's choice.
  Builder(llvm::Module &M, Random &Rng, const Favourites &Liked, Focus Aim,
          llvm::ArrayRef<Bias> Biases = {});
  /// Goes on with \p F, which has no unreachable block.
  Builder(llvm::Function &F, Random &Rng);

  Random &Rng;
  Policy Weights;
  /// The type of all pointers that parts make and pick.
  llvm::PointerType *PtrTy = nullptr;
  /// The type that most accesses have.
  llvm::Type *ElementTy = nullptr;

  /// If set, innermost loops that count in its type count up to it.
  llvm::Value *Bound = nullptr;

  /// The instructions that are mostly picked, if any of them will do.
  llvm::SmallPtrSet<const llvm::Instruction *, 32> Nearby;

  /// Whether to use \p I this time.
  bool wants(Ingredient I) { return Rng.percent(Weights.rate(I)); }

  llvm::Function &function() const { return *F; }
  llvm::Module &module() const { return *F->getParent(); }
  const llvm::DataLayout &layout() const { return F->getDataLayout(); }
  llvm::IntegerType *indexType() const;

  /// New instructions go before the cursor.
  llvm::Instruction *cursor() const { return &*GetInsertPoint(); }
  void moveTo(llvm::Instruction *I) { SetInsertPoint(I); }
  /// Moves to any place in the function.
  void moveAnywhere();
  /// Calls \p Emit with the cursor at \p I, and comes back.
  template <typename Fn> auto at(llvm::Instruction *I, Fn Emit) {
    const llvm::scope_exit Restore([this, Old = cursor()] { moveTo(Old); });
    moveTo(I);
    return Emit();
  }
  /// Calls \p Emit in front of the innermost loop, or here if there is none.
  template <typename Fn> auto beforeLoop(Fn Emit) {
    return at(loopEntry(), Emit);
  }

  /// Calls \p Emit with some ingredients turned off.
  template <typename Fn> auto without(llvm::ArrayRef<Ingredient> Off, Fn Emit) {
    const llvm::scope_exit Restore([this, Old = Weights] { Weights = Old; });
    for (const Ingredient I : Off)
      Weights.setRate(I, 0);
    return Emit();
  }

  /// Starts a new block at the cursor. Returns the branch to it.
  llvm::Instruction *split(const llvm::Twine &Name);
  /// To be called after adding or removing an edge.
  void edgesChanged() { Analysed = false; }
  /// Valid until the edges change.
  const llvm::DominatorTree &dominators();
  /// The innermost loop around the cursor, or null. Valid until the edges
  /// change.
  llvm::Loop *loop();
  bool isAvailable(llvm::Value *V);

  /// These give null if nothing passes the filter.
  llvm::Value *pickAvailable(ValueFilter Accept);
  llvm::Instruction *pickInstruction(InstructionFilter Accept);
  /// One of \p Found, or null. \p Holder gives the instruction that has it.
  template <typename T, typename Fn>
  T *pickNearby(llvm::SmallVectorImpl<T *> &Found, Fn Holder) {
    auto IsFar = [&](T *Each) { return !Nearby.contains(Holder(Each)); };
    if (!llvm::all_of(Found, IsFar) && !Rng.oneIn(8))
      llvm::erase_if(Found, IsFar);
    return Found.empty() ? nullptr : Rng.pick(Found);
  }

  /// The parameters so far. New ones have no parent until finish().
  llvm::ArrayRef<llvm::Argument *> parameters() const { return Parameters; }
  llvm::Argument *addParameter(llvm::Type *Ty, const llvm::Twine &Name);
  /// Often an existing parameter of that name, else a new one.
  llvm::Argument *parameter(llvm::Type *Ty, llvm::StringRef Name);
  void addAttribute(llvm::Argument *Parameter, llvm::Attribute A);
  void dropAttributes(llvm::Argument *Parameter);

  /// Removes dead code, and gives the function the signature that its body now
  /// has. The builder is of no use afterwards.
  llvm::Function &finish();

private:
  llvm::Instruction *loopEntry();

  llvm::Function *F = nullptr;
  llvm::SmallVector<llvm::Argument *> Parameters;
  llvm::SmallVector<llvm::AttributeSet> Attributes;
  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  bool Analysed = false;
};

/// Whether an instruction may be put in front of \p I.
inline bool canInsertBefore(const llvm::Instruction &I) {
  return !llvm::isa<llvm::PHINode>(I) && !I.isEHPad();
}

} // namespace ptrfuzz::gen

#endif
