// Everything that decides one execution of a program. A witness names things by
// position or by name, so it fits any copy of the program, before or after a
// pass.

#ifndef PTRFUZZ_IR_WITNESS_H
#define PTRFUZZ_IR_WITNESS_H

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/JSON.h"

#include <optional>
#include <string>
#include <vector>

namespace ptrfuzz {

/// Objects are numbered from 1. A pointer to NoObject can access nothing.
using ObjectId = uint32_t;
inline constexpr ObjectId NoObject = 0;

struct Witness {
  /// An object that exists before the function is entered.
  struct Object {
    uint64_t Base = 0;
    uint64_t Size = 0;
    /// The global variable that it is, if any.
    std::string Global;
  };

  /// One scalar. Vectors and aggregates are lists of them.
  struct Datum {
    llvm::APInt Bits;
    ObjectId Object = NoObject;
    bool Poison = false;
  };
  using Data = llvm::SmallVector<Datum, 1>;

  /// Bytes at an address, in the byte order of the data layout.
  struct Cell {
    uint64_t Address = 0;
    Datum Content;
  };

  /// What one call to a declared function does.
  struct Call {
    std::string Callee;
    /// For a call that may have side effects: how many such calls came before.
    /// Any other call does the same whenever its arguments have the same bits.
    std::optional<uint64_t> Ordinal;
    Data Arguments;
    bool Returns = true;
    Data Result;
    /// A write that the call has no right or no way to make is left out.
    std::vector<Cell> Writes;
  };

  /// What memory holds where no cell says otherwise.
  enum class Fill : uint8_t { Zeros, Ones, SmallWords, Noise };

  std::vector<Data> Arguments;
  /// Object N is Objects[N - 1]. They do not overlap.
  std::vector<Object> Objects;
  std::vector<Cell> Memory;
  std::vector<Call> Calls;
  Fill Background = Fill::Zeros;
  /// Whether globals that can change still hold their initializers.
  bool Pristine = false;
  /// Decides the background, the results of calls that are not listed, and
  /// what `freeze` and uninitialised memory yield.
  uint64_t Seed = 0;
  /// What each `freeze` of poison yields, in the order that they run. Later
  /// ones follow the seed.
  Data Frozen;
};

/// The addresses [Low, High), which may wrap.
struct Span {
  uint64_t Low = 0;
  uint64_t High = 0;
};

/// One execution of an access that a finding is about.
struct Fault {
  /// Its instruction's position among the program's accessSites().
  uint64_t Site = 0;
  Span Bytes;
};

/// Reads a 64-bit number that is written as a string.
bool mapHex(llvm::json::ObjectMapper &O, llvm::StringLiteral Key, uint64_t &N,
            llvm::json::Path P);

llvm::json::Value toJSON(const Witness &W);
bool fromJSON(const llvm::json::Value &V, Witness &W, llvm::json::Path P);

} // namespace ptrfuzz

#endif
