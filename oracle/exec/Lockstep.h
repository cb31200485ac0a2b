// Runs a function and a pass's output on one witness, side by side, and finds
// the first thing that the rest of the world could tell apart.
//
// The two meet at each ordered call, where the callee, the arguments and the
// memory that it may read must agree, and at the end. The objects that a run
// makes itself may lie anywhere, so they are matched through the pointers to
// them, and compared by content.

#ifndef PTRFUZZ_ORACLE_EXEC_LOCKSTEP_H
#define PTRFUZZ_ORACLE_EXEC_LOCKSTEP_H

#include "oracle/Verdict.h"
#include "oracle/exec/Machine.h"

namespace ptrfuzz::exec {

struct Mismatch {
  Shows How;
  /// Where it shows: "result", "memory", "call" or "ub".
  llvm::StringRef Place;
  std::string Text;
  /// The instruction at which the pass's output stood.
  const llvm::Instruction *At = nullptr;
  /// For "memory": where the byte lies in the run of the pass's output.
  std::optional<uint64_t> Address;
};

class Lockstep {
public:
  Lockstep(const Program &Before, const Program &After, const Witness &Input,
           uint64_t MaxSteps, Observer *OldWatcher, Observer *NewWatcher);

  /// The result counts only if Old has ended without UB.
  std::optional<Mismatch> run();

  Machine Old;
  Machine New;

private:
  /// Where an object of the old run's own making lies in the new run.
  struct Twin {
    ObjectId Object;
    uint64_t Shift;
  };
  using Description = llvm::function_ref<std::string()>;

  void differ(Shows How, llvm::StringRef Place, const llvm::Twine &Text);
  void meet();
  /// Of the pointers compared so far, the world keeps only those that escaped.
  void forgetUnescaped();
  void compareCalls();
  void compareEnds();
  void compareVolatiles();
  void compareSigns();
  void compare(const Scalar &A, const Scalar &B, llvm::Type *T,
               llvm::StringRef Place, Description What);
  Twin twinOf(const Scalar &A, const Scalar &B) const;
  void compareArgument(const llvm::CallBase &Call, unsigned Index);
  /// With \p Alone, a part of a pointer is compared without the rest of it.
  void compareByte(ObjectId Id, uint64_t Address, Twin Other,
                   bool Alone = false);
  void compareBytes(ObjectId Id, uint64_t From, uint64_t Size, Twin Other);
  void compareChanges(
      llvm::function_ref<bool(const Machine &, ObjectId, Tag)> Visible);
  /// With \p Follow, also the locals that those point to.
  void compareTwins(bool Follow = true);
  CallEffect translate(CallEffect Effect) const;

  const Program &Before;
  const Witness &Input;
  std::optional<Mismatch> Found;
  llvm::MapVector<ObjectId, Twin> Twins;
  /// Those of them whose contents are yet to be compared at this meeting.
  llvm::SmallSetVector<ObjectId, 4> Shown;
};

} // namespace ptrfuzz::exec

#endif
