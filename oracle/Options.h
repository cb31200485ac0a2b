// What the oracle may assume, and how much it may spend.

#ifndef PTRFUZZ_ORACLE_OPTIONS_H
#define PTRFUZZ_ORACLE_OPTIONS_H

#include "ir/InputModel.h"
#include <cstdint>

namespace ptrfuzz {

struct OracleOptions {
  /// --addresses
  AddressModel Addresses = AddressModel::Any;
  /// Unless --no-poison-inputs: a proof must cover inputs that hold poison.
  bool PoisonInputs = true;
  /// --poison-inputs: concrete inputs hold poison too, and not only Z3's.
  bool TryPoison = false;
  /// --unroll: the iterations of each loop that a `bounded` verdict covers.
  unsigned Unroll = 4;
  /// --inputs: the concrete inputs to try.
  unsigned Inputs = 48;
  /// Z3 seldom decides a versioned loop, and few inputs get past its checks. So
  /// it gets this many times the inputs, as does whatever Z3 gives up on.
  unsigned HardFactor = 8;
  /// --max-steps: the instructions that one replay may execute.
  uint64_t MaxSteps = 20'000'000;
  /// --max-instructions: the size of the largest program that is judged.
  unsigned MaxInstructions = 100'000;
  /// --solver-budget: Z3's resource units for one query. Unlike a time limit,
  /// it gives the same verdict on a busy machine. 0 turns Z3 off.
  unsigned SolverBudget = 1'000'000;
  /// --solver-timeout: the seconds that Z3 may take on one function in all.
  /// 0 is no limit. It only stops the queries on which Z3 overruns its budget.
  unsigned SolverSeconds = 20;
  /// Whether one program is worth little. All its runs then share MaxSteps, and
  /// all its queries share two budgets.
  bool Frugal = false;
  /// Whether the function starts a whole program. Only its numbers are inputs.
  bool ClosedWorld = false;
  /// Whether a pass has seen all of the module, and so need not keep what its
  /// internal globals hold from one call to the next.
  bool OwnsGlobals = false;
  /// --verbose: a judgement lists its steps.
  bool Verbose = false;
  /// Run the concrete inputs in full even after a proof, to test the oracle.
  bool CrossCheck = false;
  uint64_t Seed = 0;

  InputModel inputs() const { return {Addresses, PoisonInputs || TryPoison}; }
  OracleOptions within(InputModel Model) const {
    OracleOptions Narrowed = *this;
    Narrowed.Addresses = Model.Addresses;
    Narrowed.PoisonInputs = Model.Poison;
    Narrowed.TryPoison &= Model.Poison;
    return Narrowed;
  }
};

} // namespace ptrfuzz

#endif
