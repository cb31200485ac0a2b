// Turns the findings of a work folder into one entry for each bug.
//
// Each finding is examined, and then each bug is confirmed and placed, all in
// child processes. Every result is saved as it comes, and none is made twice.

#ifndef PTRFUZZ_TRIAGE_TRIAGE_H
#define PTRFUZZ_TRIAGE_TRIAGE_H

#include "store/KnownBugs.h"
#include "store/WorkFolder.h"

namespace ptrfuzz {

struct TriageOptions {
  unsigned Jobs = 1;
  KnownBugOptions Known;
  /// Leaves out the native runs and the other releases.
  bool Quick = false;
};

struct TriageListener {
  virtual ~TriageListener() = default;

  /// \p Step is "reducing" or "confirming".
  virtual void onProgress(llvm::StringRef Step, size_t Done, size_t Total) = 0;
  /// A finding or a bug is damaged or does not reproduce, and is left out.
  virtual void onBadInput(llvm::Error E) = 0;
  /// A folder of artifacts has things in it that are no IR.
  virtual void onLeftOut(llvm::StringRef What) = 0;
  /// A step is left out, since ptrfuzz or a tool fails on it.
  virtual void onSkipped(llvm::StringRef Folder, llvm::StringRef Why) = 0;
};

/// The bugs, the new ones first. Fails if the folder cannot be written, or is
/// of a newer format. This process must not have started Z3.
llvm::Expected<std::vector<Bug>> triage(const WorkFolder &Work,
                                        const TriageOptions &Options,
                                        TriageListener &Listener);

} // namespace ptrfuzz

#endif
