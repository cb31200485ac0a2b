// An input without objects. Running it shows which bytes each pointer needs,
// and those become the objects of a witness. So a search can move one pointer
// onto another, and the two end up in one object that fits both.

#ifndef PTRFUZZ_ORACLE_SEARCH_PLAN_H
#define PTRFUZZ_ORACLE_SEARCH_PLAN_H

#include "oracle/exec/Machine.h"

namespace ptrfuzz::exec {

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
