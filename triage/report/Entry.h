// All that a report says about one bug, in words that every format shares.

#ifndef PTRFUZZ_TRIAGE_REPORT_ENTRY_H
#define PTRFUZZ_TRIAGE_REPORT_ENTRY_H

#include "triage/identify/Severity.h"
#include "triage/report/Reproduction.h"

namespace ptrfuzz::report {

struct Entry {
  Bug Source;
  /// The name of its folder.
  std::string Id;
  /// The analysis or the pipeline at fault.
  std::string Culprit;
  /// Whether that is SVF or an external analysis, and so no part of LLVM.
  bool IsPointsTo = false;
  /// As IR text that holds only printable characters.
  std::string Program;
  /// The reduced program, if Program has calls added that make `opt` print the
  /// wrong answer.
  std::string WithoutProbes;
  /// Unset if no stock tool shows it. Problem then says why.
  std::optional<Reproduction> Stock;
  std::string Problem;
  /// For a wrong answer: why the witness is a fair input, and its memory as
  /// SVG.
  std::string WhyDefined;
  std::string Picture;
  /// The campaign's seconds at its first finding.
  std::optional<double> FirstSeen;
  /// Files of this machine that the bug's records name.
  std::vector<std::string> Paths;

  /// Fails if the bug's program or arguments are damaged.
  static llvm::Expected<Entry> of(const Bug &B);

  const Record &record() const { return Source.Example.What; }
  /// Null for a crash.
  const Finding *violation() const;
  llvm::StringRef cause() const;
  /// Why it may be no bug at all. Empty unless the list of known bugs says so.
  llvm::StringRef dispute() const;
  /// Null unless it shows natively.
  const Confirmation *confirmation() const;
  /// The function that is wrong. Empty unless the list of known bugs names it.
  llvm::StringRef function() const;
  /// Empty unless `clang -O2` or SVF is wrong about the program in C too.
  llvm::StringRef programInC() const {
    return Stock && confirmation() ? llvm::StringRef(confirmation()->Source)
                                   : "";
  }
  bool hasScript() const { return Stock || (confirmation() && !IsPointsTo); }
  /// The reports of this very bug. Those of one that it resembles are not.
  llvm::ArrayRef<std::string> upstream() const;

  /// The rest are plain text.
  std::string title() const;
  /// Why it does not fail a run. Empty for a new bug.
  std::string excuse() const;
  /// The known bug that it is like, unless it is shown to be that one.
  const Resemblance *resembles() const;
  /// Such as "16, 19, 22".
  std::string releases() const;
  std::string howItShows() const;
  /// "yes, from C", "yes", "no" or "not tried".
  llvm::StringRef atO2() const;
  /// A sentence about the native run.
  std::string nativeResult() const;
  /// The claim, the witness and what happened, or how the subject died.
  std::string evidence() const;

  /// \p Text with each of Paths cut down to its file name.
  std::string withoutPaths(std::string Text) const;
};

/// Such as "Miscompiles at -O2".
llvm::StringRef headingOf(Severity S);
llvm::StringRef meaningOf(Severity S);

} // namespace ptrfuzz::report

#endif
