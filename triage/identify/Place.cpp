#include "triage/identify/Place.h"
#include "subject/opt/OptTool.h"
#include "triage/identify/Retest.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"

#include <set>

using namespace llvm;

namespace ptrfuzz {

/// A reduced program is small, and its witness has had the first try.
static constexpr unsigned BriefBudget = 200'000;
static constexpr unsigned BriefSeconds = 1;

static std::vector<std::string> optsInPath() {
  const Regex Name("^opt(-?[0-9]+)?$");
  const std::string Folders = sys::Process::GetEnv("PATH").value_or("");
  std::vector<std::string> Numbered;
  std::vector<std::string> Plain;
  for (const StringRef Folder : split(Folders, sys::EnvPathSeparator)) {
    std::set<std::string> Here;
    std::error_code EC;
    for (sys::fs::directory_iterator I(Folder, EC), End; !EC && I != End;
         I.increment(EC))
      if (Name.match(sys::path::filename(I->path())))
        Here.insert(I->path());
    for (const std::string &Path : Here)
      (isDigit(Path.back()) ? Numbered : Plain).push_back(Path);
  }
  // A plain `opt` may be someone's patched build.
  append_range(Numbered, Plain);
  return Numbered;
}

InstalledReleases InstalledReleases::find() {
  InstalledReleases Found;
  std::set<sys::fs::UniqueID> Seen;
  for (const std::string &Path : optsInPath()) {
    sys::fs::UniqueID File;
    if (sys::fs::getUniqueID(Path, File) || !Seen.insert(File).second)
      continue;
    if (std::optional<OptTool> Tool =
            expectedToOptional(OptTool::find({.Opt = Path})))
      Found.Opts.try_emplace(Tool->Release, Path);
  }
  return Found;
}

static StringRef wordFor(const std::optional<Retest> &R) {
  if (!R)
    return nameOf(Verdict::Unknown);
  if (!R->Same && R->Judged.Result <= Verdict::Unsound)
    return InstalledReleases::OtherFailure;
  return nameOf(R->Judged.Result);
}

Placement InstalledReleases::place(const Reduced &Example) const {
  const Settings Chosen =
      expectedToOptional(Example.What.settings()).value_or(Settings());
  OracleOptions Brief = Chosen.Judging;
  Brief.SolverBudget = std::min(Brief.SolverBudget, BriefBudget);
  Brief.SolverSeconds = BriefSeconds;
  Placement Result;
  // A program's own markers are no release's claims, nor are another tool's.
  if (Chosen.Subjects.empty() || Chosen.Subjects.isPointsTo())
    return Result;
  for (const auto &[Release, Opt] : Opts)
    Result.Releases[std::to_string(Release)] = wordFor(
        expectedToOptional(retest(Example.What, Example.Program, Opt, Brief)));
  return Result;
}

} // namespace ptrfuzz
