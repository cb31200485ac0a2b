#include "triage/report/Report.h"
#include "native/Files.h"
#include "store/ProgramFile.h"
#include "triage/report/Formats.h"
#include "triage/report/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace ptrfuzz {

using report::Entry;
/// Their content by their path.
using Files = std::map<std::string, std::string>;

static constexpr std::array FilesOfABug = {"report.md", "program.ll", "test.ll",
                                           "reproduce.sh"};

static bool isOurs(const std::string &Path) {
  if (!fs::is_regular_file(Path))
    return false;
  std::optional<std::string> Text = expectedToOptional(readFile(Path));
  return Text && StringRef(*Text).contains(report::Stamp);
}

static std::optional<double> firstSeen(const Bug &B, const WorkFolder &Work,
                                       const Stats &Totals) {
  std::optional<double> Earliest;
  for (const std::string &Id : B.Findings) {
    std::optional<Record> R = expectedToOptional(WorkFolder::load(
        Work.shelfPath(WorkFolder::Shelf::Findings) + "/" + Id));
    auto Time = R ? Totals.FirstSeen.find(R->Kind) : Totals.FirstSeen.end();
    if (Time != Totals.FirstSeen.end())
      Earliest = std::min(Earliest.value_or(Time->second), Time->second);
  }
  return Earliest;
}

static Files filesFor(ArrayRef<Entry> Entries, const Stats &Totals,
                      const std::string &Folder) {
  Files All = {{Folder + "/README.md", report::index(Entries)},
               {Folder + "/index.html", page(Entries, Totals)},
               {Folder + "/report.json", jsonReport(Entries, Totals)},
               {Folder + "/junit.xml", junitReport(Entries, Totals)},
               {Folder + "/report.sarif", sarifReport(Entries)}};
  for (const Entry &E : Entries) {
    std::string Home = Folder + "/" + E.Id + "/";
    All[Home + "report.md"] = E.withoutPaths(draft(E));
    All[Home + "program.ll"] = "; " + report::Stamp.str() + ".\n\n" + E.Program;
    if (E.Stock)
      All[Home + "test.ll"] = E.withoutPaths(litTest(E));
    if (E.Stock || E.confirmation())
      All[Home + "reproduce.sh"] = E.withoutPaths(script(E));
  }
  return All;
}

static Error write(const std::string &Path, StringRef Content) {
  StringRef Folder = sys::path::parent_path(Path);
  if (std::error_code EC = fs::create_directories(Folder, true, fs::all_all))
    return createFileError(Folder, EC);
  if (Error E = replaceFile(Path, Content))
    return E;
  if (!Path.ends_with(".sh"))
    return Error::success();
  std::error_code EC = fs::setPermissions(
      Path, static_cast<fs::perms>(fs::all_all & ~fs::getUmask()));
  return EC ? createFileError(Path, EC) : Error::success();
}

static Error removeStale(const std::string &Folder, const Files &Current) {
  std::error_code EC;
  for (fs::directory_iterator I(Folder, EC, /*follow_symlinks=*/false), End;
       !EC && I != End; I.increment(EC)) {
    if (I->type() != fs::file_type::directory_file)
      continue;
    std::string Home = Folder + "/" + sys::path::filename(I->path()).str();
    bool Removed = false;
    for (const char *Name : FilesOfABug) {
      std::string Path = Home + "/" + Name;
      if (Current.contains(Path) || !isOurs(Path))
        continue;
      if (std::error_code Failure = fs::remove(Path))
        return createFileError(Path, Failure);
      Removed = true;
    }
    // This fails if anything is left in it.
    if (Removed)
      std::ignore = fs::remove(Home);
  }
  return EC ? createFileError(Folder, EC) : Error::success();
}

Expected<std::vector<Bug>> writeReport(const WorkFolder &Work,
                                       const std::string &Folder,
                                       function_ref<void(Error)> OnBadInput) {
  Expected<Stats> Totals = Work.loadStats();
  if (!Totals)
    return Totals.takeError();
  std::vector<Bug> Bugs = Work.loadBugs(OnBadInput);
  sortBySeverity(Bugs);
  std::vector<Entry> Entries;
  erase_if(Bugs, [&](const Bug &B) {
    std::string Path = Work.bugPath(B.Example.Kind);
    Expected<Entry> E = Entry::of(B);
    if (!E) {
      OnBadInput(createFileError(Path, E.takeError()));
      return true;
    }
    if (!E->Stock)
      OnBadInput(createFileError(
          Path, createStringError("it gets no lit test: " + E->Problem)));
    E->FirstSeen = firstSeen(B, Work, *Totals);
    Entries.push_back(std::move(*E));
    return false;
  });

  Files All = filesFor(Entries, *Totals, Folder);
  for (const std::string &Path : make_first_range(All))
    if (fs::exists(Path) && !isOurs(Path))
      return createFileError(
          Path, createStringError("no report wrote this, so it is not "
                                  "replaced; choose another folder"));
  for (const auto &[Path, Content] : All)
    if (Error E = write(Path, Content))
      return E;
  if (Error E = removeStale(Folder, All))
    return E;
  return Bugs;
}

} // namespace ptrfuzz
