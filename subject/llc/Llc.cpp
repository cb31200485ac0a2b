#include "subject/llc/Llc.h"
#include "subject/opt/OptTool.h"
#include "subject/opt/Release.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptrfuzz {

using namespace replay;

static Expected<std::string> llcBeside(StringRef Opt) {
  Expected<std::string> Found = findProgram(Opt, "llvm");
  if (!Found)
    return Found;
  SmallString<128> Path;
  if (std::error_code EC = sys::fs::real_path(*Found, Path))
    return createFileError(*Found, EC);
  sys::path::remove_filename(Path);
  sys::path::append(Path, "llc");
  if (!sys::fs::can_execute(Path))
    return createStringError("--llc: there is no " + Path + " beside '" + Opt +
                             "'");
  return std::string(Path);
}

Expected<Llc> Llc::find(const SubjectOptions &Options) {
  Llc Tool;
  const std::string &Name = Options.BackEnds[0];
  Triple Wanted(Triple::normalize(Name));
  Tool.Target = platformFor(Wanted);
  if (!Tool.Target ||
      (Wanted.getOS() != Triple::UnknownOS && !Wanted.isOSLinux()) ||
      Wanted.getSubArch() != Tool.Target->triple().getSubArch() ||
      Wanted.isX32() || Wanted.isABIN32())
    return createStringError("--llc: code for '" + Name +
                             "' cannot be run; choose from " +
                             join(map_range(platforms(),
                                            [](const Platform &P) {
                                              return P.Name.split('-').first;
                                            }),
                                  ", "));
  if (Error E = Tool.Target->checkTools())
    return createStringError("--llc: " + toString(std::move(E)));

  Tool.Release = LLVM_VERSION_MAJOR;
  if (!Options.Opt.empty()) {
    Expected<OptTool> Opt = OptTool::find({.Opt = Options.Opt});
    if (!Opt)
      return Opt.takeError();
    Tool.Release = Opt->Release;
    if (Error E = llcBeside(Options.Opt).moveInto(Tool.Path))
      return E;
  }
  for (StringRef Flag : Options.LLVMFlags)
    Tool.Flags.push_back("-" + Flag.ltrim('-').str());

  if (Error E = Tool.check())
    return E;
  return Tool;
}

Error Llc::check() const {
  std::unique_ptr<ScratchFolder> Folder;
  if (Error E = ScratchFolder::create().moveInto(Folder))
    return E;
  if (Error E = compile("-", "empty").outputIn(*Folder).takeError())
    return createStringError("--llc: " + toString(std::move(E)));
  return Error::success();
}

Dropped Llc::adapt(Module &M) const {
  Target->adopt(M);
  return bringDown(M, Release);
}

Step Llc::compile(StringRef Source, StringRef Stem) const {
  Step S = Target->compile(Source, Stem, "-O2");
  if (!Path.empty()) {
    S.Words[0] = Path;
    S.Package.clear();
  }
  append_range(S.Words, Flags);
  return S;
}

} // namespace ptrfuzz
