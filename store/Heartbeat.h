// What a campaign says of itself, every few seconds, in a file of its own.

#ifndef PTRFUZZ_STORE_HEARTBEAT_H
#define PTRFUZZ_STORE_HEARTBEAT_H

#include "llvm/Support/JSON.h"

#include <map>

namespace ptrfuzz {

struct Heartbeat {
  enum class State : uint8_t {
    Running,
    Ended,
    /// It has not said that it ended, but is gone or silent.
    Lost,
  };
  /// The silence after which a campaign counts as lost.
  static constexpr int64_t PatienceSeconds = 120;

  /// For this process, starting now.
  static Heartbeat begin();
  /// Seconds since 1970, as in Started and Updated.
  static int64_t now();

  State state() const;
  /// Unique among campaigns, and safe as a file name.
  std::string id() const;

  std::string Host;
  int64_t Pid = 0;
  int64_t Started = 0;
  int64_t Updated = 0;
  bool Ended = false;
  int64_t Jobs = 0;
  uint64_t Seed = 0;
  uint64_t Programs = 0;
  /// Programs a second, over about the last minute.
  double Rate = 0;
  /// Of the recent work. Each map sums to 1, or is empty.
  std::map<std::string, double> ShapeShares;
  std::map<std::string, double> SubjectShares;
  /// The seconds of all jobs, by what they were doing.
  std::map<std::string, double> TimeSpent;
};

llvm::StringRef nameOf(Heartbeat::State S);
llvm::json::Object toJSON(const Heartbeat &H);
bool fromJSON(const llvm::json::Value &V, Heartbeat &H, llvm::json::Path P);

} // namespace ptrfuzz

#endif
