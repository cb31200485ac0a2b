// Alias analysis as a subject: its answer for each pair of accesses, and for
// each call and access.

#include "subject/Adapters.h"
#include "subject/aa/Aa.h"
#include "subject/aa/AliasMarkers.h"

using namespace llvm;

namespace ptrfuzz {

void writeAliasClaims(Answer &A, FunctionAnalysisManager &Analyses) {
  AAResults &AA = Analyses.getResult<AAManager>(*A.Result);
  AliasMarkers Out(A);
  forEachAliasPair(*A.Result, [&](Instruction &Later, Instruction &Earlier) {
    for (auto [One, Other] : {std::pair(&Later, &Earlier), {&Earlier, &Later}})
      if (auto *Call = dyn_cast<CallBase>(One))
        return Out.modRef(*Call, *Other,
                          AA.getModRefInfo(Call, MemoryLocation::get(Other)));
    Out.alias(
        Later, Earlier,
        AA.alias(MemoryLocation::get(&Later), MemoryLocation::get(&Earlier)));
  });
  Out.write();
}

} // namespace ptrfuzz
