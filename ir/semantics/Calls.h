// Sorts calls by how they are modelled, and reads what their attributes allow.

#ifndef PTRFUZZ_IR_SEMANTICS_CALLS_H
#define PTRFUZZ_IR_SEMANTICS_CALLS_H

#include "llvm/IR/InstrTypes.h"
#include "llvm/Support/ModRef.h"

namespace ptrfuzz {

enum class CallKind : uint8_t {
  Marker,
  Intrinsic,
  /// The module has the body that will run.
  Defined,
  /// It may do whatever its attributes allow.
  Opaque,
  // The rest are C library functions, whose meaning passes know by name.
  Malloc,
  Calloc,
  Realloc,
  AlignedAlloc,
  Free,
  Memcmp,
  Bcmp,
  /// Another function of <string.h>.
  String,
  /// It computes what intrinsicFor() does.
  Arithmetic,
  /// A function of <math.h> that mathFunction() computes.
  Math,
  /// It leaves the program's memory alone, and its result is not modelled.
  Harmless,
  /// Any other. It is opaque, but a pass may know more than its attributes say.
  Builtin,
  Unmodelled,
};

/// \p Callee is null for an indirect call whose target is not known.
CallKind classify(const llvm::CallBase &Call, const llvm::Function *Callee);

inline bool isAllocation(CallKind Kind) {
  return Kind >= CallKind::Malloc && Kind <= CallKind::AlignedAlloc;
}

/// The arguments of a call that allocates or frees, by their positions.
struct AllocatorArguments {
  explicit AllocatorArguments(const llvm::CallBase &Call,
                              const llvm::Function &Callee, CallKind Kind);

  /// The object that is freed or resized.
  unsigned Pointer = 0;
  unsigned Size = 0;
  std::optional<unsigned> Count;
  std::optional<unsigned> Alignment;
};

/// Marks the library functions that are not modelled `nobuiltin`. Passes then
/// know no more of them than their attributes say, and nor need the oracle.
void hideUnmodelledBuiltins(llvm::Module &M);

/// The intrinsic that has the values of a library function, if there is one.
llvm::Intrinsic::ID intrinsicFor(const llvm::Function &Callee);

/// Whether the result of \p Call, which compares bytes, is only held against
/// zero. Nothing more of it is fixed, and unless it is \p Ordered, not its
/// sign.
bool isOnlyTested(const llvm::CallBase &Call, bool Ordered);

/// Whether \p Call yields the address of errno.
bool locatesErrno(const llvm::CallBase &Call);

/// What an opaque call may do.
class CallRights {
public:
  explicit CallRights(const llvm::CallBase &Call);

  /// It may change state that the module cannot see, so no pass may drop it or
  /// swap it with another such call. Any other call is a function of its
  /// arguments and of what it may read.
  bool ordered() const;
  bool readsHiddenState() const;
  /// It may never come back, without that being UB.
  bool mayHalt() const;
  /// Halting may hand control, and so memory, back to the function's caller.
  bool mayUnwind() const;
  llvm::ModRefInfo through(unsigned Argument) const;
  /// What it may do to globals and to whatever has escaped.
  llvm::ModRefInfo elsewhere() const;
  llvm::ModRefInfo onErrno() const;
  /// What it may do to state that the module cannot see.
  llvm::ModRefInfo onHiddenState() const;
  /// Whether it may run the module's own functions.
  bool mayCallBack() const;

  /// Whether later calls may use the pointer in \p Argument.
  bool keeps(unsigned Argument) const;
  /// Whether scope or TBAA metadata narrows what it may touch.
  bool narrowed() const;

private:
  const llvm::CallBase &Call;
  llvm::MemoryEffects Effects;
};

/// What all of several calls to one callee may do. The attributes of a single
/// call are no part of the callee: a pass may drop them, or add true ones.
struct CommonRights {
  struct Parameter {
    llvm::ModRefInfo Through;
    /// Whether the call may depend on the operand itself.
    bool SeesValue;
  };

  CommonRights() = default;
  explicit CommonRights(const llvm::CallBase &Call);
  void intersect(const CommonRights &Other);

  bool MayHalt = false;
  bool ReadsHiddenState = false;
  bool Narrowed = false;
  llvm::ModRefInfo Elsewhere = llvm::ModRefInfo::NoModRef;
  llvm::ModRefInfo OnErrno = llvm::ModRefInfo::NoModRef;
  /// Whether any of the calls says that its result is a new object.
  bool Allocates = false;
  llvm::SmallVector<Parameter, 4> Parameters;
};

/// The name by which a witness knows the callee of an opaque call.
std::string calleeKey(const llvm::Function *Callee);

/// Whether \p ID does nothing that a program can observe.
bool isInert(llvm::Intrinsic::ID ID);

/// Whether \p Call is in \p F and may unwind, and F's caller can then rely on
/// all that its arguments point to.
bool unwindingShowsMemory(const llvm::CallBase &Call, const llvm::Function &F);

} // namespace ptrfuzz

#endif
