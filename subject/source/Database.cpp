#include "subject/source/Database.h"
#include "ir/ProgramFile.h"
#include "support/Compilers.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/StringSaver.h"

#include <filesystem>

using namespace llvm;
using std::filesystem::path;

namespace ptrfuzz {

static constexpr unsigned MaxDatabaseMegabytes = 1024;

namespace {
struct CompileCommand {
  std::string Directory;
  std::string File;
  std::vector<std::string> Arguments;
};

bool fromJSON(const json::Value &V, CompileCommand &C, json::Path P) {
  json::ObjectMapper O(V, P);
  std::string Line;
  if (!O || !O.map("directory", C.Directory) || !O.map("file", C.File) ||
      !O.mapOptional("arguments", C.Arguments) ||
      (C.Arguments.empty() && !O.map("command", Line)))
    return false;
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Line, Saver, Words);
  append_range(C.Arguments, Words);
  return true;
}
} // namespace

bool isDatabase(StringRef Path) { return Path.ends_with_insensitive(".json"); }

/// Those that say how to compile, and not what to write or to warn of.
static std::vector<std::string> flagsOf(const CompileCommand &C,
                                        const path &Folder, const path &File) {
  std::vector<std::string> Flags = {"-w",
                                    "-working-directory=" + Folder.string()};
  ArrayRef<std::string> Rest = C.Arguments;
  // The compiler may stand behind a launcher, such as ccache.
  for (;
       !Rest.empty() && !Rest[0].starts_with('-') && !Rest[0].starts_with('@');
       Rest.consume_front())
    if (StringRef(path(Rest[0]).filename().string()).contains("++") &&
        File.extension() == ".c")
      Flags.emplace_back("-xc++");
  while (!Rest.empty()) {
    const StringRef Word = Rest.consume_front();
    if (is_contained({"-o", "--output", "-MF", "-MT", "-MQ", "-MJ",
                      "--serialize-diagnostics"},
                     Word))
      Rest = Rest.drop_front(!Rest.empty());
    else if (!is_contained({"-c", "-S", "-E", "--"}, Word) &&
             none_of(
                 std::array{"-o", "--output=", "-M", "-Wp,-M", "-Werror",
                            "-save-temps", "-ftime-trace", "-gsplit-dwarf"},
                 [&](StringRef Start) { return Word.starts_with(Start); }) &&
             (Folder / Word.str()).lexically_normal() != File)
      Flags.emplace_back(Word);
  }
  return Flags;
}

static Expected<std::vector<CompileCommand>>
readDatabase(const std::string &Path) {
  Expected<std::string> Text = readFile(Path, MaxDatabaseMegabytes);
  if (!Text)
    return Text.takeError();
  StringRef Rest = *Text;
  Rest.consume_front("\xef\xbb\xbf");
  auto Commands = json::parse<std::vector<CompileCommand>>(Rest, "commands");
  if (!Commands)
    return createStringError(Path + ": not a compilation database: " +
                             toString(Commands.takeError()));
  return Commands;
}

std::vector<std::string>
expandDatabases(ArrayRef<std::string> Files, ClangOptions &Clang,
                function_ref<void(Error)> OnError,
                function_ref<void(StringRef)> OnLeftOut) {
  std::vector<std::string> All;
  for (const std::string &Path : Files) {
    if (!isDatabase(Path)) {
      All.push_back(Path);
      continue;
    }
    Expected<std::vector<CompileCommand>> Commands = readDatabase(Path);
    if (!Commands) {
      OnError(Commands.takeError());
      continue;
    }
    const size_t Before = All.size();
    for (const CompileCommand &C : *Commands) {
      const path Folder =
          std::filesystem::absolute(Path).parent_path() / C.Directory;
      const path File = (Folder / C.File).lexically_normal();
      if (!isSourceFile(C.File))
        OnLeftOut("left out (not C or C++): " + File.string());
      else if (Clang.OwnFlags.try_emplace(File, flagsOf(C, Folder, File))
                   .second)
        All.push_back(File);
      else
        OnLeftOut("left out (a second command for one file): " + File.string());
    }
    if (All.size() == Before)
      OnError(createStringError(Path + ": it lists no new C or C++ file"));
  }
  return All;
}

} // namespace ptrfuzz
