#include "replay/Linkable.h"
#include "ir/Layout.h"
#include "ir/semantics/Calls.h"
#include "replay/Conventions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptrfuzz::replay {

StringRef libraryNameOf(const Function &F) {
  const auto Direct = find_if(F.users(), [&](const User *U) {
    const auto *Call = dyn_cast<CallBase>(U);
    return Call && Call->getCalledFunction() == &F;
  });
  if (Direct == F.user_end())
    return "";
  switch (classify(*cast<CallBase>(*Direct), &F)) {
  case CallKind::Malloc:
    return "malloc";
  case CallKind::Calloc:
    return "calloc";
  case CallKind::Realloc:
    return "realloc";
  case CallKind::AlignedAlloc:
    return "aligned_alloc";
  case CallKind::Free:
    return "free";
  case CallKind::Memcmp:
    return "memcmp";
  case CallKind::Bcmp:
    return "bcmp";
  case CallKind::String:
    return is_contained({"memcpy", "memmove", "memset", "strlen"}, F.getName())
               ? F.getName()
               : "";
  default:
    return "";
  }
}

static Error checkContents(const Module &M) {
  if (!M.ifunc_empty())
    return createStringError("an ifunc");
  for (const GlobalValue &G : M.global_values())
    if (G.isThreadLocal())
      return createStringError("a thread-local variable");
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->isInlineAsm())
        return createStringError("inline assembly");
  return checkConventions(M);
}

/// Leaves nothing that steers the linker, or puts bytes among the code.
static void defuse(GlobalObject &G) {
  G.setComdat(nullptr);
  G.setSection("");
  G.setPartition("");
  auto *F = dyn_cast<Function>(&G);
  if (!F)
    return;
  // The interpreter takes it for a declaration.
  if (F->isInterposable())
    F->deleteBody();
  F->setPrefixData(nullptr);
  F->setPrologueData(nullptr);
  F->eraseMetadata(LLVMContext::MD_func_sanitize);
  F->removeFnAttr(Attribute::Naked);
  // These name functions to call, such as "probe-stack", or sections.
  for (Attribute A : F->getAttributes().getFnAttrs())
    if (A.isStringAttribute() &&
        !is_contained({"target-features", "target-cpu", "tune-cpu",
                       "min-legal-vector-width", "prefer-vector-width"},
                      A.getKindAsString()))
      F->removeFnAttr(A.getKindAsString());
}

namespace {
/// Moves values between an array of words and the program.
class Words {
public:
  Words(IRBuilder<> &B, Value *Array)
      : B(B), DL(B.GetInsertBlock()->getDataLayout()), Array(Array) {}

  Value *read(Type *T) {
    if (T->isAggregateType() || T->isVectorTy()) {
      Value *All = PoisonValue::get(T);
      for (unsigned I = 0; I < countOf(T); ++I) {
        Value *Part = read(GetElementPtrInst::getTypeAtIndex(T, I));
        All = T->isVectorTy() ? B.CreateInsertElement(All, Part, I)
                              : B.CreateInsertValue(All, Part, I);
      }
      return All;
    }
    IntegerType *Bits = B.getIntNTy(widthOf(T, DL));
    Value *V = nullptr;
    for (unsigned Shift = 0; Shift < Bits->getBitWidth(); Shift += 64) {
      Value *Word =
          B.CreateZExtOrTrunc(B.CreateLoad(B.getInt64Ty(), next()), Bits);
      V = V ? B.CreateOr(V, B.CreateShl(Word, Shift)) : Word;
    }
    return B.CreateBitOrPointerCast(V, T);
  }

  void write(Value *V) {
    Type *T = V->getType();
    if (T->isAggregateType() || T->isVectorTy()) {
      for (unsigned I = 0; I < countOf(T); ++I)
        write(T->isVectorTy() ? B.CreateExtractElement(V, I)
                              : B.CreateExtractValue(V, I));
      return;
    }
    unsigned Width = widthOf(T, DL);
    V = B.CreateBitOrPointerCast(V, B.getIntNTy(Width));
    for (unsigned Shift = 0; Shift < Width; Shift += 64) {
      Value *Word = B.CreateZExtOrTrunc(Shift ? B.CreateLShr(V, Shift) : V,
                                        B.getInt64Ty());
      B.CreateStore(Word, next());
    }
  }

private:
  static uint64_t countOf(const Type *T) {
    if (const auto *Vector = dyn_cast<FixedVectorType>(T))
      return Vector->getNumElements();
    return T->isArrayTy() ? T->getArrayNumElements()
                          : T->getNumContainedTypes();
  }

  Value *next() { return B.CreateConstGEP1_32(B.getInt64Ty(), Array, Used++); }

  IRBuilder<> &B;
  const DataLayout &DL;
  Value *Array;
  unsigned Used = 0;
};
} // namespace

/// A call takes the source of a byval argument to be aligned as the copy is,
/// which a witness's pointer need not be.
static Value *alignedCopy(IRBuilder<> &B, const Argument &A, Value *Source) {
  const DataLayout &DL = A.getParent()->getDataLayout();
  AllocaInst *Copy = B.CreateAlloca(A.getParamByValType());
  Copy->setAlignment(
      std::max(Copy->getAlign(), A.getParamAlign().valueOrOne()));
  B.CreateMemCpy(Copy, Copy->getAlign(), Source, Align(1),
                 DL.getTypeStoreSize(A.getParamByValType()));
  return B.CreateAddrSpaceCast(Copy, A.getType());
}

/// Defines \p Callee to pass its arguments on to a function of C, and returns
/// that one's name. The definition is weak, so that passes learn nothing of it.
static std::string addThunk(Function &Callee) {
  Function *Stub =
      Function::Create(Callee.getFunctionType(), GlobalValue::ExternalLinkage,
                       "stub_" + Callee.getName(), Callee.getParent());
  Callee.setLinkage(GlobalValue::WeakAnyLinkage);
  Callee.setDLLStorageClass(GlobalValue::DefaultStorageClass);
  for (const auto Kind :
       {Attribute::AlwaysInline, Attribute::MinSize, Attribute::OptimizeForSize,
        Attribute::OptimizeForDebugging})
    Callee.removeFnAttr(Kind);
  Callee.addFnAttr(Attribute::NoInline);
  Callee.addFnAttr(Attribute::OptimizeNone);
  IRBuilder<> B(BasicBlock::Create(Callee.getContext(), "", &Callee));
  Value *Result = B.CreateCall(
      Stub, SmallVector<Value *>(make_pointer_range(Callee.args())));
  B.CreateRet(Result->getType()->isVoidTy() ? nullptr : Result);
  return Stub->getName().str();
}

static std::string addAdapter(Function &F) {
  IRBuilder<> B(F.getContext());
  Function *Adapter = Function::Create(
      FunctionType::get(B.getVoidTy(), {B.getPtrTy()}, /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, "call_" + F.getName(), F.getParent());
  // They decide how vectors are passed.
  for (Attribute A : F.getAttributes().getFnAttrs())
    if (A.isStringAttribute())
      Adapter->addFnAttr(A);
  Adapter->addFnAttr(Attribute::NoInline);
  Adapter->addFnAttr(Attribute::OptimizeNone);
  B.SetInsertPoint(BasicBlock::Create(F.getContext(), "", Adapter));
  Words In(B, Adapter->getArg(0));
  SmallVector<Value *> Arguments;
  for (const Argument &A : F.args()) {
    Value *V = In.read(A.getType());
    Arguments.push_back(A.hasByValAttr() ? alignedCopy(B, A, V) : V);
  }
  CallInst *Call = B.CreateCall(&F, Arguments);
  Call->setCallingConv(F.getCallingConv());
  Call->setAttributes(F.getAttributes().removeFnAttributes(F.getContext()));
  if (!F.getReturnType()->isVoidTy())
    Words(B, Adapter->getArg(0)).write(Call);
  B.CreateRetVoid();
  return Adapter->getName().str();
}

Expected<Linkable> Linkable::of(const Function &F, StringRef Prefix) {
  if (Error E = checkContents(*F.getParent()))
    return E;
  ValueToValueMapTy Copies;
  Linkable Result{CloneModule(*F.getParent(), Copies)};
  Module &M = *Result.Copy;
  M.setModuleInlineAsm("");
  StripDebugInfo(M);
  for (NamedMDNode &Node : make_early_inc_range(M.named_metadata()))
    Node.eraseFromParent();

  std::vector<std::pair<GlobalValue *, std::string>> Renamed;
  for (auto [Position, G] : enumerate(F.getParent()->global_values())) {
    auto *Copy = cast<GlobalValue>(Copies[&G]);
    const auto *Callee = dyn_cast<Function>(&G);
    if (Callee && Callee->isIntrinsic())
      continue;
    // Such as the list of constructors.
    if (G.getName().starts_with("llvm.") && Copy->use_empty()) {
      Copy->eraseFromParent();
      continue;
    }
    if (auto *Object = dyn_cast<GlobalObject>(Copy))
      defuse(*Object);
    if (Copy->hasPrivateLinkage())
      Copy->setLinkage(GlobalValue::InternalLinkage);
    if (&G == &F || Copy->hasAvailableExternallyLinkage() ||
        Copy->hasLinkOnceODRLinkage())
      Copy->setLinkage(GlobalValue::ExternalLinkage);

    std::string Name = G.getName().take_front(60).str();
    std::ranges::replace_if(Name, [](char C) { return !isAlnum(C); }, '_');
    if (Name != G.getName() || Name.empty() || isDigit(Name[0]))
      Name.insert(0, utostr(Position) + "_");
    // Passes know these by name, and the driver has them all.
    if (Callee && !libraryNameOf(*Callee).empty())
      Name = G.getName();
    else
      Name.insert(0, Prefix);
    Result.Symbols[globalKey(G)] = Name;
    Copy->setName("");
    Renamed.emplace_back(Copy, Name);
  }
  for (const auto &[G, Name] : Renamed)
    G->setName(Name);
  for (const auto &[G, Name] : Renamed)
    if (auto *Callee = dyn_cast<Function>(G);
        Callee && Callee->isDeclaration() && !hasPlainConvention(*Callee) &&
        fitsStub(*Callee) && libraryNameOf(*Callee).empty())
      Result.Thunks[Name] = addThunk(*Callee);

  if (!hasPlainConvention(F) || F.isVarArg() ||
      !all_of(F.getFunctionType()->subtypes(), isPlain))
    Result.Adapter = addAdapter(*cast<Function>(Copies[&F]));
  return Result;
}

} // namespace ptrfuzz::replay
