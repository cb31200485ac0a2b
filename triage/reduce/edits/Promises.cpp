// Edits that drop flags, metadata and attributes.

#include "triage/reduce/Edits.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptrfuzz::reduce {

static void proposeFlags(const Instruction &I, Proposals &P) {
  if (!I.hasPoisonGeneratingFlags())
    return;
  P.add([&I](Candidate &D) { D.at(&I)->dropPoisonGeneratingFlags(); });
  if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
    const GEPNoWrapFlags Flags = GEP->getNoWrapFlags();
    for (GEPNoWrapFlags Less :
         {Flags.withoutNoUnsignedWrap(), Flags.withoutNoUnsignedSignedWrap()})
      P.addCosmetic(
          [GEP, Less](Candidate &D) { D.at(GEP)->setNoWrapFlags(Less); });
  } else if (isa<OverflowingBinaryOperator>(I)) {
    P.addCosmetic(
        [&I](Candidate &D) { D.at(&I)->setHasNoUnsignedWrap(false); });
    P.addCosmetic([&I](Candidate &D) { D.at(&I)->setHasNoSignedWrap(false); });
  }
}

/// \p Holder is a function or a call.
template <typename T>
static void proposeAttributes(const T &Holder, Proposals &P) {
  const AttributeList All = Holder.getAttributes();
  auto Set = [&](AttributeList Less) {
    P.add(
        [&Holder, Less](Candidate &D) { D.at(&Holder)->setAttributes(Less); });
  };
  LLVMContext &Context = Holder.getContext();
  if (!All.isEmpty())
    Set({});
  for (unsigned Index : All.indexes())
    for (const Attribute &A : All.getAttributes(Index))
      Set(A.isStringAttribute()
              ? All.removeAttributeAtIndex(Context, Index, A.getKindAsString())
              : All.removeAttributeAtIndex(Context, Index, A.getKindAsEnum()));
}

void proposePromises(Proposals &P) {
  SmallSetVector<unsigned, 8> Kinds;
  SmallVector<std::pair<const Instruction *, unsigned>> Attached;
  for (const Instruction &I : instructions(P.F)) {
    SmallVector<std::pair<unsigned, MDNode *>> Nodes;
    I.getAllMetadataOtherThanDebugLoc(Nodes);
    for (unsigned Kind : make_first_range(Nodes)) {
      Kinds.insert(Kind);
      Attached.emplace_back(&I, Kind);
    }
  }
  for (unsigned Kind : Kinds)
    P.add([Kind](Candidate &D) {
      for (Instruction &I : instructions(D.function()))
        I.setMetadata(Kind, nullptr);
    });
  for (auto [I, Kind] : Attached)
    P.addCosmetic(
        [I, Kind](Candidate &D) { D.at(I)->setMetadata(Kind, nullptr); });

  for (const Function &F : *P.F.getParent())
    if (P.IsEntry && !F.isIntrinsic())
      proposeAttributes(F, P);
  for (const Instruction &I : instructions(P.F)) {
    proposeFlags(I, P);
    if (const auto *Call = dyn_cast<CallBase>(&I))
      proposeAttributes(*Call, P);
    if (const auto *Call = dyn_cast<CallInst>(&I); Call && Call->isTailCall())
      P.add([Call](Candidate &D) { D.at(Call)->setTailCall(false); });
    if (const auto *Load = dyn_cast<LoadInst>(&I); Load && !Load->isSimple())
      P.add([Load](Candidate &D) {
        D.at(Load)->setVolatile(false);
        D.at(Load)->setAtomic(AtomicOrdering::NotAtomic);
      });
    if (const auto *Store = dyn_cast<StoreInst>(&I);
        Store && !Store->isSimple())
      P.add([Store](Candidate &D) {
        D.at(Store)->setVolatile(false);
        D.at(Store)->setAtomic(AtomicOrdering::NotAtomic);
      });
  }
  // Without alignments, other edits may move an access by any distance.
  P.add([](Candidate &D) {
    for (Instruction &I : instructions(D.function()))
      if (isa<LoadInst, StoreInst>(I) && !I.isAtomic())
        setLoadStoreAlignment(&I, Align(1));
  });
}

} // namespace ptrfuzz::reduce
