// Each value becomes a variable, each block a label, and each pointer a
// `void *`. `mem2reg` then gives much the same IR back.

#include "triage/confirm/CSource.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
class Writer {
public:
  Expected<std::string> run(const Module &M);

private:
  std::string refuse(const Twine &What) {
    Refused = What.str();
    return "";
  }
  std::string nameOf(const Value &V, StringRef Suffix = "");
  std::string typeOf(Type *T);
  std::string declare(Type *T, const Twine &Name) {
    const std::string Text = typeOf(T);
    return Text + (Text.ends_with('*') ? "" : " ") + Name.str();
  }
  std::string at(Type *T, const Value &Pointer);
  std::string valueOf(const Value &V);
  std::string unsignedOf(const Value &V);
  std::string addressOf(const GEPOperator &GEP);
  std::string arithmeticOf(const Instruction &I);
  std::string accessOf(const Instruction &I);
  std::string callOf(const CallBase &Call);
  std::string expressionOf(const Instruction &I);
  std::string jump(const BasicBlock &From, const BasicBlock &To);
  std::string statementOf(const Instruction &I);
  std::string headOf(const Function &F);
  std::string bodyOf(const Function &F);

  std::string Refused;
  std::string Types;
  DenseMap<const Type *, std::string> TypeNames;
  DenseMap<const Value *, std::string> Names;
  /// In the present function, and among the globals.
  StringSet<> Taken;
};
} // namespace

std::string identifierOf(const Value &V) {
  std::string Name = V.getName().str();
  std::ranges::replace_if(Name, std::not_fn(isAlnum), '_');
  return Name;
}

static std::string linkageOf(const GlobalValue &G) {
  return G.isDeclaration() ? "extern " : G.hasLocalLinkage() ? "static " : "";
}

std::string Writer::nameOf(const Value &V, StringRef Suffix) {
  auto [Entry, New] = Names.try_emplace(&V);
  if (New) {
    std::string Stem = identifierOf(V);
    // Only a name that LLVM gives a meaning may be one that C gives a meaning.
    const auto *G = dyn_cast<GlobalValue>(&V);
    if (!(G && G->isDeclaration()) &&
        (Stem.empty() || isDigit(Stem[0]) ||
         is_contained({"else", "exit", "if", "do", "for", "int"},
                      StringRef(Stem))))
      Stem = "_" + Stem;
    Entry->second = Stem;
    for (unsigned N = 2; !Taken.insert(Entry->second).second; ++N)
      Entry->second = Stem + "_" + utostr(N);
  }
  return Entry->second + Suffix.str();
}

std::string Writer::typeOf(Type *T) {
  if (T->isVoidTy() || T->isPointerTy())
    return T->isVoidTy() ? "void" : "void *";
  static constexpr std::pair<unsigned, const char *> Integers[] = {
      {1, "_Bool"}, {8, "char"},  {16, "short"},
      {32, "int"},  {64, "long"}, {128, "__int128"}};
  for (const auto &[Width, Name] : Integers)
    if (T->isIntegerTy(Width))
      return Name;
  if (T->isFloatTy() || T->isDoubleTy())
    return T->isFloatTy() ? "float" : "double";
  if (T->isX86_FP80Ty())
    return "long double";
  if (!T->isAggregateType())
    return refuse(formatv("the type {0}", *T));
  if (TypeNames.contains(T))
    return TypeNames[T];
  std::string Members;
  for (const auto [Index, Part] : enumerate(T->subtypes()))
    Members += T->isArrayTy() ? typeOf(Part)
                              : " " + declare(Part, "f" + Twine(Index)) + ";";
  const std::string Name =
      (T->isArrayTy() ? "A" : "S") + utostr(TypeNames.size());
  Types += T->isArrayTy() ? formatv("typedef {0}[{1}];\n",
                                    declare(T->getArrayElementType(), Name),
                                    T->getArrayNumElements())
                                .str()
                          : "typedef struct {" + Members + " } " + Name + ";\n";
  return TypeNames[T] = Name;
}

/// The object of type \p T that \p Pointer points to.
std::string Writer::at(Type *T, const Value &Pointer) {
  const auto *G = dyn_cast<GlobalVariable>(&Pointer);
  const auto *Local = dyn_cast<AllocaInst>(&Pointer);
  if ((G && G->getValueType() == T) ||
      (Local && Local->isStaticAlloca() && !Local->isArrayAllocation() &&
       Local->getAllocatedType() == T))
    return nameOf(Pointer);
  return "*(" + declare(T, "*") + ")" + valueOf(Pointer);
}

std::string Writer::addressOf(const GEPOperator &GEP) {
  Type *Source = GEP.getSourceElementType();
  std::string Text = at(Source, *GEP.getPointerOperand());
  if (!GEP.hasIndices())
    return "&" + Text;
  if (const auto *First = dyn_cast<Constant>(GEP.getOperand(1));
      !First || !First->isNullValue())
    Text =
        formatv("(({0}){1})[{2}]", declare(Source, "*"),
                valueOf(*GEP.getPointerOperand()), valueOf(*GEP.getOperand(1)));
  else if (Text.starts_with('*'))
    Text = "(" + Text + ")";
  for (auto Step = std::next(gep_type_begin(GEP)); Step != gep_type_end(GEP);
       ++Step)
    Text += Step.isStruct() ? ".f" + valueOf(*Step.getOperand())
                            : "[" + valueOf(*Step.getOperand()) + "]";
  return "&" + Text;
}

std::string Writer::valueOf(const Value &V) {
  if (const auto *Number = dyn_cast<ConstantInt>(&V))
    return toString(Number->getValue(), 10, Number->getBitWidth() > 1);
  if (const auto *Real = dyn_cast<ConstantFP>(&V); Real && Real->isZero())
    return "0";
  if (isa<ConstantPointerNull, ConstantAggregateZero, UndefValue>(V))
    return V.getType()->isAggregateType() ? "{0}" : "0";
  if (const auto *Local = dyn_cast<AllocaInst>(&V);
      isa<GlobalValue>(V) || (Local && Local->isStaticAlloca()))
    return "&" + nameOf(V);
  if (!isa<Constant>(V))
    return nameOf(V);
  if (const auto *GEP = dyn_cast<GEPOperator>(&V))
    return addressOf(*GEP);
  if (!V.getType()->isAggregateType())
    return refuse("a constant expression");
  SmallVector<std::string> Members;
  while (const Constant *Next =
             cast<Constant>(V).getAggregateElement(Members.size()))
    Members.push_back(valueOf(*Next));
  return "{" + join(Members, ", ") + "}";
}

std::string Writer::callOf(const CallBase &Call) {
  SmallVector<std::string> Arguments;
  SmallVector<std::string> Parameters;
  for (const Use &U : Call.args()) {
    Type *Copied = Call.getParamByValType(U.getOperandNo());
    Arguments.push_back(Copied ? at(Copied, *U) : valueOf(*U));
    Parameters.push_back(typeOf(Copied ? Copied : U->getType()));
  }
  if (isa<MemIntrinsic>(Call)) {
    Arguments.pop_back();
    return formatv("__builtin_{0}({1})",
                   Intrinsic::getBaseName(Call.getIntrinsicID()).drop_front(5),
                   join(Arguments, ", "));
  }
  if (isa<AssumeInst>(Call) && !Call.hasOperandBundles())
    return "__builtin_assume(" + Arguments[0] + ")";
  const Function *Callee = Call.getCalledFunction();
  if (Callee && Callee->isIntrinsic())
    return refuse("a call to " + Callee->getName());
  const std::string Target =
      Callee ? nameOf(*Callee)
             : formatv("(({0}({1})){2})", declare(Call.getType(), "(*)"),
                       Parameters.empty() ? "void" : join(Parameters, ", "),
                       valueOf(*Call.getCalledOperand()))
                   .str();
  return Target + "(" + join(Arguments, ", ") + ")";
}

std::string Writer::unsignedOf(const Value &V) {
  Type *T = V.getType();
  return T->isIntegerTy() && !T->isIntegerTy(1)
             ? "(unsigned " + typeOf(T) + ")" + valueOf(V)
             : valueOf(V);
}

/// A binary operator or a comparison. Variables are signed.
std::string Writer::arithmeticOf(const Instruction &I) {
  static const std::map<unsigned, const char *> Operators = {
      {Instruction::Add, "+"},   {Instruction::FAdd, "+"},
      {Instruction::Sub, "-"},   {Instruction::FSub, "-"},
      {Instruction::Mul, "*"},   {Instruction::FMul, "*"},
      {Instruction::SDiv, "/"},  {Instruction::UDiv, "/"},
      {Instruction::SRem, "%"},  {Instruction::URem, "%"},
      {Instruction::AShr, ">>"}, {Instruction::LShr, ">>"},
      {Instruction::Shl, "<<"},  {Instruction::And, "&"},
      {Instruction::Or, "|"},    {Instruction::Xor, "^"}};
  static const std::map<CmpInst::Predicate, const char *> Relations = {
      {CmpInst::ICMP_EQ, "=="}, {CmpInst::ICMP_NE, "!="},
      {CmpInst::ICMP_SLT, "<"}, {CmpInst::ICMP_SLE, "<="},
      {CmpInst::ICMP_SGT, ">"}, {CmpInst::ICMP_SGE, ">="}};
  const auto *Test = dyn_cast<ICmpInst>(&I);
  if (!Test && !Operators.contains(I.getOpcode()))
    return refuse(Twine("the instruction ") + I.getOpcodeName());
  const bool IsUnsigned =
      Test ? Test->isUnsigned()
      : isa<OverflowingBinaryOperator>(I)
          ? !I.hasNoSignedWrap()
          : is_contained(
                {Instruction::UDiv, Instruction::URem, Instruction::LShr},
                I.getOpcode());
  auto Operand = [&](unsigned N) {
    return IsUnsigned ? unsignedOf(*I.getOperand(N))
                      : valueOf(*I.getOperand(N));
  };
  const std::string Left = Operand(0);
  return formatv("{0} {1} {2}", Left,
                 Test ? Relations.at(Test->getSignedPredicate())
                      : Operators.at(I.getOpcode()),
                 Operand(1));
}

/// What a load reads, or a store writes.
std::string Writer::accessOf(const Instruction &I) {
  Type *T = getLoadStoreType(&I);
  const Value &Pointer = *getLoadStorePointerOperand(&I);
  return I.isVolatile()
             ? "*(" + declare(T, "volatile *") + ")" + valueOf(Pointer)
             : at(T, Pointer);
}

std::string Writer::expressionOf(const Instruction &I) {
  auto Operand = [&](unsigned N) { return valueOf(*I.getOperand(N)); };
  if (isa<BinaryOperator, ICmpInst>(I))
    return arithmeticOf(I);
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return callOf(*Call);
  if (const auto *GEP = dyn_cast<GEPOperator>(&I))
    return addressOf(*GEP);
  if (const auto *Local = dyn_cast<AllocaInst>(&I))
    return formatv("__builtin_alloca({0}sizeof({1}))",
                   Local->isArrayAllocation() ? Operand(0) + " * " : "",
                   typeOf(Local->getAllocatedType()));
  if (const auto *Swap = dyn_cast<AtomicRMWInst>(&I);
      Swap && Swap->getOperation() == AtomicRMWInst::Xchg)
    return formatv("__atomic_exchange_n(&{0}, {1}, __ATOMIC_SEQ_CST)",
                   at(I.getType(), *I.getOperand(0)), Operand(1));
  if (const auto *Part = dyn_cast<ExtractValueInst>(&I);
      Part && Part->getNumIndices() == 1)
    return Operand(0) + ".f" + utostr(Part->getIndices()[0]);
  if (isa<ZExtInst>(I))
    return unsignedOf(*I.getOperand(0));
  if (isa<TruncInst>(I) && I.getType()->isIntegerTy(1))
    return Operand(0) + " & 1";
  if (isa<SExtInst>(I) && I.getOperand(0)->getType()->isIntegerTy(1))
    return "-" + Operand(0);
  if (isa<CastInst, FreezeInst>(I))
    return "(" + typeOf(I.getType()) + ")" + Operand(0);
  if (isa<SelectInst>(I))
    return formatv("{0} ? ({1}){2} : {3}", Operand(0), typeOf(I.getType()),
                   Operand(1), Operand(2));
  if (isa<PHINode>(I))
    return nameOf(I, "_in");
  if (isa<LoadInst>(I))
    return accessOf(I);
  return refuse(Twine("the instruction ") + I.getOpcodeName());
}

std::string Writer::jump(const BasicBlock &From, const BasicBlock &To) {
  std::string Text;
  for (const PHINode &Phi : To.phis())
    Text += nameOf(Phi, "_in") + " = " +
            valueOf(*Phi.getIncomingValueForBlock(&From)) + "; ";
  Text += "goto " + nameOf(To) + ";";
  return To.phis().empty() ? Text : "{ " + Text + " }";
}

std::string Writer::statementOf(const Instruction &I) {
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return accessOf(I) + " = " + valueOf(*Store->getValueOperand()) + ";";
  if (isa<ReturnInst>(I))
    return I.getNumOperands() ? "return " + valueOf(*I.getOperand(0)) + ";"
                              : "return;";
  if (const auto *Branch = dyn_cast<BranchInst>(&I)) {
    std::string First = jump(*I.getParent(), *I.getSuccessor(0));
    if (Branch->isUnconditional())
      return First;
    return formatv("if ({0}) {1}\n  else {2}", valueOf(*Branch->getCondition()),
                   First, jump(*I.getParent(), *I.getSuccessor(1)));
  }
  const std::string Value = expressionOf(I) + ";";
  return I.getType()->isVoidTy() || (I.use_empty() && isa<CallBase>(I))
             ? Value
             : declare(I.getType(), nameOf(I)) + " = " + Value;
}

std::string Writer::headOf(const Function &F) {
  SmallVector<std::string> Parameters;
  for (const Argument &A : F.args())
    Parameters.push_back(
        F.isDeclaration() ? typeOf(A.getType())
        : A.hasByValAttr()
            ? declare(A.getParamByValType(), nameOf(A, "_copy"))
            : declare(A.getType(),
                      (A.hasNoAliasAttr() ? "restrict " : "") + nameOf(A)));
  return (F.isDeclaration() ? "" : linkageOf(F)) +
         declare(F.getReturnType(), nameOf(F)) + "(" +
         (Parameters.empty() ? "void" : join(Parameters, ", ")) + ")";
}

std::string Writer::bodyOf(const Function &F) {
  std::string Variables;
  std::string Code;
  for (const Argument &A : F.args())
    if (A.hasByValAttr())
      Code += formatv("  void *{0} = &{0}_copy;\n", nameOf(A));
  // In this order, each value is declared ahead of its uses.
  for (const BasicBlock *Block :
       ReversePostOrderTraversal<const Function *>(&F)) {
    if (!Block->isEntryBlock())
      Code += nameOf(*Block) + ":;\n";
    for (const Instruction &I : *Block) {
      if (I.isLifetimeStartOrEnd())
        continue;
      const auto *Local = dyn_cast<AllocaInst>(&I);
      if (isa<PHINode>(I))
        Variables += "  " + declare(I.getType(), nameOf(I, "_in")) + ";\n";
      if (!Local || !Local->isStaticAlloca())
        Code += "  " + statementOf(I) + "\n";
      else
        Variables += formatv("  {0}{1};\n",
                             declare(Local->getAllocatedType(), nameOf(I)),
                             Local->isArrayAllocation()
                                 ? "[" + valueOf(*Local->getArraySize()) + "]"
                                 : "");
    }
  }
  return Variables + Code;
}

Expected<std::string> Writer::run(const Module &M) {
  for (const GlobalValue &G : M.global_values())
    nameOf(G);
  const StringSet<> Globals = Taken;
  std::string Declarations;
  std::string Definitions;
  std::string Functions;
  for (const GlobalVariable &G : M.globals()) {
    const std::string Head =
        linkageOf(G) + declare(G.getValueType(), nameOf(G));
    Declarations += Head + ";\n";
    if (G.hasInitializer() && !G.getInitializer()->isNullValue())
      Definitions += Head + " = " + valueOf(*G.getInitializer()) + ";\n";
  }
  for (const GlobalAlias &G : M.aliases())
    Declarations += formatv("extern {0} __attribute__((alias(\"{1}\")));\n",
                            declare(G.getValueType(), nameOf(G)),
                            nameOf(*G.getAliaseeObject()));
  for (const Function &F : M) {
    Taken = Globals;
    if (!F.isIntrinsic() && !F.use_empty())
      Declarations += headOf(F) + ";\n";
    if (F.isDeclaration())
      continue;
    Functions += "\n" + headOf(F) + " {\n";
    Functions += bodyOf(F) + "}\n";
  }
  if (!Refused.empty())
    return createStringError(Refused);
  return Types + Declarations + Definitions + Functions;
}

Expected<std::string> writeInC(const Module &M) { return Writer().run(M); }

} // namespace ptrfuzz
