#include "fuzz/Trial.h"
#include "fuzz/Harness.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

TEST(TrialTest, OnlyTheSubjectsOwnFailureIsACrash) {
  for (Ending::Kind How :
       {Ending::Kind::Crashed, Ending::Kind::Hung, Ending::Kind::OutOfMemory}) {
    EXPECT_EQ(blame(Phase::Subject, {How}).Result, Verdict::Crash);
    for (Phase Ours : {Phase::Preparing, Phase::Oracle}) {
      EXPECT_EQ(blame(Ours, {How}).Result, Verdict::Unknown);
      EXPECT_THAT(blame(Ours, {How}).Detail, HasSubstr("failure of ptrfuzz"));
    }
  }
  EXPECT_EQ(blame(Phase::Subject, {Ending::Kind::Killed}).Result,
            Verdict::Unknown);
}

TEST(TrialTest, SettingsSurviveACommandLine) {
  Settings Chosen;
  EXPECT_THAT(Chosen.oracleArguments(Settings()), ElementsAre());
  Chosen.Judging.Addresses = AddressModel::Outside;
  Chosen.Judging.PoisonInputs = false;
  Chosen.Allowed.Seconds = 120;
  std::vector<std::string> Arguments = Chosen.oracleArguments(Settings());
  EXPECT_THAT(Arguments, ElementsAre("--addresses=outside",
                                     "--no-poison-inputs", "--timeout=120s"));
  Settings Read;
  cantFail(parseFlags(Read.oracleFlags(), Arguments));
  EXPECT_THAT(Read.oracleArguments(Chosen), ElementsAre());
}

} // namespace
