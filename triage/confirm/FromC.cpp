// C promises more than the IR that it was written from: alignment, types, and
// arithmetic that stays in bounds. So a difference between -O0 and -O2 proves
// nothing until the interpreter has run the front end's IR without UB.

#include "triage/confirm/FromC.h"
#include "ir/ProgramFile.h"
#include "triage/confirm/CSource.h"
#include "triage/confirm/Pair.h"

using namespace llvm;

namespace ptrfuzz {

using namespace replay;

static bool isMiscompiled(const Platform &Target, const Replay &R,
                          const std::string &Source, Limits Allowed) {
  const Function &F = R.Program.entry();
  auto Folder = expectedToOptional(ScratchFolder::create());
  if (!Folder || !expectedToOptional((*Folder)->write("program.c", Source)))
    return false;
  auto Emit = [&](StringRef Flags) -> std::unique_ptr<Module> {
    const std::optional<std::string> Text = expectedToOptional(
        Target.compileC(("-O2 -S -emit-llvm -o - " + Flags).str())
            .outputIn(**Folder, Allowed));
    if (!Text)
      return nullptr;
    std::unique_ptr<Module> M =
        expectedToOptional(parseProgram(*Text, "program.c", F.getContext()))
            .value_or(nullptr);
    // The witness knows globals by their names in the IR.
    for (const GlobalValue &G : F.getParent()->global_values())
      if (GlobalValue *InC = M ? M->getNamedValue(identifierOf(G)) : nullptr)
        InC->setName(G.getName());
    return M;
  };
  const std::unique_ptr<Module> Before = Emit("-Xclang -disable-llvm-passes");
  const Function *Entry = Before ? Before->getFunction(F.getName()) : nullptr;
  if (!Entry || Entry->getFunctionType() != F.getFunctionType())
    return false;
  std::unique_ptr<Module> After = Emit("");
  const std::unique_ptr<Pair> Both =
      After ? Pair::of(*Entry, std::move(After)) : nullptr;
  Witness Input = R.Input;
  return Both && Both->outcomeOf(Input, R.MaxSteps);
}

void tryFromC(const Platform &Target, const Replay &R, Limits Allowed,
              Confirmation &C) {
  const Module &M = *R.Program.entry().getParent();
  const std::optional<std::string> Source = expectedToOptional(writeInC(M));
  if (!Source || !isMiscompiled(Target, R, *Source, Allowed))
    return;
  // The driver knows the program's names with a prefix.
  std::string Names;
  for (const GlobalValue &G : M.global_values())
    if (const std::string Symbol = R.Linked.Symbols.lookup(G.getName());
        !Symbol.empty() && !G.getName().starts_with("llvm."))
      Names += " -D" + identifierOf(G) + "=" + Symbol;
  const Demonstration Show{
      .Target = Target,
      .Release = LLVM_VERSION_MAJOR,
      .Allowed = Allowed,
      .BackEnd = Target.compileC("-O2 -c -o after.o" + Names),
      .Unoptimized = Target.compileC("-O0 -c -o before.o" + Names),
      .Source = *Source};
  if (Confirmation Shown = Show.run(R); Shown.Confirmed) {
    C.AtO2 = true;
    C.Source = *Source;
    C.SourceCommands = std::move(Shown.Commands);
  }
}

} // namespace ptrfuzz
