#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptrfuzz {

std::vector<std::string> namesIn(StringRef Folder) {
  std::vector<std::string> Names;
  std::error_code EC;
  for (sys::fs::directory_iterator I(Folder, EC), End; !EC && I != End;
       I.increment(EC))
    Names.emplace_back(sys::path::filename(I->path()));
  sort(Names);
  return Names;
}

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
