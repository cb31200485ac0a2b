#include "support/Compilers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace ptrfuzz {

/// The value of clang's -x for \p Path, or nothing. A header gets that of a
/// source file, or clang would precompile it.
static StringRef languageOf(StringRef Path) {
  const StringRef Extension = sys::path::extension(Path);
  return StringSwitch<StringRef>(Extension)
      .Cases({".c", ".h"}, "c")
      .CasesLower({".c", ".cc", ".cp", ".cpp", ".cxx", ".c++"}, "c++")
      .CasesLower({".h", ".hh", ".hpp", ".hxx", ".h++"}, "c++")
      .CasesLower({".ccm", ".cppm", ".cxxm", ".c++m"}, "c++-module")
      .CaseLower(".i", "cpp-output")
      .CaseLower(".ii", "c++-cpp-output")
      .Default("");
}

bool isSourceFile(StringRef Path) { return !languageOf(Path).empty(); }

bool isHeaderFile(StringRef Path) {
  return isSourceFile(Path) &&
         sys::path::extension(Path).starts_with_insensitive(".h");
}

Expected<std::string> findClang() {
  std::string Name = "clang-" + utostr(LLVM_VERSION_MAJOR);
  return findProgram(Name, Name);
}

/// The folder that is to Csmith's program as /usr/include/csmith is to
/// /usr/bin/csmith.
static std::string headersOf(StringRef Csmith) {
  SmallString<128> Path;
  std::ignore = sys::fs::real_path(Csmith, Path);
  return (sys::path::parent_path(sys::path::parent_path(Path)) +
          "/include/csmith")
      .str();
}

Expected<std::string> findCsmith() {
  Expected<std::string> Csmith = findProgram("csmith", "csmith");
  if (!Csmith)
    return Csmith;
  if (std::string Header = headersOf(*Csmith) + "/csmith.h";
      !sys::fs::exists(Header))
    return createStringError(Header +
                             " is missing; install the package libcsmith-dev");
  if (Error E = findClang().takeError())
    return E;
  return Csmith;
}

Expected<std::string> compileToIR(StringRef Path, ArrayRef<std::string> Flags,
                                  Limits Allowed) {
  Expected<std::string> Clang = findClang();
  if (!Clang)
    return Clang;
  std::vector<std::string> Command = {*Clang, "-x", languageOf(Path).str()};
  append_range(Command, Flags);
  // With no crash reports and no second process, the limits cover all of clang.
  append_values(Command, "-Qunused-arguments", "-fno-crash-diagnostics",
                "-fintegrated-cc1", "-fno-discard-value-names", "-fno-lto",
                "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o",
                "-");
  bool LikeAFlag = Path.starts_with('-') || Path.starts_with('@');
  Command.push_back((LikeAFlag ? "./" : "") + Path.str());
  return outputOf(Command, {.Allowed = Allowed});
}

Expected<std::vector<std::string>>
compilerArguments(ArrayRef<std::string> Flags) {
  Expected<std::string> Clang = findClang();
  if (!Clang)
    return Clang.takeError();
  std::vector<std::string> Command = {*Clang, "-###", "-x", "c"};
  append_range(Command, Flags);
  append_values(Command, "-Qunused-arguments", "-c", "/dev/null");
  Expected<RunResult> Ran = runProgram(Command);
  if (!Ran)
    return Ran.takeError();
  std::vector<std::string> Arguments;
  for (StringRef Line : split(Ran->End.Output, '\n')) {
    if (Line.contains("\"-cc1\"")) {
      BumpPtrAllocator Memory;
      StringSaver Saver(Memory);
      SmallVector<const char *> Words;
      cl::TokenizeGNUCommandLine(Line, Saver, Words);
      Arguments.assign(Words.begin(), Words.end());
    } else if (StringRef Problem = Line.split("error: ").second;
               !Problem.empty()) {
      return createStringError("clang refuses its flags: " + Problem);
    }
  }
  if (Arguments.empty())
    return createStringError("clang compiles nothing with those flags");
  return Arguments;
}

Expected<std::vector<std::string>> writeCsmith(const CsmithRequest &Request,
                                               const ScratchFolder &Folder) {
  Expected<std::string> Csmith = findCsmith();
  if (!Csmith)
    return Csmith.takeError();
  std::vector<std::string> Command = {*Csmith, "--seed", utostr(Request.Seed),
                                      "--concise"};
  append_range(Command, Request.Flags);
  if (!Request.Probabilities.empty()) {
    Command.emplace_back("--probability-configuration");
    if (Error E = Folder.write("probabilities", Request.Probabilities)
                      .moveInto(Command.emplace_back()))
      return E;
  }
  // Csmith leaves a file, platform.info, where it runs.
  Expected<std::string> Source = outputOf(Command, {.Folder = Folder.path()});
  if (!Source)
    return Source.takeError();
  Expected<std::string> File =
      Folder.write("csmith.c", *Source + Request.Epilogue.str());
  if (!File)
    return File.takeError();
  std::vector<std::string> Flags = {"-w", "-I" + headersOf(*Csmith)};
  append_range(Flags, Request.ClangFlags);
  Flags.push_back(*File);
  return Flags;
}

Expected<std::string> compileCsmith(const CsmithRequest &Request) {
  std::unique_ptr<ScratchFolder> Folder;
  if (Error E = ScratchFolder::create().moveInto(Folder))
    return E;
  std::vector<std::string> Words;
  if (Error E = writeCsmith(Request, *Folder).moveInto(Words))
    return E;
  return compileToIR(Words.back(), ArrayRef(Words).drop_back());
}

} // namespace ptrfuzz
