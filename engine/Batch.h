// Answers that are known before a program is evaluated: those of a subject that
// wants many programs at once, those that stand for a worker's death, and those
// that are to be judged again.

#ifndef PTRFUZZ_ENGINE_BATCH_H
#define PTRFUZZ_ENGINE_BATCH_H

#include "engine/References.h"
#include "llvm/ADT/MapVector.h"

namespace ptrfuzz {

using SharedAnswer = std::shared_ptr<const Answer>;

/// The most programs that any of \p Subjects wants at once.
size_t batchSizeOf(llvm::ArrayRef<std::unique_ptr<Subject>> Subjects);

/// It must not outlive its programs.
class Batch {
public:
  void set(const llvm::Function &Entry, const Subject &S, SharedAnswer A) {
    Answers[{&Entry, &S}] = std::move(A);
  }

  /// Null if it is not known.
  SharedAnswer find(const llvm::Function &Entry, const Subject &S) const {
    return Answers.lookup({&Entry, &S});
  }

  /// Has run() ask those of \p Subjects that gain by it. All programs of one
  /// run share a context.
  void request(const Program &P, llvm::ArrayRef<Subject *> Subjects);

  /// With \p OnOverdue, it ends at the first entry point on which a subject
  /// hangs or breaks down, and returns that. The answers are then also
  /// compared with those of \p Others.
  const llvm::Function *
  run(llvm::function_ref<void(const Subject &)> OnOverdue = nullptr,
      References *Others = nullptr);

private:
  llvm::DenseMap<std::pair<const llvm::Function *, const Subject *>,
                 SharedAnswer>
      Answers{0};
  llvm::MapVector<Subject *, std::vector<const llvm::Function *>> Waiting;
};

} // namespace ptrfuzz

#endif
