// Shows how triage is getting on, and the bugs that it ends with.

#ifndef PTRFUZZ_CLI_TRIAGEVIEW_H
#define PTRFUZZ_CLI_TRIAGEVIEW_H

#include "triage/Triage.h"

#include <chrono>

namespace ptrfuzz {

class TriageView : public TriageListener {
public:
  void onProgress(llvm::StringRef Step, size_t Done, size_t Total) override;
  void onBadInput(llvm::Error E) override;
  void onSkipped(llvm::StringRef Folder, llvm::StringRef Why) override;

  void printBugs(llvm::ArrayRef<Bug> Bugs, const WorkFolder &Work);
  void clearProgress();

  uint64_t BadInputs = 0;
  uint64_t Skipped = 0;

private:
  std::chrono::steady_clock::time_point LastProgress =
      std::chrono::steady_clock::now();
  bool ProgressShown = false;
};

} // namespace ptrfuzz

#endif
