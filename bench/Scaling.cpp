// How `ptrfuzz check` grows with each dimension of its input.

#include "bench/Bench.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace ptrfuzz {

/// A function of \p Count copies of \p Piece, which turns %x{0} into %x{1}.
static std::string chain(StringRef Name, StringRef Pointer, const char *Piece,
                         unsigned Count) {
  std::string Text =
      formatv("define i32 @{0}({1} %p, ptr %q, i32 %x0) {{\n", Name, Pointer);
  for (unsigned I = 0; I < Count; ++I)
    Text += formatv(Piece, I, I + 1);
  return Text + formatv("ret i32 %x{0}\n", Count).str() + "}\n";
}

static constexpr const char *Forwarding = R"(
  %a{0} = getelementptr inbounds i32, ptr %p, i64 {0}
  store i32 %x{0}, ptr %a{0}
  %v{0} = load i32, ptr %a{0}
  %x{1} = add i32 %v{0}, {0}
)";

static std::string straightLine(unsigned Size) {
  return chain("f", "ptr", Forwarding, Size / 4);
}

static std::string blocks(unsigned Size) {
  return chain("f", "ptr", R"(
  store i32 %x{0}, ptr %p
  %c{0} = icmp ult i32 %x{0}, {0}
  br i1 %c{0}, label %then{0}, label %join{0}
then{0}:
  store i32 {0}, ptr %p
  br label %join{0}
join{0}:
  %v{0} = load i32, ptr %p
  %x{1} = add i32 %v{0}, 3
)",
               Size / 2);
}

static std::string promises(unsigned Size) {
  return chain("f", "ptr noalias", R"(
  store i32 %x{0}, ptr %p
  store i32 {0}, ptr %q
  %v{0} = load i32, ptr %p
  %x{1} = add i32 %v{0}, 3
)",
               Size / 3);
}

static std::string functions(unsigned Size) {
  std::string Text;
  for (unsigned I = 0; I < Size; ++I)
    Text += chain("f" + std::to_string(I), "ptr", Forwarding, 4);
  return Text;
}

static std::string countedLoop(unsigned Size) {
  return formatv(R"(define i32 @f(ptr %p) {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %a
  %v = load i32, ptr %a
  %next = add i32 %v, 1
  %done = icmp eq i32 %next, {0}
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %v
)",
                 Size)
             .str() +
         "}\n";
}

namespace {
struct Dimension {
  StringRef Name;
  unsigned Usual;
  std::string (*Make)(unsigned Size);
  /// Whether the size counts files, each of size 1.
  bool Files = false;
};
} // namespace

static constexpr std::array Dimensions = {
    Dimension{"Instructions in a straight line", 100, straightLine},
    Dimension{"Blocks", 20, blocks},
    Dimension{"Accesses with `noalias`", 30, promises},
    Dimension{"Functions in a file", 10, functions},
    Dimension{"Files in a folder", 10, functions, true},
    Dimension{"Trip count", 100, countedLoop},
};

/// The table's cell for one run, which takes place in \p Folder.
static Expected<std::string> measure(const Dimension &D, unsigned Size,
                                     const std::string &Folder) {
  if (std::error_code EC = sys::fs::create_directory(Folder))
    return createFileError(Folder, EC);
  for (unsigned I = 0; I < (D.Files ? Size : 1); ++I)
    if (Error E = writeToOutput(formatv("{0}/{1}.ll", Folder, I).str(),
                                [&](raw_ostream &OS) {
                                  OS << D.Make(D.Files ? 1 : Size);
                                  return Error::success();
                                }))
      return E;

  std::string Self = sys::fs::getMainExecutable(nullptr, nullptr);
  std::string Tool = (sys::path::parent_path(Self) + "/ptrfuzz").str();
  std::string Log = Folder + ".log";
  std::optional<sys::ProcessStatistics> Used;
  if (sys::ExecuteAndWait(Tool, {Tool, "check", "--passes", "gvn", Folder},
                          std::nullopt, {"", Log, ""}, 0, 0, nullptr, nullptr,
                          &Used) ||
      !Used)
    return createStringError("ptrfuzz check failed on: " + D.Name);
  ErrorOr<std::unique_ptr<MemoryBuffer>> Reply = MemoryBuffer::getFile(Log);
  if (!Reply)
    return createFileError(Log, Reply.getError());
  return formatv(
             "{0} ms, {1} MiB, `{2}`", Used->TotalTime.count() / 1000,
             Used->PeakMemory / 1024,
             (*Reply)->getBuffer().split(": gvn: ").second.take_until(isSpace))
      .str();
}

Error benchScaling(const BenchOptions &) {
  SmallString<64> Root;
  if (std::error_code EC = sys::fs::createUniqueDirectory("ptrfuzz", Root))
    return errorCodeToError(EC);
  scope_exit Cleanup([&] { std::ignore = sys::fs::remove_directories(Root); });

  outs() << "Scaling of `check --passes gvn`:\n\n"
            "| Dimension | Usual size | At that size | Ten times | A hundred "
            "times |\n|---|--:|---|---|---|\n";
  for (auto [Index, D] : enumerate(Dimensions)) {
    outs() << formatv("| {0} | {1} |", D.Name, D.Usual);
    for (unsigned Factor : {1, 10, 100}) {
      Expected<std::string> Cell = measure(
          D, D.Usual * Factor, formatv("{0}/{1}-{2}", Root, Index, Factor));
      if (!Cell)
        return Cell.takeError();
      outs() << ' ' << *Cell << " |";
    }
    outs() << '\n';
    outs().flush();
  }
  outs() << '\n';
  return Error::success();
}

} // namespace ptrfuzz
