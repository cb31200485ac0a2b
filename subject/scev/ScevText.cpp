#include "subject/scev/ScevText.h"
#include "ir/Markers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueSymbolTable.h"

using namespace llvm;

namespace ptrfuzz {

Error unreadable(StringRef Text) {
  return createStringError("opt's text `" + Text.trim().take_front(300) + "`");
}

static bool isCast(SCEVTypes Kind) {
  return is_contained({scTruncate, scZeroExtend, scSignExtend, scPtrToInt},
                      Kind);
}

bool ScevTree::settle(Type *Wanted, const DataLayout &Layout) {
  if (Ty && Ty != Wanted)
    return false;
  Ty = Wanted;
  if (Kind == scConstant)
    return Ty->isIntegerTy() &&
           Number.getSignificantBits() <= Ty->getIntegerBitWidth();
  if (Kind == scVScale)
    return Ty->isIntegerTy();
  if (Kind == scUnknown || isCast(Kind))
    return Ty->isIntOrPtrTy();
  if (Ty->isPointerTy() && (Kind == scMulExpr || Kind == scUDivExpr))
    return false;
  if (!Ty->isPointerTy() || (Kind != scAddExpr && Kind != scAddRecExpr))
    return all_of(Operands, [&](ScevTree &T) { return T.settle(Ty, Layout); });

  // One operand is the base, and the others are offsets.
  auto Base = find_if(Operands, [&](const ScevTree &T) { return T.Ty == Ty; });
  if (Base == Operands.end() ||
      (Kind == scAddRecExpr && Base != Operands.begin()))
    return false;
  return all_of(Operands, [&](ScevTree &T) {
    return T.settle(&T == &*Base ? Ty : Layout.getIndexType(Ty), Layout);
  });
}

uint64_t ScevTree::kinds() const {
  uint64_t Kinds = uint64_t(1) << Kind;
  for (const ScevTree &Operand : Operands)
    Kinds |= Operand.kinds();
  return Kinds;
}

void ScevTree::addLeaves(SmallVectorImpl<Value *> &Leaves) const {
  if (Leaf)
    Leaves.push_back(Leaf);
  for (const ScevTree &Operand : Operands)
    Operand.addLeaves(Leaves);
}

/// {a,+,b,+,c} is a + b * n + c * n * (n - 1) / 2 in iteration n, and so on.
static Value *writeRecurrence(ArrayRef<Value *> Terms, const Loop *Of,
                              ScevBuilder &Out) {
  IRBuilderBase &B = Out.Builder;
  Value *N = Out.counterOf(Of);
  auto Times = [&](Value *Term, Value *Factor) {
    return B.CreateMul(
        Term, B.CreateZExtOrTrunc(Factor, Term->getType(), "scev"), "scev");
  };
  Value *Sum = Out.add(Terms[0], Times(Terms[1], N));
  if (Terms.size() == 2)
    return Sum;
  // The even factor is halved first, so that no bit is lost.
  Value *Odd = B.CreateOr(B.CreateSub(N, B.getInt64(1), "scev"), 1, "scev");
  Value *Half = B.CreateLShr(N, 1, "scev");
  Sum = Out.add(Sum, Times(Times(Terms[2], Half), Odd));
  if (Terms.size() == 3)
    return Sum;
  // The binomial coefficients, in a type in which no product wraps.
  Type *Wide = B.getIntNTy(64 * Terms.size());
  Value *WideN = B.CreateZExt(N, Wide, "scev");
  Value *Choices = WideN;
  for (const size_t K : seq<size_t>(2, Terms.size())) {
    Value *Factor = B.CreateSub(WideN, ConstantInt::get(Wide, K - 1), "scev");
    Choices = B.CreateUDiv(B.CreateMul(Choices, Factor, "scev"),
                           ConstantInt::get(Wide, K), "scev");
    if (K > 2)
      Sum = Out.add(Sum, Times(Terms[K], Choices));
  }
  return Sum;
}

Value *ScevTree::write(ScevBuilder &Out) const {
  SmallVector<Value *, 4> Values;
  for (const ScevTree &Operand : Operands)
    Values.push_back(Operand.write(Out));
  return combine(Values, Out);
}

Value *ScevTree::combine(ArrayRef<Value *> Values, ScevBuilder &Out) const {
  IRBuilderBase &B = Out.Builder;
  switch (Kind) {
  case scConstant:
    return B.getInt(Number.sextOrTrunc(Ty->getIntegerBitWidth()));
  case scUnknown:
    return Leaf;
  case scTruncate:
  case scZeroExtend:
  case scSignExtend:
    return B.CreateIntCast(Values[0], Ty, Kind == scSignExtend, "scev");
  case scPtrToInt:
    return emitAddress(B, Values[0], Ty);
  case scVScale:
    return B.CreateVScale(Ty, "scev");
  case scAddRecExpr:
    return writeRecurrence(Values, Of, Out);
  default:
    break;
  }
  Value *Result = Values[0];
  for (Value *Next : drop_begin(Values))
    Result = Kind == scAddExpr    ? Out.add(Result, Next)
             : Kind == scMulExpr  ? B.CreateMul(Result, Next, "scev")
             : Kind == scUDivExpr ? Out.divide(Result, Next)
                                  : Out.extreme(Kind, Result, Next);
  return Result;
}

static std::string takeName(StringRef &Text) {
  if (!Text.consume_front("\"")) {
    StringRef Name = Text.take_while(
        [](char C) { return isAlnum(C) || StringRef("-._$").contains(C); });
    Text = Text.drop_front(Name.size());
    return Name.str();
  }
  std::string Name;
  while (!Text.consume_front("\"")) {
    uint8_t Byte = 0;
    if (Text.empty())
      return "";
    if (Text.consume_front("\\\\")) {
      Name += '\\';
    } else if (Text.size() > 2 && Text[0] == '\\' &&
               tryGetHexFromNibbles(Text[1], Text[2], Byte)) {
      Name += static_cast<char>(Byte);
      Text = Text.drop_front(3);
    } else {
      Name += Text.front();
      Text = Text.drop_front();
    }
  }
  return Name;
}

Value *ScevScope::takeValue(StringRef &Text) const {
  if (Text.consume_front("@"))
    return F.getParent()->getNamedValue(takeName(Text));
  if (!Text.consume_front("%"))
    return nullptr;
  std::string Whole = takeName(Text);
  // LLVM 15 prints from a loop pass, which sees values through LCSSA's phis.
  for (StringRef Name = Whole;;) {
    if (Value *V = F.getValueSymbolTable()->lookup(Name))
      return V;
    Name = Name.rtrim("0123456789");
    if (!Name.consume_back(".lcssa"))
      return nullptr;
  }
}

/// Of a recurrence.
static constexpr size_t MaxTerms = 32;

namespace {
/// Each method takes its part off Rest, or fails.
struct Parser {
  bool take(StringRef Word) { return Rest.consume_front(Word); }

  Type *type() {
    LLVMContext &Context = Scope.F.getContext();
    unsigned N = 0;
    if (take("ptr addrspace("))
      return !Rest.consumeInteger(10, N) && isUInt<24>(N) && take(")")
                 ? PointerType::get(Context, N)
                 : nullptr;
    if (take("ptr"))
      return PointerType::get(Context, 0);
    if (take("i") && !Rest.consumeInteger(10, N) && N > 0 &&
        N <= IntegerType::MAX_INT_BITS)
      return IntegerType::get(Context, N);
    return nullptr;
  }

  bool settle(ScevTree &T, Type *Ty) const {
    return T.settle(Ty, Scope.F.getDataLayout());
  }

  void flags(ScevTree &T) {
    static constexpr std::pair<StringLiteral, SCEV::NoWrapFlags> Names[] = {
        {"<nuw>", SCEV::FlagNUW},
        {"<nsw>", SCEV::FlagNSW},
        {"<nw>", SCEV::FlagNW}};
    for (const auto &[Word, Flag] : Names)
      if (take(Word))
        T.Flags = ScalarEvolution::setFlags(T.Flags, Flag);
  }

  bool operand(ScevTree &T, unsigned Depth) {
    ScevTree &Operand = T.Operands.emplace_back();
    if (!tree(Operand, Depth + 1))
      return false;
    if (Operand.Ty && (!T.Ty || Operand.Ty->isPointerTy()))
      T.Ty = Operand.Ty;
    return true;
  }

  /// `i32 X to i64)`
  bool conversion(ScevTree &T, unsigned Depth) {
    Type *From = type();
    if (!From || !take(" ") || !operand(T, Depth) ||
        !settle(T.Operands[0], From) || !take(" to "))
      return false;
    T.Ty = type();
    return T.Ty && take(")");
  }

  bool cast(ScevTree &T, Instruction::CastOps Opcode, unsigned Depth) {
    return conversion(T, Depth) &&
           CastInst::castIsValid(Opcode, T.Operands[0].Ty, T.Ty);
  }

  bool recurrence(ScevTree &T, unsigned Depth) {
    T.Kind = scAddRecExpr;
    do {
      if (!operand(T, Depth))
        return false;
    } while (take(",+,"));
    if (!take("}") || T.Operands.size() < 2 || T.Operands.size() > MaxTerms)
      return false;
    flags(T);
    const auto *Header =
        take("<") ? dyn_cast_or_null<BasicBlock>(Scope.takeValue(Rest))
                  : nullptr;
    if (!Header || !Scope.Loops.isLoopHeader(Header))
      return false;
    T.Of = Scope.Loops.getLoopFor(Header);
    return take(">");
  }

  bool operation(ScevTree &T, unsigned Depth) {
    static constexpr std::pair<StringLiteral, SCEVTypes> Operators[] = {
        {" + ", scAddExpr},     {" * ", scMulExpr},
        {" /u ", scUDivExpr},   {" umax ", scUMaxExpr},
        {" smax ", scSMaxExpr}, {" umin ", scUMinExpr},
        {" smin ", scSMinExpr}, {" umin_seq ", scSequentialUMinExpr}};
    if (!operand(T, Depth))
      return false;
    for (auto [Word, Kind] : Operators) {
      if (!Rest.starts_with(Word))
        continue;
      T.Kind = Kind;
      while (take(Word))
        if (!operand(T, Depth))
          return false;
      if (!take(")"))
        return false;
      flags(T);
      return true;
    }
    return false;
  }

  bool number(ScevTree &T) {
    bool Negative = take("-");
    StringRef Digits = Rest.take_while(isDigit);
    Rest = Rest.drop_front(Digits.size());
    if (Digits.size() > 1000 || Digits.getAsInteger(10, T.Number))
      return false;
    T.Number = T.Number.zext(T.Number.getBitWidth() + 1);
    if (Negative)
      T.Number.negate();
    return true;
  }

  static bool leaf(ScevTree &T, Value *V) {
    if (!V || !V->getType()->isIntOrPtrTy())
      return false;
    T = ScevTree();
    T.Kind = scUnknown;
    T.Leaf = V;
    T.Ty = V->getType();
    return true;
  }

  bool tree(ScevTree &T, unsigned Depth = 0) {
    const StringRef Start = Rest;
    const bool Good = node(T, Depth);
    T.Text = Start.drop_back(Rest.size());
    return Good;
  }

  bool node(ScevTree &T, unsigned Depth) {
    static constexpr std::tuple<StringLiteral, SCEVTypes, Instruction::CastOps>
        Casts[] = {{"(trunc ", scTruncate, Instruction::Trunc},
                   {"(zext ", scZeroExtend, Instruction::ZExt},
                   {"(sext ", scSignExtend, Instruction::SExt},
                   {"(ptrtoint ", scPtrToInt, Instruction::PtrToInt}};
    if (Depth > ScevScope::MaxDepth)
      return false;
    for (auto [Word, Kind, Opcode] : Casts)
      if (take(Word)) {
        T.Kind = Kind;
        return cast(T, Opcode, Depth);
      }
    if (take("("))
      return operation(T, Depth);
    if (take("{"))
      return recurrence(T, Depth);
    if (take("inttoptr (")) {
      if (!cast(T, Instruction::IntToPtr, Depth) ||
          T.Operands[0].Kind != scConstant)
        return false;
      const ScevTree &Address = T.Operands[0];
      APInt Bits = Address.Number.sextOrTrunc(Address.Ty->getIntegerBitWidth());
      return leaf(T, ConstantExpr::getIntToPtr(
                         ConstantInt::get(Address.Ty, Bits), T.Ty));
    }
    if (take("vscale")) {
      T.Kind = scVScale;
      return true;
    }
    if (take("null"))
      return Scope.NullType &&
             leaf(T, ConstantPointerNull::get(Scope.NullType));
    for (bool Truth : {false, true})
      if (take(toStringRef(Truth)))
        return leaf(T, ConstantInt::getBool(Scope.F.getContext(), Truth));
    if (Rest.starts_with("%") || Rest.starts_with("@"))
      return leaf(T, Scope.takeValue(Rest));
    // Later releases print the type of a count that is a constant.
    if (Rest.starts_with("i")) {
      Type *Ty = type();
      return Ty && take(" ") && tree(T, Depth + 1) && settle(T, Ty);
    }
    return number(T);
  }

  bool whole(ScevTree &T) { return tree(T) && (!T.Ty || settle(T, T.Ty)); }

  bool comparison(ScevCondition &C) {
    for (CmpInst::Predicate P : ICmpInst::predicates())
      if (take((" " + CmpInst::getPredicateName(P) + ") ").str())) {
        C.Comparison = P;
        return true;
      }
    return take(" == ");
  }

  bool condition(ScevCondition &C) {
    if (take("Equal predicate: ") || take("Compare predicate: ")) {
      if (!tree(C.Left) || !comparison(C) || !tree(C.Right))
        return false;
      Type *Ty = C.Left.Ty ? C.Left.Ty : C.Right.Ty;
      return Ty && settle(C.Left, Ty) && settle(C.Right, Ty);
    }
    if (!whole(C.Left) || C.Left.Kind != scAddRecExpr ||
        C.Left.Operands.size() != 2 || !take(" Added Flags: "))
      return false;
    if (take("<nusw>"))
      C.Flags = SCEVWrapPredicate::IncrementNUSW;
    if (take("<nssw>"))
      C.Flags = SCEVWrapPredicate::setFlags(C.Flags,
                                            SCEVWrapPredicate::IncrementNSSW);
    return C.Flags != SCEVWrapPredicate::IncrementAnyWrap;
  }

  const ScevScope &Scope;
  StringRef Rest;
};
} // namespace

Expected<ScevTree> ScevScope::parse(StringRef Text) const {
  Parser P{*this, Text};
  ScevTree Tree;
  if (!P.whole(Tree) || !P.Rest.empty())
    return unreadable(Text);
  return Tree;
}

Expected<ScevCondition> ScevScope::parseCondition(StringRef Text) const {
  Parser P{*this, Text};
  ScevCondition Condition;
  if (!P.condition(Condition) || !P.Rest.empty())
    return unreadable(Text);
  return Condition;
}

} // namespace ptrfuzz
