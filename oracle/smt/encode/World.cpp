#include "oracle/smt/encode/World.h"
#include "ir/semantics/Locals.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// How many choices deep a distance is told apart by cases.
static constexpr unsigned MaxSplits = 4;

/// The first sources are one of each of these kinds.
static Term originOf(Terms &T, Source::Kind Kind) {
  return T.constant(OriginWidth, static_cast<unsigned>(Kind));
}

Term isAligned(Term Address, Align Alignment) {
  return Alignment == 1 ? Address->Owner->truth(true)
                        : isZero(zext(Address, std::min(Log2(Alignment),
                                                        Address.width())));
}

World::World(ArrayRef<const exec::Bytecode *> Sides,
             const OracleOptions &Options)
    : DL(Sides[0]->layout()), Options(Options), Paired(Sides.size() > 1),
      Original(Sides[0]->entry()) {
  PassesOn = Paired && any_of(instructions(Original), [](const Instruction &I) {
               return isa<AllocaInst>(I) && isOnlyPassedOn(cast<AllocaInst>(I));
             });
  for (auto Kind :
       {Source::Kind::Nothing, Source::Kind::Integer, Source::Kind::Foreign})
    Sources.push_back({Kind});
  for (const exec::Bytecode *Side : Sides)
    for (const auto &[G, Facts] : Side->Globals) {
      // No input points to a function, but memory may hold its address.
      addNamed({.What = Source::Kind::Global,
                .Definition = G,
                .Private = Facts.Hidden && !isa<Function>(G),
                .ReadOnly = Facts.ReadOnly,
                .Unread = Facts.Unread,
                .CalledBack = Facts.Hidden && !Facts.Fixed && !Facts.Unread},
               "@" + globalKey(*G), Facts.Size,
               Facts.Foreign && Named.contains("@" + globalKey(*G))
                   ? Align(1)
                   : Facts.Alignment);
      Approximate |= G->hasAtLeastLocalUnnamedAddr();
    }
  for (unsigned I = 0; I < Sides[0]->entry().arg_size(); ++I)
    addArgument(Sides, I);
}

void World::addArgument(ArrayRef<const exec::Bytecode *> Sides,
                        unsigned Index) {
  const Argument &A = *Sides[0]->entry().getArg(Index);
  Row &Values = Arguments.emplace_back();
  for (Type *Leaf : leafTypes(A.getType())) {
    std::string Name = formatv("argument{0}.{1}", Index, Values.size());
    Term Poison = poisonInput(Name);
    if (!Leaf->isPointerTy()) {
      Values.push_back({T.apply(Name, widthOf(Leaf, DL)), Poison});
      continue;
    }
    unsigned Space = Leaf->getPointerAddressSpace();
    const AddressModel Reach = Options.Addresses == AddressModel::Mappable
                                   ? AddressModel::Mappable
                                   : AddressModel::Any;
    Term Bits = T.apply(Name, DL.getIndexSizeInBits(Space), {},
                        addressRange(Reach, DL, Space).High);
    Term Origin = originOf(T, Source::Kind::Foreign);
    if (A.getType()->isPointerTy()) {
      Origin = T.constant(OriginWidth, Sources.size());
      bool Tracked = any_of(Sides, [&](const exec::Bytecode *Side) {
        const Function &F = Side->entry();
        return F.getArg(Index)->hasNoAliasAttr() ||
               !isModAndRefSet(
                   F.getMemoryEffects().getModRef(IRMemLocation::Other));
      });
      Sources.push_back({.What = Source::Kind::Argument,
                         .Definition = &A,
                         .Tracked = Tracked});
    }
    Values.push_back(scalar(Leaf, zext(Bits, widthOf(Leaf, DL)), Poison,
                            newObject(Name, {}, Space, Origin)));
    // No pointer that a process is given has bits above its address.
    if (Term &Above = Values.back().Top;
        Above.exists() && Options.Addresses == AddressModel::Any) {
      Above = T.apply(Name + ".above", Above.width());
      Approximate = true;
    }
    if (A.getType()->isPointerTy())
      Sources.back().Pointer = Values.back();
    Assumed.push_back(isPlausible(Values.back()));
  }
}

Scalar World::addNamed(Source S, const Twine &Name, uint64_t Size,
                       Align Alignment) {
  auto [Entry, New] = Named.try_emplace(Name.str(), Sources.size());
  if (New) {
    Type *Pointer = S.Definition->getType();
    unsigned Space = Pointer->getPointerAddressSpace();
    AddressRange Range = addressRange(Options.Addresses, DL, Space);
    Term Bits = T.apply(Name, DL.getIndexSizeInBits(Space), {}, Range.High);
    Term Low = zext(Bits, Exact);
    Provenance Object{Low, Low + exact(Size),
                      T.constant(OriginWidth, Sources.size())};
    if (const auto *G = dyn_cast<GlobalObject>(S.Definition);
        G && mayBeLarger(*G)) {
      Object.High =
          Object.High + T.apply(Name + ".more", Exact, {}, Range.High);
    }
    S.Pointer = scalar(Pointer, zext(Bits, widthOf(Pointer, DL)),
                       T.truth(false), Object);
    Roots.push_back({Object, Space, &Sources.emplace_back(S)});
  }
  const Scalar &Pointer = Sources[Entry->second].Pointer;
  Aligned.push_back(isAligned(Pointer.Bits, Alignment));
  return Pointer;
}

Term World::unsetIsPoison() {
  return PassesOn ? T.apply("unset", 1) : T.truth(true);
}

Scalar World::global(const GlobalObject &G) const {
  return Sources[Named.at("@" + globalKey(G))].Pointer;
}

Scalar World::allocate(const AllocaInst &Alloca, uint64_t Size,
                       const std::string &Name) {
  // The interpreter picks an address of its own.
  Approximate = true;
  return addNamed({.What = Source::Kind::Alloca,
                   .Definition = &Alloca,
                   .Private = true,
                   .PassedOn = PassesOn && Alloca.getFunction() == &Original &&
                               isOnlyPassedOn(Alloca),
                   .Tracked = true},
                  formatv("alloca {0} {1} {2} {3}", Size,
                          Alloca.getAlign().value(), Alloca.getAddressSpace(),
                          Name),
                  Size, Alloca.getAlign());
}

Scalar World::allocate(const CallBase &Call, uint64_t Size,
                       const std::string &Name) {
  Approximate = true;
  return addNamed({.What = Source::Kind::Alloca,
                   .Definition = &Call,
                   .Private = true,
                   .Tracked = true,
                   .OnHeap = true},
                  formatv("heap {0} {1}", Size, Name), Size, Align(16));
}

Provenance World::newObject(const Twine &Name, ArrayRef<Term> Key,
                            unsigned AddressSpace, Term Origin) {
  uint64_t Max = addressRange(Options.Addresses, DL, AddressSpace).High;
  Provenance Object{T.apply(Name + ".low", Exact, Key, Max),
                    T.apply(Name + ".high", Exact, Key, Max), Origin};
  if (none_of(Roots, [&](const Root &R) { return R.Object == Object; }))
    Roots.push_back({Object, AddressSpace, nullptr});
  return Object;
}

Provenance World::foreign(const Twine &Name, ArrayRef<Term> Key,
                          unsigned AddressSpace, const Escapes &Escaped) {
  Provenance Result = newObject(Name + Twine(AddressSpace), Key, AddressSpace,
                                originOf(T, Source::Kind::Foreign));
  for (auto [Index, Has] : Escaped)
    Result = ite(Has && T.apply(Name + ".is" + Twine(Index), 1, Key),
                 Sources[Index].Pointer.From, Result);
  return Result;
}

Provenance World::unknownObject(const Twine &Name, ArrayRef<Term> Key,
                                unsigned AddressSpace) {
  uint64_t Max = addressRange(Options.Addresses, DL, AddressSpace).High;
  return {T.apply(Name + ".low", Exact, Key, Max),
          T.apply(Name + ".high", Exact, Key, Max),
          T.apply(Name + ".origin", OriginWidth, Key)};
}

Term World::isPlausible(const Scalar &Pointer) {
  if (Options.Addresses != AddressModel::Mappable)
    return T.truth(true);
  return sle(Pointer.From.Low, Pointer.address()) &&
         sle(Pointer.address(), Pointer.From.High);
}

Provenance World::noObject() {
  return {exact(0), exact(0), originOf(T, Source::Kind::Nothing)};
}

AddressRange World::rangeOfInputs(unsigned AddressSpace) const {
  AddressRange Range = addressRange(Options.Addresses, DL, AddressSpace);
  if (Options.Addresses == AddressModel::Any &&
      NullPointerIsDefined(&Original, AddressSpace))
    Range.Low = 0;
  return Range;
}

Provenance World::anyObject(unsigned AddressSpace) {
  const AddressRange Range = rangeOfInputs(AddressSpace);
  return {exact(Range.Low), exact(Range.High),
          originOf(T, Source::Kind::Integer)};
}

Scalar World::scalar(Type *Leaf, Term Bits, Term Poison,
                     const Provenance &From) const {
  if (!Leaf->isPointerTy())
    return {Bits, Poison};
  unsigned Index = DL.getIndexTypeSizeInBits(Leaf);
  return {zext(Bits, Index), Poison, From,
          Index < Bits.width() ? extract(Bits, Index, Bits.width() - Index)
                               : Term()};
}

Term World::poisonInput(const Twine &Name, ArrayRef<Term> Key) {
  return Options.PoisonInputs ? T.apply(Name + ".poison", 1, Key)
                              : T.truth(false);
}

Term World::isBasedOn(const Provenance &P,
                      function_ref<bool(const Source &)> Test) {
  Term Result = T.truth(false);
  for (auto [Index, S] : enumerate(Sources))
    if (Test(S))
      Result = Result || eq(P.Origin, T.constant(OriginWidth, Index));
  return Result;
}

Term World::isWild(const Provenance &P) {
  return eq(P.Origin, originOf(T, Source::Kind::Integer));
}

bool World::areApart(const Provenance &A, const Provenance &B) const {
  if (!A.Origin.isConstant() || !B.Origin.isConstant() || A.Origin == B.Origin)
    return false;
  const Source &X = Sources[A.Origin->value().getZExtValue()];
  const Source &Y = Sources[B.Origin->value().getZExtValue()];
  if (X.What == Source::Kind::Integer || Y.What == Source::Kind::Integer)
    return false;
  return X.Private || Y.Private ||
         (X.What == Source::Kind::Global && Y.What == Source::Kind::Global);
}

Term World::isIn(const Place &P, const Source &S) {
  const Provenance &Object = S.Pointer.From;
  return mapChoices(P.From.Origin, [&](Term Origin) {
    if (Origin == Object.Origin || areApart({.Origin = Origin}, Object))
      return T.truth(Origin == Object.Origin);
    return inRange(P.Address, Object.Low, Object.High);
  });
}

Term World::isIn(const Place &P, function_ref<bool(const Source &)> Test) {
  Term Result = T.truth(false);
  for (const Source &S : Sources)
    if (S.What >= Source::Kind::Global && Test(S))
      Result = Result || isIn(P, S);
  return Result;
}

Term World::reaches(const Footprint &Call, const Place &P) {
  Term Result = T.truth(false);
  if (Call.Elsewhere) {
    Result = !isIn(P, [&](const Source &S) {
      return S.Private && !(S.CalledBack && Call.CallsBack);
    });
    for (auto [Index, Has] : Call.Escaped)
      if (Sources[Index].Private)
        Result = Result || (Has && isIn(P, Sources[Index]));
  }
  for (const Scalar &Argument : Call.Through) {
    if (Argument.From.Low == P.From.Low)
      Result = T.truth(true);
    else if (!areApart(Argument.From, P.From))
      Result =
          Result || inRange(P.Address, Argument.From.Low, Argument.From.High);
  }
  if (Call.Writes)
    Result = Result && !isIn(P, [](const Source &S) { return S.ReadOnly; });
  return Result;
}

/// \p Difference in those cases of its choices in which it is a constant.
static Term byCases(Term Difference, Term Otherwise, unsigned Splits) {
  if (Difference->Table)
    return sext(Difference, Exact);
  auto Choice = Splits ? splitOnChoice(Difference) : std::nullopt;
  if (!Choice)
    return Otherwise;
  Term Then = byCases((*Choice)[1], Otherwise, Splits - 1);
  return ite((*Choice)[0], Then, byCases((*Choice)[2], Otherwise, Splits - 1));
}

Term World::distance(const Place &A, const Place &B) {
  Term Otherwise = A.Address - B.Address;
  return A.Narrow.width() == B.Narrow.width()
             ? byCases(A.Narrow - B.Narrow, Otherwise, MaxSplits)
             : Otherwise;
}

Term World::overlap(const Place &A, Term SizeA, const Place &B, Term SizeB) {
  if (areApart(A.From, B.From))
    return T.truth(false);
  Term Distance = distance(A, B);
  return slt(-SizeA, Distance) && slt(Distance, SizeB) && !isZero(SizeA) &&
         !isZero(SizeB);
}

std::vector<Term> World::facts() {
  std::vector<Term> All = Assumed;
  for (const auto &[Object, Space, Name] : Roots) {
    const AddressRange Range = Name ? addressRange(Options.Addresses, DL, Space)
                                    : rangeOfInputs(Space);
    Approximate |= Range.Low == 0;
    Term Valid = sle(exact(Range.Low), Object.Low) &&
                 sle(Object.High, exact(Range.High)) &&
                 sle(Object.High - Object.Low,
                     exact(maxIntN(DL.getIndexSizeInBits(Space))));
    All.push_back(Name ? Valid
                       : (Valid && sle(Object.Low, Object.High)) ||
                             (isZero(Object.Low) && isZero(Object.High)));
  }
  return All;
}

std::vector<Term> World::separation() {
  std::vector<Term> All = Aligned;
  for (auto [Index, A] : enumerate(Roots))
    for (const Root &B : ArrayRef(Roots).take_front(Index)) {
      const Provenance &X = A.Object;
      const Provenance &Y = B.Object;
      Term Apart = sle(X.High, Y.Low) || sle(Y.High, X.Low);
      if (A.AddressSpace == B.AddressSpace && !areApart(X, Y))
        Apart = Apart || (eq(X.Low, Y.Low) && eq(X.High, Y.High));
      All.push_back(Apart);
    }
  return All;
}

} // namespace ptrfuzz::smt
