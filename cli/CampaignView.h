// Shows a campaign to its user: progress, new findings, and the summary.

#ifndef PTRFUZZ_CLI_CAMPAIGNVIEW_H
#define PTRFUZZ_CLI_CAMPAIGNVIEW_H

#include "fuzz/Campaign.h"

#include <set>

namespace ptrfuzz {

/// Progress goes to standard error, and everything else to standard output.
class CampaignView : public CampaignListener {
public:
  /// From now on, Ctrl-C and SIGTERM end the campaign instead of the process.
  CampaignView(const WorkFolder &Work, std::string Invocation);

  bool onProgress(const Stats &SoFar) override;
  void onFinding(const Signature &Kind, const std::string &Example) override;
  void onInternalError(llvm::StringRef Problem,
                       const std::string &Example) override;

  void onBug(const Signature &Kind, const std::string &Bug, bool Known,
             const std::string &Example) override;

  /// Whether there was a finding that is not taken for a known bug.
  bool sawNewFinding() const;
  void printSummary(const Stats &Total);

private:
  void clearProgress();

  bool isKnown(const Signature &Kind) const;
  void printCause(const std::set<std::string> &Folders) const;

  const WorkFolder &Work;
  std::string Invocation;
  bool OnTerminal;
  bool ProgressShown = false;
  double LastProgress = 0;
  std::set<Signature> Announced;
  std::set<std::string> AnnouncedBugs;
  /// For each kind that has been reduced, whether that only gave known bugs.
  std::map<Signature, bool> OnlyKnown;
  std::set<std::string> InternalExamples;
  /// By subject and cause.
  std::map<Signature, std::set<std::string>> Examples;
};

} // namespace ptrfuzz

#endif
