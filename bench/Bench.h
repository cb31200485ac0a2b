// Each benchmark prints one Markdown table. docs/benchmarks.md has the method.

#ifndef PTRFUZZ_BENCH_BENCH_H
#define PTRFUZZ_BENCH_BENCH_H

#include "fuzz/Harness.h"

#include <chrono>

namespace ptrfuzz {

struct BenchOptions {
  Settings Chosen = fuzzingSettings();
  std::vector<std::unique_ptr<Subject>> Subjects;
  unsigned Count = 1000;
  unsigned WholePrograms = 300;
  unsigned Seconds = 30;
  uint64_t Seed = 1;
  /// Where `soak`, `kills` and `hunt` leave their campaigns.
  std::string Work;
  /// Another `ptrfuzz` for `hunt`, such as the last release.
  std::string Against;
  // These are for `hunt`.
  unsigned Repeats = 3;
  unsigned Jobs = 1;
  std::vector<std::string> Variants;
};

/// How often each subject acts on the programs that are generated for it.
llvm::Error benchReach(const BenchOptions &Options);

/// How well the oracle decides what the generator makes.
llvm::Error benchVerdicts(const BenchOptions &Options);

/// How many generated loops it proves for every trip count.
llvm::Error benchProofs(const BenchOptions &Options);

/// The time and memory of `ptrfuzz check` on a large project, and on a tenth.
llvm::Error benchProject(const BenchOptions &Options);

/// A campaign through --opt, beside one in process.
llvm::Error benchOpt(const BenchOptions &Options);

/// The rate of SVF on batches, beside one run of it for each program.
llvm::Error benchSvf(const BenchOptions &Options);

/// The time and memory of `ptrfuzz check`, as its input grows.
llvm::Error benchScaling(const BenchOptions &Options);

/// Whether the interpreter gives whole Csmith programs their native checksum.
llvm::Error benchChecksums(const BenchOptions &Options);

/// How often a program that is cut from Csmith's makes laa act.
llvm::Error benchCsmith(const BenchOptions &Options);

/// Which known cases are confirmed natively, as written and when reduced.
llvm::Error benchNative(const BenchOptions &Options);

/// Whether a known case keeps its signature when it is padded.
llvm::Error benchSignatures(const BenchOptions &Options);

/// The memory and the rate of a long campaign on all subjects.
llvm::Error benchSoak(const BenchOptions &Options);

/// What a campaign leaves behind when its processes are killed at random.
llvm::Error benchKills(const BenchOptions &Options);

/// The rate of two jobs, beside that of one.
llvm::Error benchJobs(const BenchOptions &Options);

/// How soon campaigns find which bugs, beside baselines.
llvm::Error benchHunt(const BenchOptions &Options);

class Stopwatch {
public:
  double seconds() const {
    return std::chrono::duration<double>(Clock::now() - Start).count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point Start = Clock::now();
};

} // namespace ptrfuzz

#endif
