#include "triage/identify/Cure.h"
#include "triage/identify/Symptom.h"

using namespace llvm;

namespace ptrfuzz {

using namespace reduce;

static bool cures(const WorkItem &S, TestRunner &P, const Answer &Wrong,
                  function_ref<bool(Module &)> Weaken) {
  if (Wrong.What != Answer::Kind::Rewritten)
    return false;
  Program Output = Program::copy(*Wrong.Result);
  if (!Weaken(*Output.Owner))
    return false;
  WorkItem Copy = S.clone();
  auto Any = [](const WorkItem &, const Failure &) { return true; };
  return !P.tryInputs(
      Copy,
      std::make_shared<Answer>(Answer{Wrong.What, std::move(Output.Owner),
                                      const_cast<Function *>(&Output.entry())}),
      S.Input, Any);
}

bool isCuredBy(const WorkItem &S, TestRunner &P,
               function_ref<bool(Module &)> Weaken) {
  return S.Seen.Found && symptomOf(S.Seen.Cause) == "miscompile" &&
         cures(S, P, *P.answerAgain(S), Weaken);
}

static bool changeEach(Module &M, function_ref<bool(Instruction &)> Change) {
  bool Changed = false;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      Changed |= Change(I);
  return Changed;
}

bool dropGEPFlags(Module &M) {
  return changeEach(M, [](Instruction &I) {
    if (!isa<GetElementPtrInst>(I) || !I.hasPoisonGeneratingFlags())
      return false;
    I.dropPoisonGeneratingFlags();
    return true;
  });
}

static bool dropAttribute(Module &M, Attribute::AttrKind Kind) {
  auto Drop = [&](auto &Holder) {
    const AttributeList Before = Holder.getAttributes();
    for (const unsigned Index : Before.indexes())
      Holder.removeAttributeAtIndex(Index, Kind);
    return Holder.getAttributes() != Before;
  };
  bool Changed = false;
  for (Function &F : M)
    Changed |= !F.isIntrinsic() && Drop(F);
  const bool InCode = changeEach(M, [&](Instruction &I) {
    if (auto *Call = dyn_cast<CallBase>(&I))
      return Drop(*Call);
    if (Kind != Attribute::Alignment || !isa<LoadInst, StoreInst>(I))
      return false;
    setLoadStoreAlignment(&I, Align(1));
    return true;
  });
  return Changed || InCode;
}

std::optional<std::string> falseFactOf(const WorkItem &S, TestRunner &P) {
  if (!S.Seen.Found)
    return std::nullopt;
  if (S.Seen.Cause == "false-attribute")
    return S.Seen.Found->Traits;
  const SharedAnswer Wrong = P.answerAgain(S);
  auto Cures =
      std::bind_front(cures, std::cref(S), std::ref(P), std::cref(*Wrong));
  if (Cures(dropGEPFlags))
    return "gep-flags";
  SmallVector<StringRef> Kinds;
  S.Entry->getContext().getMDKindNames(Kinds);
  for (const auto [Kind, Name] : enumerate(Kinds))
    if (Cures([&](Module &M) {
          return changeEach(M, [&](Instruction &I) {
            const bool Had = I.hasMetadata(Kind);
            I.setMetadata(Kind, nullptr);
            return Had;
          });
        }))
      return Name.str();
  if (Cures([](Module &M) {
        return changeEach(M, [](Instruction &I) {
          auto *Call = dyn_cast<CallInst>(&I);
          if (!Call || !Call->isTailCall())
            return false;
          Call->setTailCall(false);
          return true;
        });
      }))
    return "tail";
  using enum Attribute::AttrKind;
  for (const auto Kind :
       {Alignment, NonNull, Range, NoFPClass, NoAlias, Returned, ReadOnly,
        WriteOnly, ReadNone, Memory, Initializes, NoRecurse, NoReturn})
    if (Cures([&](Module &M) { return dropAttribute(M, Kind); }))
      return Attribute::getNameFromAttrKind(Kind).str();
  // These come last, since they only make UB of what another has made poison.
  if (Cures([](Module &M) {
        return count_if(std::array{NoUndef, Dereferenceable,
                                   DereferenceableOrNull, StructRet},
                        std::bind_front(dropAttribute, std::ref(M))) > 0;
      }))
    return "noundef";
  return std::nullopt;
}

} // namespace ptrfuzz
