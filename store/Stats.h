// What a campaign counts.

#ifndef PTRFUZZ_STORE_STATS_H
#define PTRFUZZ_STORE_STATS_H

#include "oracle/Verdict.h"

#include <map>

namespace ptrfuzz {

/// A cheap way to tell findings apart. One bug may have many signatures.
struct Signature {
  std::string Subject;
  std::string Cause;
  std::string Traits;

  auto operator<=>(const Signature &) const = default;
};

/// By the verdict's name.
using VerdictCounts = std::map<std::string, uint64_t>;

/// Such as "2 unsound, 40 proved", the worst first.
std::string describe(const VerdictCounts &Counts);

/// The totals at one time.
struct Milestone {
  double Seconds = 0;
  uint64_t Programs = 0;
  uint64_t Findings = 0;
};

struct Stats {
  static constexpr size_t MaxMilestones = 128;

  uint64_t Programs = 0;
  double Seconds = 0;
  /// By subject.
  std::map<std::string, VerdictCounts> Verdicts;
  /// Every finding, kept or not.
  std::map<Signature, uint64_t> Findings;
  /// Of the findings that were reduced: the count of each bug's signature.
  std::map<std::string, uint64_t> NewBugs;
  std::map<std::string, uint64_t> KnownBugs;
  /// Failures that the baseline has too, which are no findings.
  uint64_t InBaseline = 0;
  /// These two are bugs in ptrfuzz.
  uint64_t Disagreements = 0;
  uint64_t InternalErrors = 0;
  /// The oldest first, spread evenly over the time.
  std::vector<Milestone> History;
  /// The value of Seconds at each signature's first finding, where it is known.
  std::map<Signature, double> FirstSeen;

  void addFinding(const Signature &Kind);
  /// Adds \p Other as what came next, and makes the sum a milestone.
  void add(const Stats &Other);
  uint64_t findingCount() const;
};

llvm::json::Object toJSON(const Signature &S);
bool fromJSON(const llvm::json::Value &V, Signature &S, llvm::json::Path P);

llvm::json::Object toJSON(const Stats &S);
bool fromJSON(const llvm::json::Value &V, Stats &S, llvm::json::Path P);

} // namespace ptrfuzz

#endif
