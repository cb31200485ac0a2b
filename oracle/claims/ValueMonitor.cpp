#include "oracle/claims/ValueMonitor.h"
#include "ir/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ptrfuzz::exec {

BrokenClaim identityOf(const ValueClaim &Claim) {
  return {.What = BrokenClaim::Value,
          .First = nullptr,
          .Question = xxh3_64bits(FactText(Claim.text()).Question)};
}

ValueMonitor::ValueMonitor(const ValueClaims &All, Violations &Log)
    : Log(Log), WatchesStores(any_of(All, [](const auto &Each) {
        return Each.second.Kind == Marker::Uncaptured;
      })) {}

void ValueMonitor::onAccess(const Access &A) {
  // Every pointer has a byte at such an offset, wherever it lies in the access.
  constexpr uint64_t Grain = 2;
  for (uint64_t I = 0; WatchesStores && A.Write && I < A.Size; I += Grain)
    Written[A.Address + I] = A.Object;
}

std::string ValueMonitor::captureOf(const Machine &M,
                                    ArrayRef<Row> Operands) const {
  const ObjectId Id = Operands[0][0].Object;
  if (!M.Mem.isLocal(Id) || !M.Mem[Id].Alive)
    return "";
  if (M.Mem[Id].Escaped)
    return "a call that may keep it has got hold of it";
  for (const Row Result : Operands.drop_front())
    if (!Result[0].Marks && Result[0].Object == Id)
      return "the result is based on it";
  meter().Steps += Written.size() / 4;
  for (const auto &[Address, Holder] : Written)
    if (M.Mem[Holder].Alive && M.Mem[Holder].Escaped)
      if (const Byte B = M.Mem.get(Holder, Address); !B.Marks && B.Object == Id)
        return "a pointer to it lies at " + hex(Address);
  return "";
}

void ValueMonitor::report(const ValueClaim &Claim,
                          std::function<std::string()> Evidence) {
  const BrokenClaim Which = identityOf(Claim);
  if (Claim.Kind == Marker::Holds && numberOf(*Claim.Call, 0) < LowestRank &&
      !Log.Excused.contains(Which)) {
    LowestRank = numberOf(*Claim.Call, 0);
    erase_if(Log.First,
             [](const Violation &V) { return V.Cause == cause::FalseFact; });
  }
  if (Log.note(Claim.cause(), Which))
    Log.add({Claim.cause(), [&Claim, Evidence = std::move(Evidence)] {
               const std::string Text = Claim.text();
               return Finding{.Claim = Text,
                              .Evidence = {Evidence()},
                              .Location = locationOf(*Claim.Call),
                              .Traits = FactText(Text).Kind.str()};
             }});
}

static std::string describeValues(const CallBase &Call, ArrayRef<APInt> Shown) {
  std::vector<std::string> Parts;
  for (const auto [Operand, Bits] : zip(drop_begin(Call.args(), 2), Shown))
    if (!isa<Constant>(Operand))
      Parts.push_back(nameOf(*Operand) + " is " +
                      (Operand->getType()->isPointerTy()
                           ? hex(Bits.getZExtValue())
                           : toString(Bits, 10, Bits.getBitWidth() > 1)));
  return Parts.empty() ? "the condition is false" : join(Parts, ", and ");
}

static std::string describePlace(const Object &O, uint64_t Address) {
  if (!O.Base && !O.Size)
    return "it is " + hex(Address) + ", and has no object";
  return formatv("it points to byte {0} of an object of {1} bytes{2}",
                 static_cast<int64_t>(Address - O.Base), O.Size,
                 O.Alive ? "" : ", which has been freed");
}

void ValueMonitor::onMarker(const Machine &M, const ValueClaim &Claim,
                            ArrayRef<Row> Operands) {
  const CallBase &Call = *Claim.Call;
  const Scalar &Pointer = Operands[0][0];
  if (Claim.Kind == Marker::Dereferenceable && Pointer.Marks == Poison &&
      numberOf(Call, 1))
    return report(Claim, [] { return "it is poison"; });
  if (any_of(
          Operands.take_front(Claim.Kind == Marker::Uncaptured ? 1 : SIZE_MAX),
          [](Row Operand) { return Operand[0].Marks; }))
    return;
  if (Claim.Kind == Marker::Holds) {
    if (Operands[1][0].Bits.isOne())
      return;
    std::vector<APInt> Shown;
    for (const Row Operand : Operands.drop_front(2))
      Shown.push_back(Operand[0].Bits);
    return report(Claim,
                  [&Call, Shown] { return describeValues(Call, Shown); });
  }

  if (Pointer.Object == AnyObject)
    return;
  const Object &O = M.Mem[Pointer.Object];
  const uint64_t Address = Pointer.address();
  const uint64_t Left = O.holds(Address, 0) ? O.Base + O.Size - Address : 0;
  auto Place = [O, Address] { return describePlace(O, Address); };
  switch (Claim.Kind) {
  case Marker::Dereferenceable:
    // LLVM takes what a caller has promised to last until the function returns.
    if (Left < numberOf(Call, 1) || (!O.Alive && O.Local && numberOf(Call, 1)))
      report(Claim, Place);
    return;
  case Marker::Size:
    if (const std::optional<uint64_t> Known = M.bytesLeft(Pointer);
        Known && (*Known < numberOf(Call, 1) || *Known > numberOf(Call, 2)))
      report(Claim, Place);
    return;
  case Marker::Based:
    if (Pointer.Object != NoObject &&
        none_of(Operands.drop_front(), [&](Row Other) {
          return is_contained({Pointer.Object, AnyObject}, Other[0].Object);
        }))
      report(Claim, [Place] { return Place() + ", which is another"; });
    return;
  default:
    if (std::string How = captureOf(M, Operands); !How.empty())
      report(Claim, [How] { return How; });
  }
}

} // namespace ptrfuzz::exec
