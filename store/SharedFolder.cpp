#include "store/SharedFolder.h"
#include "store/Versioned.h"
#include "support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <ctime>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace ptrfuzz {

bool TaskState::isLost() const {
  // Ten minutes leave room for clocks that differ, and for a stalled server.
  return !Ended && std::time(nullptr) - 600 - (2.0 * Interval) > Updated;
}

static bool fromJSON(const json::Value &V, TaskState &T, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("updated", T.Updated) && O.map("interval", T.Interval) &&
         O.map("jobs", T.Jobs) && O.map("ended", T.Ended) &&
         O.map("batches", T.Batches) && O.map("stats", T.Counted);
}

std::string SharedFolder::taskPath(StringRef Name) const {
  return Root + "/tasks/" + Name.str();
}

std::string SharedFolder::statePath(StringRef Name) const {
  return taskPath(Name) + "/task.json";
}

Expected<std::string> SharedFolder::addTask(StringRef Label) const {
  std::string Name = Label.take_front(64).str();
  std::ranges::replace_if(Name, [](char C) { return !isAlnum(C); }, '-');
  SmallString<16> Suffix;
  fs::createUniquePath("-%%%%%%%%", Suffix, /*MakeAbsolute=*/false);
  Name += Suffix;
  if (std::error_code EC =
          fs::create_directories(taskPath(Name), false, fs::all_all))
    return fileError(taskPath(Name), EC);
  return Name;
}

std::vector<std::string> SharedFolder::listTasks() const {
  return namesIn(taskPath(""));
}

Error SharedFolder::saveTask(const TaskState &Task) const {
  return replaceFile(
      statePath(Task.Name),
      printVersioned(json::Object{{"updated", Task.Updated},
                                  {"interval", Task.Interval},
                                  {"jobs", Task.Jobs},
                                  {"ended", Task.Ended},
                                  {"batches", Task.Batches},
                                  {"stats", toJSON(Task.Counted)}}));
}

Expected<std::optional<TaskState>>
SharedFolder::loadTask(StringRef Name) const {
  Expected<TaskState> Task = loadVersioned<TaskState>(statePath(Name));
  if (Task) {
    Task->Name = Name;
    return std::move(*Task);
  }
  if (fs::exists(statePath(Name)))
    return Task.takeError();
  consumeError(Task.takeError());
  return std::nullopt;
}

Error SharedFolder::mergeStats(ArrayRef<TaskState> Tasks) const {
  Expected<Stats> Total = Work.loadStats();
  if (!Total || Tasks.empty())
    return Total.takeError();
  for (const TaskState &Task : Tasks)
    Total->add(Task.Counted);
  if (Error E = replaceFile(Root + "/stats.json",
                            printVersioned(toJSON(*Total)), Work.scratchPath()))
    return E;
  for (const TaskState &Task : Tasks)
    if (std::error_code EC = fs::remove(statePath(Task.Name)))
      return fileError(statePath(Task.Name), EC);
  return Error::success();
}

void SharedFolder::removeTaskIfEmpty(StringRef Name) const {
  if (!fs::exists(statePath(Name)) && listBatches(Name).empty())
    std::ignore = fs::remove_directories(taskPath(Name));
}

namespace {

struct ProgramList {
  std::vector<std::string> Programs;
};

bool fromJSON(const json::Value &V, ProgramList &List, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("programs", List.Programs);
}

} // namespace

std::string SharedFolder::batchPath(StringRef Task, uint64_t Number) const {
  return taskPath(Task) + "/" + utostr(Number) + ".json";
}

std::vector<std::string> SharedFolder::listBatches(StringRef Task) const {
  std::vector<uint64_t> Numbers;
  for (const std::string &File : namesIn(taskPath(Task))) {
    StringRef Name = File;
    if (uint64_t Number = 0;
        Name.consume_back(".json") && to_integer(Name, Number, 10))
      Numbers.push_back(Number);
  }
  sort(Numbers, std::greater());
  std::vector<std::string> Paths;
  Paths.reserve(Numbers.size());
  for (const uint64_t Number : Numbers)
    Paths.push_back(batchPath(Task, Number));
  return Paths;
}

Error SharedFolder::saveBatch(StringRef Task, uint64_t Number,
                              ArrayRef<std::string> Programs) const {
  // A merge takes the newest first, and would never get to older ones.
  constexpr uint64_t BatchesKept = 256;
  if (Number >= BatchesKept)
    std::ignore = fs::remove(batchPath(Task, Number - BatchesKept));
  return replaceFile(
      batchPath(Task, Number),
      printVersioned(json::Object{{"programs", json::Array(Programs)}}));
}

Expected<std::vector<std::string>>
SharedFolder::loadBatch(const std::string &Path) {
  Expected<ProgramList> List = loadVersioned<ProgramList>(Path);
  if (!List)
    return List.takeError();
  return std::move(List->Programs);
}

static bool fromJSON(const json::Value &V, PackedCorpus &C, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("programs", C.Judged) && O.map("unjudged", C.Unjudged) &&
         O.map("stamp", C.Stamp);
}

std::string SharedFolder::packPath() const { return Root + "/corpus.json"; }

int64_t SharedFolder::corpusStamp() const {
  fs::file_status Status;
  return fs::status(Work.corpusPath(), Status)
             ? 0
             : Status.getLastModificationTime().time_since_epoch().count();
}

Expected<PackedCorpus> SharedFolder::packCorpus() const {
  PackedCorpus Pack{.Stamp = corpusStamp()};
  for (const std::string &Name : Work.listEntries())
    if (const std::string Text = Work.readEntry(Name); !Text.empty())
      (Work.awaitsJudgement(Text) ? Pack.Unjudged : Pack.Judged)
          .push_back(Text);
  if (Error E =
          replaceFile(packPath(),
                      printVersioned(json::Object{{"programs", Pack.Judged},
                                                  {"unjudged", Pack.Unjudged},
                                                  {"stamp", Pack.Stamp}}),
                      Work.scratchPath()))
    return E;
  return Pack;
}

Expected<PackedCorpus> SharedFolder::loadCorpus() const {
  constexpr unsigned MaxMegabytes = 2048;
  if (std::optional<std::string> Text =
          expectedToOptional(readFile(packPath(), MaxMegabytes)))
    if (std::optional<PackedCorpus> Pack =
            expectedToOptional(parseVersioned<PackedCorpus>(*Text, ""));
        Pack && Pack->Stamp == corpusStamp())
      return std::move(*Pack);
  return packCorpus();
}

Expected<bool> SharedFolder::offerFinding(StringRef Task, StringRef Example,
                                          const std::string &Place) const {
  if (fs::exists(Place))
    return false;
  const std::string Draft = draftPath(taskPath(Task));
  scope_exit Discard([&] { std::ignore = fs::remove_directories(Draft); });
  for (const StringRef Folder :
       {StringRef(Draft), sys::path::parent_path(Place)})
    if (std::error_code EC = fs::create_directory(Folder, true, fs::all_all))
      return fileError(Folder, EC);
  for (const std::string &Name : namesIn(Example)) {
    Expected<std::string> Content = readFile((Example + "/" + Name).str());
    if (!Content)
      return Content.takeError();
    // Unlike copy_file, this reports what NFS only says on close.
    if (Error E = replaceFile((Twine(Draft) + "/" + Name).str(), *Content))
      return E;
  }
  // A rename never replaces a folder that has files in it.
  const std::error_code EC = fs::rename(Draft, Place);
  if (EC == std::errc::directory_not_empty || EC == std::errc::file_exists)
    return false;
  if (EC)
    return fileError(Place, EC);
  Discard.release();
  return true;
}

} // namespace ptrfuzz
