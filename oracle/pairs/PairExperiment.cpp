// The pass is not asked what it did. To name a load, the original is run again
// with one of its removed loads yielding another value. If that makes the two
// sides agree, it is the value that the pass gave the load.

#include "oracle/pairs/PairExperiment.h"
#include "ir/Names.h"
#include "support/Random.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// Limits on the search for a load to blame.
static constexpr size_t MaxSuspects = 24;
static constexpr size_t MaxValues = 64;
static constexpr uint64_t MaxBlameSteps = 300'000;
/// A longer run may hold too much memory to be kept.
static constexpr uint64_t MaxSharedSteps = 2000;
/// What an object gains when added promises are checked.
static constexpr uint64_t SpareBytes = 256;
/// The longest loop that Z3 is asked to follow through a versioned output.
static constexpr int64_t MaxSampleIterations = 20;

static bool sameBits(Row A, Row B) {
  return equal(A, B, [](const Scalar &X, const Scalar &Y) {
    return X.Bits == Y.Bits && X.Object == Y.Object && X.poison() == Y.poison();
  });
}

/// Whether \p Other has a load that goes by the name of \p Load.
static bool hasNamesake(const Function &Other, const Instruction &Load) {
  return Load.hasName() &&
         isa_and_nonnull<LoadInst>(
             Other.getValueSymbolTable()->lookup(Load.getName()));
}

namespace {
/// One execution of a load that the pass removed.
struct Suspect {
  const LoadInst *Load;
  uint64_t Turn;
  uint64_t Address;
  OwnedRow Value;
  const Instruction *Writer;
  /// That write, if there is one, and the load.
  SmallVector<Access, 2> Accesses;
};

class Recorder : public Observer {
public:
  explicit Recorder(const Function *After = nullptr) : After(After) {}

  void onAccess(const Access &A) override {
    if (A.Write)
      Writes.push_back(A);
    else
      LastRead = A;
  }

  void onLoad(const LoadInst &Load, uint64_t Address,
              MutableRow Value) override {
    uint64_t Turn = Turns[&Load]++;
    if (!After || hasNamesake(*After, Load) || Suspects.size() == MaxSuspects)
      return;
    auto Writer = find_if(
        reverse(Writes), [&](const Access &W) { return W.overlaps(LastRead); });
    Suspects.push_back({&Load, Turn, Address, OwnedRow(Value),
                        Writer == Writes.rend() ? nullptr : Writer->Inst});
    if (Writer != Writes.rend())
      Suspects.back().Accesses.push_back(*Writer);
    Suspects.back().Accesses.push_back(LastRead);
  }

  void onValue(const Instruction &I, Row Value) override {
    add(I.getType(), Value);
  }

  void add(Type *T, Row Value) {
    SmallVectorImpl<OwnedRow> &Known = Values[T];
    if (Known.size() < MaxValues &&
        none_of(Known, [&](Row Other) { return sameBits(Other, Value); }))
      Known.emplace_back(Value);
  }

  std::vector<Suspect> Suspects;
  DenseMap<Type *, SmallVector<OwnedRow, 0>> Values;

private:
  const Function *After;
  DenseMap<const LoadInst *, uint64_t> Turns;
  std::vector<Access> Writes;
  Access LastRead{};
};

/// Notes the blocks that tell which version of a loop runs.
class PathTracer : public LoopCounter {
public:
  explicit PathTracer(const LoopInfo &LI) : LoopCounter(LI), Loops(LI) {}

  void onBlock(const BasicBlock &Block) override {
    LoopCounter::onBlock(Block);
    const Loop *L = Loops.getLoopFor(&Block);
    if ((!L || !L->isInnermost() || L->getHeader() == &Block) &&
        Blocks.insert(&Block).second)
      Path += mix(Block.getNumber(), 0);
  }

  SmallPtrSet<const BasicBlock *, 16> Blocks;
  uint64_t Path = 0;

private:
  const LoopInfo &Loops;
};

/// Finds the last access with a source line that writes a byte.
class WriterFinder : public Observer {
public:
  explicit WriterFinder(uint64_t Address) : Address(Address) {}

  void onAccess(const Access &A) override {
    if (A.Write && Address - A.Address < A.Size && A.Inst->getDebugLoc())
      Writer = A.Inst;
  }

  const Instruction *Writer = nullptr;

private:
  uint64_t Address;
};

/// Makes a load yield another value, from one of its executions on.
class Forger : public Observer {
public:
  Forger(const Suspect &Target, Row Value, bool Once)
      : Target(Target), Value(Value), Once(Once) {}

  void onLoad(const LoadInst &Load, uint64_t, MutableRow Out) override {
    if (&Load != Target.Load)
      return;
    if (Once ? Turn == Target.Turn : Turn >= Target.Turn)
      // The tags of the run that the value comes from mean nothing here.
      for (auto [Lane, Forged] : zip(Out, Value))
        Lane = {Forged.Bits, Forged.Object, Lane.Basis, Forged.Marks};
    ++Turn;
  }

private:
  const Suspect &Target;
  Row Value;
  bool Once;
  uint64_t Turn = 0;
};
} // namespace

static std::string describe(Row Value, Type *T, const Witness &Input) {
  return ptrfuzz::describe(
      to_vector<1>(map_range(Value, std::mem_fn(&Scalar::datum))), T, Input);
}

static std::string describe(const Suspect &S, const Witness &Input) {
  return formatv("{0}{1} reads {2} at {3}, {4}", quote(*S.Load),
                 S.Turn ? formatv(", in its run number {0},", S.Turn + 1).str()
                        : "",
                 describe(S.Value, S.Load->getType(), Input), hex(S.Address),
                 S.Writer ? "last written by " + quote(*S.Writer)
                          : "which nothing has written");
}

bool PairExperiment::blameLoad(const Mismatch &M, const Witness &Input,
                               uint64_t MaxSteps, Finding &F) const {
  Recorder OldRun(&After.entry());
  Recorder NewRun;
  for (const Constant *C : After.Constants.keys())
    if (const auto *Integer = dyn_cast<ConstantInt>(C);
        Integer && C->getType()->isIntegerTy())
      NewRun.add(C->getType(), Scalar{Integer->getValue()});
    else if (const auto *Float = dyn_cast<ConstantFP>(C);
             Float && !C->getType()->isVectorTy())
      NewRun.add(C->getType(), Scalar{Float->getValue().bitcastToAPInt()});
  for (auto [A, Data] : zip(After.entry().args(), Input.Arguments))
    NewRun.add(A.getType(), OwnedRow(map_range(Data, Scalar::of)));
  Lockstep Recorded(Before, After, Input, MaxSteps, &OldRun, &NewRun);
  compare(Recorded);

  uint64_t Spent = 0;
  auto Explains = [&](const Suspect &S, Row Value) {
    return !sameBits(Value, S.Value) &&
           any_of(std::array{true, false}, [&](bool Once) {
             if (Spent > MaxBlameSteps)
               return false;
             Forger Forged(S, Value, Once);
             Lockstep Again(Before, After, Input,
                            std::min(MaxSteps, MaxBlameSteps), &Forged,
                            nullptr);
             bool Differs = compare(Again).has_value();
             Spent += Again.Old.steps() + 200;
             if (Again.Old.defined())
               return !Differs && Again.New.defined();
             // With that value, the original would have had the same UB.
             return M.Place == "ub" && M.At && Again.Old.where() &&
                    Again.Old.status() == Status::Undefined &&
                    Again.Old.where()->getOpcode() == M.At->getOpcode() &&
                    Again.Old.reason() == Again.New.reason();
           });
  };

  for (const Suspect &S : reverse(OldRun.Suspects)) {
    SmallVector<OwnedRow, 0> Candidates =
        NewRun.Values.lookup(S.Load->getType());
    // Poison explains any difference, so it is tried only where it was seen.
    // What the output has allocated need not exist in the original.
    erase_if(Candidates, [&](Row Value) {
      return any_of(Value, [&](const Scalar &Lane) {
        return Lane.poison() || Recorded.New.Mem.isLocal(Lane.Object);
      });
    });
    if (M.How == Shows::Poison || M.How == Shows::UB) {
      Candidates.push_back(S.Value);
      for (Scalar &Lane : Candidates.back())
        Lane.Marks |= Poison;
    }
    const auto *Value =
        find_if(Candidates, [&](Row V) { return Explains(S, V); });
    if (Value == Candidates.end())
      continue;
    F.Cause = Value->front().poison() ? "load-made-poison" : "load-value-wrong";
    F.Claim = "the removed load " + nameOf(*S.Load) +
              " gets the value that it would have read";
    F.Evidence = {describe(S, Input),
                  "the pass makes it " +
                      describe(*Value, S.Load->getType(), Input)};
    F.Location = locationOf(*S.Load);
    for (const Access &A : S.Accesses)
      F.Faults.push_back(faultAt(*A.Site, A.Address, A.Size));
    F.Traits = S.Writer ? std::string("after a ") + S.Writer->getOpcodeName()
                        : "unwritten";
    if (BeforeLoops.getLoopFor(S.Load->getParent()) ||
        (S.Writer && BeforeLoops.getLoopFor(S.Writer->getParent())))
      F.Traits += " in a loop";
    return true;
  }

  for (const Suspect &S : ArrayRef(OldRun.Suspects).take_back(4))
    if (S.Load->hasName())
      F.Evidence.push_back("the removed " + describe(S, Input));
  return false;
}

void PairExperiment::explain(const Mismatch &M, StringRef BadRead,
                             const Witness &Input, uint64_t MaxSteps) {
  std::pair Kind(M.How, BadRead.empty() ? M.Place : "promise");
  if (is_contained(Explained, Kind))
    return;
  Explained.push_back(Kind);

  Finding F{.How = M.How,
            .Claim =
                "the function does after the pass only what it could do before",
            .Location = M.At ? locationOf(*M.At) : "",
            .Traits = M.Place.str()};
  if (M.Address && Before.entry().getSubprogram()) {
    WriterFinder Old(*M.Address);
    WriterFinder New(*M.Address);
    Lockstep Again(Before, After, Input, MaxSteps, &Old, &New);
    compare(Again);
    if (const Instruction *Writer = New.Writer ? New.Writer : Old.Writer)
      F.Location = locationOf(*Writer);
  }
  if (!BadRead.empty()) {
    F.How = Shows::UB;
    F.Cause = "promise-broken";
    F.Evidence = {BadRead.str(),
                  "that read is then undefined, and its value matters:"};
  } else if (M.Place == "ub" && isa_and_nonnull<LoadInst>(M.At) &&
             M.At->hasName() && !hasNamesake(Before.entry(), *M.At)) {
    F.Cause = "inserted-load-traps";
    F.Claim = "the inserted load " + nameOf(*M.At) + " cannot trap";
  } else if (!blameLoad(M, Input, MaxSteps, F)) {
    F.Cause = M.Place == "ub"              ? "new-ub"
              : M.How == Shows::Provenance ? "provenance-lost"
              : M.How == Shows::Poison     ? "new-poison"
                                           : M.Place.str() + "-differs";
    if (M.Place == "ub" && M.At)
      F.Traits = M.At->getOpcodeName();
  }
  if (knows(F.Cause))
    return;
  F.Evidence.push_back(M.Text);
  F.Input = ptrfuzz::describe(Input, Before.entry());
  F.Replay = Input;
  Findings.push_back(std::move(F));
}

/// \p Input with the initializers in the internal globals, unless it has those
/// already.
static std::optional<Witness> firstCall(const Bytecode &P,
                                        const Witness &Input) {
  Witness First = Input;
  bool Changed = false;
  for (const auto &[G, Facts] : P.Globals) {
    if (!G->hasLocalLinkage() || Facts.Fixed || Facts.ReadOnly)
      continue;
    auto Home = find_if(Input.Objects, [&, Key = globalKey(*G)](const auto &O) {
      return O.Global == Key;
    });
    First.Pristine = true;
    Changed |= !Input.Pristine;
    if (Home != Input.Objects.end())
      erase_if(First.Memory, [&](const Witness::Cell &C) {
        return C.Address < Home->Base + Home->Size &&
               Home->Base < C.Address + C.Content.Bits.getBitWidth() / 8;
      });
  }
  if (!Changed && First.Memory.size() == Input.Memory.size())
    return std::nullopt;
  return First;
}

const Bytecode *PairExperiment::versioned() const {
  return Versioned ? &After : nullptr;
}

/// The largest alignment that \p P claims of the pointers of each name, or of
/// one that is based on them.
static StringMap<Align> alignmentsIn(const Bytecode &P) {
  StringMap<Align> Largest;
  auto Note = [&](const Value &Pointer, MaybeAlign Claimed) {
    if (Claimed && Pointer.hasName())
      Largest[Pointer.getName()] =
          std::max(Largest[Pointer.getName()], *Claimed);
  };
  for (const Function *F : P.functions()) {
    for (const Argument &A : F->args())
      if (A.getType()->isPointerTy())
        Note(A, A.getParamAlign());
    for (const Instruction &I : instructions(F))
      if (const Value *Pointer = getLoadStorePointerOperand(&I)) {
        Note(*Pointer, getLoadStoreAlignment(&I));
        // A pass may reach the object through a new pointer.
        Note(*getUnderlyingObject(Pointer), getLoadStoreAlignment(&I));
      }
  }
  return Largest;
}

bool PairExperiment::raisesAlignment() const {
  const StringMap<Align> Old = alignmentsIn(Before);
  return any_of(alignmentsIn(After), [&](const auto &New) {
    const auto Was = Old.find(New.first());
    return Was != Old.end() && Was->second < New.second;
  });
}

bool PairExperiment::ranEveryVersion() const {
  return versioned() &&
         all_of(AfterLoops.getLoopsInPreorder(),
                [&](const Loop *L) { return Ran.contains(L->getHeader()); });
}

Differences PairExperiment::differencesOf(const Bytecode &Output,
                                          const Witness &Input,
                                          uint64_t MaxSteps) const {
  Differences All;
  Lockstep Plain(Before, Output, Input, MaxSteps, nullptr, nullptr);
  Plain.Collected = &All;
  Plain.run();
  if (Plain.New.BadReads.empty())
    return All;
  Lockstep Poisoned(Before, Output, Input, MaxSteps, nullptr, nullptr);
  Poisoned.Collected = &All;
  Poisoned.New.PoisonedReads.insert_range(Plain.New.BadReads.keys());
  Poisoned.run();
  return All;
}

std::optional<Mismatch> PairExperiment::compare(Lockstep &Both) const {
  Both.Excused = &Excused;
  return Both.run();
}

/// An input's objects hold only what the run needs. A caller, or a callee that
/// is handed a pointer, may use more.
static Witness withRoom(Witness Input, const DataLayout &DL) {
  const uint64_t Top = addressRange(AddressModel::Mappable, DL, 0).High;
  for (Witness::Object &O : Input.Objects) {
    const uint64_t End = O.Base + O.Size;
    if (!O.Global.empty() || End >= Top)
      continue;
    uint64_t Room = std::min(SpareBytes, Top - End);
    for (const Witness::Object &Other : Input.Objects)
      if (&Other != &O && Other.Base + Other.Size >= End &&
          Other.Base >= O.Base)
        Room = std::min(Room, Other.Base - std::min(Other.Base, End));
    O.Size += Room;
  }
  return Input;
}

bool PairExperiment::checkAddedPromises(const Witness &Given,
                                        uint64_t MaxSteps) {
  const Witness Input =
      withRoom(firstCall(Before, Given).value_or(Given), Before.layout());
  std::vector<Finding> Broken = brokenPromises(Before, After, Input, MaxSteps);
  if (Broken.empty())
    return false;
  if (Reference)
    for (const Finding &Old :
         brokenPromises(Before, *Reference, Input, MaxSteps))
      erase_if(Broken,
               [&](const Finding &F) { return F.Traits == Old.Traits; });
  if (!Broken.empty() && !knows(Broken[0].Cause)) {
    Broken[0].Input = ptrfuzz::describe(Input, Before.entry());
    Broken[0].Replay = Input;
    Findings.push_back(std::move(Broken[0]));
  }
  return true;
}

// If both sides agree with the choices that the machine makes, the output has
// done what the original could. If not, the original might have chosen better.
std::optional<Outcome> PairExperiment::runGuessing(const Witness &Input,
                                                   uint64_t MaxSteps) {
  LoopCounter OldLoops(BeforeLoops);
  PathTracer NewLoops(AfterLoops);
  Lockstep Both(Before, After, Input,
                {.MaxSteps = MaxSteps, .Watcher = &OldLoops, .Guesses = true},
                {.MaxSteps = MaxSteps, .Watcher = &NewLoops, .Guesses = true});
  if (Both.run() || !Both.Old.defined() || !Both.New.defined() ||
      !Both.New.BadReads.empty())
    return std::nullopt;
  Ran.insert(&After.entry().front());
  Ran.insert_range(NewLoops.Ran);
  return Outcome{.Conclusive = true,
                 .LongestLoop = std::max(OldLoops.Longest, NewLoops.Longest),
                 .Path = NewLoops.Path};
}

Outcome PairExperiment::run(const Witness &Input, uint64_t MaxSteps) {
  std::unique_ptr<SourceRun> Own;
  return runShared(Input, MaxSteps, Own);
}

Outcome PairExperiment::runShared(const Witness &Input, uint64_t MaxSteps,
                                  std::unique_ptr<SourceRun> &Shared) {
  if (!Shared)
    Shared = std::make_unique<SourceRun>(Before, BeforeLoops, Input, MaxSteps);
  const scope_exit Discard([&] {
    if (const Machine &Run = Shared->Run; Run.orderedCalls() ||
                                          Run.status() == Status::Halted ||
                                          Run.steps() > MaxSharedSteps)
      Shared.reset();
  });
  if (Reference)
    Excused = differencesOf(*Reference, Input, MaxSteps);
  const LoopCounter &OldLoops = Shared->Loops;
  PathTracer NewLoops(AfterLoops);
  Lockstep Both(Shared->Run, After,
                {.MaxSteps = MaxSteps, .Watcher = &NewLoops});
  std::optional<Mismatch> Found = compare(Both);
  if (Both.Old.status() == Status::Doubtful ||
      (Both.Old.defined() && !Found && Both.New.status() == Status::Doubtful))
    if (const std::optional<Outcome> Agreed = runGuessing(Input, MaxSteps))
      return *Agreed;
  if (!Both.Old.defined())
    return Outcome::failure(Both.Old);
  // Z3 then goes on to other kinds of difference.
  if (!Found && Both.UsedExcuse && !Both.New.defined())
    return {.Conclusive = true, .Broken = true};
  if (!Found && !Both.New.defined())
    return {.Reason = "after the pass, " + Both.New.failure(),
            .OutOfSteps = Both.New.status() == Status::OutOfSteps};

  std::string BadRead;
  auto MattersAsPoison = [&](auto Reads) {
    Lockstep Again(Before, After, Input, MaxSteps, nullptr, nullptr);
    Again.New.PoisonedReads.insert_range(Reads);
    Found = compare(Again);
    return Found.has_value();
  };
  if (!Found && !Both.New.BadReads.empty() &&
      MattersAsPoison(Both.New.BadReads.keys())) {
    // Name a read that matters by itself, if one of the first few does.
    Mismatch Together = *Found;
    auto Reads = Both.New.BadReads.getArrayRef().take_front(MaxSuspects);
    const auto *Read = find_if(Reads, [&](const auto &Entry) {
      return MattersAsPoison(ArrayRef(Entry.first));
    });
    if (Read == Reads.end()) {
      Read = Reads.begin();
      Found = Together;
    }
    BadRead = "after the pass, " + quote(*Read->first.first) +
              " breaks a promise: " + Read->second;
  }
  // A pass that sees the whole module may know which values an internal global
  // can have. Only its initializer is sure to be among them.
  if (auto First = Found ? firstCall(Before, Input) : std::nullopt) {
    Outcome Again = run(*First, MaxSteps);
    return Again.Broken
               ? Again
               : Outcome{.Reason = "the difference needs a value that "
                                   "an internal global may never have"};
  }
  if (Found)
    explain(*Found, BadRead, Input, MaxSteps);
  const bool FalsePromise =
      !Found && AddsPromises && checkAddedPromises(Input, MaxSteps);
  Ran.insert(&After.entry().front());
  Ran.insert_range(NewLoops.Ran);
  int64_t Loops = count_if(NewLoops.Blocks, [&](const BasicBlock *Block) {
    return AfterLoops.isLoopHeader(Block);
  });
  auto Iterations = static_cast<int64_t>(OldLoops.Longest);
  if (Iterations <= MaxSampleIterations && Loops > OldLoops.loopsEntered() &&
      (!Widest || std::pair(Loops, -Iterations) >
                      std::pair(Widest->Loops, -Widest->Iterations)))
    Widest = {Input, Loops, Iterations};
  return {.Conclusive = true,
          .Broken = Found || FalsePromise || Both.UsedExcuse,
          .LongestLoop = std::max(OldLoops.Longest, NewLoops.Longest),
          .Path = NewLoops.Path};
}

} // namespace ptrfuzz::exec
