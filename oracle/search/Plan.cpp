#include "oracle/search/Plan.h"
#include "ir/InputModel.h"
#include "support/Random.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// How many accesses are kept from each end of a run.
static constexpr size_t KeptAccesses = 96;
/// Later pointers from memory are null, so that a list ends.
static constexpr size_t MaxPointers = 64;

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

namespace {
class Planner : public Grower, public Observer {
public:
  Planner(const Bytecode &P, Plan &Draft)
      : P(P), Draft(Draft), Input(Draft.Draft) {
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
          Started && (Index >= MaxPointers ||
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

  void addCell(const Witness::Cell &C) override { Cells.push_back(C); }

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
  }

  DryRun run(uint64_t MaxSteps) {
    Machine M(P, Input,
              {.MaxSteps = MaxSteps, .Watcher = this, .Growing = this});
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

  /// Makes one object of extents that overlap. One that overlaps a global is
  /// that global.
  void fit() {
    Input.Objects.resize(Globals);
    SmallVector<ObjectId, 16> Renamed(Extents.size() + 1, NoObject);
    erase_if(Extents, [](const Extent &E) { return E.Id == NoObject; });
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
    for (Witness::Call &C : Input.Calls)
      for_each(C.Result, Rename);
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
  DryRun Result;
};
} // namespace

DryRun dryRun(const Bytecode &P, Plan &Draft, uint64_t MaxSteps) {
  return Planner(P, Draft).run(MaxSteps);
}

} // namespace ptrfuzz::exec
