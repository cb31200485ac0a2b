// Gets answers ahead of time from the subjects that want many programs at once.

#ifndef PTRFUZZ_FUZZ_BATCH_H
#define PTRFUZZ_FUZZ_BATCH_H

#include "subject/Subject.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace ptrfuzz {

/// The most programs that any of \p Subjects wants at once.
size_t batchSizeOf(llvm::ArrayRef<std::unique_ptr<Subject>> Subjects);

/// A function as a subject was given it, and what the subject said.
struct Exchange {
  /// Copies \p F out of its module, and brings it down for \p S.
  Exchange(const llvm::Function &F, const Subject &S);

  std::unique_ptr<llvm::Module> Owner;
  const llvm::Function *Program;
  Dropped Gone;
  Answer Said;
};

class Batch {
public:
  /// \p F is in this context. Subjects that gain nothing by it are left out.
  void add(const llvm::Function &F, Subject &S);
  /// Runs the subjects on what has been added since the last time.
  void run();

  /// The same, but it ends at the first program on which a subject hangs, and
  /// returns that. What was not answered by then is taken out of the batch.
  const llvm::Function *
  runUntilHang(llvm::function_ref<void(const Subject &)> OnOverdue);

  bool has(const llvm::Function &F, const Subject &S) const {
    return Exchanges.contains({&F, &S});
  }
  /// The answer from run(), or else one that \p S gives now.
  /// \p Announce is called just ahead of that.
  Exchange take(const llvm::Function &F, Subject &S,
                llvm::function_ref<void()> Announce);

  llvm::LLVMContext Context;
  /// For the owner to keep its modules in, by any name.
  llvm::StringMap<std::unique_ptr<llvm::Module>> Modules;

private:
  std::map<std::pair<const llvm::Function *, const Subject *>, Exchange>
      Exchanges;
  llvm::MapVector<Subject *, std::vector<Exchange *>> Waiting;

  using Runner = llvm::function_ref<std::vector<Answer>(
      Subject &, llvm::ArrayRef<const llvm::Function *>)>;
  void runWith(Runner Run);
};

} // namespace ptrfuzz

#endif
