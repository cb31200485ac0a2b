#include "fuzz/target/Conclusion.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

Expected<std::unique_ptr<Conclusion>>
Conclusion::create(ArrayRef<std::unique_ptr<Subject>> Subjects, int Inherited) {
  std::unique_ptr<Conclusion> Result(new Conclusion(Subjects));
  Result->First = Inherited < 0;
  if (!Result->First)
    Result->Shared = std::make_unique<Journal>(Inherited);
  else if (Error E = Journal::create().moveInto(Result->Shared))
    return E;
  return Result;
}

void Conclusion::hear(const json::Object &Message) {
  Answers.hear(Message);
  if (std::optional<StringRef> What = Message.getString("dropped"))
    errs() << "ptrfuzz: dropped from programs, since an opt lacks it: " << *What
           << '\n';
}

Error Conclusion::draw() {
  Answers.finish(Counted);
  if (!First)
    return Shared->append(toJSON(Counted));
  Shared->read([&](const json::Object &Note) {
    json::Path::Root Root;
    if (Stats Theirs; fromJSON(json::Object(Note), Theirs, Root))
      Counted.add(Theirs);
  });
  const std::vector<std::string> Lines = describe(Counted.gaps());
  if (Lines.empty())
    return Error::success();
  return createStringError("no evidence: " + join(Lines, "\n  "));
}

} // namespace ptrfuzz
