// Runs a function on terms instead of numbers.
//
// Blocks are visited once each, in reverse post-order, and values are merged
// where paths meet. A loop is either unrolled, which is exact up to a bound, or
// summarized by a few iterations with symbolic numbers, which covers every trip
// count and forgets what the loop carries in memory. The loops of a pair can
// also be followed in step, which InStep.h describes.
//
// The rules are split by family: Control.cpp, Summary.cpp, Values.cpp,
// Addresses.cpp, Loads.cpp, Callees.cpp, Builtins.cpp and Conflicts.cpp. They
// mirror the interpreter's. Where they are coarser, they allow more executions
// and never fewer, so that a proof stands and only a model can be wrong.

#ifndef PTRFUZZ_ORACLE_SMT_ENCODE_ENCODER_H
#define PTRFUZZ_ORACLE_SMT_ENCODE_ENCODER_H

#include "oracle/smt/encode/Trace.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

namespace ptrfuzz::smt {

/// Follows the events that claims are about.
class Listener {
public:
  struct Focus {
    /// How many distinct iterations a summary must show.
    unsigned Iterations = 0;
    /// Iteration numbers that may be worth a look. They are not trusted.
    llvm::SmallVector<Term, 1> Hints;
  };

  virtual ~Listener() = default;
  virtual Focus onEntry(const llvm::Loop &, Term /*Reached*/) { return {}; }
  virtual void onMarker(const llvm::CallBase &, Term /*Reached*/,
                        llvm::ArrayRef<Row> /*Operands*/) {}
  /// \p Number counts from 0, as an exact sum.
  virtual void onIteration(const llvm::Loop &, Term /*Reached*/,
                           Term /*Number*/) {}
  virtual void onAccess(const Touch &) {}
  virtual void onCall(const CallEvent &) {}
  /// Called by whoever has asked for the encoding, once that is complete.
  virtual void finish() {}
};

class InStep;

struct EncodeOptions {
  /// The iterations of each loop to unroll. With 0, loops are summarized.
  unsigned Unroll = 0;
  /// If set, it encodes the loops.
  InStep *Induction = nullptr;
  Listener *Watcher = nullptr;
  /// Set if the function is a pass's output.
  const Trace *Original = nullptr;
  /// Reads that yield poison, from the BadReads of an earlier encoding.
  std::map<size_t, Term> PoisonedReads;
};

class Encoder {
public:
  /// The error names what the encoder does not model.
  static llvm::Expected<Trace> encode(World &W, Heap &H,
                                      const exec::Bytecode &P,
                                      const llvm::LoopInfo &LI,
                                      const EncodeOptions &Options);

  /// Whether \p Call could use what it has to touch \p At, as far as the
  /// parameter attributes of \p F go.
  static Term mayUse(World &W, const llvm::Function &F, const Footprint &Call,
                     const Place &At);

private:
  friend class InStep;

  Encoder(World &W, Heap &H, const exec::Bytecode &P, const llvm::LoopInfo &LI,
          const EncodeOptions &Options);

  /// A way into a block.
  struct Edge {
    Term Taken;
    State Then;
    llvm::SmallVector<Row, 2> Phis;
  };

  using ValueMap = llvm::DenseMap<const llvm::Value *, Row>;
  struct Recurrence;
  struct Summary;

  // Control.cpp
  void enter();
  void runRegion(const llvm::Loop *L);
  void runBlock(const llvm::BasicBlock &Block);
  void step(const llvm::Instruction &I);
  void terminator(const llvm::Instruction &I);
  void jump(const llvm::BasicBlock &From, const llvm::BasicBlock &To,
            Term Condition);
  void leave(Term Condition, Term Returns, Term MemorySeen, const Row &Result);
  /// Merges the ways into \p Block. Taken is false if there is none.
  Edge arrive(const llvm::BasicBlock &Block);
  /// Runs one iteration, and returns its way back to the header.
  Edge iterate(const llvm::Loop &L, Edge Start, Term Number);
  void unroll(const llvm::Loop &L, Edge Entry);
  /// Takes the values of \p L's instructions, if \p Runs, for those that the
  /// code after it sees.
  void keepLast(const llvm::Loop &L, Term Runs, ValueMap &Last) const;
  void refuse(const llvm::Twine &What);
  void undefinedIf(Term Condition);
  /// The bits of \p S, which must not be poison.
  Term require(const Scalar &S);
  /// A name for this execution of \p I that a pass is likely to keep.
  std::string labelOf(const llvm::Instruction &I);
  Listener *watcher() const { return Background ? nullptr : Options.Watcher; }

  // Summary.cpp
  void summarize(const llvm::Loop &L, const Edge &Entry,
                 const Listener::Focus &Focus);
  void findRecurrences(Summary &S);
  Term poisonAt(const Recurrence &R, const Scalar &Start, Term Number);
  Edge startOf(const Summary &S, Term Number, Term Active);
  Term sample(const Summary &S, Term Number, Term Active, bool Leaves,
              bool Shown);
  void confineWalks(const Summary &S, size_t FirstAccess);
  Scalar anything(llvm::Type *Leaf, const llvm::Twine &Name,
                  llvm::ArrayRef<Term> Key);

  // Values.cpp
  Row valueOf(const llvm::Value &V);
  Row constant(const llvm::Constant &C);
  Row poison(llvm::Type *T);
  Row compute(const llvm::Operator &O, llvm::ArrayRef<Row> In);
  Scalar computeLane(const llvm::Operator &O, llvm::ArrayRef<Scalar> In);
  Scalar integerBinary(const llvm::Operator &O, const Scalar &A,
                       const Scalar &B);
  Scalar floating(const llvm::Operator &O, llvm::ArrayRef<Scalar> In);
  void applyFastMath(const llvm::FPMathOperator &O, Row &Result);
  Scalar freeze(llvm::Type *Leaf, const Scalar &A);
  static Term overflows(unsigned Opcode, Term A, Term B, bool Signed);
  Row rearrange(const llvm::Operator &O, llvm::ArrayRef<Row> In);
  Row recast(const Row &In, unsigned Width, size_t Lanes);

  // Addresses.cpp
  Scalar gep(const llvm::GEPOperator &G, llvm::ArrayRef<Scalar> In);
  Scalar pointerCast(const llvm::Operator &O, const Scalar &A);
  Scalar allocate(const llvm::AllocaInst &Alloca);
  /// Whether \p Size bytes at \p At lie in the pointer's object.
  Term isValid(const Place &At, Term Size);
  void escape(const Scalar &Pointer);

  // Loads.cpp
  void initialize(const Place &At, const llvm::Constant &C);
  /// Checks and records an access. Returns whether a read yields poison.
  Term access(const Scalar &Pointer, Term Size, llvm::Align Alignment,
              bool Write);
  Term isPermitted(const Place &At, bool Write);
  Row load(const Scalar &Pointer, llvm::Type *T, llvm::Align Alignment);
  /// What \p Memory holds there, without any check.
  Row read(const Layer *Memory, const Scalar &Pointer, llvm::Type *T);
  void store(const Scalar &Pointer, llvm::Type *T, llvm::Align Alignment,
             const Row &Values);
  void write(const Place &At, llvm::Type *T, const Row &Values);
  /// Notes the latest access, if that is volatile.
  void noteVolatile(const Row &Stored);
  void annotate(const Annotations &Notes, Row &Values);

  // Callees.cpp
  Row call(const llvm::CallBase &Call);
  Row opaque(const llvm::CallBase &Call, llvm::ArrayRef<Row> In);
  Term eventOf(const CallEvent &E);

  // Library.cpp
  Row compareBytes(const llvm::CallBase &Call, llvm::ArrayRef<Row> In,
                   bool Ordered);
  Row allocateHeap(const llvm::CallBase &Call, llvm::ArrayRef<Row> In,
                   CallKind Kind);
  void release(const Scalar &Pointer);

  // Builtins.cpp
  Row intrinsic(const llvm::IntrinsicInst &I, llvm::ArrayRef<Row> In);
  Row arithmetic(const llvm::IntrinsicInst &I, llvm::ArrayRef<Row> In);
  void assume(const llvm::AssumeInst &I, const Scalar &Condition);
  void transfer(const llvm::MemIntrinsic &I, llvm::ArrayRef<Row> In);
  void lifetime(const llvm::IntrinsicInst &I, const Scalar &Pointer);
  Row masked(const llvm::IntrinsicInst &I, llvm::ArrayRef<Row> In);
  /// Runs \p Act only where \p Condition holds.
  void when(Term Condition, llvm::function_ref<void()> Act);
  void increment(State::Kind What, unsigned Index, Term If);

  // Conflicts.cpp
  Term excludes(const Touch &A, const llvm::Instruction &B, const State &At);
  void findConflicts();
  void badRead(size_t Access, Term Condition);
  unsigned numberOf(const llvm::MDNode *Scope);

  World &W;
  Heap &H;
  Terms &T;
  const exec::Bytecode &P;
  const llvm::Function &F;
  const llvm::DataLayout &DL;
  const llvm::LoopInfo &LI;
  const EncodeOptions &Options;

  Trace Out;
  std::string Refused;
  ValueMap Values;
  /// The blocks of each loop, and the headers of its children, in order.
  llvm::DenseMap<const llvm::Loop *, std::vector<const llvm::BasicBlock *>>
      Regions;
  llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<Edge, 0>> Pending;
  llvm::StringMap<unsigned> Labels;
  llvm::DenseMap<const llvm::MDNode *, unsigned> Scopes;

  const llvm::Instruction *Current = nullptr;
  unsigned Steps = 0;
  Term Reached;
  State Now;
  Term Iteration;
  bool Background = false;
  Stretch Part = Stretch::Current;
  bool HasLeft = false;
};

} // namespace ptrfuzz::smt

#endif
