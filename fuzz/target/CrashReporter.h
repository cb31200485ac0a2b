// Decides whether an input ends the target when it runs by itself: it does if a
// finding reduces to a bug that is not known.
//
// Each reduction runs in a new process. So it is the same when the artifact is
// replayed, and its time, memory and crashes are not the input's.

#ifndef PTRFUZZ_FUZZ_TARGET_CRASHREPORTER_H
#define PTRFUZZ_FUZZ_TARGET_CRASHREPORTER_H

#include "fuzz/Deduplicator.h"
#include "store/WorkFolder.h"

namespace ptrfuzz {

/// The whole command line of the process that reduces, which is this program.
inline constexpr llvm::StringLiteral ReduceFlag = "--reduce-finding";

/// What that process does: it reads a finding from \p Path, and prints what it
/// reduces to.
llvm::Error reduceFinding(const std::string &Path);

class CrashReporter {
public:
  /// Unless \p Budgeted, every finding is reduced.
  CrashReporter(WorkFolder &Work, Deduplicator &Bugs, bool Budgeted)
      : Work(Work), Bugs(Bugs), Budgeted(Budgeted) {}

  /// Comes before each input.
  void beginInput();
  void note(WorkFolder::Shelf Where, const Record &R, llvm::StringRef Program);
  /// Aborts if what was noted shows a new bug.
  void finishInput();

  /// From now on, only the bug that \p Test notes is a reason to abort. It runs
  /// in a child, since it may crash. Returns the reduced program, if any.
  std::string aimAt(llvm::function_ref<void()> Test);

private:
  struct Alarm {
    std::string Signature;
    Reproducer Found;
    Examination Examined;
    /// The smallest program on which the same subject fails.
    std::string Smallest;
  };

  /// The first bug among the findings that is not known.
  std::optional<Alarm> firstNew();
  [[noreturn]] void raise(const Alarm &A);

  WorkFolder &Work;
  Deduplicator &Bugs;
  bool Budgeted;
  std::vector<Reproducer> Noted;
  /// Empty if what is being minimized is no finding, but a crash or a hang.
  std::optional<std::string> Wanted;
  std::set<std::string> Mentioned;
};

} // namespace ptrfuzz

#endif
