// What differs between the releases of LLVM whose `opt` can be tested.

#ifndef PTRFUZZ_SUBJECT_OPT_RELEASE_H
#define PTRFUZZ_SUBJECT_OPT_RELEASE_H

#include "subject/Subject.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ptrfuzz {

inline constexpr unsigned OldestRelease = 15;

/// Drops the flags, attributes and metadata that \p Release does not know, so
/// that the program means to it what it means to the oracle.
Dropped bringDown(llvm::Module &M, unsigned Release);

/// The text in which \p Release reads \p M, which has been brought down. The
/// error names what it cannot be given at all.
llvm::Expected<std::string> printFor(const llvm::Module &M, unsigned Release);

/// Reads what \p Release printed. The error quotes the line at fault. The
/// module has not been verified.
llvm::Expected<std::unique_ptr<llvm::Module>>
parseFrom(llvm::StringRef Text, unsigned Release, llvm::LLVMContext &Context);

/// \p Pipeline as \p Release should be given it.
std::string pipelineFor(llvm::StringRef Pipeline, unsigned Release);

} // namespace ptrfuzz

#endif
