// The table of mutations. Each changes the builder's function in one way, keeps
// it valid, and returns false if it found no place to apply.

#ifndef PTRFUZZ_GEN_MUTATIONS_MUTATIONS_H
#define PTRFUZZ_GEN_MUTATIONS_MUTATIONS_H

#include "gen/parts/Builder.h"

namespace ptrfuzz::gen {

/// What a mutation tends to do to a program's size.
enum class Growth : uint8_t { Grows, Keeps, Shrinks };

struct Mutation {
  llvm::StringRef Name;
  unsigned Weight;
  Growth Size;
  bool (*Apply)(Builder &);
};

llvm::ArrayRef<Mutation> allMutations();

/// Applies one of them, passing over those that find no place.
bool mutateOnce(Builder &B, bool Shrink);

#define MUTATION(Function, Weight, Size) bool Function(Builder &B);
#include "gen/mutations/Mutations.def"

} // namespace ptrfuzz::gen

#endif
