// What a campaign counts.

#ifndef PTRFUZZ_STORE_STATS_H
#define PTRFUZZ_STORE_STATS_H

#include "oracle/Verdict.h"

#include <map>
#include <set>

namespace ptrfuzz {

/// A cheap way to tell findings apart. One bug may have many kinds.
struct FindingKind {
  std::string Subject;
  std::string Cause;
  std::string Traits;

  auto operator<=>(const FindingKind &) const = default;
};

/// By the verdict's name.
using VerdictCounts = std::map<std::string, uint64_t>;

/// Such as "2 unsound, 40 proved", the worst first.
std::string describe(const VerdictCounts &Counts);

/// What a subject's verdicts say of how well it was tested.
struct Evidence {
  explicit Evidence(const VerdictCounts &Counts);

  uint64_t Programs = 0;
  /// Those on which it made a claim or a change, or failed.
  uint64_t Acted = 0;
  /// Of those, the ones that are not `unknown` or `unsupported`.
  uint64_t Judged = 0;
  /// Of those, the ones that are not merely `tested`.
  uint64_t Decided = 0;
};

/// By subject: why a run is no evidence that it is right.
using Gaps = std::map<std::string, std::string>;

/// A line for each reason, with the subjects that have it.
std::vector<std::string> describe(const Gaps &All);

/// The totals at one time.
struct Milestone {
  double Seconds = 0;
  uint64_t Programs = 0;
  uint64_t Findings = 0;
};

struct Stats {
  static constexpr size_t MaxMilestones = 128;

  /// Those that got a verdict.
  uint64_t Programs = 0;
  /// Those that went through a subject, and were not worth the oracle's time.
  uint64_t Screened = 0;
  double Seconds = 0;
  /// By subject: the programs that its reference has answered too, and those of
  /// them on which the answers differ.
  std::map<std::string, uint64_t> Compared, Differing;
  /// By subject.
  std::map<std::string, VerdictCounts> Verdicts;
  /// Every finding, kept or not.
  std::map<FindingKind, uint64_t> Findings;
  /// Of the findings that were reduced: the count of each bug's signature.
  std::map<std::string, uint64_t> NewBugs;
  std::map<std::string, uint64_t> KnownBugs;
  /// Failures that the reference has too, which are no findings.
  uint64_t InBaseline = 0;
  /// The gaps that Verdicts do not show. When it is added to others, an empty
  /// reason takes an earlier one back.
  Gaps Untested;
  /// What was dropped from programs so that an older `opt` could read them.
  std::set<std::string> Dropped;
  /// These two are bugs in ptrfuzz.
  uint64_t Disagreements = 0;
  uint64_t InternalErrors = 0;
  /// The oldest first, spread evenly over the time.
  std::vector<Milestone> History;
  /// The value of Seconds at each kind's first finding, where it is known.
  std::map<FindingKind, double> FirstSeen;

  void addFinding(const FindingKind &Kind);
  /// Adds \p Other as what came next, and makes the sum a milestone.
  void add(const Stats &Other);
  uint64_t findingCount() const;
  /// Untested, and the subjects of which no answer was judged.
  Gaps gaps() const;
};

llvm::json::Object toJSON(const FindingKind &S);
bool fromJSON(const llvm::json::Value &V, FindingKind &S, llvm::json::Path P);

llvm::json::Object toJSON(const Stats &S);
bool fromJSON(const llvm::json::Value &V, Stats &S, llvm::json::Path P);

} // namespace ptrfuzz

#endif
