#include "oracle/search/Plan.h"
#include "ir/InputModel.h"
#include "oracle/search/Numbers.h"
#include "support/Random.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// How many accesses are kept from each end of a run.
static constexpr size_t KeptAccesses = 96;
/// Later pointers from memory are null, so that a list ends.
static constexpr size_t MaxPointers = 64;

/// A lazy run has room for this many, and makes this many other choices.
static constexpr size_t MaxLazyPointers = 116;
static constexpr size_t MaxChoices = 400;
static constexpr size_t MaxContextDepth = 8;

static constexpr uint64_t OpenEndedBytes = 4096;

/// Whether \p T ends in an array without a length, or has no size at all.
static bool isOpenEnded(const Type *T) {
  if (!T->isSized() || T->isEmptyTy())
    return true;
  return T->isStructTy() && isOpenEnded(T->subtypes().back());
}

void placeGlobals(const Bytecode &P, Witness &W) {
  uint64_t Next = 0;
  for (const auto &[G, Facts] : P.Globals) {
    AddressRange Range =
        addressRange(AddressModel::Mappable, P.layout(), G->getAddressSpace());
    // A pass may raise the alignment of a global that it defines, so be
    // generous with those. Any other has its alignment, and no more.
    Align Alignment = std::max(Facts.Alignment, Align(64));
    uint64_t Base = std::max(Next, std::min<uint64_t>(Range.High / 2, 1 << 30));
    Base = alignTo(Base, Alignment);
    if (Facts.Foreign)
      Base =
          alignTo(Base, 2 * Facts.Alignment.value()) + Facts.Alignment.value();
    // As `extern int a[];` has whatever size its definition gives it.
    const uint64_t Size =
        Facts.Size + (mayBeLarger(*G) && isOpenEnded(G->getValueType())
                          ? OpenEndedBytes
                          : 0);
    W.Objects.push_back({Base, Size, Facts.Key});
    Next = Base + Size + 1;
  }
}

bool isPossible(const Bytecode &P, const Witness &W, InputModel Allowed) {
  const InputModel Needed = modelOf(W, P.entry());
  if (Needed.Addresses > Allowed.Addresses || Needed.Poison > Allowed.Poison)
    return false;
  auto Reachable = [&](const Witness::Datum &D) {
    return D.Object == NoObject || D.Object > W.Objects.size() ||
           none_of(P.Globals, [&](const auto &Entry) {
             return Entry.second.Hidden &&
                    Entry.second.Key == W.Objects[D.Object - 1].Global;
           });
  };
  auto Holds = [&](const Witness::Cell &C) { return Reachable(C.Content); };
  for (const Witness::Data &Data : W.Arguments)
    if (!all_of(Data, Reachable))
      return false;
  // A call may be handed a hidden global, and give it back.
  return all_of(W.Memory, Holds) &&
         all_of(W.Calls, [&](const Witness::Call &C) {
           return any_of(C.Arguments, std::not_fn(Reachable)) ||
                  (all_of(C.Result, Reachable) && all_of(C.Writes, Holds));
         });
}

bool isStartOfProgram(const Bytecode &P, const Witness &W) {
  auto IsOutside = [&](const Witness::Datum &D) {
    return D.Object == NoObject || D.Object > W.Objects.size() ||
           W.Objects[D.Object - 1].Global.empty();
  };
  auto IsInGlobal = [&](const Witness::Cell &C) {
    return any_of(W.Objects, [&](const Witness::Object &O) {
      return !O.Global.empty() && C.Address - O.Base < O.Size;
    });
  };
  return (W.Pristine || P.Globals.empty()) &&
         all_of(W.Arguments,
                [&](const Witness::Data &D) { return all_of(D, IsOutside); }) &&
         all_of(W.Memory,
                [&](const Witness::Cell &C) {
                  return IsOutside(C.Content) && !IsInGlobal(C);
                }) &&
         all_of(W.Calls, [&](const Witness::Call &C) {
           return C.Writes.empty() && all_of(C.Result, IsOutside);
         });
}

void Plan::shift(unsigned Pointer, uint64_t By) {
  SmallSetVector<unsigned, 4> Together;
  Together.insert(Pointer);
  for (size_t Done = 0; Done < Together.size(); ++Done)
    for (const Tie &Each : Ties)
      if (is_contained({Each.Mover, Each.Anchor}, Together[Done]))
        Together.insert_range(std::array{Each.Mover, Each.Anchor});
  for (const unsigned Each : Together)
    Pointers[Each] += By;
}

std::optional<unsigned> Plan::pointerNear(uint64_t Address,
                                          size_t Count) const {
  std::optional<unsigned> Nearest;
  uint64_t Least = MaxTiedDistance;
  for (const unsigned I : seq(std::min(Count, Pointers.size())))
    if (Pointers[I] && AbsoluteDifference(Pointers[I], Address) <= Least) {
      Least = AbsoluteDifference(Pointers[I], Address);
      Nearest = I;
    }
  return Nearest;
}

namespace {
class Planner : public Grower, public Observer {
public:
  Planner(const Bytecode &P, Plan &Draft)
      : P(P), Draft(Draft), Input(Draft.Draft) {
    if (Draft.Lazy) {
      Result.Taken = std::make_unique<Course>();
      Result.Taken->Blocks.insert(&P.entry().front());
    }
    placeGlobals(P, Input);
    Globals = Input.Objects.size();
    Input.Objects.reserve(Globals + Input.Arguments.size());
    Result.Accesses.reserve(32);
    for (auto [Formal, Data] :
         zip(P.codeOf(P.entry()).Parameters, Input.Arguments))
      for (auto [Leaf, D] : zip(Formal.Leaves, Data))
        if (Leaf->isPointerTy()) {
          D.Bits = place(Input.Objects.size() + 1, Leaf);
          if (D.Bits.isZero()) {
            D.Bits =
                nullOf(*P.entry().getParent(), Leaf->getPointerAddressSpace());
            continue;
          }
          Input.Objects.push_back({D.Bits.getZExtValue()});
          D.Object = Input.Objects.size();
        }
    Started = true;
  }

  uint64_t place(ObjectId Id, Type *T) override {
    unsigned Space = T->getPointerAddressSpace();
    size_t Index = Placed++;
    const AddressRange Range =
        addressRange(AddressModel::Mappable, P.layout(), Space);
    if (Index == Draft.Pointers.size()) {
      uint64_t Limit = Range.High;
      uint64_t Spacing = std::min<uint64_t>(Limit / 256, 1 << 23);
      uint64_t Offset = Spacing * (2 + Index % 120);
      bool Null =
          Draft.Lazy
              ? Index >= MaxLazyPointers
              : Started && (Index >= MaxPointers ||
                            mix(Input.Seed, Index) % (Index < 8 ? 16 : 4) == 0);
      Draft.Pointers.push_back(Null         ? 0
                               : Draft.High ? Limit - 4 * Spacing - Offset
                                            : Offset);
    }
    uint64_t Address = Draft.Pointers[Index] & maxUIntN(widthOf(T, P.layout()));
    if (Address) {
      Extents.resize(Id + 1);
      Extents[Id] = {Address, Address, Id, unsigned(Index), Space, Range};
    }
    return Address;
  }

  bool cover(ObjectId Id, uint64_t Address, uint64_t Size,
             bool Wanted) override {
    Extent &E = Extents[Id];
    const AddressRange &Range = E.Range;
    if (Address < Range.Low || Address > Range.High ||
        Size > Range.High - Address)
      return false;
    if (!Wanted || Draft.Roomy) {
      if (Draft.Tight && !std::exchange(E.Used, true))
        E.Low = E.High = Address;
      E.Low = std::min(E.Low, Address);
      E.High = std::max(E.High, Address + Size);
    }
    return true;
  }

  void addCell(const Witness::Cell &C, uint64_t Writer) override {
    (Writer ? Written[Writer - 1] : Cells).push_back(C);
  }

  // A number stays with its pointer, wherever that is moved.
  uint64_t choose(const Origin &At, const Instruction &Use,
                  unsigned Width) override {
    const bool IsInput =
        At.Object < Extents.size() && Extents[At.Object].Id != NoObject;
    const unsigned Pointer = IsInput ? Extents[At.Object].Pointer : 0;
    const uint64_t Key =
        IsInput ? mix(Pointer, At.Address - Draft.Pointers[Pointer])
                : mix(~At.Writer, At.Address);
    const auto Given = Draft.Numbers.find(Key);
    const uint64_t Value = (Given != Draft.Numbers.end()
                                ? Given->second
                                : likelyNumber(Use, Width, Input.Seed, Key)) &
                           maxUIntN(Width);
    Result.Taken->Choices.push_back({Key, Value, Width});
    return Value;
  }

  bool choosesMore() const override {
    return Result.Taken->Choices.size() < MaxChoices;
  }

  void onOperands(const Instruction &I, const Scalar &A,
                  const Scalar &B) override {
    if (const unsigned Turn = Turns[{&I, Contexts.back()}]++;
        Turn < KeptTurns && A.Bits.getBitWidth() <= 64)
      Result.Taken->Decisions.push_back({&I, A.Bits, B.Bits, unsigned(Placed),
                                         unsigned(Result.Taken->Choices.size()),
                                         Contexts.back(), Turn});
  }

  void onBlock(const BasicBlock &Block) override {
    if (Draft.Lazy)
      Result.Taken->Blocks.insert(&Block);
  }

  // Past a few calls, the context stays as it is, or a recursion had no end of
  // new ones.
  void onEnter(const CallBase &Call) override {
    if (Draft.Lazy)
      Contexts.push_back(Contexts.size() > MaxContextDepth
                             ? Contexts.back()
                             : hash_combine(Contexts.back(), &Call) / 4 * 2);
  }

  void onLeave() override {
    if (Draft.Lazy)
      Contexts.pop_back();
  }

  void onCalleeBlock(const BasicBlock &Block) override { onBlock(Block); }

  void addCall(const Witness::Call &C) override {
    Input.Calls.insert(Input.Calls.begin(), C);
  }

  void onAccess(const Access &A) override {
    DryRun::Step Step{A};
    if (A.Object < Extents.size() && Extents[A.Object].Id != NoObject) {
      Step = {A, Extents[A.Object].Pointer, true,
              Extents[A.Object].AddressSpace};
    } else if (A.Object <= Globals) {
      const auto &[G, Facts] = P.Globals.begin()[A.Object - 1];
      Step = {A, std::nullopt, !Facts.Hidden, G->getAddressSpace()};
    }
    if (Result.Accesses.size() < 2 * KeptAccesses)
      Result.Accesses.push_back(Step);
    else
      Result.Accesses[KeptAccesses + Overflow++ % KeptAccesses] = Step;
  }

  void onOpaqueCall(const CallBase &Call, const Witness::Call &Id) override {
    if (Result.Calls.size() < KeptAccesses)
      Result.Calls.push_back({&Call, Id});
    if (!Draft.Lazy)
      return;
    if (Id.Ordinal)
      Callees.push_back(Id.Callee);
    if (Course &Taken = *Result.Taken;
        Id.Ordinal && CallRights(Call).mayHalt() &&
        (Taken.Stops.empty() ||
         Taken.Stops.back().Blocks < Taken.Blocks.size()))
      Taken.Stops.push_back({Id, Taken.Blocks.size()});
  }

  DryRun run(uint64_t MaxSteps) {
    Machine M(P, Input,
              {.MaxSteps = MaxSteps,
               .Watcher = this,
               .Growing = this,
               .Lazy = Draft.Lazy,
               .Guesses = Draft.Lazy});
    M.run();
    Result.Steps = std::min(M.steps(), MaxSteps);
    if (M.defined()) {
      fit();
    } else {
      Result.Reason = M.failure();
      Result.OutOfSteps = M.status() == Status::OutOfSteps;
    }
    return std::move(Result);
  }

private:
  struct Extent {
    uint64_t Low;
    uint64_t High;
    ObjectId Id;
    unsigned Pointer;
    unsigned AddressSpace;
    AddressRange Range;
    bool Used = false;
  };

  /// Makes the extents of tied pointers overlap.
  void joinTies() {
    for (const Plan::Tie &Each : Draft.Ties) {
      auto ExtentOf = [&](unsigned Pointer) {
        return find_if(Extents,
                       [&](const Extent &E) { return E.Pointer == Pointer; });
      };
      Extent *A = ExtentOf(Each.Mover);
      Extent *B = ExtentOf(Each.Anchor);
      if (A == Extents.end() || B == Extents.end() ||
          AbsoluteDifference(A->Low, B->Low) > MaxTiedDistance)
        continue;
      A->Low = B->Low = std::min(A->Low, B->Low);
      A->High = B->High = std::max({A->High, B->High, A->Low + 1});
    }
  }

  /// Has each call write what the run has found in the locals that it was
  /// given.
  void addWrites() {
    for (const auto &[Ordinal, Writes] : Written) {
      const Witness::Call Id{Callees[Ordinal], Ordinal};
      auto Listed = find_if(Input.Calls, [&](const Witness::Call &C) {
        return isSameCall(C, Id);
      });
      if (Listed == Input.Calls.end())
        Listed = Input.Calls.insert(Listed, Id);
      append_range(Listed->Writes, Writes);
    }
  }

  /// Makes one object of extents that overlap. One that overlaps a global is
  /// that global.
  void fit() {
    Input.Objects.resize(Globals);
    SmallVector<ObjectId, 16> Renamed(Extents.size() + 1, NoObject);
    erase_if(Extents, [](const Extent &E) { return E.Id == NoObject; });
    joinTies();
    addWrites();
    sort(Extents, [](const Extent &A, const Extent &B) {
      return std::tie(A.Low, A.Id) < std::tie(B.Low, B.Id);
    });
    unsigned LastSpace = 0;
    for (const Extent &E : Extents) {
      auto Host = find_if(Input.Objects, [&](const Witness::Object &O) {
        return E.Low < O.Base + O.Size && O.Base < std::max(E.High, E.Low + 1);
      });
      if (Host == Input.Objects.end()) {
        Host = Input.Objects.insert(Host, {E.Low, E.High - E.Low});
        LastSpace = E.AddressSpace;
      } else if (Host->Global.empty()) {
        // The extents are sorted, so the host is the last object.
        if (E.AddressSpace != LastSpace) {
          Result.Reason = "objects of two address spaces overlap";
          return;
        }
        Host->Size = std::max(Host->Size, E.High - Host->Base);
      } else if (const auto &[G, Facts] =
                     P.Globals.begin()[Host - Input.Objects.begin()];
                 Facts.Hidden || G->getAddressSpace() != E.AddressSpace) {
        Result.Reason = "an input pointer reaches a global that it cannot";
        return;
      } else if (E.Low < Host->Base || E.High > Host->Base + Host->Size) {
        Result.Reason = "an input pointer sticks out of a global";
        return;
      }
      Renamed[E.Id] = Host - Input.Objects.begin() + 1;
    }

    auto Rename = [&](Witness::Datum &D) {
      D.Object = D.Object < Renamed.size() ? Renamed[D.Object] : NoObject;
    };
    for (Witness::Data &Data : Input.Arguments)
      for_each(Data, Rename);
    for (Witness::Call &C : Input.Calls) {
      for_each(C.Result, Rename);
      for (Witness::Cell &Write : C.Writes)
        Rename(Write.Content);
    }
    for (Witness::Cell &C : Cells) {
      Rename(C.Content);
      Input.Memory.push_back(C);
    }
    Result.Input = std::move(Input);
  }

  const Bytecode &P;
  Plan &Draft;
  Witness Input;
  size_t Globals = 0;
  size_t Placed = 0;
  size_t Overflow = 0;
  bool Started = false;
  /// By the object of each input pointer. The others have no Id.
  SmallVector<Extent, 12> Extents;
  std::vector<Witness::Cell> Cells;
  /// For a lazy run. The first two are by the ordinals of calls.
  std::vector<std::string> Callees;
  std::map<uint64_t, std::vector<Witness::Cell>> Written;
  DenseMap<std::pair<const Instruction *, uint64_t>, unsigned> Turns;
  SmallVector<uint64_t> Contexts = {0};
  DryRun Result;
};
} // namespace

DryRun dryRun(const Bytecode &P, Plan &Draft, uint64_t MaxSteps) {
  return Planner(P, Draft).run(MaxSteps);
}

} // namespace ptrfuzz::exec
