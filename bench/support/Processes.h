// Reads /proc.

#ifndef PTRFUZZ_BENCH_SUPPORT_PROCESSES_H
#define PTRFUZZ_BENCH_SUPPORT_PROCESSES_H

#include <optional>
#include <sys/types.h>
#include <vector>

namespace ptrfuzz {

struct ProcessInfo {
  pid_t Pid = 0;
  pid_t Parent = 0;
  /// It has ended, and only waits for its parent.
  bool Zombie = false;
  /// With that of the children that it has waited for.
  double CpuSeconds = 0;
  double ResidentMegabytes = 0;
};

std::optional<ProcessInfo> inspectProcess(pid_t Pid);

/// \p Root, then all that descend from it.
std::vector<ProcessInfo> processTree(pid_t Root);

} // namespace ptrfuzz

#endif
