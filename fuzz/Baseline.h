// Tells what a build under review shares with the build that it came from.

#ifndef PTRFUZZ_FUZZ_BASELINE_H
#define PTRFUZZ_FUZZ_BASELINE_H

#include "store/Settings.h"

namespace ptrfuzz {

class Baseline {
public:
  /// The subjects of \p Chosen, in Chosen.Baseline. Null if there is none.
  static llvm::Expected<std::unique_ptr<Baseline>>
  create(const Settings &Chosen);

  void adapt(llvm::Module &M) const;
  /// Whether the baseline fails on \p Program too, as \p Under did in \p
  /// Failure. Any wrong answer matches a wrong answer, and any crash a crash.
  bool shares(const Subject &Under, const llvm::Function &Program,
              const Judgement &Failure);

private:
  std::vector<std::unique_ptr<Subject>> Subjects;
  OracleOptions Judging;
  Oracle Judge;
};

} // namespace ptrfuzz

#endif
