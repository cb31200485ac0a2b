// Writes alias, mod/ref and clobber answers into a function as markers, whether
// they come from the linked LLVM or from the text of another.

#ifndef PTRFUZZ_SUBJECT_AA_ALIASMARKERS_H
#define PTRFUZZ_SUBJECT_AA_ALIASMARKERS_H

#include "ir/Markers.h"
#include "subject/Subject.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/AliasAnalysis.h"

namespace ptrfuzz {

/// The accesses and calls of \p F that answers can be about, in order.
std::vector<llvm::Instruction *> aliasSites(llvm::Function &F);

/// Calls \p Ask for the pairs of them that are worth a query: the later, then
/// the earlier. In a long function that is each with those shortly before it.
void forEachAliasPair(
    llvm::Function &F,
    llvm::function_ref<void(llvm::Instruction &, llvm::Instruction &)> Ask);

/// It collects answers first, since a marker is a call that would change them.
class AliasMarkers {
public:
  explicit AliasMarkers(Answer &A) : A(A) {}

  void alias(llvm::Instruction &First, llvm::Instruction &Second,
             llvm::AliasResult Result);
  void modRef(llvm::CallBase &Call, llvm::Instruction &Access,
              llvm::ModRefInfo Result);
  /// \p Since is the instruction that last wrote what \p Use reads, or the
  /// block at whose start that is known: the entry block for `liveOnEntry`.
  void clobber(llvm::Instruction &Use, llvm::Value &Since);

  /// Sets the answer's kind.
  void write();

private:
  llvm::Value *numberOf(llvm::MapVector<llvm::Value *, unsigned> &Known,
                        llvm::Value &V);
  void addToList(Marker Kind, llvm::Instruction &First,
                 llvm::Instruction &Second);

  Answer &A;
  llvm::MapVector<llvm::Value *, unsigned> Sites, Points;
  std::vector<std::pair<Marker, llvm::SmallVector<llvm::Value *, 4>>> Claims;
};

} // namespace ptrfuzz

#endif
