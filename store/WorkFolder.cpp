#include "store/WorkFolder.h"
#include "store/Versioned.h"
#include "support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace ptrfuzz {

static std::string below(StringRef Folder, const Twine &Name) {
  SmallString<128> Path = Folder;
  sys::path::append(Path, Name);
  return Path.str().str();
}

static std::string recordPath(StringRef Example) {
  return below(Example, "finding.json");
}
std::string WorkFolder::programPath(StringRef Example) {
  return below(Example, "program.ll");
}
std::string WorkFolder::corpusPath() const { return below(Root, "corpus"); }
std::string WorkFolder::scratchPath() const { return below(Root, "tmp"); }
std::string WorkFolder::statsPath() const { return below(Root, "stats.json"); }
std::string WorkFolder::shelfPath(Shelf Where) const {
  return below(Root, Where == Shelf::Findings ? "findings" : "internal");
}
std::string WorkFolder::seedNotePath(StringRef Program) const {
  return below(scratchPath(), contentName(Program) + ".seed");
}

static Error makeFolder(const std::string &Path) {
  if (fs::exists(Path) && !fs::is_directory(Path))
    return fileError(Path, std::make_error_code(std::errc::not_a_directory));
  return fileError(Path, fs::create_directories(Path, true, fs::all_all));
}

static std::vector<std::string> listFolder(StringRef Folder) {
  std::vector<std::string> Paths = namesIn(Folder);
  for (std::string &Name : Paths)
    Name = below(Folder, Name);
  return Paths;
}

Error WorkFolder::create() const {
  if (Error E = loadStats().takeError())
    return E;
  for (const std::string &Folder :
       {Root, corpusPath(), shelfPath(Shelf::Findings), scratchPath()})
    if (Error E = makeFolder(Folder))
      return E;
  return Error::success();
}

// A draft must not lie where others list the files.
Error WorkFolder::publish(const std::string &Path, StringRef Content) const {
  return replaceFile(Path, Content, scratchPath());
}

// Many tasks may start on one folder, and a report may be made of one that is
// read-only.
Error WorkFolder::update(const std::string &Path, StringRef Content) const {
  return expectedToOptional(readFile(Path)) == Content ? Error::success()
                                                       : publish(Path, Content);
}

Error WorkFolder::addSeed(StringRef Program) const {
  if (Error E = replaceFile(seedNotePath(Program), ""))
    return E;
  return addEntry(Program);
}

Error WorkFolder::addEntry(StringRef Program) const {
  return publish(below(corpusPath(), contentName(Program)), Program);
}

std::vector<std::string> WorkFolder::listEntries() const {
  return namesIn(corpusPath());
}

std::vector<std::string> WorkFolder::listSeeds() const {
  std::vector<std::string> Names;
  for (StringRef Note : namesIn(scratchPath()))
    if (Note.consume_back(".seed"))
      Names.emplace_back(Note);
  return Names;
}

std::string WorkFolder::readEntry(StringRef Name) const {
  std::string Text =
      expectedToOptional(readFile(below(corpusPath(), Name))).value_or("");
  return json::isUTF8(Text) ? Text : "";
}

void WorkFolder::removeEntry(StringRef Name) const {
  std::ignore = fs::remove(below(corpusPath(), Name));
}

bool WorkFolder::exists() const {
  return fs::is_directory(corpusPath()) &&
         (fs::exists(statsPath()) || fs::is_directory(scratchPath()));
}

bool WorkFolder::awaitsJudgement(StringRef Program) const {
  return fs::exists(seedNotePath(Program));
}

bool WorkFolder::takeSeed(StringRef Program) const {
  return !fs::remove(seedNotePath(Program), /*IgnoreNonExisting=*/false);
}

bool WorkFolder::inCorpus(StringRef Program) const {
  return fs::exists(below(corpusPath(), contentName(Program)));
}

size_t WorkFolder::corpusSize() const {
  return listFolder(corpusPath()).size();
}

void WorkFolder::Examples::add(const std::string &Folder, uint64_t Size) {
  ++Count;
  if (std::tie(Size, Folder) < std::tie(SmallestSize, Smallest)) {
    Smallest = Folder;
    SmallestSize = Size;
  }
}

// Each further example is a fifth smaller, so their number stays small.
bool WorkFolder::Examples::wants(uint64_t Size, unsigned Enough) const {
  return Count < Enough || Size <= SmallestSize - SmallestSize / 5 - 1;
}

WorkFolder::Examples WorkFolder::findExamples(StringRef Prefix,
                                              unsigned Hashes) {
  Examples Found;
  for (const std::string &Folder : listFolder(sys::path::parent_path(Prefix))) {
    uint64_t Size = 0;
    StringRef Rest = sys::path::filename(Folder);
    if (Rest.consume_front(sys::path::filename(Prefix)) &&
        Rest.count('-') + 1 == Hashes &&
        !fs::file_size(programPath(Folder), Size))
      Found.add(Folder, Size);
  }
  return Found;
}

/// Readable, and safe as a file name whatever the signature holds.
static std::string causePrefix(const FindingKind &Kind) {
  std::string Name =
      Kind.Subject.substr(0, 24) + "-" + Kind.Cause.substr(0, 40) + "-";
  std::ranges::replace_if(Name, [](char C) { return !isAlnum(C); }, '-');
  return Name;
}

static std::string folderPrefix(const FindingKind &Kind) {
  std::string Whole = Kind.Subject + '\n' + Kind.Cause + '\n' + Kind.Traits;
  return causePrefix(Kind) + contentName(Whole).substr(0, 6) + "-";
}

Expected<std::string> WorkFolder::save(Shelf Where, const Record &R,
                                       StringRef Program) {
  std::string Own = below(shelfPath(Where), folderPrefix(R.Kind));
  std::string Cause = below(shelfPath(Where), causePrefix(R.Kind));
  auto Wanted = [&] {
    return Known[Own].wants(Program.size(), ExamplesKept) &&
           Known[Cause].wants(Program.size(), ExamplesOfCause);
  };
  // Other processes can only have raised the bar.
  if (!Known.contains(Own) || Wanted())
    for (const std::string &Prefix : {Own, Cause})
      Known[Prefix] = findExamples(Prefix, /*Hashes=*/Prefix == Own ? 1 : 2);
  if (Wanted())
    return keep(Where, R, Program);
  return Known[Known[Own].Count ? Own : Cause].Smallest;
}

Expected<std::string> WorkFolder::keepFirst(ArrayRef<std::string> Bugs,
                                            const Record &R,
                                            StringRef Program) const {
  std::string Example;
  std::vector<std::string> Missing;
  for (const std::string &Text : Bugs) {
    std::string Note = below(Root, "firsts/" + contentName(Text));
    Example = below(shelfPath(Shelf::Findings),
                    expectedToOptional(readFile(Note)).value_or(""));
    if (!fs::exists(recordPath(Example)))
      Missing.push_back(Note);
  }
  if (Missing.empty())
    return Example;
  if (Error E = keep(Shelf::Findings, R, Program).moveInto(Example))
    return E;
  if (Error E = makeFolder(below(Root, "firsts")))
    return E;
  for (const std::string &Note : Missing)
    if (Error E = publish(Note, sys::path::filename(Example)))
      return E;
  return Example;
}

Expected<std::string> WorkFolder::keep(Shelf Where, const Record &R,
                                       StringRef Program) const {
  std::string Folder = below(shelfPath(Where), folderPrefix(R.Kind)) +
                       contentName(Program).substr(0, 8);
  std::string Draft = draftPath(scratchPath());
  scope_exit Discard([&] { std::ignore = fs::remove_directories(Draft); });
  for (const std::string &Needed : {Draft, shelfPath(Where)})
    if (Error E = makeFolder(Needed))
      return E;
  if (Error E = replaceFile(programPath(Draft), Program))
    return E;
  if (Error E = replaceFile(recordPath(Draft), printVersioned(toJSON(R))))
    return E;
  std::error_code EC = fs::rename(Draft, Folder);
  if (EC && !fs::exists(recordPath(Folder)))
    return fileError(Folder, EC);
  return Folder;
}

Expected<uint64_t>
WorkFolder::copyFindings(const WorkFolder &Other,
                         function_ref<void(Error)> OnBadInput) const {
  if (Error E = Other.loadStats().takeError())
    return E;
  uint64_t Count = 0;
  for (const std::string &Theirs : Other.listFindings()) {
    std::string Folder =
        below(shelfPath(Shelf::Findings), sys::path::filename(Theirs));
    if (fs::exists(Folder))
      continue;
    if (Error E = load(Theirs).takeError()) {
      OnBadInput(std::move(E));
      continue;
    }
    std::string Draft = draftPath(scratchPath());
    scope_exit Discard([&] { std::ignore = fs::remove_directories(Draft); });
    for (const std::string &Needed : {Draft, shelfPath(Shelf::Findings)})
      if (Error E = makeFolder(Needed))
        return E;
    if (std::error_code EC =
            fs::copy_file(programPath(Theirs), programPath(Draft))) {
      OnBadInput(fileError(programPath(Theirs), EC));
      continue;
    }
    std::error_code EC = fs::copy_file(recordPath(Theirs), recordPath(Draft));
    if (!EC)
      EC = fs::rename(Draft, Folder);
    if (EC)
      return fileError(Folder, EC);
    ++Count;
  }
  return Count;
}

Expected<Record> WorkFolder::load(StringRef Example) {
  return loadVersioned<Record>(recordPath(Example));
}

Expected<Reproducer> WorkFolder::loadReproducer(StringRef Folder) {
  if (const std::string Path = below(Folder, "bug.json"); fs::exists(Path)) {
    Expected<Bug> B = loadVersioned<Bug>(Path);
    if (!B)
      return B.takeError();
    return Reproducer{B->Example.What, B->Example.Program};
  }
  Reproducer Seen;
  if (Error E = load(Folder).moveInto(Seen.What))
    return E;
  if (Error E = readFile(programPath(Folder)).moveInto(Seen.Program))
    return E;
  return Seen;
}

std::vector<std::string> WorkFolder::listFindings() const {
  return listFolder(shelfPath(Shelf::Findings));
}

Expected<std::optional<Examination>>
WorkFolder::loadExamination(StringRef Id) const {
  std::string Path = below(Root, "triage/" + Id + ".json");
  if (!fs::exists(Path))
    return std::nullopt;
  return loadVersioned<Examination>(Path);
}

Error WorkFolder::saveExamination(StringRef Id, const Examination &E) const {
  if (Error Failure = makeFolder(below(Root, "triage")))
    return Failure;
  return publish(below(Root, "triage/" + Id + ".json"),
                 printVersioned(toJSON(E)));
}

std::string WorkFolder::bugPath(const Bug &B) const {
  return below(Root, "bugs/" + B.Example.id());
}

void WorkFolder::removeBug(const Bug &B) const {
  for (const char *Name : {"program.ll", "bug.json", ""})
    std::ignore = fs::remove(below(bugPath(B), Name));
}

std::string WorkFolder::optionsPath() const {
  return below(Root, "options.json");
}

static bool fromJSON(const json::Value &V, KnownBugOptions &K, json::Path P) {
  std::vector<std::string> Arguments;
  if (!fromJSON(V, Arguments, P))
    return false;
  const bool Bad = errorToBool(parseFlags(K.flags(), Arguments).takeError());
  if (Bad)
    P.report("expected options about known bugs");
  return !Bad;
}

static bool fromJSON(const json::Value &V, WorkFolder::LastOptions &Last,
                     json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("campaign", Last.OfCampaign) &&
         O.map("latest", Last.Latest);
}

Expected<WorkFolder::LastOptions> WorkFolder::loadOptions() const {
  if (!fs::exists(optionsPath()))
    return LastOptions();
  return loadVersioned<LastOptions>(optionsPath());
}

Error WorkFolder::saveOptions(LastOptions Last) const {
  // The next command may run in another folder.
  auto Arguments = [](KnownBugOptions &K) {
    for (std::string &File : K.Files) {
      SmallString<128> Path(File);
      std::ignore = fs::make_absolute(Path);
      File = Path.str();
    }
    json::Array Words;
    for (const std::string &Word : K.arguments())
      Words.push_back(json::fixUTF8(Word));
    return Words;
  };
  const std::string Text =
      printVersioned(json::Object{{"campaign", Arguments(Last.OfCampaign)},
                                  {"latest", Arguments(Last.Latest)}});
  const bool Usual =
      Last.OfCampaign.arguments().empty() && Last.Latest.arguments().empty();
  if (Usual && !fs::exists(optionsPath()))
    return Error::success();
  return update(optionsPath(), Text);
}

std::vector<Bug>
WorkFolder::loadBugs(function_ref<void(Error)> OnBadInput) const {
  std::vector<std::string> Folders = listFolder(below(Root, "bugs"));
  std::vector<Bug> Bugs;
  for (const std::string &Folder : Folders) {
    Expected<Bug> B = loadVersioned<Bug>(below(Folder, "bug.json"));
    if (B)
      Bugs.push_back(std::move(*B));
    else
      OnBadInput(B.takeError());
  }
  return Bugs;
}

Error WorkFolder::saveBug(const Bug &B) const {
  std::string Folder = bugPath(B);
  // A new folder appears whole.
  bool New = !fs::exists(Folder);
  std::string Draft = draftPath(scratchPath());
  scope_exit Discard([&] { std::ignore = fs::remove_directories(Draft); });
  const std::string &Home = New ? Draft : Folder;
  for (const std::string &Needed : {Home, below(Root, "bugs")})
    if (Error E = makeFolder(Needed))
      return E;
  if (Error E = update(programPath(Home), B.Example.Program))
    return E;
  if (Error E = update(below(Home, "bug.json"), printVersioned(toJSON(B))))
    return E;
  return New ? fileError(Folder, fs::rename(Draft, Folder)) : Error::success();
}

Expected<Stats> WorkFolder::loadStats() const {
  if (!fs::exists(statsPath()))
    return Stats();
  return loadVersioned<Stats>(statsPath());
}

Error WorkFolder::addToStats(const Stats &More) const {
  std::string LockPath = below(scratchPath(), "stats.lock");
  std::error_code EC;
  raw_fd_ostream LockFile(LockPath, EC, fs::OF_Append);
  if (EC)
    return fileError(LockPath, EC);
  Expected<fs::FileLocker> Lock = LockFile.lock();
  if (!Lock)
    return createFileError(LockPath, Lock.takeError());
  Expected<Stats> Total = loadStats();
  if (!Total)
    return Total.takeError();
  Total->add(More);
  return publish(statsPath(), printVersioned(toJSON(*Total)));
}

std::string WorkFolder::heartbeatPath(const Heartbeat &H) const {
  return below(Root, "campaigns/" + H.id() + ".json");
}

Error WorkFolder::saveHeartbeat(const Heartbeat &H) const {
  if (Error E = makeFolder(below(Root, "campaigns")))
    return E;
  return publish(heartbeatPath(H), printVersioned(toJSON(H)));
}

std::vector<Heartbeat>
WorkFolder::loadHeartbeats(function_ref<void(Error)> OnBadInput) const {
  std::vector<std::string> Files = listFolder(below(Root, "campaigns"));

  std::vector<Heartbeat> All;
  for (const std::string &File : Files) {
    Expected<Heartbeat> H = loadVersioned<Heartbeat>(File);
    if (H)
      All.push_back(std::move(*H));
    else if (fs::exists(File))
      OnBadInput(H.takeError());
    else
      consumeError(H.takeError());
  }
  return All;
}

void WorkFolder::sweep() const {
  // A draft lives for a moment, but the clocks of two hosts may differ.
  const auto Stale =
      std::chrono::system_clock::now() - std::chrono::minutes(10);
  for (const std::string &Path : listFolder(scratchPath())) {
    fs::file_status Status;
    if (!sys::path::filename(Path).starts_with("new-") ||
        fs::status(Path, Status) || Status.getLastModificationTime() > Stale)
      continue;
    std::ignore = fs::is_directory(Status) ? fs::remove_directories(Path)
                                           : fs::remove(Path);
  }
  std::vector<Heartbeat> Over = loadHeartbeats(consumeError);
  erase_if(Over, [](const Heartbeat &H) {
    return H.state() == Heartbeat::State::Running;
  });
  for (size_t I = 0; I + HeartbeatsKept < Over.size(); ++I)
    std::ignore = fs::remove(heartbeatPath(Over[I]));
}

} // namespace ptrfuzz
