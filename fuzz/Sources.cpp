#include "fuzz/Sources.h"
#include "native/Compilers.h"
#include "store/ProgramFile.h"
#include "subject/Stages.h"

using namespace llvm;

namespace ptrfuzz {

Expected<std::unique_ptr<Module>>
compileSource(const std::string &Path, ArrayRef<std::string> ClangFlags,
              unsigned MaxFileMegabytes, LLVMContext &Context) {
  if (Error E = readFile(Path, MaxFileMegabytes).takeError())
    return E;
  std::vector<std::string> Flags = ClangFlags;
  // Unlike -Ofast, the other levels change nothing when they are repeated.
  if (optimizationLevel(ClangFlags) != "O3")
    Flags.push_back("-" + optimizationLevel(ClangFlags).str());
  // File names are kept as given only if they share no start with this folder.
  append_values(Flags, "-gline-tables-only", "-fdebug-compilation-dir=.");
  // The caller's own time limit covers clang, which ends with the caller.
  Expected<std::string> Bitcode = compileToIR(Path, Flags, {.Seconds = 0});
  if (!Bitcode)
    return createStringError(Path + ": " + toString(Bitcode.takeError()));
  return parseProgram(*Bitcode, Path, Context);
}

} // namespace ptrfuzz
