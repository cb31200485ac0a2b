// Makes a campaign one of many tasks on a shared work folder.
//
// The campaign runs in a folder on its own machine. This class stands between
// it and its listener. It copies a finding to the shared folder before the
// listener hears of it, and now and then trades corpus entries with a few other
// tasks. What one task asks of the shared folder does not grow with their
// number, but for one listing of their names.

#ifndef PTRFUZZ_FUZZ_CLUSTER_SYNC_H
#define PTRFUZZ_FUZZ_CLUSTER_SYNC_H

#include "fuzz/campaign/Campaign.h"
#include "store/SharedFolder.h"
#include "support/Random.h"

#include <deque>
#include <set>

namespace ptrfuzz {

struct SyncOptions {
  /// What the task's name starts with.
  std::string Label;
  /// The most seconds between two exchanges. The least is half of it.
  unsigned Interval = 120;
};

class Sync : public CampaignListener {
public:
  /// In one exchange, from as many peers at most.
  static constexpr unsigned BatchesPulled = 4;
  /// A batch takes no more programs once it has this many bytes.
  static constexpr size_t FullBatchBytes = 512 << 10;
  /// Past this many programs from peers, the oldest leave the local corpus.
  static constexpr size_t GuestsKept = 4096;

  /// The campaign is to run in \p Local, which is a new folder.
  Sync(const std::string &SharedRoot, const std::string &Local,
       const SyncOptions &Options, unsigned Jobs, uint64_t Seed,
       CampaignListener &Next);

  /// Registers the task, and fills the local corpus.
  llvm::Error join();
  /// Publishes what is left, and returns what ended the campaign, if anything
  /// here did.
  llvm::Error leave(const Stats &Total);

  const std::string &name() const { return State.Name; }

  bool onProgress(const Stats &SoFar) override;
  void onFinding(const FindingKind &Kind, const std::string &Example) override;
  void onBug(const FindingKind &Kind, const std::string &Bug, bool Known,
             const std::string &Example) override;
  void onNewFinding(const FindingKind &Kind,
                    const std::string &Example) override;
  void onInternalError(llvm::StringRef Problem,
                       const std::string &Example) override;

private:
  void schedule(double Now);
  llvm::Error push(const Stats &SoFar);
  llvm::Error pull();
  std::optional<std::string> nextBatch(const TaskState &Peer);
  llvm::Error host(const std::string &Program);
  llvm::Error take(const std::string &Program);
  std::string publish(const std::string &Example, WorkFolder::Shelf Where,
                      llvm::StringRef Prefix, unsigned Places);
  std::string publish(const std::string &Example, WorkFolder::Shelf Where);
  void fail(llvm::Error E);

  SharedFolder Shared;
  WorkFolder Local;
  std::string Label;
  CampaignListener &Next;
  Random Rng;
  TaskState State;
  double Due = 0;
  /// The first thing that went wrong.
  std::string Problem;

  /// The names of the corpus entries that the shared folder has.
  std::set<std::string> Traded;
  /// Those of them that came from peers, the oldest first.
  std::deque<std::string> Guests;
  std::set<std::pair<std::string, uint64_t>> BatchesRead;
  /// The shared folder's seeds that this task is to judge.
  std::vector<std::string> Seeds;
  /// For a prefix of shared folders, how many are known to be taken.
  std::map<std::string, unsigned> Taken;
  /// For such a prefix and a local example, the shared one that stands for it.
  std::map<std::pair<std::string, std::string>, std::string> Published;
};

} // namespace ptrfuzz

#endif
