#include "subject/deref/PointerFacts.h"
#include "ir/Markers.h"
#include "ir/Names.h"
#include "subject/Adapters.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz {

/// At the end of a block, so many of the latest pointers are asked about again.
static constexpr size_t Window = 6;

std::vector<PointerFacts> pointerQueries(Function &F) {
  const DominatorTree Dominators(F);
  std::vector<PointerFacts> All;
  std::vector<Value *> Pointers;
  auto Define = [&](Value &V, Instruction &Next) {
    if (!V.getType()->isPointerTy() || V.isSwiftError())
      return;
    All.push_back({&V, &Next, /*AtDefinition=*/true});
    Pointers.push_back(&V);
  };
  for (Argument &A : F.args())
    Define(A, F.front().front());
  for (BasicBlock &Block : F) {
    if (!Dominators.isReachableFromEntry(&Block) ||
        Block.getFirstInsertionPt() == Block.end() ||
        Block.getTerminatingMustTailCall() ||
        Block.getTerminatingDeoptimizeCall())
      continue;
    for (Instruction &I : drop_end(Block))
      Define(I,
             isa<PHINode>(I) ? *Block.getFirstInsertionPt() : *I.getNextNode());
    for (Value *V : ArrayRef(Pointers).take_back(Window))
      if (Dominators.dominates(V, Block.getTerminator()))
        All.push_back({V, Block.getTerminator()});
  }
  return All;
}

static void write(Answer &A, const PointerFacts &Now,
                  const PointerFacts &Known) {
  IRBuilder<> B(Now.At);
  Value *Pointer = Now.Pointer;
  auto Emit = [&](Marker Kind, ArrayRef<Value *> Operands, StringRef Word,
                  const Twine &Text) {
    emitMarker(B, Kind, Operands,
               (Word + " of " + nameOf(*Pointer) + ": " + Text).str());
    addFeature(A, Word, Pointer->getValueID(), Now.AtDefinition);
    A.What = Answer::Kind::Claims;
  };
  auto Loadable = [&](uint64_t Bytes, StringRef Word) {
    Emit(Marker::Dereferenceable, {Pointer, B.getInt64(Bytes)}, Word,
         Twine(Bytes) + " bytes can be loaded");
  };
  if (Now.Extent > Known.Extent)
    Loadable(Now.Extent, "extent");
  if (Now.SafeExtent > std::max({Now.Extent, Known.Extent, Known.SafeExtent}))
    Loadable(Now.SafeExtent, "safe-extent");
  if (Now.Alignment > Known.Alignment) {
    Value *Address = emitAddress(
        B, Pointer, A.Owner->getDataLayout().getIndexType(Pointer->getType()));
    Value *Low =
        B.CreateAnd(Address,
                    APInt::getLowBitsSet(64, Log2(Now.Alignment))
                        .zextOrTrunc(Address->getType()->getIntegerBitWidth()),
                    "low");
    Emit(Marker::Holds, {B.getInt8(0), B.CreateIsNull(Low, "aligned"), Pointer},
         "alignment", Twine(Now.Alignment.value()));
  }
  if (Now.NonNull && !Known.NonNull)
    Emit(Marker::Holds,
         {B.getInt8(0), B.CreateIsNotNull(Pointer, "nonnull"), Pointer},
         "nullness", "it is not null");
  if (Now.Least > Known.Least || Now.Most < Known.Most)
    Emit(Marker::Size, {Pointer, B.getInt64(Now.Least), B.getInt64(Now.Most)},
         "size",
         (Now.Most == UINT64_MAX ? "at least " + utostr(Now.Least)
          : Now.Least == Now.Most
              ? utostr(Now.Most)
              : utostr(Now.Least) + " to " + utostr(Now.Most)) +
             " bytes are left in its object");
  if (Now.Objects.empty())
    return;
  SmallVector<Value *> Operands{Pointer};
  append_range(Operands, Now.Objects);
  Emit(Marker::Based, Operands, "object",
       join(map_range(Now.Objects, [](Value *V) { return nameOf(*V); }),
            " or "));
}

void writePointerFacts(Answer &A, ArrayRef<PointerFacts> All) {
  DenseMap<const Value *, PointerFacts> Known;
  for (const PointerFacts &Each : All) {
    write(A, Each, Known.lookup(Each.Pointer));
    if (Each.AtDefinition)
      Known[Each.Pointer] = Each;
  }
}

} // namespace ptrfuzz
