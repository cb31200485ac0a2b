#include "cli/Command.h"
#include "fuzz/Csmith.h"
#include "fuzz/Mutator.h"
#include "ir/ProgramFile.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {
namespace {

class GenCommand : public Command {
  /// Null stands for Csmith.
  std::vector<const Shape *> Shapes;
  CsmithSource Csmith;
  uint64_t Seed = 0;
  uint64_t Count = 1;
  std::string Folder;

  Flag shapeOrCsmithFlag() {
    Flag F = shapeFlag(Shapes);
    F.Help += ", csmith";
    F.Set = [this, SetShape = F.Set](StringRef Name) -> Error {
      if (Name == CsmithSource::Name)
        Shapes.push_back(nullptr);
      else if (Error E = SetShape(Name))
        return createStringError(toString(std::move(E)) + ", csmith");
      return Error::success();
    };
    return F;
  }

  std::vector<FlagGroup> flags() override {
    return {
        {"options",
         {shapeOrCsmithFlag(),
          Flag::number("seed", Seed, "the seed of the first program"),
          Flag::number("count", Count, "programs, with consecutive seeds", 1),
          Flag::text("o", "DIR", Folder,
                     "write DIR/SHAPE-SEED.ll instead of printing")}}};
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Words) override {
    if (!Words.empty())
      return createStringError("unexpected argument '" + Words[0] + "'");
    if (Shapes.empty())
      append_range(Shapes, make_pointer_range(allShapes()));
    if (!Folder.empty())
      if (std::error_code EC = sys::fs::create_directories(Folder))
        return createFileError(Folder, EC);
    for (uint64_t I = 0; I < Count; ++I)
      if (Error E = write(Seed + I))
        return E;
    return ExitStatus::Success;
  }

  Error write(uint64_t ProgramSeed) {
    const Shape *S = Shapes[ProgramSeed % Shapes.size()];
    LLVMContext Context;
    Random Rng(ProgramSeed);
    Expected<std::string> Program =
        S ? printProgram(*generate(*S, Rng, Context))
          : Csmith.generate(ProgramSeed);
    if (!Program)
      return Program.takeError();
    StringRef Kind = S ? S->Name : CsmithSource::Name;
    std::string Text = formatv("; ptrfuzz gen --shape {0} --seed {1}\n{2}",
                               Kind, ProgramSeed, *Program);
    std::string Name = formatv("{0}-{1}.ll", Kind, ProgramSeed);
    if (!Folder.empty())
      return replaceFile(Folder + "/" + Name, Text);
    // Modules cannot be concatenated, so part them as split-file expects.
    if (Count > 1)
      outs() << ";--- " << Name << '\n';
    outs() << Text;
    return Error::success();
  }
};

} // namespace

std::unique_ptr<Command> createGenCommand() {
  return std::make_unique<GenCommand>();
}

} // namespace ptrfuzz
