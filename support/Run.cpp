// The program writes to files in memory, so its output may be binary, and the
// kernel enforces its size. The worker's pipe only tells when it has ended.

#include "support/Run.h"
#include "support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace llvm;

namespace ptrfuzz {

static Expected<std::string> contentsOf(int File) {
  SmallString<0> Bytes;
  lseek(File, 0, SEEK_SET);
  if (Error E = sys::fs::readNativeFileToEOF(File, Bytes, 1 << 20))
    return E;
  return std::string(Bytes);
}

Expected<RunResult> runProgram(ArrayRef<std::string> Command,
                               const RunSettings &Settings) {
  int Out = memfd_create("stdout", MFD_CLOEXEC);
  int Err = memfd_create("stderr", MFD_CLOEXEC);
  scope_exit Close([&] {
    close(Out);
    close(Err);
  });
  if (Out < 0 || Err < 0)
    return createFileError(Command[0], errnoAsErrorCode());

  uint64_t MaxBytes = static_cast<uint64_t>(Settings.OutputMegabytes) << 20;
  auto Execute = [&] {
    // One byte more, to tell a full file from one that was cut short.
    rlimit Size{MaxBytes + 1, MaxBytes + 1};
    setrlimit(RLIMIT_FSIZE, &Size);
    std::signal(SIGXFSZ, SIG_DFL);
    // This copy keeps the worker's pipe open.
    std::ignore = dup(STDERR_FILENO);
    dup2(Out, STDOUT_FILENO);
    dup2(Err, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    if (Settings.Folder.empty() || chdir(Settings.Folder.c_str()) == 0)
      execute(Command);
    errs() << Settings.Folder << ": " << errnoAsErrorCode().message() << '\n';
    _exit(127);
  };
  std::unique_ptr<Worker> Child;
  if (Error E = Worker::fork(Execute, Settings.Allowed).moveInto(Child))
    return E;

  RunResult Result{Child->finish()};
  if (Error E = contentsOf(Out).moveInto(Result.StandardOutput))
    return E;
  if (Error E = contentsOf(Err).moveInto(Result.End.Output))
    return E;
  if (std::max(Result.StandardOutput.size(), Result.End.Output.size()) >
      MaxBytes) {
    Result.End.How = Ending::Kind::OutOfMemory;
    Result.End.Summary =
        formatv("wrote more than {0} MiB", Settings.OutputMegabytes);
  }
  return Result;
}

Expected<std::string> outputOf(ArrayRef<std::string> Command,
                               const RunSettings &Settings) {
  Expected<RunResult> Result = runProgram(Command, Settings);
  if (!Result)
    return Result.takeError();
  if (Result->succeeded())
    return std::move(Result->StandardOutput);
  StringRef Printed = StringRef(Result->End.Output).take_front(4000).rtrim();
  return createStringError(sys::path::filename(Command[0]) + " " +
                           Result->End.Summary +
                           (Printed.empty() ? "" : ":\n") + Printed);
}

Expected<std::string> findProgram(StringRef Name, StringRef Package) {
  ErrorOr<std::string> Found = sys::findProgramByName(Name);
  if (!Found)
    return createStringError(Name + " is not in PATH; install the package " +
                             Package);
  SmallString<128> Path(*Found);
  if (std::error_code EC = sys::fs::make_absolute(Path))
    return createFileError(*Found, EC);
  return std::string(Path);
}

Expected<std::unique_ptr<ScratchFolder>> ScratchFolder::create() {
  SmallString<128> Path;
  std::error_code EC = sys::fs::createUniqueDirectory("ptrfuzz", Path);
  if (!EC)
    EC = sys::fs::make_absolute(Path);
  if (EC)
    return createStringError("cannot make a temporary folder: " + EC.message());
  return std::unique_ptr<ScratchFolder>(new ScratchFolder(Path));
}

ScratchFolder::~ScratchFolder() {
  std::ignore = sys::fs::remove_directories(Path);
}

Expected<std::string> ScratchFolder::write(StringRef Name,
                                           StringRef Bytes) const {
  std::string File = Path + "/" + Name.str();
  if (Error E = replaceFile(File, Bytes))
    return E;
  return File;
}

} // namespace ptrfuzz
