#include "ir/ProgramFolder.h"
#include "support/Compilers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <deque>
#include <map>
#include <set>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace ptrfuzz {

static constexpr size_t MaxNamesShown = 8;

static bool isIRName(StringRef Path) {
  StringRef Name = sys::path::filename(Path);
  StringRef Hash = Name.substr(Name.rfind('-') + 1);
  return Name.ends_with_insensitive(".ll") ||
         Name.ends_with_insensitive(".bc") ||
         (Hash.size() == 40 && all_of(Hash, isHexDigit));
}

namespace {
class Search {
public:
  Search(function_ref<void(Error)> OnError, bool WithSources)
      : OnError(OnError), WithSources(WithSources) {}

  void run(const std::string &Root);

  std::vector<std::string> Files;
  /// By the reason.
  std::map<StringRef, std::vector<std::string>> LeftOut;

private:
  StringRef reasonToSkip(StringRef Path) const;
  void visit(const std::string &Path);

  function_ref<void(Error)> OnError;
  bool WithSources;
  /// Links go last, so that a folder is known by its own name if it can be.
  std::deque<std::string> Waiting;
  /// The folders that hold the root.
  std::set<fs::UniqueID> Above;
};
} // namespace

StringRef Search::reasonToSkip(StringRef Path) const {
  if (isIRName(Path))
    return "";
  if (!isSourceFile(Path))
    return "not named as IR, C or C++";
  if (!WithSources)
    return "C or C++, which this command does not read";
  return isHeaderFile(Path) ? "a header, which is checked only by name" : "";
}

void Search::visit(const std::string &Path) {
  const StringRef Reason = reasonToSkip(Path);
  const bool IsLink = fs::is_symlink_file(Path);
  fs::file_status Status;
  if (const std::error_code EC = fs::status(Path, Status)) {
    if (IsLink && !Reason.empty())
      LeftOut["a link that leads nowhere"].push_back(Path);
    else
      OnError(createStringError(Path + ": " +
                                (IsLink ? "the link leads nowhere: " : "") +
                                EC.message()));
  } else if (fs::is_directory(Status)) {
    if (Above.contains(Status.getUniqueID()))
      LeftOut["a link to a folder above this one"].push_back(Path);
    else
      Waiting.insert(IsLink ? Waiting.end() : Waiting.begin(), Path);
  } else if (!Reason.empty()) {
    LeftOut[Reason].push_back(Path);
  } else if (!fs::is_regular_file(Status)) {
    OnError(createStringError(Path + ": not a regular file"));
  } else {
    Files.push_back(Path);
  }
}

void Search::run(const std::string &Root) {
  SmallString<128> Real;
  std::ignore = fs::real_path(Root, Real);
  for (StringRef Up = sys::path::parent_path(Real); !Up.empty();
       Up = sys::path::parent_path(Up))
    if (fs::UniqueID Id; !fs::getUniqueID(Up, Id))
      Above.insert(Id);

  std::set<fs::UniqueID> Seen;
  for (Waiting = {Root}; !Waiting.empty();) {
    const std::string Folder = std::move(Waiting.front());
    Waiting.pop_front();
    fs::UniqueID Id;
    if (!fs::getUniqueID(Folder, Id) && !Seen.insert(Id).second)
      continue;
    std::set<std::string> Entries;
    std::error_code EC;
    for (fs::directory_iterator I(Folder, EC, /*follow_symlinks=*/false), End;
         !EC && I != End; I.increment(EC))
      Entries.insert(I->path());
    if (EC)
      OnError(createStringError(Folder + ": " + EC.message()));
    for (const std::string &Path : Entries)
      visit(Path);
  }
}

std::vector<std::string>
listProgramFiles(const std::string &Path, function_ref<void(Error)> OnError,
                 function_ref<void(StringRef)> OnLeftOut, bool WithSources) {
  if (!fs::is_directory(Path))
    return {Path};
  Search Found(OnError, WithSources);
  Found.run(Path);
  for (auto &[Reason, Paths] : Found.LeftOut) {
    sort(Paths);
    std::string Names = join(ArrayRef(Paths).take_front(MaxNamesShown), ", ");
    if (Paths.size() > MaxNamesShown)
      Names += formatv(" and {0} more", Paths.size() - MaxNamesShown);
    if (OnLeftOut)
      OnLeftOut(formatv("left out ({0}): {1}", Reason, Names).str());
  }
  if (Found.Files.empty())
    OnError(createStringError(Path + ": no file of IR" +
                              (WithSources ? ", C or C++" : "") +
                              " in this folder"));
  sort(Found.Files);
  return std::move(Found.Files);
}

} // namespace ptrfuzz
