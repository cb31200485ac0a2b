// Asks how one subject goes wrong on a program.

#ifndef PTRFUZZ_TRIAGE_REDUCE_PROBE_H
#define PTRFUZZ_TRIAGE_REDUCE_PROBE_H

#include "store/Settings.h"
#include "subject/Reference.h"
#include "triage/reduce/Specimen.h"

namespace ptrfuzz::reduce {

/// Each includes those before it.
enum class Effort : uint8_t {
  /// The specimen's own input.
  Replay,
  /// A few others.
  Search,
  /// Z3, briefly.
  Solve,
  /// As much as the settings say.
  Full,
};

class Probe {
public:
  /// If \p Apart, each program goes to a new process, so the subject may die.
  /// This process must then not have started Z3.
  static llvm::Expected<Probe> create(const Settings &Chosen, Oracle &Judge,
                                      bool Apart);
  /// The same, but blind to the failures that the reference has too.
  llvm::Expected<Probe> against(const ReferenceOptions &Options) const;

  /// The same, for another subject.
  llvm::Expected<Probe> with(const SubjectOptions &Subjects) const;

  std::vector<Failure> failuresOf(const Specimen &S, Effort Level);

  /// The position of the first candidate with a failure that is \p Wanted, if
  /// any. It then has that failure, and its witness.
  using Filter = llvm::function_ref<bool(const Specimen &, const Failure &)>;
  std::optional<size_t> firstFailing(llvm::MutableArrayRef<Specimen> Candidates,
                                     Effort Level, Filter Wanted);

  /// The subject has answered on this very program before, so it will not die.
  Answer answerAgain(const Specimen &S) { return Under->run(*S.Program); }
  /// Gives \p S the first of \p Others that shows such a failure of \p Said, if
  /// any does.
  bool tryInputs(Specimen &S, const Answer &Said,
                 llvm::ArrayRef<Witness> Others, Filter Wanted);

  /// What the passes make of \p S, on which they must not die.
  std::optional<Specimen> rewrite(const Specimen &S);
  void adapt(llvm::Module &M) const;

  /// Fails if the tool of a subject or of a reference has broken down, in this
  /// probe or in one that was made from it. They then see no more failures.
  llvm::Error checkTools() const;

  /// Whether its subject has made a claim or a change so far.
  bool Acted = false;

  /// How many candidates are best tried at once.
  size_t appetite() const { return Under->batchSize() > 1 ? 32 : 1; }
  const Settings &settings() const { return Chosen; }

  /// The steps of a replay, below Effort::Full.
  uint64_t MaxSteps = OracleOptions().MaxSteps;
  /// The inputs that count, below Effort::Full. A reduction must not make a
  /// witness harder to believe.
  InputModel Inputs = OracleOptions().inputs();

private:
  Probe(Settings Chosen, std::unique_ptr<Subject> Under, Oracle &Judge,
        bool Apart)
      : Chosen(std::move(Chosen)), Under(std::move(Under)), Judge(&Judge),
        Apart(Apart) {}

  using Answers = std::vector<std::shared_ptr<const Answer>>;
  Answers ask(llvm::ArrayRef<Specimen> Programs);
  std::vector<Failure> judgeAnswer(const Specimen &S, const Answer &Said,
                                   Effort Level);
  /// Unless the reference shares it, the failure of a subject that has died.
  std::vector<Failure> judgeCrash(const Specimen &S, const Answer &Said);
  void noteBreakdown(llvm::Error E);
  std::vector<Failure> failuresApart(const Specimen &S, Effort Level);

  Settings Chosen;
  std::unique_ptr<Subject> Under;
  Oracle *Judge;
  bool Apart;
  ReferenceOptions Against;
  std::unique_ptr<Reference> Other;
  std::shared_ptr<std::string> Breakdown = std::make_shared<std::string>();
  /// The latest answers of an `opt`, by the program. Starting it is most of a
  /// reduction's cost, and each effort tries the same edits. They lie in the
  /// specimens' context, which must outlive the probe.
  llvm::StringMap<std::shared_ptr<const Answer>> Heard;
};

} // namespace ptrfuzz::reduce

#endif
