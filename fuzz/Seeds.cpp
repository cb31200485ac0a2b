#include "fuzz/Seeds.h"
#include "fuzz/Harness.h"
#include "fuzz/Sources.h"
#include "native/Chores.h"
#include "native/Compilers.h"
#include "store/ProgramFile.h"
#include "store/ProgramFolder.h"
#include "subject/Stages.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr StringLiteral Builtin[] = {
#include "corpus.inc"
};

static Expected<std::unique_ptr<Module>> load(const std::string &File,
                                              const SeedRequest &Request,
                                              LLVMContext &Context) {
  if (isSourceFile(File))
    return compileSource(File, Request.Clang, Request.MaxFileMegabytes,
                         Context);
  Expected<std::string> Bytes = readFile(File, Request.MaxFileMegabytes);
  return Bytes ? parseProgram(*Bytes, File, Context) : Bytes.takeError();
}

/// A list of objects, each with a "program" or a "problem".
static json::Array programsIn(const std::string &File,
                              const SeedRequest &Request) {
  json::Array Items;
  auto Skip = [&](const Twine &Problem) {
    Items.push_back(json::Object{{"problem", json::fixUTF8(Problem.str())}});
  };
  LLVMContext Context;
  std::unique_ptr<Module> M;
  if (Error E = load(File, Request, Context).moveInto(M)) {
    Skip(toString(std::move(E)));
    return Items;
  }

  std::vector<const Function *> Functions;
  std::vector<StagedProgram> Staged;
  if (isSourceFile(File)) {
    StripDebugInfo(*M);
    Staged = stagePrograms(*M, Request.Clang, Request.Subjects);
    for (const StagedProgram &Each : Staged)
      Functions.push_back(Each.Program);
  } else {
    Functions = definedFunctions(*M);
  }
  if (Functions.empty())
    Skip(File + ": clang emits no function for it");
  for (const Function *F : Functions) {
    std::unique_ptr<Module> Owner;
    extractProgram(*F, Owner);
    std::string Text = printProgram(*Owner);
    if (Text.size() <= MaxProgramBytes)
      Items.push_back(json::Object{{"program", json::fixUTF8(Text)}});
    else
      Skip(formatv("{0}: @{1} is larger than the {2} KiB that a seed may have",
                   File, functionName(*F), MaxProgramBytes >> 10));
  }
  return Items;
}

std::vector<std::string>
listSeedFiles(ArrayRef<std::string> Paths, function_ref<void(Error)> OnBadInput,
              function_ref<void(StringRef)> OnLeftOut) {
  std::vector<std::string> Files;
  for (const std::string &Path : Paths)
    append_range(Files, Path == BuiltinSeeds
                            ? std::vector{Path}
                            : listProgramFiles(Path, OnBadInput, OnLeftOut));
  return Files;
}

Expected<SeedCounts> addSeeds(const WorkFolder &Work,
                              const SeedRequest &Request,
                              function_ref<void(Error)> OnBadInput) {
  std::vector<std::string> Files = Request.Files;
  llvm::erase(Files, BuiltinSeeds);

  SeedCounts Counts;
  Error Failure = Error::success();
  auto Add = [&](StringRef Text) {
    bool Known = Work.inCorpus(Text);
    ++(Known ? Counts.Known : Counts.Added);
    if ((!Known || Request.Again) && !Failure)
      Failure = Work.addSeed(Text);
  };
  if (is_contained(Request.Files, BuiltinSeeds))
    for_each(Builtin, Add);
  auto Do = [&](size_t I) -> json::Value {
    return programsIn(Files[I], Request);
  };
  auto OnResult = [&](size_t, const json::Value &Items) {
    for (const json::Value &Item : *Items.getAsArray()) {
      const json::Object &Entry = *Item.getAsObject();
      std::optional<StringRef> Text = Entry.getString("program");
      if (Text)
        Add(*Text);
      else
        OnBadInput(createStringError(Entry.getString("problem").value_or("")));
    }
  };
  auto OnDeath = [&](size_t I, const Ending &End) {
    OnBadInput(createStringError(Files[I] + ": cannot be read: LLVM " +
                                 describe(End)));
  };
  Error Started =
      Chores{Files.size(), Request.Allowed, Do, OnResult, OnDeath}.run();
  if (Error E = joinErrors(std::move(Started), std::move(Failure)))
    return E;
  return Counts;
}

} // namespace ptrfuzz
