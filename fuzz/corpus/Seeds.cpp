#include "fuzz/corpus/Seeds.h"
#include "engine/Phase.h"
#include "fuzz/Harness.h"
#include "gen/Cut.h"
#include "ir/ProgramFile.h"
#include "ir/ProgramFolder.h"
#include "subject/source/Database.h"
#include "subject/source/Sources.h"
#include "subject/source/Stages.h"
#include "support/Compilers.h"
#include "support/ProcessPool.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr StringLiteral Builtin[] = {
#include "corpus.inc"
};

/// A mutation may fall into any function, so few callees keep their bodies.
static constexpr unsigned CalleeInstructions = 400;

namespace {

struct SeedFile {
  std::vector<std::string> Programs;
  std::vector<std::string> TooLarge;

  auto fields() { return std::tie(Programs, TooLarge); }
};

} // namespace

/// As `opt` does with -mtriple, -data-layout, -mcpu and -mattr.
static Error retarget(Module &M, const TargetOverride &Target) {
  if (!Target.Triple.empty())
    M.setTargetTriple(Triple(Triple::normalize(Target.Triple)));
  std::string Layout =
      Target.Layout.empty() ? M.getDataLayoutStr() : Target.Layout;
  if (Layout.empty() && M.getTargetTriple().getArch() != Triple::UnknownArch)
    Layout = M.getTargetTriple().computeDataLayout();
  Expected<DataLayout> Parsed = DataLayout::parse(Layout);
  if (!Parsed)
    return Parsed.takeError();
  M.setDataLayout(*Parsed);
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (!Target.CPU.empty() && !F.hasFnAttribute("target-cpu"))
      F.addFnAttr("target-cpu", Target.CPU);
    const StringRef Own =
        F.getFnAttribute("target-features").getValueAsString();
    if (!Target.Features.empty())
      F.addFnAttr("target-features",
                  (Own + (Own.empty() ? "" : ",") + Target.Features).str());
  }
  return Error::success();
}

static Expected<SeedFile> programsIn(const std::string &File,
                                     const SeedRequest &Request,
                                     const ClangOptions &Common) {
  Expected<ClangOptions> Clang = Common.forFile(File);
  if (!Clang)
    return Clang.takeError();
  LLVMContext Context;
  std::unique_ptr<Module> M;
  if (Error E = loadModule(File, *Clang, Request.MaxFileMegabytes, Context)
                    .moveInto(M))
    return E;
  if (Error E = retarget(*M, Request.Target))
    return createFileError(File, std::move(E));
  std::vector<const Function *> Functions;
  std::vector<StagedProgram> Staged;
  const bool Whole =
      !Request.Subjects.empty() &&
      all_of(Request.Subjects, [](const std::unique_ptr<Subject> &S) {
        return S->options().isInterprocedural();
      });
  if (isSourceFile(File))
    StripDebugInfo(*M);
  if (Whole) {
    Functions = entriesFor(*M, Request.Subjects[0]->options());
  } else if (isSourceFile(File)) {
    Staged = stagePrograms(*M, *Clang, Request.Subjects);
    for (const StagedProgram &Each : Staged)
      Functions.push_back(&Each.Code.entry());
  } else {
    Functions = definedFunctions(*M);
  }
  if (Functions.empty() && !Common.OwnFlags.contains(File))
    return createStringError(File + ": clang emits no function for it");
  SeedFile Items;
  auto Add = [&](const Program &Seed) {
    std::string Text = printProgram(*Seed.Owner);
    const bool Fits = Text.size() <= MaxProgramBytes;
    if (Fits)
      Items.Programs.push_back(std::move(Text));
    return Fits;
  };
  for (const Function *F : Functions) {
    if (Add(Whole ? Program::inContext(*F)
                  : Program::slice(*F, CalleeInstructions)))
      continue;
    const Program Alone = Program::slice(*F, 0);
    if (Add(Alone))
      continue;
    forEachPiece(*Alone.Owner,
                 [&](const Function &Loop) { Add(Program::slice(Loop, 0)); });
    Items.TooLarge.push_back(
        formatv("{0}: @{1} is larger than the {2} KiB that a seed may have",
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
  auto LeftOut = [&](StringRef What) {
    if (Request.OnLeftOut)
      Request.OnLeftOut(What);
  };
  ClangOptions Clang = Request.Clang;
  std::vector<std::string> Files =
      expandDatabases(Request.Files, Clang, OnBadInput, LeftOut);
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
  auto OnResult = [&](size_t I, TaskResult<SeedFile> &Read) {
    if (!Read.Value)
      return OnBadInput(createStringError(
          Read.Death
              ? Files[I] + ": cannot be read: LLVM " + describe(*Read.Death)
              : Read.Problem));
    for_each(Read.Value->Programs, Add);
    // Most real files have some large function.
    for (const std::string &Problem : Read.Value->TooLarge)
      if (Read.Value->Programs.empty() && !Clang.OwnFlags.contains(Files[I]))
        OnBadInput(createStringError(Problem));
      else
        LeftOut(Problem + ", so only its small loops are taken");
  };
  Error Started = forEachTask<SeedFile>(
      {.Tasks = Files.size(),
       .Workers = Request.Jobs,
       .Allowed = Request.Allowed},
      [&](size_t I) { return programsIn(Files[I], Request, Clang); }, OnResult);
  if (Error E = joinErrors(std::move(Started), std::move(Failure)))
    return E;
  return Counts;
}

} // namespace ptrfuzz
