#include "ir/Markers.h"
#include "ir/Names.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr StringLiteral Prefix = "ptrfuzz.";
static constexpr StringLiteral TextKind = "ptrfuzz.text";

namespace {
struct Spelling {
  StringLiteral Name;
  /// A letter for each operand: `b`oolean, `c`onstant, `i`nteger, `p`ointer,
  /// or `a`ny of those. A `+` repeats the one before it, and after a `*` that
  /// may be missing.
  StringLiteral Operands;
  StringLiteral Usage;
};
} // namespace

/// In the order of Marker.
static constexpr Spelling Spellings[] = {
    {"given", "b", "i1 predicate"},
    {"range", "cpp", "constant group, ptr low, ptr high"},
    {"check", "cc", "constant group, constant group"},
    {"difference", "iic", "iN source, iN sink, constant size"},
    {"independent", "c", "constant lanes"},
    {"hint", "i", "iN count"},
    {"within", "bc+", "i1 applies, constant group, ..."},
    {"exempt", "c", "constant class"},
    {"holds", "cba*", "constant rank, i1 condition, integer or ptr, ..."},
    {"dereferenceable", "pc", "ptr pointer, constant bytes"},
    {"size", "pcc", "ptr pointer, constant least, constant most"},
    {"based", "pp+", "ptr pointer, ptr object, ..."},
    {"uncaptured", "pp*", "ptr object[, ptr result]"},
    {"disjoint", "cc+", "constant site, constant site, ..."},
    {"direction", "bccc+",
     "i1 given, constant site, constant site, constant directions, ..."},
    {"distance", "bccci",
     "i1 given, constant site, constant site, constant depth, iN distance"},
    {"closed", "", ""},
    {"object", "cp", "constant object, ptr pointer"},
    {"pointsto", "pc*", "ptr pointer, constant object, ..."},
    {"callee", "pc*", "ptr callee, constant object, ..."},
    {"site", "c", "constant site"},
    {"point", "c", "constant point"},
    {"noalias", "cc+", "constant site, constant site, ..."},
    {"mustalias", "cc+", "constant site, constant site, ..."},
    {"partialalias", "cc+", "constant site, constant site[, constant offset]"},
    {"nomod", "cc+", "constant call, constant site, ..."},
    {"noref", "cc+", "constant call, constant site, ..."},
    {"clobber", "cc", "constant site, constant point"},
};

static StringRef calleeName(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const auto *Callee =
      Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
  return Callee ? Callee->getName() : "";
}

bool isMarkerCall(const Instruction &I) {
  return calleeName(I).starts_with(Prefix);
}

bool isMarker(const Instruction &I, ArrayRef<Marker> Kinds) {
  StringRef Name = calleeName(I);
  return Name.consume_front(Prefix) && any_of(Kinds, [&](Marker Kind) {
           return Name == Spellings[static_cast<size_t>(Kind)].Name;
         });
}

std::vector<const CallBase *> markersIn(const Module &M, Marker Kind) {
  std::vector<const CallBase *> Calls;
  if (const Function *Declared = M.getFunction(
          (Prefix + Spellings[static_cast<size_t>(Kind)].Name).str()))
    for (const User *U : Declared->users())
      if (const auto *Call = dyn_cast<CallBase>(U);
          Call && Call->getCalledOperand() == Declared)
        Calls.push_back(Call);
  return Calls;
}

bool isProbe(const Instruction &I) {
  return isMarkerCall(I) || I.getName().starts_with(Prefix);
}

void removeMarkers(Module &M) {
  for (Function &F : make_early_inc_range(M)) {
    if (!F.getName().starts_with(Prefix))
      continue;
    SmallPtrSet<BasicBlock *, 8> Blocks;
    for (User *U : F.users())
      if (auto *Call = dyn_cast<CallInst>(U))
        Blocks.insert(Call->getParent());
    for (BasicBlock *Block : Blocks)
      for (Instruction &I : make_early_inc_range(reverse(*Block)))
        if (isProbe(I) && I.use_empty() && !I.isTerminator() &&
            (!isMarkerCall(I) || calleeName(I) == F.getName()))
          I.eraseFromParent();
    if (F.use_empty() && F.isDeclaration())
      F.eraseFromParent();
  }
}

static bool matches(const Value &V, char Letter) {
  const auto *Number = dyn_cast<ConstantInt>(&V);
  switch (Letter) {
  case 'b':
    return V.getType()->isIntegerTy(1);
  case 'c':
    return Number && V.getType()->isIntegerTy() && Number->getBitWidth() <= 64;
  case 'a':
    return V.getType()->isIntOrPtrTy();
  case 'i':
    return V.getType()->isIntegerTy();
  default:
    return V.getType()->isPointerTy();
  }
}

Expected<Marker> parseMarker(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName().drop_front(Prefix.size());
  const Spelling *S =
      find_if(Spellings, [&](const Spelling &Row) { return Row.Name == Name; });
  if (S == std::end(Spellings))
    return badMarker(Call, "there is no such marker");

  StringRef Letters = S->Operands;
  const bool Optional = Letters.consume_back("*");
  const bool Repeats = Optional || Letters.consume_back("+");
  bool Good = isa<CallInst>(Call) && Call.getType()->isVoidTy() &&
              (Repeats ? Call.arg_size() + Optional >= Letters.size()
                       : Call.arg_size() == Letters.size());
  for (size_t I = 0; Good && I < Call.arg_size(); ++I)
    Good = matches(*Call.getArgOperand(I),
                   Letters[std::min(I, Letters.size() - 1)]);
  if (!Good)
    return badMarker(Call, "expected a void call with (" + S->Usage + ")");
  return static_cast<Marker>(S - std::begin(Spellings));
}

void emitMarker(IRBuilderBase &Builder, Marker Kind, ArrayRef<Value *> Operands,
                StringRef Text) {

  FunctionCallee Callee =
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          (Prefix + Spellings[static_cast<size_t>(Kind)].Name).str(),
          FunctionType::get(Builder.getVoidTy(), /*isVarArg=*/true));
  CallInst *Call = Builder.CreateCall(Callee, Operands);
  if (!Text.empty())
    setText(*Call, Text);
}

Value *emitAddress(IRBuilderBase &Builder, Value *Pointer, Type *Integer) {
  Instruction *Cast =
      Builder.Insert(new PtrToIntInst(Pointer, Integer), "address");
  setText(*Cast, "");
  return Cast;
}

bool isAddressForClaim(const Value &V) {
  const auto *Cast = dyn_cast<PtrToIntInst>(&V);
  return Cast && Cast->hasMetadata(TextKind);
}

void setText(Instruction &Marker, StringRef Text) {
  LLVMContext &Context = Marker.getContext();
  Marker.setMetadata(TextKind,
                     MDNode::get(Context, MDString::get(Context, Text)));
}

StringRef textOf(const CallBase &Marker) {
  const MDNode *Node = Marker.getMetadata(TextKind);
  const auto *Text = Node && Node->getNumOperands()
                         ? dyn_cast_or_null<MDString>(Node->getOperand(0))
                         : nullptr;
  return Text ? Text->getString() : "";
}

uint64_t numberOf(const CallBase &Marker, unsigned Index) {
  return cast<ConstantInt>(Marker.getArgOperand(Index))->getZExtValue();
}

Error badMarker(const CallBase &Marker, const Twine &Problem) {
  return createStringError(quote(Marker) + ": " + Problem);
}

} // namespace ptrfuzz
