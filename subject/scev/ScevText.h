// Parses SCEV expressions and predicates as LLVM prints them.
//
// The result is a plain tree: the linked ScalarEvolution would simplify it by
// its own lights. A constant takes its width from what
// surrounds it.

#ifndef PTRFUZZ_SUBJECT_SCEV_SCEVTEXT_H
#define PTRFUZZ_SUBJECT_SCEV_SCEVTEXT_H

#include "subject/scev/ScevWriter.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Support/Error.h"

namespace ptrfuzz {

struct ScevTree {
  llvm::SCEVTypes Kind = llvm::scConstant;
  /// Null while the tree has only constants without a width.
  llvm::Type *Ty = nullptr;
  /// Of a constant, signed.
  llvm::APInt Number = llvm::APInt();
  /// Of an unknown.
  llvm::Value *Leaf = nullptr;
  /// Of a recurrence.
  const llvm::Loop *Of = nullptr;
  std::vector<ScevTree> Operands;
  /// As they are printed: `nw` only where it stands alone.
  llvm::SCEV::NoWrapFlags Flags = llvm::SCEV::FlagAnyWrap;
  /// Its part of what was parsed.
  llvm::StringRef Text;

  /// Gives the tree that type. False if it cannot have it.
  bool settle(llvm::Type *Wanted, const llvm::DataLayout &Layout);
  /// The tree must have been settled.
  llvm::Value *write(ScevBuilder &Out) const;
  /// The same, with its operands written already.
  llvm::Value *combine(llvm::ArrayRef<llvm::Value *> Written,
                       ScevBuilder &Out) const;
  /// The values of the program that it has.
  void addLeaves(llvm::SmallVectorImpl<llvm::Value *> &Leaves) const;
  /// A bit for each kind of node.
  uint64_t kinds() const;
};

struct ScevCondition {
  /// If it has flags, Left is an affine recurrence, which may lack a type.
  /// Otherwise it compares two settled trees.
  llvm::SCEVWrapPredicate::IncrementWrapFlags Flags =
      llvm::SCEVWrapPredicate::IncrementAnyWrap;
  llvm::CmpInst::Predicate Comparison = llvm::CmpInst::ICMP_EQ;
  ScevTree Left, Right;
};

/// What the names in a text refer to. Errors quote the text.
struct ScevScope {
  static constexpr unsigned MaxDepth = 200;

  /// A tree that has a type comes settled.
  llvm::Expected<ScevTree> parse(llvm::StringRef Text) const;
  llvm::Expected<ScevCondition> parseCondition(llvm::StringRef Text) const;
  /// Takes a leading `%name` or `@name` off \p Text. Null if there is none
  /// such.
  llvm::Value *takeValue(llvm::StringRef &Text) const;

  const llvm::Function &F;
  const llvm::LoopInfo &Loops;
  /// The type of `null`, which is printed without one. Null if it is in doubt.
  llvm::PointerType *NullType = nullptr;
};

/// The error for text that cannot be read.
llvm::Error unreadable(llvm::StringRef Text);

} // namespace ptrfuzz

#endif
