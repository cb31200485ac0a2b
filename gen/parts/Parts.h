// The parts from which shapes and mutations are built. Each adds instructions
// at the builder's cursor, asks the policy at every choice, and leaves the
// cursor behind what it added.

#ifndef PTRFUZZ_GEN_PARTS_PARTS_H
#define PTRFUZZ_GEN_PARTS_PARTS_H

#include "gen/parts/Builder.h"

namespace ptrfuzz::gen {

using Action = llvm::function_ref<void()>;

// Target.cpp

/// Sets the module's triple and data layout, and the builder's pointer type.
void chooseTarget(Builder &B);
/// Moves a function that is still empty to the target \p Name.
void retarget(Builder &B, llvm::StringRef Name, unsigned AddressSpace = 0);
/// The same for a target with wide vectors, whose features the function gets.
/// Returns whether its vectors are scalable.
bool chooseVectorTarget(Builder &B);

// Data.cpp

/// Whether values of \p Ty can be made and converted: an integer, a float, a
/// pointer, or a fixed vector of the first two.
bool isDataType(llvm::Type *Ty);
llvm::Type *anyType(Builder &B);
llvm::IntegerType *narrowType(Builder &B);
/// \p Value, wrapped to the width of \p Ty.
llvm::ConstantInt *integer(llvm::Type *Ty, int64_t Value);
/// Near 0, but not 0.
llvm::ConstantInt *smallConstant(Builder &B, llvm::Type *Ty);
/// A value at which sums or scaled values wrap, mostly near a power of two.
llvm::ConstantInt *extremeConstant(Builder &B, llvm::Type *Ty);
/// Keeps what bits it can of \p V. \p Ty is no pointer, unless V's type is Ty.
llvm::Value *convert(Builder &B, llvm::Value *V, llvm::Type *Ty);
bool isUnusedRead(llvm::Value *V);
/// A value to store, made from an unused load if there is one.
llvm::Value *data(Builder &B, llvm::Type *Ty);
/// Stores \p V through a parameter of its own.
void output(Builder &B, llvm::Value *V);
/// Makes each unused load count towards the function's result.
void observeLoads(Builder &B);

// Index.cpp

/// Gives arithmetic or a GEP the no-wrap flags of the policy's choice.
llvm::Value *withFlags(Builder &B, llvm::Value *V);
/// Adds to, scales or scrambles the integer \p V, or leaves it as it is.
llvm::Value *arithmetic(Builder &B, llvm::Value *V);
/// What an index starts from: the counter in a loop, else an unknown.
llvm::Value *indexSeed(Builder &B);
/// The same in every iteration.
llvm::Value *uniformIndex(Builder &B, llvm::Type *Ty);
/// Extends or truncates the integer \p V to \p Ty.
llvm::Value *resize(Builder &B, llvm::Value *V, llvm::Type *Ty);
/// A seed and arithmetic on it, in the index type.
llvm::Value *index(Builder &B);

// Address.cpp

/// A GEP whose first index is one integer, which may then be any value.
bool isIndexedGEP(const llvm::Instruction &I);
/// A pointer to an object: the same in every iteration of the innermost loop.
llvm::Value *base(Builder &B);
/// A new object on the stack, which is not initialised.
llvm::AllocaInst *stackObject(Builder &B, llvm::Type *Ty,
                              const llvm::Twine &Name);
/// The address of element \p Index from \p Base.
llvm::Value *element(Builder &B, llvm::Value *Base, llvm::Value *Index);
/// \p Ptr plus some bytes, with the flags of the policy's choice.
llvm::Value *plusBytes(Builder &B, llvm::Value *Ptr, llvm::Value *Bytes,
                       const llvm::Twine &Name = "p");
/// An address of its own; in a loop, mostly a strided one.
llvm::Value *freshAddress(Builder &B);
/// The available pointer of some load or store, or null.
llvm::Value *usedAddress(Builder &B);
/// An address at a short or unknown distance from \p Ptr.
llvm::Value *neighbour(Builder &B, llvm::Value *Ptr);
/// \p Ptr in other words: equal to it, unless something wraps.
llvm::Value *respell(Builder &B, llvm::Value *Ptr);
/// A fresh address, a used one, or a neighbour of that.
llvm::Value *address(Builder &B);

// Condition.cpp

llvm::Value *condition(Builder &B);
llvm::Value *compare(Builder &B, llvm::Value *Left, llvm::Value *Right);
/// A test of a loaded value, which no analysis can predict.
llvm::Value *loadedCondition(Builder &B);
/// Whether the index of \p Ptr is in range. Any condition if it has none.
llvm::Value *rangeTest(Builder &B, llvm::Value *Ptr);

/// Emits \p Body where two values have compared equal, after a use of one in
/// place of the other. One is \p Ptr, lies near it, or is loaded from it.
void underEquality(Builder &B, llvm::Value *Ptr, Action Body);

// Branch.cpp

/// Adds two or three paths that meet again at the cursor. Returns the last
/// instruction of each; a path that has no block of its own comes last.
llvm::SmallVector<llvm::Instruction *> branch(Builder &B);
/// Emits \p Body so that it runs only under \p Condition.
void guard(Builder &B, llvm::Value *Condition, Action Body);
/// Emits \p Body, under a condition if the policy wants a guard.
void maybeGuard(Builder &B, Action Body);
/// Lets \p I run only under \p Condition. Its users otherwise get zero.
void guardInstruction(Builder &B, llvm::Instruction &I, llvm::Value *Condition);
/// Under \p Condition, the function runs \p Body and returns.
void sideExit(Builder &B, llvm::Value *Condition, Action Body);

// Fork.cpp

/// Makes arm number N of a fork. All arms have one type.
using ArmMaker = llvm::function_ref<llvm::Value *(unsigned N)>;
/// A select or phi of two or more arms.
llvm::Value *fork(Builder &B, ArmMaker Arm);
bool isFork(const llvm::Value *V);
/// A fork on the same condition as \p Fork, with its arms exchanged.
llvm::Instruction *mirror(llvm::Instruction &Fork);
/// The mirror image of an earlier fork of pointers, or null.
llvm::Value *mirroredFork(Builder &B);
/// An alternative to the pointer or integer \p V that lies far away or is
/// poison, so that a run without UB does not take it.
llvm::Value *idleArm(Builder &B, llvm::Value *V);
/// An address with a fork of bases, of offsets or of whole addresses.
llvm::Value *forkedAddress(Builder &B);

// Loop.cpp

/// Emits \p Body in a counted loop. \p Prefix starts the names of its parts.
void countedLoop(Builder &B, Action Body, llvm::StringRef Prefix = "");
/// Emits \p Body in each of two loops over one range, with \p Between between.
void twinLoops(Builder &B, Action Body, Action Between);
/// The first integer of \p L that changes by a fixed step, or null. L may be
/// null.
llvm::PHINode *counterOf(const llvm::Loop *L);
/// Whether \p I is a loop's counter, its increment, or part of its exit test.
bool controlsLoop(Builder &B, llvm::Instruction &I);
/// A header phi that starts as the invariant \p First. \p Next is called in the
/// latch. Just First if the cursor is in no loop with one latch.
llvm::Value *carry(Builder &B, llvm::Value *First, const llvm::Twine &Name,
                   llvm::function_ref<llvm::Value *(llvm::Value *)> Next);
/// A dependence of unknown distance, after which LoopAccessAnalysis starts
/// again and relies on run-time checks alone.
void copyAtUnknownDistance(Builder &B);
/// Sums what it loads, and stores each partial sum at one address.
void reduction(Builder &B);
/// Lets the loop around the cursor end early, depending on data.
void dataExit(Builder &B);
void addLoopHint(const llvm::Loop &L, llvm::StringRef Name,
                 llvm::Constant *Setting);
/// Asks the vectorizer for a width and an interleave count.
void addLoopHints(Builder &B, const llvm::Loop &L);

// Access.cpp

/// A load or store of a data type.
bool isAccess(const llvm::Instruction &I);
/// Moves just before or after some access, which is where new ones matter.
void moveNearAccess(Builder &B);
/// The element type, or now and then another.
llvm::Type *accessType(Builder &B);
llvm::LoadInst *load(Builder &B, llvm::Value *Ptr, llvm::Type *Ty);
llvm::StoreInst *store(Builder &B, llvm::Value *Ptr, llvm::Type *Ty);
llvm::StoreInst *storeValue(Builder &B, llvm::Value *Ptr, llvm::Value *V);
/// Reads or writes at \p Ptr in any way: plain, atomic, masked or by memory
/// intrinsic.
void access(Builder &B, llvm::Value *Ptr, bool Write);
/// Loads from each stack object that a loop stores to. Nothing else would see
/// what a pass does to those stores.
void readBackLocals(Builder &B);

// Call.cpp

/// Calls an opaque function that may not return, or that may \p UseMemory.
void opaqueCall(Builder &B, bool UseMemory);

/// Calls an opaque function that \p Writes or only reads the \p Size bytes at
/// \p Ptr, and keeps no copy of the pointer.
void bufferCall(Builder &B, llvm::Value *Ptr, uint64_t Size, bool Writes);
/// The number that an opaque function makes of what it reads at \p Ptr.
llvm::Value *readByCall(Builder &B, llvm::Value *Ptr);
/// The result of a call that is known to return \p Ptr.
llvm::Value *handBack(Builder &B, llvm::Value *Ptr);
/// A new object from `malloc` or `calloc`, which is initialised.
llvm::Value *heapObject(Builder &B, uint64_t Elements);
void freeObject(Builder &B, llvm::Value *Object);

// Decoy.cpp

/// Computes \p Ptr again with stronger flags, and never accesses it here.
void twin(Builder &B, llvm::Value *Ptr);
/// A wider or tagged access of \p Ptr on a path that need not be taken.
void idleAccess(Builder &B, llvm::Value *Ptr);
/// Loads \p Ptr on both sides of a branch.
void siblingLoads(Builder &B, llvm::Value *Ptr);
/// Accesses the address of \p Load on paths into the merge above it, which
/// makes the load partly or fully redundant. \p Then follows each such access.
bool anticipate(Builder &B, llvm::LoadInst &Load, Action Then);
/// Likewise computes \p Result on those paths, with the reads that go into it.
/// Returns what the path that was taken has computed, or zero.
llvm::Value *anticipateResult(Builder &B, llvm::Instruction &Result,
                              Action Then);
/// The decoys, calls and assumptions that the policy wants here, if any.
void extras(Builder &B);

// Promise.cpp

/// Gives \p Access the TBAA tag number \p N.
void tagType(llvm::Instruction &Access, unsigned N);
/// Says by metadata what \p Load yields.
void addLoadFact(Builder &B, llvm::LoadInst &Load);
void assume(Builder &B);
/// Adds the attributes and metadata that the policy wants, all over the
/// function. Returns whether there were any.
bool addPromises(Builder &B);

} // namespace ptrfuzz::gen

#endif
