#include "cli/TriageView.h"
#include "cli/Command.h"
#include "triage/Severity.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace ptrfuzz {

void TriageView::clearProgress() {
  if (std::exchange(ProgressShown, false))
    errs() << "\r\x1b[K";
}

void TriageView::onProgress(StringRef Step, size_t Done, size_t Total) {
  const bool OnTerminal = sys::Process::StandardErrIsDisplayed();
  const auto Now = std::chrono::steady_clock::now();
  if (!OnTerminal && Done < Total && Now - LastProgress < 5s)
    return;
  LastProgress = Now;
  clearProgress();
  errs() << Step << ": " << Done << " of " << Total << (OnTerminal ? "" : "\n");
  ProgressShown = OnTerminal;
}

void TriageView::onBadInput(Error E) {
  ++BadInputs;
  clearProgress();
  printError(std::move(E));
}

void TriageView::onSkipped(StringRef Folder, StringRef Why) {
  ++Skipped;
  clearProgress();
  WithColor::warning(errs(), "ptrfuzz") << Folder << ": " << Why << '\n';
}

static void printBug(const Bug &B, const WorkFolder &Work) {
  WithColor(outs(), B.Known ? raw_ostream::YELLOW : raw_ostream::RED,
            /*Bold=*/true)
      << (B.Known ? "known: " : "bug: ");
  outs() << B.Example.Kind.text() << '\n';
  if (B.Known)
    outs() << "  "
           << (B.Known->Title.empty() ? B.Known->Reason : B.Known->Title)
           << '\n';
  outs() << formatv("  {0}; {1} in {2}; {3}\n", nameOf(severityOf(B)),
                    counted(B.Findings.size(), "finding"),
                    join(B.Subjects, ", "),
                    counted(B.Example.Instructions, "instruction"));
  if (B.Place)
    outs() << "  releases: " << interleaved(B.Place->affected(), " ") << '\n';
  if (B.Native)
    outs() << (B.Native->Confirmed ? "  confirmed natively: "
                                   : "  not confirmed natively: ")
           << B.Native->Summary << '\n';
  outs() << "  " << WorkFolder::programPath(Work.bugPath(B.Example.Kind))
         << "\n\n";
}

void TriageView::printBugs(ArrayRef<Bug> Bugs, const WorkFolder &Work) {
  clearProgress();
  for (const Bug &B : Bugs)
    printBug(B, Work);
  outs() << counted(Bugs.size(), "bug") << ", "
         << count_if(Bugs, [](const Bug &B) { return B.Known.has_value(); })
         << " known";
  if (Skipped + BadInputs)
    outs() << "; " << Skipped + BadInputs << " skipped";
  outs() << '\n';
}

} // namespace ptrfuzz
