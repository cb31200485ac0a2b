#include "triage/confirm/Hosts.h"

using namespace llvm;

namespace ptrfuzz {

using namespace replay;

/// The platforms that come first have each byte order with each pointer size.
static constexpr size_t StandIns = 4;

std::vector<Host> hostsFor(const Function &F, const Witness &Input,
                           bool WantsCosts) {
  const Triple &Own = F.getParent()->getTargetTriple();
  std::vector<Host> Hosts;
  auto Add = [&](const Platform &P, bool Retarget) {
    Variant V = Variant::copyOf(F, Input);
    if (Retarget) {
      P.adopt(*V.Owner);
      V.Change = "moved to " + P.triple().getArchName().str();
    }
    Hosts.push_back({&P, std::move(V)});
  };
  if (const Platform *P = platformFor(Own); P && P->suits(*F.getParent())) {
    Add(*P, /*Retarget=*/false);
    return Hosts;
  }

  SmallVector<const Platform *> Others(
      make_pointer_range(platforms().take_front(StandIns)));
  sort(Others, [&](const Platform *A, const Platform *B) {
    auto Likeness = [&](const Platform *P) {
      return std::pair(P->suits(*F.getParent()),
                       P->triple().isLittleEndian() ==
                           F.getDataLayout().isLittleEndian());
    };
    return std::pair(Likeness(B), A) < std::pair(Likeness(A), B);
  });
  if (Own.empty() && Others[0]->suits(*F.getParent())) {
    Add(*Others[0], WantsCosts);
    Add(*Others[0], !WantsCosts);
    return Hosts;
  }
  for (const Platform *P : ArrayRef(Others).take_front(2))
    Add(*P, /*Retarget=*/true);
  return Hosts;
}

} // namespace ptrfuzz
