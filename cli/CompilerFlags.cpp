#include "cli/CompilerFlags.h"
#include "cli/Command.h"
#include "subject/source/Database.h"
#include "support/Compilers.h"

using namespace llvm;

namespace ptrfuzz {

Expected<ClangOptions>
readCompilerFlags(const std::optional<std::vector<std::string>> &Flags,
                  ArrayRef<std::string> Files) {
  const std::vector<std::string> Words =
      Flags.value_or(std::vector<std::string>());
  if (any_of(Files, isSourceFile) || any_of(Files, isDatabase)) {
    if (Error E = findClang().takeError())
      return E;
  } else if (!Words.empty()) {
    return createStringError("the words after -- are flags for clang, but "
                             "there is no C or C++ file");
  }
  Expected<ClangOptions> Options = ClangOptions::read(Words);
  if (Options)
    for_each(Options->Warnings, printWarning);
  return Options;
}

} // namespace ptrfuzz
