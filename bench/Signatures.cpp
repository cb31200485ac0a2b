// Pads each known case with code that has nothing to do with its bug, and sees
// whether triage still gives it the same signature.

#include "bench/Bench.h"
#include "bench/support/Cases.h"
#include "gen/Rebuild.h"
#include "ir/ProgramFile.h"
#include "support/ProcessPool.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptrfuzz {
namespace {

/// A function with parameters that only the padding uses.
struct Padded {
  Function &F;
  Value *Memory;
  Value *Number;

  Instruction *start() const {
    return &*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  }
};

} // namespace

static void padWithTaggedAccesses(const Padded &P) {
  IRBuilder<> B(P.start());
  MDBuilder MD(B.getContext());
  MDNode *Type =
      MD.createTBAAScalarTypeNode("padding", MD.createTBAARoot("other"));
  Value *Sum = B.CreateTrunc(P.Number, B.getInt16Ty());
  for (unsigned Field : {0, 3, 7}) {
    Value *Place =
        B.CreateConstInBoundsGEP1_64(B.getInt16Ty(), P.Memory, Field);
    Sum = B.CreateXor(Sum, B.CreateLoad(B.getInt16Ty(), Place));
    B.CreateStore(Sum, Place)
        ->setMetadata(LLVMContext::MD_tbaa,
                      MD.createTBAAStructTagNode(Type, Type, 0));
  }
}

static void padWithLoop(const Padded &P) {
  IRBuilder<> B(P.start());
  auto [Body, Counter] =
      SplitBlockAndInsertSimpleForLoop(B.getInt64(2), P.start()->getIterator());
  B.SetInsertPoint(Body);
  B.CreateStore(ConstantFP::get(B.getFloatTy(), 1),
                B.CreateInBoundsGEP(B.getFloatTy(), P.Memory, Counter));
}

static void padWithDiamond(const Padded &P) {
  Instruction *Join = P.start();
  IRBuilder<> B(Join);
  Instruction *Then = nullptr;
  Instruction *Else = nullptr;
  SplitBlockAndInsertIfThenElse(B.CreateICmpULT(P.Number, B.getInt64(3)),
                                Join->getIterator(), &Then, &Else);
  B.SetInsertPoint(Then);
  Value *Other = B.CreateConstGEP1_64(B.getInt64Ty(), P.Memory, 2);
  B.SetInsertPoint(Join);
  PHINode *Place = B.CreatePHI(B.getPtrTy(), 2);
  Place->addIncoming(Other, Then->getParent());
  Place->addIncoming(P.Memory, Else->getParent());
  B.CreateStore(P.Number, Place);
}

static void padEveryBlock(const Padded &P) {
  for (BasicBlock &Block : P.F) {
    IRBuilder<> B(Block.getTerminator());
    Value *Mixed = B.CreateMul(B.CreateNSWAdd(P.Number, B.getInt64(5)),
                               B.getInt64(1000003));
    B.CreateSelect(B.CreateICmpSLT(Mixed, P.Number), Mixed, P.Number);
  }
}

static void padExits(const Padded &P) {
  Module &M = *P.F.getParent();
  IRBuilder<> B(M.getContext());
  Type *Ty = FixedVectorType::get(B.getInt32Ty(), 2);
  Constant *Zero = Constant::getNullValue(Ty);
  auto *Total = new GlobalVariable(M, Ty, false, GlobalValue::InternalLinkage,
                                   Zero, "total");
  FunctionCallee Log =
      M.getOrInsertFunction("note", B.getVoidTy(), B.getInt64Ty());
  for (BasicBlock &Block : P.F)
    if (isa<ReturnInst>(Block.getTerminator())) {
      B.SetInsertPoint(Block.getTerminator());
      B.CreateStore(B.CreateNot(B.CreateLoad(Ty, Total)), Total);
      B.CreateMemSet(P.Memory, B.getInt8(0), 12, Align(1));
      B.CreateCall(Log, P.Number);
    }
}

static constexpr std::array Paddings = {padWithTaggedAccesses, padWithLoop,
                                        padWithDiamond, padEveryBlock,
                                        padExits};

static std::string pad(const Case &C, void (*Padding)(const Padded &)) {
  LLVMContext Context;
  std::unique_ptr<Module> M = cantFail(parseProgram(C.Text, C.Name, Context));
  Function &Old = *M->getFunction("f");
  Argument Memory(PointerType::get(Context, 0), "pad");
  Argument Number(Type::getInt64Ty(Context), "seed");
  SmallVector<Argument *> Parameters = {&Memory, &Number};
  SmallVector<AttributeSet> Attributes = {
      AttributeSet().addAttribute(Context, Attribute::NoAlias), {}};
  for (Argument &A : Old.args()) {
    Parameters.push_back(&A);
    Attributes.push_back(Old.getAttributes().getParamAttrs(A.getArgNo()));
  }
  Function &F = gen::rebuild(Old, Parameters, Attributes);
  Padding({F, F.getArg(0), F.getArg(1)});
  return printProgram(*M);
}

Error benchSignatures(const BenchOptions &Options) {
  std::vector<Case> Cases;
  if (Error E = loadCases().moveInto(Cases))
    return E;
  Cases.resize(std::min<size_t>(Cases.size(), Options.Count));
  constexpr size_t Forms = 1 + Paddings.size();
  std::vector<std::string> Found(Forms * Cases.size());
  auto Do = [&](size_t I) {
    const Case &C = Cases[I / Forms];
    return C.signatureOf(I % Forms ? pad(C, Paddings[I % Forms - 1]) : C.Text);
  };
  auto OnResult = [&](size_t I, TaskResult<std::string> &Signature) {
    Found[I] = Signature.Value.value_or("triage died");
  };
  if (Error E = forEachTask<std::string>(
          {Found.size(), 2, /*Isolated=*/true, {.Seconds = 600}}, Do, OnResult))
    return E;

  outs() << "| Case | Signature | Padded forms that fail | With that signature "
            "|\n|---|---|--:|--:|\n";
  std::map<std::string, unsigned> Uses;
  size_t AllFailing = 0;
  size_t AllSame = 0;
  for (auto [Index, C] : enumerate(Cases)) {
    ArrayRef Own = ArrayRef(Found).slice(Index * Forms, Forms);
    const size_t Failing = Paddings.size() - count(Own.drop_front(), "");
    const size_t Same = Own[0].empty() ? 0 : count(Own.drop_front(), Own[0]);
    outs() << formatv("| {0} | {1} | {2} | {3} |\n", C.Name, Own[0], Failing,
                      Same);
    for (const std::string &Other : Own)
      if (Other != Own[0] && !Other.empty())
        outs() << formatv("| | but: {0} | | |\n", Other);
    ++Uses[Own[0]];
    AllFailing += Failing;
    AllSame += Same;
  }
  outs() << formatv("| All {0} | {1} distinct | {2} | {3} |\n\n", Cases.size(),
                    Uses.size(), AllFailing, AllSame);
  return Error::success();
}

} // namespace ptrfuzz
