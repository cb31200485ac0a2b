// An input without objects. Running it shows which bytes each pointer needs,
// and those become the objects of a witness. So a search can move one pointer
// onto another, and the two end up in one object that fits both.

#ifndef PTRFUZZ_ORACLE_SEARCH_PLAN_H
#define PTRFUZZ_ORACLE_SEARCH_PLAN_H

#include "oracle/exec/Machine.h"

namespace ptrfuzz::exec {

/// Input pointers are first placed further apart than this.
inline constexpr uint64_t MaxTiedDistance = 1 << 20;

/// The decisions that a Course keeps of one instruction in one context.
inline constexpr unsigned KeptTurns = 4;

struct Plan {
  /// Without Objects. Pointers among the Arguments are placeholders.
  Witness Draft;
  /// The address of each input pointer, in the order that the run meets them:
  /// the arguments, then those from memory and calls. Later ones lie far apart.
  std::vector<uint64_t> Pointers;
  /// Whether objects also hold what `inbounds` needs and no access does.
  bool Roomy = true;
  /// Whether an object need not hold the address of its input pointer.
  bool Tight = false;
  /// Whether objects lie near the top of the address range.
  bool High = false;

  /// Whether the run chooses numbers as it meets them, and no null pointers.
  bool Lazy = false;
  /// Those that are not left to the seed, by the Key of their Choice.
  std::map<uint64_t, uint64_t> Numbers;
  /// Two input pointers into one object, such as the ends of a container.
  struct Tie {
    unsigned Mover;
    unsigned Anchor;
    /// The distance of the Mover from its Anchor is a multiple of it.
    int64_t Stride;
  };
  std::vector<Tie> Ties;

  /// Moves a pointer, and those that are tied to it.
  void shift(unsigned Pointer, uint64_t By);
  /// Of the first \p Count pointers, the nearest to \p Address, if any is near.
  std::optional<unsigned> pointerNear(uint64_t Address, size_t Count) const;
};

/// What a lazy run did, for the search to turn it another way.
struct Course {
  struct Choice {
    uint64_t Key;
    uint64_t Value;
    unsigned Width;
  };
  /// A comparison, a branch on some other value, or a distance of two pointers.
  struct Decision {
    const llvm::Instruction *Inst;
    llvm::APInt Left;
    llvm::APInt Right;
    /// The pointers that had been placed by then, and the choices made.
    unsigned Pointers;
    unsigned Choices;
    /// A hash of the calls that led there. It is even.
    uint64_t Context;
    /// How often the instruction had run there before.
    unsigned Turn;
  };
  /// A call in which the run might have ended.
  struct Stop {
    Witness::Call Identity;
    /// The blocks that had run by then.
    size_t Blocks;
  };

  std::vector<Choice> Choices;
  /// The first few of each instruction in each context.
  std::vector<Decision> Decisions;
  llvm::SmallSetVector<const llvm::BasicBlock *, 1> Blocks;
  std::vector<Stop> Stops;
};

struct DryRun {
  /// An access of the run, and the input pointer that it is based on.
  struct Step {
    Access What;
    std::optional<unsigned> Pointer;
    /// Whether an input pointer may be aimed at its object.
    bool Reachable;
    unsigned AddressSpace;
  };
  struct Call {
    const llvm::CallBase *Inst;
    Witness::Call Identity;
  };

  /// Null if the run had UB however large the objects were.
  std::optional<Witness> Input;
  std::string Reason;
  bool OutOfSteps = false;
  uint64_t Steps = 0;
  /// The first accesses of the run, and the last.
  std::vector<Step> Accesses;
  std::vector<Call> Calls;
  /// Only of a lazy run.
  std::unique_ptr<Course> Taken;
};

/// Runs \p Draft, and records in it the pointers that the run asked for.
DryRun dryRun(const Bytecode &P, Plan &Draft, uint64_t MaxSteps);

/// Whether the world could give \p P the pointers of \p W, which may have been
/// made for another program.
bool isPossible(const Bytecode &P, const Witness &W, InputModel Allowed);

/// Whether the globals hold their initializers, and nothing outside the program
/// writes to it or points into it.
bool isStartOfProgram(const Bytecode &P, const Witness &W);

/// Adds an object to \p W for each global of \p P, in their order.
void placeGlobals(const Bytecode &P, Witness &W);

} // namespace ptrfuzz::exec

#endif
