// Checks a file as a whole, for the tests that other tools run on each of their
// candidates.

#ifndef PTRFUZZ_ENGINE_FILES_CHECKSUMMARY_H
#define PTRFUZZ_ENGINE_FILES_CHECKSUMMARY_H

#include "engine/files/Checker.h"

namespace ptrfuzz {

/// A verdict on one function. An unsound one has a row for each cause.
struct CheckRow {
  std::string Function;
  std::string Subject;
  std::string Result;
  std::string Detail;
  /// Empty unless it is `unsound` or `crash`.
  std::string Cause;
  bool UsesUndef = false;
  /// If `opt` leaves claims out: the verdict on those that it prints.
  std::string ResultOfRest;

  /// Such as "@f: gvn: unsound (new-ub)".
  std::string text() const;

  auto fields() {
    return std::tie(Function, Subject, Result, Detail, Cause, UsesUndef,
                    ResultOfRest);
  }
};

struct CheckSummary {
  std::vector<CheckRow> Rows;
  /// Why the file, or a part of it, cannot be read.
  std::string BadInput;
  /// Why there are no rows: how the work was cut short.
  std::string Unfinished;

  auto fields() { return std::tie(Rows, BadInput); }
};

/// Takes at most \p Seconds in all, unless that is 0. Fails if the subjects
/// cannot be made.
llvm::Expected<CheckSummary> summarizeCheck(const CheckRequest &Request,
                                            unsigned Seconds);

} // namespace ptrfuzz

#endif
