#include "oracle/smt/encode/Heap.h"

using namespace llvm;

namespace ptrfuzz::smt {

static constexpr unsigned VersionWidth = 32;

static Contents ite(Term C, const Contents &A, const Contents &B) {
  return {ite(C, A.Bits, B.Bits), ite(C, A.Poison, B.Poison),
          ite(C, A.From, B.From), ite(C, A.Outside, B.Outside)};
}

/// Joins parts that lie at rising addresses.
static Term join(bool BigEndian, unsigned Count,
                 function_ref<Term(unsigned)> Part) {
  Term Whole = Part(0);
  for (unsigned I = 1; I < Count; ++I)
    Whole = BigEndian ? concat(Whole, Part(I)) : concat(Part(I), Whole);
  return Whole;
}

/// The \p Count parts of \p Whole that lie \p Offset parts from its address.
static Term slice(bool BigEndian, Term Whole, unsigned Unit, unsigned Offset,
                  unsigned Count = 1) {
  return extract(Whole,
                 BigEndian ? Whole.width() - (Offset + Count) * Unit
                           : Offset * Unit,
                 Count * Unit);
}

const Layer *Heap::add(const Layer &L) {
  Identity Key{L.Below, L.Other};
  for (Term Part : {W.exact(static_cast<unsigned>(L.What) * 4 +
                            L.Reach.CallsBack * 2 + L.Reach.Elsewhere),
                    L.Key, L.At.Address, L.At.From.Origin, L.Size, L.Value.Bits,
                    L.Value.Poison, L.Value.From.Low, L.Value.From.High,
                    L.Value.From.Origin, L.From.Address, L.From.From.Origin})
    Key.push_back(Part.node());
  for (const Scalar &Pointer : L.Reach.Through)
    append_values(Key, Pointer.From.Low.node(), Pointer.From.Origin.node());
  for (const Escapes *List : {&L.Reach.Escaped, &L.Reach.Held}) {
    Key.push_back(nullptr);
    for (auto [Index, Has] : *List)
      append_values(Key, &W.Sources[Index], Has.node());
  }
  return &Layers.try_emplace(std::move(Key), L).first->second;
}

const Layer *Heap::unknown(Term Key) {
  W.Approximate = true;
  return add({.What = Layer::Kind::Unknown, .Key = Key});
}

const Layer *Heap::store(const Layer *Below, const Place &At,
                         const Scalar &Value) {

  return add({.What = Layer::Kind::Store,
              .Below = Below,
              .At = At,
              .Size = W.exact(Value.Bits.width() / 8),
              .Value = Value});
}

const Layer *Heap::fill(const Layer *Below, const Place &At, Term Size,
                        const Scalar &Byte) {
  return add({.What = Layer::Kind::Fill,
              .Below = Below,
              .At = At,
              .Size = Size,
              .Value = Byte});
}

const Layer *Heap::copy(const Layer *Below, const Place &At, Term Size,
                        const Layer *Source, const Place &From) {
  return add({.What = Layer::Kind::Copy,
              .Below = Below,
              .Other = Source,
              .At = At,
              .Size = Size,
              .From = From});
}

const Layer *Heap::call(const Layer *Below, Term Event,
                        const Footprint &Reach) {
  return Reach.empty() ? Below
                       : add({.What = Layer::Kind::Call,
                              .Below = Below,
                              .Key = Event,
                              .Reach = Reach});
}

const Layer *Heap::merge(Term Condition, const Layer *Then, const Layer *Else) {
  if (Then == Else || Condition.isConstant())
    return Condition.isTrue() ? Then : Else;
  return add({.What = Layer::Kind::Merge,
              .Below = Else,
              .Other = Then,
              .Key = Condition});
}

// What a copy has read stays as it was.
const Layer *Heap::rebase(const Layer *State, const Layer *Old,
                          const Layer *New) {
  DenseMap<const Layer *, const Layer *> Done = {{Old, New}};
  auto Visit = [&](auto &Self, const Layer *L) -> const Layer * {
    if (const Layer *Known = Done.lookup(L); Known || !L->Below)
      return Known ? Known : L;
    Layer Copy = *L;
    Copy.Below = Self(Self, L->Below);
    const Layer *Result = L->What == Layer::Kind::Merge
                              ? merge(L->Key, Self(Self, L->Other), Copy.Below)
                              : add(Copy);
    return Done[L] = Result;
  };
  return Visit(Visit, State);
}

// Bytes that are not a whole pointer make one as inttoptr would.
Contents Heap::plain(Term Bits, Term Poison, const Request &R) {
  Contents Result{Bits, Poison, {}, W.T.truth(false)};
  if (R.Pointer) {
    W.Approximate = true;
    Result.From = W.anyObject(R.Pointer->getPointerAddressSpace());
  }
  return Result;
}

// What a function of an address gives for Count bytes, as one value.
Term Heap::bytewise(const std::string &Name, unsigned Unit, unsigned Count,
                    ArrayRef<Term> Key) {
  bool Big = W.DL.isBigEndian();
  auto From = [=, this](ArrayRef<Term> In, unsigned Offset, unsigned Bytes) {
    SmallVector<Term, 2> Next(In);
    Next[0] = In[0] + Offset;
    return bytewise(Name, Unit, Bytes, Next);
  };
  Symbol Word{.Name = Name, .Width = Unit * Count};
  Word.Join = [=](Term High, Term Low) {
    Term First = Big ? High : Low;
    Term Second = Big ? Low : High;
    if (!First->Function->Join || !Second->Function->Join ||
        First.width() % Unit != 0 || Second.width() % Unit != 0 ||
        First->Operands.size() != High->Operands.size())
      return Term();
    unsigned Ahead = First.width() / Unit;
    unsigned Behind = Second.width() / Unit;
    return From(First->Operands, 0, Ahead) == First &&
                   From(First->Operands, Ahead, Behind) == Second
               ? From(First->Operands, 0, Ahead + Behind)
               : Term();
  };
  if (Count == 1)
    return W.T.apply(std::move(Word), Key);
  // Joining the bytes would give the word back.
  Word.Meaning = [=](ArrayRef<Term> In) {
    Term Whole = From(In, 0, 1);
    for (unsigned I = 1; I < Count; ++I) {
      Term Next = From(In, I, 1);
      Whole = Whole->Owner->intern({Kind::Concat,
                                    Whole.width() + Unit,
                                    {Big ? Whole : Next, Big ? Next : Whole}});
    }
    return Whole;
  };
  Word.Slice = [=](ArrayRef<Term> In, unsigned Low, unsigned Width) {
    if (Low % Unit != 0 || Width % Unit != 0)
      return Term();
    return From(In, Big ? Count - (Low + Width) / Unit : Low / Unit,
                Width / Unit);
  };
  return W.T.apply(std::move(Word), Key);
}

Contents Heap::readOutside(const Layer &L, const Request &R) {
  bool Initial = L.What == Layer::Kind::Initial;
  std::string Name = Initial ? "memory" : "unknown";
  SmallVector<Term, 2> Key{R.At.Address};
  if (!Initial)
    Key.push_back(L.Key);
  Contents Result{bytewise(Name, 8, R.Bytes, Key),
                  Initial && !W.Options.PoisonInputs
                      ? W.T.constant(R.Bytes, 0)
                      : bytewise(Name + ".poison", 1, R.Bytes, Key),
                  {},
                  W.T.truth(Initial)};
  // No one value behaves as undef does, so a pair must also agree if an alloca
  // starts out as poison.
  if (Initial && W.Paired)
    for (const Source &S : W.Sources)
      if (S.What == Source::Kind::Alloca)
        Result.Poison = ite(W.isIn(R.At, S) &&
                                (S.PassedOn ? W.unsetIsPoison()
                                            : W.T.apply("uninitialized", 1,
                                                        S.Pointer.From.Origin)),
                            Result.Poison.like(-1), Result.Poison);
  if (R.Pointer) {
    // A witness cannot hold pointers that overlap.
    W.Approximate = true;
    unsigned Space = R.Pointer->getPointerAddressSpace();
    Result.From = Initial ? W.foreign(Name, Key, Space)
                          : W.unknownObject(Name, Key, Space);
  }
  Inputs.push_back({R.At.Address, Result});
  return Result;
}

// The bytes of Old, with those replaced that a store Distance below it covers.
Term Heap::splice(Term Distance, Term Stored, Term Old, unsigned Unit) {
  auto Meaning = [Unit, Big = W.DL.isBigEndian()](ArrayRef<Term> In) {
    int Written = static_cast<int>(In[1].width() / Unit);
    int Wanted = static_cast<int>(In[2].width() / Unit);
    auto At = [&](int Offset) {
      int First = std::max(0, -Offset);
      int End = std::min(Wanted, Written - Offset);
      SmallVector<Term, 3> Parts;
      if (First > 0)
        Parts.push_back(slice(Big, In[2], Unit, 0, First));
      Parts.push_back(slice(Big, In[1], Unit, First + Offset, End - First));
      if (End < Wanted)
        Parts.push_back(slice(Big, In[2], Unit, End, Wanted - End));
      return join(Big, Parts.size(), [&](unsigned I) { return Parts[I]; });
    };
    Term Result;
    for (int Offset = 1 - Wanted; Offset < Written; ++Offset)
      if (Term Here = eq(In[0], In[0].like(Offset)); !Here.isZero())
        Result = Result.exists() ? ite(Here, At(Offset), Result) : At(Offset);
    return Result;
  };
  if (Distance->Table)
    return mapChoices(Distance, [&](Term Offset) {
      Term Result = Meaning({Offset, Stored, Old});
      return Result.exists() ? Result : Old;
    });
  if (Stored.isZero() && Old.isZero())
    return Old;
  return W.T.apply({.Name = "splice" + std::to_string(Unit),
                    .Width = Old.width(),
                    .Meaning = Meaning,
                    .Pivots = 1},
                   {Distance, Stored, Old});
}

Contents Heap::readStore(const Layer &L, const Request &R) {
  Term Size = W.exact(R.Bytes);
  Term Overlaps = W.overlap(R.At, Size, L.At, L.Size);
  if (Overlaps.isZero())
    return read(L.Below, R.At, R.Bytes, R.Pointer);

  const Scalar &Value = L.Value;
  unsigned Written = Value.Bits.width() / 8;
  Term Distance = World::distance(R.At, L.At);
  Term Covered = R.Bytes == 1        ? Overlaps
                 : R.Bytes > Written ? W.T.truth(false)
                 : R.Bytes == Written
                     ? isZero(Distance)
                     : inRange(Distance, W.exact(0), L.Size - Size + 1);
  auto Whole = [&] {
    Term Bits = R.Bytes == Written ? Value.Bits
                                   : splice(Distance, Value.Bits,
                                            W.T.constant(8 * R.Bytes, 0), 8);
    Term Poison = sext(Value.Poison, R.Bytes);
    if (!R.Pointer || R.Bytes != Written || !Value.From.exists())
      return plain(Bits, Poison, R);
    return Contents{Bits, Poison, Value.From, W.T.truth(false)};
  };
  if (Covered.isTrue())
    return Whole();

  Contents Old = read(L.Below, R.At, R.Bytes, R.Pointer);
  Contents Result = Old;
  if (Covered != Overlaps) {
    Term Poison =
        Old.Poison.isZero()
            ? ite(Value.Poison,
                  splice(Distance, W.T.constant(Written, 0).like(-1),
                         Old.Poison, 1),
                  Old.Poison)
            : splice(Distance, sext(Value.Poison, Written), Old.Poison, 1);
    Result =
        ite(Overlaps,
            plain(splice(Distance, Value.Bits, Old.Bits, 8), Poison, R), Old);
  }
  return Covered.isZero() ? Result : ite(Covered, Whole(), Result);
}

Contents Heap::readRange(const Layer &L, const Request &R) {
  Term Size = W.exact(R.Bytes);
  Term Overlaps = W.overlap(R.At, Size, L.At, L.Size);
  if (Overlaps.isZero())
    return read(L.Below, R.At, R.Bytes, R.Pointer);

  bool Big = W.DL.isBigEndian();
  Term Distance = World::distance(R.At, L.At);
  // What the read would give if the range had no ends.
  Contents New =
      L.What == Layer::Kind::Copy
          ? read(L.Other, L.From + Distance, R.Bytes, R.Pointer)
          : plain(join(Big, R.Bytes, [&](unsigned) { return L.Value.Bits; }),
                  sext(L.Value.Poison, R.Bytes), R);
  Term Covered = inRange(Distance, W.exact(0), L.Size - Size + 1);
  if (Covered.isTrue())
    return New;

  Contents Old = read(L.Below, R.At, R.Bytes, R.Pointer);
  auto Blend = [&](Term Inside, Term Outside, unsigned Unit) {
    auto Meaning = [=, Count = R.Bytes](ArrayRef<Term> In) {
      return join(Big, Count, [&](unsigned I) {
        return ite(inRange(In[0] + I, In[0].like(0), In[1]),
                   slice(Big, In[2], Unit, I), slice(Big, In[3], Unit, I));
      });
    };
    std::array In{Distance, L.Size, Inside, Outside};
    if (Inside == Outside || (Distance->Table && L.Size.isConstant()))
      return Inside == Outside ? Inside : Meaning(In);
    return W.T.apply({.Name = "blend" + std::to_string(Unit),
                      .Width = Inside.width(),
                      .Meaning = Meaning},
                     In);
  };
  if (R.Bytes > 1) {
    Term Bits = Blend(New.Bits, Old.Bits, 8);
    Old = ite(Overlaps, plain(Bits, Blend(New.Poison, Old.Poison, 1), R), Old);
  }
  return ite(Covered, New, Old);
}

Term Heap::isChanged(Term Event, Term Address, unsigned Bytes) {
  if (Bytes == 1)
    return W.T.apply("changed", 1, {Event, Address});
  return W.T.apply({.Name = "changed" + std::to_string(Bytes),
                    .Meaning =
                        [this, Bytes](ArrayRef<Term> In) {
                          Term Any = W.T.truth(false);
                          for (unsigned I = 0; I < Bytes; ++I)
                            Any = Any || isChanged(In[0], In[1] + I, 1);
                          return Any;
                        }},
                   {Event, Address});
}

Contents Heap::readCall(const Layer &L, const Request &R) {
  Contents Old = read(L.Below, R.At, R.Bytes, R.Pointer);
  Term Changed =
      W.reaches(L.Reach, R.At) && isChanged(L.Key, R.At.Address, R.Bytes);
  if (Changed.isZero())
    return Old;

  auto Overwritten = [&](Term Before, unsigned Unit) {
    auto Meaning = [this, Unit, Count = R.Bytes](ArrayRef<Term> In) {
      bool Big = W.DL.isBigEndian();
      return join(Big, Count, [&](unsigned I) {
        SmallVector<Term, 2> Key{In[0], In[1] + I};
        return ite(isChanged(Key[0], Key[1], 1),
                   Unit == 8 ? W.T.apply("written", 8, Key)
                             : W.poisonInput("written", Key),
                   slice(Big, In[2], Unit, I));
      });
    };
    return W.T.apply({.Name = "after" + std::to_string(Unit),
                      .Width = Before.width(),
                      .Meaning = Meaning},
                     {L.Key, R.At.Address, Before});
  };
  Contents New{Overwritten(Old.Bits, 8),
               Old.Poison.isZero() && !W.Options.PoisonInputs
                   ? Old.Poison
                   : Overwritten(Old.Poison, 1),
               {},
               W.T.truth(true)};
  if (R.Pointer)
    New.From = W.foreign("written", {L.Key, R.At.Address},
                         R.Pointer->getPointerAddressSpace(), L.Reach.Held);
  Inputs.push_back({R.At.Address, New, L.Key, Changed});
  return ite(Changed, New, Old);
}

Contents Heap::readNew(const Layer &L, const Request &R) {
  switch (L.What) {
  case Layer::Kind::Initial:
  case Layer::Kind::Unknown:
    return readOutside(L, R);
  case Layer::Kind::Store:
    return readStore(L, R);
  case Layer::Kind::Fill:
  case Layer::Kind::Copy:
    return readRange(L, R);
  case Layer::Kind::Call:
    return readCall(L, R);
  case Layer::Kind::Merge: {
    Contents Then = read(L.Other, R.At, R.Bytes, R.Pointer);
    return ite(L.Key, Then, read(L.Below, R.At, R.Bytes, R.Pointer));
  }
  }
  llvm_unreachable("unknown kind of layer");
}

Contents Heap::read(const Layer *State, const Place &At, unsigned Bytes,
                    Type *Pointer) {
  Identity Key{State, At.Address.node(), At.From.Origin.node(),
               W.exact(Bytes).node(), Pointer};
  if (auto Known = Reads.find(Key); Known != Reads.end())
    return Known->second;
  Contents Result = readNew(*State, {At, Bytes, Pointer});
  return Reads[Key] = Result;
}

// A pass that splits a load by the arms of its pointer then gets the same term.
Contents Heap::readThrough(const Layer *State, const Scalar &Pointer,
                           const Field &Part, unsigned Splits) {
  auto Choice = Splits ? splitOnChoice(Pointer.Bits) : std::nullopt;
  if (!Choice)
    return read(State, Place::of(Pointer) + Part.Offset, Part.bytes(),
                Part.Leaf->isPointerTy() ? Part.Leaf : nullptr);
  Term Condition = (*Choice)[0];
  auto Case = [&](bool Holds) {
    Scalar Arm = Pointer;
    Arm.Bits = (*Choice)[Holds ? 1 : 2];
    for (Term *X : {&Arm.From.Low, &Arm.From.High, &Arm.From.Origin})
      if ((*X)->What == Kind::Ite && (*X)->Operands[0] == Condition)
        *X = (*X)->Operands[Holds ? 1 : 2];
    const Layer *Seen = State;
    if (State->What == Layer::Kind::Merge &&
        (State->Key == Condition || State->Key == !Condition))
      Seen = (State->Key == Condition) == Holds ? State->Other : State->Below;
    return readThrough(Seen, Arm, Part, Splits - 1);
  };
  Contents Then = Case(true);
  return ite(Condition, Then, Case(false));
}

Term Heap::version(const Layer *State,
                   function_ref<Term(const Place &)> Visible) {
  std::map<std::pair<const Layer *, bool>, Term> Done;
  auto Visit = [&](auto &Self, const Layer *L, bool All) -> Term {
    if (auto Known = Done.find({L, All}); Known != Done.end())
      return Known->second;
    Term Below =
        L->Below ? Self(Self, L->Below, All) : W.T.constant(VersionWidth, 0);
    Term Other = L->Other
                     ? Self(Self, L->Other, All || L->What == Layer::Kind::Copy)
                     : Term();
    if (L->What == Layer::Kind::Merge)
      return Done[{L, All}] = ite(L->Key, Other, Below);
    SmallVector<Term, 8> Parts{Below};
    for (Term Part : {Other, L->Key, L->At.Address, L->Size, L->Value.Bits,
                      L->Value.Poison, L->Value.From.Low, L->From.Address})
      if (Part.exists())
        Parts.push_back(Part);
    Term Next = W.T.apply("version" + Twine(static_cast<unsigned>(L->What)),
                          VersionWidth, Parts);
    if (!All && L->Size.exists())
      Next = ite(Visible(L->At), Next, Below);
    return Done[{L, All}] = Next;
  };
  return Visit(Visit, State, false);
}

} // namespace ptrfuzz::smt
