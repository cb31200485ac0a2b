// Numbers are written as hexadecimal strings, since many JSON readers round
// integers above 2^53.

#include "ir/Witness.h"
#include "ir/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DerivedTypes.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr std::array<StringLiteral, 4> FillNames = {
    "zeros", "ones", "small-words", "noise"};

bool mapHex(json::ObjectMapper &O, StringLiteral Key, uint64_t &N,
            json::Path P) {
  std::string Text;
  if (!O.map(Key, Text))
    return false;
  if (!StringRef(Text).getAsInteger(0, N))
    return true;
  P.field(Key).report("expected a 64-bit number");
  return false;
}

static json::Value toJSON(const Witness::Datum &D) {
  json::Object O{
      {"width", D.Bits.getBitWidth()},
      {"bits", "0x" + StringRef(toString(D.Bits, 16, false)).lower()}};
  if (D.Object != NoObject)
    O["object"] = D.Object;
  if (D.Poison)
    O["poison"] = true;
  return O;
}

static bool fromJSON(const json::Value &V, Witness::Datum &D, json::Path P) {
  json::ObjectMapper O(V, P);
  uint64_t Width = 0;
  uint64_t Object = NoObject;
  std::string Bits;
  if (!O || !O.map("width", Width) || !O.map("bits", Bits) ||
      !O.mapOptional("object", Object) || !O.mapOptional("poison", D.Poison))
    return false;
  if (Width == 0 || Width > IntegerType::MAX_INT_BITS ||
      StringRef(Bits).getAsInteger(0, D.Bits) ||
      D.Bits.getActiveBits() > Width) {
    P.field("bits").report("expected a number that fits the width");
    return false;
  }
  D.Bits = D.Bits.zextOrTrunc(Width);
  D.Object = Object;
  return true;
}

static json::Value toJSON(const Witness::Data &D) { return json::Array(D); }

static bool fromJSON(const json::Value &V, Witness::Data &D, json::Path P) {
  std::vector<Witness::Datum> Items;
  if (!json::fromJSON(V, Items, P))
    return false;
  D.assign(Items.begin(), Items.end());
  return true;
}

static json::Value toJSON(const Witness::Object &Obj) {
  json::Object O{{"base", hex(Obj.Base)}, {"size", hex(Obj.Size)}};
  if (!Obj.Global.empty())
    O["global"] = Obj.Global;
  return O;
}

static bool fromJSON(const json::Value &V, Witness::Object &Obj, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && mapHex(O, "base", Obj.Base, P) &&
         mapHex(O, "size", Obj.Size, P) && O.mapOptional("global", Obj.Global);
}

static json::Value toJSON(const Witness::Cell &C) {
  return json::Object{{"address", hex(C.Address)}, {"content", C.Content}};
}

static bool fromJSON(const json::Value &V, Witness::Cell &C, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && mapHex(O, "address", C.Address, P) && O.map("content", C.Content);
}

static json::Value toJSON(const Witness::Call &C) {
  json::Object O{{"callee", C.Callee},
                 {"arguments", C.Arguments},
                 {"returns", C.Returns},
                 {"result", C.Result},
                 {"writes", C.Writes}};
  if (C.Ordinal)
    O["ordinal"] = *C.Ordinal;
  return O;
}

static bool fromJSON(const json::Value &V, Witness::Call &C, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("callee", C.Callee) && O.map("ordinal", C.Ordinal) &&
         O.map("arguments", C.Arguments) && O.map("returns", C.Returns) &&
         O.map("result", C.Result) && O.map("writes", C.Writes);
}

json::Value toJSON(const Witness &W) {
  return json::Object{
      {"arguments", W.Arguments},
      {"objects", W.Objects},
      {"memory", W.Memory},
      {"calls", W.Calls},
      {"background", FillNames[static_cast<size_t>(W.Background)]},
      {"pristine", W.Pristine},
      {"seed", hex(W.Seed)},
      {"frozen", W.Frozen}};
}

bool fromJSON(const json::Value &V, Witness &W, json::Path P) {
  json::ObjectMapper O(V, P);
  std::string Background;
  if (!O || !O.map("arguments", W.Arguments) || !O.map("objects", W.Objects) ||
      !O.map("memory", W.Memory) || !O.map("calls", W.Calls) ||
      !O.map("background", Background) || !mapHex(O, "seed", W.Seed, P) ||
      !O.map("pristine", W.Pristine) || !O.map("frozen", W.Frozen))
    return false;
  const auto *Name = find(FillNames, Background);
  if (Name == FillNames.end()) {
    P.field("background").report("unknown background");
    return false;
  }
  W.Background = static_cast<Witness::Fill>(Name - FillNames.begin());
  return true;
}

} // namespace ptrfuzz
