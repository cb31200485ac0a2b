// Writes a small program in C, with the same accesses and the same types.

#ifndef PTRFUZZ_TRIAGE_CONFIRM_CSOURCE_H
#define PTRFUZZ_TRIAGE_CONFIRM_CSOURCE_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ptrfuzz {

/// The error names what has no plain form in C. Flags and attributes are lost,
/// so the caller must check that the result still shows what it should.
llvm::Expected<std::string> writeInC(const llvm::Module &M);

/// The name that a global has there, unless that is taken or reserved.
std::string identifierOf(const llvm::Value &V);

} // namespace ptrfuzz

#endif
