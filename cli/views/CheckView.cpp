#include "cli/views/CheckView.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace ptrfuzz {

static constexpr size_t MaxReasons = 10;

void CheckView::showProgress(const Twine &Line) {
  const bool OnTerminal = sys::Process::StandardErrIsDisplayed();
  const auto Now = std::chrono::steady_clock::now();
  if (Now - Last < (OnTerminal ? 1s : 10s))
    return;
  clearProgress();
  errs() << Line << (OnTerminal ? "" : "\n");
  Shown = OnTerminal;
  if (!OnTerminal)
    Last = Now;
}

void CheckView::clearProgress() {
  if (std::exchange(Shown, false))
    errs() << "\r\x1b[K";
}

/// \p Detail without what sets one function apart from another.
static std::string reasonIn(std::string Detail) {
  static const std::pair<Regex, StringRef> Particulars[] = {
      {Regex("^[0-9]+ runs(, through [^;]*)?; "), ""},
      {Regex("^[0-9]+ runs, of which none"), "no run"},
      {Regex("^(no run [^;]*);.*"), "\\1"},
      {Regex("at the [a-z]+( %[^,]*)?, "), ""},
      {Regex("\\[0x[^)]*\\),? "), "memory "},
      {Regex("(0x[0-9a-f]+| [0-9]+)( |$)"), " N\\2"},
      {Regex("  "), " "}};
  for (const auto &[Pattern, Replacement] : Particulars)
    while (Pattern.match(Detail))
      Detail = Pattern.sub(Replacement, Detail);
  return Detail;
}

void CheckView::noteUndecided(StringRef Verdict, StringRef Detail,
                              StringRef Title) {
  Reason &Same = Reasons[Verdict.str() + ": " + reasonIn(Detail.str())];
  if (Same.Count++ == 0)
    Same.Example = Title;
}

void CheckView::printReasons(raw_ostream &OS) const {
  std::vector<std::pair<std::string, Reason>> Ranked(Reasons.begin(),
                                                     Reasons.end());
  if (Ranked.empty() || (Ranked.size() == 1 && Ranked[0].second.Count == 1))
    return;
  sort(Ranked, [](const auto &A, const auto &B) {
    return std::tie(B.second.Count, A.first) <
           std::tie(A.second.Count, B.first);
  });
  OS << "\nNot judged, by reason:\n";
  for (const auto &[Text, Same] : ArrayRef(Ranked).take_front(MaxReasons))
    OS << formatv("{0,6}  {1}\n        such as {2}\n", Same.Count, Text,
                  Same.Example);
  if (Ranked.size() > MaxReasons)
    OS << formatv("        and {0} rarer reasons\n",
                  Ranked.size() - MaxReasons);
}

} // namespace ptrfuzz
