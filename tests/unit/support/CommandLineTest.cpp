#include "support/CommandLine.h"
#include "support/Worker.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

struct CommandLineTest : testing::Test {
  /// The error, if any.
  std::string parse(const std::vector<std::string> &Arguments) {
    return toString(parseFlags({Flag::number("seed", Seed, "", 1, 9),
                                Flag::list("seeds", "PATH", Seeds, ""),
                                Flag::toggle("json", JSON, ""),
                                Flag::duration("time", Seconds, "")},
                               Arguments)
                        .moveInto(Rest));
  }

  unsigned Seed = 0;
  unsigned Seconds = 0;
  bool JSON = false;
  std::vector<std::string> Seeds;
  std::vector<std::string> Rest;
};

TEST_F(CommandLineTest, TakesEverySpelling) {
  EXPECT_EQ(parse({"a", "--seeds", "-x", "-seeds=y=z", "--seed=3", "-json", "-",
                   "/b", "--time", "2m", "--", "--seed"}),
            "");
  EXPECT_EQ(Seed, 3U);
  EXPECT_EQ(Seconds, 120U);
  EXPECT_TRUE(JSON);
  EXPECT_THAT(Seeds, ElementsAre("-x", "y=z"));
  EXPECT_THAT(Rest, ElementsAre("a", "-", "/b", "--seed"));
}

TEST_F(CommandLineTest, NamesTheWordAtFault) {
  EXPECT_EQ(parse({"--jsn"}), "unknown flag '--jsn'; did you mean '--json'?");
  EXPECT_THAT(parse({"--json=1"}), HasSubstr("unknown flag '--json=1'"));
  EXPECT_THAT(parse({"--enable-pre"}), HasSubstr("'--enable-pre'"));
  EXPECT_EQ(parse({"--seed"}), "--seed needs a value");
  EXPECT_EQ(parse({"--seeds="}), "--seeds needs a value");
  EXPECT_EQ(parse({"--seed=10"}),
            "--seed takes a number from 1 to 9, not '10'");
  for (const char *Time : {"m", "-1s", "5x", "99999999d"})
    EXPECT_THAT(parse({"--time", Time}), HasSubstr("takes a time"));
}

TEST(ShellCommandTest, AShellReadsTheSameWords) {
  std::string Command = shellCommand(
      {"printf", "[%s]", "gvn<pre;x>", "it's", "$HOME `id`", "", "a b*"});
  std::unique_ptr<Worker> Shell = cantFail(
      Worker::fork([&] { execute({"/bin/sh", "-c", Command}); }, Limits()));
  EXPECT_EQ(Shell->finish().Output, "[gvn<pre;x>][it's][$HOME `id`][][a b*]");
  EXPECT_EQ(shellCommand({"ptrfuzz", "--passes=gvn", "a/b.ll"}),
            "ptrfuzz --passes=gvn a/b.ll");
}

} // namespace
