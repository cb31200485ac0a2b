// Shows a campaign to its user: progress, new findings, and the summary.

#ifndef PTRFUZZ_CLI_VIEWS_CAMPAIGNVIEW_H
#define PTRFUZZ_CLI_VIEWS_CAMPAIGNVIEW_H

#include "fuzz/campaign/Campaign.h"
#include "triage/Outcome.h"

#include <set>

namespace ptrfuzz {

/// Progress goes to standard error, and everything else to standard output.
class CampaignView : public CampaignListener {
public:
  /// From now on, Ctrl-C and SIGTERM end the campaign instead of the process.
  CampaignView(const WorkFolder &Work, std::string Invocation);

  bool onProgress(const Stats &SoFar) override;
  void onFinding(const FindingKind &Kind, const std::string &Example) override;
  void onInternalError(llvm::StringRef Problem,
                       const std::string &Example) override;

  void onBug(const FindingKind &Kind, const std::string &Bug, bool Known,
             const std::string &Example) override;

  void onNewFinding(const FindingKind &Kind,
                    const std::string &Example) override;

  /// \p Problems are why the run is no evidence. \p Reference is the name of
  /// the build that old failures were shown in.
  Outcome printSummary(const Stats &Total, llvm::ArrayRef<std::string> Problems,
                       llvm::StringRef Reference);

private:
  void clearProgress();
  void printNew() const;
  void printOld(const Stats &Total, llvm::StringRef Reference) const;
  void printCommand(const std::set<std::string> &Folders, bool WithPath) const;

  const WorkFolder &Work;
  std::string Invocation;
  bool OnTerminal;
  bool ProgressShown = false;
  double LastProgress = 0;
  std::set<FindingKind> Announced;
  std::set<std::string> AnnouncedBugs;
  /// Examples by signature, and by subject and cause for findings that were not
  /// reduced.
  std::map<std::string, std::set<std::string>> NewBugs, NewFindings;
  /// The subjects and causes of the findings that NewBugs come from.
  std::set<std::string> Explained;
  std::set<std::string> InternalExamples;
  /// By subject and cause.
  std::map<FindingKind, std::set<std::string>> Examples;
};

} // namespace ptrfuzz

#endif
