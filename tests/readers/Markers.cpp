// A program with markers, which the oracle reads and then judges.

#include "ir/ProgramFile.h"
#include "oracle/Oracle.h"
#include "oracle/Source.h"
#include "tests/readers/Reader.h"

using namespace llvm;

void ptrfuzz::readInput(StringRef Text) {
  LLVMContext Context;
  const auto M = expectedToOptional(parseProgram(Text.str(), "", Context));
  if (!M)
    return;
  for (const Function *F : definedFunctions(**M))
    if (Source Original(*F); hasClaims(*F))
      consumeError(Oracle(Glance).judgeClaims(Original, *F).takeError());
}
