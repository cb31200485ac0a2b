#include "ir/ProgramFile.h"
#include "oracle/exec/Machine.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace ptrfuzz;

TEST(Witness, NoObjectIsLargerThanTheLargestSignedIndex) {
  for (const char *Layout : {"p:32:32", "p:64:64:64:32"}) {
    LLVMContext Context;
    const auto M =
        cantFail(parseProgram(std::string("target datalayout = \"") + Layout +
                                  "\" define void @f(ptr %a) { ret void }",
                              "", Context));
    const exec::Bytecode P = cantFail(exec::Bytecode::decode(*M->begin()));
    auto IsDefined = [&](uint64_t Size) {
      Witness Input;
      Input.Objects = {{0x10000, Size}};
      Input.Arguments = {
          {{APInt(M->getDataLayout().getPointerSizeInBits(), 0x10000), 1}}};
      exec::Machine Run(P, Input, {.MaxSteps = 100});
      Run.run();
      return Run.defined();
    };
    EXPECT_TRUE(IsDefined(0x7fffffff)) << Layout;
    EXPECT_FALSE(IsDefined(0x80000000)) << Layout;
  }
}
