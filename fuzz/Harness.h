// Tests one program for the fuzzer: runs the subjects, asks the oracle, saves
// what it finds, and says what happened as features.

#ifndef PTRFUZZ_FUZZ_HARNESS_H
#define PTRFUZZ_FUZZ_HARNESS_H

#include "fuzz/Deduplicator.h"
#include "fuzz/Events.h"
#include "fuzz/Profile.h"
#include "store/WorkFolder.h"

namespace ptrfuzz {

/// The longest input that libFuzzer reads whole.
inline constexpr size_t MaxProgramBytes = 1 << 18;

/// The target's exit status after an error that no restart will cure.
inline constexpr int TargetGaveUp = 2;

/// Features are told apart modulo this, as libFuzzer's counters do.
inline constexpr size_t FeatureSlots = 1 << 16;

/// Smaller budgets than `check` has: a hard program is not worth the hundreds
/// of easy ones that would fit in its time.
Settings fuzzingSettings();

/// With --all, only the subjects at which one of \p Shapes is aimed, unless
/// there are no shapes. \p Lacking gets the names of those that an `opt` does
/// not have.
llvm::Expected<std::vector<std::unique_ptr<Subject>>>
subjectsFor(const Settings &Chosen, llvm::ArrayRef<const Shape *> Shapes,
            std::vector<llvm::StringRef> *Lacking = nullptr);

/// For a campaign with --all and all shapes, adds the back ends that can be
/// run, with their references. \p Lacking gets each of the others, with the
/// reason.
void addBackEnds(const Settings &Chosen, llvm::ArrayRef<const Shape *> Shapes,
                 const ReferenceOptions &Against,
                 std::vector<std::unique_ptr<Subject>> &Subjects,
                 std::vector<std::string> *Lacking = nullptr);
bool isBackEnd(const Subject &S);

/// The shapes that make \p Subjects act, each as often as it should be drawn.
std::vector<const Shape *>
shapesForAll(llvm::ArrayRef<std::unique_ptr<Subject>> Subjects);

/// A program on its way through the fuzzer.
struct TestCase {
  enum class Mode : uint8_t {
    /// The subjects run, but the oracle does not.
    Features,
    Judge,
    /// As by `check`, but for the options that the user has changed.
    Thorough,
  };

  ProgramStarted Origin;
  /// One for each function. None if it is no valid IR.
  std::vector<Program> Slices;
  /// Those that it suits.
  std::vector<Subject *> Subjects;
  Mode How = Mode::Judge;
  /// If it is a Variant: the step that made it, and its site.
  std::optional<Step> MadeBy;
  const llvm::Instruction *Site = nullptr;
  /// Whether it is judged even if the reference gives the same answer.
  bool Sampled = true;

  /// A fresh program has no text until this prints it.
  std::string text() const;
};

struct TestResult {
  /// Those of the subjects.
  std::vector<uint64_t> Features;
  /// Whether any of them was new.
  bool Novel = false;
  /// Those of the verdicts and findings, which only judging it gives.
  std::vector<uint64_t> OfVerdicts;
};

class Harness {
public:
  using Listener = std::function<void(const Event &)>;

  Harness(const Settings &Chosen,
          llvm::ArrayRef<std::unique_ptr<Subject>> Subjects, References Others,
          KnownBugs Known, WorkFolder &Work, Listener Send);

  /// Parses or generates the program.
  TestCase load(ProgramStarted Origin, llvm::LLVMContext &Context);

  /// The same for a program that is at hand.
  TestCase load(std::unique_ptr<llvm::Module> M, Subject &S);

  /// Runs the subjects that like batches. If a case hangs one, it is put first.
  /// The subjects have then not answered on all.
  Batch askAhead(std::vector<TestCase> &Cases, bool &Hung);

  /// Fails if a finding cannot be saved, or a tool has broken down.
  llvm::Expected<TestResult> test(const TestCase &Case,
                                  const Batch &Ahead = {});

  /// Whether \p Text has come here lately. From now on, it has.
  bool isRepeat(llvm::StringRef Text);

  /// Fails if a subject's or the reference's tool no longer answers.
  llvm::Error checkTools() {
    return ptrfuzz::checkTools(Subjects, TheEngine.Others);
  }

  Deduplicator Bugs;
  Profile Time;
  /// Whether findings are reduced here, to tell which bug they are.
  bool Reduces = true;
  /// A byte for each of the FeatureSlots, which is set once it has been seen.
  /// Workers may share them.
  llvm::MutableArrayRef<uint8_t> KnownFeatures;
  /// If set, it sees each answer, and says whether that is worth judging.
  /// Batches then go to the references too.
  std::function<bool(const TestCase &, const Evaluation &)> Screen;
  /// If set, it hears what comes next, and for which subject.
  std::function<void(Activity)> OnActivity;
  /// If set, it gets what would have been saved and reduced.
  std::function<void(WorkFolder::Shelf, const Record &, llvm::StringRef)>
      Divert;

private:
  size_t indexOf(const Subject &S) const;
  void adapt(TestCase &Case);
  void enter(Phase P, const Subject &S);
  Priority prioritize(const TestCase &Case, const Evaluation &E,
                      TestResult &Result);
  llvm::Error report(const Program &P, const Evaluation &E, TestResult &Result);
  llvm::Error saveFinding(const Record &R, const Failure &F,
                          const std::string &Text, const Evaluation &Judged);
  llvm::Error saveDisagreement(Record R, const Judgement &J,
                               const std::string &Text);

  const Settings Chosen;
  llvm::ArrayRef<std::unique_ptr<Subject>> Subjects;
  /// By subject: the shapes that are aimed at it.
  std::vector<std::vector<const Shape *>> Aims;
  Engine TheEngine;
  WorkFolder &Work;
  Listener Send;
  std::vector<uint8_t> OwnFeatures = std::vector<uint8_t>(FeatureSlots);
  Dropped Announced;
  /// The oracle's work until the present answer.
  double CostBefore = 0;
  /// Hashes of texts, in a table that forgets rather than grows.
  std::vector<uint64_t> Seen = std::vector<uint64_t>(1 << 18);
};

} // namespace ptrfuzz

#endif
