// A function of another shape, which a new one calls: with constants, with
// objects of its own, more than once, or beside a near twin.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Room for most of what a callee does with a pointer.
constexpr uint64_t ObjectSize = 64;

/// Makes \p F differ in one thing that is easily overlooked.
static void alter(Function &F, Random &Rng) {
  Builder B(F, Rng);
  Instruction *I = B.pickInstruction([](Instruction &Each) {
    return Each.hasPoisonGeneratingAnnotations() ||
           isa<GetElementPtrInst>(Each) || Each.mayReadOrWriteMemory();
  });
  if (!I || Rng.oneIn(4)) {
    if (!F.arg_empty())
      B.dropAttributes(F.getArg(Rng.below(F.arg_size())));
  } else if (I->hasPoisonGeneratingAnnotations()) {
    I->dropPoisonGeneratingAnnotations();
  } else if (I->hasMetadata()) {
    I->dropUnknownNonDebugMetadata();
  } else if (isa<GetElementPtrInst>(I)) {
    withFlags(B, I);
  } else if (auto *Load = dyn_cast<LoadInst>(I); Load && Rng.oneIn(2)) {
    addLoadFact(B, *Load);
  } else if (isAccess(*I)) {
    tagType(*I, Rng.below(4));
  } else if (auto *Call = dyn_cast<CallBase>(I)) {
    Call->setAttributes({});
  }
  B.finish();
}

/// Has \p F call itself once more where it returns, if its last parameter says
/// so.
static Function &makeRecursive(Function &Plain, Random &Rng) {
  Builder B(Plain, Rng);
  B.moveTo(&Plain.front().front());
  // A use keeps the parameter until it has its real one.
  Value *Holder = B.CreateAssumption(B.addParameter(B.getInt1Ty(), "again"));
  Function &F = B.finish();
  cast<Instruction>(Holder)->eraseFromParent();

  Builder Again(F, Rng);
  Instruction *Return = Again.pickInstruction(IsaPred<ReturnInst>);
  if (!Return)
    return F;
  Again.moveTo(Return);
  sideExit(Again, F.getArg(F.arg_size() - 1), [&] {
    SmallVector<Value *> Arguments;
    for (Argument &A : drop_end(F.args())) {
      Value *Other = Again.pickAvailable(
          [&](Value *V) { return V->getType() == A.getType(); });
      Arguments.push_back(Rng.oneIn(2) ? Other : &A);
    }
    Arguments.push_back(Again.getFalse());
    Value *Result = Again.CreateCall(&F, Arguments);
    if (Instruction *End = Again.GetInsertBlock()->getTerminator();
        isa<ReturnInst>(End) && End->getNumOperands())
      End->setOperand(0, Result);
  });
  return F;
}

/// Says something of what \p Call yields.
static void promiseResult(Builder &B, CallInst &Call) {
  LLVMContext &Context = B.getContext();
  if (Type *Ty = Call.getType();
      Ty->isIntegerTy() && Ty->getIntegerBitWidth() > 4) {
    const int64_t Low = B.Rng.pick({0, 0, 1});
    Call.addRangeRetAttr(
        {integer(Ty, Low)->getValue(),
         integer(Ty, Low + B.Rng.pick({1, 2, 8}))->getValue()});
  } else if (Ty->isPointerTy()) {
    Call.addRetAttr(
        B.Rng.pick({Attribute::get(Context, Attribute::NonNull),
                    Attribute::getWithAlignment(Context, Align(8)),
                    Attribute::getWithDereferenceableBytes(Context, 4)}));
  }
}

/// A function that returns what one of some opaque calls does.
static void buildWrapper(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy);
  Type *Ty = Rng.oneIn(2) ? static_cast<Type *>(B.PtrTy) : B.getInt64Ty();
  auto Return = [&] {
    Function *Source = Function::Create(FunctionType::get(Ty, false),
                                        Function::ExternalLinkage, "source", M);
    Source->setDoesNotThrow();
    Source->setWillReturn();
    CallInst *Call = B.CreateCall(Source, {}, "r");
    if (Rng.oneIn(2))
      promiseResult(B, *Call);
    if (Rng.oneIn(4))
      Rng.oneIn(2) ? output(B, Call) : opaqueCall(B, Rng.oneIn(2));
    Instruction *Old = B.cursor();
    B.moveTo(B.CreateRet(Call));
    Old->eraseFromParent();
  };
  if (!Rng.oneIn(4))
    sideExit(B, B.addParameter(B.getInt1Ty(), "c"), Return);
  Return();
  B.finish();
}

/// A function that only reads a few fields, some of them on one path alone.
static void buildReader(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy);
  Argument *Record = B.addParameter(B.PtrTy, "record");
  Type *Ty = Rng.pick<Type *>({B.getInt32Ty(), B.getInt64Ty(), B.PtrTy});
  auto Read = [&](unsigned Field) {
    LoadInst *Load = B.CreateAlignedLoad(
        Ty, Field ? B.CreateConstGEP1_32(Ty, Record, Field) : Record,
        Align(Rng.pick({1, 4, 8})), "v");
    if (Rng.oneIn(2))
      addLoadFact(B, *Load);
    return Load;
  };
  const unsigned Fields = Rng.between(1, 2);
  if (Rng.oneIn(2))
    B.addAttribute(Record,
                   Attribute::getWithDereferenceableBytes(B.getContext(), 16));
  for (const unsigned Field : seq(Fields))
    Read(Field);
  if (Rng.oneIn(2))
    guard(B, B.addParameter(B.getInt1Ty(), "c"), [&] { Read(Rng.below(2)); });
  observeLoads(B);
  B.finish();
}

static Value *argumentFor(Builder &B, const Argument &Formal) {
  Type *Ty = Formal.getType();
  if (!Ty->isPointerTy()) {
    if (Ty->isIntegerTy() && B.Rng.oneIn(2))
      return integer(Ty, B.Rng.between(0, 3));
    return B.parameter(Ty, Formal.getName());
  }
  Type *Bytes = ArrayType::get(B.getInt8Ty(), ObjectSize);
  const unsigned Space = Ty->getPointerAddressSpace();
  switch (B.Rng.below(6)) {
  case 0: {
    auto *G = new GlobalVariable(B.module(), Bytes, false,
                                 B.Rng.oneIn(2) ? GlobalValue::InternalLinkage
                                                : GlobalValue::ExternalLinkage,
                                 Constant::getNullValue(Bytes), "object",
                                 nullptr, GlobalValue::NotThreadLocal, Space);
    G->setAlignment(Align(16));
    return G;
  }
  case 1:
    if (Space == B.layout().getAllocaAddrSpace()) {
      AllocaInst *Local = B.at(&B.function().front().front(), [&] {
        return B.CreateAlloca(Bytes, nullptr, "local");
      });
      Local->setAlignment(Align(16));
      B.CreateMemSet(Local, B.getInt8(0), ObjectSize, MaybeAlign());
      return Local;
    }
    [[fallthrough]];
  default:
    return B.Rng.oneIn(3) ? B.parameter(Ty, "p") : B.addParameter(Ty, "p");
  }
}

static void callIt(Builder &B, Function &Callee,
                   SmallVectorImpl<Value *> &Given) {
  for (const Argument &A : Callee.args())
    if (Given.size() == A.getArgNo())
      Given.push_back(argumentFor(B, A));
    else if (B.Rng.oneIn(3))
      Given[A.getArgNo()] = argumentFor(B, A);
  auto Touch = [&](bool Write) {
    if (Value *Ptr = Given.empty() ? nullptr : B.Rng.pick(Given);
        Ptr && Ptr->getType() == B.PtrTy)
      access(B, Ptr, Write);
  };
  if (B.Rng.oneIn(2))
    Touch(/*Write=*/true);
  CallInst *Call = B.CreateCall(&Callee, Given);
  for (const Argument &A : Callee.args())
    if (A.getType()->isPointerTy() && B.Rng.oneIn(8))
      Call->addParamAttr(
          A.getArgNo(),
          B.Rng.pick(
              {Attribute::get(B.getContext(), Attribute::NonNull),
               Attribute::get(B.getContext(), Attribute::NoUndef),
               Attribute::get(B.getContext(), Attribute::NoAlias),
               Attribute::getWithAlignment(B.getContext(), Align(16)),
               Attribute::getWithDereferenceableBytes(B.getContext(), 8)}));
  if (Call->getType()->isIntegerTy() && B.Rng.oneIn(6))
    Call->addRetAttr(Attribute::NoUndef);
  if (B.Rng.oneIn(B.module().getFunction("source") ? 2 : 10))
    promiseResult(B, *Call);
  if (!Call->getType()->isVoidTy()) {
    Call->setName("r");
    B.CreateAlignedStore(Call, B.addParameter(B.PtrTy, "out"), Align(1));
  }
  if (B.Rng.oneIn(2))
    Touch(/*Write=*/false);
}

static void build(Module &M, Random &Rng, const Favourites &Liked, bool Twins) {
  Rng.pick({buildSharedPlaces, buildSharedPlaces, buildGuardedAccess,
            buildGuardedAccess, buildPointerPhi, buildCopyChain, buildTwinPaths,
            buildAliasQuery, buildPieces, buildWrapper, buildReader,
            buildReader})(M, Rng, Liked);
  Function *Callee = M.getFunction("f");
  Callee->setName("callee");
  if (Rng.oneIn(5))
    Callee = &makeRecursive(*Callee, Rng);
  if (!Rng.oneIn(Twins ? 8 : 4))
    Callee->setLinkage(GlobalValue::InternalLinkage);

  Function *Entry = Function::Create(
      FunctionType::get(Type::getVoidTy(M.getContext()), false),
      Function::ExternalLinkage, "f");
  M.getFunctionList().push_front(Entry);
  ReturnInst::Create(M.getContext(),
                     BasicBlock::Create(M.getContext(), "entry", Entry));
  Builder B(*Entry, Rng);
  for (const Argument &A : Callee->args())
    if (A.getType()->isPointerTy())
      B.PtrTy = cast<PointerType>(A.getType());

  SmallVector<Function *, 2> Callees = {Callee};
  if (Twins || Rng.oneIn(3)) {
    ValueToValueMapTy Copies;
    Callees.push_back(CloneFunction(Callee, Copies));
    Callees.back()->setName("twin");
  } else if (Rng.oneIn(3)) {
    Callees.push_back(Callee);
  }
  SmallVector<Value *> Given;
  for (Function *Each : Callees)
    if (Rng.oneIn(Callees.front() == Callees.back() ? 4 : 2))
      guard(B, B.addParameter(B.getInt1Ty(), "c"), [&] {
        SmallVector<Value *> Own(Given);
        callIt(B, *Each, Own);
      });
    else
      callIt(B, *Each, Given);
  observeLoads(B);
  B.finish();
  // Twins that are alike still have callers that promise different things.
  if (Callees.front() != Callees.back() && !(Twins && Rng.oneIn(5)))
    alter(*Rng.pick(Callees), Rng);
}

void buildCallers(Module &M, Random &Rng, const Favourites &Liked) {
  build(M, Rng, Liked, /*Twins=*/false);
}

void buildTwinCallees(Module &M, Random &Rng, const Favourites &Liked) {
  build(M, Rng, Liked, /*Twins=*/true);
}

} // namespace ptrfuzz::gen
