// What a whole-program analysis is asked, and what it answers. Both are in
// terms of names, which each pointer of a bundle has to itself.

#ifndef PTRFUZZ_SUBJECT_POINTSTO_SETS_H
#define PTRFUZZ_SUBJECT_POINTSTO_SETS_H

#include "subject/Subject.h"
#include "llvm/ADT/StringMap.h"

namespace ptrfuzz {

/// A pointer of a program, and the name that the analysis knows it by.
struct NamedPointer {
  llvm::Value *Itself;
  std::string Name;
  /// Whether it is a global, an alloca or an allocation.
  bool IsObject;
};

/// Gives each pointer of \p Sent a name with a number from \p Next on. The
/// result has the same pointers of \p Own, of which Sent is a copy.
std::vector<NamedPointer> namePointers(llvm::Module &Own, llvm::Module &Sent,
                                       uint64_t &Next);

/// Adds a `main` that calls each of \p Entries, with numbers that nobody knows.
void addMain(llvm::Module &M, llvm::ArrayRef<const llvm::Function *> Entries);

class PointsToSets {
public:
  virtual ~PointsToSets() = default;

  /// Whether it has a claim about what \p Pointer points to.
  virtual bool knows(llvm::StringRef Pointer) const = 0;
  virtual bool mayPointTo(llvm::StringRef Pointer,
                          llvm::StringRef Object) const = 0;
  /// Whether it claims that the two are never equal.
  virtual bool areApart(llvm::StringRef One, llvm::StringRef Other) const = 0;

  /// By the pointer of an indirect call: all that it may call.
  llvm::StringMap<std::vector<std::string>> Callees;
  /// The sets of the simpler analysis that it has started from, if any.
  std::unique_ptr<PointsToSets> FirstStage;
};

/// Writes what \p Sets claim of \p Pointers into A.Result, as markers.
void writeSets(Answer &A, llvm::ArrayRef<NamedPointer> Pointers,
               const PointsToSets &Sets);

} // namespace ptrfuzz

#endif
