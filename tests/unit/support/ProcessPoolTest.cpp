#include "support/ProcessPool.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::ElementsAre;

namespace {

struct Item {
  std::string Name;
  uint64_t Count = 0;
  auto fields() { return std::tie(Name, Count); }
};

struct Order {
  std::vector<Item> Items;
  Ending::Kind How = Ending::Kind::Finished;
  auto fields() { return std::tie(Items, How); }
};

TEST(ProcessPoolTest, AMessageArrivesWithItsType) {
  using Message = std::variant<Item, Order>;
  ProcessPool<Message> Pool(PoolOptions{});
  std::vector<Message> Heard;
  Pool.Work = [&](size_t) {
    Pool.send(Order{{{"a\n", UINT64_MAX}, {"b", 2}}, Ending::Kind::Hung});
    Pool.send(Item{"not UTF-8: \xff"});
  };
  Pool.OnMessage = [&](size_t, Message &M) { Heard.push_back(M); };
  cantFail(Pool.run());
  ASSERT_EQ(Heard.size(), 2U);
  const Order &First = std::get<Order>(Heard[0]);
  EXPECT_EQ(First.How, Ending::Kind::Hung);
  ASSERT_EQ(First.Items.size(), 2U);
  EXPECT_EQ(First.Items[0].Name, "a\n");
  EXPECT_EQ(First.Items[0].Count, UINT64_MAX);
  EXPECT_EQ(std::get<Item>(Heard[1]).Name, "not UTF-8: \uFFFD");
}

TEST(ProcessPoolTest, ADeadlyTaskCostsOnlyItself) {
  for (const unsigned Workers : {1, 3}) {
    std::vector<std::string> Results(5);
    cantFail(forEachTask<std::string>(
        {.Tasks = Results.size(), .Workers = Workers},
        [](size_t Task) -> Expected<std::string> {
          if (Task == 1)
            std::abort();
          if (Task == 3)
            return createStringError("refused");
          return std::to_string(Task);
        },
        [&](size_t Task, TaskResult<std::string> &Result) {
          Results[Task] += Result.Value.value_or(Result.Problem);
        }));
    EXPECT_THAT(Results,
                ElementsAre("0", "died of SIGABRT", "2", "refused", "4"));
  }
}

TEST(ProcessPoolTest, AnIsolatedTaskSeesNothingOfAnEarlierOne) {
  for (const bool Isolated : {false, true}) {
    int64_t Done = 0;
    int64_t Last = 0;
    cantFail(forEachTask<int64_t>(
        {.Tasks = 3, .Isolated = Isolated}, [&](size_t) { return ++Done; },
        [&](size_t, TaskResult<int64_t> &R) { Last = R.Value.value_or(0); }));
    EXPECT_EQ(Last, Isolated ? 1 : 3);
  }
}

} // namespace
