// A program with markers, which the oracle reads and then judges.

#include "oracle/Oracle.h"
#include "store/ProgramFile.h"
#include "tests/readers/Reader.h"

using namespace llvm;

void ptrfuzz::readInput(StringRef Text) {
  LLVMContext Context;
  const auto M = expectedToOptional(parseProgram(Text.str(), "", Context));
  if (!M)
    return;
  for (const Function *F : definedFunctions(**M))
    consumeError(Oracle(Glance).judgeClaims(*F).takeError());
}
