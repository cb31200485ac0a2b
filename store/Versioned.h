// Reads and writes JSON files that carry a format version.

#ifndef PTRFUZZ_STORE_VERSIONED_H
#define PTRFUZZ_STORE_VERSIONED_H

#include "ir/ProgramFile.h"
#include "llvm/Support/JSON.h"

namespace ptrfuzz {

inline constexpr unsigned FormatVersion = 1;

/// The text of \p O, with the version added.
std::string printVersioned(llvm::json::Object O);

/// Fails if it is no JSON object with a version, or if that is a newer one.
llvm::Expected<llvm::json::Value> parseAnyVersioned(llvm::StringRef Text);

/// Errors start with \p Name.
template <typename T>
llvm::Expected<T> parseVersioned(llvm::StringRef Text, llvm::StringRef Name) {
  llvm::Expected<llvm::json::Value> V = parseAnyVersioned(Text);
  if (!V)
    return llvm::createFileError(Name, V.takeError());
  llvm::json::Path::Root Where;
  T Result;
  if (!fromJSON(*V, Result, Where))
    return llvm::createFileError(Name, Where.getError());
  return Result;
}

template <typename T> llvm::Expected<T> loadVersioned(const std::string &Path) {
  llvm::Expected<std::string> Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  return parseVersioned<T>(*Text, Path);
}

} // namespace ptrfuzz

#endif
