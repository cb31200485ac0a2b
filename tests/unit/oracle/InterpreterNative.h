// Holds the interpreter against the machine that the tests run on.
//
// A program is compiled without optimisation. The pages that the interpreter
// touched are mapped at the witness's addresses, and each opaque call does what
// it did in the interpreter. Then the result and every byte of those pages must
// agree, wherever the interpreter calls them well defined.

#ifndef PTRFUZZ_TESTS_UNIT_ORACLE_INTERPRETERNATIVE_H
#define PTRFUZZ_TESTS_UNIT_ORACLE_INTERPRETERNATIVE_H

#include "ir/Witness.h"
#include "llvm/IR/Module.h"

#include <map>

namespace ptrfuzz::test {

struct NativeTally {
  /// Those that ran natively at least once.
  int64_t Programs = 0;
  int64_t Runs = 0;
  /// For each opcode and intrinsic, the runs in which it gave a defined value
  /// or touched memory.
  std::map<std::string, int64_t> Operations;
  /// Differences and crashes, each with its program.
  std::vector<std::string> Failures;
};

/// Gives \p M the host's triple and data layout.
void targetHost(llvm::Module &M);

/// Compares runs of the one function that \p M defines, on the inputs that the
/// search finds in \p Tries, as \p Adjust leaves them. It may
/// only be called from the body given to tallyInChild.
void compareWithNative(const llvm::Module &M, unsigned Tries,
                       llvm::function_ref<void(Witness &)> Adjust = nullptr);

/// Runs \p Body in a child process, and adds up its comparisons.
NativeTally tallyInChild(llvm::function_ref<void()> Body);

} // namespace ptrfuzz::test

#endif
