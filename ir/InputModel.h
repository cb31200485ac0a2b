// How easy a witness is to believe. A proof covers every input that the
// language allows, but a finding should have one that a real caller would pass.

#ifndef PTRFUZZ_IR_INPUTMODEL_H
#define PTRFUZZ_IR_INPUTMODEL_H

#include "ir/Witness.h"
#include "llvm/IR/Function.h"

namespace ptrfuzz {

/// Each allows what those before it do.
enum class AddressModel : uint8_t {
  /// Objects lie where a process can map them, and an input pointer is null or
  /// points into its object.
  Mappable,
  /// An input pointer may also lie outside its object.
  Outside,
  /// Everything that the language reference allows.
  Any,
};

/// A set of inputs.
struct InputModel {
  AddressModel Addresses = AddressModel::Mappable;
  /// Whether arguments, initial memory and what calls yield may hold poison.
  bool Poison = false;

  bool operator==(const InputModel &) const = default;
};

/// The smallest set of inputs that has \p W, an input to \p F.
InputModel modelOf(const Witness &W, const llvm::Function &F);

/// What sets \p Model apart from the usual inputs, in lower-case words and
/// dashes.
std::vector<std::string> odditiesOf(InputModel Model);

/// The subsets of \p Widest that are worth a search of their own, the most
/// plausible first. The last is \p Widest.
llvm::SmallVector<InputModel, 4> modelsWithin(InputModel Widest);

} // namespace ptrfuzz

#endif
