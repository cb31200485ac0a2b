// A pass pipeline as a subject. Its claim is its output.

#include "subject/Adapters.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
/// Passes tell what they did in optimization remarks.
class RemarkCollector : public DiagnosticHandler {
public:
  explicit RemarkCollector(Answer &A) : A(A) {}

  bool isPassedOptRemarkEnabled(StringRef) const override { return true; }
  bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Info))
      addFeature(A, Remark->getRemarkName(),
                 bucket(++Counts[Remark->getRemarkName()]));
    return Info.getSeverity() != DS_Error;
  }

private:
  Answer &A;
  StringMap<unsigned> Counts;
};

/// An access of the original, followed through the passes.
struct Tracked {
  WeakVH Itself;
  WeakTrackingVH Replacement;
  uint64_t Shape;
};

using OpcodeCounts = std::array<int, Instruction::OtherOpsEnd>;
} // namespace

static unsigned kindOf(const Value *V) { return V ? V->getValueID() : 0; }

static uint64_t shapeOf(const Instruction &I) {
  const Value *Pointer = getLoadStorePointerOperand(&I);
  uint64_t Shape = mix(I.getOpcode(), kindOf(Pointer));
  if (const auto *GEP = dyn_cast<GetElementPtrInst>(Pointer))
    Shape = mix(mix(Shape, kindOf(GEP->getPointerOperand())),
                kindOf(GEP->getOperand(GEP->getNumOperands() - 1)));
  return mix(mix(Shape, getLoadStoreType(&I)->getTypeID()),
             bool(I.getAAMetadata()));
}

static OpcodeCounts countOpcodes(const Function &F) {
  OpcodeCounts Counts{};
  for (const Instruction &I : instructions(F))
    ++Counts[I.getOpcode()];
  return Counts;
}

static void addCountFeatures(Answer &A, const OpcodeCounts &Before) {
  for (auto [Opcode, Old, New] : enumerate(Before, countOpcodes(*A.Result)))
    if (Old != New)
      addFeature(A, "count", Opcode, New > Old, bucket(std::abs(New - Old)));
}

/// What has become of the functions and the variables, told by their names.
static void addModuleFeatures(Answer &A, const Module &Before) {
  auto Note = [&](unsigned Where, AttributeSet Old, AttributeSet New) {
    for (const Attribute Each : Old == New ? AttributeSet() : New)
      if (!Each.isStringAttribute() &&
          Old.getAttribute(Each.getKindAsEnum()) != Each)
        addFeature(A, "attribute", Where, Each.getKindAsEnum());
  };
  for (const GlobalObject &Old : Before.global_objects()) {
    const GlobalValue *New = A.Owner->getNamedValue(Old.getName());
    if (!New || New->getValueType() != Old.getValueType()) {
      addFeature(A, "global", Old.getValueID(), Old.isDeclaration(), !New);
      continue;
    }
    const auto *Was = dyn_cast<Function>(&Old);
    const auto *F = dyn_cast<Function>(New);
    if (!Was || !F)
      continue;
    const AttributeList Then = Was->getAttributes();
    Note(0, Then.getFnAttrs(), F->getAttributes().getFnAttrs());
    Note(1, Then.getRetAttrs(), F->getAttributes().getRetAttrs());
    for (const Argument &Each : F->args())
      Note(2, Then.getParamAttrs(Each.getArgNo()), Each.getAttributes());
  }
}

void addRewriteFeatures(Answer &A, const Module &Original,
                        const Function &Before) {
  addCountFeatures(A, countOpcodes(Before));
  addModuleFeatures(A, Original);
  auto NoteMissing = [&](StringRef What, const Function &From,
                         const Function &In) {
    for (const Instruction &I : instructions(From)) {
      const Value *Namesake = In.getValueSymbolTable()->lookup(I.getName());
      if (isa<LoadInst>(I) && I.hasName() &&
          !isa_and_nonnull<LoadInst>(Namesake))
        addFeature(A, What, shapeOf(I), kindOf(Namesake));
    }
  };
  NoteMissing("removed", Before, *A.Result);
  NoteMissing("inserted", *A.Result, Before);
}

static std::string comparableText(const Module &M) {
  std::string Printed;
  raw_string_ostream(Printed) << M;
  std::string Text;
  for (StringRef Line : split(Printed, '\n'))
    Text += Line.split("; preds = ").first;
  return Text;
}

// Only the text has all there is to a module, but it is seldom needed.
bool areAlike(const Module &A, const Module &B) {
  return const_cast<Module &>(A).getInstructionCount() ==
             const_cast<Module &>(B).getInstructionCount() &&
         StructuralHash(A, /*DetailedHash=*/true) ==
             StructuralHash(B, /*DetailedHash=*/true) &&
         comparableText(A) == comparableText(B);
}

bool runAlike(const Function &A, const Function &B) {
  return definedFunctions(*A.getParent()).size() > 1 &&
         StructuralHash(A) == StructuralHash(B) &&
         areAlike(*Program::slice(A).Owner, *Program::slice(B).Owner);
}

void runPasses(Answer &A, const Module &Original, StringRef Pipeline,
               Managers &LLVM) {
  // Each copy numbers its debug locations anew, so it prints like no other.
  const std::string Text =
      Original.getNamedMetadata("llvm.dbg.cu") ? comparableText(*A.Owner) : "";
  OpcodeCounts Before = countOpcodes(*A.Result);
  std::vector<Tracked> Accesses;
  for (Instruction &I : instructions(*A.Result))
    if (isa<LoadInst, StoreInst>(I))
      Accesses.push_back({&I, &I, shapeOf(I)});
  const WeakVH Function(A.Result);
  const std::string Name = A.Result->getName().str();

  LLVMContext &Context = A.Owner->getContext();
  std::unique_ptr<DiagnosticHandler> Usual = Context.getDiagnosticHandler();
  Context.setDiagnosticHandler(std::make_unique<RemarkCollector>(A));
  LLVM.run(Pipeline, *A.Owner);
  Context.setDiagnosticHandler(std::move(Usual));

  // A pass may put another function in its place, such as a thunk.
  A.Result = Name.empty() ? cast_or_null<llvm::Function>(Function)
                          : A.Owner->getFunction(Name);
  if (raw_string_ostream OS(A.Problem); verifyModule(*A.Owner, &OS)) {
    A.What = Answer::Kind::Invalid;
    A.Problem = StringRef(A.Problem).split('\n').first.str();
    return;
  }
  if (!A.Result || A.Result->isDeclaration()) {
    A.What = Answer::Kind::Unsupported;
    A.Problem = "a pipeline that deletes or replaces the function";
    return;
  }
  if (Text.empty() ? areAlike(Original, *A.Owner)
                   : Text == comparableText(*A.Owner))
    return;
  if (const llvm::Function *Was = Original.getFunction(Name);
      Was && runAlike(*Was, *A.Result))
    return;
  A.What = Answer::Kind::Rewritten;
  addCountFeatures(A, Before);
  addModuleFeatures(A, Original);
  SmallPtrSet<const Value *, 16> Survivors;
  for (const Tracked &T : Accesses) {
    Survivors.insert(T.Itself);
    if (!T.Itself)
      addFeature(A, "removed", T.Shape, kindOf(T.Replacement));
  }
  for (const Instruction &I : instructions(*A.Result))
    if (isa<LoadInst, StoreInst>(I) && !Survivors.contains(&I))
      addFeature(A, "inserted", shapeOf(I));
}

} // namespace ptrfuzz
