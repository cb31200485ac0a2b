// Reads and writes files of IR.

#ifndef PTRFUZZ_STORE_PROGRAMFILE_H
#define PTRFUZZ_STORE_PROGRAMFILE_H

#include "native/CommandLine.h"
#include "llvm/IR/Module.h"

namespace ptrfuzz {

inline constexpr unsigned DefaultMaxFileMegabytes = 64;

Flag maxFileSizeFlag(unsigned &Megabytes);

/// "-" is standard input.
llvm::Expected<std::string>
readFile(const std::string &Path,
         unsigned MaxMegabytes = DefaultMaxFileMegabytes);

/// Parses and verifies text or bitcode that defines at least one function.
/// Errors start with \p Name and, for text, the line.
llvm::Expected<std::unique_ptr<llvm::Module>>
parseProgram(const std::string &Bytes, llvm::StringRef Name,
             llvm::LLVMContext &Context);

/// The text of \p M, without the lines that say which file it came from.
/// The name of its shape stays.
std::string printProgram(llvm::Module &M);

/// The name of a program in a corpus: its SHA-1.
std::string contentName(llvm::StringRef Text);

std::vector<const llvm::Function *> definedFunctions(const llvm::Module &M);

/// The name of \p F without its '@', or its number, as valid UTF-8.
std::string functionName(const llvm::Function &F);

} // namespace ptrfuzz

#endif
