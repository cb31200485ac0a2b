// What the fuzzers of ptrfuzz's own readers share.

#ifndef PTRFUZZ_TESTS_READERS_READER_H
#define PTRFUZZ_TESTS_READERS_READER_H

#include "oracle/Options.h"
#include "llvm/IR/Module.h"

namespace ptrfuzz {

/// Each fuzzer defines it. Any text may be refused, but none may crash.
void readInput(llvm::StringRef Text);

/// Inputs/programs.ll, which the texts are about.
std::unique_ptr<llvm::Module> samplePrograms(llvm::LLVMContext &Context);

/// Aborts unless \p M is valid IR.
void requireValid(const llvm::Module &M);

/// A few short runs, and no Z3.
inline constexpr OracleOptions Glance = {
    .Inputs = 1, .MaxSteps = 2000, .SolverBudget = 0};

} // namespace ptrfuzz

#endif
