// What a function finds when it is entered, as terms: its arguments and the
// objects that exist. The two functions of a pair share one world.
//
// An object is known by its bounds. Each pointer that comes from outside brings
// bounds of its own, and any two pairs of bounds are the same or apart.

#ifndef PTRFUZZ_ORACLE_SMT_ENCODE_WORLD_H
#define PTRFUZZ_ORACLE_SMT_ENCODE_WORLD_H

#include "oracle/Options.h"
#include "oracle/exec/Bytecode.h"
#include "oracle/smt/solver/Scalar.h"

namespace ptrfuzz::smt {

/// Something that a pointer can be based on.
struct Source {
  enum class Kind : uint8_t {
    Nothing,
    /// An integer. The pointer reaches whichever object holds its address.
    Integer,
    /// A pointer from initial memory or from a call.
    Foreign,
    Argument,
    Global,
    Alloca,
  };

  Kind What;
  const llvm::Value *Definition = nullptr;
  Scalar Pointer;
  /// No pointer from outside reaches its object, unless that has escaped.
  bool Private = false;
  bool ReadOnly = false;
  /// What is stored in it makes no difference.
  bool Unread = false;
  /// For an alloca of the original, isOnlyPassedOn().
  bool PassedOn = false;
  /// A call can get at it by calling a function of the module.
  bool CalledBack = false;
  /// Whether it matters if calls get hold of a pointer that is based on it.
  bool Tracked = false;
  /// An alloca that stands for a block of the heap, and so may outlive the
  /// call.
  bool OnHeap = false;
};

/// For some tracked sources, whether calls have got hold of them.
using Escapes = llvm::SmallVector<std::pair<unsigned, Term>, 2>;

/// What a call can get at.
struct Footprint {
  llvm::SmallVector<Scalar, 2> Through;
  bool Elsewhere = false;
  bool CallsBack = false;
  Escapes Escaped;
  /// Those and its arguments: the pointers that it may leave in memory.
  Escapes Held;
  bool Writes = false;

  bool empty() const { return Through.empty() && !Elsewhere; }
};

class World {
public:
  /// \p Sides are the programs that will run in it.
  World(llvm::ArrayRef<const exec::Bytecode *> Sides,
        const OracleOptions &Options);

  struct Root {
    Provenance Object;
    unsigned AddressSpace;
    /// The global or the alloca that it is, if any.
    const Source *Named;
  };

  Term exact(uint64_t N) { return T.constant(Exact, N); }
  Provenance noObject();
  Provenance anyObject(unsigned AddressSpace);
  /// Splits the bits of a value of type \p Leaf as a Scalar holds them.
  Scalar scalar(llvm::Type *Leaf, Term Bits, Term Poison,
                const Provenance &From = {}) const;
  /// Whether the input called \p Name is poison.
  Term poisonInput(const llvm::Twine &Name, llvm::ArrayRef<Term> Key = {});

  /// Undef is no poison and no one value, so a pair must agree for both. This
  /// says which it is for the locals that are only passed on, and for undef in
  /// a pass's output. Those may be any value, so only poison and UB count
  /// unless it is true.
  Term unsetIsPoison();

  Scalar global(const llvm::GlobalObject &G) const;
  /// Allocas of the two sides get one address if they are alike and have the
  /// same name: the original is free to choose what the new code chose.
  Scalar allocate(const llvm::AllocaInst &Alloca, uint64_t Size,
                  const std::string &Name);
  Scalar allocate(const llvm::CallBase &Call, uint64_t Size,
                  const std::string &Name);
  /// The provenance of a pointer that the outside makes up from \p Key. It may
  /// be one that has escaped.
  Provenance foreign(const llvm::Twine &Name, llvm::ArrayRef<Term> Key,
                     unsigned AddressSpace, const Escapes &Escaped = {});
  /// The provenance of a pointer of which nothing is known.
  Provenance unknownObject(const llvm::Twine &Name, llvm::ArrayRef<Term> Key,
                           unsigned AddressSpace);
  /// What the address model says of a pointer that comes from outside.
  Term isPlausible(const Scalar &Pointer);

  /// Whether \p P is based on a source that passes \p Test.
  Term isBasedOn(const Provenance &P,
                 llvm::function_ref<bool(const Source &)> Test);
  Term isWild(const Provenance &P);
  /// Whether the origins alone show that the objects differ.
  bool areApart(const Provenance &A, const Provenance &B) const;
  /// Whether a valid access at \p P is in the global or alloca \p S.
  Term isIn(const Place &P, const Source &S);
  Term isIn(const Place &P, llvm::function_ref<bool(const Source &)> Test);
  Term reaches(const Footprint &Call, const Place &P);
  /// The distance from \p B to \p A, for valid accesses.
  static Term distance(const Place &A, const Place &B);
  Term overlap(const Place &A, Term SizeA, const Place &B, Term SizeB);

  /// What holds of each object, and of each pair of them.
  std::vector<Term> facts();
  std::vector<Term> separation();

  Terms T;
  const llvm::DataLayout &DL;
  const OracleOptions &Options;
  std::deque<Source> Sources;
  std::vector<Root> Roots;
  std::vector<Row> Arguments;
  /// Whether two functions are compared in it.
  const bool Paired;
  /// Whether the terms allow more than can really happen, so that a model may
  /// fail to replay.
  bool Approximate = false;

private:
  /// Where an object from outside may lie.
  AddressRange rangeOfInputs(unsigned AddressSpace) const;
  Scalar addNamed(Source S, const llvm::Twine &Name, uint64_t Size,
                  llvm::Align Alignment);
  void addArgument(llvm::ArrayRef<const exec::Bytecode *> Sides,
                   unsigned Index);
  Provenance newObject(const llvm::Twine &Name, llvm::ArrayRef<Term> Key,
                       unsigned AddressSpace, Term Origin);

  const llvm::Function &Original;
  /// Whether it has a local that isOnlyPassedOn().
  bool PassesOn = false;
  llvm::StringMap<unsigned> Named;
  std::vector<Term> Assumed;
  std::vector<Term> Aligned;
};

/// Whether the low bits of \p Address are zero.
Term isAligned(Term Address, llvm::Align Alignment);

} // namespace ptrfuzz::smt

#endif
