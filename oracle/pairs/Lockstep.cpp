#include "oracle/pairs/Lockstep.h"
#include "ir/Names.h"
#include "oracle/Meter.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// How much of a local object is compared when it is shown to the world.
static constexpr uint64_t ComparedBytes = 4096;

static RunOptions castAs(Role Part, RunOptions Options) {
  Options.Part = Part;
  if (Part == Role::After)
    Options.MaxSteps = SaturatingMultiply<uint64_t>(Options.MaxSteps, 4);
  return Options;
}

Lockstep::Lockstep(const Bytecode &Before, const Bytecode &After,
                   const Witness &Input, const RunOptions &OfOld,
                   const RunOptions &OfNew)
    : OwnRun(std::in_place, Before, Input, castAs(Role::Before, OfOld)),
      Old(*OwnRun), New(After, Input, castAs(Role::After, OfNew)),
      Before(Before), Input(Input) {}

Lockstep::Lockstep(Machine &Source, const Bytecode &After,
                   const RunOptions &OfNew)
    : Old(Source), New(After, Source.Input, castAs(Role::After, OfNew)),
      Before(Source.P), Input(Source.Input) {}

void Lockstep::differ(Shows How, StringRef Place, const Twine &Text,
                      StringRef What) {
  if (Found)
    return;
  std::pair Where(Meeting, What.empty() ? Text.str() : What.str());
  if (Collected)
    Collected->Places.insert(std::move(Where));
  else if (!Excused ||
           (Meeting < Excused->Parting && !Excused->Places.contains(Where)))
    Found = {How, Place, Text.str(), New.where()};
  else
    UsedExcuse = true;
}

void Lockstep::part(Shows How, StringRef Place, const Twine &Text) {
  Parted = true;
  if (Collected)
    Collected->Parting = std::min(Collected->Parting, Meeting);
  differ(How, Place, Text);
}

static bool isReal(ObjectId Id) { return Id != NoObject && Id != AnyObject; }

Lockstep::Twin Lockstep::twinOf(const Scalar &A, const Scalar &B) const {
  ObjectId Id = B.Object;
  // One object may end where another begins.
  if (Id == AnyObject)
    Id = New.Mem.objectAt(B.address(),
                          Old.Mem[A.Object].holds(A.address(), 1) ? 1 : 0);
  return {Id, B.address() - A.address()};
}

void Lockstep::compare(const Scalar &A, const Scalar &B, Type *T,
                       StringRef Place, Description What) {
  if (Found || (A.Marks & (Poison | Loose)))
    return;
  auto Differ = [&](Shows How) {
    differ(How, Place,
           formatv("{0} is {1} before the pass, and {2}{3} after it", What(),
                   describe(A.datum(), T, Input), describe(B.datum(), T, Input),
                   How == Shows::Provenance ? " without that provenance" : ""),
           What());
  };
  if (B.poison())
    return Differ(Shows::Poison);
  if (A.Marks || (B.Marks & Unknown))
    return;
  if (Old.Mem.isLocal(A.Object)) {
    const Object &O = Old.Mem[A.Object];
    if (!O.Alive || !O.holds(A.address(), 0))
      return;
    const Twin Other = twinOf(A, B);
    const auto *Entry = Twins.try_emplace(A.Object, Other).first;
    if (Entry->second.Shift != Other.Shift &&
        (O.Escaped || (Old.status() == Status::AtCall && Old.keeps(A.Object))))
      return Differ(Shows::Value);
    Shown.insert(A.Object);
    return;
  }
  if (Old.Mem.isMergeable(A.Object))
    return;
  if (!APInt::isSameValue(A.Bits, B.Bits))
    return Differ(Shows::Value);
  if (isReal(A.Object) && B.Object != AnyObject && A.Object != B.Object)
    Differ(Shows::Provenance);
}

void Lockstep::compareByte(ObjectId Id, uint64_t Address, Twin Other,
                           bool Alone) {
  Byte A = Old.Mem.get(Id, Address);
  if (Found || (A.Marks & (Poison | Loose)))
    return;
  auto What = [&] {
    return (Old.Mem[Id].Local
                ? "byte " + std::to_string(Address - Old.Mem[Id].Base) +
                      " of a local object"
                : "the memory at " + hex(Address)) +
           (Old.status() == Status::AtCall
                ? ", as " + quote(*Old.where()) + " sees it,"
                : " at the end");
  };
  uint64_t There = Address + Other.Shift;
  scope_exit NotePlace([&] {
    if (Found)
      Found->Address = There;
  });
  if (!New.Mem[Other.Object].Alive || !New.Mem[Other.Object].holds(There, 1))
    return differ(Shows::UB, "memory", What() + " is gone after the pass");

  LLVMContext &Context = Before.entry().getContext();
  Byte B = New.Mem.get(Other.Object, There);
  if (isReal(A.Object) && !Alone) {
    // An intact pointer is compared whole, whichever of its bytes has changed.
    Type *T = PointerType::get(Context, 0);
    const Scalar Whole = Old.peek(Id, Address - A.Position, T, A.Width);
    if (Whole.Object == A.Object)
      return compare(Whole,
                     New.peek(Other.Object, There - A.Position, T, A.Width), T,
                     "memory", What);
  }
  if (Old.Mem.isMovable(A.Object))
    return;
  uint8_t Mask = specifiedBits(A.Written ? A : B, Before.layout());
  compare({.Bits = APInt(8, A.Bits & Mask), .Marks = A.Marks},
          {.Bits = APInt(8, B.Bits & Mask), .Marks = B.Marks},
          Type::getInt8Ty(Context), "memory", What);
}

void Lockstep::compareBytes(ObjectId Id, uint64_t From, uint64_t Size,
                            Twin Other) {
  for (uint64_t I = 0; I < std::min(Size, ComparedBytes); ++I) {
    const Byte A = Old.Mem.get(Id, From + I);
    compareByte(Id, From + I, Other,
                A.Position > I || I - A.Position + A.Width / 8 > Size);
  }
}

void Lockstep::compareChanges(
    function_ref<bool(const Machine &, ObjectId, Tag)> Visible) {
  // Equal bytes are no difference, unless the output has freed them.
  const bool Whole = all_of(seq<ObjectId>(Input.Objects.size()),
                            [&](ObjectId Id) { return New.Mem[Id + 1].Alive; });
  for (Machine *M : {&Old, &New})
    M->Mem.visitChanges(Whole ? &(M == &Old ? New : Old).Mem : nullptr,
                        Old.status() != Status::AtCall, [&](uint64_t Address) {
                          // What stays unsettled is visited again at every
                          // call.
                          meter().Steps += Address % 4 == 0;
                          ObjectId Id = M->Mem.objectAt(Address, 1);
                          if (M->Mem[Id].Local || !Old.Mem[Id].Alive)
                            return true;
                          // Nobody looks at a global that one side lacks, or
                          // that nothing reads.
                          if (const GlobalObject *G = Old.Mem[Id].Global;
                              G && (!New.Mem[Id].Global ||
                                    Before.Globals.find(G)->second.Unread))
                            return true;
                          if (!Visible(*M, Id, M->Mem.get(Id, Address).Writer))
                            return false;
                          compareByte(Id, Address, {Id, 0});
                          return true;
                        });
}

void Lockstep::compareTwins(bool Follow) {
  // Comparing one object may bring more to light.
  const size_t Given = Shown.size();
  for (size_t Done = 0; Done < (Follow ? Shown.size() : Given); ++Done) {
    ObjectId Id = Shown[Done];
    const Object &O = Old.Mem[Id];
    if (O.Alive && !O.Dormant)
      compareBytes(Id, O.Base, O.Size, Twins.lookup(Id));
  }
  Shown.clear();
}

void Lockstep::forgetUnescaped() {
  Shown.clear();
  Twins.remove_if(
      [&](const auto &Entry) { return !Old.Mem[Entry.first].Escaped; });
}

void Lockstep::compareArgument(const CallBase &Call, unsigned Index) {
  const CallRights Rights(Call);
  Row A = Old.arguments()[Index];
  Row B = New.arguments()[Index];
  Type *T = Call.getArgOperand(Index)->getType();
  const bool Reads = isRefSet(Rights.through(Index)) && !Rights.narrowed();
  // What it reaches through a loaded pointer is not its arguments' memory.
  const bool Follows = Reads && isRefSet(Rights.elsewhere());
  const bool Plain =
      T->isPointerTy() && isReal(A[0].Object) && !A[0].Marks && !B[0].poison();

  if (Plain && Call.isByValArgument(Index)) {
    compareBytes(
        A[0].Object, A[0].address(),
        Before.layout().getTypeStoreSize(Call.getParamByValType(Index)),
        twinOf(A[0], B[0]));
  } else if (Plain && Old.Mem.isLocal(A[0].Object) &&
             Call.doesNotCapture(Index) && !isModSet(Rights.through(Index)) &&
             (!Old.Mem[A[0].Object].Escaped || !isModSet(Rights.elsewhere()) ||
              Call.paramHasAttr(Index, Attribute::NoAlias))) {
    // Any object with the same contents will do, and it becomes no twin.
    const Object &O = Old.Mem[A[0].Object];
    if (Reads && O.Alive && !O.Dormant && O.holds(A[0].address(), 0))
      compareBytes(A[0].Object, O.Base, O.Size, twinOf(A[0], B[0]));
  } else {
    for (auto [Leaf, X, Y] : zip(leafTypes(T), A, B))
      compare(X, Y, Leaf, "call", [&] {
        return formatv("argument {0} of {1}", Index, quote(Call)).str();
      });
    if (Reads)
      return compareTwins(Follows);
  }
  if (Follows)
    compareTwins();
  Shown.clear();
}

void Lockstep::compareCalls() {
  const auto &Call = cast<CallBase>(*Old.where());
  if (calleeKey(Old.callee()) != calleeKey(New.callee()) ||
      Call.getFunctionType() !=
          cast<CallBase>(New.where())->getFunctionType() ||
      Old.arguments().size() != New.arguments().size())
    return part(Shows::Value, "call",
                quote(Call) + " becomes " + quote(*New.where()));

  CallRights Rights(Call);
  const bool Everywhere = isRefSet(Rights.elsewhere());
  if (!Old.callee())
    compare(Old.operand(Call.getNumOperands() - 1)[0],
            New.operand(New.where()->getNumOperands() - 1)[0],
            Call.getCalledOperand()->getType(), "call",
            [&] { return "the callee of " + quote(Call); });
  for (unsigned I = 0; I < Call.arg_size(); ++I)
    compareArgument(Call, I);
  if (Rights.narrowed())
    return;

  compareChanges([&](const Machine &M, ObjectId Id, Tag Writer) {
    if (Everywhere && Old.Mem[Id].Escaped && !M.Promises.isPrivate(Writer))
      return true;
    return any_of(seq(Call.arg_size()), [&](unsigned I) {
      return isRefSet(Rights.through(I)) && !Call.isByValArgument(I) &&
             M.arguments()[I][0].Object == Id &&
             M.arguments()[I][0].Basis == Writer;
    });
  });
  if (!Everywhere)
    return Shown.clear();
  for (ObjectId Id : Twins.keys())
    if (Old.Mem[Id].Escaped)
      Shown.insert(Id);
  compareTwins();
}

// A pass may turn a volatile memcpy into more volatile accesses, so the
// original's need only be among the new ones.
void Lockstep::compareVolatiles() {
  auto Next = New.Volatiles.begin();
  for (const VolatileAccess &A : Old.Volatiles) {
    if (Old.Mem.isMovable(A.What.Object))
      continue;
    if (isa<MemIntrinsic>(A.What.Inst)) {
      if (none_of(New.Volatiles, [&](const VolatileAccess &B) {
            return A.What.Write == B.What.Write && A.What.overlaps(B.What);
          }))
        return differ(Shows::Value, "memory",
                      quote(*A.What.Inst) + " no longer happens");
      continue;
    }
    std::optional<Mismatch> Nearest;
    Next =
        std::find_if(Next, New.Volatiles.end(), [&](const VolatileAccess &B) {
          if (A.What.Address != B.What.Address || A.What.Size != B.What.Size ||
              A.What.Write != B.What.Write)
            return false;
          if (A.Stored.size() == 1 && B.Stored.size() == 1)
            compare(A.Stored[0], B.Stored[0], nullptr, "memory",
                    [&] { return "the value of " + quote(*A.What.Inst); });
          if (!Nearest)
            Nearest = Found;
          return !std::exchange(Found, std::nullopt);
        });
    if (Next == New.Volatiles.end()) {
      Found = std::move(Nearest);
      return differ(Shows::Value, "memory",
                    quote(*A.What.Inst) + " no longer happens in its turn");
    }
    ++Next;
  }
}

// A function that returns what memcmp did has a fixed sign, and with bcmp, a
// result that is not zero.
void Lockstep::compareSigns() {
  const auto *Return = dyn_cast<ReturnInst>(Old.where());
  const CallBase *Call = Old.SureComparison;
  if (!Return || !Call || Return->getReturnValue() != Call ||
      Old.result()[0].Marks != Chosen)
    return;
  bool Signed = classify(*Call, Call->getCalledFunction()) == CallKind::Memcmp;
  bool Negative = Old.result()[0].Bits.isNegative();
  const Scalar &Got = New.result()[0];
  if (Got.Bits.isZero() || (Signed && Got.Bits.isNegative() != Negative))
    differ(Shows::Value, "result",
           formatv("the result is {0} before the pass, and {1} after it",
                   !Signed    ? "not 0"
                   : Negative ? "negative"
                              : "positive",
                   describe(Got.datum(), Call->getType(), Input)),
           "the result");
}

// One that returns what llvm.objectsize did returns a bound on the true size.
void Lockstep::compareObjectSize() {
  const auto *Return = dyn_cast<ReturnInst>(Old.where());
  const CallBase *Call = Old.SizeQuery;
  if (!Return || !Call || Return->getReturnValue() != Call ||
      New.result()[0].Marks || !Old.TrueSize ||
      !isUIntN(New.result()[0].Bits.getBitWidth(), *Old.TrueSize))
    return;
  const bool IsLower = cast<Constant>(Call->getArgOperand(1))->isOneValue();
  const Scalar &Got = New.result()[0];
  if (IsLower ? Got.Bits.ugt(*Old.TrueSize) : Got.Bits.ult(*Old.TrueSize))
    differ(Shows::Value, "result",
           formatv("the result is at {0} {1} before the pass, and {2} after it",
                   IsLower ? "most" : "least", *Old.TrueSize,
                   describe(Got.datum(), Call->getType(), Input)),
           "the result");
}

void Lockstep::compareEnds() {
  const Function &F = Before.entry();
  // A function that is unwound loses its stack like one that returns.
  for (ObjectId Id = 1; Id <= Old.Mem.lastObject(); ++Id)
    if (Old.Mem[Id].What == Object::Kind::Stack)
      Old.Mem[Id].Alive = false;
  compareVolatiles();

  // An input object may be read-only, unless the original writes to it or a
  // parameter says that it is not.
  for (ObjectId Id = 1; Id <= Input.Objects.size(); ++Id) {
    bool Writable = Old.Mem[Id].Written || !Old.Mem[Id].Alive ||
                    Old.Mem[Id].What == Object::Kind::Global ||
                    any_of(F.args(), [&](const Argument &A) {
                      return (A.hasAttribute(Attribute::Writable) ||
                              A.hasStructRetAttr()) &&
                             Input.Arguments[A.getArgNo()][0].Object == Id;
                    });
    if (New.Mem[Id].Written && !Writable)
      differ(
          Shows::UB, "memory",
          formatv("m{0} is written only after the pass, and may be read-only",
                  Id));
    if (Old.Mem[Id].Alive && !New.Mem[Id].Alive)
      differ(Shows::UB, "memory",
             formatv("m{0} is freed only after the pass", Id));
  }

  if (Old.status() == Status::Halted) {
    const auto &Call = cast<CallBase>(*Old.where());
    if (!unwindingShowsMemory(Call, F) ||
        classify(Call, Old.callee()) != CallKind::Opaque)
      return;
  }
  forgetUnescaped();
  for (auto [I, Leaf] : enumerate(leafTypes(F.getReturnType())))
    if (I < Old.result().size())
      compare(Old.result()[I], New.result()[I], Leaf, "result", [&] {
        return Old.result().size() == 1
                   ? std::string("the result")
                   : formatv("part {0} of the result", I).str();
      });
  compareSigns();
  compareObjectSize();
  compareChanges([](const Machine &, ObjectId, Tag) { return true; });
  for (ObjectId Id : Twins.keys())
    if (Old.Mem[Id].What == Object::Kind::Heap)
      Shown.insert(Id);
  compareTwins();
}

void Lockstep::meet() {
  auto Course = [](const Machine &M) {
    return M.status() == Status::Returned ? "returns"
           : M.status() == Status::AtCall ? "runs " + quote(*M.where())
                                          : "stops in " + quote(*M.where());
  };
  ++Meeting;
  switch (New.advance()) {
  case Status::Doubtful:
  case Status::OutOfSteps:
    return;
  case Status::Undefined:
    return part(Shows::UB, "ub",
                "after the pass, " +
                    (New.where() ? quote(*New.where()) : "the entry") +
                    " is UB: " + New.reason());
  default:
    if (Old.status() != New.status())
      return part(Shows::Value, "call",
                  "where the original " + Course(Old) + ", the new code " +
                      Course(New));
    return Old.status() == Status::AtCall ? compareCalls() : compareEnds();
  }
}

CallEffect Lockstep::translate(CallEffect Effect) const {
  for (ForeignWrite &W : Effect.Writes) {
    if (!Old.Mem[W.Object].Local)
      continue;
    W.Address += Twins.lookup(W.Object).Shift;
    W.Object = Twins.lookup(W.Object).Object;
  }
  return Effect;
}

std::optional<Mismatch> Lockstep::run() {
  // A mismatch counts only if the original has no UB later on either.
  while (Old.advance() == Status::AtCall) {
    if (inStep())
      meet();
    CallEffect Effect = Old.effect();
    // A write that cannot be placed in the new run is made in neither.
    erase_if(Effect.Writes, [&](const ForeignWrite &W) {
      return Old.Mem[W.Object].Local && !Twins.contains(W.Object);
    });
    Old.finishCall(Effect);
    if (inStep())
      New.finishCall(translate(std::move(Effect)));
    forgetUnescaped();
  }
  if (Old.defined() && inStep())
    meet();
  return Found;
}

} // namespace ptrfuzz::exec
