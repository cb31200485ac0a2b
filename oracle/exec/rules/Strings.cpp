// The functions of <string.h>, but for memcmp.
//
// Passes turn one into another, and take each string for valid up to its end.
// So the original reads all that C lets a function read, and a pass's output
// only what decides the result.

#include "oracle/exec/Machine.h"

using namespace llvm;

namespace ptrfuzz::exec {

static Scalar past(Scalar Pointer, uint64_t Bytes) {
  Pointer.Bits += Bytes;
  return Pointer;
}

std::string Machine::readString(const Scalar &Pointer, uint64_t Most,
                                char End) {
  std::string Text;
  Type *Char = Type::getInt8Ty(where()->getContext());
  while (Text.size() < Most) {
    const Scalar At = past(Pointer, Text.size());
    const ObjectId Id = access(At, 1, Align(1), /*Write=*/false);
    if (Id == NoObject || !charge(1))
      break;
    settle(Id, At.address(), 1, Char);
    const Scalar Letter = peek(Id, At.address(), Char, 8);
    const auto Read = static_cast<char>(Letter.Bits.getZExtValue());
    if (!require(Letter, "a character") || Read == End)
      break;
    Text += Read;
  }
  return Text;
}

void Machine::compareStrings(uint64_t Most) {
  const Scalar &A = Arguments[0][0];
  const Scalar &B = Arguments[1][0];
  int Order = 0;
  if (Options.Part != Role::After) {
    const std::string Left = readString(A, Most);
    Order = StringRef(Left).compare(readString(B, Most));
  }
  for (uint64_t I = 0; Options.Part == Role::After && I < Most; ++I) {
    const std::string Left = readString(past(A, I), 1);
    Order = StringRef(Left).compare(readString(past(B, I), 1));
    if (Order || Left.empty())
      break;
  }
  out()[0] = {APInt(widthOf(where()->getType(), DL), Order, /*isSigned=*/true)};
  if (Order && !isOnlyTested(cast<CallBase>(*where()), /*Ordered=*/true))
    out()[0].Marks = ChosenMark;
}

void Machine::copyString(const Scalar &To, const Scalar &From, uint64_t Length,
                         uint64_t Zeros) {
  if (To.address() - From.address() < Length + (Zeros != 0) ||
      From.address() - To.address() < Length + Zeros)
    return undefined("its source and destination overlap");
  if (Length)
    copy(To, From, Length);
  if (Zeros)
    fill(past(To, Length), {APInt(8, 0)}, Zeros);
}

void Machine::stringFunction() {
  const StringRef Name = Callee->getName();
  const Scalar First = Arguments.front()[0];
  const Scalar Second = Arguments[Arguments.size() > 1][0];
  const uint64_t Last = Arguments.back()[0].Bits.getLimitedValue();
  const uint64_t Most =
      Name.starts_with("mem") || Name.starts_with("strn") ? Last : UINT64_MAX;
  const unsigned Width = widthOf(where()->getType(), DL);
  const auto Sought = static_cast<char>(*Second.Bits.getRawData());
  Scalar &Result = out()[0] = First;
  auto PointTo = [&](size_t Index) {
    Result = Index == std::string::npos ? fromInteger({APInt(Width, 0)})
                                        : past(First, Index);
  };

  if (Name.ends_with("cmp"))
    return compareStrings(Most);
  if (Name == "memchr") {
    if (Options.Part != Role::After && Most)
      access(First, Most, Align(1), /*Write=*/false);
    const size_t Before = readString(First, Most, Sought).size();
    return PointTo(Before < Most ? Before : std::string::npos);
  }
  if (Name.starts_with("mem")) {
    if (Name == "mempcpy")
      PointTo(Most);
    if (!Most)
      return;
    return Name == "memset"    ? fill(First, Second, Most)
           : Name == "memmove" ? copy(First, Second, Most)
                               : copyString(First, Second, Most, 0);
  }
  if (Name.ends_with("cpy") || Name.ends_with("cat")) {
    const uint64_t Start = Name.ends_with("cat") ? readString(First).size() : 0;
    const uint64_t Length = readString(Second, Most).size();
    if (Name == "stpcpy")
      PointTo(Length);
    return copyString(past(First, Start), Second, Length,
                      Name == "strncpy" ? Most - Length : 1);
  }

  const std::string Text = readString(First, Most);
  if (Name.ends_with("len")) {
    Result = {APInt(Width, Text.size())};
  } else if (Name == "strdup") {
    Result = allocate({.Size = Text.size() + 1, .What = Object::Kind::Heap},
                      Align(16), where()->getType());
    copyString(Result, First, Text.size(), 1);
  } else if (Name.ends_with("chr")) {
    PointTo(Sought == 0        ? Text.size()
            : Name == "strchr" ? Text.find(Sought)
                               : Text.rfind(Sought));
  } else if (const std::string Other = readString(Second); Name == "strstr") {
    PointTo(Text.find(Other));
  } else if (Name == "strpbrk") {
    PointTo(Text.find_first_of(Other));
  } else {
    Result = {
        APInt(Width, std::min(Text.size(), Name == "strspn"
                                               ? Text.find_first_not_of(Other)
                                               : Text.find_first_of(Other)))};
  }
}

} // namespace ptrfuzz::exec
