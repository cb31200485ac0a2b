#include "native/Chores.h"

using namespace llvm;

namespace ptrfuzz {

Error Chores::run() const {
  for (size_t Next = 0; Next < Count;) {
    auto Body = [&] {
      for (size_t I = Next; I < Count; ++I)
        sendToParent(json::Object{{"result", Do(I)}});
    };
    std::unique_ptr<Worker> Child;
    if (Error E = Worker::fork(Body, Allowed).moveInto(Child))
      return E;
    Ending End = Child->finish([&](const json::Object &Message) {
      if (const json::Value *Result = Message.get("result"))
        OnResult(Next++, *Result);
    });
    if (Next < Count)
      OnDeath(Next++, End);
  }
  return Error::success();
}

} // namespace ptrfuzz
