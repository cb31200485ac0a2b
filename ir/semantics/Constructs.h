// Every construct in LLVM's own tables, with how the oracle treats it. What is
// in no class is refused, and fails a test.

#ifndef PTRFUZZ_IR_SEMANTICS_CONSTRUCTS_H
#define PTRFUZZ_IR_SEMANTICS_CONSTRUCTS_H

#include "llvm/IR/Attributes.h"
#include "llvm/IR/GlobalObject.h"
#include "llvm/IR/Instruction.h"
#include <optional>
#include <string>

namespace ptrfuzz {

enum class Treatment : uint8_t {
  Modelled,
  /// It has no meaning for a run on one thread.
  Inert,
  /// The verdict is `unsupported`, and names it.
  Refused,
};

using Classed = std::optional<Treatment>;

Classed treatOpcode(unsigned Opcode);
Classed treatAttribute(llvm::Attribute::AttrKind Kind);
/// For those that LLVM defines. Any other belongs to a target or a front end.
Classed treatStringAttribute(llvm::StringRef Name);
Classed treatMetadata(llvm::StringRef Kind);
Classed treatLinkage(llvm::GlobalValue::LinkageTypes Linkage);
/// Whether the intrinsic is known not to be modelled. The interpreter has the
/// list of those that are.
bool isRefusedIntrinsic(llvm::Intrinsic::ID ID);

/// The name of a refused opcode, flag, attribute, kind of metadata or linkage
/// that stands on it, or else nothing.
std::string refusedIn(const llvm::Instruction &I);
std::string refusedIn(const llvm::GlobalObject &G);

} // namespace ptrfuzz

#endif
