// What `opt` prints of its analyses. A reader that accepts it must leave valid
// IR.

#include "ir/ProgramFile.h"
#include "ir/claims/Claims.h"
#include "subject/Analysis.h"
#include "tests/readers/Reader.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

void ptrfuzz::readInput(StringRef Text) {
  LLVMContext Context;
  const std::unique_ptr<Module> M = samplePrograms(Context);
  for (const Function *F : definedFunctions(*M)) {
    if (!Text.contains(F->getName()))
      continue;
    for (const Analysis *Kind : allAnalyses()) {
      Answer A;
      A.Result = &extractProgram(*F, A.Owner);
      Kind->Read(A, Text, LLVM_VERSION_MAJOR);
      if (A.What != Answer::Kind::Claims)
        continue;
      requireValid(*A.Owner);
      const DominatorTree DT(*A.Result);
      consumeError(Claims::read(*A.Result, LoopInfo(DT)).takeError());
    }
  }
}
