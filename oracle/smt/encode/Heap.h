// Memory as a history of writes, and reads that look back through it.
//
// A read is resolved value by value, not byte by byte: against each write it is
// apart, the same, or a partial overlap. Only the last case needs bytes, so it
// is a function whose meaning the solver learns if a model depends on it.

#ifndef PTRFUZZ_ORACLE_SMT_ENCODE_HEAP_H
#define PTRFUZZ_ORACLE_SMT_ENCODE_HEAP_H

#include "oracle/smt/encode/World.h"
#include "llvm/ADT/SetVector.h"

#include <map>

namespace ptrfuzz::smt {

/// One write, over the state below it.
struct Layer {
  enum class Kind : uint8_t {
    Initial,
    Unknown,
    Store,
    Fill,
    Copy,
    Call,
    Merge
  };

  Kind What;
  const Layer *Below = nullptr;
  /// What a copy reads, or what a merge is if Key holds.
  const Layer *Other = nullptr;
  /// Also tells one call, or one unknown state, from another.
  Term Key;
  Place At;
  Term Size;
  /// What is stored, or the byte that fills.
  Scalar Value;
  Place From;
  Footprint Reach;
};

/// Whole bytes, as an integer.
struct Contents {
  Term Bits;
  /// One bit for each byte.
  Term Poison;
  /// Only if a pointer is read.
  Provenance From;
  /// Whether that pointer was put there by the outside.
  Term Outside;
};

class Heap {
public:
  explicit Heap(World &W) : W(W) {}

  const Layer *initial() { return add({Layer::Kind::Initial}); }
  /// A state that may hold anything, poison and private pointers too.
  const Layer *unknown(Term Key);
  /// \p Value is whole bytes.
  const Layer *store(const Layer *Below, const Place &At, const Scalar &Value);
  const Layer *fill(const Layer *Below, const Place &At, Term Size,
                    const Scalar &Byte);
  const Layer *copy(const Layer *Below, const Place &At, Term Size,
                    const Layer *Source, const Place &From);
  const Layer *call(const Layer *Below, Term Event, const Footprint &Reach);
  const Layer *merge(Term Condition, const Layer *Then, const Layer *Else);

  /// \p State, as it would be if it had been made from \p New instead of \p
  /// Old.
  const Layer *rebase(const Layer *State, const Layer *Old, const Layer *New);

  /// \p Pointer is the type if a pointer is read, and else null.
  Contents read(const Layer *State, const Place &At, unsigned Bytes,
                llvm::Type *Pointer);
  /// Reads \p Part at \p Pointer, for each of its first few choices apart.
  Contents readThrough(const Layer *State, const Scalar &Pointer,
                       const Field &Part, unsigned Splits = 2);
  /// Whether call \p Event writes any of the bytes, if it can reach them.
  Term isChanged(Term Event, Term Address, unsigned Bytes);
  /// A number that is the same for two states if they differ only in stores
  /// that are not \p Visible.
  Term version(const Layer *State,
               llvm::function_ref<Term(const Place &)> Visible);

  /// Bytes that the outside chose: at the start, or in call Event if Changed.
  struct Input {
    Term Address;
    Contents Value;
    Term Event;
    Term Changed;
  };
  std::vector<Input> Inputs;
  /// The types of the pointers that have been stored.
  llvm::SmallSetVector<llvm::Type *, 1> StoredPointers;

private:
  struct Request {
    Place At;
    unsigned Bytes;
    llvm::Type *Pointer;
  };
  using Identity = llvm::SmallVector<const void *, 16>;

  const Layer *add(const Layer &L);
  Contents readNew(const Layer &L, const Request &R);
  Contents readOutside(const Layer &L, const Request &R);
  Contents readStore(const Layer &L, const Request &R);
  Contents readRange(const Layer &L, const Request &R);
  Contents readCall(const Layer &L, const Request &R);
  Term bytewise(const std::string &Name, unsigned Unit, unsigned Count,
                llvm::ArrayRef<Term> Key);
  Contents plain(Term Bits, Term Poison, const Request &R);
  Term splice(Term Distance, Term Stored, Term Old, unsigned Unit);

  World &W;
  std::map<Identity, Layer> Layers;
  std::map<Identity, Contents> Reads;
};

} // namespace ptrfuzz::smt

#endif
