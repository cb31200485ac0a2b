#include "support/Journal.h"
#include "llvm/Support/FormatVariadic.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace ptrfuzz {

static Error failure() {
  return createStringError("cannot write the campaign's journal: " +
                           errnoAsErrorCode().message());
}

Expected<std::unique_ptr<Journal>> Journal::create() {
  int File = memfd_create("journal", 0);
  if (File < 0)
    return failure();
  fcntl(File, F_SETFL, O_APPEND);
  return std::make_unique<Journal>(File);
}

Journal::~Journal() { close(File); }

Error Journal::append(const json::Value &Note) const {
  // The first newline ends a note whose writer was killed.
  std::string Line = formatv("\n{0}\n", Note);
  return write(File, Line.data(), Line.size()) < 0 ? failure()
                                                   : Error::success();
}

void Journal::read(function_ref<void(const json::Value &)> OnNote) {
  std::array<char, 65536> Buffer;
  while (true) {
    ssize_t Count =
        pread(File, Buffer.data(), Buffer.size(), static_cast<off_t>(Offset));
    if (Count <= 0)
      return;
    Offset += Count;
    Unread.append(Buffer.data(), Count);
    StringRef Rest = Unread;
    while (Rest.contains('\n')) {
      StringRef Line;
      std::tie(Line, Rest) = Rest.split('\n');
      if (std::optional<json::Value> Note =
              expectedToOptional(json::parse(Line)))
        OnNote(*Note);
    }
    Unread.erase(0, Unread.size() - Rest.size());
  }
}

} // namespace ptrfuzz
