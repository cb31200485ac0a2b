// Brings a machine to the function's entry: objects, memory, constants and
// arguments. A witness that does not fit the program stops the run as doubtful.

#include "ir/Names.h"
#include "oracle/exec/Machine.h"
#include "support/Random.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace ptrfuzz::exec {

static bool fits(const Witness &W, const Code &Entry) {
  auto Known = [&](const Witness::Datum &D) {
    return D.Object <= W.Objects.size();
  };
  auto Whole = [&](const Witness::Cell &C) {
    return Known(C.Content) && C.Content.Bits.getBitWidth() % 8 == 0;
  };
  if (W.Arguments.size() != Entry.Parameters.size() || !all_of(W.Memory, Whole))
    return false;
  for (const Witness::Call &C : W.Calls)
    if (!all_of(C.Result, Known) || !all_of(C.Writes, Whole))
      return false;
  for (auto [Formal, Data] : zip(Entry.Parameters, W.Arguments))
    if (!equal(Formal.Widths, Data, [&](unsigned Width, const auto &D) {
          return Known(D) && D.Bits.getBitWidth() == Width;
        }))
      return false;
  return true;
}

/// Whether object \p Id is known to be in an address space with a valid null.
static bool mayLieAtNull(const Witness &W, const Function &F, ObjectId Id) {
  bool Known = F.nullPointerIsDefined();
  for (auto [A, Data] : zip(F.args(), W.Arguments))
    if (A.getType()->isPointerTy() && Data[0].Object == Id) {
      if (!NullPointerIsDefined(&F, A.getType()->getPointerAddressSpace()))
        return false;
      Known = true;
    }
  return Known;
}

/// No object is larger than the largest signed index of a pointer into it.
static bool objectsFitIndices(const Witness &W, const Function &F) {
  auto Fits = [&](const Witness::Datum &D, unsigned Bits) {
    return D.Object == NoObject || D.Object > W.Objects.size() || Bits >= 64 ||
           W.Objects[D.Object - 1].Size <= uint64_t(maxIntN(Bits));
  };
  for (const auto [Formal, Actual] : zip(F.args(), W.Arguments))
    for (const Witness::Datum &D : Actual)
      if (!Fits(D,
                Formal.getType()->isPtrOrPtrVectorTy()
                    ? F.getDataLayout().getIndexTypeSizeInBits(Formal.getType())
                    : D.Bits.getBitWidth()))
        return false;
  return all_of(W.Memory, [&](const Witness::Cell &C) {
    return Fits(C.Content, C.Content.Bits.getBitWidth());
  });
}

static bool objectsAreApart(const Witness &W, const Function &F) {
  SmallVector<std::pair<uint64_t, uint64_t>, 8> Ranges;
  for (const auto [Index, O] : enumerate(W.Objects)) {
    if ((O.Base == 0 && !mayLieAtNull(W, F, Index + 1)) ||
        O.Base + O.Size < O.Base || int64_t(O.Size) < 0)
      return false;
    if (O.Size)
      Ranges.emplace_back(O.Base, O.Base + O.Size);
  }
  sort(Ranges);
  return llvm::adjacent_find(Ranges, [](const auto &A, const auto &B) {
           return A.second > B.first;
         }) == Ranges.end();
}

void Machine::placeObjects() {
  for (const Witness::Object &O : Input.Objects)
    Mem.add(
        {.Base = O.Base,
         .Size = O.Size,
         .What = O.Global.empty() ? Object::Kind::Input : Object::Kind::Global,
         .Escaped = true});

  for (const auto &[G, Facts] : P.Globals) {
    ObjectId Id = Input.Objects.size();
    while (Id != NoObject && Input.Objects[Id - 1].Global != Facts.Key)
      --Id;
    // A pass may add globals of its own, such as a table of constants.
    if (Id == NoObject)
      Id = allocate({.Size = Facts.Size, .What = Object::Kind::Global},
                    Facts.Alignment, G->getType())
               .Object;
    if (!running())
      return;
    Object &O = Mem[Id];
    const bool Fits = mayBeLarger(*G)    ? O.Size >= Facts.Size
                      : isa<Function>(G) ? O.Size <= Facts.Size
                                         : O.Size == Facts.Size;
    const bool Aligned = isAligned(Facts.Alignment, O.Base);
    // A pass may raise the alignment only of a global that it defines.
    if (!Aligned && Facts.Foreign && Options.Part == Role::After)
      return undefined(nameOf(*G) + " is said to be aligned to " +
                       Twine(Facts.Alignment.value()) +
                       ", but another module may define it");
    if (!Fits || !Aligned)
      return stop(Status::Doubtful, "a global does not fit the witness");
    O.Global = G;
    O.ReadOnly = Facts.ReadOnly;
    O.Escaped = !Facts.Hidden;
    GlobalObjects[G] = Id;
  }
}

void Machine::evaluate(const Constant &C, MutableRow Out) {
  Type *T = C.getType();
  if (const auto *Alias = dyn_cast<GlobalAlias>(&C))
    return evaluate(*Alias->getAliasee(), Out);

  if (isa<ConstantExpr>(C)) {
    SmallVector<OwnedRow, 3> Operands;
    for (const Value *V : C.operand_values())
      evaluate(*cast<Constant>(V),
               Operands.emplace_back(leafCount(V->getType())));
    return compute(cast<Operator>(C),
                   SmallVector<Row, 3>(Operands.begin(), Operands.end()), Out);
  }

  if (T->isAggregateType() || T->isVectorTy()) {
    for (unsigned I = 0; !Out.empty(); ++I) {
      const Constant &Member = *C.getAggregateElement(I);
      uint64_t Count = leafCount(Member.getType());
      evaluate(Member, Out.take_front(Count));
      Out = Out.drop_front(Count);
    }
    return;
  }

  unsigned Width = widthOf(T, DL);
  Scalar &S = Out[0] = {APInt(Width, 0)};
  if (const auto *Integer = dyn_cast<ConstantInt>(&C)) {
    S.Bits = Integer->getValue();
  } else if (const auto *Float = dyn_cast<ConstantFP>(&C)) {
    S.Bits = Float->getValue().bitcastToAPInt();
  } else if (const auto *G = dyn_cast<GlobalObject>(&C)) {
    S.Object = GlobalObjects.lookup(G);
    S.Bits = Mem[S.Object].Base;
  } else if (isa<PoisonValue>(C)) {
    S.Marks = Poison;
  } else if (isa<UndefValue>(C)) {
    S = {.Bits = noise(Width, Width), .Marks = LooseMark};
  } else if (NullPointerIsDefined(&P.entry(), T->getPointerAddressSpace())) {
    S.Object = AnyObject;
    S.Basis = UnknownTag;
  }
}

void Machine::initialize(ObjectId Id, uint64_t Address, const Constant &C) {
  if (C.isNullValue())
    return;
  Type *T = C.getType();
  if (auto *Struct = dyn_cast<StructType>(T)) {
    for (unsigned I = 0; I < Struct->getNumElements(); ++I)
      initialize(Id, Address + DL.getStructLayout(Struct)->getElementOffset(I),
                 *C.getAggregateElement(I));
  } else if (T->isArrayTy()) {
    uint64_t Stride = DL.getTypeAllocSize(T->getArrayElementType());
    for (uint64_t I = 0; I < T->getArrayNumElements() && running(); ++I)
      initialize(Id, Address + I * Stride, *C.getAggregateElement(I));
  } else {
    OwnedRow Values(leafCount(T));
    evaluate(C, Values);
    Row Rest = Values;
    for (const Field &F : fieldsOf(T, DL)) {
      writeField(Address + F.Offset, F, Rest.take_front(F.Lanes), {});
      Rest = Rest.drop_front(F.Lanes);
    }
  }
}

void Machine::poke(const Witness::Cell &C) {
  unsigned Bits = C.Content.Bits.getBitWidth();
  auto Settable = [&](unsigned Offset) {
    const Object &O = Mem[Mem.objectAt(C.Address + Offset, 1)];
    return !O.Local && !(O.Global && P.Globals.find(O.Global)->second.Fixed);
  };
  if (all_of(seq(Bits / 8), Settable))
    writeField(C.Address, {0, nullptr, 1, Bits}, Scalar::of(C.Content), {});
}

Scalar Machine::newPointer(Type *T) {
  uint64_t Address = Options.Growing->place(Mem.lastObject() + 1, T);
  if (!Address)
    return {nullOf(*P.entry().getParent(), T->getPointerAddressSpace())};
  return {APInt(widthOf(T, DL), Address),
          Mem.add({.Base = Address, .Escaped = true})};
}

void Machine::start() {
  if (!fits(Input, P.codeOf(P.entry())) ||
      (!Options.Growing && !(objectsAreApart(Input, P.entry()) &&
                             objectsFitIndices(Input, P.entry()))))
    return stop(Status::Doubtful, "the witness does not fit the program");
  placeObjects();
  for (const auto &[G, Facts] : P.Globals) {
    const auto *Variable = dyn_cast<GlobalVariable>(G);
    if (!running() || !Variable || !Variable->hasInitializer())
      continue;
    ObjectId Id = GlobalObjects[G];
    if (Facts.Fixed || Input.Pristine || Mem[Id].Local) {
      Mem[Id].Initially = Object::Fill::Zeros;
      initialize(Id, Mem[Id].Base, *Variable->getInitializer());
    }
  }
  if (!running())
    return;
  for (const Witness::Cell &C : Input.Memory)
    poke(C);

  if (!P.Late.empty())
    OwnPool = P.Pool;
  for (const auto &[C, At] : P.Late)
    evaluate(*C, MutableRow(OwnPool).slice(At.Offset, At.Count));
  Constants = (P.Late.empty() ? P.Pool : OwnPool).data();

  SmallVector<OwnedRow, 8> Actuals;
  for (const Witness::Data &Data : Input.Arguments)
    Actuals.emplace_back(map_range(Data, Scalar::of));
  enter(P.entry(), Actuals);
}

} // namespace ptrfuzz::exec
