// Csmith as a source of programs.
//
// Csmith and clang take far longer than the oracle, so a run of consecutive
// seeds shares one batch of pieces, and each seed opens one of them up anew.

#ifndef PTRFUZZ_FUZZ_CSMITH_H
#define PTRFUZZ_FUZZ_CSMITH_H

#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace ptrfuzz {

class CsmithSource {
public:
  /// What `gen --shape` calls it.
  static constexpr llvm::StringLiteral Name = "csmith";
  static constexpr uint64_t SeedsPerBatch = 128;

  /// The text of a program, with the guarantees of gen/Generator.h. It depends
  /// only on \p Seed and on the releases of Csmith and LLVM.
  llvm::Expected<std::string> generate(uint64_t Seed);

private:
  llvm::Error cutBatch(uint64_t Number);

  std::optional<uint64_t> Batch;
  std::vector<std::string> Pieces;
};

} // namespace ptrfuzz

#endif
