// Where a worker's time goes. Unlike an Outlay it steers nothing.

#ifndef PTRFUZZ_FUZZ_TIMESHEET_H
#define PTRFUZZ_FUZZ_TIMESHEET_H

#include "llvm/Support/JSON.h"

#include <chrono>

namespace ptrfuzz {

class Timesheet {
public:
  enum Activity : uint8_t {
    Generator,
    Parser,
    Subjects,
    Interpreter,
    Solver,
    Reducer,
    /// libFuzzer, the corpus and messages.
    Other,
  };
  static constexpr std::array<llvm::StringLiteral, Other + 1> Names = {
      "generator", "parser",  "subjects", "interpreter",
      "solver",    "reducer", "other"};

  /// Books the time since the last call to \p What.
  void book(Activity What) {
    const Clock::time_point Now = Clock::now();
    Seconds[What] +=
        std::chrono::duration<double>(Now - std::exchange(Last, Now)).count();
  }
  void rebook(Activity From, Activity To, double Amount) {
    Seconds[From] -= Amount;
    Seconds[To] += Amount;
  }

  /// The microseconds of each activity since the last call.
  llvm::json::Array take() {
    llvm::json::Array Amounts;
    for (double &Each : Seconds)
      Amounts.push_back(std::llround(std::exchange(Each, 0) * 1e6));
    return Amounts;
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point Last = Clock::now();
  std::array<double, Names.size()> Seconds{};
};

} // namespace ptrfuzz

#endif
