// Edits that give values a more usual type, and the program the host's target.

#include "ir/Layout.h"
#include "subject/Managers.h"
#include "triage/reduce/Edits.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace ptrfuzz::reduce {

static Constant *recast(Constant *C, Type *To) {
  if (!To->isIntegerTy() || C->isNullValue())
    return Constant::getNullValue(To);
  if (auto *N = dyn_cast<ConstantInt>(C))
    return ConstantInt::get(
        To, N->getValue().sextOrTrunc(To->getIntegerBitWidth()));
  return ConstantInt::get(To, 1);
}

static void fitArguments(Candidate &D) {
  for (auto [A, Data] : zip(D.function().args(), D.Input.Arguments)) {
    if (!A.getType()->isIntOrPtrTy() || Data.empty())
      continue;
    const unsigned Width = widthOf(A.getType(), D.module().getDataLayout());
    Data.resize(1);
    Data[0].Bits = A.getType()->isPointerTy() ? Data[0].Bits.zextOrTrunc(Width)
                                              : Data[0].Bits.sextOrTrunc(Width);
  }
}

/// Whether \p I would mean about the same with \p To in the place of \p From.
static bool canRetype(const Instruction &I, Type *From, Type *To) {
  auto IsFrom = [&](const Value *V) { return V->getType() == From; };
  if ((!IsFrom(&I) && none_of(I.operand_values(), IsFrom)) ||
      isa<LoadInst, StoreInst, PHINode, SelectInst, ReturnInst>(I))
    return true;
  if (From->isPointerTy())
    return To->isPointerTy() && isa<GetElementPtrInst, ICmpInst>(I);
  if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I))
    return none_of(drop_begin(GEP->operand_values(), 2), IsFrom);
  return From->isIntegerTy() && isa<BinaryOperator, ICmpInst, ZExtInst,
                                    SExtInst, TruncInst, FreezeInst>(I);
}

static void retype(Candidate &D, Type *From, Type *To) {
  Function &F = D.function();
  for (Argument &A : F.args())
    if (A.getType() == From)
      A.mutateType(To);
  for (Instruction &I : instructions(F)) {
    if (I.getType() == From) {
      I.mutateType(To);
      I.setMetadata(LLVMContext::MD_range, nullptr);
    }
    for (Use &U : I.operands())
      if (auto *C = dyn_cast<Constant>(U);
          C && C->getType() == From && !isa<AllocaInst>(I))
        U.set(recast(C, To));
    if (auto *GEP = dyn_cast<GetElementPtrInst>(&I);
        GEP && GEP->getSourceElementType() == From &&
        GEP->getNumIndices() == 1) {
      GEP->setSourceElementType(To);
      GEP->setResultElementType(To);
    }
  }
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<ZExtInst, SExtInst, TruncInst>(I))
      Candidate::erase(
          &I, IRBuilder<>(&I).CreateIntCast(I.getOperand(0), I.getType(),
                                            isa<SExtInst>(I), "ext"));
  fitArguments(D);
}

static void proposeEverywhere(Proposals &P) {
  LLVMContext &Context = P.F.getContext();
  const DataLayout &DL = P.F.getDataLayout();
  SmallSetVector<Type *, 8> Types;
  for (const Instruction &I : instructions(P.F)) {
    Types.insert(I.getType());
    if (isa<StoreInst>(I))
      Types.insert_range(
          map_range(I.operand_values(), std::mem_fn(&Value::getType)));
  }
  for (Type *From : Types) {
    if (!From->isSingleValueType() || !From->isSized() ||
        From->isScalableTy() || From->isIntegerTy(1))
      continue;
    SmallSetVector<Type *, 4> Usual;
    if (From->isPointerTy())
      Usual.insert(PointerType::get(Context, 0));
    else
      for (uint64_t Bits :
           std::array<uint64_t, 4>{DL.getTypeAllocSizeInBits(From), 64, 8, 32})
        Usual.insert(IntegerType::get(Context, Bits));
    for (Type *To : Usual)
      if (To != From && all_of(instructions(P.F), [&](const Instruction &I) {
            return canRetype(I, From, To);
          }))
        P.add([From, To](Candidate &D) { retype(D, From, To); });
  }
}

/// \p V's bits, or some of them. Null if that is no simple matter.
static Value *convert(IRBuilder<> &B, Value *V, Type *To) {
  if (auto *C = dyn_cast<Constant>(V))
    return recast(C, To);
  if (V->getType()->isIntegerTy() && To->isIntegerTy())
    return B.CreateZExtOrTrunc(V, To, "conv");
  return nullptr;
}

static void retypeAccess(Instruction *Access, Type *To) {
  IRBuilder<> B(Access);
  if (isa<StoreInst>(Access)) {
    Value *Stored = convert(B, Access->getOperand(0), To);
    Access->setOperand(0, Stored ? Stored : recast(B.getInt8(1), To));
    return;
  }
  Type *From = Access->getType();
  const bool HandedOn = all_of(Access->uses(), [&](const Use &U) {
    return isa<ReturnInst>(U.getUser()) ||
           (isa<StoreInst>(U.getUser()) && U.getOperandNo() == 0 &&
            !From->isIntegerTy());
  });
  if (!HandedOn && !(From->isIntegerTy() && To->isIntegerTy()))
    return;
  SmallVector<Use *> Uses(make_pointer_range(Access->uses()));
  Access->mutateType(To);
  Access->setMetadata(LLVMContext::MD_range, nullptr);
  B.SetInsertPoint(Access->getNextNode());
  if (!HandedOn) {
    Value *Old = convert(B, Access, From);
    for (Use *U : Uses)
      U->set(Old);
  }
}

static void proposeForAccesses(Proposals &P) {
  const DataLayout &DL = P.F.getDataLayout();
  SmallSetVector<Type *, 8> Usual;
  for (const Instruction &I : instructions(P.F))
    if (isa<LoadInst, StoreInst>(I) && !getLoadStoreType(&I)->isScalableTy()) {
      Usual.insert(getLoadStoreType(&I));
      if (uint64_t Bits = DL.getTypeAllocSizeInBits(getLoadStoreType(&I));
          Bits && Bits <= 1024)
        Usual.insert(IntegerType::get(P.F.getContext(), Bits));
    }
  for (unsigned Bits : {8, 64})
    Usual.insert(IntegerType::get(P.F.getContext(), Bits));
  for (Type *To : Usual) {
    if (!To->isIntegerTy())
      continue;
    P.add([To](Candidate &D) {
      for (Instruction &I : make_early_inc_range(instructions(D.function())))
        if (isa<LoadInst, StoreInst>(I) && getLoadStoreType(&I) != To)
          retypeAccess(&I, To);
    });
    for (const Instruction &I : instructions(P.F))
      if (isa<LoadInst, StoreInst>(I) && getLoadStoreType(&I) != To)
        P.add([&I, To](Candidate &D) { retypeAccess(D.at(&I), To); });
  }
}

/// A GEP over a plain type of the same size, or over bytes.
static void proposeForAddress(const GetElementPtrInst &GEP, Proposals &P) {
  Type *Source = GEP.getSourceElementType();
  if (GEP.getNumIndices() == 0 || Source->isScalableTy() ||
      !GEP.getType()->isPointerTy())
    return;
  const uint64_t Bytes = P.F.getDataLayout().getTypeAllocSize(Source);
  Type *Byte = Type::getInt8Ty(GEP.getContext());
  for (Type *To :
       {Byte, isPowerOf2_64(Bytes) && Bytes <= 8
                  ? IntegerType::get(GEP.getContext(), 8 * Bytes)
                  : static_cast<Type *>(ArrayType::get(Byte, Bytes))})
    if (To != Source)
      P.addCosmetic([&GEP, To](Candidate &D) {
        GetElementPtrInst *Old = D.at(&GEP);
        Candidate::erase(
            Old, IRBuilder<>(Old).CreateGEP(To, Old->getPointerOperand(),
                                            Old->getOperand(1), "p",
                                            Old->getNoWrapFlags()));
      });
}

void proposeTypes(Proposals &P) {
  static const Triple Usual("x86_64-unknown-linux-gnu");
  static const std::unique_ptr<TargetMachine> Machine = makeMachine(Usual);
  const Module &M = *P.F.getParent();
  if (!P.IsEntry)
    return proposeForAccesses(P);
  if (!M.getTargetTriple().empty() || !M.getDataLayoutStr().empty())
    P.add([](Candidate &D) {
      D.module().setTargetTriple(Triple());
      D.module().setDataLayout("");
      fitArguments(D);
    });
  if (Machine && !M.getTargetTriple().empty() && M.getTargetTriple() != Usual)
    P.add([](Candidate &D) {
      D.module().setTargetTriple(Usual);
      D.module().setDataLayout(Machine->createDataLayout());
      D.function().setCallingConv(CallingConv::C);
      fitArguments(D);
    });
  proposeEverywhere(P);
  proposeForAccesses(P);
  for (const Instruction &I : instructions(P.F))
    if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I))
      proposeForAddress(*GEP, P);
}

} // namespace ptrfuzz::reduce
