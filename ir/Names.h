// Puts IR and witnesses into words for a finding.

#ifndef PTRFUZZ_IR_NAMES_H
#define PTRFUZZ_IR_NAMES_H

#include "ir/Witness.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instruction.h"

namespace ptrfuzz {

/// "%p", "@g" or "4".
std::string nameOf(const llvm::Value &V);

/// The instruction as it is printed, in backquotes and without its metadata.
std::string quote(const llvm::Instruction &I);

/// "file:line:column", or nothing without debug information.
std::string locationOf(const llvm::Instruction &I);

/// The instructions of \p F that may touch memory, but for markers. A program
/// has the same ones with markers as without.
std::vector<const llvm::Instruction *> accessSites(const llvm::Function &F);

/// An execution of \p Site that touches \p Size bytes.
Fault faultAt(const llvm::Instruction &Site, uint64_t Address, uint64_t Size);

/// The instructions of \p F that \p Faults name. None if any is not there.
std::vector<const llvm::Instruction *> sitesOf(llvm::ArrayRef<Fault> Faults,
                                               const llvm::Function &F);

std::string hex(uint64_t N);

/// "[0x10, 0x14)".
std::string describeRange(uint64_t Low, uint64_t High);

/// A scalar of type \p T. A pointer is also given as an offset into its object.
std::string describe(const Witness::Datum &D, const llvm::Type *T,
                     const Witness &W);

/// A value of type \p T, which may be null if it is not known.
std::string describe(const Witness::Data &D, llvm::Type *T, const Witness &W);

/// The witness as an input to \p F, a line for each part.
std::vector<std::string> describe(const Witness &W, const llvm::Function &F);

} // namespace ptrfuzz

#endif
