// Makes and changes programs. Each result passes the verifier and is entered by
// one function. All but a Variant have an execution without UB.

#ifndef PTRFUZZ_GEN_GENERATOR_H
#define PTRFUZZ_GEN_GENERATOR_H

#include "gen/parts/Policy.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/Module.h"

#include <memory>
#include <vector>

namespace ptrfuzz {

/// The most instructions that a program is usually given. A larger one may be
/// mutated, but does not grow.
constexpr unsigned MaxProgramSize = 64;

using gen::Favourites;
using gen::ingredientsFor;

struct Shape {
  using Recipe = void(llvm::Module &, Random &, const Favourites &);

  llvm::StringRef Name;
  llvm::StringRef Summary;
  /// Builds one candidate. Callers want generate().
  Recipe *Build;
  unsigned MaxSize = MaxProgramSize;
  /// Whether it defines more functions than the one that is entered.
  bool HasCallees = false;
};

llvm::ArrayRef<Shape> allShapes();

/// Null if there is no such shape.
const Shape *findShape(llvm::StringRef Name);

/// The shape that \p M or its ancestor was generated from, which its
/// source_filename tells. Null for a program from elsewhere.
const Shape *originOf(const llvm::Module &M);

std::unique_ptr<llvm::Module> generate(const Shape &S, Random &Rng,
                                       llvm::LLVMContext &Context,
                                       const Favourites &Liked = {});

/// A changed copy of \p M, which may be anyone's valid IR, or null if no
/// mutation gave a good program. With \p Shrink, it has fewer instructions.
std::unique_ptr<llvm::Module> mutate(const llvm::Module &M, Random &Rng,
                                     bool Shrink = false);

/// The two ways across the edge of a rewrite.
enum class Step : uint8_t { AddHazard, RemoveObstacle };

struct Variant {
  /// Null if no change applied.
  std::unique_ptr<llvm::Module> Owner;
  /// The instruction at which the change was aimed, unless it is gone.
  const llvm::Instruction *Site = nullptr;
};

/// A copy of \p Entry with one change near one of \p Sites, or near any access
/// if there are none, or in a callee. It has not been run, since most variants
/// are never judged.
Variant vary(const llvm::Function &Entry,
             llvm::ArrayRef<const llvm::Instruction *> Sites, Step What,
             Random &Rng);

} // namespace ptrfuzz

#endif
