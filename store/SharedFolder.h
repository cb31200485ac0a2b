// What a work folder holds besides, when many machines share it.
// docs/cluster.md describes the formats and counts the operations.
//
// Nothing here takes a lock, and no file has two writers that disagree. A task
// writes only to a folder of its own, but for findings, where a rename decides
// who came first.

#ifndef PTRFUZZ_STORE_SHAREDFOLDER_H
#define PTRFUZZ_STORE_SHAREDFOLDER_H

#include "store/WorkFolder.h"

namespace ptrfuzz {

/// What one campaign on a shared folder last said of itself.
struct TaskState {
  std::string Name;
  /// In seconds since 1970, by the task's clock.
  int64_t Updated = 0;
  /// The most seconds between two updates.
  uint64_t Interval = 0;
  uint64_t Jobs = 0;
  bool Ended = false;
  /// They are numbered from 0.
  uint64_t Batches = 0;
  Stats Counted;

  /// Whether it has been silent for so long that it must have been killed.
  bool isLost() const;
};

/// The whole of corpus/, in one file.
struct PackedCorpus {
  std::vector<std::string> Judged;
  std::vector<std::string> Unjudged;
  /// When corpus/ had last changed.
  int64_t Stamp = 0;
};

class SharedFolder {
public:
  /// Touches nothing.
  explicit SharedFolder(const std::string &Root) : Work(Root), Root(Root) {}

  /// Makes a task's folder, and returns its name, which starts with \p Label.
  llvm::Expected<std::string> addTask(llvm::StringRef Label) const;
  /// The names, sorted.
  std::vector<std::string> listTasks() const;
  llvm::Error saveTask(const TaskState &Task) const;
  /// Nothing if its statistics have been merged, or are yet to be written.
  llvm::Expected<std::optional<TaskState>> loadTask(llvm::StringRef Name) const;
  /// Adds the statistics of \p Tasks to the folder's, and retires their files.
  llvm::Error mergeStats(llvm::ArrayRef<TaskState> Tasks) const;
  /// Does nothing while its folder has statistics or batches.
  void removeTaskIfEmpty(llvm::StringRef Name) const;

  std::string batchPath(llvm::StringRef Task, uint64_t Number) const;
  /// The paths, the newest first.
  std::vector<std::string> listBatches(llvm::StringRef Task) const;
  llvm::Error saveBatch(llvm::StringRef Task, uint64_t Number,
                        llvm::ArrayRef<std::string> Programs) const;
  static llvm::Expected<std::vector<std::string>>
  loadBatch(const std::string &Path);

  llvm::Expected<PackedCorpus> packCorpus() const;
  /// Packs it first if corpus/ has changed.
  llvm::Expected<PackedCorpus> loadCorpus() const;

  /// Copies the folder \p Example of a finding to \p Place, unless another has
  /// been put there. Returns whether it did.
  llvm::Expected<bool> offerFinding(llvm::StringRef Task,
                                    llvm::StringRef Example,
                                    const std::string &Place) const;

  WorkFolder Work;

private:
  std::string taskPath(llvm::StringRef Name) const;
  std::string statePath(llvm::StringRef Name) const;
  std::string packPath() const;
  int64_t corpusStamp() const;

  std::string Root;
};

} // namespace ptrfuzz

#endif
