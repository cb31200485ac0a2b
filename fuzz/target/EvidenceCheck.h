// Gives the target the exit status 2 if it has fuzzed by itself, found nothing,
// and not really tested a subject.
//
// With -fork or -jobs, libFuzzer starts the target again for each short job. So
// all its processes add their counts to one journal, and the first concludes.

#ifndef PTRFUZZ_FUZZ_TARGET_EVIDENCECHECK_H
#define PTRFUZZ_FUZZ_TARGET_EVIDENCECHECK_H

#include "fuzz/VerdictCounter.h"
#include "support/Journal.h"

namespace ptrfuzz {

class EvidenceCheck {
public:
  /// \p Inherited is the journal of the first process, or -1 if this is that.
  static llvm::Expected<std::unique_ptr<EvidenceCheck>>
  create(llvm::ArrayRef<std::unique_ptr<Subject>> Subjects, int Inherited);

  void hear(const Event &Message);

  int journal() const { return Shared->descriptor(); }

  /// For when the process is about to end well. Fails if all were in vain.
  llvm::Error draw();

private:
  explicit EvidenceCheck(llvm::ArrayRef<std::unique_ptr<Subject>> Subjects)
      : Answers(Subjects, [this](auto Change) { Change(Counted); }) {}

  Stats Counted;
  VerdictCounter Answers;
  std::unique_ptr<Journal> Shared;
  bool First = false;
};

} // namespace ptrfuzz

#endif
