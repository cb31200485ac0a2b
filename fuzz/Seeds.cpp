#include "fuzz/Seeds.h"
#include "fuzz/Harness.h"
#include "native/Compilers.h"
#include "store/ProgramFile.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

static std::vector<std::string>
programsIn(const std::string &File, unsigned MaxFileMegabytes,
           function_ref<void(Error)> OnBadInput) {
  if (isSourceFile(File)) {
    OnBadInput(createStringError(
        File + ": a seed must be IR; compile it with clang -emit-llvm"));
    return {};
  }
  LLVMContext Context;
  Expected<std::string> Bytes = readFile(File, MaxFileMegabytes);
  Expected<std::unique_ptr<Module>> M =
      Bytes ? parseProgram(*Bytes, File, Context) : Bytes.takeError();
  if (!M) {
    OnBadInput(M.takeError());
    return {};
  }
  std::vector<std::string> Programs;
  for (const Function *F : definedFunctions(**M)) {
    std::unique_ptr<Module> Owner;
    extractProgram(*F, Owner);
    std::string Text = printProgram(*Owner);
    if (Text.size() <= MaxProgramBytes)
      Programs.push_back(std::move(Text));
    else
      OnBadInput(createStringError(
          formatv("{0}: @{1} is larger than the {2} KiB that a seed may have",
                  File, functionName(*F), MaxProgramBytes >> 10)));
  }
  return Programs;
}

Expected<uint64_t> addSeeds(const WorkFolder &Work, ArrayRef<std::string> Paths,
                            unsigned MaxFileMegabytes,
                            function_ref<void(Error)> OnBadInput) {
  uint64_t Count = 0;
  for (const std::string &Path : Paths)
    for (const std::string &File : listProgramFiles(Path, OnBadInput))
      for (const std::string &Text :
           programsIn(File, MaxFileMegabytes, OnBadInput)) {
        if (Error E = Work.addSeed(Text))
          return E;
        ++Count;
      }
  return Count;
}

} // namespace ptrfuzz
