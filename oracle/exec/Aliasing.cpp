#include "oracle/exec/Aliasing.h"
#include "ir/Names.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptrfuzz::exec {

const AliasTags::Exclusion &AliasTags::against(const AliasTags &Other) const {
  auto [Entry, New] = Known.try_emplace(&Other);
  if (New)
    Entry->second = {typesExclude(*Example, *Other.Example),
                     scopesExcluding(*Example, *Other.Example)};
  return Entry->second;
}

const AliasTags *AliasTagTable::intern(const Instruction &I) {
  if (!makesPromise(I))
    return nullptr;
  const AAMDNodes N = I.getAAMetadata();
  const bool Constant = promisesConstant(I);
  return &All.try_emplace({{N.TBAA, N.TBAAStruct, N.Scope, N.NoAlias,
                            N.NoAliasAddrSpace},
                           Constant},
                          AliasTags{&I, Constant, N.Scope || N.NoAlias,
                                    N.TBAAStruct != nullptr})
              .first->second;
}

Tag Aliasing::addTag(const TagInfo &Info) {
  if (Tags.size() > std::numeric_limits<Tag>::max())
    return NoTag;
  auto T = static_cast<Tag>(Tags.size());
  Tags.push_back(Info);
  erase_if(NoAliasTags, [&](Tag Old) { return !Tags[Old].Active; });
  if (Info.NoAlias)
    NoAliasTags.push_back(T);
  return T;
}

bool Aliasing::isBasedOn(Tag T, Tag Ancestor) const {
  while (T > Ancestor)
    T = Tags[T].Parent;
  return T == Ancestor;
}

bool Aliasing::mayCapture(Tag T) const {
  for (; T != NoTag; T = Tags[T].Parent)
    if (Tags[T].Active && Tags[T].Borrowed)
      return false;
  return true;
}

bool Aliasing::mayShowAddress(Tag T) const {
  for (; T > UnknownTag; T = Tags[T].Parent)
    if (Tags[T].Active && !capturesAddress(Tags[T]
                                               .Parameter->getAttributes()
                                               .getCaptureInfo()
                                               .getOtherComponents()))
      return false;
  return true;
}

void Aliasing::escape(Tag T) {
  for (; T != NoTag; T = Tags[T].Parent)
    Tags[T].Escaped = true;
}

bool Aliasing::isPrivate(Tag T) const {
  return any_of(NoAliasTags, [&](Tag Owner) {
    return Tags[Owner].Active && !Tags[Owner].Escaped &&
           (isBasedOn(T, Owner) || isBasedOn(T, UnknownTag));
  });
}

Tag Aliasing::escapedTagAt(uint64_t Address) const {
  // The callee may as well have used that pointer.
  auto HasEscapedChild = [&](Tag Parent) {
    return any_of(NoAliasTags, [&](Tag T) {
      return T > Parent && Tags[T].Active && Tags[T].Escaped &&
             isBasedOn(T, Parent);
    });
  };
  if (const auto Word = FirstKind.find(Address / 8); Word != FirstKind.end())
    for (const Kind *K = &Kinds[Word->second];; K = &Kinds[K->Next]) {
      if (const Access &A = K->Latest;
          Tags[A.Basis].Escaped && Address - A.Address < A.Size)
        return Lenient && HasEscapedChild(A.Basis) ? UnknownTag : A.Basis;
      if (!K->Next)
        break;
    }
  // A pass may have moved or removed the access that told the original's run.
  if (Lenient && any_of(NoAliasTags, [&](Tag T) { return Tags[T].Escaped; }))
    return UnknownTag;
  return NoTag;
}

void Aliasing::declareScope(const MDNode *Scope, uint64_t Step,
                            uint64_t Entered) {
  Scopes.try_emplace(Scope, Declarations{Step}).first->second.Last = Step;
  if (!Lenient)
    InCall[{Scope, Entered}] = Step;
}

// Each declaration starts a scope anew. The language reference does not say
// where an access ahead of the first one belongs: in the first scope, for LLVM
// applies it there, and perhaps in all the later ones. Nor does a recursive
// call end its caller's scope, for LLVM applies that across the call.
bool Aliasing::inOneScope(const MDNode *Scope, const Access &Earlier,
                          const Access &Now) const {
  auto [First, Last] = Scopes.lookup(Scope);
  if (First == Last || Last <= Earlier.Step)
    return true;
  return !Lenient && (Earlier.Step < First ||
                      (Earlier.Entered == Now.Entered &&
                       InCall.lookup({Scope, Now.Entered}) <= Earlier.Step));
}

bool Aliasing::anyInOneScope(ArrayRef<ScopeSet> Sets, const Access &Earlier,
                             const Access &Now) const {
  return any_of(Sets, [&](const ScopeSet &Set) {
    return all_of(Set, [&](const MDNode *Scope) {
      return inOneScope(Scope, Earlier, Now);
    });
  });
}

/// Whether the `!tbaa.struct` of a copy rules out its overlap in \p Word.
static bool fieldsExclude(const Access &A, const Access &B, uint64_t Word) {
  if (!A.Tags->HasFields && !B.Tags->HasFields)
    return false;
  return any_of(seq<uint64_t>(8), [&](uint64_t I) {
    uint64_t InA = Word * 8 + I - A.Address;
    uint64_t InB = Word * 8 + I - B.Address;
    return InA < A.Size && InB < B.Size &&
           typesExclude(typeTagAt(*A.Inst, InA), typeTagAt(*B.Inst, InB));
  });
}

std::string Aliasing::brokenPromise(const Access &Earlier, const Access &Now,
                                    uint64_t Word) const {
  bool Unknown =
      isBasedOn(Earlier.Basis, UnknownTag) || isBasedOn(Now.Basis, UnknownTag);
  if (Earlier.Basis != Now.Basis && !(Unknown && Lenient))
    for (Tag T : NoAliasTags)
      if (Tags[T].Active && Earlier.Step > Tags[T].Since &&
          (Unknown || isBasedOn(Earlier.Basis, T) != isBasedOn(Now.Basis, T)))
        return "noalias on " + nameOf(*Tags[T].Parameter);

  // Metadata sets instructions apart, not the read and the write of one.
  if (Earlier.Step == Now.Step)
    return "";
  if ((Earlier.Tags && Earlier.Tags->Constant) ||
      (Now.Tags && Now.Tags->Constant))
    return "an invariant load";
  if (Earlier.Tags && Now.Tags) {
    const AliasTags::Exclusion &Apart = Earlier.Tags->against(*Now.Tags);
    if (Apart.ByTypes || (!Lenient && fieldsExclude(Earlier, Now, Word)))
      return "their !tbaa tags";
    // No pass can tell that a scope lasts longer than one call of its function.
    if ((!Lenient || Earlier.Entered == Now.Entered) &&
        anyInOneScope(Apart.ByScopes, Earlier, Now))
      return "their !alias.scope and !noalias";
  }
  // The metadata on a call covers all that its callee does.
  if (Lenient || (Earlier.Site == Earlier.Inst && Now.Site == Now.Inst))
    return "";
  for (const Instruction *A : {Earlier.Inst, Earlier.Site})
    for (const Instruction *B : {Now.Inst, Now.Site})
      if (typesExclude(*A, *B) ||
          anyInOneScope(scopesExcluding(*A, *B), Earlier, Now))
        return "the metadata on a call";
  return "";
}

bool Aliasing::isSameKind(const Access &A, const Access &B) const {
  if (A.Address != B.Address || A.Size != B.Size || A.Basis != B.Basis ||
      A.Write != B.Write)
    return false;
  // Each level of a recursion has scopes of its own.
  if (A.Depth != B.Depth && A.Tags && A.Tags->HasScopes)
    return false;
  return A.Inst == B.Inst ||
         (A.Tags == B.Tags && A.Entered == B.Entered &&
          isa<LoadInst, StoreInst>(A.Inst) &&
          isa<LoadInst, StoreInst>(B.Inst) &&
          (Scopes.empty() || !A.Tags || !A.Tags->HasScopes));
}

SmallVector<Aliasing::Conflict, 0> Aliasing::touch(const Access &A) {
  SmallVector<Conflict, 0> Conflicts;
  for (uint64_t Word = A.Address / 8; Word <= (A.Address + A.Size - 1) / 8;
       ++Word) {
    auto ConflictsWith = [&](const Access &Earlier) {
      if ((!Earlier.Write && !A.Write) || !Earlier.overlaps(A) ||
          Earlier.Step < A.Born)
        return false;
      std::string Promise = brokenPromise(Earlier, A, Word);
      if (Promise.empty())
        return false;
      Conflicts.push_back({Earlier, std::move(Promise)});
      return true;
    };
    const auto [First, New] = FirstKind.try_emplace(Word, Kinds.size());
    Kind *Same = nullptr;
    Kind *Last = nullptr;
    for (Kind *K = New ? nullptr : &Kinds[First->second]; K;
         K = K->Next ? &Kinds[K->Next] : nullptr) {
      Last = K;
      if (isSameKind(K->Latest, A))
        Same = K;
      if (ConflictsWith(K->Latest))
        for_each(K->Others, ConflictsWith);
    }
    if (!Same) {
      if (Last)
        Last->Next = Kinds.size();
      if (Kinds.empty())
        Kinds.reserve(32);
      Kinds.push_back({A});
      continue;
    }
    if (Lenient && !A.Write && Same->Latest.Inst != A.Inst) {
      Access *Place = find_if(Same->Others, [&](const Access &Other) {
        return Other.Inst == Same->Latest.Inst;
      });
      (Place == Same->Others.end() ? Same->Others.emplace_back() : *Place) =
          Same->Latest;
    }
    Same->Latest = A;
  }
  return Conflicts;
}

} // namespace ptrfuzz::exec
