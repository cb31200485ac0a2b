#include "triage/report/Text.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Mustache.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace ptrfuzz::report {

std::string printable(StringRef Text) {
  std::string Result;
  for (const UTF8 *At = Text.bytes_begin(); At != Text.bytes_end();) {
    const UTF8 *Next = At;
    UTF32 Code = 0;
    if (convertUTF8Sequence(&Next, Text.bytes_end(), &Code, strictConversion) ==
            conversionOK &&
        (Code == '\n' || Code == '\t' || sys::unicode::isPrintable(Code))) {
      Result.append(At, Next);
      At = Next;
    } else {
      Result += "\\" + toHex(ArrayRef(At++, 1));
    }
  }
  return Result;
}

std::string oneLine(StringRef Text) {
  std::string Result = printable(Text);
  std::ranges::replace(Result, '\n', ' ');
  return Result;
}

std::string markup(StringRef Text) {
  std::string Result;
  raw_string_ostream OS(Result);
  printHTMLEscaped(printable(Text), OS);
  return Result;
}

std::string markdown(StringRef Text) {
  std::string Result;
  for (char C : oneLine(Text)) {
    if (StringRef("\\`*_[]<>|&#@~$").contains(C))
      Result += '\\';
    Result += C;
  }
  return Result;
}

static std::string fenceFor(StringRef Text, size_t AtLeast) {
  std::string Fence(AtLeast, '`');
  while (Text.contains(Fence))
    Fence += '`';
  return Fence;
}

std::string codeSpan(StringRef Text) {
  std::string Fence = fenceFor(Text, 1);
  std::string Pad = Fence.size() > 1 ? " " : "";
  return Fence + Pad + oneLine(Text) + Pad + Fence;
}

std::string codeBlock(StringRef Language, StringRef Text) {
  return formatv("{0}{1}\n{2}\n{0}\n", fenceFor(Text, 3), Language,
                 printable(Text.trim('\n')));
}

bool isLink(StringRef Text) {
  return Regex("^https?://[-A-Za-z0-9._~:/?#=%+]+$").match(Text);
}

std::string linkLabel(StringRef Link) {
  SmallVector<StringRef> Parts;
  if (Regex("^https://github.com/llvm/llvm-project/(issues|pull)/([0-9]+)$")
          .match(Link, &Parts))
    return "#" + Parts[2].str();
  return oneLine(Link);
}

std::string linksTo(ArrayRef<std::string> Links) {
  auto Cite = [](StringRef Link) {
    return isLink(Link)
               ? "[" + markdown(linkLabel(Link)) + "](" + Link.str() + ")"
               : markdown(Link);
  };
  return join(map_to_vector(Links, Cite), ", ");
}

std::string codeSpans(ArrayRef<std::string> Words) {
  return join(map_to_vector(Words, codeSpan), ", ");
}

std::string prose(StringRef Text) {
  if (Text.count('`') % 2 || Text.contains("``"))
    return markdown(Text);
  SmallVector<StringRef> Parts;
  Text.split(Parts, '`');
  std::string Result;
  for (auto [Index, Part] : enumerate(Parts))
    Result += Index % 2 ? codeSpan(Part) : markdown(Part);
  return Result;
}

std::string wordNotIn(StringRef Text, StringRef Stem) {
  std::string Word = Stem.str();
  for (unsigned Number = 1; Text.contains(Word); ++Number)
    Word = Stem.str() + utostr(Number);
  return Word;
}

std::string grouped(uint64_t N) { return formatv("{0:N}", N); }

std::string duration(double Seconds) {
  auto [Amount, Unit] = Seconds < 120    ? std::pair(Seconds, " s")
                        : Seconds < 7200 ? std::pair(Seconds / 60, " min")
                                         : std::pair(Seconds / 3600, " h");
  std::string Number = formatv("{0:f1}", Amount);
  return StringRef(Number).rsplit(".0").first.str() + Unit;
}

std::string render(StringRef Template, const json::Value &Data) {
  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  mustache::MustacheContext Context(Allocator, Saver);
  std::string Result;
  raw_string_ostream OS(Result);
  mustache::Template(Template, Context).render(Data, OS);
  return Result;
}

} // namespace ptrfuzz::report
