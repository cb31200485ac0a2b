#include "ir/claims/ValueClaims.h"
#include "ir/Names.h"

using namespace llvm;

namespace ptrfuzz {

StringRef ValueClaim::cause() const {
  switch (Kind) {
  case Marker::Holds:
    return cause::FalseFact;
  case Marker::Dereferenceable:
    return cause::NotDereferenceable;
  case Marker::Size:
    return cause::SizeWrong;
  case Marker::Based:
    return cause::ObjectMissed;
  default:
    return cause::CaptureMissed;
  }
}

std::string ValueClaim::text() const {
  return textOf(*Call).empty() ? quote(*Call) : textOf(*Call).str();
}

FactText::FactText(StringRef Text) {
  std::tie(Question, Answer) = Text.split(": ");
  if (!Answer.empty() && Question.contains(" of "))
    std::tie(Kind, About) = Question.split(" of ");
}

} // namespace ptrfuzz
