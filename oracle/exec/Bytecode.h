// A function and all that it reaches, decoded once for many runs. Decoding is
// also where a construct that is not modelled is refused by name. If that is an
// instruction, only the runs that come to it are lost.

#ifndef PTRFUZZ_ORACLE_EXEC_BYTECODE_H
#define PTRFUZZ_ORACLE_EXEC_BYTECODE_H

#include "ir/Layout.h"
#include "ir/semantics/Annotations.h"
#include "ir/semantics/Calls.h"
#include "oracle/exec/Aliasing.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Error.h"

#include <map>

namespace ptrfuzz::exec {

/// In the reason why a run has stopped, this comes ahead of a construct.
inline constexpr llvm::StringLiteral NotModelled = "this is not modelled: ";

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

/// A getelementptr whose types have been turned into numbers.
struct Gep {
  struct Step {
    /// The stride of the index, or the offset of the field that it names.
    uint64_t Bytes;
    bool IsField;
  };

  Gep() = default;
  Gep(const llvm::GEPOperator &G, const llvm::DataLayout &DL);

  /// Of an index.
  unsigned Width = 0;
  llvm::GEPNoWrapFlags Flags;
  llvm::SmallVector<Step, 2> Steps;
};

/// The operations that have a short way in Shortcuts.cpp. The first few are on
/// one scalar of up to 64 bits.
enum class Opcode : uint8_t {
  Add,
  Sub,
  Mul,
  And,
  Or,
  Xor,
  ICmp,
  SExt,
  Resize,
  Select,
  Gep,
  Load,
  Store,
  Jump,
  Branch,
  /// The difference of two addresses. The pointers follow its operands.
  Distance,
  /// A run that comes to it does not count.
  Unmodelled,
  Other,
};

struct Op {
  const llvm::Instruction *Inst;
  Slot Out;
  Opcode Code = Opcode::Other;
  /// Of the result.
  uint8_t Width = 0;
  bool NoSignedWrap = false;
  bool NoUnsignedWrap = false;
  llvm::CmpInst::Predicate Predicate{};
  llvm::SmallVector<Slot, 3> In;

  // For a load or a store.
  bool Volatile = false;
  bool InGroup = false;
  llvm::Align Alignment;
  uint64_t Size = 0;
  llvm::SmallVector<Field, 1> Fields;

  /// Null if it makes no promise about overlaps.
  const AliasTags *Tags = nullptr;
  Gep Address;
  /// For a terminator, by successor.
  std::vector<Edge> Edges;
  /// For a direct call.
  CallKind Call = CallKind::Opaque;
  /// By operand, and then for the result. Empty if none has any.
  std::vector<Annotations> Notes;
};

/// Sets the Code of \p O, and what that needs.
void chooseShortcut(Op &O);

struct Parameter {
  const llvm::Argument *Source;
  Slot At;
  llvm::SmallVector<llvm::Type *, 1> Leaves;
  llvm::SmallVector<unsigned, 1> Widths;
  Annotations Notes;
  llvm::ModRefInfo Allowed;
  bool NoAlias;
  /// Whether it has a `captures` attribute.
  bool Borrowed;
  /// Whether it has an attribute that acts on memory or on the result.
  bool HasEffects;
};

struct Code {
  const llvm::Function *Source;
  std::vector<Parameter> Parameters;
  std::vector<Op> Ops;
  uint32_t Registers = 0;
  llvm::MemoryEffects Effects = llvm::MemoryEffects::unknown();
  Annotations ResultNotes;
};

class Bytecode {
public:
  /// The error names a construct that is not modelled.
  /// The globals of \p Original are included even if \p Entry no longer uses
  /// them, and the two programs end up with the same facts about them. That
  /// changes \p Original only if it hasInternalGlobals().
  static llvm::Expected<Bytecode> decode(const llvm::Function &Entry,
                                         Bytecode *Original = nullptr);

  const llvm::Function &entry() const { return *Entry; }
  const llvm::DataLayout &layout() const { return Entry->getDataLayout(); }
  const Code &codeOf(const llvm::Function &F) const { return Functions.at(&F); }

  bool hasInternalGlobals() const {
    return llvm::any_of(Globals.keys(),
                        std::mem_fn(&llvm::GlobalObject::hasLocalLinkage));
  }
  /// Has each run start with the initializers in the internal globals, and lets
  /// nobody else point into them or look at them.
  void hideInternalGlobals() {
    OwnsGlobals = true;
    for (auto &[G, Facts] : Globals)
      if (llvm::isa<llvm::GlobalVariable>(G) && G->hasLocalLinkage())
        Facts.Hidden = Facts.Unread = Facts.Fixed = true;
  }
  auto functions() const { return llvm::make_first_range(Functions); }

  llvm::MapVector<const llvm::Constant *, Slot> Constants;
  /// The values of the constants. Those in Late differ from run to run, or have
  /// parts, and are left to the machine.
  std::vector<Scalar> Pool;
  std::vector<std::pair<const llvm::Constant *, Slot>> Late;
  /// The variables that it uses, and the functions whose address it takes.
  llvm::MapVector<const llvm::GlobalObject *, GlobalFacts> Globals;
  /// With the construct that each has.
  llvm::MapVector<const llvm::Instruction *, std::string> Unmodelled;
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
  bool OwnsGlobals = false;
  std::map<const llvm::Function *, Code> Functions;
  std::unique_ptr<AliasTagTable> Tags = std::make_unique<AliasTagTable>();
};

} // namespace ptrfuzz::exec

#endif
