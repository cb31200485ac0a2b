#include "oracle/exec/Lockstep.h"
#include "oracle/Meter.h"
#include "oracle/ir/Names.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// How much of a local object is compared when it is shown to the world.
static constexpr uint64_t ComparedBytes = 4096;

Lockstep::Lockstep(const Program &Before, const Program &After,
                   const Witness &Input, uint64_t MaxSteps,
                   Observer *OldWatcher, Observer *NewWatcher)
    : Old(Before, Input, {Role::Before, MaxSteps, OldWatcher}),
      New(After, Input,
          {Role::After, SaturatingMultiply<uint64_t>(MaxSteps, 4), NewWatcher}),
      Before(Before), Input(Input) {}

void Lockstep::differ(Shows How, StringRef Place, const Twine &Text) {
  if (!Found)
    Found = {How, Place, Text.str(), New.where()};
}

static bool isReal(ObjectId Id) { return Id != NoObject && Id != AnyObject; }

void Lockstep::compare(const Scalar &A, const Scalar &B, Type *T,
                       StringRef Place, Description What) {
  if (Found || (A.Marks & (Poison | Loose)))
    return;
  auto Differ = [&](Shows How) {
    differ(How, Place,
           formatv("{0} is {1} before the pass, and {2}{3} after it", What(),
                   describe(A.datum(), T, Input), describe(B.datum(), T, Input),
                   How == Shows::Provenance ? " without that provenance" : ""));
  };
  if (B.poison())
    return Differ(Shows::Poison);
  if (A.Marks)
    return;
  if (Old.Mem.isLocal(A.Object)) {
    const Object &O = Old.Mem[A.Object];
    if (!O.Alive || !O.holds(A.address(), 0))
      return;
    Twin Other{B.Object == AnyObject ? New.Mem.objectAt(B.address(), 0)
                                     : B.Object,
               B.address() - A.address()};
    auto [Entry, First] = Twins.try_emplace(A.Object, Other);
    if (!First && O.Escaped && Entry->second.Shift != Other.Shift)
      return Differ(Shows::Value);
    Shown.insert(A.Object);
    return;
  }
  const GlobalObject *Global =
      isReal(A.Object) ? Old.Mem[A.Object].Global : nullptr;
  if (Global && Global->hasAtLeastLocalUnnamedAddr() &&
      Old.Mem[A.Object].ReadOnly)
    return;
  if (!APInt::isSameValue(A.Bits, B.Bits))
    return Differ(Shows::Value);
  if (isReal(A.Object) && B.Object != AnyObject && A.Object != B.Object)
    Differ(Shows::Provenance);
}

void Lockstep::compareByte(ObjectId Id, uint64_t Address, Twin Other) {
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
  if (!isReal(A.Object)) {
    uint8_t Mask = specifiedBits(A.Written ? A : B, Before.layout());
    return compare({.Bits = APInt(8, A.Bits & Mask), .Marks = A.Marks},
                   {.Bits = APInt(8, B.Bits & Mask), .Marks = B.Marks},
                   Type::getInt8Ty(Context), "memory", What);
  }
  // A pointer is compared whole, whichever of its bytes has changed.
  Type *T = PointerType::get(Context, 0);
  Address -= A.Position;
  compare(Old.peek(Id, Address, T, A.Width),
          New.peek(Other.Object, Address + Other.Shift, T, A.Width), T,
          "memory", What);
}

void Lockstep::compareChanges(
    function_ref<bool(const Machine &, ObjectId, Tag)> Visible) {
  for (Machine *M : {&Old, &New})
    M->Mem.visitChanges([&](uint64_t Address) {
      // What stays unsettled is visited again at every call.
      meter().Steps += Address % 4 == 0;
      ObjectId Id = M->Mem.objectAt(Address, 1);
      if (M->Mem[Id].Local || !Old.Mem[Id].Alive)
        return true;
      // A global that one side does not have at all cannot be looked at.
      if (Old.Mem[Id].Global && !New.Mem[Id].Global)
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
      for (uint64_t I = 0; I < std::min(O.Size, ComparedBytes); ++I)
        compareByte(Id, O.Base + I, Twins.lookup(Id));
  }
  Shown.clear();
}

void Lockstep::forgetUnescaped() {
  Shown.clear();
  Twins.remove_if(
      [&](const auto &Entry) { return !Old.Mem[Entry.first].Escaped; });
}

void Lockstep::compareCalls() {
  const auto &Call = cast<CallBase>(*Old.where());
  if (calleeKey(Old.callee()) != calleeKey(New.callee()) ||
      Call.getFunctionType() !=
          cast<CallBase>(New.where())->getFunctionType() ||
      Old.arguments().size() != New.arguments().size())
    return differ(Shows::Value, "call",
                  quote(Call) + " becomes " + quote(*New.where()));

  forgetUnescaped();
  CallRights Rights(Call);
  // What it reaches through a loaded pointer is not its arguments' memory.
  const bool Everywhere = isRefSet(Rights.elsewhere());
  if (!Old.callee())
    compare(Old.operand(Call.getNumOperands() - 1)[0],
            New.operand(New.where()->getNumOperands() - 1)[0],
            Call.getCalledOperand()->getType(), "call",
            [&] { return "the callee of " + quote(Call); });
  for (auto [I, A, B] : enumerate(Old.arguments(), New.arguments())) {
    const bool Copied =
        Call.isByValArgument(I) && isReal(A[0].Object) && isReal(B[0].Object);
    if (Copied) {
      uint64_t Size =
          Before.layout().getTypeStoreSize(Call.getParamByValType(I));
      for (uint64_t K = 0; K < std::min(Size, ComparedBytes); ++K)
        compareByte(A[0].Object, A[0].address() + K,
                    {B[0].Object, B[0].address() - A[0].address()});
    } else {
      for (auto [Leaf, X, Y] :
           zip(leafTypes(Call.getArgOperand(I)->getType()), A, B))
        compare(X, Y, Leaf, "call", [&] {
          return formatv("argument {0} of {1}", I, quote(Call)).str();
        });
    }
    if (!(Copied ? Everywhere : isRefSet(Rights.through(I))) ||
        Rights.narrowed())
      Shown.clear();
    compareTwins(Everywhere);
  }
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
    if (Old.Mem[A.What.Object].Local)
      continue;
    Next =
        std::find_if(Next, New.Volatiles.end(), [&](const VolatileAccess &B) {
          return A.What.Address == B.What.Address &&
                 A.What.Size == B.What.Size && A.What.Write == B.What.Write;
        });
    if (Next == New.Volatiles.end())
      return differ(Shows::Value, "memory",
                    quote(*A.What.Inst) + " no longer happens in its turn");
    if (A.Stored.size() == 1 && Next->Stored.size() == 1)
      compare(A.Stored[0], Next->Stored[0], nullptr, "memory",
              [&] { return "the value of " + quote(*A.What.Inst); });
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
                   describe(Got.datum(), Call->getType(), Input)));
}

void Lockstep::compareEnds() {
  const Function &F = Before.entry();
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
    if (Call.getFunction() != &F || !CallRights(Call).mayUnwind() ||
        classify(Call, Old.callee()) != CallKind::Opaque ||
        F.getAttributes().hasAttrSomewhere(Attribute::DeadOnUnwind) ||
        F.getAttributes().hasAttrSomewhere(Attribute::DeadOnReturn))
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
  switch (New.advance()) {
  case Status::Doubtful:
  case Status::OutOfSteps:
    return;
  case Status::Undefined:
    return differ(Shows::UB, "ub",
                  "after the pass, " +
                      (New.where() ? quote(*New.where()) : "the entry") +
                      " is UB: " + New.reason());
  default:
    if (Old.status() != New.status())
      return differ(Shows::Value, "call",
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
    if (!Found)
      meet();
    CallEffect Effect = Old.effect();
    // A write that cannot be placed in the new run is made in neither.
    erase_if(Effect.Writes, [&](const ForeignWrite &W) {
      return Old.Mem[W.Object].Local && !Twins.contains(W.Object);
    });
    Old.finishCall(Effect);
    if (!Found)
      New.finishCall(translate(std::move(Effect)));
  }
  if (Old.defined() && !Found)
    meet();
  return Found;
}

} // namespace ptrfuzz::exec
