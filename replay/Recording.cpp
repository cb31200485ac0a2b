#include "replay/Recording.h"

using namespace llvm;

namespace ptrfuzz::replay {

using namespace exec;

/// They keep a driver small enough to read and to compile.
static constexpr size_t MaxBytes = 1 << 16;
static constexpr size_t MaxCalls = 256;
static constexpr size_t MaxSeenBytes = 256;
/// Far less than the stack of a process holds.
static constexpr uint64_t MaxStackBytes = 1 << 20;

ObjectId objectAt(const Witness &W, uint64_t Address) {
  for (auto [Index, O] : enumerate(W.Objects))
    if (Address - O.Base < O.Size)
      return Index + 1;
  return NoObject;
}

void moveObject(Witness &W, ObjectId Id, uint64_t Base) {
  Witness::Object &O = W.Objects[Id - 1];
  uint64_t Shift = Base - O.Base;
  auto MoveDatum = [&](Witness::Datum &D) {
    if (D.Object == Id)
      D.Bits += Shift;
  };
  auto MoveCell = [&](Witness::Cell &C) {
    if (C.Address - O.Base < O.Size)
      C.Address += Shift;
    MoveDatum(C.Content);
  };
  for (Witness::Data &Data : W.Arguments)
    for_each(Data, MoveDatum);
  for_each(W.Memory, MoveCell);
  for (Witness::Call &C : W.Calls) {
    for_each(C.Result, MoveDatum);
    for_each(C.Writes, MoveCell);
  }
  O.Base = Base;
}

namespace {
class Recorder : public Observer {
public:
  Recorder(const Bytecode &P, const Witness &W, Role Part, uint64_t MaxSteps)
      : Run(P, W, {.Part = Part, .MaxSteps = MaxSteps, .Watcher = this}) {}

  void onAccess(const Access &A) override {
    if (Run.Mem.isLocal(A.Object))
      return;
    for (uint64_t I = 0; I < A.Size && Touched.size() <= MaxBytes; ++I) {
      Touched.insert(A.Address + I);
      if (A.Write && Written.size() < MaxSeenBytes)
        Written.insert(A.Address + I);
    }
  }

  void onOpaqueCall(const CallBase &Call, const Witness::Call &Id) override {
    // Asking for the effect brings us here again.
    if (Asking || Calls.size() > MaxCalls)
      return;
    Indirect |= !Run.callee();
    Asking = true;
    RecordedCall &C =
        Calls.emplace_back(RecordedCall{Id.Callee, Id.Ordinal.has_value(),
                                        Run.arguments().vec(), Run.effect()});
    Asking = false;

    CallRights Rights(Call);
    for (auto [I, Operand] : enumerate(C.Arguments)) {
      if (!Rights.narrowed() && isRefSet(Rights.through(I)) &&
          !Operand[0].Marks)
        if (ObjectId Home = Run.Mem.objectAt(Operand[0].address(), 1)) {
          C.FirstBytes[I] = byteAt(Operand[0].address(), Home);
          // The stub looks at it, so the driver has to set it.
          if (!Run.Mem.isLocal(Home))
            touch(Operand[0].address(), 1);
        }
      if (Call.isByValArgument(I))
        noteCopy(
            C, I,
            Call.getDataLayout().getTypeStoreSize(Call.getParamByValType(I)));
      markLocals(Operand);
    }
    for (uint64_t Address : Written)
      if (ObjectId Home = Run.Mem.objectAt(Address, 1);
          maySee(Call, Rights, Home, Run.Mem.get(Home, Address).Writer))
        C.Sees[Address] = byteAt(Address, Home);
      else
        C.Hidden.insert(Address);
  }

  Byte byteAt(uint64_t Address, ObjectId Home) const {
    Byte B = Run.Mem.get(Home, Address);
    if (Run.Mem.isLocal(B.Object) || !Run.Mem[Home].Alive ||
        Run.Mem[Home].Dormant)
      B.Marks |= Chosen;
    return B;
  }

  void touch(uint64_t Address, uint64_t Size) {
    for (uint64_t I = 0; I < Size && Touched.size() <= MaxBytes; ++I)
      Touched.insert(Address + I);
  }

  void markLocals(MutableRow Values) const {
    for (Scalar &S : Values)
      if (Run.Mem.isLocal(S.Object))
        S.Marks |= Chosen;
  }

  std::set<uint64_t> Touched;
  std::vector<RecordedCall> Calls;
  bool Indirect = false;

private:
  void noteCopy(RecordedCall &C, unsigned Argument, uint64_t Size) {
    Scalar &Source = C.Arguments[Argument][0];
    if (const ObjectId Home = Run.Mem.objectAt(Source.address(), Size)) {
      if (!Run.Mem.isLocal(Home))
        touch(Source.address(), Size);
      for (uint64_t I = 0; I < std::min<uint64_t>(Size, MaxSeenBytes); ++I)
        C.Copied.push_back({Argument, I, byteAt(Source.address() + I, Home)});
    }
    Source.Marks |= Chosen;
  }

  bool maySee(const CallBase &Call, const CallRights &Rights, ObjectId Home,
              Tag Writer) const {
    if (Rights.narrowed())
      return false;
    if (isRefSet(Rights.elsewhere()) && Run.Mem[Home].Escaped &&
        !Run.Promises.isPrivate(Writer))
      return true;
    return any_of(enumerate(Run.arguments()), [&](const auto &Operand) {
      return isRefSet(Rights.through(Operand.index())) &&
             !Call.isByValArgument(Operand.index()) &&
             Operand.value()[0].Object == Home &&
             Operand.value()[0].Basis == Writer;
    });
  }

  std::set<uint64_t> Written;
  bool Asking = false;

public:
  /// Last, since it tells of accesses while it is made.
  Machine Run;
};
} // namespace

Expected<Recording> Recording::of(const Bytecode &P, const Witness &W,
                                  Role Part, uint64_t MaxSteps,
                                  const Picture &AlsoWatched) {
  Recorder Watcher(P, W, Part, MaxSteps);
  Machine &M = Watcher.Run;
  M.run();
  // The interpreter copies these on entry, and tells of no access.
  const Function &F = P.entry();
  for (auto [A, Data] : zip(F.args(), W.Arguments))
    if (A.hasByValAttr())
      Watcher.touch(Scalar::of(Data[0]).address(),
                    F.getDataLayout().getTypeStoreSize(A.getParamByValType()));
  if (Watcher.Indirect)
    return createStringError("a call through a pointer from outside");
  if (Watcher.Touched.size() > MaxBytes)
    return createStringError("a run that touches more than " + Twine(MaxBytes) +
                             " bytes");
  if (Watcher.Calls.size() > MaxCalls)
    return createStringError("a run with more than " + Twine(MaxCalls) +
                             " calls");

  uint64_t Stack = 0;
  for (ObjectId Id = 1; Id <= M.Mem.lastObject(); ++Id)
    if (M.Mem[Id].What == Object::Kind::Stack)
      Stack = SaturatingAdd(Stack, M.Mem[Id].Size);
  if (Stack > MaxStackBytes)
    return createStringError("a run with more than " + Twine(MaxStackBytes) +
                             " bytes of allocas");

  Recording R{.Defined = M.defined(),
              .Halted = M.status() == Status::Halted,
              .Result = OwnedRow(M.result())};
  R.MayUnwind = R.Halted && unwindingShowsMemory(cast<CallBase>(*M.where()), F);
  Watcher.markLocals(R.Result);
  R.Calls = std::move(Watcher.Calls);
  const Machine Fresh(P, W, {.Part = Part, .MaxSteps = MaxSteps});
  auto Watch = [&](uint64_t Address) {
    if (ObjectId Home = objectAt(W, Address)) {
      R.Initial[Address] = Fresh.Mem.get(Home, Address);
      R.Final[Address] = Watcher.byteAt(Address, Home);
    }
  };
  for_each(Watcher.Touched, Watch);
  for_each(make_first_range(AlsoWatched), Watch);
  // A pointer can only be set up whole.
  for (auto [Address, B] : Picture(R.Initial))
    for (unsigned I = 0; B.Object != NoObject && I < B.Width / 8u; ++I)
      Watch(Address - B.Position + I);
  return R;
}

Witness atPageEdges(Witness Input, bool End) {
  constexpr uint64_t Page = 4096;
  for (auto [Index, O] : enumerate(Input.Objects))
    if (O.Global.empty() && O.Size < Page * Page)
      moveObject(Input, Index + 1,
                 0x50000000 + 2 * Index * Page * Page - (End ? O.Size : 0));
  return Input;
}

} // namespace ptrfuzz::replay
