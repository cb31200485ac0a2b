// The functions of <math.h> whose accuracy the language leaves open, and their
// intrinsics. The host's library stands in for the target's.

#ifndef PTRFUZZ_IR_SEMANTICS_MATH_H
#define PTRFUZZ_IR_SEMANTICS_MATH_H

#include "llvm/IR/Function.h"

namespace ptrfuzz {

/// One that takes a single operand ignores the second.
using MathFunction = double (*)(double, double);

/// Null if \p Callee is none of them.
MathFunction mathFunction(const llvm::Function &Callee);

} // namespace ptrfuzz

#endif
