// Asks an `opt`, which has no printer for most of these questions.
//
// A probe is some loads of a pointer, and a call that is handed a comparison of
// it with null and its object sizes. `print-memderefs` lists the loads that are
// safe, which are then deleted. Two passes fold the operands of the call, and
// the function is printed.

#include "ir/Markers.h"
#include "ir/Names.h"
#include "subject/deref/Deref.h"
#include "subject/deref/PointerFacts.h"
#include "subject/opt/Sections.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz {

/// Each load has its size for an alignment.
static constexpr std::array<uint64_t, 5> Sizes = {1, 4, 8, 16, 64};
static constexpr StringLiteral Receiver = "ptrfuzz.answer";
static constexpr StringLiteral AddressName = "ptrfuzz.at.";

void addPointerProbes(Function &F, StringRef Only) {
  LLVMContext &Context = F.getContext();
  // It must not keep an assumption behind it from holding ahead of it.
  const FunctionCallee Receive = F.getParent()->getOrInsertFunction(
      Receiver, FunctionType::get(Type::getVoidTy(Context), /*isVarArg=*/true),
      AttributeList::get(Context, AttributeList::FunctionIndex,
                         {Attribute::NoUnwind, Attribute::WillReturn}));
  for (const auto [Number, Query] : enumerate(pointerQueries(F))) {
    IRBuilder<> B(Query.At);
    Value *Pointer = Query.Pointer;
    if (!Only.empty() && nameOf(*Pointer) != Only)
      continue;
    for (const uint64_t Size : Sizes)
      B.CreateAlignedLoad(
          ArrayType::get(B.getInt8Ty(), Size),
          B.CreatePtrAdd(Pointer, B.getInt32(0),
                         AddressName + Twine(Number) + "." + Twine(Size)),
          Align(Size), "ptrfuzz.load");
    SmallVector<Value *> Operands{
        B.getInt32(Number), B.getInt1(Query.AtDefinition),
        B.CreateIsNotNull(Pointer, "ptrfuzz.nonnull")};
    for (const bool Least : {true, false})
      Operands.push_back(B.CreateIntrinsic(
          Intrinsic::objectsize, {B.getInt64Ty(), Pointer->getType()},
          {Pointer, B.getInt1(Least), B.getTrue(), B.getFalse()}, {},
          "ptrfuzz.size"));
    B.CreateCall(Receive, Operands);
  }
}

/// If \p Line answers a probe, takes all up to its number off.
static std::optional<uint64_t> takeProbe(StringRef &Line) {
  uint64_t Number = 0;
  Line = Line.ltrim();
  if (Line.consume_front("%")
          ? Line.consume_front(AddressName)
          : Line.consume_front("call void (...) @") &&
                Line.consume_front(Receiver) && Line.consume_front("(i32 "))
    if (!Line.consumeInteger(10, Number))
      return Number;
  return std::nullopt;
}

/// \p Line is what takeProbe() has left.
static bool readAnswer(StringRef Line, PointerFacts &Facts) {
  if (uint64_t Size = 0; Line.consume_front(".")) {
    if (Line.consumeInteger(10, Size) || !is_contained(Sizes, Size) ||
        !Line.ends_with("aligned)"))
      return false;
    Facts.Extent = std::max(Facts.Extent, Size);
    if (Line.ends_with("(aligned)"))
      Facts.Alignment = std::max(Facts.Alignment, Align(Size));
    return true;
  }
  // What is not folded may be a constant expression with any words in it.
  const auto [Head, Last] = Line.rsplit(')').first.rsplit(", i64 ");
  const auto [NonNull, Middle] = Head.rsplit(", i64 ");
  int64_t Least = 0;
  int64_t Most = 0;
  if (!to_integer(Middle, Least) || !to_integer(Last, Most))
    return false;
  Facts.NonNull = NonNull.ends_with(", i1 true");
  Facts.Least = Least;
  Facts.Most = Most;
  return true;
}

static Error readFunction(Answer &A, ArrayRef<StringRef> Printed) {
  std::map<uint64_t, PointerFacts> Facts;
  for (Instruction &I : instructions(*A.Result))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && isMarkerCall(I))
      Facts[numberOf(*Call, 0)] = {
          cast<ICmpInst>(Call->getArgOperand(2))->getOperand(0), Call,
          numberOf(*Call, 1) != 0};
  if (!is_contained(Printed, "}"))
    return createStringError("opt did not print the function");
  for (const StringRef Line : Printed) {
    StringRef Rest = Line;
    const std::optional<uint64_t> Number = takeProbe(Rest);
    if (Number &&
        (!Facts.contains(*Number) || !readAnswer(Rest, Facts[*Number])))
      return cannotRead(Line);
  }

  std::vector<PointerFacts> All;
  for (PointerFacts &Each : make_second_range(Facts)) {
    while (isProbe(*Each.At))
      Each.At = Each.At->getNextNode();
    All.push_back(Each);
  }
  removeMarkers(*A.Owner);
  writePointerFacts(A, All);
  if (!Facts.empty())
    A.LeftOut.emplace(
        "underlying objects, captures and what is safe to load in a loop");
  return Error::success();
}

void readPointerProbes(MutableArrayRef<Answer> Answers, StringRef Text,
                       unsigned) {
  auto NameIn = [](StringRef Line) {
    return Line.starts_with("Memory Deref") ? printedFunction(Line) : "";
  };
  readSections(Answers, Text, NameIn, readFunction);
}

Lines answersToProbes(const Lines &Printed, bool OfLoads) {
  // A test looks for lines that follow one another.
  auto IsWanted = [&](StringRef Line) {
    return Line.starts_with("%") == OfLoads && takeProbe(Line);
  };
  const ArrayRef<std::string> From = ArrayRef(Printed).drop_until(IsWanted);
  return {From.begin(), find_if(reverse(From), IsWanted).base()};
}

} // namespace ptrfuzz
