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

} // namespace ptrfuzz::gen
