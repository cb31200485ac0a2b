// Data layouts. Most programs are for x86-64, so that findings run natively.

#include "gen/parts/Parts.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace ptrfuzz::gen {

static void setTarget(Builder &B, const Triple &Target, unsigned AddressSpace) {
  B.module().setTargetTriple(Target);
  B.module().setDataLayout(Target.computeDataLayout());
  B.PtrTy = B.getPtrTy(AddressSpace);
}

void chooseTarget(Builder &B) {
  Module &M = B.module();
  const bool Small = B.wants(Ingredient::Pointer32);
  const bool Big = B.wants(Ingredient::BigEndian);
  if (B.wants(Ingredient::NarrowAddressSpace)) {
    // No triple: an index narrower than its pointer needs a layout of its own.
    M.setDataLayout(std::string(Big ? "E" : "e") +
                    B.Rng.pick({"-p1:64:64:64:32", "-p1:32:32"}) +
                    "-i64:64-n8:16:32:64");
    B.PtrTy = B.getPtrTy(1);
    return;
  }
  const char *LittleName =
      Small ? "i686-unknown-linux-gnu" : "x86_64-unknown-linux-gnu";
  const char *BigName =
      Small ? "mips-unknown-linux-gnu" : "powerpc64-unknown-linux-gnu";
  setTarget(B, Triple(Big ? BigName : LittleName), 0);
}

void retarget(Builder &B, StringRef Name, unsigned AddressSpace) {
  setTarget(B, Triple(Name), AddressSpace);
  B.ElementTy = anyType(B);
}

bool chooseVectorTarget(Builder &B) {
  struct Processor {
    StringRef Name;
    StringRef Features;
    unsigned LeastVScale = 0;
    unsigned MostVScale = 0;
  };
  static constexpr Processor All[] = {
      {"x86_64-unknown-linux-gnu", "+avx2"},
      {"x86_64-unknown-linux-gnu", "+avx2,+fast-gather"},
      {"x86_64-unknown-linux-gnu", "+avx512bw,+avx512vl"},
      {"aarch64-unknown-linux-gnu", "+neon"},
      {"aarch64-unknown-linux-gnu", "+sve", 1, 16},
      {"aarch64-unknown-linux-gnu", "+sve2", 1, 16},
      {"riscv64-unknown-linux-gnu", "+m,+d,+v", 2, 1024},
      {"riscv64-unknown-linux-gnu", "+m,+d,+v,+unaligned-vector-mem", 2, 1024}};
  const Processor &Chosen = B.Rng.pick(All);
  retarget(B, Chosen.Name);
  B.function().addFnAttr("target-features", Chosen.Features);
  if (Chosen.LeastVScale)
    B.function().addFnAttr(Attribute::getWithVScaleRangeArgs(
        B.getContext(), Chosen.LeastVScale, Chosen.MostVScale));
  return Chosen.LeastVScale;
}

} // namespace ptrfuzz::gen
