// A function and all that it reaches, decoded once for many runs. Decoding is
// also where a construct that is not modelled is refused by name.

#ifndef PTRFUZZ_ORACLE_EXEC_PROGRAM_H
#define PTRFUZZ_ORACLE_EXEC_PROGRAM_H

#include "oracle/ir/Annotations.h"
#include "oracle/ir/Calls.h"
#include "oracle/ir/Layout.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Error.h"

#include <map>

namespace ptrfuzz::exec {

/// Where a value's scalars are: in the frame, or in the pool of constants.
struct Slot {
  uint32_t Offset = 0;
  uint32_t Count = 0;
  bool Constant = false;
};

struct Edge {
  const llvm::BasicBlock *To;
  uint32_t FirstOp;
  /// For each phi, its incoming value and its own slot.
  llvm::SmallVector<std::pair<Slot, Slot>, 2> Moves;
  /// The phis that have fast-math flags.
  std::vector<std::pair<const llvm::FPMathOperator *, Slot>> FastPhis;
};

struct Op {
  const llvm::Instruction *Inst;
  Slot Out;
  llvm::SmallVector<Slot, 3> In;
  /// For a terminator, by successor.
  std::vector<Edge> Edges;
  /// For a load or a store.
  llvm::SmallVector<Field, 1> Fields;
  /// For a direct call.
  CallKind Call = CallKind::Opaque;
  /// By operand, and then for the result. Empty if none has any.
  std::vector<Annotations> Notes;
};

struct Code {
  const llvm::Function *Source;
  std::vector<Slot> Parameters;
  std::vector<Op> Ops;
  uint32_t Registers = 0;
};

class Program {
public:
  /// The error names a construct that is not modelled.
  /// The globals of \p Original are included even if \p Entry no longer uses
  /// them, and the two programs end up with the same facts about them.
  static llvm::Expected<Program> decode(const llvm::Function &Entry,
                                        Program *Original = nullptr);

  const llvm::Function &entry() const { return *Entry; }
  const llvm::DataLayout &layout() const { return Entry->getDataLayout(); }
  const Code &codeOf(const llvm::Function &F) const { return Functions.at(&F); }

  auto functions() const { return llvm::make_first_range(Functions); }

  llvm::MapVector<const llvm::Constant *, Slot> Constants;
  uint32_t PoolSize = 0;
  /// The variables that it uses, and the functions whose address it takes.
  llvm::MapVector<const llvm::GlobalObject *, GlobalFacts> Globals;
  /// Whether an overlap of two accesses can be UB.
  bool MakesPromises = false;
  /// Whether a loop promises that its iterations are independent.
  bool HasParallelLoop = false;
  /// Whether a call that is not ordered depends on all the memory that it may
  /// read. It does not if a promise might keep some of that from it.
  bool CallsSeeMemory = false;
  /// By callee and number of arguments, for the original's unordered calls.
  std::map<std::pair<std::string, unsigned>, CommonRights> Unordered;
  size_t Instructions = 0;

private:
  class Decoder;

  const llvm::Function *Entry = nullptr;
  std::map<const llvm::Function *, Code> Functions;
};

} // namespace ptrfuzz::exec

#endif
