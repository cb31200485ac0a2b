#include "ir/Names.h"
#include "ir/Layout.h"
#include "ir/Markers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

std::string nameOf(const Value &V) {
  std::string Text;
  raw_string_ostream OS(Text);
  V.printAsOperand(OS, /*PrintType=*/false);
  return Text;
}

std::string quote(const Instruction &I) {
  std::string Text;
  raw_string_ostream(Text) << I;
  return ("`" + StringRef(Text).split(", !").first.split('\n').first.trim() +
          "`")
      .str();
}

std::string locationOf(const Instruction &I) {
  const DILocation *At = I.getDebugLoc().get();
  if (!At || At->getLine() == 0)
    return "";
  return formatv("{0}:{1}:{2}", At->getFilename(), At->getLine(),
                 At->getColumn());
}

std::vector<const Instruction *> accessSites(const Function &F) {
  std::vector<const Instruction *> Sites;
  for (const Instruction &I : instructions(F))
    if (I.mayReadOrWriteMemory() && !isMarkerCall(I))
      Sites.push_back(&I);
  return Sites;
}

Fault faultAt(const Instruction &Site, uint64_t Address, uint64_t Size) {
  std::vector<const Instruction *> Sites = accessSites(*Site.getFunction());
  return {static_cast<uint64_t>(find(Sites, &Site) - Sites.begin()),
          {Address, Address + Size}};
}

std::vector<const Instruction *> sitesOf(ArrayRef<Fault> Faults,
                                         const Function &F) {
  const std::vector<const Instruction *> All = accessSites(F);
  std::vector<const Instruction *> Named;
  for (const Fault &Each : Faults) {
    if (Each.Site >= All.size())
      return {};
    Named.push_back(All[Each.Site]);
  }
  return Named;
}

std::string hex(uint64_t N) { return "0x" + utohexstr(N, /*LowerCase=*/true); }

std::string describeRange(uint64_t Low, uint64_t High) {
  return "[" + hex(Low) + ", " + hex(High) + ")";
}

static std::string objectName(ObjectId Id, const Witness &W) {
  const std::string &Global = W.Objects[Id - 1].Global;
  std::string Text;
  raw_string_ostream OS(Text);
  if (Global.empty())
    OS << 'm' << Id;
  else
    printEscapedString(Global, OS << '@');
  return Text;
}

std::string describe(const Witness::Datum &D, const Type *T, const Witness &W) {
  if (D.Poison)
    return "poison";
  if (D.Object != NoObject && D.Object <= W.Objects.size()) {
    uint64_t Address = D.Bits.getZExtValue();
    auto Offset = static_cast<int64_t>(Address - W.Objects[D.Object - 1].Base);
    return formatv("{0} ({1}{2}{3})", hex(Address), objectName(D.Object, W),
                   Offset < 0 ? "" : "+", Offset);
  }
  if (T && T->isPointerTy())
    return D.Bits.isZero() ? "null" : hex(D.Bits.getZExtValue());
  if (T && T->isFloatingPointTy()) {
    SmallString<16> Text;
    APFloat(T->getFltSemantics(), D.Bits).toString(Text);
    return Text.str().str();
  }
  if (D.Bits.getBitWidth() == 1)
    return D.Bits.isOne() ? "true" : "false";
  return toString(D.Bits, 10, /*Signed=*/true);
}

std::string describe(const Witness::Data &D, Type *T, const Witness &W) {
  SmallVector<std::string> Parts;
  auto Leaves = T ? leafTypes(T) : SmallVector<Type *, 4>(D.size());
  for (auto [Datum, Leaf] : zip(D, Leaves))
    Parts.push_back(describe(Datum, Leaf, W));
  return Parts.size() == 1 ? Parts[0] : "<" + join(Parts, ", ") + ">";
}

static std::string describe(ArrayRef<Witness::Cell> Cells, const Witness &W) {
  constexpr size_t Shown = 12;
  SmallVector<std::string> Parts;
  for (const Witness::Cell &C : Cells.take_front(Shown))
    Parts.push_back(formatv("i{0} {1} at {2}", C.Content.Bits.getBitWidth(),
                            describe(C.Content, nullptr, W), hex(C.Address)));
  if (Cells.size() > Shown)
    Parts.push_back(formatv("and {0} more", Cells.size() - Shown));
  return join(Parts, ", ");
}

static std::string describe(const Witness::Call &C, const Witness &W) {
  std::string Text;
  raw_string_ostream OS(Text);
  if (C.Ordinal)
    OS << "call " << *C.Ordinal << ", to ";
  printEscapedString(C.Callee, OS << '@');
  OS << (C.Ordinal ? "," : " of " + describe(C.Arguments, nullptr, W));
  if (!C.Writes.empty())
    OS << " writes " << describe(C.Writes, W) << " and";
  OS << (C.Returns ? " returns" : " does not return");
  if (C.Returns && !C.Result.empty())
    OS << ' ' << describe(C.Result, nullptr, W);
  return Text;
}

std::vector<std::string> describe(const Witness &W, const Function &F) {
  std::vector<std::string> Lines;
  SmallVector<std::string> Arguments;
  for (auto [A, D] : zip(F.args(), W.Arguments))
    if (!A.use_empty())
      Arguments.push_back(nameOf(A) + " = " + describe(D, A.getType(), W));
  Lines.push_back(Arguments.empty() ? "no arguments" : join(Arguments, ", "));

  for (auto [Index, Object] : enumerate(W.Objects))
    if (Object.Size)
      Lines.push_back(
          formatv("{0} is the object {1}", objectName(Index + 1, W),
                  describeRange(Object.Base, Object.Base + Object.Size)));

  static constexpr std::array Fills = {"zeros", "0xff bytes", "small words",
                                       "noise"};
  std::string Memory = "memory holds ";
  if (!W.Memory.empty())
    Memory += describe(W.Memory, W) + "; elsewhere ";
  if (W.Pristine)
    Memory += "the initializers, and ";
  Memory += Fills[static_cast<size_t>(W.Background)];
  if (W.Background >= Witness::Fill::SmallWords)
    Memory += " from seed " + hex(W.Seed);
  Lines.push_back(Memory);

  constexpr size_t ShownResults = 12;
  size_t Results = 0;
  for (const Witness::Call &C : W.Calls)
    if (!C.Returns || !C.Writes.empty() ||
        (!C.Result.empty() && ++Results <= ShownResults))
      Lines.push_back(describe(C, W));
  if (Results > ShownResults)
    Lines.push_back(formatv("{0} more calls return what the witness lists",
                            Results - ShownResults));
  if (!W.Frozen.empty())
    Lines.push_back("frozen poison becomes " + describe(W.Frozen, nullptr, W));
  return Lines;
}

} // namespace ptrfuzz
