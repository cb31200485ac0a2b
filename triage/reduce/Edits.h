// The changes that the reducer tries. Each family proposes all that might
// apply; one that makes invalid IR, or no simpler IR, is dropped unseen.
//
// Where it can, an edit keeps what the witness's run does: a value gives way to
// the constant or to a parameter with the value that it had there. So the same
// witness goes on showing the same bug, and only the subject's reasoning is put
// to the test.

#ifndef PTRFUZZ_TRIAGE_REDUCE_EDITS_H
#define PTRFUZZ_TRIAGE_REDUCE_EDITS_H

#include "triage/reduce/WorkItem.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace ptrfuzz::reduce {

/// What is known of a work item, and the edits so far.
class Proposals {
public:
  /// For edits of \p Edited, or else of the entry function.
  explicit Proposals(const WorkItem &S, const llvm::Function *Edited = nullptr);

  struct Edit {
    std::function<void(Candidate &)> Apply;
    /// Whether it only makes the program nicer to read.
    bool Cosmetic;
  };

  void add(std::function<void(Candidate &)> Apply) {
    Edits.push_back({std::move(Apply), false});
  }
  void addCosmetic(std::function<void(Candidate &)> Apply) {
    Edits.push_back({std::move(Apply), true});
  }

  /// The first value that \p V had in the entry function, or else zeros.
  /// Nothing if a witness cannot hold it.
  std::optional<Witness::Data> valueOf(const llvm::Value *V) const;

  const llvm::Function &F;
  const bool IsEntry;
  /// Whether what the program's globals hold and its callees are given matters.
  /// Elsewhere a parameter stands in for them.
  bool IsWhole = false;
  const Witness &Input;
  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  /// The instructions that the run took.
  uint64_t Steps = 0;
  /// Those of each loop, the last time that it ran.
  llvm::DenseMap<const llvm::Loop *, uint64_t> Iterations;
  std::vector<Edit> Edits;

private:
  llvm::DenseMap<const llvm::Value *, Witness::Data> Values;
};

/// Replaces \p I, which is not void, by a parameter with its value.
void liftToParameter(Candidate &D, const llvm::Instruction *I,
                     Witness::Data Value);

void proposeStatements(Proposals &P);
void proposeRemovals(Proposals &P);
void proposeFunctions(Proposals &P);
void proposeControl(Proposals &P);
void proposeValues(Proposals &P);
void proposePromises(Proposals &P);
void proposeMemory(Proposals &P);
void proposeTypes(Proposals &P);
void proposeConstants(Proposals &P);

/// How hard \p M is to read. Each edit that is kept lowers it, so reduction
/// ends, and programs with one bug tend to end alike.
uint64_t costOf(const llvm::Module &M);

/// Simpler inputs for the same program.
std::vector<Witness> simplerInputs(const Witness &W);

/// Names values and blocks as LLVM's tests do, or only the nameless ones.
void giveNames(llvm::Function &F, bool All);

} // namespace ptrfuzz::reduce

#endif
