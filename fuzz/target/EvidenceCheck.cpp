#include "fuzz/target/EvidenceCheck.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

Expected<std::unique_ptr<EvidenceCheck>>
EvidenceCheck::create(ArrayRef<std::unique_ptr<Subject>> Subjects,
                      int Inherited) {
  std::unique_ptr<EvidenceCheck> Result(new EvidenceCheck(Subjects));
  Result->First = Inherited < 0;
  if (!Result->First)
    Result->Shared = std::make_unique<Journal>(Inherited);
  else if (Error E = Journal::create().moveInto(Result->Shared))
    return E;
  return Result;
}

void EvidenceCheck::hear(const Event &Message) {
  Answers.hear(Message);
  if (const auto *Gone = std::get_if<ConstructDropped>(&Message))
    errs() << "ptrfuzz: dropped from programs, since an opt lacks it: "
           << Gone->Name << '\n';
}

Error EvidenceCheck::draw() {
  Answers.finish(Counted);
  if (!First)
    return Shared->append(toJSON(Counted));
  Shared->read(
      [&](const json::Value &Note) { Counted.add(decode<Stats>(Note)); });
  const std::vector<std::string> Lines = describe(Counted.gaps());
  if (Lines.empty())
    return Error::success();
  return createStringError("no evidence: " + join(Lines, "\n  "));
}

} // namespace ptrfuzz
