// A clock that counts work instead of time, and so reads the same in every run.

#ifndef PTRFUZZ_ORACLE_METER_H
#define PTRFUZZ_ORACLE_METER_H

#include <cstdint>

namespace ptrfuzz {

/// What this process has done so far. Only differences mean something.
struct Meter {
  uint64_t Runs = 0;
  uint64_t Steps = 0;
  /// Z3's resource units, or their equivalent.
  uint64_t SolverUnits = 0;
};

inline Meter &meter() {
  static Meter Reading;
  return Reading;
}

} // namespace ptrfuzz

#endif
