#include "support/Worker.h"

#include <gmock/gmock.h>

#include <csignal>
#include <poll.h>
#include <thread>
#include <unistd.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

struct WorkerTest : testing::Test {
  Ending run(function_ref<void()> Body, Limits Allowed = {}) {
    return cantFail(Worker::fork(Body, Allowed))
        ->finish([&](const json::Value &Message) {
          Heard.emplace_back(Message.getAsString().value_or("?"));
        });
  }
  static void say(const std::string &Text) { sendToParent(Text); }

  std::vector<std::string> Heard;
};

TEST_F(WorkerTest, TellsMessagesFromOtherOutput) {
  std::string Long(300'000, 'x');
  Ending End = run([&] {
    errs() << "noise with no line end";
    say("two\nlines\x1e");
    errs() << "\x1e not a message\n";
    say(Long);
    outs() << "last words\n";
  });
  EXPECT_EQ(End.How, Ending::Kind::Finished);
  EXPECT_THAT(Heard, ElementsAre("two\nlines\x1e", Long));
  EXPECT_EQ(End.Output, "last words");
}

TEST_F(WorkerTest, SurvivesACrash) {
  Ending End = run([] {
    say("before");
    std::abort();
  });
  EXPECT_EQ(End.How, Ending::Kind::Crashed);
  EXPECT_EQ(End.Summary, "died of SIGABRT");
  EXPECT_THAT(Heard, ElementsAre("before"));
}

TEST_F(WorkerTest, KeepsAFatalErrorsMessage) {
  Ending End = run([] { reportFatalUsageError("no such thing"); });
  EXPECT_EQ(End.How, Ending::Kind::Crashed);
  EXPECT_EQ(End.Status, 1);
  EXPECT_EQ(End.Output, "LLVM ERROR: no such thing");
}

TEST_F(WorkerTest, AKillFromOutsideIsNoCrash) {
  EXPECT_EQ(run([] { raise(SIGKILL); }).How, Ending::Kind::Killed);
}

TEST_F(WorkerTest, EndsAHangEvenIfItPrints) {
  Ending End = run(
      [] {
        while (true)
          errs() << "still here\n";
      },
      {.Seconds = 1});
  EXPECT_EQ(End.How, Ending::Kind::Hung);
}

TEST_F(WorkerTest, EachMessageRestartsTheClock) {
  Ending End = run(
      [] {
        for (int I = 0; I < 25; ++I) {
          std::this_thread::sleep_for(std::chrono::milliseconds(100));
          say("alive");
        }
      },
      {.Seconds = 2});
  EXPECT_EQ(End.How, Ending::Kind::Finished);
  EXPECT_EQ(Heard.size(), 25U);
}

TEST_F(WorkerTest, EndsAMemoryHog) {
  Ending End = run(
      [] {
        std::string Hog(300 << 20, 'x');
        pause();
        errs() << Hog;
      },
      {.Megabytes = 200});
  EXPECT_EQ(End.How, Ending::Kind::OutOfMemory);
}

TEST_F(WorkerTest, NamesAProgramThatIsMissing) {
  Ending End =
      cantFail(Worker::fork([&] { execute({"/no/such/program"}); }, Limits()))
          ->finish();
  EXPECT_EQ(End.Status, 127);
  EXPECT_THAT(End.Output, HasSubstr("/no/such/program: No such file"));
}

// The inner worker holds a pipe, which closes only when it has ended.
TEST_F(WorkerTest, DoesNotOutliveAKilledParent) {
  std::array<int, 2> Ends{};
  ASSERT_EQ(pipe(Ends.data()), 0);
  Ending End = run([] {
    auto Wait = [] {
      say("started");
      std::this_thread::sleep_for(std::chrono::seconds(20));
      std::_Exit(0);
    };
    cantFail(Worker::fork(Wait, Limits()))->finish([](const json::Value &) {
      raise(SIGKILL);
    });
  });
  EXPECT_EQ(End.How, Ending::Kind::Killed);
  close(Ends[1]);
  pollfd Closed = {.fd = Ends[0]};
  EXPECT_EQ(poll(&Closed, 1, 10'000), 1);
  close(Ends[0]);
}

} // namespace
