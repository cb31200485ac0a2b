// What the functions of one whole program share: its types, its globals and its
// call graph.
//
// Every pointer has a Layout that it points to, and every pointer in memory is
// set when its object is made. So any path through memory can be followed, and
// few runs have UB. Those that do mostly follow a pointer into a dead frame.

#ifndef PTRFUZZ_GEN_PROGRAM_WORLD_H
#define PTRFUZZ_GEN_PROGRAM_WORLD_H

#include "support/Random.h"
#include "llvm/IR/Module.h"

#include <bitset>
#include <deque>

namespace ptrfuzz::gen {

enum class Trait : uint8_t {
#define TRAIT(Name, Closed, Open) Name,
#include "gen/program/Traits.def"
  Count
};

/// A type, as C would have it.
struct Layout {
  enum Kind : uint8_t { Int, Pointer, Struct, Array, Code };

  Kind What;
  llvm::Type *Ty;
  /// The members, the element or the pointee.
  llvm::SmallVector<const Layout *, 2> Parts;

  bool isAggregate() const { return What == Struct || What == Array; }
  unsigned size() const {
    return What == Array ? Ty->getArrayNumElements() : Parts.size();
  }
  const Layout *member(unsigned I) const {
    return Parts[What == Array ? 0 : I];
  }
};

struct Signature {
  enum class Passing : uint8_t { Plain, ByValue, Result };
  struct Parameter {
    /// Null for a number.
    const Layout *Pointee;
    Passing How = Passing::Plain;
  };

  /// In a program with recursion, the first is how deep it may still go.
  llvm::SmallVector<Parameter, 4> Parameters;
  /// What the pointers that it returns point to. With none, it returns a
  /// number.
  llvm::SmallVector<const Layout *, 2> Results;

  llvm::FunctionType *type(llvm::LLVMContext &Context) const;
  llvm::AttributeList attributes(llvm::LLVMContext &Context) const;
};

struct Routine {
  llvm::Function *F;
  Signature Form;
  bool Finished = false;
};

class World {
public:
  /// Other code may use an \p Open program, and it may call other code.
  World(llvm::Module &M, Random &Rng, bool Open);

  bool has(Trait T) const { return Traits[static_cast<size_t>(T)]; }
  bool wants(Trait T, unsigned Percent) {
    return has(T) && Rng.percent(Percent);
  }

  /// The layout of a pointer to \p Pointee, if the program has it.
  const Layout *pointerTo(const Layout *Pointee) const;
  /// One that passes the filter, or null.
  const Layout *pickLayout(llvm::function_ref<bool(const Layout &)> Accept);
  Signature anySignature();

  /// A global of that layout, or a function, which may be new.
  llvm::Constant *globalOf(const Layout *L);
  /// A new function, with its body.
  Routine &define(const Signature &Form, bool MayCall);

  llvm::Module &M;
  Random &Rng;
  const bool Open;
  const Layout *Int = nullptr;
  /// That of each function whose address is taken.
  Signature Indirect;
  std::deque<Routine> Routines;
  /// The statements that the program may still get.
  int64_t Budget;

private:
  const Layout *add(Layout L) { return &Layouts.emplace_back(std::move(L)); }
  const Layout *addPointer(const Layout *Pointee);
  void addStruct(bool Linked);
  llvm::Constant *initializerOf(const Layout *L);

  std::bitset<static_cast<size_t>(Trait::Count)> Traits;
  std::deque<Layout> Layouts;
  std::vector<std::pair<llvm::Constant *, const Layout *>> Globals;
};

} // namespace ptrfuzz::gen

#endif
