// Runs the fuzzer in worker processes, and keeps them running.
//
// The workers save what the oracle finds. This process counts it, and deals
// with what they cannot: when one dies, it saves the program that was at hand,
// and starts another. It never starts Z3, so it can always fork.

#ifndef PTRFUZZ_FUZZ_CAMPAIGN_CAMPAIGN_H
#define PTRFUZZ_FUZZ_CAMPAIGN_CAMPAIGN_H

#include "fuzz/Harness.h"

namespace ptrfuzz {

struct CampaignOptions {
  Settings Chosen = fuzzingSettings();
  /// Empty for those that suit the subjects.
  std::vector<const Shape *> Shapes;
  /// Whether fresh programs come from Csmith, besides any Shapes.
  bool Csmith = false;
  std::string Work = WorkFolder::DefaultPath;
  KnownBugOptions Known;
  std::string TargetPath;
  /// For these two, 0 means no limit.
  unsigned Seconds = 0;
  uint64_t Programs = 0;
  unsigned Jobs = 1;
  uint64_t Seed = 0;
  /// Whether the workers reduce findings, to tell which bug they are.
  bool Reduces = true;
};

struct CampaignListener {
  virtual ~CampaignListener() = default;

  /// Called many times a second. Returning false ends the campaign.
  virtual bool onProgress(const Stats &SoFar) = 0;
  /// Called for every finding, with the folder of an example of its kind. There
  /// is none for a finding that passes for known without being reduced.
  virtual void onFinding(const FindingKind &, const std::string &) {}
  /// A finding of that kind has been reduced to this bug.
  virtual void onBug(const FindingKind &, const std::string & /*Bug*/,
                     bool /*Known*/, const std::string & /*Example*/) {}
  /// A finding of that kind is new, and has not been reduced.
  virtual void onNewFinding(const FindingKind &,
                            const std::string & /*Example*/) {}
  /// The subject and its reference differ on that program.
  virtual void onDifference(const Subject &, const std::string & /*Program*/) {}
  /// A bug in ptrfuzz, with the folder of an example if there is one.
  virtual void onInternalError(llvm::StringRef, const std::string &) {}
};

/// ptrfuzz-target, which lies beside the running program.
llvm::Expected<std::string> findTarget();

/// \p Subjects are those of Options.Chosen. \p Total is what this run counted,
/// even if it failed, and its gaps() then have the reason. It has been added to
/// the work folder's stats.json.
llvm::Error runCampaign(const CampaignOptions &Options,
                        llvm::ArrayRef<std::unique_ptr<Subject>> Subjects,
                        CampaignListener &Listener, Stats &Total);

} // namespace ptrfuzz

#endif
