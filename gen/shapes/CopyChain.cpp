// Bytes are set, then copied from buffer to buffer, in pieces that may overlap.
// Other accesses in between decide which copies and stores can go.

#include "gen/parts/Parts.h"
#include "gen/shapes/Shapes.h"

using namespace llvm;

namespace ptrfuzz::gen {

/// Room for a piece at any offset.
constexpr int64_t SpareRoom = 24;

/// One that is \p Fresh is about to be written, and may be left as it is.
static Value *buffer(Builder &B, int64_t Size, bool Fresh) {
  // What may be written early can take the place of the buffer before it.
  if (Fresh && B.wants(Ingredient::Writable)) {
    Argument *Result = B.addParameter(B.PtrTy, "result");
    AttrBuilder Facts(B.getContext());
    Facts.addAttribute(Attribute::NoAlias).addAttribute(Attribute::Writable);
    Facts.addDereferenceableAttr(B.Rng.pick({Size, Size, Size - 1, Size / 2}))
        .addAlignmentAttr(8);
    for (const Attribute Each : Facts.attrs())
      B.addAttribute(Result, Each);
    return Result;
  }
  if (B.Rng.oneIn(2))
    return base(B);
  return B.at(&B.function().getEntryBlock().front(), [&] {
    // Only a buffer that is copied whole can be replaced by another.
    const int64_t Room =
        Size + (B.Weights.rate(Ingredient::Neighbour) ? SpareRoom : 0);
    AllocaInst *Buffer =
        stackObject(B, ArrayType::get(B.getInt8Ty(), Room), "buffer");
    Buffer->setAlignment(Align(B.Rng.pick({1, 8, 8})));
    if (!Fresh || B.Rng.oneIn(2))
      B.CreateMemSet(Buffer, B.getInt8(B.Rng.below(2)), Room, MaybeAlign());
    return Buffer;
  });
}

static Value *shifted(Builder &B, Value *Ptr, int64_t Bytes) {
  return plusBytes(B, Ptr, integer(B.indexType(), Bytes));
}

static Value *piece(Builder &B, Value *Buffer) {
  return B.wants(Ingredient::Neighbour)
             ? shifted(B, Buffer, B.Rng.pick({1, 4, 8}))
             : Buffer;
}

static Value *length(Builder &B, int64_t Usual) {
  if (B.wants(Ingredient::SymbolicOffset))
    return B.parameter(B.indexType(), "len");
  if (B.wants(Ingredient::Neighbour))
    Usual += B.Rng.pick({-4, -1, 1, 8});
  // A length has no sign, but an index of the same type has.
  return integer(B.Weights.rate(Ingredient::NarrowIndex) ? B.getInt8Ty()
                                                         : B.indexType(),
                 Usual);
}

/// Sets bytes with one call, or with a run of stores.
static void fill(Builder &B, Value *Ptr, int64_t Size) {
  // What a call writes to a buffer that is still unset may go elsewhere.
  if (B.wants(Ingredient::MemoryCall) ||
      (Ptr->use_empty() && isa<AllocaInst>(Ptr) && B.Rng.oneIn(2)))
    return bufferCall(B, Ptr, Size, /*Writes=*/true);
  const uint8_t Byte = B.Rng.below(3);
  if (!B.Rng.oneIn(3)) {
    B.CreateMemSet(Ptr, B.getInt8(Byte), length(B, Size), MaybeAlign());
    return;
  }
  for (int64_t Offset = 0, Left = B.Rng.between(2, 4); Left > 0; --Left) {
    const unsigned Bytes = B.Rng.pick({1, 2, 4, 4});
    Value *V = B.getInt(APInt::getSplat(8 * Bytes, APInt(8, Byte)));
    B.CreateAlignedStore(V, shifted(B, Ptr, Offset), Align(1));
    Offset += B.Rng.oneIn(6) ? B.Rng.between(0, 5) : Bytes;
  }
}

static void copyBytes(Builder &B, Value *To, Value *From, int64_t Size) {
  const auto Kind =
      To == From || B.Rng.oneIn(4) ? Intrinsic::memmove : Intrinsic::memcpy;
  To = piece(B, To);
  From = piece(B, From);
  if (Size <= 32 && B.wants(Ingredient::PlainCopy)) {
    Type *Ty = B.Rng.oneIn(2) ? static_cast<Type *>(B.getIntNTy(8 * Size))
                              : ArrayType::get(B.getInt32Ty(), Size / 4);
    Value *Whole = B.CreateAlignedLoad(Ty, From, Align(1), "v");
    if (B.wants(Ingredient::MemoryCall))
      bufferCall(B, From, Size, /*Writes=*/true);
    else if (B.Rng.oneIn(2))
      access(B, address(B), B.Rng.oneIn(2));
    B.CreateAlignedStore(Whole, To, Align(1));
    return;
  }
  // A front end says what it knows of the alignment of whole objects.
  const MaybeAlign Known =
      isa<Argument, AllocaInst>(To) && !B.Rng.oneIn(3)
          ? MaybeAlign(isa<Argument>(To) ? Align(8)
                                         : To->getPointerAlignment(B.layout()))
          : MaybeAlign();
  B.CreateMemTransferInst(Kind, To, Known, From, MaybeAlign(), length(B, Size));
}

void buildCopyChain(Module &M, Random &Rng, const Favourites &Liked) {
  Builder B(M, Rng, Liked, Focus::Redundancy,
            {{Ingredient::NarrowAddressSpace, 0},
             {Ingredient::Loop, 12},
             {Ingredient::ConstantTripCount, 70},
             {Ingredient::DataExit, 0},
             {Ingredient::NarrowIndex, 8},
             {Ingredient::SharedBase, 15},
             {Ingredient::Alloca, 0},
             {Ingredient::Global, 0},
             {Ingredient::Unaligned, 100},
             {Ingredient::Neighbour, 50},
             {Ingredient::MemoryCall, 45},
             {Ingredient::PlainCopy, 25},
             {Ingredient::Writable, 30},
             {Ingredient::Dereferenceable, 35},
             {Ingredient::NoAlias, 60}});
  const int64_t Size = B.Weights.rate(Ingredient::NarrowIndex) ? 160
                       : B.Weights.rate(Ingredient::Neighbour)
                           ? Rng.pick({8, 12, 16, 32})
                           : Rng.pick({16, 32});
  const bool Filled = !Rng.oneIn(3);
  SmallVector<Value *> Buffers{buffer(B, Size, Filled)};
  for (int Left = Rng.pick({1, 2, 2, 3}); Left > 0; --Left)
    Buffers.push_back(Rng.oneIn(6) ? Rng.pick(Buffers)
                                   : buffer(B, Size, /*Fresh=*/true));
  auto Chain = [&] {
    if (Filled)
      fill(B, Buffers.front(), Size);
    for (size_t Next = 1; Next < Buffers.size(); ++Next) {
      auto Anywhere = [&] { return piece(B, Buffers[Rng.below(Next + 1)]); };
      maybeGuard(B,
                 [&] { copyBytes(B, Buffers[Next], Buffers[Next - 1], Size); });
      if (Rng.oneIn(3)) {
        Value *Ptr = Anywhere();
        access(B, Ptr, Rng.oneIn(2));
      } else if (Rng.oneIn(4)) {
        fill(B, Anywhere(), Size);
      } else if (B.wants(Ingredient::MemoryCall)) {
        opaqueCall(B, /*UseMemory=*/true);
      }
    }
    Value *Last = piece(B, Buffers.back());
    if (B.wants(Ingredient::MemoryCall))
      bufferCall(B, Last, Size, /*Writes=*/false);
    load(B, Last, accessType(B));
    // The next iteration finds in each buffer what this one has left.
    if (B.loop())
      store(B, Buffers.back(), accessType(B));
  };
  if (B.wants(Ingredient::Loop))
    countedLoop(B, Chain);
  else
    Chain();
  addPromises(B);
  observeLoads(B);
  B.finish();
}

} // namespace ptrfuzz::gen
