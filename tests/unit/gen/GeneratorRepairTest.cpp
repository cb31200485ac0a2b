#include "gen/Repair.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz::gen;
using testing::HasSubstr;
using testing::Not;

/// Repairs a function with \p Body, and returns its new text.
static std::string repaired(StringRef Body, Health Expected) {
  LLVMContext Context;
  SMDiagnostic Problem;
  const std::unique_ptr<Module> M = parseAssemblyString(
      ("define void @f(ptr noalias %p) {\n" + Body + "\nret void\n}").str(),
      Problem, Context);
  if (!M)
    reportFatalUsageError(Problem.getMessage());
  EXPECT_EQ(repair(*M->getFunction("f")), Expected);
  std::string Text;
  raw_string_ostream(Text) << *M;
  return Text;
}

TEST(Repair, LeavesADefinedProgramAlone) {
  EXPECT_THAT(repaired("store i32 0, ptr %p, align 4", Health::Defined),
              HasSubstr("align 4"));
}

TEST(Repair, LowersAlignmentAndKeepsTheRest) {
  const std::string Text = repaired(R"(
    %q = getelementptr inbounds i8, ptr %p, i64 1
    store i32 0, ptr %p, align 4
    store i32 0, ptr %q, align 4)",
                                    Health::Repaired);
  EXPECT_THAT(Text, Not(HasSubstr("align 4")));
  EXPECT_THAT(Text, HasSubstr("inbounds"));
}

TEST(Repair, DropsFlagsAndKeepsPromises) {
  const std::string Text = repaired(R"(
    %i = add nsw i8 127, 1
    %q = getelementptr i8, ptr %p, i8 %i
    store i8 0, ptr %q)",
                                    Health::Repaired);
  EXPECT_THAT(Text, Not(HasSubstr("nsw")));
  EXPECT_THAT(Text, HasSubstr("noalias"));
}

TEST(Repair, DropsAFalseAssumption) {
  EXPECT_THAT(repaired("call void @llvm.assume(i1 false)", Health::Repaired),
              Not(HasSubstr("call ")));
}

TEST(Repair, GivesUpOnAStoreToNull) {
  repaired("store i8 0, ptr null", Health::Hopeless);
}
