// Calls of the C library's string functions, on literals, locals and arguments,
// among stores and loads of the same bytes. Passes know what these functions
// read and write, and fold them where they know the text.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Of a local. Appending a few literals does not fill it.
constexpr unsigned StringRoom = 32;

namespace {
struct StringFunction {
  StringRef Name;
  /// The result, then the parameters: `w` is a string that is written, `r` one
  /// that is read, `c` a character, `n` a length, and `i` an int.
  StringRef Letters;
};
} // namespace

static constexpr StringFunction StringFunctions[] = {
    {"strlen", "nr"},    {"strnlen", "nrn"},  {"strcpy", "wwr"},
    {"stpcpy", "wwr"},   {"strncpy", "wwrn"}, {"strcat", "wwr"},
    {"strncat", "wwrn"}, {"strchr", "rrc"},   {"strrchr", "rrc"},
    {"memchr", "rrcn"},  {"strcmp", "irr"},   {"strncmp", "irrn"},
    {"memcmp", "irrn"},  {"bcmp", "irrn"},    {"strspn", "nrr"},
    {"strcspn", "nrr"},  {"strpbrk", "rrr"},  {"strstr", "rrr"},
    {"mempcpy", "wwrn"}, {"memmove", "wwrn"}, {"memset", "wwcn"}};

static uint8_t letter(Builder &B) {
  return B.Rng.pick({0, 1, 0x61, 0x61, 0x61, 0x62, 0x62, 0x63, 0x80, 0xff});
}

/// It ends in a zero, and may have others.
static GlobalVariable *literal(Builder &B) {
  SmallVector<uint8_t> Text(B.Rng.between(0, 5));
  for (uint8_t &Each : Text)
    Each = letter(B);
  Text.push_back(0);
  Constant *Bytes = ConstantDataArray::get(B.getContext(), Text);
  return new GlobalVariable(B.module(), Bytes->getType(), /*isConstant=*/true,
                            GlobalValue::PrivateLinkage, Bytes, "text");
}

static Value *writableString(Builder &B) {
  if (B.Rng.oneIn(2))
    return base(B);
  Value *Local =
      stackObject(B, ArrayType::get(B.getInt8Ty(), StringRoom), "buffer");
  B.CreateMemSet(Local, B.getInt8(0), StringRoom, MaybeAlign());
  if (GlobalVariable *Text = literal(B); !B.Rng.oneIn(3))
    B.CreateMemCpy(Local, MaybeAlign(), Text, MaybeAlign(),
                   Text->getValueType()->getArrayNumElements());
  return Local;
}

/// A constant below \p End, an unknown that may be, or a choice of two.
static Value *smallNumber(Builder &B, Type *Ty, int64_t End, StringRef Name) {
  Value *Known = integer(Ty, B.Rng.between(0, End - 1));
  switch (B.Rng.below(11)) {
  case 0:
    return B.parameter(Ty, Name);
  case 1:
    return B.CreateAnd(B.parameter(Ty, Name), 3, Name);
  case 2:
    return fork(B, [&](unsigned N) {
      return N ? integer(Ty, B.Rng.between(0, End - 1)) : Known;
    });
  default:
    return Known;
  }
}

static Value *inside(Builder &B, Value *String) {
  if (!B.Rng.oneIn(3))
    return String;
  return plusBytes(B, String, smallNumber(B, B.indexType(), 4, "k"));
}

static Value *stringOperand(Builder &B, char Letter,
                            ArrayRef<Value *> Buffers) {
  if (Letter == 'n')
    return smallNumber(B, B.indexType(), 8, "len");
  if (Letter == 'c')
    return B.Rng.oneIn(3)
               ? static_cast<Value *>(B.parameter(B.getInt32Ty(), "ch"))
               : B.getInt32(letter(B) + (B.Rng.oneIn(8) ? 256 : 0));
  if (Letter == 'w' || B.Rng.oneIn(2))
    return inside(B, B.Rng.pick(Buffers));
  return inside(B, B.Rng.oneIn(6)
                       ? fork(B, [&](unsigned) { return literal(B); })
                       : literal(B));
}

/// How far the result lies from the first argument, or -1 if it is null.
static Value *offsetFound(Builder &B, CallInst &Call) {
  Value *Start =
      B.CreatePtrToInt(Call.getArgOperand(0), B.indexType(), "start");
  Value *Offset =
      B.CreateSub(B.CreatePtrToInt(&Call, B.indexType(), "end"), Start, "at");
  return B.CreateSelect(B.CreateIsNull(&Call, "none"),
                        integer(B.indexType(), -1), Offset, "found");
}

/// Some folds apply only if the result is merely compared.
static void useResult(Builder &B, CallInst &Call, char Letter) {
  Value *Zero = Constant::getNullValue(Call.getType());
  Value *V = &Call;
  // Of a comparison's result, only the sign has a meaning.
  if (Letter == 'i' || B.Rng.oneIn(2))
    V = B.CreateICmp(
        Letter == 'i' && Call.getCalledFunction()->getName() != "bcmp"
            ? B.Rng.pick(
                  {CmpInst::ICMP_EQ, CmpInst::ICMP_SLT, CmpInst::ICMP_SGT})
            : CmpInst::ICMP_EQ,
        V,
        V->getType()->isPointerTy() && B.Rng.oneIn(2) ? Call.getArgOperand(0)
                                                      : Zero,
        "same");
  else if (V->getType()->isPointerTy())
    V = offsetFound(B, Call);
  output(B, V->getType()->isIntegerTy(1)
                ? B.CreateZExt(V, B.getInt8Ty(), "flag")
                : V);
}

static void stringCall(Builder &B, ArrayRef<Value *> Buffers) {
  const StringFunction &Callee = B.Rng.pick(StringFunctions);
  auto TypeOf = [&](char Letter) -> Type * {
    if (Letter == 'w' || Letter == 'r')
      return B.PtrTy;
    return Letter == 'n' ? B.indexType() : B.getInt32Ty();
  };
  SmallVector<Value *> Arguments;
  SmallVector<Type *> Parameters;
  for (const char Letter : Callee.Letters.drop_front()) {
    Arguments.push_back(stringOperand(B, Letter, Buffers));
    Parameters.push_back(TypeOf(Letter));
  }
  const char Result = Callee.Letters[0];
  CallInst *Call = B.CreateCall(
      B.module().getOrInsertFunction(
          Callee.Name, FunctionType::get(TypeOf(Result), Parameters, false)),
      Arguments, "r");
  if (Result != 'w' || B.Rng.oneIn(3))
    useResult(B, *Call, Result);
}

void buildStrings(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowAddressSpace, 0},
             {Ingredient::SharedBase, 15},
             {Ingredient::Alloca, 0},
             {Ingredient::Global, 0},
             {Ingredient::ConstantTable, 0},
             {Ingredient::Unaligned, 100},
             {Ingredient::Dereferenceable, 35},
             {Ingredient::NoAlias, 60}});
  B.ElementTy = B.getInt8Ty();
  SmallVector<Value *> Buffers(Rng.between(1, 2));
  for (Value *&Each : Buffers)
    Each = writableString(B);
  auto Touch = [&](bool Write) {
    Value *Ptr = inside(B, Rng.pick(Buffers));
    if (!Write)
      load(B, Ptr, B.getIntNTy(Rng.pick({8, 8, 32})));
    else if (Rng.oneIn(3))
      B.CreateMemSet(Ptr, B.getInt8(letter(B)), Rng.between(1, 6),
                     MaybeAlign());
    else
      storeValue(B, Ptr, B.getInt8(letter(B)));
  };
  for (int Left = Rng.pick({1, 1, 2, 2, 3}); Left > 0; --Left) {
    if (Rng.oneIn(2))
      Touch(/*Write=*/true);
    maybeGuard(B, [&] { stringCall(B, Buffers); });
    if (Rng.oneIn(2))
      Touch(Rng.oneIn(2));
  }
  for (Value *Each : Buffers)
    if (isa<AllocaInst>(Each))
      load(B, Each, B.getInt64Ty());
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
