// Turns a program into a module that a driver can be linked with, and that can
// run nothing but its own instructions and the driver's stubs.

#ifndef PTRFUZZ_REPLAY_LINKABLE_H
#define PTRFUZZ_REPLAY_LINKABLE_H

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ptrfuzz::replay {

struct Linkable {
  /// A copy of the program's module, in which every name has the prefix.
  std::unique_ptr<llvm::Module> Copy;
  /// From the name by which a witness knows a global to its symbol.
  llvm::StringMap<std::string> Symbols;
  /// If C cannot call the program: a `void (ptr)` that does. It takes the
  /// arguments from an array, each scalar as 64-bit words with the lowest
  /// first, and leaves the result at the array's start in the same form.
  std::string Adapter;
  /// From the symbol of a callee whose convention C lacks to that of its stub.
  /// The module defines the first, which calls the second as C does.
  llvm::StringMap<std::string> Thunks;

  /// The error names what is refused. \p Prefix starts a C identifier.
  static llvm::Expected<Linkable> of(const llvm::Function &F,
                                     llvm::StringRef Prefix = "ir_");
};

/// For `malloc` and the like: the driver's own function that \p F stands for.
llvm::StringRef libraryNameOf(const llvm::Function &F);

} // namespace ptrfuzz::replay

#endif
