// The one way from a program to its verdicts. Every command and the reducer
// take it: each subject answers, the oracle judges the answer, and a failure is
// held against the subject's reference.

#ifndef PTRFUZZ_ENGINE_ENGINE_H
#define PTRFUZZ_ENGINE_ENGINE_H

#include "engine/Batch.h"
#include "engine/References.h"
#include "engine/Settings.h"
#include "engine/SolverAccount.h"

namespace ptrfuzz {

/// One way in which a subject goes wrong on a program.
struct Failure {
  /// That of the finding, or how the subject died.
  std::string Cause;
  /// Unless the subject died or wrote invalid IR.
  std::optional<Finding> Found;
  std::string Detail;
  /// Where it died, or what is invalid.
  std::vector<std::string> Place;
};

/// How much of the oracle's work an answer gets.
enum class Priority : uint8_t {
  /// It is not judged.
  None,
  /// A quarter of the inputs, and no Z3.
  Glance,
  Usual,
};

/// What became of one entry point under one subject.
struct Evaluation {
  const llvm::Function *Entry;
  Subject *Under;
  SharedAnswer TheAnswer;
  Priority Effort = Priority::Usual;
  /// If claims were left out, it is `tested` at best. Its findings are those
  /// that the reference does not share.
  Judgement Judged;
  /// The verdict on the claims that were not left out.
  Verdict OfWritten = Verdict::NoClaim;
  /// Whether the markers or the pair make no sense. Judged.Detail says why.
  bool Malformed = false;
  /// Whether it failed, but only as the reference does.
  bool Old = false;
  /// How the subject's or the reference's tool has broken down, if it has.
  std::string Breakdown;

  /// Those that are not shown to be old.
  std::vector<Failure> failures() const;
};

class Engine {
public:
  explicit Engine(Settings Chosen, References Others = {})
      : Chosen(std::move(Chosen)), Others(std::move(Others)) {}

  /// Drops from \p M what a subject or a reference does not know, so that they
  /// all see one program.
  Dropped adapt(llvm::Module &M, llvm::ArrayRef<Subject *> Subjects) const;

  /// By entry point, and then by subject. \p P has been through adapt(). The
  /// subjects share each entry point's bytecode, inputs and source runs.
  std::vector<Evaluation> evaluate(const Program &P,
                                   llvm::ArrayRef<Subject *> Subjects,
                                   const Batch &Ahead = {});

  /// The same for one of each, whose answer may be known.
  Evaluation evaluate(const llvm::Function &Entry, Subject &S,
                      SharedAnswer Known = nullptr);

  /// All the rest may be changed between programs.
  Settings Chosen;
  References Others;
  /// Inputs that are tried before the oracle's own.
  std::vector<Witness> Suggested;
  /// Whether a linked subject first runs in a worker, and so may die.
  bool Isolated = false;
  /// Whether a wrong answer that was given in company is asked for again. If
  /// not, whoever makes a finding of it must do so.
  bool AsksAgainAlone = true;
  /// Engines may share one, since starting Z3 costs more than most queries.
  std::shared_ptr<Oracle> TheOracle = std::make_shared<Oracle>();

  /// Hears what comes next. A subject with a process of its own is Preparing.
  std::function<void(Phase, const Subject &)> OnPhase;
  /// Sees each answer before it is judged.
  std::function<Priority(const Evaluation &)> Prioritize;
  /// Sees each evaluation before the next subject can end the process.
  std::function<void(const Evaluation &)> OnEvaluation;

private:
  void enter(Phase P, const Subject &S) const;
  SharedAnswer ask(const llvm::Function &Entry, Subject &S) const;
  void judge(Evaluation &E, Source &Original);
  llvm::Error dropOldFailures(Evaluation &E, Source &Original);

  llvm::DenseMap<const Subject *, SolverAccount> Accounts;
};

} // namespace ptrfuzz

#endif
