// The output's side of a proof by induction, and the obligations.

#include "oracle/smt/encode/InStep.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz::smt {

void InStep::encode(Encoder &E, const Loop &L, const Edge &Entry) {
  if (E.Options.Original)
    encodeOutput(E, L, Entry);
  else
    encodeOriginal(E, L, Entry);
}

std::string InStep::nameOfLoops() const {
  return Around.empty()
             ? ""
             : formatv(" in {0}", Plan.Phases.find(Around.back().first) -
                                      Plan.Phases.begin())
                   .str();
}

void InStep::aside(Encoder &E, Stretch Part, function_ref<void()> Encode) {
  const SaveAndRestore Kind(E.Part, std::max(E.Part, Part));
  const SaveAndRestore Exits(E.Pending);
  const SaveAndRestore Values(E.Values);
  const SaveAndRestore HasLeft(E.HasLeft);
  const SaveAndRestore Ends(E.Out.Ends);
  const SaveAndRestore Returns(E.Out.Returns);
  const SaveAndRestore MemorySeen(E.Out.MemorySeen);
  const SaveAndRestore Result(E.Out.Result);
  const SaveAndRestore End(E.Out.End);
  Encode();
}

InStep::Path InStep::pathTo(const Loop *Output) const {
  Path Longer = Around;
  Longer.emplace_back(Output, false);
  return Longer;
}

void InStep::require(const Encoder &E, Term Holds) {
  if (E.Part == Stretch::Current)
    Obligations.push_back({Obligation::Kind::Other, !Holds});
}

/// Whether \p New may not stand for \p Old. The next iteration goes on with \p
/// Old in its place, so only poison may become something else.
static Term differs(const Scalar &Old, const Scalar &New) {
  Term Same = !New.Poison && eq(Old.allBits(), New.allBits());
  if (Old.From.exists())
    Same = Same && eq(Old.From.Low, New.From.Low) &&
           eq(Old.From.High, New.From.High) &&
           eq(Old.From.Origin, New.From.Origin);
  return !Old.Poison && !Same;
}

bool canRunAtHeader(const Instruction &I, const Loop &L) {
  constexpr unsigned MaxOperations = 24;
  SmallVector<const Value *> Needed = {&I};
  for (unsigned Count = 0; !Needed.empty() && Count < MaxOperations; ++Count) {
    const auto *Next = dyn_cast<Instruction>(Needed.pop_back_val());
    if (!Next || !L.contains(Next) ||
        (isa<PHINode>(Next) && Next->getParent() == L.getHeader()))
      continue;
    if (isa<LoadInst, StoreInst>(Next))
      Needed.push_back(getLoadStorePointerOperand(Next));
    else if (isa<BinaryOperator, CastInst, CmpInst, GetElementPtrInst,
                 SelectInst>(Next))
      append_range(Needed, Next->operand_values());
    else
      return false;
  }
  return Needed.empty();
}

// It is a function of the state at the header alone, whichever path follows. So
// what is shown of one header is what is assumed of the next.
Row InStep::valueAt(Encoder &E, const Value &Wanted, const Visit &V,
                    const Edge &Old) {
  const auto *I = dyn_cast<Instruction>(&Wanted);
  if (isa<Constant>(Wanted))
    return E.valueOf(Wanted);
  if (!I || !V.Original->contains(I))
    return V.Outside.contains(&Wanted) ? V.Outside.at(&Wanted)
                                       : E.poison(Wanted.getType());
  for (const auto [Phi, Value] : zip(V.Original->getHeader()->phis(), Old.Phis))
    if (&Phi == I)
      return Value;
  if (const Value *Operand = getLoadStorePointerOperand(I)) {
    const Scalar Pointer = valueAt(E, *Operand, V, Old)[0];
    Type *Ty = getLoadStoreType(I);
    // The access need not run, and a read means nothing outside its object.
    const Term Stray =
        Pointer.Poison || slt(Pointer.address(), Pointer.From.Low) ||
        slt(Pointer.From.High,
            Pointer.address() + E.W.exact(E.DL.getTypeStoreSize(Ty)));
    Row Held = E.read(Old.Then.Memory, Pointer, Ty);
    for (Scalar &Lane : Held)
      Lane.Poison = Lane.Poison || Stray;
    return Held;
  }
  SmallVector<Row, 3> In;
  for (const Value *Operand : I->operand_values())
    In.push_back(valueAt(E, *Operand, V, Old));
  const SaveAndRestore Never(E.Reached, E.T.truth(false));
  const SaveAndRestore Unchanged(E.Now);
  return E.compute(cast<Operator>(*I), In);
}

// Poison stands for whatever the output has in place of a delayed store.
const Layer *InStep::memoryAt(Encoder &E, const Edge &Old) const {
  const Layer *Memory = Old.Then.Memory;
  for (const Touch &Store : Holes)
    Memory = E.H.merge(Store.Reached,
                       E.H.fill(Memory, Store.At, Store.Size,
                                {E.T.constant(8, 0), E.T.truth(true)}),
                       Memory);
  return Memory;
}

/// The slots that the output takes over from the original.
static SmallVector<State::Slot>
sharedSlots(ArrayRef<std::pair<State::Slot, unsigned>> Changing) {
  SmallVector<State::Slot> Slots(make_first_range(Changing));
  Slots.append({{State::Kind::Calls, 0}, {State::Kind::Volatiles, 0}});
  return Slots;
}

/// The output at its header, in its iteration \p Number.
Encoder::Edge InStep::mirror(Encoder &E, const Summary &S, const Visit &V,
                             const Edge &Old, Term Number) const {
  const Phase &Own = Plan.Phases.find(&S.L)->second;
  Edge Start = E.startOf(S, Number, E.T.truth(true));
  Start.Taken = Old.Taken;
  Start.Then.Memory = memoryAt(E, Old);
  for (const auto &[Kind, Index] : sharedSlots(S.ChangingSlots))
    Start.Then.Slots[{Kind, Index}] = Old.Then.get(E.T, Kind, Index);
  for (auto [Value, First, Tried] :
       zip(Start.Phis, S.Entry.Phis, Own.Invariants))
    if (!Tried.empty()) {
      Value = valueAt(E, *Tried[0], V, Old);
    } else if (Own.Factor > 1) {
      for (auto [Lane, Was] : zip(Value, First))
        Lane.Poison = Was.Poison;
    }
  return Start;
}

void InStep::relate(Encoder &E, const Summary &S, const Visit &V,
                    const Edge &Old, const Edge &New, Obligation::Kind OfPhis) {
  const Term When = Old.Taken && New.Taken;
  if (When.isZero() || !V.IsCurrent)
    return;
  const Phase &Own = Plan.Phases.find(&S.L)->second;
  Memories.push_back({When, memoryAt(E, Old), New.Then.Memory, &S.L, &V});
  for (const auto &[Kind, Index] : sharedSlots(S.ChangingSlots))
    require(E, implies(When, eq(Old.Then.get(E.T, Kind, Index),
                                New.Then.get(E.T, Kind, Index))));
  for (auto [Index, Value, First, Tried] :
       enumerate(New.Phis, S.Entry.Phis, Own.Invariants)) {
    if (Tried.empty()) {
      for (auto [Lane, Was] : zip(Value, First))
        if (Own.Factor > 1)
          require(E, implies(When && Lane.Poison, Was.Poison));
      continue;
    }
    Term Broken = E.T.truth(false);
    for (auto [A, B] : zip(valueAt(E, *Tried[0], V, Old), Value))
      Broken = Broken || differs(A, B);
    Obligations.push_back({OfPhis, When && Broken, &S.L, unsigned(Index)});
  }
}

// A vector loop ends when its counter is equal to a bound. That says that there
// is room for another iteration only since the counter is also below it.
Term InStep::inRange(Encoder &E, const Summary &S, Term Number) const {
  const BasicBlock *Latch = S.L.getLoopLatch();
  const auto *Test =
      Latch ? dyn_cast<ICmpInst>(Latch->getTerminator()->getOperand(0))
            : nullptr;
  for (auto [Phi, First, Steps] :
       zip(S.L.getHeader()->phis(), S.Entry.Phis, S.Phis))
    if (Test && Steps[0].Increment == Test->getOperand(0) &&
        Steps[0].Step.isConstant() && S.L.isLoopInvariant(Test->getOperand(1)))
      return slt(zext(First[0].Bits, Exact) +
                     Number * Steps[0].Step->value().zext(Exact),
                 zext(E.valueOf(*Test->getOperand(1))[0].Bits, Exact));
  return E.T.truth(true);
}

void InStep::encodeOutput(Encoder &E, const Loop &L, const Edge &Entry) {
  const auto Found = Visits.find(pathTo(&L));
  if (Found == Visits.end())
    return require(E, !Entry.Taken);
  Visit &V = Found->second;
  V.Met = true;
  Summary S{L, Entry, E.T.nextId()};
  E.findRecurrences(S);
  if (!E.Refused.empty())
    return;
  const SaveAndRestore Outer(Holes);
  for (const Touch &Store : V.Stores)
    if (is_contained(Plan.Phases.find(&L)->second.Delayed, Store.Inst))
      Holes.push_back(Store);
  // Unless the loops share the work, each goes on just if the other does.
  auto Follows = [&](Term New, Term Old) {
    require(E, V.Enters.exists() ? implies(New, Old) : eq(New, Old));
  };

  Follows(Entry.Taken, V.Entry.Taken);
  relate(E, S, V, V.Entry, Entry, Obligation::Kind::FirstPhi);
  if (V.Enters.exists())
    Definitions.push_back(eq(V.Enters, Entry.Taken));
  if (V.InRange.exists()) {
    Definitions.push_back(eq(V.InRange, inRange(E, S, V.Number)));
    require(E, implies(Entry.Taken, inRange(E, S, E.W.exact(0))));
  }

  if (V.EarlierNumber.exists() && !V.Earlier.Taken.isZero()) {
    const SaveAndRestore Undefined(E.Out.Undefined);
    const SaveAndRestore Misaligned(E.Out.Misaligned);
    Around.emplace_back(&L, true);
    aside(E, Stretch::Earlier, [&] {
      E.iterate(L, mirror(E, S, V, V.Earlier, V.EarlierNumber),
                V.EarlierNumber);
    });
    Around.pop_back();
  }

  Around.emplace_back(&L, false);
  const Edge Back = E.iterate(L, mirror(E, S, V, V.Start, V.Number), V.Number);
  Around.pop_back();
  if (!E.Refused.empty())
    return;
  Follows(Back.Taken, V.Back.Taken);
  relate(E, S, V, V.Back, Back, Obligation::Kind::NextPhi);
  if (V.Leaves.exists())
    Definitions.push_back(eq(V.Leaves, !Back.Taken));
  if (V.InRange.exists())
    require(E, implies(Back.Taken, inRange(E, S, V.Number + 1)));
}

std::vector<InStep::Obligation> InStep::finish(Heap &H, World &W,
                                               std::vector<Term> &Facts) {
  for (const Visit &V : make_second_range(Visits))
    if (!V.Met && V.Enters.exists())
      Definitions.push_back(!V.Enters);
    else if (!V.Met && V.IsCurrent)
      Obligations.push_back({Obligation::Kind::Other, V.Entry.Taken});
  append_range(Facts, Definitions);

  const Term Address = W.T.apply("probe", Exact, {}, UINT64_MAX);
  const Place At{Address, Address, W.anyObject(0)};
  for (const MemoryObligation &Each : Memories) {
    auto Differs = [&](unsigned Bytes, Type *Pointer) {
      const Contents A = H.read(Each.Old, At, Bytes, Pointer);
      const Contents B = H.read(Each.New, At, Bytes, Pointer);
      return differs({A.Bits, !isZero(A.Poison), A.From},
                     {B.Bits, !isZero(B.Poison), B.From});
    };
    if (Each.Old == Each.New)
      continue;
    Obligation Same{Obligation::Kind::Memory, Differs(1, nullptr), Each.Loop};
    for (const Touch &Store : Each.Of->Stores)
      Same.Stores.emplace_back(Store.Inst,
                               Store.Reached &&
                                   smt::inRange(Address, Store.At.Address,
                                                Store.At.Address + Store.Size));
    Same.Broken = Each.When && Same.Broken;
    Obligations.push_back(Same);
    for (Type *Pointer : H.StoredPointers) {
      Same.Broken =
          Each.When && Differs(W.DL.getTypeStoreSize(Pointer), Pointer);
      Obligations.push_back(Same);
    }
  }
  std::vector<Obligation> Ordered;
  for (const auto Kind : {Obligation::Kind::FirstPhi, Obligation::Kind::NextPhi,
                          Obligation::Kind::Memory, Obligation::Kind::Other})
    copy_if(Obligations, std::back_inserter(Ordered), [&](const Obligation &O) {
      return O.What == Kind && !O.Broken.isZero();
    });
  return Ordered;
}

} // namespace ptrfuzz::smt
