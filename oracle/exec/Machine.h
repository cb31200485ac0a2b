// Runs a program on one witness.
//
// The rules are split by family in rules/. Shortcuts.cpp has the main loop, and
// does the commonest cases of them in machine words.
//
// Where the language leaves room, the machine errs towards no finding. A run of
// the original program gives up when its course depends on a free choice, and
// takes a doubtful act for UB. A run of a pass's output just makes the choice,
// and takes the same act for legal.

#ifndef PTRFUZZ_ORACLE_EXEC_MACHINE_H
#define PTRFUZZ_ORACLE_EXEC_MACHINE_H

#include "oracle/Meter.h"
#include "oracle/Options.h"
#include "oracle/exec/Aliasing.h"
#include "oracle/exec/Bytecode.h"
#include "oracle/exec/Memory.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

#include <set>

namespace ptrfuzz::exec {

enum class Role : uint8_t {
  /// A claim is judged, and any execution counts.
  Alone,
  /// The original of a pair: what it chooses freely is marked.
  Before,
  /// The output of a pass.
  After,
};

enum class Status : uint8_t {
  Running,
  /// Paused ahead of an ordered call.
  AtCall,
  Returned,
  /// In a call that does not return.
  Halted,
  Undefined,
  /// It cannot be said whether the run is defined.
  Doubtful,
  OutOfSteps,
};

class Machine;

/// Sees all accesses, calls and markers, and the rest only in the entry
/// function unless it says otherwise.
class Observer {
public:
  virtual ~Observer() = default;
  virtual void onAccess(const Access &) {}
  /// May change what the load yields.
  virtual void onLoad(const llvm::LoadInst &, uint64_t, MutableRow) {}
  virtual void onValue(const llvm::Instruction &, Row) {}
  virtual void onBlock(const llvm::BasicBlock &) {}
  virtual void onCalleeBlock(const llvm::BasicBlock &) {}
  /// A call to a defined function begins, and ends.
  virtual void onEnter(const llvm::CallBase &) {}
  virtual void onLeave() {}
  virtual void onMarker(const Machine &, const llvm::CallBase &,
                        llvm::ArrayRef<Row>) {}
  /// Any call but to a marker, once Machine::arguments() has its arguments.
  virtual void onCall(const Machine &, const llvm::CallBase &, CallKind) {}
  virtual void onOpaqueCall(const llvm::CallBase &, const Witness::Call &) {}
};

/// Where an input lies.
struct Origin {
  ObjectId Object = NoObject;
  uint64_t Address = 0;
  /// Unless it is there from the start: the ordinal of the call that writes it,
  /// plus one.
  uint64_t Writer = 0;
};

/// Lets a run make up its witness as it goes. The bounds of input objects are
/// then recorded, not enforced.
class Grower {
public:
  virtual ~Grower() = default;
  /// The address for a new input pointer. Unless that is null, the pointer has
  /// a new object, which the machine knows as \p Id.
  virtual uint64_t place(ObjectId Id, llvm::Type *T) = 0;
  /// The object must hold the bytes. If only \p Wanted, lacking them is poison.
  /// Returns false if no object can.
  virtual bool cover(ObjectId Id, uint64_t Address, uint64_t Size,
                     bool Wanted) = 0;
  /// \p Writer is as in an Origin.
  virtual void addCell(const Witness::Cell &, uint64_t Writer) = 0;
  virtual void addCall(const Witness::Call &) = 0;

  // These are only for a lazy run.
  /// The \p Width bits that \p Use finds at \p At. For the result of a call,
  /// there is no object, and the address tells one call from another.
  virtual uint64_t choose(const Origin &At, const llvm::Instruction &Use,
                          unsigned Width) = 0;
  virtual bool choosesMore() const = 0;
  /// \p I is about to compare the two, branch on \p A, or subtract pointers.
  virtual void onOperands(const llvm::Instruction &I, const Scalar &A,
                          const Scalar &B) = 0;
};

struct RunOptions {
  Role Part = Role::Alone;
  uint64_t MaxSteps = 0;
  Observer *Watcher = nullptr;
  Grower *Growing = nullptr;
  /// Whether that also chooses numbers, each when it is first used.
  bool Lazy = false;
  /// Whether the run goes on with what it has where the program is free to
  /// choose, or where a capture may be one too many. If the two sides of a pair
  /// then differ, that shows nothing.
  bool Guesses = false;
  /// Whether the watcher sees the values of phis.
  bool ShowsPhis = false;
  /// Whether every pointer parameter of the entry function gets a tag.
  bool TagsAll = false;
  /// A parameter whose address is taken for another wherever it is looked at,
  /// though not where it is accessed.
  const llvm::Argument *Displaced = nullptr;
  uint64_t Displacement = 0;
  /// Whether it then stays null if it is.
  bool KeepsNull = false;
  /// Whether the bits that pad a loaded value such as an i20 must be zeros. A
  /// back end stores them so, and relies on it.
  bool NeedsZeroPadding = false;
};

/// A read, by its instruction and address.
using ReadSite = std::pair<const llvm::Instruction *, uint64_t>;

/// One byte that an opaque call writes.
struct ForeignWrite {
  ObjectId Object;
  uint64_t Address;
  Byte Content;
  /// The argument that it goes through, if any.
  std::optional<unsigned> Argument;
};

struct CallEffect {
  bool Returns = true;
  OwnedRow Result;
  /// If set, the result is a new object of this size instead.
  std::optional<uint64_t> Allocated;
  std::vector<ForeignWrite> Writes;
};

/// Whether \p A and \p B speak of one call, whatever they say that it does.
bool isSameCall(const Witness::Call &A, const Witness::Call &B);

struct VolatileAccess {
  Access What;
  OwnedRow Stored;
};

class Machine {
public:
  Machine(const Bytecode &P, const Witness &Input, const RunOptions &Options);
  Machine(const Machine &) = delete;
  Machine &operator=(const Machine &) = delete;

  /// Runs until the program ends or comes to an ordered call.
  Status advance();
  /// Runs to the end.
  Status run();

  Status status() const { return State; }
  bool defined() const {
    return State == Status::Returned || State == Status::Halted;
  }
  /// Why the run is undefined or doubtful.
  const std::string &reason() const { return Reason; }
  /// The same, with the place.
  std::string failure() const;
  uint64_t orderedCalls() const { return OrderedCalls; }
  /// The instruction at which the run stands or ended, once it has begun.
  const llvm::Instruction *where() const { return Now ? Now->Inst : nullptr; }
  Row result() const { return Result; }
  uint64_t steps() const { return Steps; }

  // While paused at a call.
  const llvm::Function *callee() const { return Callee; }
  Row operand(unsigned Index) const { return in(Now->In[Index]); }
  llvm::ArrayRef<OwnedRow> arguments() const { return Arguments; }
  /// Whether the call may keep a pointer to the object that it is handed.
  bool keeps(ObjectId Id) const;
  bool keepsArgument(unsigned Index) const;
  /// What the witness has the call do.
  CallEffect effect();
  void finishCall(const CallEffect &Effect);

  /// The tag of a pointer parameter of the entry function, if it has one.
  Tag tagOf(unsigned Parameter) const;
  /// The calls that have led here, the outermost first.
  llvm::SmallVector<const llvm::CallBase *> callers() const;

  /// Whether the attributes of the active functions allow \p A.
  bool permitted(const Access &A) const;

  /// The bytes from \p Pointer to the end of its live object. Nothing where the
  /// language leaves that open: ahead of the object, and in one that an
  /// allocator may have made larger than it was asked to.
  std::optional<uint64_t> bytesLeft(const Scalar &Pointer) const;

  /// Reads without any check or trace.
  Scalar peek(ObjectId Id, uint64_t Address, llvm::Type *Leaf,
              unsigned Bits) const;

  static bool knows(llvm::Intrinsic::ID ID);
  static bool knows(const llvm::CallBase &IntrinsicCall);
  static bool knows(const llvm::AtomicRMWInst &RMW);

  const Bytecode &P;
  const Witness &Input;
  Memory Mem;
  Aliasing Promises;
  std::vector<VolatileAccess> Volatiles;
  /// The latest memcmp or bcmp, if only the size of its result was chosen.
  const llvm::CallBase *SureComparison = nullptr;
  /// The latest llvm.objectsize, and the bytes that it has to bound.
  const llvm::CallBase *SizeQuery = nullptr;
  std::optional<uint64_t> TrueSize;

  /// In a pass's output, a read that breaks a promise is no UB, or no load
  /// could be speculated. It yields poison. That may only turn out later in the
  /// run, so such reads are listed, and a second run is told of them.
  llvm::MapVector<ReadSite, std::string> BadReads;
  llvm::DenseSet<ReadSite> PoisonedReads;

private:
  struct Frame {
    const Code *Body;
    /// The call that made it, which is null for the entry.
    const Op *Caller;
    std::vector<Scalar> Registers;
    llvm::SmallVector<ObjectId> Allocas;
    /// What llvm.frameaddress yields, once it has been called.
    Scalar Address;
    llvm::SmallVector<Tag> Tags;
    /// Later objects were made during this call.
    ObjectId LastOuterObject = NoObject;
    uint64_t Entered = 0;
    llvm::ModRefInfo Elsewhere = llvm::ModRefInfo::ModRef;
    llvm::ModRefInfo OnErrno = llvm::ModRefInfo::ModRef;
  };

  // Machine.cpp
  void step(const Op &O);
  void terminator(const Op &O);
  void take(const Edge &E);
  void compute(const llvm::Operator &O, llvm::ArrayRef<Row> In, MutableRow Out);
  const Scalar *at(Slot S) const {
    return (S.Constant ? Constants : Registers) + S.Offset;
  }
  Row in(Slot S) const { return {at(S), S.Count}; }
  MutableRow out() { return {Registers + Now->Out.Offset, Now->Out.Count}; }
  void stop(Status Why, const llvm::Twine &Text);
  void undefined(const llvm::Twine &Text) { stop(Status::Undefined, Text); }
  Observer *entryWatcher() const {
    return Frames.size() == 1 && running() ? Options.Watcher : nullptr;
  }
  bool running() const { return State == Status::Running; }
  bool charge(uint64_t Cost) {
    Steps = llvm::SaturatingAdd(Steps, Cost);
    meter().Steps += Steps > Options.MaxSteps ? 1 : Cost;
    if (Steps > Options.MaxSteps)
      stop(Status::OutOfSteps, "the run passed --max-steps");
    return running();
  }
  /// Stops the run unless the course of the program may depend on \p S.
  bool require(const Scalar &S, const char *Use);
  /// Sets the marks of the result of an operation that can itself yield poison.
  void mayPoison(Scalar &Out, bool Does) const;
  llvm::APInt noise(unsigned Width, uint64_t Key) const;
  Scalar freeze(const Scalar &S);

  // Shortcuts.cpp
  bool shortcut(const Op &O);
  void showOperands(const Op &O);

  // LazyInput.cpp
  std::optional<Origin> originOf(ObjectId Id, uint64_t Address) const;
  /// The byte at \p From, as it is to be put at \p To.
  Byte copied(ObjectId Id, uint64_t From, uint64_t To);
  void choose(const Origin &At, unsigned Bytes, llvm::Type *Leaf);
  /// Chooses what is open of the bytes, which are about to be read as \p Leaf.
  void settle(ObjectId Id, uint64_t Address, unsigned Bytes, llvm::Type *Leaf);
  void offerLocals(const Witness::Call &Call);

  // Setup.cpp
  void start();
  void placeObjects();
  void initialize(ObjectId Id, uint64_t Address, const llvm::Constant &C);
  void evaluate(const llvm::Constant &C, MutableRow Out);
  void poke(const Witness::Cell &C);
  Scalar newPointer(llvm::Type *T);

  // Integers.cpp
  Scalar integerBinary(const llvm::Operator &O, const Scalar &A,
                       const Scalar &B);
  Scalar integerCast(const llvm::Operator &O, const Scalar &A) const;
  Scalar integerCompare(const llvm::ICmpInst &I, const Scalar &A,
                        const Scalar &B) const;
  Scalar select(const Scalar &C, const Scalar &A, const Scalar &B) const;
  std::optional<Scalar> integerIntrinsic(llvm::Intrinsic::ID ID,
                                         llvm::ArrayRef<Scalar> In) const;

  // Floats.cpp
  Scalar floatBinary(unsigned Opcode, llvm::Type *T, const Scalar &A,
                     const Scalar &B) const;
  Scalar floatCast(const llvm::Operator &O, const Scalar &A) const;
  std::optional<Scalar> floatIntrinsic(llvm::Intrinsic::ID ID, llvm::Type *T,
                                       llvm::ArrayRef<Scalar> In) const;
  Scalar approximate(const llvm::CallBase &Call,
                     llvm::ArrayRef<Scalar> In) const;
  void applyFastMath(const llvm::FPMathOperator &O, llvm::ArrayRef<Row> In,
                     MutableRow Out) const;
  /// For the call in progress.
  void applyFastMath(const llvm::CallBase &Call);

  // Pointers.cpp
  void gep(const Gep &G, llvm::ArrayRef<Row> In, size_t Lane, Scalar &Out);
  void requireInBounds(Scalar &Pointer, uint64_t Address);
  Scalar pointerCast(const llvm::Operator &O, const Scalar &A);
  /// The bits of a value of type \p T that a comparison sees.
  llvm::APInt addressBits(const Scalar &S, llvm::Type *T) const;
  Scalar fromInteger(Scalar S) const;
  /// \p Pointer as a comparison or a cast to an integer sees it.
  Scalar observed(Scalar Pointer) const;
  /// Whether the original could place the object so that \p Pointer lacks that
  /// alignment.
  bool mayBeMisplaced(const Scalar &Pointer, llvm::Align Alignment) const {
    return ChosenMark && Mem.isLocal(Pointer.Object) &&
           !isAligned(Alignment, Mem[Pointer.Object].Base);
  }
  bool dependsOnLayout(const llvm::ICmpInst &I, const Scalar &A,
                       const Scalar &B) const;
  /// The object that has all the bytes, or NoObject.
  ObjectId resolve(const Scalar &Pointer, uint64_t Size);
  Scalar allocate(const Object &O, llvm::Align Alignment, llvm::Type *T);
  void allocateStack(const llvm::AllocaInst &I, const Scalar &Count);

  // Vectors.cpp
  void rearrange(const llvm::Operator &O, llvm::ArrayRef<Row> In,
                 MutableRow Out) const;
  void recast(Row In, unsigned Width, MutableRow Out) const;

  // Accesses.cpp
  /// Checks and records an access. Returns NoObject if the run has stopped.
  ObjectId access(const Scalar &Pointer, uint64_t Size, llvm::Align Alignment,
                  bool Write);
  void record(Access A);
  void readField(ObjectId Id, uint64_t Address, const Field &F,
                 MutableRow Out) const;
  void writeField(uint64_t Address, const Field &F, Row In, Byte Template);
  void put(uint64_t Address, const Byte &B);
  void load(const Scalar &Pointer, uint64_t Size, llvm::ArrayRef<Field> Fields,
            llvm::Align Alignment, MutableRow Out);
  void store(const Scalar &Pointer, uint64_t Size, llvm::ArrayRef<Field> Fields,
             llvm::Align Alignment, Row In);
  void checkInvariantGroup(const Scalar &Pointer, Row Content);
  void atomic(const Op &O);
  void loosen(const Scalar &Pointer, uint64_t Offset, uint64_t Size);

  // Frames.cpp
  void call(const Op &O);
  void enter(const llvm::Function &F, llvm::ArrayRef<OwnedRow> Actuals);
  void checkReturned(const Frame &F, Row Returned);
  void leave(OwnedRow Returned);
  void checkTailCall(const llvm::CallBase &Call);
  /// Whether \p A reaches the stack of a function that is in a tail call.
  bool isUnderTailCall(const Access &A) const;
  void endCall();
  void bindPointer(const Parameter &Formal, Scalar &Pointer);
  void touchWritable(const llvm::Argument &A, const Scalar &Pointer);
  void loosenInitialized(llvm::Attribute Initializes, const Scalar &Pointer);
  void annotate(const Annotations &Notes, llvm::Type *T, MutableRow Values);

  // Intrinsics.cpp, MemoryIntrinsics.cpp, Library.cpp
  void intrinsic(const llvm::IntrinsicInst &I);
  void assume(const llvm::AssumeInst &I);
  void reduce(const llvm::IntrinsicInst &I);
  void memoryIntrinsic(const llvm::IntrinsicInst &I);
  void masked(const llvm::IntrinsicInst &I);
  void copy(const Scalar &To, const Scalar &From, uint64_t Size);
  void fill(const Scalar &To, const Scalar &Value, uint64_t Size);
  void loadRelative();
  void library(const llvm::CallBase &Call, CallKind Kind);
  void allocateHeap(CallKind Kind, const AllocatorArguments &Given);
  void release(const Scalar &Pointer);
  void compareBytes(bool Ordered);

  // Strings.cpp
  /// The characters ahead of the first \p End, or the first \p Most.
  std::string readString(const Scalar &Pointer, uint64_t Most = UINT64_MAX,
                         char End = 0);
  void compareStrings(uint64_t Most);
  void copyString(const Scalar &To, const Scalar &From, uint64_t Length,
                  uint64_t Zeros);
  void stringFunction();

  // OpaqueCalls.cpp
  void opaque(const llvm::CallBase &Call);
  void grant(const llvm::CallBase &Call);
  void checkEnclosingCalls(const llvm::CallBase &Call);
  void digest(uint64_t Address, const Byte &New);
  void undigest(const Object &Freed);
  void escape(ObjectId Id, Tag Basis);
  void publishStored(const llvm::CallBase &Call);
  Witness::Call identify(const llvm::CallBase &Call, uint64_t &Key,
                         uint8_t &Marks);
  std::optional<uint64_t> allocatedSize(const llvm::CallBase &Call) const;
  std::optional<uint64_t> requestedAlignment(const llvm::CallBase &Call) const;
  void checkAllocation(const llvm::CallBase &Call);
  void addWrite(uint64_t Address, const Byte &B, CallEffect &Effect);

  const llvm::DataLayout &DL;
  RunOptions Options;
  /// The marks that this role gives to a free choice, and to undef.
  uint8_t ChosenMark;
  uint8_t LooseMark;

  Status State = Status::Running;
  std::string Reason;
  const Op *Now = nullptr;
  uint64_t Steps = 0;
  /// The pool, if some of its constants are this run's own.
  std::vector<Scalar> OwnPool;
  llvm::SmallVector<Frame, 1> Frames;
  const Scalar *Constants = nullptr;
  /// Those of the innermost frame.
  Scalar *Registers = nullptr;
  const Op *Next = nullptr;
  OwnedRow Result;
  llvm::SmallVector<Scalar, 8> PhiValues;
  llvm::SmallDenseMap<const llvm::GlobalObject *, ObjectId, 8> GlobalObjects;
  size_t Freezes = 0;

  /// The call in progress, with its arguments as its attributes left them.
  const llvm::Function *Callee = nullptr;
  llvm::SmallVector<OwnedRow, 4> Arguments;
  CommonRights Granted;
  uint64_t OrderedCalls = 0;
  /// A hash of how the memory that every call can reach differs from what it
  /// was on entry, and the bytes there that are not well defined.
  uint64_t Digest = 0;
  std::set<uint64_t> Undigested;
  /// Where a pointer was stored that opaque calls may not have yet.
  llvm::SmallSetVector<uint64_t, 4> PrivatePointers;
  /// Bytes under llvm.invariant.start.
  llvm::SmallVector<Access, 0> InvariantRanges;
  llvm::DenseMap<uint64_t, OwnedRow> InvariantGroups;

  /// For a lazy run: the origins of open copies by address, the bytes that have
  /// been chosen by origin, and the Writer of each local that a call may fill.
  llvm::DenseMap<uint64_t, Origin> OpenCopies;
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, Byte> Settled;
  llvm::DenseMap<ObjectId, uint64_t> Fillers;
};

} // namespace ptrfuzz::exec

#endif
