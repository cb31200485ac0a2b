// Cuts one function, and what it needs, out of a module.

#include "ir/Program.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
/// Declares each global in the new module when it is first mentioned.
class Extractor : public ValueMaterializer {
public:
  /// Functions other than the first are only declared once they have more than
  /// \p Budget instructions between them.
  Extractor(Module &To, unsigned Budget) : To(To), Budget(Budget) {}

  Function &extract(const Function &F, ArrayRef<const GlobalValue *> Also) {
    auto *Copy = cast<Function>(MapValue(&F, Copies, RF_None, nullptr, this));
    for (const GlobalValue *G : Also)
      map(G);
    // Defining one global may mention more.
    for (size_t Done = 0; Done < Needed.size(); ++Done)
      define(*Needed[Done]);

    for (const GlobalValue *G : Needed)
      if (LeftOut.contains(G) || (G->hasLocalLinkage() && !usedOnlyHere(*G)))
        expose(*cast<GlobalValue>(Copies[G]));
    // Or a module pass would take it for dead.
    if (Copy->isDiscardableIfUnused())
      expose(*Copy);
    return *Copy;
  }

private:
  Value *materialize(Value *V) override {
    const auto *G = dyn_cast<GlobalValue>(V);
    if (!G)
      return nullptr;
    Needed.insert(G);
    if (const auto *F = dyn_cast<Function>(G)) {
      Function *Copy =
          Function::Create(F->getFunctionType(), F->getLinkage(),
                           F->getAddressSpace(), F->getName(), &To);
      Copy->setAttributes(F->getAttributes());
      Copy->setCallingConv(F->getCallingConv());
      Copy->setUnnamedAddr(F->getUnnamedAddr());
      return Copy;
    }
    if (const auto *Variable = dyn_cast<GlobalVariable>(G)) {
      auto *Copy =
          new GlobalVariable(To, G->getValueType(), Variable->isConstant(),
                             G->getLinkage(), nullptr, G->getName(), nullptr,
                             G->getThreadLocalMode(), G->getAddressSpace());
      Copy->copyAttributesFrom(Variable);
      return Copy;
    }
    if (isa<GlobalAlias>(G))
      return GlobalAlias::create(G->getValueType(), G->getAddressSpace(),
                                 G->getLinkage(), G->getName(), &To);
    return GlobalIFunc::create(G->getValueType(), G->getAddressSpace(),
                               G->getLinkage(), G->getName(), nullptr, &To);
  }

  Constant *map(const Constant *C) {
    return MapValue(C, Copies, RF_None, nullptr, this);
  }

  void define(const GlobalValue &G) {
    Value *Copy = Copies[&G];
    if (G.isDeclaration())
      return;
    if (const auto *Variable = dyn_cast<GlobalVariable>(&G))
      return cast<GlobalVariable>(Copy)->setInitializer(
          map(Variable->getInitializer()));
    if (const auto *Alias = dyn_cast<GlobalAlias>(&G))
      return cast<GlobalAlias>(Copy)->setAliasee(map(Alias->getAliasee()));
    if (const auto *Indirect = dyn_cast<GlobalIFunc>(&G))
      return cast<GlobalIFunc>(Copy)->setResolver(map(Indirect->getResolver()));

    const auto &F = cast<Function>(G);
    if (Budget != UINT_MAX && &F != Needed.front() && !spend(F)) {
      LeftOut.insert(&F);
      return;
    }
    for (auto [Old, New] : zip(F.args(), cast<Function>(Copy)->args())) {
      New.setName(Old.getName());
      Copies[&Old] = &New;
    }
    SmallVector<ReturnInst *> Returns;
    CloneFunctionInto(cast<Function>(Copy), &F, Copies,
                      CloneFunctionChangeType::DifferentModule, Returns, "",
                      nullptr, nullptr, this);
  }

  /// Whether \p F is to have its body. The interpreter could not pass it a
  /// variable number of arguments, and an alias cannot name a declaration.
  bool spend(const Function &F) {
    const bool Must =
        any_of(F.users(), IsaPred<GlobalAlias, GlobalIFunc, BlockAddress>);
    unsigned Size = 0;
    for (const BasicBlock &Block : F) {
      Size += Block.size();
      if (!Must && (Size > Budget || F.isVarArg()))
        return false;
    }
    Budget -= std::min(Budget, Size);
    return true;
  }

  bool usedOnlyHere(const Value &V) const {
    return all_of(V.users(), [&](const User *U) {
      if (const auto *I = dyn_cast<Instruction>(U))
        return Needed.contains(I->getFunction()) &&
               !LeftOut.contains(I->getFunction());
      if (const auto *G = dyn_cast<GlobalValue>(U))
        return Needed.contains(G);
      return usedOnlyHere(*U);
    });
  }

  /// Code that was left behind uses \p G, so it is no longer private.
  static void expose(GlobalValue &G) {
    G.setLinkage(GlobalValue::ExternalLinkage);
    if (!G.hasName())
      G.setName("unnamed");
  }

  Module &To;
  unsigned Budget;
  SmallPtrSet<const GlobalValue *, 8> LeftOut;
  ValueToValueMapTy Copies;
  SetVector<const GlobalValue *> Needed;
};
} // namespace

Function &extractProgram(const Function &F, std::unique_ptr<Module> &Owner,
                         ArrayRef<const GlobalValue *> Also, unsigned Budget) {
  const Module &From = *F.getParent();
  Owner = std::make_unique<Module>(From.getModuleIdentifier(), F.getContext());
  Owner->setSourceFileName(From.getSourceFileName());
  Owner->setDataLayout(From.getDataLayout());
  Owner->setTargetTriple(From.getTargetTriple());
  if (unsigned Version = getDebugMetadataVersionFromModule(From))
    Owner->addModuleFlag(Module::Warning, "Debug Info Version", Version);
  Function &Copy = Extractor(*Owner, Budget).extract(F, Also);
  // Cloning makes this list whether or not there is debug information.
  if (NamedMDNode *Units = Owner->getNamedMetadata("llvm.dbg.cu");
      Units && !Units->getNumOperands())
    Units->eraseFromParent();
  return Copy;
}

std::vector<const Function *> definedFunctions(const Module &M) {
  std::vector<const Function *> Functions;
  for (const Function &F : M)
    if (!F.isDeclaration())
      Functions.push_back(&F);
  return Functions;
}

static bool isUsedByOthers(const Function &F) {
  return any_of(F.users(), [&](const User *U) {
    const auto *I = dyn_cast<Instruction>(U);
    return !I || I->getFunction() != &F;
  });
}

std::vector<const Function *> entryPoints(const Module &M) {
  std::vector<const Function *> Entries = definedFunctions(M);
  erase_if(Entries, [](const Function *F) {
    return F->hasLocalLinkage() && isUsedByOthers(*F);
  });
  return Entries.empty() ? definedFunctions(M) : Entries;
}

const Function *mainEntry(const Module &M) {
  const std::vector<const Function *> Entries = entryPoints(M);
  for (const Function *F : Entries)
    if (!isUsedByOthers(*F))
      return F;
  return Entries.empty() ? nullptr : Entries.front();
}

SetVector<const Constant *>
constantsReachedFrom(ArrayRef<const Constant *> Roots) {
  SetVector<const Constant *> Seen(from_range, Roots);
  auto Visit = [&](const User &U) {
    for (const Value *Operand : U.operand_values())
      if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
        Seen.insert(cast<Constant>(Operand));
  };
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    Visit(*Seen[Next]);
    if (const auto *Body = dyn_cast<Function>(Seen[Next]))
      for_each(instructions(Body), Visit);
  }
  return Seen;
}

std::vector<const Function *> reachedFrom(const Function &F) {
  std::vector<const Function *> Reached;
  for (const Constant *C : constantsReachedFrom(&F))
    if (const auto *Body = dyn_cast<Function>(C);
        Body && !Body->isDeclaration())
      Reached.push_back(Body);
  return Reached;
}

std::string functionName(const Function &F) {
  if (F.hasName() && json::isUTF8(F.getName()) &&
      none_of(F.getName(), [](char C) { return isASCII(C) && !isPrint(C); }))
    return F.getName().str();
  std::string Name;
  raw_string_ostream OS(Name);
  F.printAsOperand(OS, /*PrintType=*/false);
  return Name.substr(1);
}

const Function *findFunction(const Module &M, StringRef Name) {
  for (const Function *F : definedFunctions(M))
    if (functionName(*F) == Name)
      return F;
  return nullptr;
}

Program Program::whole(std::unique_ptr<Module> M) {
  std::vector<const Function *> Entries = definedFunctions(*M);
  return {std::move(M), std::move(Entries)};
}

Program Program::entered(std::unique_ptr<Module> M) {
  const Function *Entry = mainEntry(*M);
  return {std::move(M), {Entry}};
}

Program Program::copy(const Function &Entry) {
  ValueToValueMapTy Copies;
  Program Result{CloneModule(*Entry.getParent(), Copies)};
  Result.Entries = {cast<Function>(Copies[&Entry])};
  return Result;
}

Program Program::inContext(const Function &Entry, unsigned Budget) {
  constexpr unsigned MaxInstructions = 5000;
  unsigned Size = 0;
  for (const Function &F : *Entry.getParent()) {
    Size += 1 + F.getInstructionCount();
    if (Size > MaxInstructions)
      return slice(Entry, Budget);
  }
  Program Result = copy(Entry);
  // Or a module pass would take it for dead.
  if (Entry.isDiscardableIfUnused())
    const_cast<Function &>(Result.entry())
        .setLinkage(GlobalValue::ExternalLinkage);
  return Result;
}

Program Program::slice(const Function &Entry, unsigned Budget) {
  Program Result;
  Result.Entries = {&extractProgram(Entry, Result.Owner, {}, Budget)};
  return Result;
}

} // namespace ptrfuzz
