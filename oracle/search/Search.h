// Makes inputs that are likely to break a claim and unlikely to hit UB.
//
// Random pointers never collide. So the search starts with objects far apart,
// looks at what the run did, and varies an input that went well: it moves a
// pointer until two accesses meet at an edge, lets a call write what the
// program reads or never return, or changes a value that the program used.
//
// If a pass has versioned a loop, most inputs take the old version. The search
// then gives each way through the output's checks an equal share, draws trip
// counts from the output's constants, and tries to get an overlap past the
// checks with values that make them wrap.

#ifndef PTRFUZZ_ORACLE_SEARCH_SEARCH_H
#define PTRFUZZ_ORACLE_SEARCH_SEARCH_H

#include "oracle/exec/Experiment.h"
#include "oracle/search/Plan.h"
#include "support/Random.h"

#include <map>

namespace ptrfuzz::exec {

/// One try of a search.
struct Trial {
  Plan Draft;
  DryRun Seen;
  /// How many pointers have been aimed at another's accesses.
  unsigned Collisions = 0;
  std::unique_ptr<SourceRun> Run;
};

/// The trials on one program, by a hash of all that led to each. Searches that
/// share it do what each would do alone, but no trial is run twice.
using TrialCache = llvm::DenseMap<uint64_t, std::unique_ptr<Trial>>;

class Search {
public:
  Search(const Bytecode &P, const OracleOptions &Options,
         TrialCache *Shared = nullptr);

  /// The next input, unless this try had UB. Then reason() says which.
  const Witness *next();

  /// For Experiment::runShared() on that input.
  std::unique_ptr<SourceRun> &sourceRun() { return Last->Run; }
  /// Says that the last input ran well, and is worth varying. \p Path tells the
  /// ways through a versioned output apart.
  void keepLast(uint64_t Path = 0);
  /// Makes \p Found, which has come from elsewhere, the last input.
  void adopt(Trial &Found);
  /// Says that \p Output, a pass's, has several versions of a loop.
  void aimAt(const Bytecode &Output);
  /// Says that a pass has raised an alignment. Some pointers then get less.
  void aimAtAlignments();
  /// Whether the long runs have used up --max-steps between them.
  bool exhausted() const { return LongSteps >= Options.MaxSteps; }
  const std::string &reason() const { return Last->Seen.Reason; }
  bool ranOutOfSteps() const { return Last->Seen.OutOfSteps; }
  /// Whether the next inputs get objects that hold only what is accessed.
  bool Tight = false;

  /// The steps that the last input may take.
  uint64_t stepLimit() const { return StepLimit; }

private:
  struct Meeting {
    const DryRun::Step *Mover;
    const DryRun::Step *Target;
  };

  Plan fresh();
  void vary(Trial &Child);
  Witness::Datum pickValue(llvm::Type *T);
  Witness::Datum pickArgument(const llvm::Argument &A, llvm::Type *Leaf);
  bool isWild(const llvm::APInt &Value) const;
  void noteWildArguments();
  llvm::APInt pickInteger(unsigned Width);
  llvm::APInt pickTripCount(unsigned Width);
  const Trial &pickParent();
  std::optional<Meeting> pickMeeting(const DryRun &Seen);
  bool collide(Trial &Child, const DryRun &Seen);
  bool straddle(Trial &Child, const DryRun &Seen);
  bool disturbCall(Plan &Draft, const DryRun &Seen);
  bool haltEarly(Plan &Draft, const DryRun &Seen);
  bool changeMemory(Plan &Draft, const DryRun &Seen);
  bool changeArgument(Plan &Draft);
  bool stretchArgument(Plan &Draft);
  bool equate(Plan &Draft);
  bool stretchTie(Plan &Draft);

  const Bytecode &P;
  const OracleOptions &Options;
  Random Rng;
  const uint64_t ShortRun;
  uint64_t BriefRun;
  /// The steps that every run may take. It rises while no run ends.
  uint64_t Patience;
  uint64_t StepLimit = 0;
  /// The runs that were given more than that, and did not end.
  unsigned Runaways = 0;
  /// The steps that runs have taken beyond ShortRun.
  uint64_t LongSteps = 0;
  unsigned Tries = 0;
  /// For each argument: the runs that ended and those that did not, while it
  /// was a number that would make a long loop.
  std::vector<std::pair<unsigned, unsigned>> WildRuns;
  /// The integers that the program mentions.
  std::vector<llvm::APInt> Mentioned;
  bool ComparesPointers = false;
  bool Versioned = false;
  bool Misaligns = false;
  /// The numbers that may be a versioned output's iterations in one step.
  std::vector<uint64_t> Widths = {4};
  /// Those that a check may compare a distance with.
  std::vector<uint64_t> Gaps = {0};
  std::vector<const Trial *> Kept;
  /// Indices into Kept, by path and by whether a pointer was aimed.
  std::map<std::pair<uint64_t, bool>, std::vector<size_t>> Paths;
  TrialCache OwnTrials;
  TrialCache &Trials;
  uint64_t History;
  Trial *Last = nullptr;
  llvm::SmallPtrSet<const llvm::CallBase *, 4> Halted;
  /// How often two input pointers have been made to meet at two instructions.
  llvm::DenseMap<std::tuple<unsigned, unsigned, const llvm::Instruction *,
                            const llvm::Instruction *>,
                 unsigned>
      Met;
};

} // namespace ptrfuzz::exec

#endif
