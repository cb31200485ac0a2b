// What the target does differently as a worker of a campaign.
//
// libFuzzer would write corpus entries in place, and read them in the order of
// the folder and by the clock. So it is given no folder. Entries reach it as if
// they were mutations, and new ones are published from here. Its time for each
// entry grows with their number, and generated ones are seldom changed. So of
// those it gets a sample, which differs from one worker to the next.
//
// The journal has these notes:
//   entry, features   an entry's features, so that only one worker runs the
//                     subjects on it. With none, the entry is to be left alone.
//                     `by` is the job that made it, and `generated` says that
//                     it has a shape
//   looked            what a Recognizer has learnt

#ifndef PTRFUZZ_FUZZ_STINT_H
#define PTRFUZZ_FUZZ_STINT_H

#include "fuzz/Harness.h"
#include "fuzz/Journal.h"
#include "fuzz/Mutator.h"
#include "fuzz/Pool.h"
#include "llvm/ADT/StringSet.h"

#include <deque>

namespace ptrfuzz {

/// What a campaign tells a worker, beside the user's options.
struct StintOptions {
  int JournalFile = -1;
  unsigned Job = 0;
  /// After this many, the worker exits.
  uint64_t Programs = 0;
  std::vector<Outlay> Past;
  unsigned Guide = 0;

  bool given() const { return JournalFile >= 0; }
  std::vector<Flag> flags();
  std::vector<std::string> arguments() const;
};

class Stint {
public:
  /// Gives \p Tester and \p Generator a schedule.
  Stint(const StintOptions &Options, WorkFolder &Work, Harness &Tester,
        Mutator &Generator);

  bool isOver() const { return Tester.programsJudged() >= Programs; }

  /// A corpus entry that libFuzzer has yet to see. Empty if there is none.
  std::string nextEntry();

  /// The features of \p Text, which joins the corpus if it deserves to.
  llvm::Expected<std::vector<uint64_t>> test(const std::string &Text);

private:
  struct Note {
    std::vector<uint32_t> Features;
    bool Ours = false;
    bool Generated = false;
  };

  void readJournal();
  void findEntries();
  void loadBatch();
  llvm::Expected<std::vector<uint64_t>> replay(const std::string &Text);
  std::vector<uint64_t> adopt(Pool::Entry Entry);
  llvm::Error note(llvm::StringRef Name, const std::string &Text, bool Ours);

  unsigned Job;
  uint64_t Programs;
  WorkFolder &Work;
  Harness &Tester;
  Journal Shared;
  Schedule Plan;
  Pool Kept;
  /// Of the entries that are still to be replayed.
  llvm::StringMap<Note> Notes;
  /// The entries that have been made or found here.
  llvm::StringSet<> Met;
  /// Names, then texts, then the one text that libFuzzer has.
  std::deque<std::string> Waiting;
  std::deque<std::string> Loaded;
  std::string Offered;
  uint64_t NextSearch = 0;
};

} // namespace ptrfuzz

#endif
