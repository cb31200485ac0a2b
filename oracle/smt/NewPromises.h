// Promises that the encoder holds no run to. Ignoring one in the original only
// adds executions. Ignoring one that a pass has made would hide its UB.

#ifndef PTRFUZZ_ORACLE_SMT_NEWPROMISES_H
#define PTRFUZZ_ORACLE_SMT_NEWPROMISES_H

#include "oracle/exec/Bytecode.h"

namespace ptrfuzz::smt {

/// Fails with the name of such a promise, if only \p After makes it.
llvm::Error refuseNewPromises(const exec::Bytecode &Before,
                              const exec::Bytecode &After);

/// Whether opaque call \p New makes such a promise and \p Old does not.
bool promisesMore(const llvm::CallBase &New, const llvm::CallBase &Old);

} // namespace ptrfuzz::smt

#endif
