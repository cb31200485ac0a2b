#include "bench/Bench.h"
#include "support/Run.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace ptrfuzz {

/// Each function calls the one before it, so each reaches all earlier ones.
static std::string sourceOf(unsigned Functions) {
  std::string Text = "struct node { struct node *next; int key; };\n"
                     "int f0(struct node *, int);\n";
  for (unsigned I = 1; I <= Functions; ++I)
    Text += formatv("int f{0}(struct node *n, int key) {{\n"
                    "  if (key == {0}) return f{1}(n, key + 1);\n"
                    "  for (; n; n = n->next)\n"
                    "    if (n->key == key) return n->key = {0};\n"
                    "  return 0;\n",
                    I, I - 1)
                .str() +
            "}\n";
  return Text;
}

Error benchProject(const BenchOptions &Options) {
  std::unique_ptr<ScratchFolder> Folder;
  if (Error E = ScratchFolder::create().moveInto(Folder))
    return E;
  const std::string Self = sys::fs::getMainExecutable(nullptr, nullptr);
  const std::string Tool = (sys::path::parent_path(Self) + "/ptrfuzz").str();
  const std::string Log = Folder->path() + "/log";
  const std::string Jobs = std::to_string(Options.Jobs);
  std::vector<StringRef> Command = {Tool, "check", "--jobs", Jobs};
  const std::vector<std::string> Subjects =
      Options.Chosen.subjects().arguments();
  append_range(Command, Subjects);

  outs() << "`check` on one C file:\n\n| Functions | Processor time for each, "
            "ms | Peak MiB of one process | Summary |\n|--:|--:|--:|---|\n";
  for (const unsigned Functions :
       {divideCeil(Options.Count, 10), Options.Count}) {
    Expected<std::string> File =
        Folder->write("project.c", sourceOf(Functions));
    if (!File)
      return File.takeError();
    Command.push_back(*File);
    std::optional<sys::ProcessStatistics> Used;
    std::ignore = sys::fs::remove(Log);
    if (sys::ExecuteAndWait(Tool, Command, std::nullopt, {"", Log, ""}, 0, 0,
                            nullptr, nullptr, &Used) ||
        !Used)
      return createStringError("ptrfuzz check failed");
    Command.pop_back();
    ErrorOr<std::unique_ptr<MemoryBuffer>> Reply = MemoryBuffer::getFile(Log);
    if (!Reply)
      return createFileError(Log, Reply.getError());
    outs() << formatv("| {0} | {1:f1} | {2} | {3} |\n", Functions,
                      Used->TotalTime.count() / 1000.0 / Functions,
                      Used->PeakMemory / 1024,
                      (*Reply)->getBuffer().rtrim().rsplit('\n').second);
    outs().flush();
  }
  outs() << '\n';
  return Error::success();
}

} // namespace ptrfuzz
