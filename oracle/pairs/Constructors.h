// A pass may run a constructor at compile time, and put what it stored into the
// initializers. No run here starts with the constructors, so the two sides then
// start from different memory.

#ifndef PTRFUZZ_ORACLE_PAIRS_CONSTRUCTORS_H
#define PTRFUZZ_ORACLE_PAIRS_CONSTRUCTORS_H

#include "oracle/exec/Bytecode.h"

namespace ptrfuzz::exec {

/// Whether \p Before uses a variable that one of its module's constructors can
/// reach, and that constructor is none of \p After's.
bool needsDroppedConstructor(const Bytecode &Before, const llvm::Module &After);

} // namespace ptrfuzz::exec

#endif
