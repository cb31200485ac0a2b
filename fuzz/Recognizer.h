// Tells known bugs from new ones while the fuzzer runs.
//
// That takes a reduction, which costs as much as hundreds of programs. So the
// first finding of each cheap signature gets one, and later ones as far as a
// ration allows.

#ifndef PTRFUZZ_FUZZ_RECOGNIZER_H
#define PTRFUZZ_FUZZ_RECOGNIZER_H

#include "store/KnownBugs.h"

namespace ptrfuzz {

class Recognizer {
public:
  explicit Recognizer(KnownBugs List) : List(std::move(List)) {}

  struct Outcome {
    /// Unless it was passed over.
    std::optional<Examination> Reduced;
    /// The signatures of its bugs that are not known, and of those that are.
    std::vector<std::string> New;
    std::vector<std::string> Known;
  };

  /// Whether the ration allows a look at a finding of \p Kind. It is spent.
  bool affords(const Signature &Kind);
  /// Another worker has had a look at that kind.
  void noteLook(const Signature &Kind) { Looks.try_emplace(Kind, 1); }
  /// Counts the work that earns the ration: one subject on one program.
  void earn() { ++Earned; }

  /// A finding that cannot be reduced is a new bug, named by its cause.
  Outcome look(const Record &R, const std::string &Program) const;

private:
  KnownBugs List;
  uint64_t Earned = 0;
  std::map<Signature, unsigned> Looks;
};

} // namespace ptrfuzz

#endif
