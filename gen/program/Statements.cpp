// The statements of a whole program: accesses, copies, branches and loops.

#include "gen/program/Body.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz::gen {

static constexpr unsigned MaxNesting = 2;

static bool isSlot(const Layout &L) { return L.What == Layout::Pointer; }

Value *Body::number() {
  if (!Numbers.empty() && !Rng.oneIn(4))
    return Rng.pick(Numbers);
  return CreateLoad(getInt32Ty(), pointerTo(W.Int).Itself, "n");
}

Value *Body::condition() {
  if (W.wants(Trait::Comparisons, 50)) {
    const Pointer One =
        pointerTo(W.pickLayout([](const Layout &) { return true; }));
    Value *Other = Rng.oneIn(3) ? Constant::getNullValue(getPtrTy())
                                : pointerTo(One.Pointee).Itself;
    return CreateICmpEQ(One.Itself, Other, "same");
  }
  Value *Source = number();
  return CreateIsNull(CreateAnd(Source, Rng.pick({1, 1, 2, 4}), "bit"), "c");
}

void Body::count(Value *Number) {
  Sum = isa<Constant>(Sum) ? Number : CreateAdd(Sum, Number, "sum");
}

/// Follows \p P to a number, and reads or writes that.
void Body::touch(Pointer P) {
  for (unsigned Steps = 0; P.Pointee->What != Layout::Int; ++Steps) {
    if (P.Pointee->What == Layout::Code || Steps == 4)
      return;
    P = P.Pointee->isAggregate() ? memberOf(P, Rng.below(P.Pointee->size()))
                                 : loadPointer(P);
  }
  const bool Volatile = W.wants(Trait::Volatile, 30);
  if (Rng.oneIn(2))
    count(CreateLoad(getInt32Ty(), P.Itself, Volatile, "v"));
  else
    CreateStore(Rng.oneIn(3) ? Sum : getInt32(Rng.between(0, 9)), P.Itself,
                Volatile);
}

void Body::storePointer() {
  const Pointer Slot = pointerTo(W.pickLayout(isSlot));
  const Pointer New = pointerTo(Slot.Pointee->Parts[0], !Slot.Local);
  if (!W.wants(Trait::Atomics, 50)) {
    CreateStore(New.Itself, Slot.Itself, W.wants(Trait::Volatile, 20));
    return;
  }
  constexpr auto Order = AtomicOrdering::SequentiallyConsistent;
  Value *Old = nullptr;
  if (Rng.oneIn(2))
    Old = CreateAtomicRMW(AtomicRMWInst::Xchg, Slot.Itself, New.Itself, {},
                          Order);
  else
    Old = CreateExtractValue(CreateAtomicCmpXchg(Slot.Itself,
                                                 loadPointer(Slot).Itself,
                                                 New.Itself, {}, Order, Order),
                             0);
  Old->setName("old");
  keep({Old, New.Pointee, Slot.Local});
}

void Body::copy() {
  const Layout *L = W.pickLayout([&](const Layout &Each) {
    return Each.isAggregate() || (isSlot(Each) && Rng.oneIn(3));
  });
  if (!L)
    return storePointer();
  const Pointer To = pointerTo(L);
  const Pointer From = pointerTo(L, !To.Local);
  const uint64_t Size = W.M.getDataLayout().getTypeAllocSize(L->Ty);
  const Align Alignment = W.M.getDataLayout().getABITypeAlign(L->Ty);
  Type *Whole = nullptr;
  if (W.wants(Trait::AggregateCopies, 70))
    Whole = L->Ty;
  else if (Size % 8 == 0 && Size > 8 && W.wants(Trait::VectorCopies, 70))
    Whole = FixedVectorType::get(getPtrTy(), Size / 8);
  else if (Size <= 16 && W.wants(Trait::IntegerCopies, 70))
    Whole = getIntNTy(8 * Size);
  if (Whole)
    CreateAlignedStore(CreateAlignedLoad(Whole, From.Itself, Alignment, "all"),
                       To.Itself, Alignment);
  else
    CreateMemTransferInst(Rng.oneIn(4) ? Intrinsic::memmove : Intrinsic::memcpy,
                          To.Itself, Alignment, From.Itself, Alignment,
                          getInt64(Size), W.wants(Trait::Volatile, 30));
}

/// With \p Then, only that runs under the condition.
void Body::branch(Value *Condition, function_ref<void()> Then) {
  const SaveAndRestore Inside(Nesting, Nesting + 1);
  BasicBlock *Arms[] = {BasicBlock::Create(Context, "then", Own.F),
                        BasicBlock::Create(Context, "else", Own.F)};
  CreateCondBr(Condition, Arms[0], Arms[1]);
  const Layout *Merged = Then || Rng.oneIn(2)
                             ? nullptr
                             : W.pickLayout([](auto &) { return true; });
  struct End {
    BasicBlock *Block;
    Value *Sum;
    Pointer Result;
  };
  SmallVector<End, 2> Ends;
  for (BasicBlock *Arm : Arms) {
    const SaveAndRestore Outer(Scope);
    const SaveAndRestore Before(Sum);
    SetInsertPoint(Arm);
    if (Then && Arm == Arms[0])
      Then();
    else if (!Then)
      statements(Rng.between(Arm == Arms[0], 2));
    if (!Then && Arm == Arms[0] && W.wants(Trait::EarlyReturns, 50)) {
      finish();
      continue;
    }
    const Pointer Result = Merged ? pointerTo(Merged) : Pointer();
    Ends.push_back({GetInsertBlock(), Sum, Result});
  }
  BasicBlock *Join = BasicBlock::Create(Context, "join", Own.F);
  for (const End &Each : Ends)
    BranchInst::Create(Join, Each.Block);
  SetInsertPoint(Join);
  auto Merge = [&](auto Get, StringRef Name) -> Value * {
    if (Get(Ends.front()) == Get(Ends.back()))
      return Get(Ends.front());
    PHINode *Phi = CreatePHI(Get(Ends[0])->getType(), 2, Name);
    for (const End &Each : Ends)
      Phi->addIncoming(Get(Each), Each.Block);
    return Phi;
  };
  Sum = Merge([](const End &E) { return E.Sum; }, "sum");
  if (Merged)
    keep({Merge([](const End &E) { return E.Result.Itself; }, "merged"), Merged,
          Ends.front().Result.Local || Ends.back().Result.Local});
}

/// Two or three iterations, each of which hands a pointer to the next.
void Body::loop() {
  const SaveAndRestore Inside(Nesting, Nesting + 1);
  const Pointer First = pointerTo(
      W.pickLayout([](const Layout &L) { return L.What != Layout::Code; }));
  BasicBlock *Before = GetInsertBlock();
  BasicBlock *Header = BasicBlock::Create(Context, "loop", Own.F);
  CreateBr(Header);
  SetInsertPoint(Header);
  auto Start = [&](Value *Initial, StringRef Name) {
    PHINode *Phi = CreatePHI(Initial->getType(), 2, Name);
    Phi->addIncoming(Initial, Before);
    return Phi;
  };
  PHINode *Counter = Start(getInt32(0), "i");
  PHINode *Total = Start(Sum, "sum");
  PHINode *Previous = Start(First.Itself, "previous");
  Sum = Total;
  Numbers.push_back(Counter);
  keep({Previous, First.Pointee, /*Local=*/true});
  const Pointer Early =
      Rng.oneIn(2) ? newObject(First.Pointee, false) : Pointer();
  statements(Rng.between(1, 3));
  if (Rng.oneIn(2))
    touch({Previous, First.Pointee, /*Local=*/true});
  const Pointer Next = Early.Itself ? Early : pointerTo(First.Pointee);
  Numbers.pop_back();
  Value *Step = CreateAdd(Counter, getInt32(1), "i.next");
  Counter->addIncoming(Step, GetInsertBlock());
  Total->addIncoming(Sum, GetInsertBlock());
  Previous->addIncoming(Next.Itself, GetInsertBlock());
  BasicBlock *Exit = BasicBlock::Create(Context, "exit", Own.F);
  CreateCondBr(CreateICmpEQ(Step, getInt32(Rng.between(2, 3)), "done"), Exit,
               Header);
  SetInsertPoint(Exit);
}

void Body::statement() {
  --W.Budget;
  if (MayCall && W.wants(Trait::Calls, IsEntry && W.Open ? 50 : 25))
    return call();
  if (MayCall && W.wants(Trait::FunctionPointers, 20))
    return call();
  if (Nesting < MaxNesting && W.wants(Trait::Branches, 18))
    return branch(condition(), nullptr);
  if (Nesting < MaxNesting && W.wants(Trait::Loops, 18))
    return loop();
  if (W.wants(Trait::OpaqueCalls, 20))
    return callOpaque();
  if ((W.has(Trait::BulkCopies) || W.has(Trait::AggregateCopies) ||
       W.has(Trait::VectorCopies) || W.has(Trait::IntegerCopies)) &&
      Rng.oneIn(3))
    return copy();
  if (Rng.percent(W.Open ? 35 : 60))
    return storePointer();
  touch(pointerTo(
      W.pickLayout([](const Layout &L) { return L.What != Layout::Code; })));
}

void Body::statements(int64_t Count) {
  for (; Count > 0 && W.Budget > 0; --Count)
    statement();
}

Body::Body(World &W, Routine &Own, bool MayCall)
    : IRBuilder(W.M.getContext()), W(W), Rng(W.Rng), Own(Own),
      IsEntry(W.M.empty()), MayCall(MayCall), Sum(getInt32(0)) {
  Own.F = Function::Create(Own.Form.type(Context),
                           IsEntry || (W.Open && Rng.oneIn(6))
                               ? GlobalValue::ExternalLinkage
                               : GlobalValue::InternalLinkage,
                           IsEntry ? "f" : "h", W.M);
  Own.F->setAttributes(Own.Form.attributes(Context));
  SetInsertPoint(BasicBlock::Create(Context, "entry", Own.F));
  for (auto [A, P] : zip(Own.F->args(), Own.Form.Parameters)) {
    A.setName(P.Pointee ? "a" : "x");
    if (!P.Pointee)
      Numbers.push_back(&A);
    else if (P.How != Signature::Passing::Result)
      keep({&A, P.Pointee, P.How == Signature::Passing::ByValue});
  }
  if (W.has(Trait::Recursion))
    Fuel =
        IsEntry ? getInt32(Rng.between(1, 2)) : cast<Value>(Own.F->getArg(0));
}

void Body::fill() {
  if (!IsEntry) {
    // What a function does to its parameters is what its callers can see.
    if (!Scope.empty() && !Rng.oneIn(3))
      touch(Rng.pick(Scope));
    W.Budget = std::max<int64_t>(W.Budget, 1);
  }
  statements(IsEntry ? W.Budget : Rng.between(1, 4));
  // What has been stored must be read again, for anyone to be wrong about it.
  for (int64_t Left = IsEntry ? Rng.between(2, 4) : 0; Left > 0; --Left)
    if (const auto P = pickPointer([](const Pointer &Each) {
          return Each.Pointee->What != Layout::Code;
        }))
      touch(*P);
  finish();
  Own.Finished = true;
}

} // namespace ptrfuzz::gen
