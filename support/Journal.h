// What the workers of one campaign tell each other, and those that replace
// them: a list of messages that only grows.
//
// It is a file in memory, which the workers inherit. So it costs the work
// folder nothing, and goes with the campaign however that ends.

#ifndef PTRFUZZ_SUPPORT_JOURNAL_H
#define PTRFUZZ_SUPPORT_JOURNAL_H

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

#include <memory>

namespace ptrfuzz {

class Journal {
public:
  static llvm::Expected<std::unique_ptr<Journal>> create();
  /// Takes over an inherited descriptor.
  explicit Journal(int File) : File(File) {}
  Journal(const Journal &) = delete;
  Journal &operator=(const Journal &) = delete;
  ~Journal();

  int descriptor() const { return File; }

  llvm::Error append(const llvm::json::Value &Note) const;

  /// Hands over the notes that have come since the last call.
  void read(llvm::function_ref<void(const llvm::json::Value &)> OnNote);

private:
  int File;
  uint64_t Offset = 0;
  std::string Unread;
};

} // namespace ptrfuzz

#endif
