#include "engine/References.h"

using namespace llvm;

namespace ptrfuzz {

Expected<References>
References::create(const ReferenceOptions &Options,
                   ArrayRef<std::unique_ptr<Subject>> Subjects, bool All) {
  References Result(Options);
  const bool Needed = !Options.Baseline.empty() && !All;
  for (const std::unique_ptr<Subject> &S : Subjects) {
    if (Result.Any && !Needed)
      break;
    if (Error E = Result.of(*S).moveInto(Result.Any))
      return E;
    if (!Result.Any && Needed)
      return createStringError("--baseline: '" + Options.Baseline +
                               "' refuses to run " + S->name() +
                               ": it lacks a pass or a plugin");
  }
  return Result;
}

Expected<Reference *> References::of(const Subject &S) {
  auto [Entry, New] = Made.try_emplace(&S);
  if (New)
    if (Error E =
            Reference::create(S.options(), Options).moveInto(Entry->second)) {
      Made.erase(Entry);
      return E;
    }
  if (!Any)
    Any = Entry->second.get();
  return Entry->second.get();
}

Error checkTools(ArrayRef<std::unique_ptr<Subject>> Subjects,
                 References &Others) {
  for (const std::unique_ptr<Subject> &S : Subjects)
    if (Error E = S->checkTool())
      return E;
  return Others.checkTool();
}

} // namespace ptrfuzz
