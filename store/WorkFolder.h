// Knows every path of a work folder. docs/fuzzing.md describes the formats.
//
// Whatever this class writes is made in tmp/ and then renamed, so many
// processes can share a folder. Names follow from content, so two folders merge
// by copying. No finding is ever deleted.

#ifndef PTRFUZZ_STORE_WORKFOLDER_H
#define PTRFUZZ_STORE_WORKFOLDER_H

#include "store/Bug.h"
#include "store/Heartbeat.h"
#include "store/KnownBugs.h"
#include "llvm/Support/Error.h"

namespace ptrfuzz {

class WorkFolder {
public:
  static constexpr const char *DefaultPath = "ptrfuzz-work";
  /// Past this many examples of a kind, only much smaller ones are kept.
  static constexpr unsigned ExamplesKept = 3;
  /// The same for all the kinds of one subject and cause.
  static constexpr unsigned ExamplesOfCause = 48;
  /// Of campaigns that no longer run.
  static constexpr unsigned HeartbeatsKept = 16;

  enum class Shelf : uint8_t {
    /// Bugs in the subject.
    Findings,
    /// Bugs in ptrfuzz: the oracle disagreed with itself, crashed or hung.
    Internal,
  };

  /// Touches nothing: folders are made when they are needed.
  explicit WorkFolder(std::string Root) : Root(std::move(Root)) {}

  /// Makes the folders. Fails if a newer ptrfuzz has written here.
  llvm::Error create() const;

  /// Whether it has been used as a work folder.
  bool exists() const;

  std::string corpusPath() const;
  std::string shelfPath(Shelf Where) const;
  /// For files that need not outlive a campaign.
  std::string scratchPath() const;
  /// \p Example is the folder of one finding.
  static std::string programPath(llvm::StringRef Example);

  /// Adds \p Program to the corpus, and leaves a note that it is yet to be
  /// judged.
  llvm::Error addSeed(llvm::StringRef Program) const;
  /// Removes that note. Of all the processes that ask, one gets true.
  bool takeSeed(llvm::StringRef Program) const;
  /// The names of the entries that have such a note.
  std::vector<std::string> listSeeds() const;
  bool awaitsJudgement(llvm::StringRef Program) const;
  bool inCorpus(llvm::StringRef Program) const;
  size_t corpusSize() const;

  /// Adds a program that has been judged.
  llvm::Error addEntry(llvm::StringRef Program) const;
  /// The names of the corpus's files, sorted.
  std::vector<std::string> listEntries() const;
  /// Empty for one that has gone, or is no text.
  std::string readEntry(llvm::StringRef Name) const;
  void removeEntry(llvm::StringRef Name) const;

  /// Saves an example, unless its kind has enough. Returns its folder, or
  /// else that of the smallest example.
  llvm::Expected<std::string> save(Shelf Where, const Record &R,
                                   llvm::StringRef Program);
  /// Saves it however many there are, and returns its folder.
  llvm::Expected<std::string> keep(Shelf Where, const Record &R,
                                   llvm::StringRef Program) const;
  /// Saves it unless each of \p Bugs, given by the text of its signature, has
  /// an example that was saved so. Returns the folder of an example.
  llvm::Expected<std::string> keepFirst(llvm::ArrayRef<std::string> Bugs,
                                        const Record &R,
                                        llvm::StringRef Program) const;
  static llvm::Expected<Record> load(llvm::StringRef Example);
  /// Takes the folder of a finding or of a bug.
  static llvm::Expected<Reproducer> loadReproducer(llvm::StringRef Folder);

  /// Copies the findings that only \p Other has, and returns their number. A
  /// damaged one goes to \p OnBadInput.
  llvm::Expected<uint64_t>
  copyFindings(const WorkFolder &Other,
               llvm::function_ref<void(llvm::Error)> OnBadInput) const;

  /// The folders of the findings, sorted.
  std::vector<std::string> listFindings() const;

  /// What triage made of the finding with this ID, if it has been there.
  llvm::Expected<std::optional<Examination>>
  loadExamination(llvm::StringRef Id) const;
  llvm::Error saveExamination(llvm::StringRef Id, const Examination &E) const;

  /// The bugs that triage has written. A damaged one goes to \p OnBadInput.
  std::vector<Bug>
  loadBugs(llvm::function_ref<void(llvm::Error)> OnBadInput) const;
  /// Replaces the bug of the same signature.
  llvm::Error saveBug(const Bug &B) const;
  /// Triage makes it again from the findings, which stay.
  void removeBug(const Bug &B) const;
  std::string bugPath(const Bug &B) const;

  /// The options by which findings were last told to be old, so that the next
  /// command can tell them in the same way.
  struct LastOptions {
    KnownBugOptions OfCampaign;
    /// Of a campaign or a triage.
    KnownBugOptions Latest;
  };
  /// The defaults, if none were saved.
  llvm::Expected<LastOptions> loadOptions() const;
  llvm::Error saveOptions(LastOptions Last) const;

  /// All zero in a new folder.
  llvm::Expected<Stats> loadStats() const;
  /// Adds to the totals, which other campaigns may be adding to as well.
  llvm::Error addToStats(const Stats &More) const;

  llvm::Error saveHeartbeat(const Heartbeat &H) const;
  /// The oldest first. A damaged one goes to \p OnBadInput.
  std::vector<Heartbeat>
  loadHeartbeats(llvm::function_ref<void(llvm::Error)> OnBadInput) const;

  /// Removes the drafts of writers that were killed, and old heartbeats.
  void sweep() const;

private:
  struct Examples {
    unsigned Count = 0;
    std::string Smallest;
    uint64_t SmallestSize = UINT64_MAX;

    void add(const std::string &Folder, uint64_t Size);
    bool wants(uint64_t Size, unsigned Enough) const;
  };

  /// The names that have this many hashes after \p Prefix.
  static Examples findExamples(llvm::StringRef Prefix, unsigned Hashes);
  llvm::Error publish(const std::string &Path, llvm::StringRef Content) const;
  /// The same, unless the file has that content.
  llvm::Error update(const std::string &Path, llvm::StringRef Content) const;
  std::string statsPath() const;
  std::string optionsPath() const;
  std::string heartbeatPath(const Heartbeat &H) const;
  std::string seedNotePath(llvm::StringRef Program) const;

  std::string Root;
  /// By the path that the folders of a kind or a cause start with.
  std::map<std::string, Examples> Known;
};

} // namespace ptrfuzz

#endif
