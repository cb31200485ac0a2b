#include "subject/opt/PrintedLines.h"
#include "ir/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace ptrfuzz {

Lines normalize(StringRef Text) {
  Regex Address("0x[0-9a-f]{12}([):])");
  Lines Result;
  for (StringRef Raw : split(Text.rtrim('\n'), '\n')) {
    std::string Line = Raw.split("; preds = ").first.str();
    std::ranges::replace_if(
        Line, [](char C) { return C != '\t' && !isPrint(C); }, '?');
    Line = Address.sub(HostAddress.str() + "\\1", Line);
    SmallVector<StringRef> Words;
    SplitString(Line, Words);
    Result.push_back(join(Words, " "));
  }
  return Result;
}

static std::string textOf(const Instruction &I) {
  return normalize(StringRef(quote(I)).drop_front().drop_back()).front();
}

bool spells(StringRef Text, const Instruction &I) {
  std::string Own = textOf(I);
  return Text.consume_front(Own) && (Text.empty() || Text.starts_with(", !"));
}

} // namespace ptrfuzz
