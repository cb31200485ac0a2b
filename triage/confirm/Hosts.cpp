#include "triage/confirm/Hosts.h"
#include "ir/InputModel.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz {

using namespace replay;

/// The platforms that come first have each byte order with each pointer size.
static constexpr size_t StandIns = 4;

/// An object that lies a few bytes from null can then be mapped.
static bool enlargeOffsets(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F))
    if (isa<GetElementPtrInst>(I) && I.getNumOperands() == 2)
      if (const auto *Offset = dyn_cast<ConstantInt>(I.getOperand(1));
          Offset && Offset->getBitWidth() >= 32) {
        I.setOperand(1, ConstantInt::get(Offset->getType(),
                                         Offset->getValue() + (1 << 24)));
        Changed = true;
      }
  return Changed;
}

static std::vector<Host> platformsFor(const Function &F, const Witness &Input,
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

std::vector<Host> hostsFor(const Function &F, const Witness &Input,
                           bool WantsCosts) {
  std::vector<Host> Hosts = platformsFor(F, Input, WantsCosts);
  if (modelOf(Input, F).Addresses == AddressModel::Any)
    if (Variant Far = Variant::copyOf(*Hosts[0].Copy.Program, Input);
        enlargeOffsets(*Far.Program)) {
      Far.Change = "given larger constant offsets";
      Hosts.push_back({Hosts[0].Target, std::move(Far)});
    }
  return Hosts;
}

} // namespace ptrfuzz
