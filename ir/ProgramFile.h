// Reads and writes files of IR.

#ifndef PTRFUZZ_IR_PROGRAMFILE_H
#define PTRFUZZ_IR_PROGRAMFILE_H

#include "ir/Program.h"
#include "support/CommandLine.h"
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
/// A plain word stays, since that is how a program names its shape.
std::string printProgram(llvm::Module &M);

/// The name of a program in a corpus: its SHA-1.
std::string contentName(llvm::StringRef Text);

} // namespace ptrfuzz

#endif
