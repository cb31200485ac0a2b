#include "ir/semantics/Promises.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptrfuzz {

static uint64_t numberAt(const MDNode &Node, unsigned Index) {
  if (Index >= Node.getNumOperands())
    return 0;
  const auto *N =
      mdconst::dyn_extract_or_null<ConstantInt>(Node.getOperand(Index));
  return N ? N->getLimitedValue() : 0;
}

namespace {
/// A type descriptor, and an offset into it.
using Place = std::pair<const MDNode *, uint64_t>;
} // namespace

/// The places that an access tag stands for: its own, the member that holds
/// it, and so on to a scalar type, whose parents lead to the root.
static SmallVector<Place, 8> pathToRoot(const MDNode &Tag) {
  SmallVector<Place, 8> Path;
  const auto *Type = dyn_cast_or_null<MDNode>(Tag.getOperand(0));
  uint64_t Offset = numberAt(Tag, 2);
  while (Type && !is_contained(Path, Place(Type, Offset))) {
    Path.emplace_back(Type, Offset);
    if (Type->getNumOperands() < 2)
      break;
    unsigned Member = 1;
    while (Member + 2 < Type->getNumOperands() &&
           numberAt(*Type, Member + 3) <= Offset)
      Member += 2;
    Offset -= numberAt(*Type, Member + 1);
    Type = dyn_cast_or_null<MDNode>(Type->getOperand(Member));
  }
  return Path;
}

const MDNode *typeTagAt(const Instruction &I, uint64_t Offset) {
  const MDNode *Fields = I.getMetadata(LLVMContext::MD_tbaa_struct);
  if (!Fields || I.hasMetadata(LLVMContext::MD_tbaa))
    return I.getMetadata(LLVMContext::MD_tbaa);
  for (unsigned K = 0; K + 2 < Fields->getNumOperands(); K += 3) {
    const auto *Tag = dyn_cast_or_null<MDNode>(Fields->getOperand(K + 2));
    if (Tag && Tag->getNumOperands() &&
        Offset - numberAt(*Fields, K) < numberAt(*Fields, K + 1))
      return Tag;
  }
  return nullptr;
}

bool typesExclude(const Instruction &A, const Instruction &B) {
  return typesExclude(A.getMetadata(LLVMContext::MD_tbaa),
                      B.getMetadata(LLVMContext::MD_tbaa));
}

// Two tags may overlap if one lies on the other's path, or their roots differ.
bool typesExclude(const MDNode *TagA, const MDNode *TagB) {
  if (!TagA || !TagB || TagA == TagB)
    return false;
  auto PathA = pathToRoot(*TagA);
  auto PathB = pathToRoot(*TagB);
  return !PathA.empty() && !PathB.empty() &&
         PathA.back().first == PathB.back().first &&
         !is_contained(PathA, PathB.front()) &&
         !is_contained(PathB, PathA.front());
}

// In some domain, every scope that one access is in must be on the other's
// `!noalias` list.
static void addExcluding(const Instruction &Inside, const Instruction &Outside,
                         SmallVectorImpl<ScopeSet> &Sets) {
  const MDNode *Scopes = Inside.getMetadata(LLVMContext::MD_alias_scope);
  const MDNode *Avoided = Outside.getMetadata(LLVMContext::MD_noalias);
  if (!Scopes || !Avoided)
    return;
  SmallMapVector<const Metadata *, ScopeSet, 2> ByDomain;
  for (const MDOperand &Operand : Scopes->operands()) {
    const auto *Scope = cast<MDNode>(Operand);
    ByDomain[Scope->getOperand(1)].push_back(Scope);
  }
  for (const ScopeSet &Set : make_second_range(ByDomain))
    if (all_of(Set, [&](const MDNode *Scope) {
          return any_of(Avoided->operands(), [&](const MDOperand &Operand) {
            return Operand.get() == Scope;
          });
        }))
      Sets.push_back(Set);
}

SmallVector<ScopeSet, 1> scopesExcluding(const Instruction &A,
                                         const Instruction &B) {
  SmallVector<ScopeSet, 1> Sets;
  addExcluding(A, B, Sets);
  addExcluding(B, A, Sets);
  return Sets;
}

bool promisesConstant(const Instruction &I) {
  const MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa);
  return I.hasMetadata(LLVMContext::MD_invariant_load) ||
         (Tag && numberAt(*Tag, 3) != 0);
}

bool makesPromise(const Instruction &I) {
  return I.hasMetadataOtherThanDebugLoc() &&
         (I.getAAMetadata() || promisesConstant(I));
}

const MDNode *declaredScope(const Instruction &Declaration) {
  return cast<MDNode>(
      cast<NoAliasScopeDeclInst>(Declaration).getScopeList()->getOperand(0));
}

} // namespace ptrfuzz
