#include "oracle/exec/Bytecode.h"
#include "ir/Names.h"
#include "ir/semantics/Constructs.h"
#include "ir/semantics/Promises.h"
#include "oracle/exec/Machine.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// Limits on one SSA value, far above what real code has.
static constexpr uint64_t MaxLeaves = 4096;
static constexpr unsigned MaxIntegerWidth = 4096;

static bool keepsDenormals(const Function &F) {
  return F.getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE() &&
         F.getDenormalMode(APFloat::IEEEdouble()) == DenormalMode::getIEEE();
}

/// Whether \p Declaration runs again and again, and an access of its scope may
/// run after it without being dominated by it. Nothing says which of the
/// declarations such an access belongs to.
static bool isUsedAstray(const NoAliasScopeDeclInst &Declaration) {
  SmallSetVector<const BasicBlock *, 16> Later;
  Later.insert_range(successors(Declaration.getParent()));
  for (size_t I = 0; I < Later.size(); ++I)
    Later.insert_range(successors(Later[I]));
  if (!Later.contains(Declaration.getParent()))
    return false;
  const DominatorTree Dominators(
      const_cast<Function &>(*Declaration.getFunction()));
  for (const BasicBlock *Block : Later)
    for (const Instruction &I : *Block)
      for (const unsigned Kind :
           {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias})
        if (const MDNode *List = I.getMetadata(Kind);
            List &&
            is_contained(List->operands(), declaredScope(Declaration)) &&
            !Dominators.dominates(&Declaration, &I))
          return true;
  return false;
}

/// Whether \p GEP points into a constant, as C++'s pointers to virtual tables
/// do. `inrange` then only tells a pass that it may split the table.
static bool isIntoTable(const GEPOperator &GEP) {
  const auto *Table = dyn_cast<GlobalVariable>(GEP.getPointerOperand());
  return Table && Table->isConstant();
}

Gep::Gep(const GEPOperator &G, const DataLayout &DL)
    : Width(DL.getIndexTypeSizeInBits(G.getType())), Flags(G.getNoWrapFlags()) {
  for (auto Step = gep_type_begin(G); Step != gep_type_end(G); ++Step)
    if (StructType *Struct = Step.getStructTypeOrNull())
      Steps.push_back({DL.getStructLayout(Struct)->getElementOffset(
                           cast<Constant>(Step.getOperand())
                               ->getUniqueInteger()
                               .getZExtValue()),
                       true});
    else
      Steps.push_back({Step.getSequentialElementStride(DL), false});
}

class Bytecode::Decoder {
public:
  explicit Decoder(Bytecode &P) : P(P), DL(P.layout()) {}

  Error run(Bytecode *Original) {
    Before = Original ? Original->Entry->getParent() : nullptr;
    reach(*P.Entry);
    if (Original)
      for (const GlobalVariable &G : P.Entry->getParent()->globals())
        if (Original->Globals.contains(
                Original->Entry->getParent()->getNamedGlobal(G.getName())))
          addGlobal(G);
    while (Refused.empty() && !(Bodies.empty() && Initializers.empty())) {
      if (Bodies.empty())
        scan(*Initializers.pop_back_val());
      else
        decode(*Bodies.pop_back_val());
    }
    P.CallsSeeMemory = Original ? Original->CallsSeeMemory
                                : HasReadingCall && !P.MakesPromises;
    if (Original) {
      P.Unordered = Original->Unordered;
      shareFacts(*Original);
    }
    return Refused.empty() ? Error::success() : createStringError(Refused);
  }

private:
  void refuse(const Twine &What) {
    if (Refused.empty())
      Refused = What.str();
  }

  /// Both sides of a pair start in one world, even if the pass has removed the
  /// last store to a global. An address that seemed to get out did not, if the
  /// pass could do without that use: else the two will be seen to differ there.
  void shareFacts(Bytecode &Original) {
    StringMap<GlobalFacts *> Kept;
    for (auto &[G, Facts] : P.Globals)
      Kept[Facts.Key] = &Facts;
    for (auto &[G, Old] : Original.Globals) {
      GlobalFacts *New = Kept.lookup(Old.Key);
      Old.Hidden |= G->hasLocalLinkage() && (!New || New->Hidden);
      if (New) {
        New->Hidden = Old.Hidden;
        New->Unread = Old.Unread &= New->Unread || Original.OwnsGlobals;
        New->Fixed = Old.Fixed;
      }
    }
  }

  void reach(const Function &F) {
    if (P.Functions.try_emplace(&F, Code{&F}).second)
      Bodies.push_back(&F);
  }

  void check(Type *T) {
    if (T->isAggregateType() || isa<FixedVectorType>(T)) {
      for (Type *Part : T->subtypes())
        check(Part);
      return;
    }
    bool Known = T->isVoidTy() || T->isLabelTy() || T->isMetadataTy() ||
                 (T->isFloatingPointTy() && !T->isPPC_FP128Ty()) ||
                 (T->isIntegerTy() && widthOf(T, DL) <= MaxIntegerWidth) ||
                 (T->isPointerTy() && widthOf(T, DL) <= 64);
    if (!Known)
      refuse(formatv("the type {0}", *T));
  }

  void addGlobal(const GlobalObject &G) {
    if (P.Globals.contains(&G))
      return;
    refuse(refusedIn(G));
    if (G.getValueType()->isScalableTy())
      refuse("scalable vectors");
    if (!Refused.empty())
      return;
    check(G.getType());
    (P.Globals[&G] = factsOf(G)).Key = globalKey(G);
    if (const auto *F = dyn_cast<Function>(&G); F && !F->isDeclaration())
      reach(*F);
    if (const auto *V = dyn_cast<GlobalVariable>(&G); V && V->hasInitializer())
      Initializers.push_back(V->getInitializer());
  }

  void scanNew(const Constant &C) {
    check(C.getType());
    if (const auto *G = dyn_cast<GlobalObject>(&C))
      return addGlobal(*G);
    if (const auto *Alias = dyn_cast<GlobalAlias>(&C);
        Alias && Alias->isInterposable())
      return refuse("the interposable alias " + nameOf(C));
    if (!isa<ConstantData, ConstantAggregate, ConstantExpr, GlobalAlias>(C))
      return refuse("the constant " + nameOf(C));
    if (const auto *GEP = dyn_cast<GEPOperator>(&C);
        GEP && GEP->getSourceElementType()->isScalableTy())
      return refuse("scalable vectors");
    if (const auto *GEP = dyn_cast<GEPOperator>(&C);
        GEP && GEP->getInRange() && !isIntoTable(*GEP))
      return refuse("the flag inrange");
    for (const Value *Operand : C.operand_values())
      scan(*cast<Constant>(Operand));
  }

  void scan(const Constant &C) {
    if (Scanned.contains(&C))
      return;
    scanNew(C);
    if (Refused.empty())
      Scanned.insert(&C);
  }

  Slot reserve(const Value &V, uint32_t &Used) {
    check(V.getType());
    uint64_t Count = leafCount(V.getType());
    if (Count > MaxLeaves) {
      refuse(formatv("a value of more than {0} scalars", MaxLeaves));
      Count = 0;
    }
    Used += Count;
    return {uint32_t(Used - Count), uint32_t(Count), isa<Constant>(V)};
  }

  Slot slotOf(const Value &V) {
    const auto *C = dyn_cast<Constant>(&V);
    if (!C)
      return Slots.lookup(&V);
    scan(*C);
    if (!Refused.empty())
      return {};
    auto [Entry, New] = P.Constants.try_emplace(C);
    if (New) {
      uint32_t Used = P.Pool.size();
      Entry->second = reserve(V, Used);
      P.Pool.resize(Used);
      if (isa<ConstantInt>(C) && C->getType()->isIntegerTy())
        P.Pool.back().Bits = cast<ConstantInt>(C)->getValue();
      else
        P.Late.push_back(*Entry);
    }
    return Entry->second;
  }

  bool hasLostBody(const Function &Callee) const {
    const Function *Was =
        Before ? Before->getFunction(Callee.getName()) : nullptr;
    return Was && Was->hasAvailableExternallyLinkage();
  }

  void decodeCall(const CallBase &Call, Op &O) {
    const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
    O.Call = classify(Call, Callee);
    if (Call.isInlineAsm())
      refuse("inline assembly");
    else if (O.Call == CallKind::Unmodelled ||
             (O.Call == CallKind::Intrinsic && !Machine::knows(Call)))
      refuse("a call to " + nameOf(*Callee));
    else if (Call.hasOperandBundles() && !isa<AssumeInst>(Call))
      refuse("the operand bundle " + Call.getOperandBundleAt(0).getTagName());
    else if (O.Call != CallKind::Defined && Callee && hasLostBody(*Callee))
      refuse("a call to " + nameOf(*Callee) +
             ", which the output only declares");
    else if (O.Call == CallKind::Defined)
      reach(*Callee);
    if (!Refused.empty())
      return;

    if (O.Call == CallKind::Opaque && !CallRights(Call).ordered()) {
      const CommonRights Own(Call);
      HasReadingCall |= isRefSet(Own.Elsewhere);
      P.Unordered.try_emplace({calleeKey(Callee), Call.arg_size()}, Own)
          .first->second.intersect(Own);
    }
    for (unsigned I = 0; I < Call.arg_size(); ++I) {
      O.Notes.push_back(Annotations::ofArgument(Call, I));
      P.MakesPromises |= (O.Call == CallKind::Defined || !Callee) &&
                         Call.paramHasAttr(I, Attribute::NoAlias);
    }
    // Nothing says that a callee's `noundef` covers what the call makes poison.
    O.Notes.push_back(
        Annotations::ofResult(Call, !Before || O.Call != CallKind::Defined));
  }

  void checkInstruction(const Instruction &I) {
    refuse(refusedIn(I));
    if (isa<IntToPtrInst>(I) &&
        (I.hasMetadata(LLVMContext::MD_dereferenceable) ||
         I.hasMetadata(LLVMContext::MD_dereferenceable_or_null)))
      refuse("!dereferenceable on an inttoptr");
    if (const auto *RMW = dyn_cast<AtomicRMWInst>(&I);
        RMW && !Machine::knows(*RMW))
      refuse("atomicrmw " +
             AtomicRMWInst::getOperationName(RMW->getOperation()));
    const Type *Sized = nullptr;
    if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I))
      Sized = GEP->getSourceElementType();
    if (const auto *Alloca = dyn_cast<AllocaInst>(&I))
      Sized = Alloca->getAllocatedType();
    if (Sized && Sized->isScalableTy())
      refuse("scalable vectors");
    // In the format with sizes, a type starts with its parent, not its name.
    if (const MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa))
      if (const auto *Type = dyn_cast<MDNode>(Tag->getOperand(0));
          Type && Type->getNumOperands() >= 3 &&
          isa<MDNode>(Type->getOperand(0)))
        refuse("TBAA in the new struct-path format");
    if (isa<FPMathOperator>(I) && !isa<PHINode, SelectInst>(I) &&
        !keepsDenormals(*I.getFunction()))
      refuse("a denormal mode other than IEEE");

    if (const auto *Declaration = dyn_cast<NoAliasScopeDeclInst>(&I);
        Declaration && !Before && isUsedAstray(*Declaration))
      refuse(
          "a scope that is declared in a loop, and used there ahead of that");
    MDNode *LoopId = I.getMetadata(LLVMContext::MD_loop);
    P.HasParallelLoop |=
        I.hasMetadata(LLVMContext::MD_mem_parallel_loop_access) ||
        (LoopId && LoopId->getNumOperands() &&
         LoopId->getOperand(0) == LoopId &&
         findOptionMDForLoopID(LoopId, "llvm.loop.parallel_accesses"));
  }

  Op decode(const Instruction &I) {
    checkInstruction(I);
    Op O{&I, Slots.lookup(&I)};
    const auto *Call = dyn_cast<CallBase>(&I);
    if (Call)
      decodeCall(*Call, O);
    for (const Use &U : I.operands()) {
      bool DirectCallee = Call && Call->isCallee(&U) && isa<Function>(U);
      O.In.push_back(DirectCallee ? Slot() : slotOf(*U));
    }
    if (!Refused.empty()) {
      P.Unmodelled[&I] = std::exchange(Refused, "");
      O.Code = Opcode::Unmodelled;
      return O;
    }

    if (isa<LoadInst, StoreInst>(I)) {
      O.Fields = fieldsOf(getLoadStoreType(&I), DL);
      O.Size = DL.getTypeStoreSize(getLoadStoreType(&I));
      O.Alignment = getLoadStoreAlignment(&I);
    }
    if (const auto *G = dyn_cast<GEPOperator>(&I))
      O.Address = Gep(*G, DL);
    O.Volatile = I.isVolatile();
    O.InGroup = I.hasMetadata(LLVMContext::MD_invariant_group);
    O.Tags = P.Tags->intern(I);
    P.MakesPromises |= O.Tags != nullptr;
    chooseShortcut(O);
    if (I.getOpcode() == Instruction::Sub && I.getType()->isIntegerTy() &&
        all_of(I.operand_values(), IsaPred<PtrToIntInst, PtrToAddrInst>)) {
      O.Code = Opcode::Distance;
      for (const Value *Address : I.operand_values())
        O.In.push_back(slotOf(*cast<Instruction>(Address)->getOperand(0)));
    }
    if (const auto *Load = dyn_cast<LoadInst>(&I))
      O.Notes.push_back(Annotations::of(*Load));
    if (all_of(O.Notes, [](const Annotations &A) { return A.empty(); }))
      O.Notes.clear();

    if (I.isTerminator())
      for (const BasicBlock *To : successors(&I)) {
        Edge &E = O.Edges.emplace_back(Edge{To, FirstOp[To]});
        for (const PHINode &Phi : To->phis()) {
          E.Moves.emplace_back(
              slotOf(*Phi.getIncomingValueForBlock(I.getParent())),
              Slots.lookup(&Phi));
          if (const auto *Math = dyn_cast<FPMathOperator>(&Phi);
              Math && Math->getFastMathFlags().any())
            E.FastPhis.emplace_back(Math, Slots.lookup(&Phi));
        }
      }
    return O;
  }

  /// `writable` lets a pass load the bytes and store them back, even where the
  /// original only writes.
  bool mayWriteBack(const Argument &A) const {
    const Function *Was =
        Before ? Before->getFunction(A.getParent()->getName()) : nullptr;
    return Was && Was->getFunctionType() == A.getParent()->getFunctionType() &&
           Was->hasParamAttribute(A.getArgNo(), Attribute::Writable) &&
           allowedThrough(*Was->getArg(A.getArgNo())) == ModRefInfo::Mod;
  }

  Parameter decode(const Argument &A, Slot At) const {
    Parameter Result{&A, At, leafTypes(A.getType())};
    for (Type *Leaf : Result.Leaves)
      Result.Widths.push_back(widthOf(Leaf, DL));
    Result.Notes = Annotations::of(A);
    if (A.hasByValAttr())
      Result.Notes.Alignment = Align(1);
    const AttributeSet Set = A.getAttributes();
    Result.Allowed = allowedThrough(A);
    if (mayWriteBack(A))
      Result.Allowed |= ModRefInfo::Ref;
    Result.NoAlias = A.hasNoAliasAttr();
    Result.Borrowed = Set.hasAttribute(Attribute::Captures);
    for (const auto Kind :
         {Attribute::ByVal, Attribute::Initializes, Attribute::Writable,
          Attribute::Returned, Attribute::DeadOnReturn})
      Result.HasEffects |= Set.hasAttribute(Kind);
    return Result;
  }

  void decode(const Function &F) {
    Code &C = P.Functions.at(&F);
    refuse(refusedIn(F));
    check(F.getReturnType());
    C.Effects = F.getMemoryEffects();
    C.ResultNotes = Annotations::ofResult(F);
    C.Parameters.reserve(F.arg_size());
    Slots.reserve(Slots.size() + F.arg_size() + F.getInstructionCount());
    for (const Argument &A : F.args()) {
      const Slot At = Slots[&A] = reserve(A, C.Registers);
      if (Refused.empty())
        C.Parameters.push_back(decode(A, At));
      P.MakesPromises |= A.hasNoAliasAttr();
    }
    uint32_t Ops = 0;
    for (const BasicBlock &Block : F) {
      FirstOp[&Block] = Ops;
      for (const Instruction &I : Block) {
        Slots[&I] = reserve(I, C.Registers);
        Ops += !isa<PHINode>(I);
        ++P.Instructions;
      }
    }
    C.Ops.reserve(Ops);
    for (const Instruction &I : instructions(F))
      if (!isa<PHINode>(I) && Refused.empty())
        C.Ops.push_back(decode(I));
  }

  Bytecode &P;
  const DataLayout &DL;
  std::string Refused;
  bool HasReadingCall = false;
  /// Set if this is the output of a pass.
  const Module *Before = nullptr;
  SmallVector<const Function *> Bodies;
  SmallVector<const Constant *> Initializers;
  SmallPtrSet<const Constant *, 32> Scanned;
  DenseMap<const Value *, Slot> Slots;
  DenseMap<const BasicBlock *, uint32_t> FirstOp;
};

Expected<Bytecode> Bytecode::decode(const Function &Entry, Bytecode *Original) {
  Bytecode P;
  P.Entry = &Entry;
  if (Error E = Decoder(P).run(Original))
    return E;
  return P;
}

} // namespace ptrfuzz::exec
