// Tells which failures of a subject are old. A failure is old only if another
// build, the reference, breaks the same claim on the same witness.
//
// For markers, the same claim is one of the same kind about the same accesses.
// For a pass, it is the same result, byte of memory or argument of a call. The
// oracle gives one finding for each cause, so an old one may stand in the way
// of a new one. Unless the two builds give the very same answer, the program is
// therefore judged again, with all that the reference shares left out.

#ifndef PTRFUZZ_ENGINE_REFERENCE_H
#define PTRFUZZ_ENGINE_REFERENCE_H

#include "subject/Subject.h"

namespace ptrfuzz {

/// Which build is the reference.
struct ReferenceOptions {
  /// An `opt`.
  std::string Baseline;
  /// Whether, without one, a build that is not stock is held against the stock
  /// LLVM that ptrfuzz links.
  bool Stock = false;

  /// The name of the reference for \p Under. Empty if it has none.
  std::string nameFor(const SubjectOptions &Under) const;
};

class Reference {
public:
  /// \p Under names one subject. The result is null if that has no reference,
  /// or if the reference lacks it. Fails if the baseline cannot be run.
  static llvm::Expected<std::unique_ptr<Reference>>
  create(const SubjectOptions &Under, const ReferenceOptions &Options);

  /// As Subject::adapt(), so that both builds see one program.
  Dropped adapt(llvm::Module &M) const { return Twin->adapt(M); }

  Subject &twin() const { return *Twin; }

  llvm::Error checkTool() { return Twin->checkTool(); }

  /// The findings that the reference does not share, among \p Found and what
  /// those hide. \p TheAnswer is the subject's answer on \p F. The search for
  /// hidden ones follows the options of \p O. Fails if the reference has broken
  /// down.
  llvm::Expected<std::vector<Finding>>
  newFindings(Oracle &O, Source &F, const Answer &TheAnswer,
              llvm::ArrayRef<Finding> Found);

  /// Whether the reference dies on \p F as \p TheAnswer did, or writes invalid
  /// IR too.
  llvm::Expected<bool> sharesCrash(const llvm::Function &F,
                                   const Answer &TheAnswer);

private:
  std::unique_ptr<Subject> Twin;
};

} // namespace ptrfuzz

#endif
