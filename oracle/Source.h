// An entry point before any subject has touched it. All answers about it share
// its bytecode, its inputs and its runs on them.

#ifndef PTRFUZZ_ORACLE_SOURCE_H
#define PTRFUZZ_ORACLE_SOURCE_H

#include "oracle/search/Search.h"

namespace ptrfuzz {

class Source {
public:
  explicit Source(const llvm::Function &F) : F(F) {}

  /// Decodes it at the first call. The error names what is not modelled.
  llvm::Error decode() {
    if (!Code && Refusal.empty())
      Refusal = toString(exec::Bytecode::decode(F).moveInto(Code));
    if (Code && !Loops)
      Loops.emplace(llvm::DominatorTree(const_cast<llvm::Function &>(F)));
    return Code ? llvm::Error::success() : llvm::createStringError(Refusal);
  }

  const llvm::Function &F;
  /// These two are set once it has been decoded.
  std::optional<exec::Bytecode> Code;
  std::optional<llvm::LoopInfo> Loops;
  exec::TrialCache Trials;

private:
  std::string Refusal;
};

} // namespace ptrfuzz

#endif
