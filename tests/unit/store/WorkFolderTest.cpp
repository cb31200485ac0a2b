#include "store/WorkFolder.h"
#include "ir/ProgramFile.h"
#include "store/SharedFolder.h"
#include "support/Worker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

using namespace llvm;
using namespace ptrfuzz;
using testing::HasSubstr;

namespace {

constexpr auto Findings = WorkFolder::Shelf::Findings;

struct WorkFolderTest : testing::Test {
  static std::string makeRoot() {
    SmallString<128> Path;
    EXPECT_FALSE(sys::fs::createUniqueDirectory("ptrfuzz-test", Path));
    return Path.str().str();
  }
  ~WorkFolderTest() override { std::filesystem::remove_all(Root); }

  static ptrdiff_t entries(const std::string &Folder) {
    return std::distance(std::filesystem::directory_iterator(Folder), {});
  }
  std::string save(size_t Size, char Filler) {
    return cantFail(Work.save(Findings, Sample, std::string(Size, Filler)));
  }

  std::string Root = makeRoot();
  WorkFolder Work{Root};
  Record Sample = {.Kind = {"gvn<pre>", "wrong-value", "load"},
                   .Result = "unsound",
                   .Function = "f",
                   .SubjectArguments = {"--passes=gvn<pre>"},
                   .OracleArguments = {"--unroll=9"},
                   .Violation = Finding{.Cause = "wrong-value"}};
};

TEST_F(WorkFolderTest, AFindingComesBackAsItWasSaved) {
  std::string Example = cantFail(Work.save(Findings, Sample, "program"));
  EXPECT_EQ(cantFail(readFile(WorkFolder::programPath(Example))), "program");
  Record Loaded = cantFail(WorkFolder::load(Example));
  EXPECT_EQ(toJSON(Loaded), toJSON(Sample));
  EXPECT_EQ(shellCommand(Loaded.checkArguments("-p.ll")),
            "check '--passes=gvn<pre>' --unroll=9 ./-p.ll");
  EXPECT_EQ(entries(Work.scratchPath()), 0);
}

TEST_F(WorkFolderTest, KeepsAFewExamplesAndThenOnlySmallerOnes) {
  save(120, 'a');
  std::string Smallest = save(100, 'b');
  EXPECT_EQ(save(100, 'b'), Smallest);
  save(110, 'c');
  EXPECT_EQ(save(90, 'd'), Smallest);
  EXPECT_EQ(entries(Work.shelfPath(Findings)), 3);

  // Another process sees the same examples.
  Work = WorkFolder(Root);
  EXPECT_EQ(save(200, 'e'), Smallest);
  EXPECT_NE(save(70, 'f'), Smallest);
  Sample.Kind.Traits = "store";
  save(500, 'g');
  EXPECT_EQ(entries(Work.shelfPath(Findings)), 5);
}

TEST_F(WorkFolderTest, ACauseWithEndlessTraitsKeepsFewExamples) {
  for (unsigned I = 0; I < 2 * WorkFolder::ExamplesOfCause; ++I) {
    Sample.Kind.Traits = std::to_string(I);
    EXPECT_TRUE(sys::fs::exists(WorkFolder::programPath(save(100, 'a'))));
  }
  EXPECT_EQ(Work.listFindings().size(), WorkFolder::ExamplesOfCause);
  Sample.Kind.Cause = "wrong";
  save(100, 'a');
  EXPECT_EQ(Work.listFindings().size(), WorkFolder::ExamplesOfCause + 1);
}

TEST_F(WorkFolderTest, KeepsOneFirstExampleOfABug) {
  auto Keep = [&](const std::string &Bug, StringRef Program) {
    return cantFail(WorkFolder(Root).keepFirst(Bug, Sample, Program));
  };
  std::string First = Keep("one", "a");
  EXPECT_EQ(Keep("one", "b"), First);
  EXPECT_NE(Keep("two", "b"), First);
  std::filesystem::remove_all(First);
  EXPECT_TRUE(sys::fs::exists(Keep("one", "c")));
}

TEST_F(WorkFolderTest, ASweepKeepsTheRunningAndAFewOthers) {
  cantFail(Work.create());
  Heartbeat Live = Heartbeat::begin();
  Live.Started = 1;
  cantFail(Work.saveHeartbeat(Live));
  for (int64_t I = 0; I < 40; ++I)
    cantFail(Work.saveHeartbeat({.Host = "../other", .Started = 100 + I}));
  Work.sweep();
  std::vector<Heartbeat> Left = Work.loadHeartbeats(consumeError);
  ASSERT_EQ(Left.size(), WorkFolder::HeartbeatsKept + 1);
  EXPECT_EQ(Left.front().state(), Heartbeat::State::Running);
  EXPECT_EQ(Left.back().state(), Heartbeat::State::Lost);
  EXPECT_EQ(Left.back().Started, 139);
}

TEST_F(WorkFolderTest, ATaskKeepsItsNewestBatches) {
  const SharedFolder Shared(Root);
  const std::string Task = cantFail(Shared.addTask("task"));
  for (uint64_t Number = 0; Number < 300; ++Number)
    cantFail(Shared.saveBatch(Task, Number, {"program"}));
  const std::vector<std::string> Left = Shared.listBatches(Task);
  EXPECT_EQ(Left.size(), 256U);
  EXPECT_EQ(Left.front(), Shared.batchPath(Task, 299));
}

TEST_F(WorkFolderTest, ASubjectsNameCannotLeaveTheFolder) {
  Sample.Kind.Subject = "../../x/y";
  EXPECT_EQ(sys::path::parent_path(save(1, 'a')), Work.shelfPath(Findings));
}

TEST_F(WorkFolderTest, ASeedIsTakenOnce) {
  cantFail(Work.create());
  cantFail(Work.addSeed("abc"));
  EXPECT_TRUE(sys::fs::exists(Work.corpusPath() +
                              "/a9993e364706816aba3e25717850c26c9cd0d89d"));
  EXPECT_FALSE(Work.takeSeed("other"));
  EXPECT_TRUE(Work.takeSeed("abc"));
  EXPECT_FALSE(Work.takeSeed("abc"));
  EXPECT_TRUE(Work.inCorpus("abc"));
}

TEST_F(WorkFolderTest, ProcessesAddToTheSameStats) {
  cantFail(Work.create());
  Stats One = {.Programs = 1,
               .Verdicts = {{"laa", {{"proved", 2}}}},
               .Findings = {{Sample.Kind, 3}}};
  auto Add = [&] {
    for (int I = 0; I < 50; ++I)
      cantFail(Work.addToStats(One));
  };
  std::unique_ptr<Worker> Other = cantFail(Worker::fork(Add, Limits()));
  Add();
  EXPECT_EQ(Other->finish().How, Ending::Kind::Finished);
  Stats Total = cantFail(Work.loadStats());
  EXPECT_EQ(Total.Programs, 100U);
  EXPECT_EQ(Total.Verdicts["laa"]["proved"], 200U);
  EXPECT_EQ(Total.Findings[Sample.Kind], 300U);
}

TEST_F(WorkFolderTest, RefusesWhatItCannotReadAndLeavesItAlone) {
  std::string Example = save(1, 'a');
  for (auto [Content, Problem] :
       {std::pair{R"({"version": 2})", "use a newer ptrfuzz"},
        std::pair{R"({"version": 1})", "missing value"},
        std::pair{R"({"vers)", "Unterminated"}}) {
    std::ofstream(Root + "/stats.json") << Content;
    std::ofstream(Example + "/finding.json") << Content;
    EXPECT_THAT(toString(Work.create()), HasSubstr(Problem));
    EXPECT_THAT(toString(Work.addToStats({})), HasSubstr("stats.json"));
    EXPECT_THAT(toString(WorkFolder::load(Example).takeError()),
                HasSubstr(Problem));
    EXPECT_EQ(cantFail(readFile(Root + "/stats.json")), Content);
  }
}

} // namespace
