// Brings programs and pipelines down to an older release. A number in this file
// is the first release that knows the thing beside it.

#include "subject/opt/Release.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr std::pair<Attribute::AttrKind, unsigned> NewAttributes[] = {
    {Attribute::SkipProfile, 16},
    {Attribute::NoFPClass, 17},
    {Attribute::CoroDestroyOnlyWhenComplete, 18},
    {Attribute::DeadOnUnwind, 18},
    {Attribute::OptimizeForDebugging, 18},
    {Attribute::Writable, 18},
    {Attribute::HybridPatchable, 19},
    {Attribute::Initializes, 19},
    {Attribute::Range, 19},
    {Attribute::SanitizeNumericalStability, 19},
    {Attribute::CoroElideSafe, 20},
    {Attribute::NoDivergenceSource, 20},
    {Attribute::NoExt, 20},
    {Attribute::SanitizeRealtime, 20},
    {Attribute::SanitizeRealtimeBlocking, 20},
    {Attribute::SanitizeType, 20},
    {Attribute::DeadOnReturn, 21},
    {Attribute::NoCreateUndefOrPoison, 22},
    {Attribute::SanitizeAllocToken, 22},
};

static constexpr std::pair<StringLiteral, unsigned> NewMetadata[] = {
    {"noalias.addrspace", 20},
    {"captures", 22},
    {"nofree", 22},
};

/// The least effects that \p Release can state and that include \p Effects.
static MemoryEffects widen(MemoryEffects Effects, unsigned Release) {
  using enum IRMemLocation;
  if (Release < 21) {
    const ModRefInfo Both =
        Effects.getModRef(Other) | Effects.getModRef(ErrnoMem);
    Effects = Effects.getWithModRef(Other, Both).getWithModRef(ErrnoMem, Both);
  }
  // A location that the text does not name has the effects of Other.
  const ModRefInfo Rest = Effects.getModRef(Other);
  for (const IRMemLocation Target : {TargetMem0, TargetMem1}) {
    if (Effects.getModRef(Target) != Rest)
      Effects |= MemoryEffects(InaccessibleMem, Effects.getModRef(Target));
    Effects = Effects.getWithModRef(Target, Rest);
  }
  if (Release >= 16)
    return Effects;
  // There is one kind of access for all locations.
  const ModRefInfo Kind = Effects.getModRef();
  if (Effects.onlyAccessesArgPointees())
    return MemoryEffects::argMemOnly(Kind);
  if (Effects.onlyAccessesInaccessibleMem())
    return MemoryEffects::inaccessibleMemOnly(Kind);
  if (Effects.onlyAccessesInaccessibleOrArgMem())
    return MemoryEffects::inaccessibleOrArgMemOnly(Kind);
  return MemoryEffects(Kind);
}

static AttributeList lower(AttributeList List, unsigned Release,
                           LLVMContext &Context, Dropped &Gone) {
  for (const unsigned Index : List.indexes()) {
    const AttributeSet Set = List.getAttributes(Index);
    AttributeMask Unknown;
    for (auto [Kind, Since] : NewAttributes)
      if (Release < Since)
        Unknown.addAttribute(Kind);
    if (Release < 21 && Set.getCaptureInfo() != CaptureInfo::none())
      Unknown.addAttribute(Attribute::Captures);
    for (const Attribute A : Set)
      if (!A.isStringAttribute() && Unknown.contains(A.getKindAsEnum()))
        Gone.emplace(Attribute::getNameFromAttrKind(A.getKindAsEnum()));
    List = List.removeAttributesAtIndex(Context, Index, Unknown);
  }
  const MemoryEffects Effects = widen(List.getMemoryEffects(), Release);
  if (Effects != List.getMemoryEffects())
    Gone.emplace("memory");
  List = List.removeFnAttribute(Context, Attribute::Memory);
  if (Effects == MemoryEffects::unknown())
    return List;
  return List.addFnAttribute(Context,
                             Attribute::getWithMemoryEffects(Context, Effects));
}

static GEPNoWrapFlags onlyInBounds(GEPNoWrapFlags Flags) {
  return Flags.isInBounds() ? GEPNoWrapFlags::inBounds()
                            : GEPNoWrapFlags::none();
}

/// Leaves only `inbounds` on each getelementptr in \p C.
static Constant *withOldFlags(Constant *C) {
  if (!isa<ConstantExpr, ConstantAggregate>(C))
    return C;
  SmallVector<Constant *> Parts;
  for (Value *Part : C->operands())
    Parts.push_back(withOldFlags(cast<Constant>(Part)));
  if (auto *GEP = dyn_cast<GEPOperator>(C))
    return ConstantExpr::getGetElementPtr(GEP->getSourceElementType(), Parts[0],
                                          ArrayRef(Parts).drop_front(),
                                          onlyInBounds(GEP->getNoWrapFlags()));
  if (auto *Expression = dyn_cast<ConstantExpr>(C))
    return Expression->getWithOperands(Parts);
  if (auto *Struct = dyn_cast<StructType>(C->getType()))
    return ConstantStruct::get(Struct, Parts);
  if (auto *Array = dyn_cast<ArrayType>(C->getType()))
    return ConstantArray::get(Array, Parts);
  return ConstantVector::get(Parts);
}

static void lowerFlags(Instruction &I, unsigned Release) {
  if ((Release < 18 && isa<PossiblyDisjointInst, ZExtInst>(I)) ||
      (Release < 19 && isa<TruncInst, UIToFPInst>(I)) ||
      (Release < 20 && isa<ICmpInst>(I)))
    I.dropPoisonGeneratingFlags();
  if (Release < 20 && isa<FPMathOperator>(I) &&
      (isa<CastInst>(I) || I.getType()->isStructTy()))
    I.copyFastMathFlags(FastMathFlags());
  if (Release >= 19)
    return;
  if (auto *GEP = dyn_cast<GetElementPtrInst>(&I))
    GEP->setNoWrapFlags(onlyInBounds(GEP->getNoWrapFlags()));
  for (Use &Operand : I.operands())
    if (auto *C = dyn_cast<Constant>(Operand))
      Operand = withOldFlags(C);
}

static void lowerMetadata(Instruction &I, unsigned Release, Dropped &Gone) {
  for (auto [Name, Since] : NewMetadata)
    if (Release < Since && I.getMetadata(Name)) {
      I.setMetadata(Name, nullptr);
      Gone.insert("!" + Name.str());
    }
  // A value that broke these was once undefined behavior, and is now poison.
  // With `noundef` the two readings agree.
  if (Release >= 17 || !I.hasPoisonGeneratingMetadata())
    return;
  if (auto *Call = dyn_cast<CallBase>(&I))
    Call->addRetAttr(Attribute::NoUndef);
  else
    I.setMetadata(LLVMContext::MD_noundef, MDNode::get(I.getContext(), {}));
}

static bool knows(unsigned Release, const AssumeInst &Assume) {
  return none_of(seq(Assume.getNumOperandBundles()), [&](unsigned Index) {
    const OperandBundleUse Bundle = Assume.getOperandBundleAt(Index);
    return (Release < 16 && Bundle.getTagName() == "separate_storage") ||
           (Release < 21 && Bundle.getTagName() == "dereferenceable" &&
            !isa<ConstantInt>(Bundle.Inputs.back()));
  });
}

static void lower(Instruction &I, unsigned Release, Dropped &Gone) {
  const unsigned Flags = I.getRawSubclassOptionalData();
  const SmallVector<Value *> Operands(I.operand_values());
  lowerFlags(I, Release);
  if (I.getRawSubclassOptionalData() != Flags)
    Gone.insert(std::string("flags of ") + I.getOpcodeName());
  if (!equal(Operands, I.operand_values()))
    Gone.emplace("flags of getelementptr");
  lowerMetadata(I, Release, Gone);
  if (auto *Call = dyn_cast<CallBase>(&I))
    Call->setAttributes(
        lower(Call->getAttributes(), Release, I.getContext(), Gone));
  if (auto *Assume = dyn_cast<AssumeInst>(&I);
      Assume && !knows(Release, *Assume)) {
    Gone.emplace("bundles of llvm.assume");
    I.eraseFromParent();
  } else if (isa<PtrToAddrInst>(I)) {
    auto *Cast =
        new PtrToIntInst(I.getOperand(0), I.getType(), "", I.getIterator());
    Cast->takeName(&I);
    I.replaceAllUsesWith(Cast);
    I.eraseFromParent();
  }
}

Dropped bringDown(Module &M, unsigned Release) {
  // Given no layout, `opt` would take the target's. This spells the default.
  if (M.getDataLayoutStr().empty() && !M.getTargetTriple().empty())
    M.setDataLayout("e");
  Dropped Gone;
  if (Release >= 22)
    return Gone;
  // Its fields change with every release.
  StripDebugInfo(M);
  for (GlobalVariable &Global : M.globals())
    if (Release < 19 && Global.hasInitializer())
      Global.setInitializer(withOldFlags(Global.getInitializer()));
  for (Function &F : M) {
    // Each release gives an intrinsic its own attributes.
    if (!F.isIntrinsic())
      F.setAttributes(lower(F.getAttributes(), Release, M.getContext(), Gone));
    for (Instruction &I : make_early_inc_range(instructions(F)))
      lower(I, Release, Gone);
  }
  return Gone;
}

static std::string passFor(StringRef Pass, unsigned Release) {
  auto [Name, Rest] = Pass.split('<');
  SmallVector<StringRef> Parameters;
  SplitString(Rest.drop_back(Rest.ends_with(">")), Parameters, ";");
  if (!Rest.empty() && !Rest.ends_with(">"))
    return Pass.str();

  if (Name == "instcombine") {
    // Named in a pipeline, it ends the process when one round does not reach a
    // fixpoint. That is a missed optimization, and -O2 does not check it. Later
    // parameters win, so `instcombine<verify-fixpoint>` still does.
    if (Release >= 18)
      Parameters.insert(Parameters.begin(), "no-verify-fixpoint");
    else
      erase(Parameters, "no-verify-fixpoint");
    return Parameters.empty() ? Name.str()
                              : "instcombine<" + join(Parameters, ";") + ">";
  }
  if (Name == "polly-custom" && Release < 22 && !Parameters.empty())
    return "scop(polly-" + join(Parameters, ",polly-") + ")";
  return Pass.str();
}

std::string pipelineFor(StringRef Pipeline, unsigned Release) {
  std::string Result;
  while (!Pipeline.empty()) {
    const StringRef Pass = Pipeline.substr(0, Pipeline.find_first_of(",()"));
    Result += passFor(Pass, Release);
    Result += Pipeline.substr(Pass.size(), 1);
    Pipeline = Pipeline.substr(Pass.size() + 1);
  }
  return Result;
}

} // namespace ptrfuzz
