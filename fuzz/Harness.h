// Tests one program for the fuzzer: runs the subjects, asks the oracle, saves
// what it finds, and says what happened as features.

#ifndef PTRFUZZ_FUZZ_HARNESS_H
#define PTRFUZZ_FUZZ_HARNESS_H

#include "fuzz/Batch.h"
#include "fuzz/Recognizer.h"
#include "fuzz/References.h"
#include "fuzz/Schedule.h"
#include "fuzz/Timesheet.h"
#include "fuzz/Trial.h"
#include "store/WorkFolder.h"
#include "subject/Catalog.h"
#include "subject/coverage/Watched.h"
#include "llvm/ADT/BitVector.h"

namespace ptrfuzz {

/// The longest input that libFuzzer reads whole.
inline constexpr size_t MaxProgramBytes = 1 << 18;

/// The target's exit status after an error that no restart will cure.
inline constexpr int TargetGaveUp = 2;

/// What guides a campaign. The other two are for bench/ to compare.
enum class Feedback : uint8_t {
  Features,
  /// And the blocks of LLVM's code that few programs run.
  Coverage,
  None,
};

/// Smaller budgets than `check` has: a hard program is not worth the hundreds
/// of easy ones that would fit in its time.
Settings fuzzingSettings();

/// The shapes that make \p Subjects act, each as often as it should be drawn.
std::vector<const Shape *>
shapesForAll(llvm::ArrayRef<std::unique_ptr<Subject>> Subjects);

class Harness {
public:
  /// Hears of each step, as a message for Campaign. Beside the phase:
  ///   program, judged   a program is begun, or with no text is done
  ///   subject, function a subject starts, given by its index
  ///   verdict, of       the oracle has answered on a subject
  ///   unreadable        with that, why its tool's answer was lost
  ///   finding, path     a kind, and where an example of it is
  ///   listed            with that, whether a list of known bugs may have it
  ///   new, known        the bugs that the last finding reduces to, and a path
  ///   in_baseline       the reference has that failure too
  ///   dropped           the name of something that an older `opt` is not given
  ///   overdue, of       whether a subject's tool may be hanging, and which
  ///   disagreement      the oracle's own, with a path too
  ///   outlays           what a program that is done has cost and yielded
  ///   time              with that, the Timesheet
  using Listener = std::function<void(llvm::json::Object)>;

  /// Subjects' features are remembered modulo this.
  static constexpr unsigned FeatureSpace = 1 << 20;

  Harness(const Settings &Chosen,
          std::vector<std::unique_ptr<Subject>> Subjects, References Others,
          KnownBugs Known, WorkFolder &Work, Listener Tell);

  /// Runs the subjects that like batches on what test() is about to be given.
  /// If one of them hangs a subject, \p Texts keeps only that.
  void prepare(std::vector<std::string> &Texts);
  /// The same for corpus entries, which come in between.
  void prepareEntries(llvm::ArrayRef<std::string> Texts);

  /// Returns the features of \p Text, which are none if it was tested lately.
  /// Unless \p Judge, the subjects run but the oracle does not. Fails if a
  /// finding cannot be saved, or a tool has broken down. If \p Scheduled, Plan
  /// may spare it a subject.
  llvm::Expected<std::vector<uint64_t>>
  test(const std::string &Text, bool Judge, bool Scheduled = false);
  /// The same for a program that the user has chosen. The first few are judged
  /// as thoroughly as by `check`, but for the options that the user has
  /// changed.
  llvm::Expected<std::vector<uint64_t>> testSeed(const std::string &Text);

  /// Those of the last test()'s features that need no oracle.
  llvm::ArrayRef<uint64_t> subjectFeatures() const { return SubjectFeatures; }
  /// Takes \p Text as tested.
  void remember(llvm::StringRef Text);
  void rememberFeatures(llvm::ArrayRef<uint64_t> Features);

  /// Fails if a subject's or the reference's tool no longer answers.
  llvm::Error checkTools() { return ptrfuzz::checkTools(Subjects, Others); }

  uint64_t programsJudged() const { return Judged; }
  Recognizer &recognizer() { return Bugs; }

  /// The arms for a list in which a shape may repeat, with their fixed parts.
  std::map<Arm, double> armsFor(llvm::ArrayRef<const Shape *> Shapes) const;
  /// If set, it hears of every outlay.
  Schedule *Plan = nullptr;
  /// If set, no program has a feature.
  bool Blind = false;
  std::optional<RareBlocks> Blocks;
  Timesheet Time;

  /// If set, it gets what would have been saved and reduced.
  std::function<void(WorkFolder::Shelf, const Record &, llvm::StringRef)>
      Divert;

private:
  bool wasSeen(llvm::StringRef Text) const;
  /// Null if it is no valid IR.
  std::unique_ptr<llvm::Module> parse(const std::string &Text,
                                      llvm::LLVMContext &Context);
  bool suits(const llvm::Module &M, const Subject &S) const;
  /// Whether Plan gives this program to the subject at \p Index.
  bool isDue(const llvm::Module &M, llvm::StringRef Text, size_t Index) const;
  std::unique_ptr<Batch> batchOf(llvm::ArrayRef<std::string> Texts,
                                 bool Scheduled);
  const llvm::Function *runUntilHang(Batch &Programs);
  Arm armOf(const llvm::Module &M, const Subject &S) const;
  unsigned noteFeatures(const Subject &S, const Answer &Said);
  void setEffort(const llvm::Module &M, const Subject &S);
  /// Takes out of \p J what the reference shares. Returns whether that is all.
  llvm::Expected<bool> isOld(const Subject &S, const Exchange &Now,
                             Judgement &J);
  llvm::Error judgeOne(size_t Index, const Exchange &Now,
                       const llvm::Function &F,
                       std::vector<uint64_t> &Features);
  llvm::Error saveFinding(const Record &R, const std::string &Text);
  llvm::Error keepUndecided(const Judgement &J, const Record &R,
                            const std::string &Text);
  llvm::Error save(const Judgement &J, Record R, const std::string &Text);

  Settings Chosen;
  std::vector<std::unique_ptr<Subject>> Subjects;
  References Others;
  Recognizer Bugs;
  WorkFolder &Work;
  Listener Tell;
  Oracle TheOracle;
  std::unique_ptr<Batch> Ahead;
  std::unique_ptr<Batch> Entries;
  llvm::BitVector KnownFeatures{FeatureSpace};
  std::vector<uint64_t> SubjectFeatures;
  /// For the program at hand: the verdicts on the outputs that had no failure.
  std::map<uint64_t, Verdict> Passed;
  /// Of the subject and the program at hand.
  double Yield = 0;
  uint64_t Judged = 0;
  uint64_t Seeds = 0;
  Dropped Announced;
  /// Hashes of programs, in a table that forgets rather than grows.
  std::vector<uint64_t> Seen;
};

} // namespace ptrfuzz

#endif
