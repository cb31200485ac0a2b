// What a back end has to get right about the stack: which locals may share a
// slot, and where the arguments of a tail call lie.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

constexpr uint64_t Word = 8;

static Value *wordOf(Builder &B, Value *Object, uint64_t Words) {
  return B.CreateConstInBoundsGEP1_64(B.getInt64Ty(), Object,
                                      B.Rng.below(Words), "p");
}

void buildStackSlots(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowAddressSpace, 0},
             {Ingredient::Dereferenceable, 0},
             {Ingredient::ConstantTripCount, 60},
             {Ingredient::DataExit, 0},
             {Ingredient::PointerCompare, 0},
             {Ingredient::LoadedCondition, 0},
             {Ingredient::Unaligned, 100}});
  B.ElementTy = B.getInt64Ty();
  const uint64_t Words = Rng.pick({1, 2, 4});
  SmallVector<AllocaInst *, 3> Dead(Rng.between(2, 3));
  for (AllocaInst *&Local : Dead)
    Local =
        B.CreateAlloca(ArrayType::get(B.ElementTy, Words), nullptr, "local");
  SmallVector<AllocaInst *, 3> Live;
  auto Use = [&](Value *Local) {
    if (Rng.oneIn(2))
      bufferCall(B, Local, Words * Word, Rng.oneIn(2));
    else if (Rng.oneIn(2))
      store(B, wordOf(B, Local, Words), B.ElementTy);
    else
      load(B, wordOf(B, Local, Words), B.ElementTy)->setVolatile(Rng.oneIn(2));
  };
  auto End = [&](size_t Index) {
    Use(Live[Index]);
    B.CreateLifetimeEnd(Live[Index]);
    Dead.push_back(Live[Index]);
    Live.erase(Live.begin() + Index);
  };
  auto Body = [&] {
    for (int64_t Left = Rng.between(3, 6); Left > 0; --Left) {
      if (!Dead.empty() && (Live.empty() || Rng.oneIn(2))) {
        Live.push_back(Dead.front());
        Dead.erase(Dead.begin());
        B.CreateLifetimeStart(Live.back());
        B.CreateMemSet(Live.back(), B.getInt8(Left), Words * Word,
                       MaybeAlign());
      } else if (Rng.oneIn(2)) {
        End(Rng.below(Live.size()));
      } else if (Live.size() > 1 && Rng.oneIn(2)) {
        Use(B.CreateSelect(condition(B), Live[0], Live[1], "fork"));
      } else {
        guard(B, condition(B), [&] { Use(Rng.pick(Live)); });
      }
    }
    while (!Live.empty())
      End(0);
  };
  if (Rng.oneIn(4))
    countedLoop(B, Body);
  else
    Body();
  observeLoads(B);
  B.finish();
}

/// Its parameters are records, which it gets by value, and then numbers.
static Function *defineCallee(Builder &B, StringRef Name, Type *Record,
                              unsigned Records, unsigned Numbers) {
  SmallVector<Type *> Parameters(Records, B.PtrTy);
  Parameters.append(Numbers, B.getInt64Ty());
  Function *F =
      Function::Create(FunctionType::get(B.getInt64Ty(), Parameters, false),
                       Function::ExternalLinkage, Name, B.module());
  F->addFnAttr(Attribute::NoInline);
  for (Argument &A : F->args())
    A.setName(A.getArgNo() < Records ? "record" : "x");
  for (const unsigned I : seq(Records))
    F->addParamAttrs(I, AttrBuilder(B.getContext())
                            .addByValAttr(Record)
                            .addAlignmentAttr(Word));
  BasicBlock::Create(B.getContext(), "entry", F);
  return F;
}

static CallInst *callWith(IRBuilderBase &B, Function &Callee,
                          ArrayRef<Value *> Arguments) {
  CallInst *Call = B.CreateCall(&Callee, Arguments, "r");
  Call->setAttributes(
      Callee.getAttributes().removeFnAttributes(B.getContext()));
  return Call;
}

void buildTailCalls(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowAddressSpace, 0}});
  Type *Number = B.ElementTy = B.getInt64Ty();
  const uint64_t Words = Rng.pick({1, 2, 3, 5});
  Type *Record = ArrayType::get(Number, Words);
  const unsigned Records = Rng.between(1, 2);
  // With many, some lie on the stack too.
  const unsigned Numbers = Rng.pick({0, 1, 2, 7, 9});

  Function *Last = defineCallee(B, "last", Record, Records, Numbers);
  IRBuilder<> In(&Last->front());
  auto Field = [&](Value *Object) {
    return In.CreateConstInBoundsGEP1_64(Number, Object, Rng.below(Words), "p");
  };
  Value *Sum = In.getInt64(Rng.below(9));
  for (Argument &A : Last->args())
    if (A.getArgNo() < Records || A.getArgNo() + 2 >= Last->arg_size()) {
      Value *Term = A.getArgNo() < Records
                        ? In.CreateLoad(Number, Field(&A), "v")
                        : static_cast<Value *>(&A);
      Sum = In.CreateAdd(In.CreateMul(Sum, In.getInt64(31), "w"), Term, "sum");
    }
  In.CreateRet(Sum);

  Function *Middle = defineCallee(B, "middle", Record, Records, Numbers);
  In.SetInsertPoint(&Middle->front());
  SmallVector<Value *> Passed(make_pointer_range(Middle->args()));
  if (Rng.oneIn(2))
    In.CreateStore(In.getInt64(77), Field(Passed[0]));
  if (Rng.oneIn(2))
    std::swap(Passed[0], Passed[Records - 1]);
  else if (Rng.oneIn(4))
    Passed[0] = Passed[Records - 1];
  if (Numbers && Rng.oneIn(2))
    std::swap(Passed[Records + Rng.below(Numbers)], Passed.back());
  CallInst *Tail = callWith(In, *Last, Passed);
  Tail->setTailCallKind(Rng.pick(
      {CallInst::TCK_None, CallInst::TCK_Tail, CallInst::TCK_MustTail}));
  In.CreateRet(Tail);

  SmallVector<Value *> Given;
  for (const unsigned I : seq(Records)) {
    Given.push_back(B.CreateAlloca(Record, nullptr, "local"));
    cast<AllocaInst>(Given.back())->setAlignment(Align(Word));
    B.CreateMemSet(Given.back(), B.getInt8(I + 1), Words * Word, MaybeAlign());
    store(B, wordOf(B, Given.back(), Words), Number);
  }
  while (Given.size() < Middle->arg_size())
    Given.push_back(data(B, Number));
  output(B, callWith(B, *Middle, Given));
  load(B, wordOf(B, Given[0], Words), Number);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
