#include "triage/reduce/WorkItem.h"
#include "gen/Rebuild.h"
#include "ir/Layout.h"
#include "ir/Names.h"
#include "subject/Subject.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptrfuzz::reduce {

WorkItem WorkItem::of(const Function &F, Witness Input) {
  Program Copy = Program::copy(F);
  WorkItem S{std::move(Copy.Owner), const_cast<Function *>(&Copy.entry()),
             std::move(Input)};
  append_range(S.Origins, seq<uint64_t>(accessSites(F).size()));
  return S;
}

WorkItem WorkItem::clone() const {
  ValueToValueMapTy Copies;
  std::unique_ptr<Module> Copy = CloneModule(*Owner, Copies);
  return {std::move(Copy), cast<Function>(Copies[Entry]), Input, Origins, Seen};
}

std::vector<uint64_t> WorkItem::culprits(const Failure &F) const {
  std::vector<uint64_t> Found;
  if (F.Found)
    for (const Fault &Each : F.Found->Faults)
      if (Each.Site < Origins.size())
        Found.push_back(Origins[Each.Site]);
  sort(Found);
  return Found;
}

static bool mustStay(const Instruction &I) {
  return I.isTerminator() || I.isEHPad() || I.mayReadOrWriteMemory() ||
         I.mayHaveSideEffects();
}

Candidate::Candidate(const WorkItem &From, const Function *Edited)
    : Input(From.Input), Owner(CloneModule(*From.Owner, Copies)),
      Entry(at(From.Entry)), Edited(Edited ? at(Edited) : Entry) {
  for (auto [Site, Origin] : zip(accessSites(*Entry), From.Origins))
    Origins.emplace_back(const_cast<Instruction *>(Site), Origin);
  for (Function &F : *Owner) {
    if (F.use_empty() && !F.isDeclaration())
      Idle.emplace_back(&F);
    for (Instruction &I : instructions(F))
      if (I.use_empty() && !mustStay(I))
        Idle.emplace_back(&I);
  }
  // A crash has no witness.
  Input.Arguments.resize(Entry->arg_size());
}

Candidate::~Candidate() {
  Copies.clear();
  Owner.reset();
  for (Argument *A : make_first_range(Added))
    A->deleteValue();
}

bool Candidate::turnTo(const Function &Other) {
  auto *Copy = dyn_cast_or_null<Function>(Copies.lookup(&Other));
  auto IsKept = [&](const Instruction &I) {
    const auto *Own = dyn_cast_or_null<Instruction>(Copies.lookup(&I));
    return Own && Own->getOpcode() == I.getOpcode() &&
           Own->getNumOperands() == I.getNumOperands();
  };
  if (!Copy || !all_of(instructions(Other), IsKept))
    return false;
  Edited = Copy;
  return true;
}

Argument *Candidate::addParameter(Type *Ty, Witness::Data Value, bool NoAlias) {
  AttributeSet Attributes;
  if (NoAlias)
    Attributes = Attributes.addAttribute(Ty->getContext(), Attribute::NoAlias);
  Input.Arguments.push_back(std::move(Value));
  return Added.emplace_back(new Argument(Ty, "x"), Attributes).first;
}

void Candidate::erase(Instruction *I, Value *Substitute) {
  if (!I->use_empty())
    I->replaceAllUsesWith(Substitute);
  I->eraseFromParent();
}

void Candidate::replaceAccess(Instruction *Old, Instruction *New) {
  for (auto &[Site, Origin] : Origins)
    if (Site == Old)
      Site = New;
  if (!New->getType()->isVoidTy())
    New->setName("v");
  erase(Old, New);
}

void Candidate::removeNewlyDead(Function &F) {
  SetVector<Instruction *> Alive;
  for (Instruction &I : instructions(F))
    if (mustStay(I) || is_contained(Idle, &I))
      Alive.insert(&I);
  for (size_t Next = 0; Next < Alive.size(); ++Next)
    for (Value *Operand : Alive[Next]->operands())
      if (auto *I = dyn_cast<Instruction>(Operand))
        Alive.insert(I);
  SmallVector<Instruction *> Dead;
  for (Instruction &I : instructions(F))
    if (!Alive.contains(&I))
      Dead.emplace_back(&I)->dropAllReferences();
  for (Instruction *I : Dead)
    I->eraseFromParent();
}

bool Candidate::fixAddedValues() {
  const size_t First = Input.Arguments.size() - Added.size();
  bool Fixed = true;
  for (const auto [Index, A] : enumerate(make_first_range(Added)))
    if (A->getType()->isIntegerTy())
      A->replaceAllUsesWith(ConstantInt::get(
          A->getType(), Input.Arguments[First + Index][0].Bits));
    else
      Fixed &= A->use_empty();
  return Fixed;
}

void Candidate::rebuildFunction() {
  SmallVector<Argument *> Kept;
  SmallVector<AttributeSet> Attributes;
  std::vector<Witness::Data> Values = std::exchange(Input.Arguments, {});
  size_t Index = 0;
  auto Consider = [&](Argument *A, AttributeSet Set) {
    if (!A->use_empty() || (A->getParent() && !Entry->use_empty())) {
      Kept.push_back(A);
      Attributes.push_back(Set);
      Input.Arguments.push_back(std::move(Values[Index]));
    }
    ++Index;
  };
  for (Argument &A : Entry->args())
    Consider(&A, Entry->getAttributes().getParamAttrs(A.getArgNo()));
  for (auto [A, Set] : Added)
    Consider(A, Set);
  Entry = &gen::rebuild(*Entry, Kept, Attributes);
}

void Candidate::removeUnusedGlobals() {
  SmallSetVector<const Constant *, 16> Used;
  Used.insert(Entry);
  for (const Value *V : Idle)
    if (isa_and_nonnull<Function>(V))
      Used.insert(cast<Function>(V));
  auto Visit = [&](const User &U) {
    for (const Value *Operand : U.operand_values())
      if (const auto *C = dyn_cast<Constant>(Operand))
        Used.insert(C);
  };
  for (size_t Next = 0; Next < Used.size(); ++Next) {
    Visit(*Used[Next]);
    if (const auto *F = dyn_cast<Function>(Used[Next]))
      for_each(instructions(F), Visit);
  }
  // They may still use one another.
  for (GlobalValue *G : to_vector(make_pointer_range(Owner->global_values())))
    if (!Used.contains(G)) {
      G->replaceAllUsesWith(PoisonValue::get(G->getType()));
      G->eraseFromParent();
    }
  // What was a global's memory stays, for the pointers into it.
  for (Witness::Object &O : Input.Objects)
    if (none_of(Owner->global_objects(), [&](const GlobalObject &G) {
          return globalKey(G) == O.Global;
        }))
      O.Global.clear();
}

std::optional<WorkItem> Candidate::finish() {
  Copies.clear();
  for (Function &F : *Owner)
    if (!F.isDeclaration()) {
      EliminateUnreachableBlocks(F);
      removeNewlyDead(F);
    }
  if (Edited != Entry && !fixAddedValues())
    return std::nullopt;
  rebuildFunction();
  removeUnusedGlobals();
  if (verifyModule(*Owner))
    return std::nullopt;
  WorkItem S{std::move(Owner), Entry, std::move(Input)};
  for (const Instruction *Site : accessSites(*Entry)) {
    auto Known = find_if(Origins, [&](auto &O) { return O.first == Site; });
    S.Origins.push_back(Known == Origins.end() ? NoOrigin : Known->second);
  }
  return S;
}

} // namespace ptrfuzz::reduce
