#include "fuzz/Tasks.h"
#include "store/ProgramFile.h"

using namespace llvm;

namespace ptrfuzz {

std::string Task::subjectName() const {
  if (Under)
    return Under->name();
  return After ? "pair" : "markers";
}

std::vector<Task> subjectTasks(const Module &M,
                               ArrayRef<std::unique_ptr<Subject>> All) {
  std::vector<Task> Tasks;
  for (const Function *F : definedFunctions(M))
    for (const std::unique_ptr<Subject> &S : All)
      Tasks.push_back({.Program = F, .Under = S.get()});
  return Tasks;
}

static const Function *definitionOf(const Module &M, const Twine &Name) {
  const Function *F = M.getFunction(Name.str());
  return F && !F->isDeclaration() ? F : nullptr;
}

std::vector<Task> ownTasks(const Module &M) {
  std::vector<Task> Tasks;
  for (const Function *F : definedFunctions(M)) {
    StringRef Name = F->getName();
    if (hasClaims(*F))
      Tasks.push_back({.Program = F});
    else if (Name.consume_front("src"))
      if (const Function *Target = definitionOf(M, "tgt" + Name))
        Tasks.push_back({.Program = F, .After = Target});
  }
  return Tasks;
}

std::vector<Task> pairTasks(const Module &Before, const Module &After,
                            function_ref<void(const Function &)> OnMissing) {
  std::vector<const Function *> Old = definedFunctions(Before);
  std::vector<const Function *> New = definedFunctions(After);
  if (Old.size() == 1 && New.size() == 1)
    return {{.Program = Old[0], .After = New[0]}};
  std::vector<Task> Tasks;
  std::vector<const Function *> Deletable;
  for (const Function *F : Old) {
    if (const Function *Twin = definitionOf(After, F->getName()))
      Tasks.push_back({.Program = F, .After = Twin});
    else if (F->isDiscardableIfUnused())
      Deletable.push_back(F);
    else
      OnMissing(*F);
  }
  // Judging nothing must not look like success.
  if (Tasks.empty())
    for (const Function *F : Deletable)
      OnMissing(*F);
  return Tasks;
}

} // namespace ptrfuzz
