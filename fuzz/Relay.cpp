#include "fuzz/Relay.h"
#include "store/ProgramFile.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ptrfuzz {

static bool isStream(const std::string &Path) {
  sys::fs::file_status Status;
  return Path == "-" ||
         (!sys::fs::status(Path, Status) && sys::fs::is_other(Status));
}

Error Relay::holdStreams(ArrayRef<std::string> Paths) {
  for (const std::string &Path : Paths)
    if (isStream(Path) && !Streams.contains(Path))
      if (Error E = readFile(Path, MaxFileMegabytes).moveInto(Streams[Path]))
        return E;
  return Error::success();
}

Expected<std::unique_ptr<Module>> Relay::loadIR(const std::string &Path,
                                                LLVMContext &Context) const {
  if (auto Stream = Streams.find(Path); Stream != Streams.end())
    return parseProgram(Stream->second, Path, Context);
  Expected<std::string> Bytes = readFile(Path, MaxFileMegabytes);
  return Bytes ? parseProgram(*Bytes, Path, Context) : Bytes.takeError();
}

void Relay::sendResult(json::Object Result) {
  sendToParent(json::Object{{"result", std::move(Result)}});
}

void Relay::sendError(const Twine &Problem) {
  sendToParent(json::Object{{"error", json::fixUTF8(Problem.str())}});
}

Error Relay::runWorkers(raw_ostream &Log) {
  auto Body = [&] {
    work();
    sendToParent(json::Object{{"done", true}});
  };
  for (bool Done = false; !Done;) {
    Doing = Phase::Preparing;
    beforeWorker();
    std::unique_ptr<Worker> Child;
    if (Error E = Worker::fork(Body, limits()).moveInto(Child))
      return E;
    Child->Echo = &Log;
    const Ending End = Child->finish([&](const json::Object &Message) {
      Doing = phaseIn(Message).value_or(Phase::Preparing);
      Done = Message.get("done");
      if (const json::Object *Result = Message.getObject("result"))
        onResult(*Result);
      else if (std::optional<StringRef> Problem = Message.getString("error"))
        onError(*Problem);
      else
        onProgress(Message);
      Child->Allowed = limits();
    });
    if (!Done)
      recover(End);
  }
  return Error::success();
}

} // namespace ptrfuzz
