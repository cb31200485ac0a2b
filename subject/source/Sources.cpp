#include "subject/source/Sources.h"
#include "ir/ProgramFile.h"
#include "support/Compilers.h"
#include "llvm/Bitcode/BitcodeReader.h"

using namespace llvm;

namespace ptrfuzz {

Expected<std::unique_ptr<Module>> loadModule(const std::string &Path,
                                             const ClangOptions &Clang,
                                             unsigned MaxFileMegabytes,
                                             LLVMContext &Context) {
  Expected<std::string> Bytes = readFile(Path, MaxFileMegabytes);
  if (!Bytes)
    return Bytes.takeError();
  if (!isSourceFile(Path))
    return parseProgram(*Bytes, Path, Context);
  std::vector<std::string> Flags = Clang.Flags;
  // File names are kept as given only if they share no start with this folder.
  append_values(Flags, "-gline-tables-only", "-fdebug-compilation-dir=.");
  // The caller's own time limit covers clang, which ends with the caller.
  Expected<std::string> Bitcode = compileToIR(Path, Flags, {.Seconds = 0});
  if (!Bitcode)
    return createStringError(Path + ": " + toString(Bitcode.takeError()));
  return parseBitcodeFile({*Bitcode, Path}, Context);
}

} // namespace ptrfuzz
