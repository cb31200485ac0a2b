#include "bench/support/Processes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fstream>
#include <unistd.h>

using namespace llvm;

namespace ptrfuzz {

std::optional<ProcessInfo> inspectProcess(pid_t Pid) {
  std::ifstream File("/proc/" + itostr(Pid) + "/stat");
  std::string Line;
  std::getline(File, Line);
  SmallVector<StringRef> Fields;
  SplitString(StringRef(Line).rsplit(')').second, Fields);
  if (Fields.size() < 22)
    return std::nullopt;
  // By its number in proc_pid_stat(5).
  auto Field = [&](unsigned Number) {
    double Value = 0;
    to_float(Fields[Number - 3], Value);
    return Value;
  };
  return ProcessInfo{Pid, static_cast<pid_t>(Field(4)), Fields[0] == "Z",
                     (Field(14) + Field(15) + Field(16) + Field(17)) /
                         static_cast<double>(sysconf(_SC_CLK_TCK)),
                     Field(24) * getpagesize() / (1 << 20)};
}

std::vector<ProcessInfo> processTree(pid_t Root) {
  std::vector<ProcessInfo> All;
  std::error_code EC;
  for (sys::fs::directory_iterator I("/proc", EC), End; !EC && I != End;
       I.increment(EC))
    if (pid_t Pid = 0; to_integer(sys::path::filename(I->path()), Pid))
      if (std::optional<ProcessInfo> Info = inspectProcess(Pid))
        All.push_back(*Info);
  std::vector<ProcessInfo> Tree;
  copy_if(All, std::back_inserter(Tree),
          [&](const ProcessInfo &P) { return P.Pid == Root; });
  for (size_t I = 0; I < Tree.size(); ++I)
    for (const ProcessInfo &P : All)
      if (P.Parent == Tree[I].Pid)
        Tree.push_back(P);
  return Tree;
}

} // namespace ptrfuzz
