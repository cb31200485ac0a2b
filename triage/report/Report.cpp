#include "triage/report/Report.h"
#include "ir/ProgramFile.h"
#include "support/Files.h"
#include "triage/report/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace ptrfuzz {

using report::Entry;
/// Their content by their path.
using Files = std::map<std::string, std::string>;

static constexpr std::array FilesOfABug = {
    "report.md", "program.ll", "test.ll",   "reproduce.sh",
    "trace.md",  "driver.c",   "program.c", "reduced.ll"};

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

static Files filesFor(const report::Run &Whole, const std::string &Folder) {
  Files All = {{Folder + "/README.md", report::index(Whole)},
               {Folder + "/index.html", page(Whole)},
               {Folder + "/report.json", jsonReport(Whole)},
               {Folder + "/junit.xml", junitReport(Whole)},
               {Folder + "/report.sarif", sarifReport(Whole)}};
  for (const Entry &E : Whole.Entries) {
    std::string Home = Folder + "/" + E.Id + "/";
    All[Home + "report.md"] = E.withoutPaths(draft(E));
    All[Home + "program.ll"] = "; " + report::Stamp.str() + ".\n\n" + E.Program;
    if (!E.WithoutProbes.empty())
      All[Home + "reduced.ll"] =
          "; " + report::Stamp.str() + ".\n\n" + E.WithoutProbes;
    All[Home + "trace.md"] = E.withoutPaths(trace(E));
    auto InC = [](StringRef Source) {
      return "// " + report::Stamp.str() + ".\n\n" + Source.str();
    };
    if (E.confirmation())
      All[Home + "driver.c"] = InC(E.confirmation()->Driver);
    if (!E.programInC().empty())
      All[Home + "program.c"] = InC(E.programInC());
    if (E.Stock)
      All[Home + "test.ll"] = E.withoutPaths(litTest(E));
    if (E.hasScript())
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

Expected<report::Run> writeReport(const WorkFolder &Work,
                                  const std::string &Folder,
                                  std::vector<std::string> Errors,
                                  function_ref<void(Error)> OnBadInput) {
  report::Run Whole{.Errors = std::move(Errors)};
  if (Error E = Work.loadStats().moveInto(Whole.Totals))
    return E;
  auto Complain = [&](Error E) {
    const std::string Problem = toString(std::move(E));
    if (!is_contained(Whole.Errors, Problem))
      Whole.Errors.push_back(Problem);
    OnBadInput(createStringError(Problem));
  };
  std::vector<Bug> Bugs = Work.loadBugs(Complain);
  if (Bugs.empty() && Whole.Totals.Verdicts.empty() && Whole.Errors.empty())
    Whole.Errors.emplace_back(NothingTested);
  sortBySeverity(Bugs);
  for (const Bug &B : Bugs) {
    Expected<Entry> E = Entry::of(B);
    if (!E) {
      Complain(createFileError(Work.bugPath(B), E.takeError()));
      continue;
    }
    // No tool of LLVM's shows what a program's own markers claim, and SVF's
    // own check does not cover all that it prints.
    if (!E->Stock && !E->record().SubjectArguments.empty() && !E->IsPointsTo)
      Complain(createFileError(
          Work.bugPath(B),
          createStringError("it gets no lit test: " + E->Problem)));
    E->FirstSeen = firstSeen(B, Work, Whole.Totals);
    Whole.Entries.push_back(std::move(*E));
  }

  Files All = filesFor(Whole, Folder);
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
  return Whole;
}

} // namespace ptrfuzz
