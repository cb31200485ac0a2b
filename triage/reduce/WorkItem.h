// A failing program as the reducer holds it, and a copy of one to edit.

#ifndef PTRFUZZ_TRIAGE_REDUCE_WORKITEM_H
#define PTRFUZZ_TRIAGE_REDUCE_WORKITEM_H

#include "store/Record.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace ptrfuzz::reduce {

struct WorkItem {
  std::unique_ptr<llvm::Module> Owner;
  llvm::Function *Entry = nullptr;
  /// An input that fits the program, and is likely to show the failure.
  Witness Input;
  /// For each of its accessSites(), that site's position in the first program.
  std::vector<uint64_t> Origins;
  Failure Seen;

  /// Copies the module of \p F.
  static WorkItem of(const llvm::Function &F, Witness Input);
  WorkItem clone() const;

  /// The origins of the accesses that are at fault in \p F, sorted.
  std::vector<uint64_t> culprits(const Failure &F) const;
};

/// The origin of an access that an edit has added.
inline constexpr uint64_t NoOrigin = UINT64_MAX;

class Candidate {
public:
  /// The edit is mainly of \p Edited, or else of the entry function.
  explicit Candidate(const WorkItem &From,
                     const llvm::Function *Edited = nullptr);
  Candidate(const Candidate &) = delete;
  Candidate &operator=(const Candidate &) = delete;
  ~Candidate();

  /// The copy of a value of the work item.
  template <typename T> T *at(const T *V) {
    return llvm::cast<T>(llvm::MapValue(V, Copies));
  }
  llvm::Function &function() const { return *Edited; }
  /// Goes on with another function, unless the edit so far has changed it.
  bool turnTo(const llvm::Function &Other);
  llvm::Module &module() const { return *Owner; }

  /// A new parameter, which has \p Value in the witness. In a callee it becomes
  /// that constant, if it is a number.
  llvm::Argument *addParameter(llvm::Type *Ty, Witness::Data Value,
                               bool NoAlias = false);
  /// Erases \p I. Its users get \p Substitute, which may be null if there are
  /// none.
  static void erase(llvm::Instruction *I, llvm::Value *Substitute = nullptr);
  /// The same, but \p New counts as the access that \p Old was.
  void replaceAccess(llvm::Instruction *Old, llvm::Instruction *New);

  /// Removes what the edit has left unused, and gives the function the type
  /// that it now needs. Nothing if the result is not valid.
  std::optional<WorkItem> finish();

  Witness Input;

private:
  void removeNewlyDead(llvm::Function &F);
  bool fixAddedValues();
  void rebuildFunction();
  void removeUnusedGlobals();

  llvm::ValueToValueMapTy Copies;
  std::unique_ptr<llvm::Module> Owner;
  llvm::Function *Entry;
  llvm::Function *Edited;
  llvm::SmallVector<std::pair<llvm::Argument *, llvm::AttributeSet>> Added;
  std::vector<std::pair<llvm::WeakVH, uint64_t>> Origins;
  /// Code and globals that nothing used before the edit. A bug may need it.
  std::vector<llvm::WeakVH> Idle;
};

} // namespace ptrfuzz::reduce

#endif
