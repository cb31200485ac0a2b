// The interpreter against native runs of straight-line programs, which use in
// turn every operation whose result it models. Operands are loaded, so that the
// processor computes each result and no constant folder does. Every result is
// stored, and so compared.

#include "ir/Layout.h"
#include "ir/semantics/Constructs.h"
#include "oracle/exec/Machine.h"
#include "support/Random.h"
#include "tests/unit/oracle/InterpreterNative.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/NoFolder.h"
#include "llvm/IR/Verifier.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace ptrfuzz;
using namespace ptrfuzz::test;

namespace {
class Writer : public IRBuilder<NoFolder> {
public:
  Writer(Module &M, Random &Rng) : IRBuilder(M.getContext()), Rng(Rng), M(M) {
    Function *F = Function::Create(
        FunctionType::get(getVoidTy(), {getPtrTy(), getPtrTy()}, false),
        Function::ExternalLinkage, "f", M);
    SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
    In = F->getArg(0);
    Out = F->getArg(1);
    In->addAttr(Attribute::NoAlias);
  }

  unsigned lanes() { return Rng.pick({1, 2, 3, 4, 8}); }
  Type *vectorOf(Type *T) { return FixedVectorType::get(T, lanes()); }
  Type *maybeVector(Type *T) { return Rng.oneIn(3) ? vectorOf(T) : T; }
  Type *whole() { return getIntNTy(Rng.pick({8, 16, 32, 64})); }
  Type *integer() {
    return Rng.oneIn(2) ? whole() : getIntNTy(Rng.pick({1, 5, 23, 48, 128}));
  }
  Type *real() { return Rng.oneIn(2) ? getFloatTy() : getDoubleTy(); }
  /// With the formats that have little more than arithmetic natively.
  Type *anyReal() {
    return Rng.oneIn(2) ? real()
                        : Rng.pick({getHalfTy(), Type::getFP128Ty(Context)});
  }

  /// A value from the input.
  Value *fresh(Type *T) {
    Value *Pointer = CreatePtrAdd(In, getInt64(InSize));
    for (Field F : fieldsOf(T, M.getDataLayout())) {
      F.Offset += InSize;
      Inputs.push_back(F);
    }
    InSize += M.getDataLayout().getTypeStoreSize(T);
    return CreateAlignedLoad(T, Pointer, Align(1));
  }

  /// Sometimes an earlier result, with whatever poison it has.
  Value *operand(Type *T) {
    auto Fitting = filter_to_vector(
        Results, [&](const Value *V) { return V->getType() == T; });
    return Fitting.empty() || !Rng.oneIn(3) ? fresh(T) : Rng.pick(Fitting);
  }

  SmallVector<Value *> operands(Type *T, unsigned Count) {
    SmallVector<Value *> Values;
    while (Values.size() < Count)
      Values.push_back(operand(T));
    return Values;
  }

  Value *below(Type *T, uint64_t Limit) {
    return CreateURem(fresh(T), ConstantInt::get(T, Limit, false, true));
  }

  /// A place in the output that holds \p Size bytes of the input.
  Value *buffer(unsigned Size) {
    OutSize = alignTo(OutSize, 16);
    Value *Pointer = CreatePtrAdd(Out, getInt64(OutSize));
    keep(fresh(FixedVectorType::get(getInt64Ty(), Size / 8)));
    return Pointer;
  }

  void keep(Value *V) {
    if (V->getType()->isVoidTy())
      return;
    CreateAlignedStore(V, CreatePtrAdd(Out, getInt64(OutSize)), Align(1));
    OutSize += M.getDataLayout().getTypeStoreSize(V->getType());
    Results.push_back(V);
  }

  /// Sets some of the flags that \p V can have.
  Value *flagged(Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || !Rng.oneIn(4))
      return V;
    if (isa<OverflowingBinaryOperator, TruncInst>(I))
      Rng.oneIn(2) ? I->setHasNoSignedWrap() : I->setHasNoUnsignedWrap();
    else if (isa<PossiblyExactOperator>(I))
      I->setIsExact();
    else if (isa<PossiblyNonNegInst>(I))
      I->setNonNeg();
    else if (auto *Or = dyn_cast<PossiblyDisjointInst>(I))
      Or->setIsDisjoint(true);
    else if (auto *Compare = dyn_cast<ICmpInst>(I))
      Compare->setSameSign();
    else if (isa<FPMathOperator>(I))
      Rng.oneIn(2) ? I->setHasNoNaNs(true) : I->setHasNoInfs(true);
    return V;
  }

  Random &Rng;
  std::vector<Field> Inputs;

private:
  Module &M;
  Argument *In;
  Argument *Out;
  uint64_t InSize = 0;
  uint64_t OutSize = 0;
  std::vector<Value *> Results;
};

struct Operation {
  /// As NativeTally spells it.
  std::string Name;
  std::function<Value *(Writer &)> Write;
};

struct Table : std::vector<Operation> {
  template <typename Kind = unsigned, typename Rule>
  void opcodes(std::initializer_list<Kind> Opcodes, Rule Write) {
    for (Kind Opcode : Opcodes)
      push_back({Instruction::getOpcodeName(Opcode),
                 [=](Writer &W) -> Value * { return Write(W, Opcode); }});
  }

  template <typename Rule>
  void intrinsics(std::initializer_list<Intrinsic::ID> IDs, Rule Write) {
    for (Intrinsic::ID ID : IDs)
      push_back({Intrinsic::getBaseName(ID).str(),
                 [=](Writer &W) -> Value * { return Write(W, ID); }});
  }
};

using I = Instruction;
namespace In = Intrinsic;
} // namespace

static APInt pickInteger(unsigned Width, Random &Rng) {
  APInt Small = APInt(64, Rng.between(-2, 2), true).sextOrTrunc(Width);
  switch (Rng.below(4)) {
  case 0:
    return Small;
  case 1:
    return APInt::getSignedMinValue(Width) + Small;
  case 2:
    return APInt::getOneBitSet(Width, Rng.below(Width)) + Small;
  default:
    SmallVector<uint64_t> Words(divideCeil(Width, 64));
    for (uint64_t &Word : Words)
      Word = Rng.next();
    return {Width, Words};
  }
}

static APInt pickBits(const Field &F, Random &Rng) {
  if (!F.Leaf->isFloatingPointTy() || Rng.oneIn(4))
    return pickInteger(F.Bits, Rng);
  const fltSemantics &Format = F.Leaf->getFltSemantics();
  // Quarters make ties for each way of rounding.
  APFloat Quarters(Format);
  Quarters.convertFromAPInt(APInt(8, Rng.below(40)), /*IsSigned=*/false,
                            RoundingMode::NearestTiesToEven);
  Quarters = scalbn(Quarters, Rng.pick({-2, -2, -2, 5, 29}),
                    RoundingMode::NearestTiesToEven);
  APFloat Value =
      Rng.oneIn(4)
          ? Rng.pick({APFloat::getZero(Format), APFloat::getInf(Format),
                      APFloat::getQNaN(Format), APFloat::getLargest(Format),
                      APFloat::getSmallest(Format)})
          : Quarters;
  return (Rng.oneIn(3) ? -Value : Value).bitcastToAPInt();
}

static void addIntegers(Table &All) {
  All.opcodes({I::Add, I::Sub, I::Mul, I::And, I::Or, I::Xor},
              [](Writer &W, I::BinaryOps Op) {
                auto X = W.operands(W.maybeVector(W.integer()), 2);
                return W.CreateBinOp(Op, X[0], X[1]);
              });
  All.opcodes({I::UDiv, I::SDiv, I::URem, I::SRem}, [](Writer &W, auto Op) {
    Type *T = W.maybeVector(W.getIntNTy(W.Rng.pick({8, 23, 32, 64, 128})));
    Value *Divisor = W.fresh(T);
    // One lane's UB would cost the whole run.
    Value *Zero = W.CreateIsNull(Divisor);
    Value *Bad =
        W.CreateOr(Zero, W.CreateICmpEQ(Divisor, Constant::getAllOnesValue(T)));
    Divisor = W.CreateSelect(Bad, ConstantInt::get(T, 3), Divisor);
    return W.CreateBinOp(Op, W.operand(T), Divisor);
  });
  All.opcodes({I::Shl, I::LShr, I::AShr}, [](Writer &W, auto Op) {
    Type *T = W.maybeVector(W.integer());
    Value *Amount =
        W.Rng.oneIn(4) ? W.fresh(T) : W.below(T, T->getScalarSizeInBits());
    return W.CreateBinOp(Op, W.operand(T), Amount);
  });
  All.opcodes({I::ICmp}, [](Writer &W, auto) {
    auto X = W.operands(W.maybeVector(W.integer()), 2);
    return W.CreateICmp(W.Rng.pick(to_vector(ICmpInst::predicates())), X[0],
                        X[1]);
  });
  All.opcodes({I::Select}, [](Writer &W, auto) {
    Type *T = W.maybeVector(W.Rng.oneIn(2) ? W.integer() : W.real());
    auto X = W.operands(T, 2);
    return W.CreateSelect(W.operand(W.Rng.oneIn(2)
                                        ? W.getInt1Ty()
                                        : T->getWithNewType(W.getInt1Ty())),
                          X[0], X[1]);
  });
  All.opcodes({I::Freeze}, [](Writer &W, auto) {
    return W.CreateFreeze(W.operand(W.maybeVector(W.integer())));
  });
  All.opcodes({I::Trunc, I::ZExt, I::SExt}, [](Writer &W, I::CastOps Op) {
    Type *Narrow = W.maybeVector(W.getIntNTy(W.Rng.pick({1, 5, 8, 16, 23})));
    Type *Wide = Narrow->getWithNewBitWidth(W.Rng.pick({24, 32, 64, 128}));
    return Op == I::Trunc ? W.CreateCast(Op, W.operand(Wide), Narrow)
                          : W.CreateCast(Op, W.operand(Narrow), Wide);
  });

  auto Taking = [](unsigned Count) {
    return [=](Writer &W, In::ID ID) {
      Type *T = W.maybeVector(W.integer());
      return W.CreateIntrinsic(ID, {T}, W.operands(T, Count));
    };
  };
  All.intrinsics({In::bitreverse, In::ctpop}, Taking(1));
  All.intrinsics({In::smax, In::smin, In::umax, In::umin, In::sadd_sat,
                  In::uadd_sat, In::ssub_sat, In::usub_sat},
                 Taking(2));
  All.intrinsics({In::fshl, In::fshr}, Taking(3));
  All.intrinsics({In::bswap}, [](Writer &W, In::ID ID) {
    Type *T = W.maybeVector(W.getIntNTy(W.Rng.pick({16, 32, 48, 64})));
    return W.CreateUnaryIntrinsic(ID, W.operand(T));
  });
  All.intrinsics({In::abs, In::ctlz, In::cttz}, [](Writer &W, In::ID ID) {
    Value *X = W.operand(W.maybeVector(W.integer()));
    return W.CreateIntrinsic(ID, {X->getType()},
                             {X, W.getInt1(W.Rng.oneIn(2))});
  });
  All.intrinsics({In::scmp, In::ucmp}, [](Writer &W, In::ID ID) {
    Type *T = W.maybeVector(W.whole());
    return W.CreateIntrinsic(ID, {T->getWithNewBitWidth(8), T},
                             W.operands(T, 2));
  });
  All.intrinsics({In::expect}, [](Writer &W, In::ID ID) {
    return W.CreateIntrinsic(ID, {W.getInt32Ty()},
                             {W.operand(W.getInt32Ty()), W.getInt32(1)});
  });
  All.intrinsics({In::expect_with_probability}, [](Writer &W, In::ID ID) {
    return W.CreateIntrinsic(ID, {W.getInt32Ty()},
                             {W.operand(W.getInt32Ty()), W.getInt32(1),
                              ConstantFP::get(W.getDoubleTy(), 0.5)});
  });
  All.intrinsics({In::sadd_with_overflow, In::uadd_with_overflow,
                  In::ssub_with_overflow, In::usub_with_overflow,
                  In::smul_with_overflow, In::umul_with_overflow},
                 [=](Writer &W, In::ID ID) {
                   Value *Pair = Taking(2)(W, ID);
                   W.keep(W.CreateExtractValue(Pair, 0));
                   return W.CreateExtractValue(Pair, 1);
                 });
}

static void addFloats(Table &All) {
  All.opcodes({I::FAdd, I::FSub, I::FMul, I::FDiv, I::FRem},
              [](Writer &W, I::BinaryOps Op) {
                auto X = W.operands(W.maybeVector(W.anyReal()), 2);
                return W.CreateBinOp(Op, X[0], X[1]);
              });
  All.opcodes({I::FNeg}, [](Writer &W, auto) {
    return W.CreateFNeg(W.operand(W.maybeVector(W.real())));
  });
  All.opcodes({I::FCmp}, [](Writer &W, auto) {
    auto X = W.operands(W.maybeVector(W.anyReal()), 2);
    return W.CreateFCmp(W.Rng.pick(to_vector(FCmpInst::predicates())), X[0],
                        X[1]);
  });
  All.opcodes({I::FPTrunc, I::FPExt}, [](Writer &W, I::CastOps Op) {
    Type *Narrow = W.maybeVector(W.Rng.pick({W.getHalfTy(), W.getFloatTy()}));
    Type *Wide = Narrow->getWithNewType(
        W.Rng.pick({W.getDoubleTy(), Type::getFP128Ty(W.getContext())}));
    return Op == I::FPTrunc ? W.CreateCast(Op, W.operand(Wide), Narrow)
                            : W.CreateCast(Op, W.operand(Narrow), Wide);
  });
  All.opcodes({I::FPToSI, I::FPToUI}, [](Writer &W, I::CastOps Op) {
    Value *X = W.operand(W.maybeVector(W.real()));
    return W.CreateCast(Op, X, X->getType()->getWithNewType(W.integer()));
  });
  All.opcodes({I::SIToFP, I::UIToFP}, [](Writer &W, I::CastOps Op) {
    Value *X = W.operand(W.maybeVector(W.integer()));
    return W.CreateCast(Op, X, X->getType()->getWithNewType(W.real()));
  });

  auto Taking = [](unsigned Count) {
    return [=](Writer &W, In::ID ID) {
      Type *T = W.maybeVector(W.real());
      return W.CreateIntrinsic(ID, {T}, W.operands(T, Count));
    };
  };
  All.intrinsics({In::fabs, In::sqrt, In::floor, In::ceil, In::trunc, In::round,
                  In::rint, In::nearbyint, In::roundeven},
                 Taking(1));
  All.intrinsics({In::copysign, In::minnum, In::maxnum, In::minimum,
                  In::maximum, In::minimumnum, In::maximumnum},
                 Taking(2));
  All.intrinsics({In::fma, In::fmuladd}, Taking(3));
  All.intrinsics({In::fptosi_sat, In::fptoui_sat}, [](Writer &W, In::ID ID) {
    Value *X = W.operand(W.real());
    return W.CreateIntrinsic(ID, {W.whole(), X->getType()}, {X});
  });
  All.intrinsics({In::is_fpclass}, [](Writer &W, auto) {
    Value *X = W.operand(W.real());
    return W.createIsFPClass(X, W.Rng.below(fcAllFlags + 1));
  });
}

static void addVectors(Table &All) {
  All.opcodes({I::ExtractElement, I::InsertElement}, [](Writer &W, auto Op) {
    Type *T = W.vectorOf(W.integer());
    Value *Index = W.below(W.getInt32Ty(), leafCount(T) + 1);
    Value *X = W.operand(T);
    return Op == I::ExtractElement
               ? W.CreateExtractElement(X, Index)
               : W.CreateInsertElement(X, W.operand(T->getScalarType()), Index);
  });
  All.opcodes({I::ShuffleVector}, [](Writer &W, auto) {
    auto X = W.operands(W.vectorOf(W.integer()), 2);
    SmallVector<int> Mask(W.lanes());
    for (int &Lane : Mask)
      Lane = W.Rng.between(-1, 2 * leafCount(X[0]->getType()) - 1);
    return W.CreateShuffleVector(X[0], X[1], Mask);
  });
  All.opcodes({I::BitCast}, [](Writer &W, auto) {
    auto Pick = [&] {
      Type *Lane = W.Rng.oneIn(3)   ? W.real()
                   : W.Rng.oneIn(4) ? W.getIntNTy(W.Rng.pick({1, 4}))
                                    : W.whole();
      return FixedVectorType::get(Lane, 64 / Lane->getScalarSizeInBits());
    };
    Value *X = W.operand(Pick());
    return W.CreateBitCast(X, Pick());
  });
  All.opcodes({I::InsertValue, I::ExtractValue}, [](Writer &W, auto Op) {
    Type *Element = W.whole();
    Type *Last = W.maybeVector(W.real());
    Value *X = W.fresh(
        StructType::get(W.getInt8Ty(), ArrayType::get(Element, 3), Last));
    SmallVector<unsigned> Path = {1, unsigned(W.Rng.below(3))};
    return Op == I::InsertValue
               ? W.CreateInsertValue(X, W.operand(Element), Path)
           : W.Rng.oneIn(2) ? W.CreateExtractValue(X, Path)
                            : W.CreateExtractValue(X, 2);
  });

  auto Over = [](Type *(Writer::*Lane)()) {
    return [=](Writer &W, In::ID ID) {
      return W.CreateUnaryIntrinsic(ID, W.operand(W.vectorOf((W.*Lane)())));
    };
  };
  All.intrinsics({In::vector_reduce_add, In::vector_reduce_mul,
                  In::vector_reduce_and, In::vector_reduce_or,
                  In::vector_reduce_xor, In::vector_reduce_smax,
                  In::vector_reduce_smin, In::vector_reduce_umax,
                  In::vector_reduce_umin, In::vector_reverse},
                 Over(&Writer::integer));
  All.intrinsics({In::vector_reduce_fmax, In::vector_reduce_fmin,
                  In::vector_reduce_fmaximum, In::vector_reduce_fminimum},
                 Over(&Writer::real));
  All.intrinsics({In::vector_reduce_fadd, In::vector_reduce_fmul},
                 [](Writer &W, In::ID ID) {
                   Type *T = W.vectorOf(W.real());
                   return W.CreateIntrinsic(
                       ID, {T}, {W.operand(T->getScalarType()), W.operand(T)});
                 });
  All.intrinsics({In::stepvector}, [](Writer &W, In::ID ID) {
    return W.CreateIntrinsic(ID, {W.vectorOf(W.whole())}, {});
  });
  All.intrinsics({In::get_active_lane_mask}, [](Writer &W, In::ID ID) {
    Type *T = W.whole();
    Value *Base = W.fresh(T);
    return W.CreateIntrinsic(ID, {W.vectorOf(W.getInt1Ty()), T},
                             {Base, W.CreateAdd(Base, W.below(T, 9))});
  });
  All.intrinsics({In::experimental_cttz_elts}, [](Writer &W, In::ID ID) {
    Type *T = FixedVectorType::get(W.getInt1Ty(), W.Rng.pick({2, 4, 8}));
    return W.CreateIntrinsic(ID, {W.getInt32Ty(), T},
                             {W.operand(T), W.getInt1(W.Rng.oneIn(2))});
  });
}

static void addPointers(Table &All) {
  auto Pointer = [](Writer &W) {
    Type *T = W.maybeVector(W.getInt64Ty());
    return W.CreateIntToPtr(W.operand(T), T->getWithNewType(W.getPtrTy()));
  };
  All.opcodes({I::IntToPtr}, [](Writer &W, auto) {
    return W.CreateIntToPtr(W.operand(W.integer()), W.getPtrTy());
  });
  All.opcodes({I::PtrToInt, I::PtrToAddr}, [=](Writer &W, I::CastOps Op) {
    Value *P = Pointer(W);
    return W.CreateCast(Op, P,
                        P->getType()->getWithNewType(
                            Op == I::PtrToInt ? W.integer() : W.getInt64Ty()));
  });
  All.opcodes({I::GetElementPtr}, [=](Writer &W, auto) {
    Type *Record =
        StructType::get(W.getInt8Ty(), ArrayType::get(W.integer(), 3));
    Value *P = Pointer(W);
    Value *Outer = W.operand(P->getType()->getWithNewType(W.integer()));
    return W.CreateGEP(Record, P,
                       {Outer, W.getInt32(1), W.operand(W.integer())});
  });
  All.intrinsics(
      {In::launder_invariant_group, In::strip_invariant_group},
      [](Writer &W, In::ID ID) {
        return W.CreateUnaryIntrinsic(
            ID, W.CreateIntToPtr(W.operand(W.getInt64Ty()), W.getPtrTy()));
      });
  All.intrinsics({In::ptrmask}, [=](Writer &W, In::ID ID) {
    Value *P = Pointer(W);
    Type *Mask = P->getType()->getWithNewType(W.getInt64Ty());
    return W.CreateIntrinsic(ID, {P->getType(), Mask}, {P, W.operand(Mask)});
  });
}

static void addMemory(Table &All) {
  All.opcodes({I::Alloca}, [](Writer &W, auto) {
    // Bytes that were written as one type are read as another.
    Type *T = FixedVectorType::get(W.getInt64Ty(), 10);
    Value *Slot = W.CreateAlloca(T);
    W.CreateStore(W.fresh(T), Slot);
    auto Inside = [&] {
      return W.CreatePtrAdd(Slot, W.below(W.getInt64Ty(), 16));
    };
    Value *X = W.operand(W.maybeVector(W.whole()));
    W.CreateAlignedStore(X, Inside(), Align(1));
    Type *Other = W.maybeVector(W.Rng.oneIn(2) ? W.whole() : W.real());
    return W.CreateAlignedLoad(Other, Inside(), Align(1));
  });
  All.intrinsics({In::memcpy, In::memmove, In::memset}, [](Writer &W,
                                                           In::ID ID) {
    Value *Buffer = W.buffer(48);
    Value *Length = W.below(W.getInt64Ty(), 17);
    Value *To = W.CreatePtrAdd(Buffer, W.below(W.getInt64Ty(), 16));
    if (ID == In::memset)
      return W.CreateMemSet(To, W.operand(W.getInt8Ty()), Length, Align(1));
    Value *From = W.CreatePtrAdd(Buffer, W.getInt64(ID == In::memcpy ? 32 : 8));
    return W.CreateMemTransferInst(ID, To, Align(1), From, Align(1), Length);
  });
  All.intrinsics({In::masked_load, In::masked_store, In::masked_gather,
                  In::masked_scatter},
                 [](Writer &W, In::ID ID) {
                   Value *Buffer = W.buffer(64);
                   Type *T = W.vectorOf(W.whole());
                   Value *Mask = W.fresh(T->getWithNewBitWidth(1));
                   Value *X = W.operand(T);
                   if (ID == In::masked_load)
                     return W.CreateMaskedLoad(T, Buffer, Align(1), Mask, X);
                   if (ID == In::masked_store)
                     return W.CreateMaskedStore(X, Buffer, Align(1), Mask);
                   Value *Each = W.CreatePtrAdd(
                       Buffer, W.below(T->getWithNewBitWidth(32), 24));
                   return ID == In::masked_gather
                              ? W.CreateMaskedGather(T, Each, Align(1), Mask, X)
                              : W.CreateMaskedScatter(X, Each, Align(1), Mask);
                 });
  All.intrinsics({In::memcpy_inline, In::memset_inline}, [](Writer &W,
                                                            In::ID ID) {
    Value *Buffer = W.buffer(32);
    Value *Length = W.getInt64(W.Rng.between(1, 16));
    return ID == In::memset_inline
               ? W.CreateMemSetInline(Buffer, Align(1),
                                      W.operand(W.getInt8Ty()), Length)
               : W.CreateMemCpyInline(Buffer, Align(1),
                                      W.CreatePtrAdd(Buffer, W.getInt64(16)),
                                      Align(1), Length);
  });
  All.intrinsics(
      {In::masked_expandload, In::masked_compressstore},
      [](Writer &W, In::ID ID) {
        Value *Buffer = W.buffer(64);
        Type *T = W.vectorOf(W.whole());
        Value *Mask = W.fresh(T->getWithNewBitWidth(1));
        Value *X = W.operand(T);
        return ID == In::masked_expandload
                   ? W.CreateMaskedExpandLoad(T, Buffer, Align(1), Mask, X)
                   : W.CreateMaskedCompressStore(X, Buffer, Align(1), Mask);
      });
  All.intrinsics({In::load_relative}, [](Writer &W, In::ID ID) {
    Value *Table = W.CreateAlloca(W.getInt64Ty());
    W.CreateStore(W.fresh(W.getInt64Ty()), Table);
    Value *Entry = W.CreateIntrinsic(ID, {W.getInt32Ty()},
                                     {Table, W.getInt32(W.Rng.pick({0, 4}))});
    return W.CreatePtrDiff(W.getInt8Ty(), Entry, Table);
  });
  All.opcodes({I::AtomicRMW}, [](Writer &W, auto) {
    Value *Buffer = W.buffer(8);
    auto Op = static_cast<AtomicRMWInst::BinOp>(
        W.Rng.between(AtomicRMWInst::Xchg, AtomicRMWInst::UMin));
    return W.CreateAtomicRMW(Op, Buffer, W.operand(W.whole()), {},
                             AtomicOrdering::Monotonic);
  });
  All.opcodes({I::AtomicCmpXchg}, [](Writer &W, auto) {
    Value *Buffer = W.buffer(8);
    Type *T = W.whole();
    W.CreateStore(W.below(T, 2), Buffer);
    Value *Expected = W.below(T, 2);
    return W.CreateAtomicCmpXchg(Buffer, Expected, W.operand(T), {},
                                 AtomicOrdering::Monotonic,
                                 AtomicOrdering::Monotonic);
  });
}

static Table everyOperation() {
  Table All;
  for (auto *Add : {addIntegers, addFloats, addVectors, addPointers, addMemory})
    Add(All);
  return All;
}

TEST(Interpreter, LeavesNoModelledOperationWithoutNativeRuns) {
  const Table All = everyOperation();
  auto Runs = [&](StringRef Name) {
    return any_of(All, [&](const Operation &Op) { return Op.Name == Name; });
  };
  // The generated programs have these. The host has one address space, and no
  // run unwinds.
  for (unsigned Opcode = I::TermOpsBegin; Opcode < I::OtherOpsEnd; ++Opcode)
    if (treatOpcode(Opcode) == Treatment::Modelled &&
        !is_contained<unsigned>({I::Ret, I::Br, I::Switch, I::Unreachable,
                                 I::PHI, I::Load, I::Store, I::Call, I::Invoke,
                                 I::AddrSpaceCast},
                                Opcode))
      EXPECT_TRUE(Runs(I::getOpcodeName(Opcode))) << I::getOpcodeName(Opcode);
  // The interpreter gives these no value of their own that a processor could
  // contradict: they are promises, or yield an operand or a free choice.
  const std::initializer_list<In::ID> Valueless = {
      In::annotation,
      In::assume,
      In::acos,
      In::asin,
      In::atan,
      In::atan2,
      In::cos,
      In::cosh,
      In::exp,
      In::exp10,
      In::exp2,
      In::experimental_noalias_scope_decl,
      In::frameaddress,
      In::invariant_end,
      In::invariant_start,
      In::is_constant,
      In::ldexp,
      In::lifetime_end,
      In::lifetime_start,
      In::log,
      In::log10,
      In::log2,
      In::objectsize,
      In::pow,
      In::powi,
      In::ptr_annotation,
      In::sin,
      In::sinh,
      In::stackrestore,
      In::stacksave,
      In::tan,
      In::tanh,
      In::threadlocal_address,
      In::trap,
      In::ubsantrap,
      In::vacopy,
      In::vaend,
      In::vastart};
  for (In::ID ID = 1; ID < In::num_intrinsics; ++ID)
    if (exec::Machine::knows(ID) && !isInert(ID) &&
        !is_contained(Valueless, ID))
      EXPECT_TRUE(Runs(In::getBaseName(ID))) << In::getBaseName(ID).str();
}

TEST(Interpreter, AgreesWithNativeRunsOfEveryOperation) {
  constexpr unsigned Programs = 300;
  constexpr unsigned Length = 6;
  constexpr unsigned Tries = 12;
  const Table All = everyOperation();

  NativeTally Counts = tallyInChild([&] {
    for (unsigned Seed = 0; Seed < Programs; ++Seed) {
      LLVMContext Context;
      Module M("operations", Context);
      targetHost(M);
      Random Rng(Seed);
      Writer W(M, Rng);
      // Half of them take turns, so that none is left out.
      for (unsigned K = 0; K < Length; ++K) {
        const Operation &Next =
            K % 2 ? All[(Seed * Length + K) / 2 % All.size()] : Rng.pick(All);
        W.keep(W.flagged(Next.Write(W)));
      }
      W.CreateRetVoid();
      if (verifyModule(M, &errs()))
        abort();
      compareWithNative(M, Tries, [&](Witness &Input) {
        for (const Field &F : W.Inputs)
          Input.Memory.push_back(
              {Input.Arguments[0][0].Bits.getZExtValue() + F.Offset,
               {pickBits(F, Rng).zext(F.bytes() * 8)}});
      });
    }
  });
  for (const std::string &Failure : Counts.Failures)
    ADD_FAILURE() << Failure;
  EXPECT_GE(Counts.Programs, Programs * 95 / 100);
  EXPECT_GE(Counts.Runs, Programs * Tries / 2);
  for (const Operation &Op : All)
    EXPECT_GE(Counts.Operations[Op.Name], 40) << Op.Name;
  RecordProperty("runs", Counts.Runs);
  RecordProperty("operations", All.size());
}
