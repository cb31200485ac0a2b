// Mutations of the control flow.

#include "gen/mutations/Mutations.h"
#include "gen/parts/Parts.h"

using namespace llvm;

namespace ptrfuzz::gen {

bool guardAccess(Builder &B) {
  Instruction *Access = B.pickInstruction(isAccess);
  if (!Access)
    return false;
  B.moveTo(Access);
  guardInstruction(B, *Access, condition(B));
  return true;
}

bool addExit(Builder &B) {
  moveNearAccess(B);
  if (B.loop())
    dataExit(B);
  else
    sideExit(B, condition(B), [&] {
      Value *Ptr = address(B);
      access(B, Ptr, B.Rng.oneIn(3));
    });
  return true;
}

bool addLoop(Builder &B) {
  B.moveAnywhere();
  // Each level multiplies the cost of judging the program.
  if (B.loop())
    return false;
  countedLoop(B, [&] { access(B, address(B), /*Write=*/true); });
  return true;
}

bool changeLoopHints(Builder &B) {
  moveNearAccess(B);
  const Loop *L = B.loop();
  if (!L)
    return false;
  if (L->getLoopID())
    L->setLoopID(nullptr);
  else
    addLoopHints(B, *L);
  return true;
}

} // namespace ptrfuzz::gen
