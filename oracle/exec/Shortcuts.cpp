// The machine's main loop, and short ways through the commonest operations.
//
// A shortcut computes in one machine word. It serves only where the operands
// are well defined and no flag is broken, and leaves the rest to the rules.

#include "oracle/exec/Machine.h"

using namespace llvm;

namespace ptrfuzz::exec {

static Opcode opcodeOf(const Instruction &I) {
  if (const auto *Branch = dyn_cast<BranchInst>(&I))
    return Branch->isConditional() ? Opcode::Branch : Opcode::Jump;
  if (isa<StoreInst>(I))
    return Opcode::Store;
  if (isa<GetElementPtrInst>(I))
    return Opcode::Gep;
  if (isa<LoadInst>(I))
    return I.getType()->isX86_FP80Ty() ? Opcode::Other : Opcode::Load;

  auto IsWord = [](const Type *T) {
    return T->isIntegerTy() && T->getIntegerBitWidth() <= 64;
  };
  if (I.getNumOperands() == 0 || !IsWord(I.getOperand(0)->getType()) ||
      !(IsWord(I.getType()) || I.getType()->isPointerTy()))
    return Opcode::Other;
  const bool Wraps =
      isa<OverflowingBinaryOperator>(I) && isa<BinaryOperator>(I);
  if (!Wraps && I.hasPoisonGeneratingFlags())
    return Opcode::Other;
  switch (I.getOpcode()) {
  case Instruction::Add:
    return Opcode::Add;
  case Instruction::Sub:
    return Opcode::Sub;
  case Instruction::Mul:
    return Opcode::Mul;
  case Instruction::And:
    return Opcode::And;
  case Instruction::Or:
    return Opcode::Or;
  case Instruction::Xor:
    return Opcode::Xor;
  case Instruction::ICmp:
    return Opcode::ICmp;
  case Instruction::SExt:
    return Opcode::SExt;
  case Instruction::ZExt:
  case Instruction::Trunc:
    return Opcode::Resize;
  case Instruction::Select:
    return Opcode::Select;
  default:
    return Opcode::Other;
  }
}

void chooseShortcut(Op &O) {
  O.Code = opcodeOf(*O.Inst);
  if (O.Code < Opcode::Select)
    O.Width = O.Inst->getType()->getIntegerBitWidth();
  if (O.Code <= Opcode::Mul) {
    O.NoSignedWrap = O.Inst->hasNoSignedWrap();
    O.NoUnsignedWrap = O.Inst->hasNoUnsignedWrap();
  }
  if (O.Code == Opcode::ICmp)
    O.Predicate = cast<ICmpInst>(O.Inst)->getPredicate();
}

static bool holds(CmpInst::Predicate Predicate, uint64_t A, uint64_t B,
                  unsigned Width) {
  if (Predicate >= CmpInst::ICMP_SGT) {
    A ^= uint64_t(1) << (Width - 1);
    B ^= uint64_t(1) << (Width - 1);
  }
  switch (Predicate) {
  case CmpInst::ICMP_EQ:
    return A == B;
  case CmpInst::ICMP_NE:
    return A != B;
  case CmpInst::ICMP_UGT:
  case CmpInst::ICMP_SGT:
    return A > B;
  case CmpInst::ICMP_UGE:
  case CmpInst::ICMP_SGE:
    return A >= B;
  case CmpInst::ICMP_ULT:
  case CmpInst::ICMP_SLT:
    return A < B;
  default:
    return A <= B;
  }
}

/// Whether the exact result of \p Operation on \p A and \p B fits as the flags
/// of \p O promise.
template <typename Function>
static bool keepsFlags(const Op &O, uint64_t A, uint64_t B,
                       Function Operation) {
  using Unsigned = unsigned __int128;
  using Signed = __int128;
  if (O.NoUnsignedWrap && Operation(Unsigned(A), Unsigned(B)) >> O.Width)
    return false;
  if (!O.NoSignedWrap)
    return true;
  const Signed Exact = Operation(Signed(SignExtend64(A, O.Width)),
                                 Signed(SignExtend64(B, O.Width)));
  return Exact == SignExtend64(static_cast<uint64_t>(Exact), O.Width);
}

/// For the opcodes below Select. Returns false if the rules must decide.
static bool computeWord(const Op &O, const Scalar &Left, const Scalar &Right,
                        Scalar &Out) {
  if (Left.Marks | Right.Marks)
    return false;
  const uint64_t A = *Left.Bits.getRawData();
  const uint64_t B = *Right.Bits.getRawData();
  auto Is = [&](uint64_t Bits) {
    Out = {APInt(O.Width, Bits & maxUIntN(O.Width))};
    return true;
  };
  auto Checked = [&](auto Operation) {
    return keepsFlags(O, A, B, Operation) && Is(Operation(A, B));
  };
  switch (O.Code) {
  case Opcode::Add:
    return Checked(std::plus());
  case Opcode::Sub:
    return Checked(std::minus());
  case Opcode::Mul:
    return Checked(std::multiplies());
  case Opcode::And:
    return Is(A & B);
  case Opcode::Or:
    return Is(A | B);
  case Opcode::Xor:
    return Is(A ^ B);
  case Opcode::ICmp:
    return Is(holds(O.Predicate, A, B, Left.Bits.getBitWidth()));
  case Opcode::SExt:
    return Is(SignExtend64(A, Left.Bits.getBitWidth()));
  default:
    return Is(A);
  }
}

inline bool Machine::shortcut(const Op &O) {
  switch (O.Code) {
  case Opcode::Distance:
  case Opcode::Unmodelled:
  case Opcode::Other:
    return false;
  case Opcode::Jump:
    take(O.Edges[0]);
    return true;
  case Opcode::Branch:
    if (const Scalar &Test = *at(O.In[0]);
        !Test.Marks || require(Test, "the condition"))
      take(O.Edges[Test.Bits.isZero()]);
    return true;
  case Opcode::Store:
    store(*at(O.In[1]), O.Size, O.Fields, O.Alignment, in(O.In[0]));
    return true;
  case Opcode::Load:
    if (!O.Notes.empty())
      return false;
    load(*at(O.In[0]), O.Size, O.Fields, O.Alignment, out());
    break;
  case Opcode::Gep: {
    SmallVector<Row, 4> In;
    for (const Slot S : O.In)
      In.push_back(in(S));
    for (size_t Lane = 0; Lane < O.Out.Count; ++Lane)
      gep(O.Address, In, Lane, Registers[O.Out.Offset + Lane]);
    break;
  }
  case Opcode::Select:
    if (at(O.In[0])->Marks)
      return false;
    Registers[O.Out.Offset] = *at(O.In[at(O.In[0])->Bits.isZero() ? 2 : 1]);
    break;
  default:
    if (!computeWord(O, *at(O.In.front()), *at(O.In.back()),
                     Registers[O.Out.Offset]))
      return false;
  }
  if (Observer *Watcher = entryWatcher())
    Watcher->onValue(*O.Inst, out());
  return true;
}

void Machine::showOperands(const Op &O) {
  const Instruction &I = *O.Inst;
  const bool Branches = O.Code == Opcode::Branch
                            ? !isa<ICmpInst>(I.getOperand(0))
                            : isa<SwitchInst>(I);
  if (O.Code == Opcode::Unmodelled)
    return;
  if (Branches)
    Options.Growing->onOperands(I, *at(O.In[0]), *at(O.In[0]));
  else if (O.Code == Opcode::Distance || (isa<ICmpInst>(I) && O.Out.Count == 1))
    Options.Growing->onOperands(I, *at(O.In[0]), *at(O.In[1]));
}

Status Machine::advance() {
  while (running() && charge(1)) {
    Now = Next++;
    if (Options.Lazy)
      showOperands(*Now);
    if (!shortcut(*Now))
      step(*Now);
  }
  return State;
}

} // namespace ptrfuzz::exec
