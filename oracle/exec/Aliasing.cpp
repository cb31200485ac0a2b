#include "oracle/exec/Aliasing.h"
#include "oracle/ir/Names.h"
#include "oracle/ir/Promises.h"

using namespace llvm;

namespace ptrfuzz::exec {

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
  auto Word = Touches.find(Address / 8);
  if (Word != Touches.end())
    for (const Access &A : Word->second)
      if (Tags[A.Basis].Escaped && Address - A.Address < A.Size)
        return A.Basis;
  return NoTag;
}

void Aliasing::declareScope(const MDNode *Scope, uint64_t Step) {
  auto [Entry, First] = Redeclared.try_emplace(Scope, 0);
  if (!First)
    Entry->second = Step;
}

std::string Aliasing::brokenPromise(const Access &Earlier,
                                    const Access &Now) const {
  bool Unknown =
      isBasedOn(Earlier.Basis, UnknownTag) || isBasedOn(Now.Basis, UnknownTag);
  if (Earlier.Basis != Now.Basis && !(Unknown && Lenient))
    for (Tag T : NoAliasTags)
      if (Tags[T].Active && Earlier.Step > Tags[T].Since &&
          (Unknown || isBasedOn(Earlier.Basis, T) != isBasedOn(Now.Basis, T)))
        return "noalias on " + nameOf(*Tags[T].Parameter);

  if (promisesConstant(*Earlier.Inst) || promisesConstant(*Now.Inst))
    return "an invariant load";
  if (typesExclude(*Earlier.Inst, *Now.Inst))
    return "their !tbaa tags";
  for (const ScopeSet &Set : scopesExcluding(*Earlier.Inst, *Now.Inst))
    if (all_of(Set, [&](const MDNode *Scope) {
          return Redeclared.lookup(Scope) <= Earlier.Step;
        }))
      return "their !alias.scope and !noalias";
  return "";
}

SmallVector<Aliasing::Conflict, 0> Aliasing::touch(const Access &A) {
  SmallVector<Conflict, 0> Conflicts;
  uint64_t Born = Reborn.lookup(A.Object);
  for (uint64_t Word = A.Address / 8; Word <= (A.Address + A.Size - 1) / 8;
       ++Word) {
    SmallVectorImpl<Access> &Known = Touches[Word];
    Access *Same = nullptr;
    for (Access &Earlier : Known) {
      if (Earlier.Inst == A.Inst && Earlier.Address == A.Address &&
          Earlier.Size == A.Size && Earlier.Basis == A.Basis &&
          Earlier.Write == A.Write)
        Same = &Earlier;
      // The read and the write of one memmove are one access.
      if ((!Earlier.Write && !A.Write) || !Earlier.overlaps(A) ||
          Earlier.Step < Born || Earlier.Step == A.Step)
        continue;
      if (std::string Promise = brokenPromise(Earlier, A); !Promise.empty())
        Conflicts.push_back({Earlier, std::move(Promise)});
    }
    if (Same)
      *Same = A;
    else
      Known.push_back(A);
  }
  return Conflicts;
}

} // namespace ptrfuzz::exec
