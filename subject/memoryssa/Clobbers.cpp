// MemorySSA as a subject: the clobber that its walker names for each use.

#include "subject/Adapters.h"
#include "subject/aa/AliasMarkers.h"
#include "subject/memoryssa/MemorySsa.h"
#include "llvm/Analysis/MemorySSA.h"

using namespace llvm;

namespace ptrfuzz {

void writeClobberClaims(Answer &A, FunctionAnalysisManager &Analyses) {
  Function &F = *A.Result;
  MemorySSA &Graph = Analyses.getResult<MemorySSAAnalysis>(F).getMSSA();
  Graph.ensureOptimizedUses();
  AliasMarkers Out(A);
  for (Instruction *Site : aliasSites(F)) {
    auto *Use = dyn_cast_or_null<MemoryUse>(Graph.getMemoryAccess(Site));
    if (!Use)
      continue;
    MemoryAccess *Clobber = Graph.getWalker()->getClobberingMemoryAccess(Use);
    if (Graph.isLiveOnEntryDef(Clobber))
      Out.clobber(*Site, F.getEntryBlock());
    else if (const auto *Def = dyn_cast<MemoryDef>(Clobber))
      Out.clobber(*Site, *Def->getMemoryInst());
    else
      Out.clobber(*Site, *Clobber->getBlock());
  }
  Out.write();
}

} // namespace ptrfuzz
