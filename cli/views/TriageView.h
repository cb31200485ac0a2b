// Shows how triage is getting on, and the bugs that it ends with.

#ifndef PTRFUZZ_CLI_VIEWS_TRIAGEVIEW_H
#define PTRFUZZ_CLI_VIEWS_TRIAGEVIEW_H

#include "triage/Outcome.h"
#include "triage/Triage.h"

#include <chrono>

namespace ptrfuzz {

/// Fills in what \p Given leaves open from the folder's last campaign or, if \p
/// AsLatest, from its last campaign or triage. The folder remembers the result.
llvm::Error adoptOptions(const WorkFolder &Work, KnownBugOptions &Given,
                         bool AsLatest);

class TriageView : public TriageListener {
public:
  void onProgress(llvm::StringRef Step, size_t Done, size_t Total) override;
  void onBadInput(llvm::Error E) override;
  void onLeftOut(llvm::StringRef What) override;
  void onSkipped(llvm::StringRef Folder, llvm::StringRef Why) override;

  void printBugs(llvm::ArrayRef<Bug> Bugs, const WorkFolder &Work);
  void clearProgress();

  /// Each is said once, although triage and the report read the same files.
  std::vector<std::string> BadInputs;
  uint64_t Skipped = 0;

private:
  std::chrono::steady_clock::time_point LastProgress =
      std::chrono::steady_clock::now();
  bool ProgressShown = false;
};

} // namespace ptrfuzz

#endif
