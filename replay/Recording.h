// What one run in the interpreter takes from the world and gives to it: all
// that a driver must provide, and may look at.

#ifndef PTRFUZZ_REPLAY_RECORDING_H
#define PTRFUZZ_REPLAY_RECORDING_H

#include "oracle/exec/Machine.h"
#include <set>

namespace ptrfuzz::replay {

/// Bytes by their addresses. Those of a run's own objects are never among them.
using Picture = std::map<uint64_t, exec::Byte>;

struct CopiedByte {
  unsigned Argument;
  uint64_t Offset;
  exec::Byte Content;
};

/// One call of a declared function.
struct RecordedCall {
  std::string Callee;
  bool Ordered = false;
  /// A pointer to one of the run's own objects, or to a byval copy, is marked
  /// as chosen.
  std::vector<exec::OwnedRow> Arguments;
  exec::CallEffect Effect;
  /// By argument: the byte that it points to, if that may be read.
  std::map<unsigned, exec::Byte> FirstBytes;
  /// The bytes that have been written, and that it may read.
  Picture Sees;
  /// Those that have been written, and that it may not read.
  std::set<uint64_t> Hidden;
  /// The first bytes of each byval argument.
  std::vector<CopiedByte> Copied;
};

struct Recording {
  /// Fails if the run is too long to be replayed, or calls through a pointer
  /// from outside. A run with UB is recorded up to there.
  static llvm::Expected<Recording> of(const exec::Bytecode &P, const Witness &W,
                                      exec::Role Part, uint64_t MaxSteps,
                                      const Picture &AlsoWatched = {});

  bool Defined = false;
  /// It ended in a call that does not return.
  bool Halted = false;
  /// That call may unwind instead, and the caller would then see memory.
  bool MayUnwind = false;
  exec::OwnedRow Result;
  /// Of the bytes that it touched or was to watch.
  Picture Initial;
  Picture Final;
  std::vector<RecordedCall> Calls;
};

/// The object of \p W that holds the byte, or NoObject.
ObjectId objectAt(const Witness &W, uint64_t Address);

/// \p Input with each small object at the end of a page, or at its start. An
/// access that leaves the object then faults.
Witness atPageEdges(Witness Input, bool End);

/// Moves an object, with its contents and the pointers to it.
void moveObject(Witness &W, ObjectId Id, uint64_t Base);

} // namespace ptrfuzz::replay

#endif
