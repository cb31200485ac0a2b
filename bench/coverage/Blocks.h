// Finds the machine code of LLVM's source files in the libLLVM that is loaded.
//
// That library is stripped. But the static libraries beside it hold the same
// object files, with their symbols and mostly with line tables. So a function
// is found by its bytes, apart from those that the linker fills in.

#ifndef PTRFUZZ_BENCH_COVERAGE_BLOCKS_H
#define PTRFUZZ_BENCH_COVERAGE_BLOCKS_H

#include "llvm/Support/Error.h"

#include <vector>

namespace ptrfuzz {

/// A basic block of machine code.
struct CodeBlock {
  uint8_t *Start = nullptr;
  /// 0 if it is not known, or if the code was inlined from a header.
  unsigned Line = 0;
};

struct CodeFunction {
  std::string Symbol;
  std::vector<CodeBlock> Blocks;
};

/// The functions that \p File defines, such as "GVN.cpp" of the \p Library
/// "ScalarOpts". Templates and inline functions of headers are left out, as is
/// what the linker dropped. It works on x86-64 only.
llvm::Expected<std::vector<CodeFunction>>
findCode(llvm::StringRef Library, llvm::StringRef File, bool WithLines);

} // namespace ptrfuzz

#endif
