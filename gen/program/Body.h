// Writes one function of a whole program, from its first statement to its last.

#ifndef PTRFUZZ_GEN_PROGRAM_BODY_H
#define PTRFUZZ_GEN_PROGRAM_BODY_H

#include "gen/program/World.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/NoFolder.h"

namespace ptrfuzz::gen {

class Body : llvm::IRBuilder<llvm::NoFolder> {
public:
  /// Makes the function of \p Own. The first of a program is its entry.
  Body(World &W, Routine &Own, bool MayCall);
  void fill();

private:
  struct Pointer {
    llvm::Value *Itself;
    const Layout *Pointee;
    /// Whether it may point into this function's frame.
    bool Local = false;
  };

  // Pointers.cpp

  /// With \p Lasting, it seldom points into this function's frame.
  Pointer pointerTo(const Layout *L, bool Lasting = false);
  std::optional<Pointer> pickPointer(llvm::function_ref<bool(const Pointer &)>);
  std::optional<Pointer> derive(const Layout *L, bool Lasting);
  Pointer keep(Pointer P) { return Scope.emplace_back(P); }
  Pointer newObject(const Layout *L, bool Lasting);
  llvm::Value *allocate(const Layout *L);
  Pointer fromLazyGlobal(const Layout *L);
  void initialize(Pointer Object);
  Pointer memberOf(Pointer Whole, unsigned Index, bool Exact = false);
  Pointer disguise(Pointer P);
  Pointer loadPointer(Pointer Slot);

  // Statements.cpp

  void statements(int64_t Count);
  void statement();
  void storePointer();
  void touch(Pointer P);
  void copy();
  void branch(llvm::Value *Condition, llvm::function_ref<void()> Then);
  void loop();
  llvm::Value *number();
  llvm::Value *condition();
  void count(llvm::Value *Number);

  // Calls.cpp

  void call();
  llvm::CallInst *emitCall(const Signature &Form, llvm::Value *Callee,
                           bool Deeper);
  void callOpaque();
  void finish();
  void promise(llvm::CallInst &Call, const Signature &Form);

  World &W;
  Random &Rng;
  Routine &Own;
  const bool IsEntry;
  const bool MayCall;
  /// The pointers that dominate the cursor.
  std::vector<Pointer> Scope;
  llvm::SmallVector<llvm::Value *> Numbers;
  /// Of all the numbers that it has read.
  llvm::Value *Sum = nullptr;
  /// How deep the program may still recurse.
  llvm::Value *Fuel = nullptr;
  /// Of pointers that are made from others, and of branches and loops.
  unsigned Depth = 0;
  unsigned Nesting = 0;
};

} // namespace ptrfuzz::gen

#endif
