// Edits that reach the same bytes in a plainer way: through a parameter, at a
// constant offset, by a load or a store.

#include "ir/Layout.h"
#include "ir/semantics/Calls.h"
#include "triage/reduce/Edits.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace ptrfuzz::reduce {

/// The largest access that stands in for a call.
static constexpr uint64_t MaxBytes = 64;

static Argument *pointerTo(Candidate &D, Type *Ty, ObjectId Id, bool NoAlias) {
  const unsigned Width = widthOf(Ty, D.module().getDataLayout());
  return D.addParameter(
      Ty, {{APInt(64, D.Input.Objects[Id - 1].Base).zextOrTrunc(Width), Id}},
      NoAlias);
}

static ObjectId addObject(Witness &W, uint64_t Size) {
  constexpr uint64_t Page = 1 << 16;
  uint64_t Base = 0x7000'0000;
  while (any_of(W.Objects, [&](const Witness::Object &O) {
    return O.Base <= Base + Size && Base <= O.Base + O.Size;
  }))
    Base += Page;
  W.Objects.push_back({Base, Size});
  return W.Objects.size();
}

/// The size of an object that can stand in for the one that \p I allocates.
static std::optional<uint64_t> bytesMadeBy(const Instruction &I) {
  if (const auto *Local = dyn_cast<AllocaInst>(&I))
    if (std::optional<TypeSize> Size =
            Local->getAllocationSize(I.getDataLayout());
        Size && Size->isFixed() && *Size < (1U << 24))
      return *Size;
  if (const auto *Heap = dyn_cast<CallInst>(&I);
      Heap && isAllocation(classify(*Heap, Heap->getCalledFunction())))
    return 4096;
  return std::nullopt;
}

static void proposeObjects(Proposals &P) {
  for (const bool NoAlias : {false, true}) {
    for (const Instruction &I : instructions(P.F))
      if (std::optional<uint64_t> Size = bytesMadeBy(I))
        P.add([&I, Size, NoAlias](Candidate &D) {
          Candidate::erase(
              D.at(&I),
              pointerTo(D, I.getType(), addObject(D.Input, *Size), NoAlias));
        });
    for (const GlobalVariable &G : P.F.getParent()->globals())
      P.add([&G, NoAlias](Candidate &D) {
        auto Home = find_if(D.Input.Objects, [&](const Witness::Object &O) {
          return O.Global == globalKey(G);
        });
        const ObjectId Id = Home == D.Input.Objects.end()
                                ? addObject(D.Input, 1)
                                : Home - D.Input.Objects.begin() + 1;
        convertUsersOfConstantsToInstructions(D.at(&G), &D.function());
        D.at(&G)->replaceUsesWithIf(
            pointerTo(D, G.getType(), Id, NoAlias), [&](Use &U) {
              const auto *User = dyn_cast<Instruction>(U.getUser());
              return User && User->getFunction() == &D.function();
            });
      });
  }
}

/// \p I becomes the constant offset that it had from an earlier pointer.
static void proposeOffsets(const Instruction &I, Proposals &P) {
  const Witness::Datum Had = P.valueOf(&I)->front();
  SmallVector<const Value *> Bases;
  for (const Value *Operand : I.operands())
    if (isa<Instruction, GlobalVariable>(Operand) &&
        P.Dominators.dominates(Operand, &I))
      Bases.push_back(Operand);
  append_range(Bases, make_pointer_range(P.F.args()));
  for (const Value *Base : Bases) {
    if (Base->getType() != I.getType())
      continue;
    const Witness::Datum From = P.valueOf(Base)->front();
    if (From.Object == Had.Object)
      P.add([&I, Base, Offset = Had.Bits - From.Bits](Candidate &D) {
        Instruction *Old = D.at(&I);
        IRBuilder<> B(Old->getParent(),
                      isa<PHINode>(Old)
                          ? Old->getParent()->getFirstInsertionPt()
                          : Old->getIterator());
        Candidate::erase(Old,
                         B.CreatePtrAdd(D.at(Base), B.getInt(Offset), "p"));
      });
  }
}

static void proposePlainAccess(const CallInst &Call, Proposals &P) {
  uint64_t Bytes = 1;
  if (const auto *Bulk = dyn_cast<MemIntrinsic>(&Call))
    Bytes = P.valueOf(Bulk->getLength())->front().Bits.getLimitedValue();
  if (Bytes == 0 || Bytes > MaxBytes)
    Bytes = 1;
  Type *Ty = IntegerType::get(Call.getContext(), 8 * Bytes);
  if (Call.getIntrinsicID() == Intrinsic::masked_store)
    Ty = Call.getArgOperand(0)->getType();

  for (const Value *Pointer : Call.args()) {
    if (!Pointer->getType()->isPointerTy())
      continue;
    if (!Call.onlyWritesMemory() &&
        (Call.use_empty() || Call.getType()->isSized()))
      P.add([&Call, Pointer,
             Ty = Call.use_empty() ? Ty : Call.getType()](Candidate &D) {
        D.replaceAccess(D.at(&Call),
                        new LoadInst(Ty, D.at(Pointer), "", false, Align(1),
                                     D.at(&Call)->getIterator()));
      });
    if (Call.mayWriteToMemory() && Call.use_empty() && Ty->isIntOrIntVectorTy())
      P.add([&Call, Pointer, Ty](Candidate &D) {
        D.replaceAccess(D.at(&Call),
                        new StoreInst(ConstantInt::get(Ty, 1), D.at(Pointer),
                                      false, Align(1),
                                      D.at(&Call)->getIterator()));
      });
  }
}

void proposeMemory(Proposals &P) {
  if (!P.IsEntry)
    return;
  proposeObjects(P);
  for (const Instruction &I : instructions(P.F)) {
    if (I.getType()->isPointerTy() && !I.isTerminator() && !I.isEHPad())
      proposeOffsets(I, P);
    if (const auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->mayReadOrWriteMemory())
      proposePlainAccess(*Call, P);
  }
}

} // namespace ptrfuzz::reduce
