#include "support/Run.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;

static RunResult shell(const char *Script, const RunSettings &Settings = {}) {
  return cantFail(runProgram({"/bin/sh", "-c", Script}, Settings));
}

TEST(RunTest, KeepsBytesAndStreamsApart) {
  RunResult R = shell(R"(cat; printf 'a\0\036{}\n'; echo no >&2; exit 3)");
  EXPECT_EQ(R.StandardOutput, std::string("a\0\036{}\n", 6));
  EXPECT_EQ(R.End.Output, "no\n");
  EXPECT_EQ(R.End.Status, 3);
}

TEST(RunTest, RunsInAFolder) {
  std::unique_ptr<ScratchFolder> Folder = cantFail(ScratchFolder::create());
  cantFail(Folder->write("file", "text"));
  EXPECT_EQ(shell("cat file", {.Folder = Folder->path()}).StandardOutput,
            "text");
}

TEST(RunTest, EnforcesLimits) {
  EXPECT_EQ(shell("exec sleep 60", {.Allowed = {.Seconds = 1}}).End.How,
            Ending::Kind::Hung);
  EXPECT_EQ(shell("exec yes", {.OutputMegabytes = 1}).End.Summary,
            "wrote more than 1 MiB");
}

TEST(RunTest, SaysWhyAProgramCannotStart) {
  EXPECT_THAT(toString(outputOf({"/no/such/program"}).takeError()),
              testing::HasSubstr("No such file"));
}
