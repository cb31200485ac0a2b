#include "native/Attempt.h"
#include "native/Chores.h"

using namespace llvm;

namespace ptrfuzz {

Expected<Attempt> attempt(function_ref<json::Value()> Job, Limits Allowed) {
  Attempt Made;
  auto Do = [&](size_t) { return Job(); };
  auto OnResult = [&](size_t, const json::Value &V) { Made.Result = V; };
  auto OnDeath = [&](size_t, const Ending &End) { Made.End = End; };
  if (Error E = Chores{1, Allowed, Do, OnResult, OnDeath}.run())
    return E;
  return Made;
}

} // namespace ptrfuzz
