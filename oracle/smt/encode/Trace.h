// All executions of a function at once, as the encoder leaves them. Each event
// has the condition under which it happens.

#ifndef PTRFUZZ_ORACLE_SMT_ENCODE_TRACE_H
#define PTRFUZZ_ORACLE_SMT_ENCODE_TRACE_H

#include "oracle/smt/encode/Heap.h"

namespace ptrfuzz::smt {

/// What changes as a function runs, besides its values.
struct State {
  enum class Kind : uint8_t {
    /// How many ordered calls have been made.
    Calls,
    /// How many volatile accesses.
    Volatiles,
    /// How many lifetimes have begun or ended: in all, and by source.
    Births,
    // By source.
    Escaped,
    Dormant,
    // By scope: whether it has been declared, and how often again since.
    Declared,
    Epoch,
  };
  using Slot = std::pair<Kind, unsigned>;

  /// A slot that was never set is zero.
  Term get(Terms &T, Kind What, unsigned Index = 0) const;
  Escapes escapes() const;
  /// This state if \p Condition holds, and else \p Other.
  State orElse(Heap &H, Term Condition, const State &Other) const;

  const Layer *Memory = nullptr;
  std::map<Slot, Term> Slots;
};

/// Which iterations an event belongs to, in a proof by induction.
enum class Stretch : uint8_t {
  /// The one at hand, of every loop around it. All other encodings have only
  /// this kind.
  Current,
  /// An earlier one, which has been shown to be right.
  Earlier,
  /// One of the original that is known to run, and may be the one at hand.
  Ahead,
};

struct Touch {
  const llvm::Instruction *Inst;
  Term Reached;
  Place At;
  Term Size;
  bool Write;
  State Before;
  /// Of the innermost loop around it, if any, as an exact sum.
  Term Iteration;
  /// Tells one execution of an instruction from another.
  unsigned Step;
  /// Whether it only serves to rule out UB in the summary of a loop.
  bool Background;
  Stretch Of;
};

struct CallEvent {
  const llvm::CallBase *Inst;
  Term Reached;
  /// Calls with the same event do the same. An ordered call's is its ordinal.
  Term Event;
  llvm::SmallVector<Row, 2> Arguments;
  Footprint Reads;
  Footprint Writes;
  State Before;
  Term Halts;
  Row Result;
  Stretch Of;
};

/// A call that frees a block of the heap.
struct Release {
  const llvm::Function *Callee;
  unsigned Source;
  Term Reached;
  /// How many ordered calls come before it.
  Term Calls;
};

struct Trace {
  /// The run has UB if any of these holds.
  std::vector<Term> Undefined;
  std::vector<Term> Misaligned;
  /// What holds of every run, or is assumed of its inputs.
  std::vector<Term> Facts;
  /// For some accesses that read, by position: when the read breaks a promise.
  /// That is UB in the original, and poison after a pass.
  std::map<size_t, Term> BadReads;

  std::vector<Touch> Accesses;
  /// The positions of the volatile ones, each with what it stores.
  std::vector<std::pair<size_t, Row>> Volatiles;
  std::vector<CallEvent> Calls;
  std::vector<Release> Releases;
  /// Whether each `freeze` meets poison, and what it yields then.
  std::vector<std::pair<Term, Term>> Freezes;
  /// An iteration number for each loop that is summarized.
  std::vector<Term> Counters;
  /// For some of those, whether the loop goes on after that iteration.
  std::vector<Term> Unfinished;

  /// A loop goes on past the iterations that are unrolled if any of these
  /// holds.
  std::vector<Term> Cuts;

  /// Whether the function is left, in whichever way.
  Term Ends;
  Term Returns;
  /// Whether the caller gets to see memory, by a return or by unwinding.
  Term MemorySeen;
  Row Result;
  State End;
};

} // namespace ptrfuzz::smt

#endif
