// Reads `print<scalar-evolution>`: a line for each value with another for its
// expression, and then some lines for each loop.

#include "subject/opt/Sections.h"
#include "subject/scev/Scev.h"
#include "subject/scev/ScevFacts.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace ptrfuzz {

/// The type of all pointers of \p F, if they have one.
static PointerType *onlyPointerType(const Function &F) {
  SmallPtrSet<Type *, 2> Types;
  for (const Instruction &I : instructions(F))
    for (const Value *V : I.operand_values())
      if (V->getType()->isPointerTy() && !isa<Function>(V))
        Types.insert(V->getType());
  return Types.size() == 1 ? cast<PointerType>(*Types.begin()) : nullptr;
}

/// The type in which \p L counts and compares, if that is one.
static Type *onlyCounterType(const Loop &L) {
  SmallPtrSet<Type *, 2> Types;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (isa<ICmpInst, SwitchInst, PHINode>(I) &&
          I.getOperand(0)->getType()->isIntOrPtrTy()) {
        Type *Ty = I.getOperand(0)->getType();
        Types.insert(Ty->isPointerTy() ? I.getDataLayout().getIndexType(Ty)
                                       : Ty);
      }
  return Types.size() == 1 ? *Types.begin() : nullptr;
}

/// An expression with such an operand says nothing.
static bool isUndefined(StringRef Text) {
  static const Regex Word("(^|[ ({,])(undef|poison)($|[ )},])");
  return (Text.contains("undef") || Text.contains("poison")) &&
         Word.match(Text);
}

namespace {
class Reader {
public:
  explicit Reader(Answer &A)
      : A(A), Out(A), Scope{*A.Result, Out.Loops, onlyPointerType(*A.Result)} {}

  Error readValue(StringRef Definition, StringRef Line);
  Error readLoop(StringRef Line);

private:
  Expected<ScevTree> parseFor(const Instruction &I, StringRef Text);
  Error readRange(Instruction &I, StringRef Text);

  Answer &A;
  ScevFacts Out;
  ScevScope Scope;
};
} // namespace

Expected<ScevTree> Reader::parseFor(const Instruction &I, StringRef Text) {
  ScevScope Own = Scope;
  if (I.getType()->isPointerTy())
    Own.NullType = cast<PointerType>(I.getType());
  Expected<ScevTree> T = Own.parse(Text);
  if (T && !T->settle(I.getType(), I.getDataLayout()))
    return unreadable(Text);
  return T;
}

Error Reader::readRange(Instruction &I, StringRef Text) {
  Type *Ty = I.getType();
  const unsigned Width = Ty->isPointerTy()
                             ? I.getDataLayout().getIndexTypeSizeInBits(Ty)
                             : Ty->getIntegerBitWidth();
  if (Text == "full-set" || Text == "empty-set") {
    Out.range(I, ConstantRange(Width, Text == "full-set"), Text);
    return Error::success();
  }
  const auto [Low, High] = Text.drop_front().drop_back().split(',');
  SmallVector<APInt, 2> Bounds;
  for (StringRef Number : {Low, High}) {
    const bool Negative = Number.consume_front("-");
    APInt Size;
    if (Number.getAsInteger(10, Size) || Size.getActiveBits() > Width)
      return cannotRead(Text);
    Size = Size.zextOrTrunc(Width);
    Bounds.push_back(Negative ? -Size : Size);
  }
  if (Bounds[0] == Bounds[1])
    return cannotRead(Text);
  Out.range(I, ConstantRange(Bounds[0], Bounds[1]), Text);
  return Error::success();
}

// `  -->  E U: R S: R`, which is repeated if the value has another expression
// in its own loop. Tabs then set off the exit value and the dispositions.
Error Reader::readValue(StringRef Definition, StringRef Line) {
  StringRef Name = Definition.ltrim();
  auto *I = dyn_cast_or_null<Instruction>(Scope.takeValue(Name));
  if (!I || !I->getType()->isIntOrPtrTy())
    return cannotRead(Definition);
  auto [Forms, Rest] = Line.split("\t\t");
  for (const StringRef Form : drop_begin(split(Forms, "  -->  "))) {
    const auto [Text, Ranges] = Form.rsplit(" U: ");
    const auto [Unsigned, Signed] = Ranges.split(" S: ");
    if (isUndefined(Text))
      return Error::success();
    Expected<ScevTree> T = parseFor(*I, Text);
    if (!T)
      return T.takeError();
    Out.expression(*I, *T);
    if (Error E = readRange(*I, Unsigned))
      return E;
    if (Error E = Signed == Unsigned ? Error::success() : readRange(*I, Signed))
      return E;
  }
  const StringRef Exit = Rest.split("\t\t").first.split("Exits: ").second;
  if (Exit.empty() || Exit == "<<Unknown>>" || isUndefined(Exit))
    return Error::success();
  Expected<ScevTree> T = parseFor(*I, Exit);
  if (T && T->Leaf != I)
    Out.exitValue(*I, *T);
  return T.takeError();
}

Error Reader::readLoop(StringRef Line) {
  StringRef Rest = Line.drop_front(strlen("Loop "));
  const auto *Header = dyn_cast_or_null<BasicBlock>(Scope.takeValue(Rest));
  if (!Header || !Out.Loops.isLoopHeader(Header) || !Rest.consume_front(": "))
    return cannotRead(Line);
  const Loop &L = *Out.Loops.getLoopFor(Header);
  Rest.consume_front("<multiple exits> ");
  const StringRef Said = Rest = Rest.rtrim();
  // The counts under predicates are LoopAccessAnalysis's, and are tested there.
  if (Rest.starts_with("Unpredictable ") || Rest.starts_with("Predicated ") ||
      isUndefined(Rest))
    return Error::success();
  if (uint64_t Factor = 0;
      Rest.consume_front("Trip multiple is ") && to_integer(Rest, Factor)) {
    Out.tripMultiple(L, Factor, Said);
    return Error::success();
  }

  using enum ScevFacts::Count;
  ScevFacts::Count How = Exact;
  for (const StringRef Prefix : {"constant max ", "symbolic max ", "max "})
    if (Rest.consume_front(Prefix))
      How = AtMost;
  if (Rest.consume_back(", actual taken count either this or zero."))
    How = ExactOrZero;
  if (!Rest.consume_front("backedge-taken count is "))
    return cannotRead(Line);
  Expected<ScevTree> T = Scope.parse(Rest);
  if (!T)
    return T.takeError();
  // Constants have no type inside an expression, nor in older releases at all.
  if (!T->Ty) {
    const bool IsNumber = T->Kind == scConstant;
    Type *Ty = IsNumber && (How == AtMost || !T->Number.isNegative())
                   ? Type::getInt128Ty(Header->getContext())
                   : onlyCounterType(L);
    if (!Ty || !T->settle(Ty, Header->getDataLayout())) {
      A.LeftOut.emplace("the width of a count that has only constants");
      return Error::success();
    }
  }
  if (!T->Ty->isIntegerTy())
    return cannotRead(Line);
  Out.count(L, How, *T, Said);
  return Error::success();
}

Error readEvolutions(Answer &A, ArrayRef<StringRef> Printed) {
  Reader Text(A);
  StringRef Definition;
  bool Ended = false;
  for (const StringRef Line : Printed) {
    Ended |= Line.starts_with("Determining loop execution counts");
    if (Line.starts_with("  %"))
      Definition = Line;
    if (Error E = Line.starts_with("Loop ") ? Text.readLoop(Line)
                  : Line.starts_with("  -->  ") && !Ended
                      ? Text.readValue(Definition, Line)
                      : Error::success())
      return E;
  }
  return Ended ? Error::success()
               : createStringError("opt did not print the counts of loops");
}

} // namespace ptrfuzz
