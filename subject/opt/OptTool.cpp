#include "subject/opt/OptTool.h"
#include "subject/opt/Release.h"
#include "subject/tool/ToolSubject.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"

#include <chrono>
#include <map>
#include <set>

using namespace llvm;

namespace ptrfuzz {

char Refusal::ID;

static std::string firstLine(const Ending &End) {
  StringRef Line = StringRef(End.Output).trim().split('\n').first;
  return Line.empty() || Line.starts_with("PLEASE submit")
             ? "it " + End.Summary
             : json::fixUTF8(Line);
}

Expected<OptTool> OptTool::probe(const SubjectOptions &Options) {
  OptTool Tool;
  Tool.Name = Options.Opt;
  auto Fail = [&](const Twine &Why) {
    return createStringError("--opt: '" + Options.Opt + "' " + Why);
  };
  ErrorOr<std::string> Path = sys::findProgramByName(Options.Opt);
  if (!Path || !sys::fs::can_execute(*Path))
    return Fail(Path && sys::fs::exists(*Path) ? "is not a program"
                                               : "was not found");
  Expected<RunResult> Version = runProgram({*Path, "--version"});
  if (!Version)
    return Fail("cannot be run: " + toString(Version.takeError()));
  StringRef Number =
      StringRef(Version->StandardOutput).split("LLVM version ").second;
  if (Number.consumeInteger(10, Tool.Release))
    return Fail("is not LLVM's opt: its --version names no release of LLVM");
  if (Tool.Release < OldestRelease)
    return Fail(formatv("is of LLVM {0}, and the oldest supported is {1}",
                        Tool.Release, OldestRelease));

  Tool.Command = {*Path};
  const auto Start = std::chrono::steady_clock::now();
  Expected<RunResult> Echo =
      Tool.run(trivialProgram("probe"), {"-passes=verify", "-S"}, Limits());
  if (!Echo)
    return Echo.takeError();
  if (!Echo->succeeded() ||
      !StringRef(Echo->StandardOutput).contains("@probe("))
    return Fail("is not LLVM's opt: " + firstLine(Echo->End));

  const std::chrono::duration<double> Taken =
      std::chrono::steady_clock::now() - Start;
  Tool.Trivial.Seconds = std::max(3.0, 10 * Taken.count());
  // A stack trace with names takes seconds.
  Tool.Command.emplace_back("-disable-symbolication");
  for (const std::string &Plugin : Options.Plugins) {
    Tool.Command.push_back("-load-pass-plugin=" + Plugin);
    if (Error E = Tool.check({"-passes=verify", "-S"}))
      return createStringError(toString(std::move(E)) + ": it cannot load '" +
                               Plugin + "', which must be built for LLVM " +
                               Twine(Tool.Release));
  }
  return Tool;
}

Expected<OptTool> OptTool::find(const SubjectOptions &Options) {
  // By the name and the plugins. Many subjects share one opt.
  static std::map<std::pair<std::string, std::vector<std::string>>, OptTool>
      Probed;
  auto Known = Probed.find({Options.Opt, Options.Plugins});
  if (Known == Probed.end()) {
    Expected<OptTool> New = probe(Options);
    if (!New)
      return New;
    Known = Probed.insert({{Options.Opt, Options.Plugins}, *New}).first;
  }
  OptTool Tool = Known->second;
  if (!Options.AAPipeline.empty())
    Tool.Command.push_back("-aa-pipeline=" + Options.AAPipeline);
  for (StringRef Flag : Options.LLVMFlags)
    Tool.Command.push_back(("-" + Flag.ltrim('-')).str());
  return Tool;
}

Expected<RunResult> OptTool::run(StringRef Module,
                                 ArrayRef<std::string> Arguments,
                                 Limits Allowed) const {
  Expected<std::unique_ptr<ScratchFolder>> Folder = ScratchFolder::create();
  if (!Folder)
    return Folder.takeError();
  std::vector<std::string> Words = Command;
  append_range(Words, Arguments);
  if (Error E =
          (*Folder)->write(InputName, Module).moveInto(Words.emplace_back()))
    return E;
  return runProgram(Words, {.Allowed = Allowed});
}

Error OptTool::check(ArrayRef<std::string> Arguments) const {
  // A reduction makes the same few subjects again and again.
  static std::set<std::pair<std::vector<std::string>, std::vector<std::string>>>
      Passed;
  if (Passed.contains({Command, Arguments}))
    return Error::success();
  Expected<RunResult> Result =
      run(trivialProgram("probe"), Arguments, Limits());
  if (!Result)
    return Result.takeError();
  // Older releases only warn of a plugin that they cannot load.
  if (Result->succeeded() &&
      !StringRef(Result->End.Output).contains("Failed to load passes")) {
    Passed.emplace(Command, Arguments);
    return Error::success();
  }
  const std::string Problem =
      "--opt: '" + Name + "' refuses to run: " + firstLine(Result->End);
  if (Result->End.Status == 1)
    return make_error<Refusal>(Problem, inconvertibleErrorCode());
  return createStringError(Problem);
}

} // namespace ptrfuzz
