#include "subject/aa/AliasMarkers.h"
#include "ir/Names.h"
#include "subject/Adapters.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptrfuzz {

/// This keeps the number of claims in line with the size of the function.
static constexpr size_t Window = 48;

std::vector<Instruction *> aliasSites(Function &F) {
  std::vector<Instruction *> Sites;
  for (Instruction &I : instructions(F))
    if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I) ||
        (isa<CallBase>(I) && !isAssumeLikeIntrinsic(&I)))
      Sites.push_back(&I);
  return Sites;
}

/// Nothing that is said of such a pair is worth a run, and `aa-eval` skips it.
static bool loadTheSame(const Instruction &One, const Instruction &Other) {
  return isa<LoadInst>(One) && isa<LoadInst>(Other) &&
         One.getType() == Other.getType() &&
         One.getOperand(0) == Other.getOperand(0);
}

void forEachAliasPair(Function &F,
                      function_ref<void(Instruction &, Instruction &)> Ask) {
  std::vector<Instruction *> Sites = aliasSites(F);
  for (auto [Index, Later] : enumerate(Sites))
    for (Instruction *Earlier :
         ArrayRef(Sites).take_front(Index).take_back(Window))
      if ((!isa<CallBase>(Later) || !isa<CallBase>(Earlier)) &&
          !loadTheSame(*Later, *Earlier))
        Ask(*Later, *Earlier);
}

/// How an address is made, two levels deep.
static uint64_t shapeOf(const Instruction &Site) {
  if (const auto *Call = dyn_cast<CallBase>(&Site))
    return mix(Call->getIntrinsicID(), Call->getMemoryEffects().toIntValue());
  const Value *Pointer = Site.getOperand(isa<StoreInst>(Site));
  uint64_t Shape = Pointer->getValueID();
  if (const auto *GEP = dyn_cast<GEPOperator>(Pointer))
    Shape = mix(GEP->getPointerOperand()->getValueID(),
                GEP->getOperand(GEP->getNumOperands() - 1)->getValueID());
  return Shape;
}

Value *AliasMarkers::numberOf(MapVector<Value *, unsigned> &Known, Value &V) {
  return ConstantInt::get(Type::getInt32Ty(V.getContext()),
                          Known.try_emplace(&V, Known.size()).first->second);
}

void AliasMarkers::addToList(Marker Kind, Instruction &First,
                             Instruction &Second) {
  Value *Number = numberOf(Sites, First);
  if (Claims.empty() || Claims.back().first != Kind ||
      Claims.back().second[0] != Number || Kind == Marker::PartialAlias)
    Claims.push_back({Kind, {Number}});
  Claims.back().second.push_back(numberOf(Sites, Second));
}

void AliasMarkers::alias(Instruction &First, Instruction &Second,
                         AliasResult Result) {
  // Two reads may overlap whatever is said of them.
  if (Result == AliasResult::MayAlias ||
      (Result == AliasResult::NoAlias && isa<LoadInst>(First) &&
       isa<LoadInst>(Second)))
    return;
  addFeature(A, "alias", static_cast<AliasResult::Kind>(Result),
             shapeOf(First) + shapeOf(Second),
             First.getAAMetadata() && Second.getAAMetadata());
  addToList(Result == AliasResult::NoAlias     ? Marker::NoAlias
            : Result == AliasResult::MustAlias ? Marker::MustAlias
                                               : Marker::PartialAlias,
            First, Second);
  if (Result == AliasResult::PartialAlias && Result.hasOffset())
    Claims.back().second.push_back(ConstantInt::getSigned(
        Type::getInt64Ty(First.getContext()), Result.getOffset()));
}

void AliasMarkers::modRef(CallBase &Call, Instruction &Access,
                          ModRefInfo Result) {
  // What only repeats the call's own attributes is no claim worth a run.
  ModRefInfo Declared = Call.getMemoryEffects().getModRef();
  bool NoMod = isModSet(Declared) && !isModSet(Result);
  bool NoRef =
      isRefSet(Declared) && !isRefSet(Result) && !isa<LoadInst>(Access);
  if (NoMod)
    addToList(Marker::NoMod, Call, Access);
  if (NoRef)
    addToList(Marker::NoRef, Call, Access);
  if (NoMod || NoRef)
    addFeature(A, "modref", NoMod, NoRef, shapeOf(Call), shapeOf(Access));
}

void AliasMarkers::clobber(Instruction &Use, Value &Since) {
  auto *Block = dyn_cast<BasicBlock>(&Since);
  if (Block ? Block->getFirstInsertionPt() == Block->end()
            : cast<Instruction>(Since).isTerminator())
    return;
  // A store of the same value may come between two loads of one such group.
  if (Use.hasMetadata(LLVMContext::MD_invariant_group))
    return;
  Value *Site = numberOf(Sites, Use);
  Claims.push_back({Marker::Clobber, {Site, numberOf(Points, Since)}});
  addFeature(A, "clobber", shapeOf(Use), Since.getValueID(),
             Block ? Block->isEntryBlock()
                   : cast<Instruction>(Since).getParent() == Use.getParent());
}

void AliasMarkers::write() {
  if (Claims.empty())
    return;
  A.What = Answer::Kind::Claims;
  BasicBlock &Entry = A.Result->getEntryBlock();
  IRBuilder<> B(Entry.getContext());
  for (auto [Since, Number] : Points) {
    std::string Text;
    if (auto *Block = dyn_cast<BasicBlock>(Since)) {
      B.SetInsertPoint(Block->getFirstInsertionPt());
      Text = Block == &Entry ? "the entry" : "the start of " + nameOf(*Block);
    } else {
      B.SetInsertPoint(cast<Instruction>(Since)->getNextNode());
      Text = quote(*cast<Instruction>(Since));
    }
    emitMarker(B, Marker::Point, B.getInt32(Number), Text);
  }
  for (auto [Site, Number] : Sites) {
    B.SetInsertPoint(cast<Instruction>(Site));
    emitMarker(B, Marker::Site, B.getInt32(Number));
  }
  B.SetInsertPoint(Entry.begin());
  for (const auto &[Kind, Operands] : Claims)
    emitMarker(B, Kind, Operands);
}

} // namespace ptrfuzz
