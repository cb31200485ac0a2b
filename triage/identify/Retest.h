// Asks whether another build of LLVM has a bug that has been found.

#ifndef PTRFUZZ_TRIAGE_IDENTIFY_RETEST_H
#define PTRFUZZ_TRIAGE_IDENTIFY_RETEST_H

#include "store/Record.h"

namespace ptrfuzz {

struct Retest {
  /// On the whole program. A finding in it may be of another bug.
  Judgement Judged;
  /// Whether it goes wrong with the same symptom.
  bool Same = false;
  /// Whether the bug is known not to show: the witness ran to its end and broke
  /// nothing, or nothing can break. For a crash, the subject gave an answer.
  bool Absent = false;
};

/// Judges \p Program with the subject of \p What in \p Opt: on the witness, and
/// then as \p Judging says. A build that lacks a pass, flag or plugin gives
/// `unsupported`. Fails if \p What or \p Program is damaged.
llvm::Expected<Retest> retest(const Record &What, const std::string &Program,
                              const std::string &Opt,
                              const OracleOptions &Judging);

} // namespace ptrfuzz

#endif
