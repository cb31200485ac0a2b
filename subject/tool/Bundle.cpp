#include "subject/tool/Bundle.h"
#include "ir/Markers.h"
#include "ir/semantics/LibraryNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <map>

using namespace llvm;

namespace ptrfuzz {

static constexpr StringLiteral Suffix = ".program";

static bool keepsName(const GlobalValue &G) {
  LibFunc Which;
  return G.getName().starts_with("llvm.") || G.getName() == "main" ||
         libraryNames().getLibFunc(G.getName(), Which);
}

namespace {
/// What programs must agree on.
struct Surroundings {
  std::string Target;
  size_t Instructions = 0;
  /// The library functions that they declare.
  std::map<StringRef, std::pair<FunctionType *, AttributeList>> Library;

  /// Adds \p Other, unless it is at odds with this.
  bool absorb(const Surroundings &Other) {
    if (Target != Other.Target || any_of(Other.Library, [&](const auto &Entry) {
          const auto Own = Library.find(Entry.first);
          return Own != Library.end() && Own->second != Entry.second;
        }))
      return false;
    Instructions += Other.Instructions;
    Library.insert(Other.Library.begin(), Other.Library.end());
    return true;
  }
};
} // namespace

static Surroundings surroundingsOf(const Module &M) {
  Surroundings Result;
  Result.Instructions = const_cast<Module &>(M).getInstructionCount();
  raw_string_ostream OS(Result.Target);
  OS << M.getTargetTriple().str() << '\n' << M.getDataLayoutStr() << '\n';
  for (const GlobalValue &G : M.global_values()) {
    const auto *F = dyn_cast<Function>(&G);
    if (G.hasName() && (!keepsName(G) || (F && F->isIntrinsic())))
      continue;
    // A definition that cannot be renamed shares a module with nothing.
    if (F && F->isDeclaration() && F->hasName() &&
        F->getCallingConv() == CallingConv::C && F->hasExternalLinkage())
      Result.Library[F->getName()] = {F->getFunctionType(), F->getAttributes()};
    else
      OS << &G;
  }
  return Result;
}

std::vector<std::vector<size_t>>
Bundle::groupsOf(ArrayRef<const Function *> Programs, size_t Most) {
  std::vector<Surroundings> Shared;
  std::vector<std::vector<size_t>> Groups;
  for (const auto [Index, Program] : enumerate(Programs)) {
    Surroundings Own = surroundingsOf(*Program->getParent());
    size_t Fit = 0;
    while (Fit < Shared.size() &&
           (Shared[Fit].Instructions > Most || !Shared[Fit].absorb(Own)))
      ++Fit;
    if (Fit == Shared.size()) {
      Shared.push_back(std::move(Own));
      Groups.emplace_back();
    }
    Groups[Fit].push_back(Index);
  }
  return Groups;
}

/// Does what the linker would, whose time grows with the size of \p To. Returns
/// false if \p From has something that takes the linker.
static bool moveInto(Module &To, Module &From) {
  if (!From.named_metadata_empty() || !From.getComdatSymbolTable().empty() ||
      !From.alias_empty() || !From.ifunc_empty() ||
      !From.getModuleInlineAsm().empty())
    return false;
  for (Function &F : From)
    if (Function *Declared = To.getFunction(F.getName()))
      F.replaceAllUsesWith(Declared);
  for (GlobalVariable &G : make_early_inc_range(From.globals())) {
    From.removeGlobalVariable(&G);
    To.insertGlobalVariable(&G);
  }
  for (Function &F : make_early_inc_range(From))
    if (!To.getFunction(F.getName()))
      To.getFunctionList().splice(To.end(), From.getFunctionList(),
                                  F.getIterator());
  return true;
}

Expected<Bundle> Bundle::of(ArrayRef<const Function *> Programs,
                            function_ref<void(size_t, Function &)> Prepare) {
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
    Prepare(Index, *Entry);
    std::vector<std::string> &Own = Result.Names.emplace_back();
    Own.push_back(Entry->getName().str());
    for (const GlobalVariable &G : Copy->globals())
      Own.push_back(G.getName().str());
    for (const Function *F : definedFunctions(*Copy))
      Own.push_back(F->getName().str());
    if (Programs.size() == 1)
      Result.Whole = std::move(Copy);
    else if (!moveInto(*Result.Whole, *Copy) &&
             Joiner.linkInModule(std::move(Copy)))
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

/// The text of each program's functions, and last all the other text.
static std::vector<std::string> splitByProgram(StringRef Text, size_t Count) {
  std::vector<std::string> Parts(Count + 1);
  size_t Owner = Count;
  for (const StringRef Line : split(Text, '\n')) {
    if (StringRef Number = Line.split(Suffix).second;
        Line.starts_with("define ") &&
        (Number.consumeInteger(10, Owner) || Owner > Count))
      Owner = Count;
    // These two name the file that `opt` has read.
    if (!Line.starts_with("; ModuleID") && !Line.starts_with("source_filename"))
      Parts[Owner].append(Line).push_back('\n');
    if (Line == "}")
      Owner = Count;
  }
  return Parts;
}

std::vector<bool> Bundle::printedAlike(StringRef One, StringRef Other) const {
  const std::vector<std::string> Left = splitByProgram(One, Names.size());
  const std::vector<std::string> Right = splitByProgram(Other, Names.size());
  std::vector<bool> Alike(Names.size());
  // The rest gives the numbers of metadata and attributes their meaning.
  if (Left.back() == Right.back())
    for (const size_t Index : seq(Names.size()))
      Alike[Index] = Left[Index] == Right[Index];
  return Alike;
}

Answer Bundle::copyOut(size_t Index, const Module &From) const {
  Answer A;
  const Function *Entry = entryIn(Index, From);
  if (!Entry || Entry->isDeclaration())
    return A;
  // A global counts even if a pass has removed its last use.
  SmallVector<const GlobalValue *> Others;
  for (const std::string &Name : drop_begin(Names[Index]))
    if (const GlobalValue *G = From.getNamedValue(Name))
      Others.push_back(G);
  A.Result = &extractProgram(*Entry, A.Owner, Others);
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
