#include "native/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptrfuzz {

std::string draftPath(StringRef Folder) {
  SmallString<16> Name;
  sys::fs::createUniquePath("new-%%%%%%%%%%%%", Name, /*MakeAbsolute=*/false);
  SmallString<128> Path = Folder;
  sys::path::append(Path, Name);
  return std::string(Path);
}

Error replaceFile(const std::string &Path, StringRef Content,
                  StringRef Drafts) {
  const std::string Draft =
      draftPath(Drafts.empty() ? sys::path::parent_path(Path) : Drafts);
  std::error_code EC;
  raw_fd_ostream OS(Draft, EC);
  if (!EC) {
    OS << Content;
    OS.close();
    EC = OS.error();
    OS.clear_error();
  }
  if (!EC)
    EC = sys::fs::rename(Draft, Path);
  if (!EC)
    return Error::success();
  std::ignore = sys::fs::remove(Draft);
  return createFileError(Path, EC);
}

} // namespace ptrfuzz
