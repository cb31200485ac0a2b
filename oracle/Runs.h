// The concrete runs of one experiment.

#ifndef PTRFUZZ_ORACLE_RUNS_H
#define PTRFUZZ_ORACLE_RUNS_H

#include "oracle/Source.h"
#include "oracle/search/Explorer.h"

namespace ptrfuzz {

class Runs {
public:
  Runs(Source &Original, exec::Experiment &E, const OracleOptions &Options,
       llvm::ArrayRef<Witness> Given);

  void continueTo(unsigned Count);

  /// Looks for inputs that reach more of the code, unless it has done so
  /// before. Then it varies those \p Count times.
  void explore(unsigned Count);

  /// Makes \p Count more runs, in which pointers may lie outside their objects.
  void tryOutside(unsigned Count);

  /// How many of the experiment's targets have run, and how many there are.
  std::pair<unsigned, unsigned> coverage();

  std::string describe() const;

  unsigned Conclusive = 0;
  /// The inputs of the first few of those, unless the options are frugal.
  std::vector<Witness> Examples;
  /// Of the runs, and of those that broke the claim: the least iterations that
  /// the longest loop made.
  std::optional<uint64_t> Shortest;
  uint64_t ShortestBroken = UINT64_MAX;
  /// Why a run told nothing. It names a construct, if any run has met one that
  /// is not modelled.
  std::string Reason = "--inputs is 0";

private:
  void runLast(const Witness *Input);
  void count(const exec::Outcome &Run);
  void noteReason(const std::string &Why);

  OracleOptions Usual;
  const exec::Bytecode &Code;
  exec::Search Inputs;
  std::optional<exec::Explorer> Further;
  exec::Experiment &E;
  std::optional<exec::Blocks> Targets;
  llvm::SmallVector<const Witness *> Suggested;
  /// If the options are frugal, all runs share --max-steps.
  uint64_t LastStep;
  unsigned Tried = 0;
  /// The runs that did not come from the search.
  unsigned Others = 0;
  unsigned Broken = 0;
};

} // namespace ptrfuzz

#endif
