#include "engine/Phase.h"
#include "fuzz/Harness.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

TEST(PhaseTest, OnlyTheSubjectsOwnFailureIsACrash) {
  auto After = [](Ending::Kind How, Phase Doing) {
    return answerOf({.How = How, .Last = {Doing}});
  };
  for (Ending::Kind How :
       {Ending::Kind::Crashed, Ending::Kind::Hung, Ending::Kind::OutOfMemory}) {
    EXPECT_EQ(After(How, Phase::Subject).What, Answer::Kind::Died);
    for (Phase Ours : {Phase::Preparing, Phase::Oracle}) {
      EXPECT_EQ(After(How, Ours).What, Answer::Kind::Lost);
      EXPECT_THAT(After(How, Ours).Problem, HasSubstr("failure of ptrfuzz"));
    }
  }
  EXPECT_EQ(After(Ending::Kind::Killed, Phase::Subject).What,
            Answer::Kind::Skipped);
}

TEST(SettingsTest, SettingsSurviveACommandLine) {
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
