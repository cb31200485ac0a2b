#include "support/Stack.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/Signals.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr size_t FramesKept = 3;

void printStackOnCrash() {
  // The symbolizer takes a second to load libLLVM.
  setenv("LLVM_DISABLE_SYMBOLIZATION", "1", /*replace=*/1);
  sys::PrintStackTraceOnErrorSignal("");
}

/// "void llvm::f<int>(int) const + 12" becomes "llvm::f".
static std::string bareName(StringRef Frame) {
  // A source line or an offset follows the name.
  Frame = Frame.split(" + ").first.split(" /").first.split(" ./").first;
  std::string Name;
  unsigned Depth = 0;
  for (; !Frame.empty(); Frame = Frame.drop_front()) {
    Frame.consume_front("(anonymous namespace)::");
    const char C = Frame.empty() ? '(' : Frame.front();
    if (C == '(' && Depth == 0)
      break;
    if (C == '<')
      ++Depth;
    else if (C == '>' && Depth)
      --Depth;
    else if (C == ' ' && Depth == 0)
      Name.clear();
    else if (Depth == 0)
      Name += C;
  }
  return Name;
}

std::vector<std::string> topFrames(StringRef Output) {
  // "#3 0x7f00 name (file+0x10)", or "3  file 0x7f00 name + 16".
  static const Regex Frame("^ *(#[0-9]+|[0-9]+ +[^ ]+) +0x[0-9a-f]+ (.+)$");
  static const Regex Reporter(
      "^(llvm::sys::|llvm::report|llvm::llvm_unreachable|_|pthread_kill$|"
      "g?s?(raise|signal)$|abort$|ptrfuzz::|main$|optMain$|llvm::"
      "runPassPipeline|llvm::.*(PassManager|PassAdaptor|PassModel)::)");
  std::vector<std::string> Names;
  for (StringRef Line : split(Output, '\n')) {
    SmallVector<StringRef> Parts;
    if (Names.size() == FramesKept || !Frame.match(Line, &Parts))
      continue;
    // A function that calls itself counts once.
    if (std::string Name = json::fixUTF8(bareName(Parts[2]));
        !Name.empty() && !Reporter.match(Name) && !is_contained(Names, Name))
      Names.push_back(std::move(Name));
  }
  return Names;
}

std::string reasonIn(StringRef Output) {
  for (StringRef Line : split(Output, '\n'))
    if (Line.contains("LLVM ERROR") || Line.contains("Assertion") ||
        Line.contains("UNREACHABLE"))
      return ": " + json::fixUTF8(Line);
  return "";
}

} // namespace ptrfuzz
