// A function that calls itself, and has work left when that call returns. A
// pass that turns it into a loop, or copies it, must keep its levels apart.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {
namespace {

/// What the levels hand down, and the objects of that type that one can reach.
struct Records {
  Type *Ty;
  SmallVector<Value *> Objects;

  /// Where an element fits into one of them.
  Value *place(Builder &B) const;
  Value *addLocal(Builder &B);
};

} // namespace

Value *Records::place(Builder &B) const {
  Value *Object = B.Rng.pick(Objects);
  const uint64_t Count = B.layout().getTypeAllocSize(Ty) /
                         B.layout().getTypeAllocSize(B.ElementTy);
  if (Count == 1 || B.Rng.oneIn(2))
    return Object;
  Value *Index = integer(B.indexType(), B.Rng.below(Count));
  if (B.Rng.oneIn(3))
    Index = B.CreateAnd(B.parameter(B.indexType(), "k"), 1, "idx");
  return B.CreateInBoundsGEP(B.ElementTy, Object, Index, "p");
}

Value *Records::addLocal(Builder &B) {
  Value *Local = B.at(&B.function().front().front(),
                      [&] { return B.CreateAlloca(Ty, nullptr, "local"); });
  if (Ty == B.ElementTy)
    store(B, Local, Ty);
  else
    B.CreateMemSet(Local, B.getInt8(Objects.size() + 1),
                   B.layout().getTypeAllocSize(Ty), MaybeAlign());
  return Objects.emplace_back(Local);
}

/// A call of a defined function that only loads from \p Ptr.
static Value *peek(Builder &B, Value *Ptr) {
  Function *F = B.module().getFunction("peek");
  if (!F) {
    F = Function::Create(FunctionType::get(B.ElementTy, B.PtrTy, false),
                         Function::InternalLinkage, "peek", B.module());
    F->setDoesNotThrow();
    F->setWillReturn();
    F->setMemoryEffects(
        B.Rng.pick({MemoryEffects::readOnly(),
                    MemoryEffects::argMemOnly(ModRefInfo::Ref)}));
    F->getArg(0)->setName("p");
    IRBuilder<> In(BasicBlock::Create(B.getContext(), "entry", F));
    In.CreateRet(
        In.CreateAlignedLoad(B.ElementTy, F->getArg(0), Align(1), "v"));
  }
  return B.CreateCall(F, Ptr, "v");
}

/// Something that a level can learn about the objects.
static Value *read(Builder &B, const Records &Known) {
  Value *Ptr = Known.place(B);
  if (B.Rng.oneIn(8))
    return B.CreateZExt(B.CreateICmpEQ(Ptr, B.Rng.pick(Known.Objects), "same"),
                        B.ElementTy, "conv");
  return B.Rng.oneIn(4) ? peek(B, Ptr) : load(B, Ptr, B.ElementTy);
}

static Value *callLevel(Builder &B, Function &Level, const Records &Known,
                        Value *Depth) {
  Value *Record = B.Rng.pick(Known.Objects);
  Value *Other = B.Rng.pick(Known.Objects);
  CallInst *Call = B.CreateCall(&Level, {Record, Other, Depth}, "r");
  if (Level.getArg(0)->hasByValAttr())
    Call->addParamAttrs(0, AttrBuilder(B.getContext())
                               .addByValAttr(Known.Ty)
                               .addAlignmentAttr(Level.getParamAlign(0)));
  return Call;
}

static void setResult(Builder &B, Value *V) {
  B.GetInsertBlock()->getTerminator()->setOperand(0, V);
}

static Function &defineLevel(Builder &Caller, Records Known) {
  Random &Rng = Caller.Rng;
  Type *Ty = Caller.ElementTy;
  Function *F = Function::Create(
      FunctionType::get(Ty, {Caller.PtrTy, Caller.PtrTy, Caller.getInt8Ty()},
                        false),
      Function::InternalLinkage, "level", Caller.module());
  for (auto [A, Name] : zip(F->args(), std::array{"record", "other", "depth"}))
    A.setName(Name);
  const bool Writes = !Rng.oneIn(4);
  if (Rng.oneIn(2))
    F->addParamAttrs(
        0, AttrBuilder(F->getContext())
               .addByValAttr(Known.Ty)
               .addAlignmentAttr(Caller.layout().getABITypeAlign(Known.Ty)));
  else if (Rng.oneIn(3))
    F->addParamAttr(0, Attribute::ReadOnly);
  if (!Writes && Rng.oneIn(2))
    F->setOnlyReadsMemory();
  ReturnInst::Create(F->getContext(), Constant::getNullValue(Ty),
                     BasicBlock::Create(F->getContext(), "entry", F));

  Builder B(*F, Rng);
  B.Weights = Caller.Weights;
  B.ElementTy = Ty;
  append_values(Known.Objects, F->getArg(0), F->getArg(0), F->getArg(1));
  Value *Depth = F->getArg(2);
  auto MaybeWrite = [&](unsigned OneIn) {
    if (!Writes || !Rng.oneIn(OneIn))
      return;
    if (Value *Ptr = Known.place(B);
        !F->getArg(0)->hasAttribute(Attribute::ReadOnly) ||
        Ptr->stripInBoundsOffsets() != F->getArg(0))
      storeValue(B, Ptr, B.CreateZExt(Depth, Ty, "conv"));
  };
  MaybeWrite(2);
  Value *Early = Rng.oneIn(3) ? read(B, Known) : nullptr;
  sideExit(B, B.CreateIsNull(Depth, "last"), [&] {
    MaybeWrite(3);
    setResult(B, Early ? Early : read(B, Known));
  });
  if (Writes && Rng.oneIn(2))
    Known.addLocal(B);
  MaybeWrite(2);
  Value *Result =
      callLevel(B, *F, Known, B.CreateSub(Depth, B.getInt8(1), "deeper"));
  MaybeWrite(8);
  if (!Rng.oneIn(4)) {
    Value *Own = Early && Rng.oneIn(2) ? Early : read(B, Known);
    Result = B.CreateBinOp(Rng.pick({Instruction::Add, Instruction::Add,
                                     Instruction::Xor, Instruction::Sub}),
                           Result, Own, "sum");
  }
  setResult(B, Result);
  addPromises(B);
  return B.finish();
}

void buildRecursion(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowAddressSpace, 0},
             {Ingredient::NoAlias, 12},
             {Ingredient::Dereferenceable, 0},
             {Ingredient::Align, 0},
             {Ingredient::ReadOnly, 0},
             {Ingredient::Writable, 0},
             {Ingredient::SeparateStorage, 0},
             {Ingredient::LoadFacts, 0},
             {Ingredient::InvariantLoads, 0},
             {Ingredient::TypeTags, 5}});
  Type *Ty = B.ElementTy = B.getIntNTy(Rng.pick({16, 24, 32, 32, 32, 64}));
  Records Known{Rng.pick<Type *>(
      {Ty, Ty, ArrayType::get(Ty, 2), StructType::get(B.getInt8Ty(), Ty)})};
  if (Rng.oneIn(2))
    Known.Objects.push_back(new GlobalVariable(
        M, Known.Ty, false,
        Rng.pick({GlobalValue::ExternalLinkage, GlobalValue::InternalLinkage}),
        Constant::getNullValue(Known.Ty), "g"));
  Function &Level = defineLevel(B, Known);
  // The callee's builder has removed the global if it had no use for it.
  if (!M.getNamedGlobal("g"))
    Known.Objects.clear();
  Known.addLocal(B);
  if (Rng.oneIn(3))
    Known.Objects.push_back(B.addParameter(B.PtrTy, "a"));
  if (Known.Ty != Ty && Rng.oneIn(2))
    store(B, Known.place(B), Ty);
  Value *Depth = Rng.oneIn(2) ? B.getInt8(Rng.between(1, 3))
                              : B.CreateAnd(B.addParameter(B.getInt8Ty(), "n"),
                                            3, "depth");
  output(B, callLevel(B, Level, Known, Depth));
  if (Rng.oneIn(2))
    load(B, Known.place(B), Ty);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
