// Where a worker's time goes. It steers nothing.

#ifndef PTRFUZZ_FUZZ_PROFILE_H
#define PTRFUZZ_FUZZ_PROFILE_H

#include "llvm/ADT/StringRef.h"

#include <chrono>
#include <utility>
#include <vector>

namespace ptrfuzz {

class Profile {
public:
  enum Activity : uint8_t {
    Generator,
    Parser,
    Subjects,
    Interpreter,
    Solver,
    Reducer,
    /// The corpus and messages.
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

  /// The seconds of each activity since the last call.
  std::vector<double> take() {
    const auto Taken = std::exchange(Seconds, {});
    return {Taken.begin(), Taken.end()};
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point Last = Clock::now();
  std::array<double, Names.size()> Seconds{};
};

} // namespace ptrfuzz

#endif
