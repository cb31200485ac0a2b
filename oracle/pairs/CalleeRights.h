// What the opaque calls of one run would be allowed to do, by their own
// attributes and by those of all the functions and calls around them. A callee
// may do all that the original allows, so a pass must not take any of it away.

#ifndef PTRFUZZ_ORACLE_PAIRS_CALLEERIGHTS_H
#define PTRFUZZ_ORACLE_PAIRS_CALLEERIGHTS_H

#include "oracle/exec/Machine.h"
#include <map>

namespace ptrfuzz::exec {

class CalleeRights : public Observer {
public:
  explicit CalleeRights(const Bytecode &P)
      : Entry(P.entry()), MakesPromises(P.MakesPromises) {}

  void onAccess(const Access &A) override;
  void onCall(const Machine &M, const llvm::CallBase &Call,
              CallKind Kind) override;

  struct Loss {
    /// The attribute that forbids it.
    llvm::StringRef Attribute;
    std::string Text;
    const llvm::CallBase *Call;
  };
  /// Something that \p Old surely allows a callee, and that this run forbids.
  std::optional<Loss> lostSince(const CalleeRights &Old) const;

private:
  enum class Act : uint8_t {
    Unwind,
    NeverReturn,
    Free,
    Synchronize,
    Recurse,
    ReadElsewhere,
    WriteElsewhere,
    ReadHidden,
    ReadArgument,
    WriteArgument,
    KeepArgument,
  };
  enum class Permission : uint8_t { Denied, Unsure, Given };
  struct Right {
    Permission Extent;
    const llvm::CallBase *Call;
    /// For ReadArgument.
    uint64_t Address = 0;
  };
  /// The callee, and for an ordered call its number, from 1.
  using Callee = std::pair<std::string, uint64_t>;
  class Context;

  void noteArguments(const Machine &M, const Context &Around,
                     const Callee &Who);
  /// With the metadata of all the writes of the run taken into account.
  Permission extentOf(Act What, const Right &L) const;

  const llvm::Function &Entry;
  bool MakesPromises;
  uint64_t OrderedCalls = 0;
  std::map<std::tuple<Callee, Act, unsigned>, llvm::SmallVector<Right, 1>>
      Noted;
  std::map<Callee, const llvm::CallBase *> Calls;
  std::vector<Access> Writes;
  bool DeclaresScopes = false;
};

} // namespace ptrfuzz::exec

#endif
