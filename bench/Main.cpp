#include "bench/Bench.h"
#include "fuzz/Mutator.h"

using namespace llvm;
using namespace ptrfuzz;

namespace {

struct Benchmark {
  StringRef Name;
  Error (*Run)(const BenchOptions &);
};

} // namespace

// Those that fork come before anything that starts Z3's threads.
static constexpr std::array Benchmarks = {
    Benchmark{"opt", benchOpt},
    Benchmark{"svf", benchSvf},
    Benchmark{"hunt", benchHunt},
    Benchmark{"soak", benchSoak},
    Benchmark{"kills", benchKills},
    Benchmark{"jobs", benchJobs},
    Benchmark{"native", benchNative},
    Benchmark{"signatures", benchSignatures},
    Benchmark{"reach", benchReach},
    Benchmark{"scaling", benchScaling},
    Benchmark{"project", benchProject},
    Benchmark{"checksums", benchChecksums},
    Benchmark{"csmith", benchCsmith},
    Benchmark{"verdicts", benchVerdicts},
    Benchmark{"proofs", benchProofs},
};

static Error run(ArrayRef<std::string> Arguments) {
  BenchOptions Options;
  bool Help = false;
  std::vector<Flag> Flags = {
      Flag::toggle("help", Help, "print this"),
      Flag::number("count", Options.Count, "programs in a row of a table", 1),
      Flag::number("whole", Options.WholePrograms, "checksums to compare", 1),
      Flag::duration("time", Options.Seconds, "length of the campaign"),
      Flag::text("work", "DIR", Options.Work, "keep campaigns here"),
      Flag::number("repeats", Options.Repeats,
                   "runs of `hunt`, with seeds in a row", 1),
      Flag::text("against", "PTRFUZZ", Options.Against,
                 "another ptrfuzz for `hunt`"),
      Flag::number("jobs", Options.Jobs, "in `hunt`, `soak` and `project`", 1),
      Flag::list("variant", "NAME", Options.Variants,
                 "only these rows of `hunt`"),
      allFlag(Options.Chosen.Subjects.All),
      Flag::number("seed", Options.Seed, "of all random choices")};
  append_range(Flags, Options.Chosen.subjectFlags());
  append_range(Flags, Options.Chosen.oracleFlags());
  Expected<std::vector<std::string>> Names = parseFlags(Flags, Arguments);
  if (!Names)
    return Names.takeError();
  if (Help) {
    outs() << "usage: ptrfuzz-bench [options]";
    for (const Benchmark &B : Benchmarks)
      outs() << " [" << B.Name << "]";
    outs() << "\n\n";
    printFlags(outs(), Flags);
    return Error::success();
  }
  for (const std::string &Name : *Names)
    if (none_of(Benchmarks, [&](const Benchmark &B) { return B.Name == Name; }))
      return createStringError("unknown benchmark '" + Name + "'");

  if (Error E = createFuzzingSubjects(Options.Chosen.subjects())
                    .moveInto(Options.Subjects))
    return E;
  for (const Benchmark &B : Benchmarks)
    if (Names->empty() || is_contained(*Names, B.Name))
      if (Error E = B.Run(Options))
        return E;
  return Error::success();
}

int main(int Argc, char **Argv) {
  ExitOnError("ptrfuzz-bench: ",
              2)(run(std::vector<std::string>(Argv + 1, Argv + Argc)));
}
