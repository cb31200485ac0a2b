// Any analysis that speaks the protocol of docs/points-to.md.

#include "subject/opt/Release.h"
#include "subject/pointsto/PointsToSubject.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
struct ListedSets : PointsToSets {
  bool knows(StringRef Pointer) const override {
    return Pointees.contains(Pointer);
  }
  bool mayPointTo(StringRef Pointer, StringRef Object) const override {
    return Pointees.at(Pointer).contains(Object);
  }
  bool areApart(StringRef One, StringRef Other) const override {
    return Apart.contains({One.str(), Other.str()}) ||
           Apart.contains({Other.str(), One.str()});
  }

  StringMap<StringSet<>> Pointees;
  std::set<std::pair<std::string, std::string>> Apart;
};

class External : public PointsToSubject {
public:
  External(const SubjectOptions &Options, std::vector<std::string> Command)
      : PointsToSubject(Options, Options.External, OldestRelease),
        Command(std::move(Command)) {}

  std::string name() const override { return "external"; }
  std::string version() const override { return "external"; }

private:
  std::vector<std::string> command(const std::string &File,
                                   const std::string &) const override {
    std::vector<std::string> Words = Command;
    Words.push_back(File);
    return Words;
  }
  Expected<std::unique_ptr<PointsToSets>>
  read(StringRef Output, const std::string &,
       ArrayRef<std::vector<NamedPointer>> Asked) const override;

  std::vector<std::string> Command;
};
} // namespace

Expected<std::unique_ptr<PointsToSets>>
External::read(StringRef Output, const std::string &,
               ArrayRef<std::vector<NamedPointer>> Asked) const {
  // The added `main` has this one global.
  StringMap<bool> IsObject = {{"input", true}};
  for (const std::vector<NamedPointer> &OfProgram : Asked)
    for (const NamedPointer &P : OfProgram)
      IsObject[P.Name] = P.IsObject;

  auto Sets = std::make_unique<ListedSets>();
  bool Done = false;
  for (const StringRef Line : split(Output, '\n')) {
    auto Bad = [&](const Twine &Why) {
      return createStringError("the answer `" + Line.trim().take_front(100) +
                               "`, which " + Why);
    };
    SmallVector<StringRef> Words;
    SplitString(Line, Words);
    if (Words.empty() || Words[0].starts_with('#'))
      continue;
    if (std::exchange(Done, Line.trim() == "done"))
      return Bad("comes after `done`");
    if (Done)
      continue;
    const StringRef Kind = Words[0];
    if (!is_contained({"pointsto", "noalias", "calls"}, Kind) ||
        Words.size() < 2)
      return Bad("is no `pointsto`, `noalias` or `calls` with a pointer");
    for (auto [Index, Name] : enumerate(drop_begin(Words))) {
      Name = Name.ltrim("%@");
      if (!IsObject.contains(Name))
        return Bad("names `" + Name + "`, and the module has no such pointer");
      if (Index && Kind != "noalias" && !IsObject[Name])
        return Bad("names `" + Name + "`, and that is no object");
    }
    const ArrayRef<StringRef> Others = ArrayRef(Words).drop_front(2);
    if (Kind == "pointsto")
      Sets->Pointees[Words[1]].insert_range(Others);
    else if (Kind == "calls")
      append_range(Sets->Callees[Words[1]],
                   map_range(Others, std::mem_fn(&StringRef::str)));
    else
      for (const StringRef Other : Others)
        Sets->Apart.emplace(Words[1], Other);
  }
  if (!Done)
    return createStringError("an answer that does not end with `done`");
  return Sets;
}

Expected<std::unique_ptr<Subject>>
createExternal(const SubjectOptions &Options) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Options.External, Saver, Words);
  const ErrorOr<std::string> Path = Words.empty() || !*Words[0]
                                        ? std::string()
                                        : sys::findProgramByName(Words[0]);
  if (!Path || !sys::fs::can_execute(*Path))
    return createStringError("--external: '" + Options.External +
                             "' does not start with a program");
  std::vector<std::string> Command(Words.begin(), Words.end());
  Command[0] = *Path;
  return std::make_unique<External>(Options, std::move(Command));
}

} // namespace ptrfuzz
