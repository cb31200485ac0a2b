// Control flow, and the choice of the rule for an operation.

#include "oracle/exec/Machine.h"
#include "support/Random.h"

using namespace llvm;

namespace ptrfuzz::exec {

Machine::Machine(const Bytecode &P, const Witness &Input,
                 const RunOptions &Options)
    : P(P), Input(Input), Mem(Input, Options.Part == Role::After ? 0 : Loose),
      Promises(Options.Part == Role::After), DL(P.layout()), Options(Options),
      ChosenMark(Options.Part == Role::Before && !Options.Guesses ? Chosen : 0),
      LooseMark(Options.Part == Role::After ? 0 : Loose) {
  start();
}

Status Machine::run() {
  while (advance() == Status::AtCall)
    finishCall(effect());
  return State;
}

void Machine::stop(Status Why, const Twine &Text) {
  if (State != Status::Running && State != Status::AtCall)
    return;
  State = Why;
  Reason = Text.str();
}

std::string Machine::failure() const {
  std::string Place = where() ? where()->getOpcodeName() : "entry";
  if (where() && where()->hasName())
    Place += " %" + where()->getName().str();
  return "at the " + Place + ", " + Reason;
}

bool Machine::require(const Scalar &S, const char *Use) {
  if (S.poison())
    undefined(Twine(Use) + " is poison");
  else if (S.Marks)
    stop(Status::Doubtful, Twine(Use) + " is undefined or freely chosen");
  return running() || State == Status::AtCall;
}

void Machine::mayPoison(Scalar &Out, bool Does) const {
  if (Out.Marks & Chosen)
    Out.Marks |= Loose;
  if (Does)
    Out.Marks |= Poison;
}

APInt Machine::noise(unsigned Width, uint64_t Key) const {
  // Small values make indices valid and comparisons go both ways.
  uint64_t Bits = mix(Input.Seed, Key);
  return APInt(64, Bits & 3 ? (Bits >> 8) % 5 : Bits >> 2).zextOrTrunc(Width);
}

Scalar Machine::freeze(const Scalar &S) {
  if (!S.poison())
    return {S.Bits, S.Object, S.Basis,
            uint8_t(S.Marks ? ChosenMark | (S.Marks & (Chosen | Unknown)) : 0)};
  unsigned Width = S.Bits.getBitWidth();
  size_t Index = Freezes++;
  return {.Bits = Index < Input.Frozen.size()
                      ? Input.Frozen[Index].Bits.zextOrTrunc(Width)
                      : noise(Width, Index),
          .Marks = ChosenMark};
}

void Machine::take(const Edge &E) {
  // The phis of a block all read before any of them writes.
  if (E.Moves.size() == 1) {
    const auto [From, To] = E.Moves[0];
    std::copy_n(at(From), To.Count, Registers + To.Offset);
  } else if (!E.Moves.empty()) {
    PhiValues.clear();
    for (const auto &[From, To] : E.Moves)
      for (const Scalar &S : in(From))
        PhiValues.push_back(S);
    const Scalar *Value = PhiValues.begin();
    for (const auto &[From, To] : E.Moves)
      for (uint32_t I = 0; I < To.Count; ++I)
        Registers[To.Offset + I] = *Value++;
  }
  for (const auto &[Phi, At] : E.FastPhis)
    applyFastMath(*Phi, {}, {Registers + At.Offset, At.Count});
  Next = &Frames.back().Body->Ops[E.FirstOp];
  if (Observer *Watcher = entryWatcher()) {
    Watcher->onBlock(*E.To);
    if (Options.ShowsPhis)
      for (const auto [Phi, Move] : zip(E.To->phis(), E.Moves))
        Watcher->onValue(Phi, in(Move.second));
  } else if (Options.Watcher && running()) {
    Options.Watcher->onCalleeBlock(*E.To);
  }
}

void Machine::terminator(const Op &O) {
  if (const auto *Switch = dyn_cast<SwitchInst>(O.Inst)) {
    const Scalar &Condition = operand(0)[0];
    if (!require(Condition, "the condition"))
      return;
    for (const auto &Case : Switch->cases())
      if (Case.getCaseValue()->getValue() == Condition.Bits)
        return take(O.Edges[Case.getSuccessorIndex()]);
    take(O.Edges[0]);
  } else if (isa<ReturnInst>(O.Inst)) {
    leave(O.In.empty() ? OwnedRow() : OwnedRow(operand(0)));
  } else {
    undefined("it is reached");
  }
}

void Machine::compute(const Operator &O, ArrayRef<Row> In, MutableRow Out) {
  auto Each = [&](auto Rule) {
    for (size_t I = 0; I < Out.size(); ++I)
      Out[I] = Rule(I);
  };
  switch (O.getOpcode()) {
  case Instruction::GetElementPtr:
    for (const Gep G(cast<GEPOperator>(O), DL); auto [I, S] : enumerate(Out))
      gep(G, In, I, S);
    return;
  case Instruction::ICmp:
    return Each([&](size_t I) {
      if (Options.Displaced)
        return integerCompare(cast<ICmpInst>(O), observed(In[0][I]),
                              observed(In[1][I]));
      return integerCompare(cast<ICmpInst>(O), In[0][I], In[1][I]);
    });
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
    return Each([&](size_t I) { return integerCast(O, In[0][I]); });
  case Instruction::PtrToInt:
  case Instruction::PtrToAddr:
  case Instruction::IntToPtr:
  case Instruction::AddrSpaceCast:
    return Each([&](size_t I) { return pointerCast(O, In[0][I]); });
  case Instruction::Freeze:
    return Each([&](size_t I) { return freeze(In[0][I]); });
  case Instruction::BitCast:
    return recast(In[0], widthOf(O.getType(), DL), Out);
  case Instruction::ExtractElement:
  case Instruction::InsertElement:
  case Instruction::ShuffleVector:
  case Instruction::ExtractValue:
  case Instruction::InsertValue:
    return rearrange(O, In, Out);
  case Instruction::Select:
    Each([&](size_t I) { return select(lane(In[0], I), In[1][I], In[2][I]); });
    break;
  case Instruction::FNeg:
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FMul:
  case Instruction::FDiv:
  case Instruction::FRem:
    Each([&](size_t I) {
      return floatBinary(O.getOpcode(), O.getType(), In[0][I], In.back()[I]);
    });
    break;
  case Instruction::FCmp:
    Each([&](size_t I) {
      const fltSemantics &Format =
          O.getOperand(0)->getType()->getScalarType()->getFltSemantics();
      bool Holds = FCmpInst::compare(APFloat(Format, In[0][I].Bits),
                                     APFloat(Format, In[1][I].Bits),
                                     cast<FCmpInst>(O).getPredicate());
      return Scalar{.Bits = APInt(1, Holds),
                    .Marks = uint8_t(In[0][I].Marks | In[1][I].Marks)};
    });
    break;
  case Instruction::FPTrunc:
  case Instruction::FPExt:
  case Instruction::FPToSI:
  case Instruction::FPToUI:
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    Each([&](size_t I) { return floatCast(O, In[0][I]); });
    break;
  default:
    return Each([&](size_t I) { return integerBinary(O, In[0][I], In[1][I]); });
  }
  if (const auto *Math = dyn_cast<FPMathOperator>(&O))
    applyFastMath(*Math, In, Out);
}

void Machine::step(const Op &O) {
  const Instruction &I = *O.Inst;
  if (O.Code == Opcode::Unmodelled)
    return stop(Status::Doubtful, NotModelled + P.Unmodelled.lookup(&I));
  switch (I.getOpcode()) {
  case Instruction::Call:
  case Instruction::Invoke:
    return call(O);
  case Instruction::Fence:
    return;
  case Instruction::Load:
    load(*at(O.In[0]), O.Size, O.Fields, O.Alignment, out());
    if (running() && !O.Notes.empty())
      annotate(O.Notes[0], I.getType(), out());
    break;
  case Instruction::Alloca:
    allocateStack(cast<AllocaInst>(I), operand(0)[0]);
    break;
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg:
    atomic(O);
    break;
  default:
    if (I.isTerminator())
      return terminator(O);
    SmallVector<Row, 4> In;
    for (Slot S : O.In)
      In.push_back(in(S));
    compute(cast<Operator>(I), ArrayRef(In).take_front(I.getNumOperands()),
            out());
    // Where an object lies makes no difference to a distance within it.
    if (O.Code == Opcode::Distance && !In[2][0].Marks && !In[3][0].Marks &&
        In[2][0].Object == In[3][0].Object && !I.hasPoisonGeneratingFlags())
      out()[0].Marks = 0;
  }
  // The x87 has encodings that are no value. LLVM may make them one.
  if (I.getType()->isX86_FP80Ty() && running())
    if (Scalar &S = out()[0];
        APFloat(APFloat::x87DoubleExtended(), S.Bits).bitcastToAPInt() !=
        S.Bits)
      S.Marks |= ChosenMark;
  if (Observer *Watcher = entryWatcher())
    Watcher->onValue(I, out());
}

} // namespace ptrfuzz::exec
