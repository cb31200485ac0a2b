// The ways to break the claims about values and pointers. Each concerns one
// moment of a run, so any one iteration of a summary stands for all.

#include "oracle/smt/Goals.h"

using namespace llvm;

namespace ptrfuzz::smt {

namespace {
class ValueGoals : public Listener {
public:
  ValueGoals(Question &Q, const ValueClaims &All) : Q(Q), All(All) {}

  void onMarker(const CallBase &Call, Term Reached,
                ArrayRef<Row> Operands) override {
    const auto *Found = All.find(&Call);
    if (Found == All.end() || Found->second.Kind == Marker::Uncaptured)
      return;
    const ValueClaim &Claim = Found->second;
    Term Poison = Q.W.T.truth(false);
    for (const Row &Operand : Operands)
      Poison = Poison || Operand[0].Poison;
    Term Broken = !Poison && (Claim.Kind == Marker::Holds
                                  ? !Operands[1][0].Bits
                                  : breaksPointer(Claim, Operands));
    if (Claim.Kind == Marker::Dereferenceable && numberOf(Call, 1))
      Broken = Broken || Poison;
    Ways[Claim.cause()].push_back(Reached && Broken);
  }

  void finish() override { addGoals(Q, Ways); }

private:
  Term breaksPointer(const ValueClaim &Claim, ArrayRef<Row> Operands) {
    World &W = Q.W;
    const Scalar &Pointer = Operands[0][0];
    const Provenance &From = Pointer.From;
    const Term Left = ite(inRange(Pointer.address(), From.Low, From.High),
                          From.High - Pointer.address(), W.exact(0));
    auto Number = [&](unsigned I) { return W.exact(numberOf(*Claim.Call, I)); };
    Term Broken = !W.isWild(From);
    if (Claim.Kind == Marker::Dereferenceable)
      return Broken && slt(Left, Number(1));
    Broken = Broken && !isZero(From.High);
    if (Claim.Kind == Marker::Size)
      return Broken &&
             !slt(Pointer.Bits - zext(From.Low, Pointer.Bits.width()),
                  Pointer.Bits.like(0)) &&
             (slt(Left, Number(1)) || slt(Number(2), Left));
    for (const Row &Other : Operands.drop_front())
      Broken = Broken && !W.isWild(Other[0].From) &&
               !(eq(From.Low, Other[0].From.Low) &&
                 eq(From.High, Other[0].From.High));
    return Broken;
  }

  Question &Q;
  const ValueClaims &All;
  WaysByCause Ways;
};
} // namespace

std::unique_ptr<Listener> valueGoals(Question &Q, const ValueClaims &All) {
  return std::make_unique<ValueGoals>(Q, All);
}

} // namespace ptrfuzz::smt
