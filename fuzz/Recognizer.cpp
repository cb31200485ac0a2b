#include "fuzz/Recognizer.h"
#include "triage/Examine.h"

using namespace llvm;

namespace ptrfuzz {

/// About a tenth of the time then goes to reductions after the first.
static constexpr uint64_t Price = 2500;

bool Recognizer::affords(const Signature &Kind) {
  unsigned &Count = Looks[Kind];
  // A loud signature waits for larger savings, and so leaves some to others.
  if (Count && Earned < Price * std::min(Count, 4U))
    return false;
  Earned -= Count++ ? Price : 0;
  return true;
}

Recognizer::Outcome Recognizer::look(const Record &R,
                                     const std::string &Program) const {
  Outcome Result{expectedToOptional(examine(R, Program))};
  if (!Result.Reduced || Result.Reduced->Bugs.empty())
    return {.New = {R.Kind.Subject + ": " + R.Kind.Cause}};
  for (const Reduced &Bug : Result.Reduced->Bugs)
    (List.find(Bug) ? Result.Known : Result.New).push_back(Bug.Kind.text());
  return Result;
}

} // namespace ptrfuzz
