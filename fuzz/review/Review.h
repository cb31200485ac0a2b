// Reviews a patch: campaigns on a new `opt`, with the old one for a baseline.
//
// A survey finds the subjects on which the two differ, and those get the rest
// of the time. Last, the builds change roles. What is then a regression is what
// the patch has fixed.

#ifndef PTRFUZZ_FUZZ_REVIEW_REVIEW_H
#define PTRFUZZ_FUZZ_REVIEW_REVIEW_H

#include "fuzz/campaign/Campaign.h"
#include "subject/source/ClangOptions.h"
#include "triage/Outcome.h"
#include "triage/report/Entry.h"

namespace ptrfuzz {

struct ReviewOptions {
  /// Its Subjects name only the new `opt`, and its Known only the old one.
  CampaignOptions Campaign = {.Seconds = 300};
  /// Files and folders.
  std::vector<std::string> Tests;
  /// For those that are C or C++.
  ClangOptions Clang;
};

/// The failures that one build has, and the other has not.
struct Failures {
  std::vector<report::Entry> Reduced;
  /// The subjects and causes for which there was no time.
  std::vector<std::string> Others;

  size_t size() const { return Reduced.size() + Others.size(); }
};

struct ReviewResult {
  struct Tested {
    uint64_t Compared = 0;
    uint64_t Differing = 0;
    uint64_t Judged = 0;
    /// Whether a difference has shown again on every try. Some passes follow
    /// the addresses of their objects, and so differ even from themselves.
    bool Confirmed = false;
  };

  Failures Regressions, Fixes;
  /// By the arguments that select the subject.
  std::map<std::string, Tested> Subjects;
  /// Why it is no evidence.
  std::vector<std::string> Problems;
  /// The `RUN:` lines and files that were not used.
  std::vector<std::string> LeftOut;
  double Seconds = 0;

  /// The programs on which the builds are known to differ.
  uint64_t toldApart() const;
  Outcome outcome() const {
    return outcomeOf(Regressions.size(), !Problems.empty() || !toldApart());
  }
};

/// \p OnProgress gets a line now and then, and is called often with an empty
/// one. If it returns false, the search ends as if its time had run out.
llvm::Expected<ReviewResult>
review(const ReviewOptions &Options,
       llvm::function_ref<bool(llvm::StringRef)> OnProgress);

/// The result as a comment for a pull request, in Markdown.
std::string comment(const ReviewResult &Result, const ReviewOptions &Options);

} // namespace ptrfuzz

#endif
