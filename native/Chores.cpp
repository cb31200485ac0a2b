#include "native/Chores.h"

#include <deque>
#include <list>

using namespace llvm;

namespace ptrfuzz {
namespace {
/// The jobs [Next, End), and the child that does them.
struct Share {
  size_t Next;
  size_t End;
  std::unique_ptr<Worker> Child;
};
} // namespace

Error Chores::run() const {
  std::deque<Share> Waiting;
  size_t Size = Apart ? 1 : divideCeil(Count, Children);
  for (size_t First = 0; First < Count; First += Size)
    Waiting.push_back({First, std::min(First + Size, Count)});

  std::list<Share> Running;
  while (!Waiting.empty() || !Running.empty()) {
    for (; !Waiting.empty() && Running.size() < Children; Waiting.pop_front()) {
      Share &S = Running.emplace_back(std::move(Waiting.front()));
      auto Body = [&] {
        for (size_t I = S.Next; I < S.End; ++I)
          sendToParent(json::Object{{"result", Do(I)}});
      };
      if (Error E = Worker::fork(Body, Allowed).moveInto(S.Child))
        return E;
    }
    SmallVector<const Worker *> Watched;
    for (const Share &S : Running)
      Watched.push_back(S.Child.get());
    Worker::waitForAny(Watched);
    Running.remove_if([&](Share &S) {
      std::optional<Ending> End =
          S.Child->poll([&](const json::Object &Message) {
            if (const json::Value *Result = Message.get("result"))
              OnResult(S.Next++, *Result);
          });
      if (End && S.Next < S.End)
        OnDeath(S.Next++, *End);
      if (End && S.Next < S.End)
        Waiting.push_front({S.Next, S.End});
      return End.has_value();
    });
  }
  return Error::success();
}

} // namespace ptrfuzz
