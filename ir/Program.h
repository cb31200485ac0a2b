// A program: a module, and the functions by which the world enters it.

#ifndef PTRFUZZ_IR_PROGRAM_H
#define PTRFUZZ_IR_PROGRAM_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace ptrfuzz {

struct Program {
  /// Null if the module is someone else's.
  std::unique_ptr<llvm::Module> Owner;
  /// They lie in one module. Each is run and judged by itself.
  std::vector<const llvm::Function *> Entries;

  /// \p M, with each function that it defines for an entry point.
  static Program whole(std::unique_ptr<llvm::Module> M);

  /// \p M, with its mainEntry() alone.
  static Program entered(std::unique_ptr<llvm::Module> M);

  /// A copy of \p Entry and of what it needs, in a module of its own. The
  /// nearest other functions keep their bodies, up to \p Budget instructions in
  /// all. The rest are declared.
  static Program slice(const llvm::Function &Entry, unsigned Budget = UINT_MAX);

  /// A copy of all of \p Entry's module.
  static Program copy(const llvm::Function &Entry);

  /// The same for a subject that looks across functions. It is a slice if the
  /// module is too large to be copied for each of its functions.
  static Program inContext(const llvm::Function &Entry,
                           unsigned Budget = UINT_MAX);

  /// The module of \p Entry, which must outlive the result.
  static Program borrow(const llvm::Function &Entry) {
    return {nullptr, {&Entry}};
  }

  const llvm::Function &entry() const {
    assert(Entries.size() == 1 && "which one?");
    return *Entries.front();
  }
};

std::vector<const llvm::Function *> definedFunctions(const llvm::Module &M);

/// Those that other modules can call, and those that nothing here uses.
std::vector<const llvm::Function *> entryPoints(const llvm::Module &M);

/// The first of them that nothing else uses, or else the first. Null if \p M
/// defines no function.
const llvm::Function *mainEntry(const llvm::Module &M);

/// \p F, and then the definitions that it mentions, directly or not.
std::vector<const llvm::Function *> reachedFrom(const llvm::Function &F);

/// \p Roots, and the globals and expressions that their bodies and initializers
/// mention, directly or through one another.
llvm::SetVector<const llvm::Constant *>
constantsReachedFrom(llvm::ArrayRef<const llvm::Constant *> Roots);

/// The name of \p F without its '@', or its number, as valid UTF-8.
std::string functionName(const llvm::Function &F);

/// The function that \p M defines under that functionName(), or null.
const llvm::Function *findFunction(const llvm::Module &M, llvm::StringRef Name);

/// Copies \p F, with the globals and functions that it needs, into a module of
/// its own: the program that subjects should be given. The cost follows the
/// size of the result, not of F's module.
llvm::Function &
extractProgram(const llvm::Function &F, std::unique_ptr<llvm::Module> &Owner,
               llvm::ArrayRef<const llvm::GlobalValue *> Also = {},
               unsigned Budget = UINT_MAX);

} // namespace ptrfuzz

#endif
