// Runs a function and a pass's output on one witness, side by side, and finds
// the first thing that the rest of the world could tell apart.
//
// The two meet at each ordered call, where the callee, the arguments and the
// memory that it may read must agree, and at the end. The objects that a run
// makes itself may lie anywhere, so they are matched through the pointers to
// them, and compared by content.

#ifndef PTRFUZZ_ORACLE_PAIRS_LOCKSTEP_H
#define PTRFUZZ_ORACLE_PAIRS_LOCKSTEP_H

#include "oracle/Verdict.h"
#include "oracle/exec/Machine.h"
#include <set>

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

/// All the places at which a pass's output goes wrong on one input. They are
/// named in the original's terms, so those of two outputs can be compared.
struct Differences {
  /// The number of the meeting, and what differs there.
  std::set<std::pair<uint64_t, std::string>> Places;
  /// The meeting that the output does not reach as the original does: it has
  /// UB, or makes another call. From there on it is wrong in every way.
  uint64_t Parting = UINT64_MAX;
};

class Lockstep {
  std::optional<Machine> OwnRun;

public:
  Lockstep(const Bytecode &Before, const Bytecode &After, const Witness &Input,
           uint64_t MaxSteps, Observer *OldWatcher, Observer *NewWatcher)
      : Lockstep(Before, After, Input,
                 {.MaxSteps = MaxSteps, .Watcher = OldWatcher},
                 {.MaxSteps = MaxSteps, .Watcher = NewWatcher}) {}
  /// It sets the roles, and gives the output more steps.
  Lockstep(const Bytecode &Before, const Bytecode &After, const Witness &Input,
           const RunOptions &OfOld, const RunOptions &OfNew);

  /// \p Source is a run of the original that has not begun, or one that has
  /// ended without an ordered call.
  Lockstep(Machine &Source, const Bytecode &After, const RunOptions &OfNew);

  /// The result counts only if Old has ended without UB.
  std::optional<Mismatch> run();

  Machine &Old;
  Machine New;
  /// If set, the run goes on as far as it can, and all that differs is added.
  Differences *Collected = nullptr;
  /// If set, these are no mismatch.
  const Differences *Excused = nullptr;
  bool UsedExcuse = false;

private:
  /// Where an object of the old run's own making lies in the new run.
  struct Twin {
    ObjectId Object;
    uint64_t Shift;
  };
  using Description = llvm::function_ref<std::string()>;

  /// \p What names the place, if \p Text has more than that.
  void differ(Shows How, llvm::StringRef Place, const llvm::Twine &Text,
              llvm::StringRef What = "");
  /// A difference after which the runs cannot be compared.
  void part(Shows How, llvm::StringRef Place, const llvm::Twine &Text);
  bool inStep() const { return !Found && !Parted; }
  void meet();
  /// Of the pointers compared so far, the world keeps only those that escaped.
  void forgetUnescaped();
  void compareCalls();
  void compareEnds();
  void compareVolatiles();
  void compareSigns();
  void compareObjectSize();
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

  const Bytecode &Before;
  const Witness &Input;
  std::optional<Mismatch> Found;
  uint64_t Meeting = 0;
  bool Parted = false;
  llvm::MapVector<ObjectId, Twin> Twins;
  /// Those of them whose contents are yet to be compared at this meeting.
  llvm::SmallSetVector<ObjectId, 4> Shown;
};

} // namespace ptrfuzz::exec

#endif
