// Loads, stores and atomics: when they are UB, and how values become bytes.

#include "ir/Names.h"
#include "oracle/exec/Machine.h"

using namespace llvm;

namespace ptrfuzz::exec {

// The attributes of every active function, and of the parameters that the
// pointer is based on, must allow the access. A function's own objects and
// constant globals are exempt.
bool Machine::permitted(const Access &A) const {
  if (Mem[A.Object].ReadOnly)
    return !A.Write;
  if (Mem[A.Object].What == Object::Kind::Stack && isUnderTailCall(A))
    return false;
  // What a function wrote itself, it may read back. An inner one is known to
  // have written only what went through its own parameter \p Own.
  auto Allows = [&](ModRefInfo Allowed, bool Inner, Tag Own = NoTag) {
    if (A.Write || isRefSet(Allowed) || !isModSet(Allowed))
      return A.Write ? isModSet(Allowed) : isRefSet(Allowed);
    const Byte B = Mem.get(A.Object, A.Address);
    return B.Written && (!Inner || Options.Part == Role::After ||
                         (Own != NoTag && Promises.isBasedOn(B.Writer, Own)));
  };
  for (Tag T = A.Basis; T > UnknownTag; T = Promises[T].Parent)
    if (Promises[T].Active &&
        !Allows(Promises[T].Allowed, !is_contained(Frames.front().Tags, T), T))
      return false;
  // A pass may have made it from any parameter.
  if (Options.Part == Role::After && A.Basis == UnknownTag)
    return Mem[A.Object].Local ||
           Allows(P.entry().getMemoryEffects().getModRef(), /*Inner=*/false);
  for (const Frame &F : Frames)
    if (!Allows(Mem[A.Object].HasErrno ? F.OnErrno | F.Elsewhere : F.Elsewhere,
                F.Caller != nullptr) &&
        !(Mem[A.Object].Local && A.Object > F.LastOuterObject) &&
        none_of(F.Tags, [&](Tag T) { return Promises.isBasedOn(A.Basis, T); }))
      return false;
  return !A.Write || none_of(InvariantRanges, [&](const Access &Range) {
    return Range.overlaps(A) &&
           is_contained({NoObject, AnyObject, A.Object}, Range.Object);
  });
}

/// The bytes of a read of \p Size that become poison together. A wide load may
/// span gaps that belong to others, as long as it drops those lanes.
static uint64_t laneSize(const Instruction &Read, uint64_t Size) {
  const auto *Vector = dyn_cast<FixedVectorType>(Read.getType());
  if (!isa<LoadInst>(Read) || !Vector)
    return Size;
  const uint64_t Bits =
      Read.getDataLayout().getTypeSizeInBits(Vector->getElementType());
  return Bits % 8 == 0 ? Bits / 8 : Size;
}

void Machine::record(Access A) {
  A.Site = Frames.size() > 1 ? Frames[1].Caller->Inst : A.Inst;
  A.Entered = Frames.back().Entered;
  A.Depth = Frames.size();
  A.Born = Promises.bornAt(A.Object);
  A.Tags = Now->Tags;
  if (!permitted(A)) {
    if (A.Write || Options.Part != Role::After)
      return undefined(A.Write ? "it writes what it may not write"
                               : "it reads what it may not read");
    for (uint64_t At = 0; At < A.Size; At += laneSize(*A.Inst, A.Size))
      BadReads[{A.Inst, A.Address + At}] = "it reads what it may not read";
  }
  Mem[A.Object].Written |= A.Write;
  if (P.MakesPromises)
    for (const auto &[Earlier, Promise] : Promises.touch(A)) {
      auto Text = [&](const Access &Other) {
        return "it overlaps " + quote(*Other.Inst) + " at " +
               hex(std::max(A.Address, Earlier.Address)) + ", against " +
               Promise;
      };
      if (Options.Part != Role::After)
        return undefined("two accesses overlap, against " + Promise);
      if (A.Write && Earlier.Write)
        return undefined(Text(Earlier));
      const Access &Read = A.Write ? Earlier : A;
      const Access &Write = A.Write ? A : Earlier;
      Access Part = Read;
      Part.Size = laneSize(*Read.Inst, Read.Size);
      for (; Part.Address - Read.Address < Read.Size; Part.Address += Part.Size)
        if (Part.overlaps(Write) &&
            !BadReads.contains({Part.Inst, Part.Address}))
          BadReads[{Part.Inst, Part.Address}] = Text(Write);
    }
  if (Options.Watcher)
    Options.Watcher->onAccess(A);
}

ObjectId Machine::access(const Scalar &Pointer, uint64_t Size, Align Alignment,
                         bool Write) {
  if (Pointer.Marks && !require(Pointer, "the pointer"))
    return NoObject;
  uint64_t Address = Pointer.address();
  ObjectId Id = resolve(Pointer, Size);
  if (Id == NoObject)
    undefined("it accesses " + describeRange(Address, Address + Size) +
              ", outside any live object that its pointer is based on");
  else if (!isAligned(Alignment, Address))
    undefined("its address " + hex(Address) + " is not aligned to " +
              Twine(Alignment.value()));
  else if (mayBeMisplaced(Pointer, Alignment))
    stop(Status::Doubtful, "its address is aligned only by chance");
  else if (Write && Mem[Id].Dormant)
    undefined("it writes an alloca outside its lifetime");
  else if (Size && charge(Size / 16))
    record({where(), Address, Size, Id, Pointer.Basis, Write, Steps});
  return running() ? Id : NoObject;
}

void Machine::put(uint64_t Address, const Byte &B) {
  if (P.CallsSeeMemory && !Frames.empty())
    digest(Address, B);
  Mem.set(Address, B);
  if (B.Position == 0 && (B.Basis > UnknownTag || Mem.isLocal(B.Object)))
    PrivatePointers.insert(Address);
  if (Mem.exhausted())
    stop(Status::OutOfSteps, "the run wrote more than 32 MiB");
}

/// Whether \p F is one scalar of up to eight whole bytes.
static bool isWord(const Field &F) {
  return F.Lanes == 1 && F.Bits % 8 == 0 && F.Bits <= 64;
}

/// Turns a value into its bytes with the first in the lowest bits, or back.
static uint64_t inMemoryOrder(uint64_t Bits, const Field &F,
                              const DataLayout &DL) {
  return DL.isBigEndian() ? byteswap(Bits) >> (64 - F.Bits) : Bits;
}

void Machine::writeField(uint64_t Address, const Field &F, Row In,
                         Byte Template) {
  if (const Scalar &S = In[0]; isWord(F) && !S.Marks && S.Object == NoObject &&
                               S.Basis == NoTag && !P.CallsSeeMemory &&
                               !Mem.exhausted())
    return Mem.setPlain(Address, F.bytes(), inMemoryOrder(S.address(), F, DL),
                        Template);
  Scalar Whole;
  recast(In, F.Bits, Whole);
  // A byte cannot say that only some of its lanes are poison.
  if (any_of(In, [](const Scalar &S) { return !S.poison(); }) && Whole.poison())
    Whole.Marks = LooseMark;
  Template.Marks = Whole.Marks;
  Template.Object = Whole.Object;
  Template.Basis = Whole.Basis;
  if (F.Bits % 8 != 0 || Whole.Object != NoObject)
    Template.Width = F.Bits;
  unsigned Bytes = F.bytes();
  APInt Bits = Whole.Bits.zext(Bytes * 8);
  for (unsigned I = 0; I < Bytes; ++I) {
    unsigned Significance = DL.isBigEndian() ? Bytes - 1 - I : I;
    Template.Bits = Bits.extractBitsAsZExtValue(8, Significance * 8);
    Template.Position = I;
    put(Address + I, Template);
  }
}

void Machine::readField(ObjectId Id, uint64_t Address, const Field &F,
                        MutableRow Out) const {
  unsigned Bytes = F.bytes();
  if (const auto Bits =
          isWord(F) ? Mem.getPlain(Id, Address, Bytes) : std::nullopt) {
    Out[0] = {APInt(F.Bits, inMemoryOrder(*Bits, F, DL))};
    if (F.Leaf->isPointerTy())
      Out[0] = fromInteger(Out[0]);
    return;
  }
  Scalar Whole{APInt(Bytes * 8, 0)};
  Byte First = Mem.get(Id, Address);
  bool Intact = true;
  bool Ragged = F.Bits % 8 != 0;
  bool Movable = false;
  for (unsigned I = 0; I < Bytes; ++I) {
    Byte B = I ? Mem.get(Id, Address + I) : First;
    Whole.Bits.insertBits(B.Bits, (DL.isBigEndian() ? Bytes - 1 - I : I) * 8,
                          8);
    Whole.Marks |= B.Marks;
    bool InPlace = B.Width == F.Bits && B.Position == uint8_t(I);
    Intact &= InPlace && B.Object == First.Object && B.Basis == First.Basis;
    Movable |= Mem.isMovable(B.Object);
    // A value that is no whole number of bytes must be read as it was written.
    if (!InPlace && (B.Width % 8 != 0 || (Ragged && B.Written)))
      Whole.Marks |= LooseMark;
  }
  Whole.Bits = Whole.Bits.trunc(F.Bits);
  if (F.Leaf->isPointerTy() && Intact) {
    Whole.Object = First.Object;
    Whole.Basis = First.Basis;
  } else {
    if (Movable)
      Whole.Marks |= ChosenMark;
    if (F.Leaf->isPointerTy())
      Whole = fromInteger(Whole);
  }
  recast(Whole, F.Bits / F.Lanes, Out);
}

Scalar Machine::peek(ObjectId Id, uint64_t Address, Type *Leaf,
                     unsigned Bits) const {
  Scalar Out;
  readField(Id, Address, {0, Leaf, 1, Bits}, Out);
  return Out;
}

// Accesses in an invariant group see one value for as long as they use the same
// pointer. Going by the address instead rules out some defined runs, too.
void Machine::checkInvariantGroup(const Scalar &Pointer, Row Content) {
  if (Options.Part == Role::After || !Now->InGroup)
    return;
  const OwnedRow &Known =
      InvariantGroups.try_emplace(Pointer.address(), Content).first->second;
  if (!llvm::equal(Known, Content, [](const Scalar &A, const Scalar &B) {
        return APInt::isSameValue(A.Bits, B.Bits) && A.Marks == B.Marks;
      }))
    stop(Status::Doubtful, "an invariant group changes its value");
}

void Machine::load(const Scalar &Pointer, uint64_t Size, ArrayRef<Field> Fields,
                   Align Alignment, MutableRow Out) {
  ObjectId Id = access(Pointer, Size, Alignment, /*Write=*/false);
  if (Id == NoObject)
    return;
  MutableRow Rest = Out;
  for (const Field &F : Fields) {
    uint64_t Address = Pointer.address() + F.Offset;
    if (Options.Lazy) {
      settle(Id, Address, F.bytes(), F.Leaf);
    } else if (Options.Growing && F.Leaf->isPointerTy() &&
               Mem[Id].Initially == Object::Fill::Background &&
               all_of(seq(F.bytes()),
                      [&](unsigned I) { return Mem.untouched(Address + I); })) {
      Witness::Cell C{Address, newPointer(F.Leaf).datum()};
      Options.Growing->addCell(C, 0);
      poke(C);
    }
    if (Options.NeedsZeroPadding && F.Bits % 8 != 0 &&
        Mem.get(Id, Address + (DL.isBigEndian() ? 0 : F.bytes() - 1)).Bits >>
            (F.Bits % 8))
      return stop(Status::Doubtful, "a value that no store of its type wrote");
    readField(Id, Address, F, Rest.take_front(F.Lanes));
    Rest = Rest.drop_front(F.Lanes);
  }
  if (Mem[Id].Dormant || !PoisonedReads.empty()) {
    const uint64_t Stride =
        laneSize(*where(), Size) % std::max<uint64_t>(Size, 1);
    for (auto [Lane, S] : enumerate(Out))
      if (Mem[Id].Dormant ||
          PoisonedReads.contains(
              {where(), Pointer.address() + (Lane * Stride)}))
        S.Marks |= Poison;
  }
  checkInvariantGroup(Pointer, Out);
  if (Now->Volatile)
    Volatiles.push_back({{where(), Pointer.address(), Size, Id, NoTag, false}});
  if (const auto *Load = dyn_cast<LoadInst>(where()); Load && entryWatcher())
    Options.Watcher->onLoad(*Load, Pointer.address(), Out);
}

void Machine::store(const Scalar &Pointer, uint64_t Size,
                    ArrayRef<Field> Fields, Align Alignment, Row In) {
  ObjectId Id = access(Pointer, Size, Alignment, /*Write=*/true);
  if (Id == NoObject)
    return;
  Byte Template{.Written = true, .Writer = Pointer.Basis};
  if (isa<StoreInst>(where()) &&
      where()->getOperand(0)->getType()->isAggregateType())
    for (uint64_t I = 0; I < Size; ++I)
      put(Pointer.address() + I,
          {.Marks = LooseMark, .Written = true, .Writer = Pointer.Basis});
  Row Rest = In;
  for (const Field &F : Fields) {
    if (Options.Part != Role::After && !Options.Guesses && Mem[Id].Escaped &&
        !Promises.mayCapture(Rest[0].Basis))
      stop(Status::Doubtful, "it stores a pointer that may not be captured");
    writeField(Pointer.address() + F.Offset, F, Rest.take_front(F.Lanes),
               Template);
    Rest = Rest.drop_front(F.Lanes);
  }
  checkInvariantGroup(Pointer, In);
  if (Now->Volatile)
    Volatiles.push_back(
        {{where(), Pointer.address(), Size, Id, NoTag, true}, OwnedRow(In)});
}

void Machine::loosen(const Scalar &Pointer, uint64_t Offset, uint64_t Size) {
  if (Pointer.Marks || !LooseMark || !charge(Size / 16))
    return;
  for (uint64_t I = 0; I < Size; ++I) {
    Scalar At = Pointer;
    At.Bits += Offset + I;
    ObjectId Id = resolve(At, 1);
    if (Id == NoObject)
      return;
    Byte B = Mem.get(Id, At.address());
    B.Marks |= Loose;
    put(At.address(), B);
  }
}

/// The operations of atomicrmw that are modelled, but for xchg.
static std::optional<APInt> combine(AtomicRMWInst::BinOp Operation,
                                    const APInt &Old, const APInt &Operand) {
  switch (Operation) {
  case AtomicRMWInst::Add:
    return Old + Operand;
  case AtomicRMWInst::Sub:
    return Old - Operand;
  case AtomicRMWInst::And:
    return Old & Operand;
  case AtomicRMWInst::Nand:
    return ~(Old & Operand);
  case AtomicRMWInst::Or:
    return Old | Operand;
  case AtomicRMWInst::Xor:
    return Old ^ Operand;
  case AtomicRMWInst::Max:
    return APIntOps::smax(Old, Operand);
  case AtomicRMWInst::Min:
    return APIntOps::smin(Old, Operand);
  case AtomicRMWInst::UMax:
    return APIntOps::umax(Old, Operand);
  case AtomicRMWInst::UMin:
    return APIntOps::umin(Old, Operand);
  default:
    return std::nullopt;
  }
}

bool Machine::knows(const AtomicRMWInst &RMW) {
  return RMW.getOperation() == AtomicRMWInst::Xchg ||
         combine(RMW.getOperation(), APInt(), APInt());
}

// With one thread, an atomic is a load and a store.
void Machine::atomic(const Op &O) {
  const auto *RMW = dyn_cast<AtomicRMWInst>(O.Inst);
  Align Alignment =
      RMW ? RMW->getAlign() : cast<AtomicCmpXchgInst>(O.Inst)->getAlign();
  Type *T = O.Inst->getOperand(1)->getType();
  auto Fields = fieldsOf(T, DL);
  const Scalar &Pointer = operand(0)[0];
  const Scalar &Operand = operand(1)[0];
  MutableRow Old = out().take_front(leafCount(T));
  load(Pointer, DL.getTypeStoreSize(T), Fields, Alignment, Old);
  if (!running())
    return;

  OwnedRow New(operand(RMW ? 1 : 2));
  if (!RMW) {
    if (!require(Old[0], "the old value") ||
        !require(Operand, "the expected value"))
      return;
    bool Equal = Old[0].Bits == Operand.Bits;
    out()[1] = {APInt(1, Equal)};
    if (!Equal)
      return;
  } else if (auto Bits =
                 combine(RMW->getOperation(), Old[0].Bits, Operand.Bits)) {
    New[0] = {.Bits = *Bits, .Marks = uint8_t(Old[0].Marks | Operand.Marks)};
  }
  store(Pointer, DL.getTypeStoreSize(T), Fields, Alignment, New);
}

} // namespace ptrfuzz::exec
