// What processes tell each other is a struct, or a std::variant of structs.
//
// A struct lists its members in fields(). They may be such structs, containers,
// enums, strings, and anything that has toJSON() and fromJSON().

#ifndef PTRFUZZ_SUPPORT_MESSAGE_H
#define PTRFUZZ_SUPPORT_MESSAGE_H

#include "llvm/Support/JSON.h"
#include <variant>

namespace ptrfuzz {

/// A member of a variant that says why no other could be sent.
struct ErrorMessage {
  std::string Text;
  auto fields() { return std::tie(Text); }
};

template <typename T>
concept HasFields = requires(T &Value) { Value.fields(); };
template <typename T>
concept IsVariant = requires(T &Value) { Value.valueless_by_exception(); };
template <typename T>
concept IsList = requires(T &Value) { Value.emplace_back().fields(); } ||
                 std::is_same_v<T, std::vector<std::string>>;

template <typename T> llvm::json::Value encode(const T &Value) {
  llvm::json::Array Parts;
  auto Add = [&](const auto &...Each) { (Parts.push_back(encode(Each)), ...); };
  if constexpr (HasFields<T>)
    std::apply(Add, const_cast<T &>(Value).fields());
  else if constexpr (IsVariant<T>)
    std::visit([&](const auto &Held) { Add(Value.index(), Held); }, Value);
  else if constexpr (IsList<T>)
    llvm::for_each(Value, Add);
  else if constexpr (std::is_enum_v<T>)
    return static_cast<int64_t>(Value);
  else if constexpr (std::is_same_v<T, std::string>)
    return llvm::json::fixUTF8(Value);
  else if constexpr (std::is_constructible_v<llvm::json::Value, T>)
    return T(Value);
  else
    return toJSON(Value);
  return Parts;
}

/// \p Wire is what encode() made of a T, in a process of the same build.
template <typename T> void decode(const llvm::json::Value &Wire, T &Value) {
  [[maybe_unused]] const llvm::json::Array *Parts = Wire.getAsArray();
  if constexpr (HasFields<T>) {
    const llvm::json::Value *Next = Parts->data();
    std::apply([&](auto &...Each) { (decode(*Next++, Each), ...); },
               Value.fields());
  } else if constexpr (IsVariant<T>) {
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      ((Parts->front().getAsUINT64() == Index
            ? decode(Parts->back(), Value.template emplace<Index>())
            : void()),
       ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (IsList<T>) {
    for (const llvm::json::Value &Each : *Parts)
      decode(Each, Value.emplace_back());
  } else if constexpr (std::is_enum_v<T>) {
    Value = static_cast<T>(*Wire.getAsInteger());
  } else if constexpr (std::is_same_v<T, llvm::json::Object>) {
    Value = *Wire.getAsObject();
  } else {
    llvm::json::Path::Root Root;
    fromJSON(Wire, Value, Root);
  }
}

template <typename T> T decode(const llvm::json::Value &Wire) {
  T Value{};
  decode(Wire, Value);
  return Value;
}

} // namespace ptrfuzz

#endif
