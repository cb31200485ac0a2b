// A loop whose trip count is hard to work out: any start, step, test and limit,
// in a type so narrow, or with numbers so large, that they come near a wrap.
//
// The numbers are drawn until a trial in constants ends soon. That trial also
// says which flags the step may have. Some numbers then become parameters.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// The iterations of a trial.
constexpr unsigned MaxTrips = 260;

namespace {
struct Count {
  /// Whether a run with these numbers ends. Sets the flags that it keeps.
  bool ends();

  APInt Start, Step, Limit;
  Instruction::BinaryOps Opcode = Instruction::Add;
  /// With which the loop goes on.
  CmpInst::Predicate Predicate = CmpInst::ICMP_NE;
  bool TestsFirst = false;
  bool NSW = true;
  bool NUW = true;
};
} // namespace

bool Count::ends() {
  APInt Now = Start;
  for (unsigned Trips = 0; Trips < MaxTrips; ++Trips) {
    if (TestsFirst && !ICmpInst::compare(Now, Limit, Predicate))
      return Trips > 0;
    bool Signed = true;
    bool Unsigned = true;
    if (Opcode == Instruction::Add) {
      (void)Now.uadd_ov(Step, Unsigned);
      Now = Now.sadd_ov(Step, Signed);
    } else if (Opcode == Instruction::Mul) {
      (void)Now.umul_ov(Step, Unsigned);
      Now = Now.smul_ov(Step, Signed);
    } else {
      Now = Opcode == Instruction::Shl    ? Now.shl(Step)
            : Opcode == Instruction::LShr ? Now.lshr(Step)
                                          : Now.ashr(Step);
    }
    NSW &= !Signed;
    NUW &= !Unsigned;
    if (!TestsFirst && !ICmpInst::compare(Now, Limit, Predicate))
      return Trips > 0;
  }
  return false;
}

static APInt number(Builder &B, Type *Ty) {
  if (B.Rng.oneIn(3))
    return APInt(64, B.Rng.next()).zextOrTrunc(Ty->getIntegerBitWidth());
  return (B.Rng.oneIn(2) ? extremeConstant(B, Ty)
                         : integer(Ty, B.Rng.between(-4, 12)))
      ->getValue();
}

static Count drawCount(Builder &B, Type *Ty) {
  Random &Rng = B.Rng;
  while (true) {
    Count C;
    C.Start = number(B, Ty);
    C.Step = Rng.oneIn(3) ? number(B, Ty) : smallConstant(B, Ty)->getValue();
    C.Limit =
        Rng.oneIn(3) ? C.Start + (C.Step * Rng.between(1, 9)) : number(B, Ty);
    if (Rng.oneIn(12)) {
      C.Opcode = Rng.pick({Instruction::Mul, Instruction::Shl,
                           Instruction::LShr, Instruction::AShr});
      C.Step = Rng.between(1, 3);
    }
    C.Predicate =
        Rng.pick({CmpInst::ICMP_NE, CmpInst::ICMP_ULT, CmpInst::ICMP_SLT,
                  CmpInst::ICMP_UGT, CmpInst::ICMP_SGT, CmpInst::ICMP_ULE,
                  CmpInst::ICMP_SLE, CmpInst::ICMP_UGE, CmpInst::ICMP_SGE});
    C.TestsFirst = Rng.oneIn(2);
    if (C.ends())
      return C;
  }
}

/// \p Value, or an unknown of which little or something is known.
static Value *operand(Builder &B, const APInt &Value, StringRef Name,
                      unsigned OneIn) {
  Type *Ty = B.getIntNTy(Value.getBitWidth());
  if (!B.Rng.oneIn(OneIn))
    return B.getInt(Value);
  llvm::Value *Unknown = B.addParameter(Ty, Name);
  switch (B.Rng.below(8)) {
  case 0:
    return B.CreateAnd(Unknown, B.getInt(Value | 7), Name);
  case 1:
    return B.CreateAdd(Unknown, integer(Ty, 1), Name, /*HasNUW=*/true);
  case 2:
    return resize(B, B.addParameter(B.getIntNTy(Value.getBitWidth() / 2), Name),
                  Ty);
  case 3:
    return arithmetic(B, Unknown);
  case 4: {
    llvm::Value *Edge = B.getInt(number(B, Ty));
    B.CreateAssumption(compare(B, Unknown, Edge));
    return Unknown;
  }
  default:
    return Unknown;
  }
}

/// Whether to go on, with the counter seen through a cast or an offset.
static Value *test(Builder &B, const Count &C, Value *Counter, Value *Limit) {
  Random &Rng = B.Rng;
  if (Rng.oneIn(6)) {
    Type *Wide = B.getIntNTy(2 * C.Start.getBitWidth());
    const bool Signed = CmpInst::isSigned(C.Predicate) != Rng.oneIn(4);
    Counter = B.CreateIntCast(Counter, Wide, Signed, "ext");
    Limit = B.beforeLoop([&] {
      return Rng.oneIn(2) ? B.addParameter(Wide, "n")
                          : B.CreateIntCast(Limit, Wide, Signed, "ext");
    });
  } else if (Rng.oneIn(10)) {
    Counter = arithmetic(B, Counter);
  }
  if (Rng.oneIn(5))
    return B.CreateICmp(CmpInst::getSwappedPredicate(C.Predicate), Limit,
                        Counter, "more");
  return B.CreateICmp(C.Predicate, Counter, Limit, "more");
}

/// Makes an address or a value of \p Counter.
static void use(Builder &B, Value *Counter) {
  Value *V = arithmetic(B, Counter);
  if (B.Rng.oneIn(6))
    V = carry(B, integer(V->getType(), B.Rng.below(2)), "acc", [&](Value *Sum) {
      return withFlags(B, B.CreateAdd(Sum, V, "acc.next"));
    });
  if (B.Rng.oneIn(6)) {
    Value *Other = uniformIndex(B, V->getType());
    V = B.CreateSelect(compare(B, V, Other), V, Other, "fork");
  }
  if (V->getType()->getIntegerBitWidth() > 16)
    return output(B, B.Rng.oneIn(2) ? V : resize(B, V, B.getInt64Ty()));
  Value *Base = base(B);
  access(B, element(B, Base, resize(B, V, B.indexType())), !B.Rng.oneIn(3));
}

/// A second counter with the same numbers and other flags, or with a step that
/// is checked for overflow. ScalarEvolution gives both one recurrence.
static Value *twin(Builder &B, Value *Start, Value *Step) {
  return carry(B, Start, "twin", [&](Value *Now) -> Value * {
    if (B.Rng.oneIn(2)) {
      const bool NUW = B.Rng.oneIn(2);
      return B.CreateAdd(Now, Step, "twin.next", NUW, B.Rng.oneIn(2));
    }
    Value *Both =
        B.CreateBinaryIntrinsic(B.Rng.oneIn(2) ? Intrinsic::sadd_with_overflow
                                               : Intrinsic::uadd_with_overflow,
                                Now, Step);
    Value *Next = B.CreateExtractValue(Both, 0, "twin.next");
    if (B.Rng.oneIn(2))
      sideExit(B, B.CreateExtractValue(Both, 1, "overflow"), [] {});
    return Next;
  });
}

static void emitCount(Builder &B, StringRef Prefix, Value *Outer,
                      unsigned Depth) {
  Random &Rng = B.Rng;
  Type *Ty = Outer ? Outer->getType()
                   : B.getIntNTy(Rng.pick({8, 8, 8, 8, 16, 32, 64}));
  const Count C = drawCount(B, Ty);
  Value *Start =
      Outer && Rng.oneIn(3) ? Outer : operand(B, C.Start, "start", 3);
  Value *Limit = Outer && Rng.oneIn(3) ? Outer : operand(B, C.Limit, "n", 2);
  Value *Step = operand(B, C.Step, "step", 6);
  auto Emit = [&] {
    BasicBlock *Before = B.split(Prefix + "loop")->getParent();
    BasicBlock *Header = B.GetInsertBlock();
    Instruction *Top = B.split(Prefix + "body");
    Instruction *Back = B.split(Prefix + "exit");
    BasicBlock *Exit = B.GetInsertBlock();
    PHINode *Counter = PHINode::Create(Ty, 2, Prefix + "iv", Header->begin());
    auto *Next = BinaryOperator::Create(
        C.Opcode, Counter, Step, Prefix + "iv.next", Back->getIterator());
    if (isa<OverflowingBinaryOperator>(Next)) {
      const bool Known = isa<Constant>(Step);
      Next->setHasNoSignedWrap((C.NSW || !Known) && Rng.oneIn(2));
      Next->setHasNoUnsignedWrap((C.NUW || !Known) && Rng.oneIn(2));
    }
    Counter->addIncoming(Start, Before);
    Counter->addIncoming(Next, Back->getParent());
    Back->setSuccessor(0, Header);
    Instruction *Old = C.TestsFirst ? Top : Back;
    auto *Branch = BranchInst::Create(Old->getSuccessor(0), Exit, B.getTrue());
    ReplaceInstWithInst(Old, Branch);
    B.edgesChanged();
    Branch->setCondition(B.at(Branch, [&] {
      return test(B, C, C.TestsFirst ? static_cast<Value *>(Counter) : Next,
                  Limit);
    }));

    B.at(Next, [&] {
      if (Rng.oneIn(5))
        sideExit(B, condition(B), [] {});
      if (Depth > 1)
        emitCount(B, "inner.", Counter, Depth - 1);
      for (auto Left = Depth > 1 ? 0 : Rng.between(1, 2); Left > 0; --Left)
        use(B, Rng.oneIn(5) ? twin(B, Start, Step) : Counter);
      if (B.wants(Ingredient::DataExit))
        dataExit(B);
      if (Depth == 1 && B.wants(Ingredient::LoopHints))
        addLoopHints(B, *B.loop());
    });
    if (Rng.oneIn(2)) {
      PHINode *Last = PHINode::Create(Ty, 1, "last", Exit->begin());
      Last->addIncoming(Counter, Exit->getSinglePredecessor());
      output(B, Last);
    }
  };
  if (!B.wants(Ingredient::EntryGuard))
    return Emit();
  guard(B,
        Rng.oneIn(3) ? compare(B, Start, Limit)
                     : B.CreateICmp(C.Predicate, Start, Limit, "any"),
        Emit);
}

void buildCountedLoop(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Loops,
            {{Ingredient::EntryGuard, 25},
             {Ingredient::LoopHints, 55},
             {Ingredient::DataExit, 8},
             {Ingredient::NoFlags, 60},
             {Ingredient::NonAffine, 20},
             {Ingredient::Clamp, 15},
             {Ingredient::Truncation, 15},
             {Ingredient::ExtremeConstant, 30},
             {Ingredient::HugeStride, 10},
             {Ingredient::Alloca, 0},
             {Ingredient::Global, 0},
             {Ingredient::ConstantTable, 0},
             {Ingredient::Scopes, 0}});
  emitCount(B, "", nullptr, Rng.oneIn(8) ? 2 : 1);
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
