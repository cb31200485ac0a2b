#include "gen/program/World.h"
#include "gen/program/Body.h"
#include "gen/shapes/Shapes.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace ptrfuzz::gen {

FunctionType *Signature::type(LLVMContext &Context) const {
  Type *Ptr = PointerType::get(Context, 0);
  Type *Number = Type::getInt32Ty(Context);
  Type *Result = Results.empty()       ? Number
                 : Results.size() == 1 ? Ptr
                                       : StructType::get(Ptr, Ptr);
  if (any_of(Parameters,
             [](const Parameter &P) { return P.How == Passing::Result; }))
    Result = Type::getVoidTy(Context);
  return FunctionType::get(Result,
                           map_to_vector(Parameters,
                                         [&](const Parameter &P) {
                                           return P.Pointee ? Ptr : Number;
                                         }),
                           false);
}

AttributeList Signature::attributes(LLVMContext &Context) const {
  AttributeList All;
  for (const auto [Index, P] : enumerate(Parameters))
    if (P.How != Passing::Plain)
      All = All.addParamAttribute(Context, Index,
                                  Attribute::get(Context,
                                                 P.How == Passing::ByValue
                                                     ? Attribute::ByVal
                                                     : Attribute::StructRet,
                                                 P.Pointee->Ty));
  return All;
}

World::World(Module &M, Random &Rng, bool Open)
    : M(M), Rng(Rng), Open(Open), Budget(Rng.between(5, Open ? 12 : 18)) {
#define TRAIT(Name, InClosed, InOpen)                                          \
  Traits[static_cast<size_t>(Trait::Name)] =                                   \
      Rng.percent(Open ? (InOpen) : (InClosed));
#include "gen/program/Traits.def"
  const Triple Target("x86_64-unknown-linux-gnu");
  M.setTargetTriple(Target);
  M.setDataLayout(Target.computeDataLayout());

  Int = add({Layout::Int, Type::getInt32Ty(M.getContext())});
  const Layout *Cell = addPointer(Int);
  if (has(Trait::DoublePointers))
    addPointer(Cell);
  if (has(Trait::FunctionPointers))
    addPointer(add({Layout::Code}));
  auto AddArray = [&] {
    const Layout *Element = pickLayout([](const Layout &L) {
      return L.What == Layout::Pointer || L.What == Layout::Struct;
    });
    add({Layout::Array,
         ArrayType::get(Element->Ty, Rng.between(2, 3)),
         {Element}});
  };
  if (wants(Trait::Arrays, 70))
    AddArray();
  if (has(Trait::Lists))
    addStruct(/*Linked=*/true);
  for (int Left = has(Trait::Structs) ? Rng.pick({1, 1, 2}) : 0; Left; --Left)
    addStruct(/*Linked=*/false);
  if (wants(Trait::Arrays, 50))
    AddArray();
  Indirect = anySignature();
}

const Layout *World::addPointer(const Layout *Pointee) {
  return add({Layout::Pointer, PointerType::get(M.getContext(), 0), {Pointee}});
}

void World::addStruct(bool Linked) {
  SmallVector<const Layout *, 2> Members;
  for (int64_t Left = Rng.between(2, 3) - Linked; Left > 0; --Left)
    Members.push_back(pickLayout([&](const Layout &L) {
      return L.What != Layout::Code &&
             (!L.isAggregate() ||
              M.getDataLayout().getTypeAllocSize(L.Ty) <= 24);
    }));
  Layout &New = Layouts.emplace_back(Layout::Struct);
  if (Linked || Rng.oneIn(2)) {
    const Layout *Link = addPointer(&New);
    for (int Left = Linked ? Rng.pick({1, 1, 2}) : 0; Left; --Left)
      Members.insert(Members.begin() + Rng.below(Members.size() + 1), Link);
  }
  New.Parts = Members;
  // A type without a name needs no renaming when modules are joined.
  New.Ty = StructType::get(
      M.getContext(),
      map_to_vector(Members, [](const Layout *L) { return L->Ty; }));
}

const Layout *World::pointerTo(const Layout *Pointee) const {
  for (const Layout &L : Layouts)
    if (L.What == Layout::Pointer && L.Parts[0] == Pointee)
      return &L;
  return nullptr;
}

const Layout *World::pickLayout(function_ref<bool(const Layout &)> Accept) {
  SmallVector<const Layout *> Found;
  for (const Layout &L : Layouts)
    if (Accept(L))
      Found.push_back(&L);
  return Found.empty() ? nullptr : Rng.pick(Found);
}

Signature World::anySignature() {
  auto Any = [&] {
    return pickLayout([](const Layout &L) { return L.What != Layout::Code; });
  };
  Signature Form;
  if (has(Trait::Recursion))
    Form.Parameters.push_back({nullptr});
  if (wants(Trait::StructResults, 50))
    Form.Parameters.push_back({Any(), Signature::Passing::Result});
  else if (wants(Trait::PairResults, 60))
    Form.Results = {Any(), Any()};
  else if (Rng.oneIn(2))
    Form.Results = {Any()};
  for (int64_t Left = Rng.between(0, 3); Left > 0; --Left)
    if (Rng.oneIn(5))
      Form.Parameters.push_back({nullptr});
    else
      Form.Parameters.push_back({Any(), wants(Trait::ByValue, 50)
                                            ? Signature::Passing::ByValue
                                            : Signature::Passing::Plain});
  return Form;
}

Constant *World::initializerOf(const Layout *L) {
  if (L->What == Layout::Int)
    return ConstantInt::get(L->Ty, Rng.below(4));
  if (L->What == Layout::Pointer)
    return globalOf(L->Parts[0]);
  SmallVector<Constant *> Members;
  for (const unsigned I : seq(L->size()))
    Members.push_back(initializerOf(L->member(I)));
  return L->What == Layout::Array
             ? ConstantArray::get(cast<ArrayType>(L->Ty), Members)
             : ConstantStruct::get(cast<StructType>(L->Ty), Members);
}

Constant *World::globalOf(const Layout *L) {
  SmallVector<Constant *> Old;
  for (const auto &[G, Own] : Globals)
    if (Own == L)
      Old.push_back(G);
  if (Rng.below(3) < Old.size())
    return Rng.pick(Old);
  if (L->What == Layout::Code) {
    Routine &Target = Routines.emplace_back(nullptr, Indirect);
    Body Code(*this, Target, has(Trait::Recursion));
    // Its body may take its own address.
    Globals.emplace_back(Target.F, L);
    Code.fill();
    return Target.F;
  }
  auto *G =
      new GlobalVariable(M, L->Ty, false,
                         Open && Rng.oneIn(4) ? GlobalValue::ExternalLinkage
                                              : GlobalValue::InternalLinkage,
                         nullptr, "g");
  Constant *Address = G;
  if (wants(Trait::GlobalAliases, Open ? 50 : 5))
    Address = GlobalAlias::create("alias", G);
  Globals.emplace_back(Address, L);
  G->setInitializer(initializerOf(L));
  return Address;
}

Routine &World::define(const Signature &Form, bool MayCall) {
  Routine &New = Routines.emplace_back(nullptr, Form);
  Body(*this, New, MayCall).fill();
  return New;
}

static void buildProgram(Module &M, Random &Rng, bool Open) {
  World W(M, Rng, Open);
  Signature Form;
  for (int64_t Left = Rng.between(1, 2); Left > 0; --Left)
    Form.Parameters.push_back({nullptr});
  for (int64_t Left = Open ? Rng.between(0, 2) : 0; Left > 0; --Left)
    Form.Parameters.push_back({W.pickLayout([](const Layout &L) {
      return L.What == Layout::Int ||
             (L.What == Layout::Pointer && L.Parts[0]->What == Layout::Int);
    })});
  W.define(Form, /*MayCall=*/true);
}

void buildWholeProgram(Module &M, Random &Rng, const Favourites &) {
  buildProgram(M, Rng, /*Open=*/false);
}

void buildCallGraph(Module &M, Random &Rng, const Favourites &) {
  buildProgram(M, Rng, /*Open=*/true);
}

} // namespace ptrfuzz::gen
