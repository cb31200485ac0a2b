// Someone's `opt` binary.

#ifndef PTRFUZZ_SUBJECT_OPT_OPTTOOL_H
#define PTRFUZZ_SUBJECT_OPT_OPTTOOL_H

#include "subject/Subject.h"
#include "support/Run.h"

namespace ptrfuzz {

/// An `opt` has said that it lacks a pass or a flag, and has not died.
class Refusal : public llvm::ErrorInfo<Refusal, llvm::StringError> {
public:
  using ErrorInfo::ErrorInfo;
  static char ID;
};

class OptTool {
public:
  /// Fails unless Options.Opt is an `opt` of a supported release that takes the
  /// plugins of \p Options. A process asks that of each `opt` once.
  static llvm::Expected<OptTool> find(const SubjectOptions &Options);

  /// Fails with opt's own complaint if it cannot run these arguments.
  llvm::Error check(llvm::ArrayRef<std::string> Arguments) const;
  /// Runs it on a module's text. Its messages call that file InputName.
  llvm::Expected<RunResult> run(llvm::StringRef Module,
                                llvm::ArrayRef<std::string> Arguments,
                                Limits Allowed) const;

  static constexpr llvm::StringLiteral InputName = "programs.ll";
  unsigned Release = 0;
  /// What a trivial program may take: ten times as long as the first did, and
  /// at least a few seconds.
  Limits Trivial;

private:
  static llvm::Expected<OptTool> probe(const SubjectOptions &Options);

  std::string Name;
  /// The path, and the arguments of every run.
  std::vector<std::string> Command;
};

/// The answer of one of LLVM's tools that did not end well.
Answer failureOf(const Ending &End);

/// The subject that \p Options, which name just one, select in their `opt`.
llvm::Expected<std::unique_ptr<Subject>>
createOptSubject(const SubjectOptions &Options, std::string Name);

} // namespace ptrfuzz

#endif
