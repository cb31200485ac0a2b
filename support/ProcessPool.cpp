#include "support/ProcessPool.h"

using namespace llvm;

namespace ptrfuzz {

Supervisor::Supervisor(const PoolOptions &Options) : Options(Options) {
  const size_t Size =
      Options.Isolated ? 1 : divideCeil(Options.Tasks, Options.Workers);
  for (size_t First = 0; First < Options.Tasks; First += Size)
    Waiting.push_back({First, std::min(First + Size, Options.Tasks)});
}

Worker *Supervisor::workerOf(size_t Task) const {
  for (const Share &S : Running)
    if (S.Next == Task)
      return S.Child.get();
  return nullptr;
}

// A message comes in a list of one. An empty list says that a task is done.
Error Supervisor::poll() {
  for (; !Waiting.empty() && Running.size() < Options.Workers;
       Waiting.pop_front()) {
    Share &S = Waiting.front();
    auto Body = [&] {
      for (size_t Task = S.Next; Task < S.End; ++Task) {
        Work(Task);
        sendToParent(json::Array());
      }
    };
    if (Error E = Worker::fork(Body, Options.Allowed).moveInto(S.Child))
      return E;
    S.Child->Echo = Options.Echo;
    Running.push_back(std::move(S));
  }

  SmallVector<const Worker *> Watched;
  for (const Share &S : Running)
    Watched.push_back(S.Child.get());
  Worker::waitForAny(Watched);
  Running.remove_if([&](Share &S) {
    const std::optional<Ending> End = S.Child->poll([&](const json::Value &V) {
      if (V.getAsArray()->empty())
        ++S.Next;
      else
        receive(S.Next, V.getAsArray()->front());
    });
    if (End && S.Next < S.End && !OnExit(S.Next, *End))
      ++S.Next;
    if (End && S.Next < S.End)
      Waiting.push_front({S.Next, S.End});
    return End.has_value();
  });
  return Error::success();
}

Error Supervisor::run() {
  while (!done())
    if (Error E = poll())
      return E;
  return Error::success();
}

} // namespace ptrfuzz
