// Reads where a process died from what LLVM prints then. Only the names that a
// library exports are used, since they are the same with or without debug
// information.

#ifndef PTRFUZZ_SUPPORT_STACK_H
#define PTRFUZZ_SUPPORT_STACK_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace ptrfuzz {

/// Has this process print its stack if it crashes, as `opt` does.
void printStackOnCrash();

/// The innermost few functions of the stack in \p Output, without their
/// parameters, and without those that only report a failure or run a pass.
std::vector<std::string> topFrames(llvm::StringRef Output);

/// ": " and the line of \p Output that says why LLVM gave up, or nothing.
std::string reasonIn(llvm::StringRef Output);

} // namespace ptrfuzz

#endif
