// What one run has found, and when.

#ifndef PTRFUZZ_BENCH_SUPPORT_DISCOVERIES_H
#define PTRFUZZ_BENCH_SUPPORT_DISCOVERIES_H

#include "fuzz/campaign/Campaign.h"
#include "store/Versioned.h"
#include "support/Files.h"

namespace ptrfuzz {

struct Discoveries : CampaignListener {
  /// For each signature, the seconds until its first finding.
  std::map<std::string, double> Found;
  uint64_t Programs = 0;
  double Elapsed = 0;
  Stats Total;

  llvm::Error watch(CampaignOptions Run) {
    auto Subjects = createFuzzingSubjects(Run.Chosen.subjects());
    if (!Subjects)
      return Subjects.takeError();
    if (llvm::Error E = findTarget().moveInto(Run.TargetPath))
      return E;
    return runCampaign(Run, *Subjects, *this, Total);
  }

  bool onProgress(const Stats &SoFar) override {
    Elapsed = SoFar.Seconds;
    Programs = SoFar.Programs;
    return true;
  }
  void onBug(const FindingKind &, const std::string &Bug, bool,
             const std::string &) override {
    Found.try_emplace(Bug, Elapsed);
  }
  void onInternalError(llvm::StringRef Problem,
                       const std::string &Path) override {
    llvm::errs() << Problem << ": " << Path << '\n';
  }

  /// Writes WORK.json.
  llvm::Error saveBeside(const std::string &Work) const {
    llvm::json::Object Times;
    for (const auto &[Bug, Seconds] : Found)
      Times[Bug] = Seconds;
    return replaceFile(Work + ".json", printVersioned(llvm::json::Object{
                                           {"found", std::move(Times)},
                                           {"programs", Programs}}));
  }
};

inline bool fromJSON(const llvm::json::Value &V, Discoveries &B,
                     llvm::json::Path P) {
  llvm::json::ObjectMapper O(V, P);
  return O && O.map("found", B.Found) && O.map("programs", B.Programs);
}

} // namespace ptrfuzz

#endif
