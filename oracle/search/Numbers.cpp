#include "oracle/search/Numbers.h"
#include "support/Random.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;

namespace ptrfuzz::exec {

static std::optional<ConstantRange> rangeOf(const Instruction &Use) {
  if (const MDNode *Ranges = Use.getMetadata(LLVMContext::MD_range))
    return getConstantRangeFromMetadata(*Ranges);
  const auto *Call = dyn_cast<CallBase>(&Use);
  return Call ? Call->getRange() : std::nullopt;
}

uint64_t likelyNumber(const Instruction &Use, unsigned Width, uint64_t Seed,
                      uint64_t Key) {
  Random Rng(mix(Seed, Key));
  uint64_t Number = Seed % 4 == 0   ? Rng.between(1, 4)
                    : Seed % 4 == 1 ? Rng.between(0, 2)
                    : Seed % 4 == 2 ? Rng.pick({0, 0, 0, 1})
                                    : Rng.pick({0, 1, 2, 3, 5, 8, 16, 40});
  const Type *T = Use.getType();
  if (T->isFloatingPointTy() && T->getPrimitiveSizeInBits() == Width) {
    APFloat Float(T->getFltSemantics(), Number);
    if (Rng.oneIn(4))
      Float.changeSign();
    return Float.bitcastToAPInt().getZExtValue();
  }
  if (const auto Range = rangeOf(Use); Range && Range->getBitWidth() == Width) {
    Number &= maxUIntN(Width);
    if (Range->contains(APInt(Width, Number)) || Range->isEmptySet())
      return Number;
    return (Range->getLower() +
            Number % (Range->getUpper() - Range->getLower()).getZExtValue())
        .getZExtValue();
  }
  // A string must end.
  if (Width == 8 && Rng.oneIn(4))
    return Rng.pick<uint64_t>({0, 0, '0', 'a'});
  return Number;
}

} // namespace ptrfuzz::exec
