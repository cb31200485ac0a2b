#include "store/Versioned.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

std::string printVersioned(json::Object O) {
  O["version"] = FormatVersion;
  return formatv("{0:2}\n", json::Value(std::move(O)));
}

Expected<json::Value> parseAnyVersioned(StringRef Text) {
  // Editors on Windows start a file with a byte-order mark.
  Text.consume_front("\xEF\xBB\xBF");
  Expected<json::Value> V = json::parse(Text);
  if (!V)
    return V;
  json::Path::Root Where;
  uint64_t Version = 0;
  json::ObjectMapper O(*V, Where);
  if (!O || !O.map("version", Version))
    return Where.getError();
  if (Version > FormatVersion)
    return createStringError(formatv("has format version {0}, and this ptrfuzz "
                                     "reads up to {1}; use a newer ptrfuzz",
                                     Version, FormatVersion));
  return V;
}

} // namespace ptrfuzz
