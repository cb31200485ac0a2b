// Asks how one subject goes wrong on a program.

#ifndef PTRFUZZ_TRIAGE_REDUCE_TESTRUNNER_H
#define PTRFUZZ_TRIAGE_REDUCE_TESTRUNNER_H

#include "triage/reduce/WorkItem.h"

namespace ptrfuzz::reduce {

/// Each includes those before it.
enum class Effort : uint8_t {
  /// The item's own input.
  Replay,
  /// A few others.
  Search,
  /// Z3, briefly.
  Solve,
  /// As much as the settings say.
  Full,
};

class TestRunner {
public:
  /// If \p Isolated, each program first goes to a worker, so the subject may
  /// die.
  static llvm::Expected<TestRunner> create(const Settings &Chosen,
                                           bool Isolated);

  /// The same, but blind to the failures that the reference has too.
  llvm::Expected<TestRunner> against(const ReferenceOptions &Options) const {
    return derive(Chosen.Subjects, Options);
  }

  /// The same, for another subject.
  llvm::Expected<TestRunner> with(const SubjectOptions &Subjects) const {
    return derive(Subjects, TheEngine.Others.Options);
  }

  std::vector<Failure> failuresOf(const WorkItem &S, Effort Level);

  /// The position of the first candidate with a failure that is \p Wanted, if
  /// any. It then has that failure, and its witness.
  using Filter = llvm::function_ref<bool(const WorkItem &, const Failure &)>;
  std::optional<size_t> firstFailing(llvm::MutableArrayRef<WorkItem> Candidates,
                                     Effort Level, Filter Wanted);

  /// The subject has answered on this very program before, so it will not die.
  SharedAnswer answerAgain(const WorkItem &S) {
    return std::make_shared<Answer>(Under->run(*S.Entry));
  }
  /// Gives \p S the first of \p Others that shows such a failure of \p
  /// TheAnswer, if any does.
  bool tryInputs(WorkItem &S, SharedAnswer TheAnswer,
                 llvm::ArrayRef<Witness> Others, Filter Wanted);

  /// What the passes make of \p S, on which they must not die.
  std::optional<WorkItem> rewrite(const WorkItem &S);
  void adapt(llvm::Module &M) const { TheEngine.adapt(M, Under.get()); }

  /// Fails if the tool of a subject or of a reference has broken down, in this
  /// runner or in one that was made from it. They then see no more failures.
  llvm::Error checkTools() const;

  /// How many candidates are best tried at once.
  size_t appetite() const { return Under->batchSize() > 1 ? 32 : 1; }
  const Settings &settings() const { return Chosen; }

  /// The steps of a replay, below Effort::Full.
  uint64_t MaxSteps = OracleOptions().MaxSteps;
  /// The inputs that count, below Effort::Full. A reduction must not make a
  /// witness harder to believe.
  InputModel Inputs = OracleOptions().inputs();

private:
  explicit TestRunner(const Settings &Chosen)
      : Chosen(Chosen), TheEngine(Chosen) {}

  llvm::Expected<TestRunner> derive(const SubjectOptions &Subjects,
                                    const ReferenceOptions &Against) const;
  /// The answers of a tool. Those of a linked subject are left null.
  std::vector<SharedAnswer> ask(llvm::ArrayRef<WorkItem> Items);
  /// Sets \p TheAnswer, if it is null.
  std::vector<Failure> test(const WorkItem &S, SharedAnswer &TheAnswer,
                            Effort Level);

  Settings Chosen;
  std::unique_ptr<Subject> Under;
  Engine TheEngine;
  bool HasReference = false;
  std::shared_ptr<std::string> Breakdown = std::make_shared<std::string>();
  /// The latest answers of an `opt`, by the program. Starting it is most of a
  /// reduction's cost, and each effort tries the same edits. They lie in the
  /// items' context, which must outlive the runner.
  llvm::StringMap<SharedAnswer> Heard;
};

} // namespace ptrfuzz::reduce

#endif
