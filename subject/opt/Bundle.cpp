#include "subject/opt/Bundle.h"
#include "ir/Markers.h"
#include "ir/semantics/LibraryNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr StringLiteral Suffix = ".program";

static bool keepsName(const GlobalValue &G) {
  LibFunc Which;
  return G.getName().starts_with("llvm.") || G.getName() == "main" ||
         libraryNames().getLibFunc(G.getName(), Which);
}

std::string Bundle::keyOf(const Function &Program) {
  const Module &M = *Program.getParent();
  std::string Key;
  raw_string_ostream OS(Key);
  OS << M.getTargetTriple().str() << '\n' << M.getDataLayoutStr() << '\n';
  for (const GlobalValue &G : M.global_values()) {
    const auto *F = dyn_cast<Function>(&G);
    if (G.hasName() && (!keepsName(G) || (F && F->isIntrinsic())))
      continue;
    // A definition that cannot be renamed shares a module with nothing.
    if (F && F->isDeclaration() && F->hasName())
      OS << *F;
    else
      OS << &G;
  }
  return Key;
}

static void nameValues(Function &F) {
  auto Name = [](Value &V, StringRef As) {
    if (!V.hasName() && !V.getType()->isVoidTy())
      V.setName(As);
  };
  for (Argument &A : F.args())
    Name(A, "arg");
  for (BasicBlock &Block : F)
    Name(Block, "bb");
  for (Instruction &I : instructions(F))
    Name(I, "tmp");
}

Expected<Bundle> Bundle::of(ArrayRef<const Function *> Programs, bool NameAll) {
  const Module &First = *Programs[0]->getParent();
  Bundle Result;
  Result.Whole = std::make_unique<Module>("", First.getContext());
  Result.Whole->setDataLayout(First.getDataLayout());
  Result.Whole->setTargetTriple(First.getTargetTriple());
  Linker Joiner(*Result.Whole);
  for (auto [Index, Program] : enumerate(Programs)) {
    ValueToValueMapTy Copies;
    std::unique_ptr<Module> Copy = CloneModule(*Program->getParent(), Copies);
    auto *Entry = cast<Function>(Copies[Program]);
    Copies.clear();
    for (GlobalValue &G : Copy->global_values())
      if (!keepsName(G) && (G.hasName() || &G == Entry))
        G.setName(G.getName() + Suffix + Twine(Index));
    for (Function &F : *Copy)
      if (NameAll && !F.isDeclaration())
        nameValues(F);
    std::vector<std::string> &Own = Result.Names.emplace_back();
    Own.push_back(Entry->getName().str());
    for (const GlobalVariable &G : Copy->globals())
      Own.push_back(G.getName().str());
    if (Programs.size() == 1)
      Result.Whole = std::move(Copy);
    else if (Joiner.linkInModule(std::move(Copy)))
      return createStringError("its programs cannot share a module");
  }
  return Result;
}

Expected<std::unique_ptr<Module>>
Bundle::adopt(std::unique_ptr<Module> Output) const {
  std::vector<StructType *> Types = Whole->getIdentifiedStructTypes();
  if (Types.empty())
    return Output;
  // The linker maps each type to the like one that its destination uses.
  auto Home = std::make_unique<Module>("", Whole->getContext());
  for (StructType *T : Types)
    new GlobalVariable(*Home, T, false, GlobalValue::ExternalLinkage, nullptr);
  if (Linker::linkModules(*Home, std::move(Output)))
    return createStringError("its types cannot be matched");
  return Home;
}

Answer Bundle::copyOut(size_t Index, const Module &From) const {
  Answer A;
  const Function *Entry = From.getFunction(Names[Index][0]);
  if (!Entry || Entry->isDeclaration())
    return A;
  // A variable counts even if a pass has removed its last use.
  SmallVector<const GlobalValue *> Variables;
  for (const std::string &Name : drop_begin(Names[Index]))
    if (const GlobalVariable *G = From.getNamedGlobal(Name))
      Variables.push_back(G);
  A.Result = &extractProgram(*Entry, A.Owner, Variables);
  A.Owner->setModuleIdentifier("");
  A.Owner->setSourceFileName("");
  return A;
}

static std::string withoutSuffixes(StringRef Text) {
  std::string Result;
  while (!Text.empty()) {
    auto [Head, Tail] = Text.split(Suffix);
    Result += Head;
    if (Head.size() < Text.size() && (Tail.empty() || !isDigit(Tail[0])))
      Result += Suffix;
    Text = Tail.drop_while(isDigit);
  }
  return Result;
}

void Bundle::dropSuffixes(Answer &A) {
  A.Problem = withoutSuffixes(A.Problem);
  if (!A.Owner)
    return;
  for (Instruction &I : instructions(*A.Result))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && !textOf(*Call).empty())
      setText(*Call, withoutSuffixes(textOf(*Call)));
  for (GlobalValue &G : A.Owner->global_values()) {
    auto [Name, Number] = G.getName().rsplit(Suffix);
    if (!Number.empty() && all_of(Number, isDigit))
      G.setName(Name.str());
  }
}

} // namespace ptrfuzz
