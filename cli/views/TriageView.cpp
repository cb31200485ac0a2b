#include "cli/views/TriageView.h"
#include "cli/Command.h"
#include "triage/identify/Severity.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace ptrfuzz {

Error adoptOptions(const WorkFolder &Work, KnownBugOptions &Given,
                   bool AsLatest) {
  Expected<WorkFolder::LastOptions> Last = Work.loadOptions();
  if (!Last)
    return Last.takeError();
  const KnownBugOptions &Earlier = AsLatest ? Last->Latest : Last->OfCampaign;
  if (Given.Baseline.empty())
    Given.Baseline = Earlier.Baseline;
  if (!Given.choosesLists()) {
    Given.WithoutShipped = Earlier.WithoutShipped;
    // A folder may have moved. Without a list, more is new and nothing is lost.
    for (const std::string &File : Earlier.Files)
      if (sys::fs::exists(File))
        Given.Files.push_back(File);
      else
        printWarning(File + ": this list of known bugs is gone");
  }
  if (Error E = KnownBugs::load(Given).takeError())
    return E;
  if (Error E = Work.create())
    return E;
  return Work.saveOptions({Last->OfCampaign, Given});
}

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
  const std::string Message = toString(std::move(E));
  if (is_contained(BadInputs, Message))
    return;
  BadInputs.push_back(Message);
  clearProgress();
  printError(createStringError(Message));
}

void TriageView::onLeftOut(StringRef What) { printWarning(What); }

void TriageView::onSkipped(StringRef Folder, StringRef Why) {
  ++Skipped;
  clearProgress();
  WithColor::warning(errs(), "ptrfuzz") << Folder << ": " << Why << '\n';
}

static void printBug(const Bug &B, const WorkFolder &Work) {
  WithColor(outs(), B.Known ? raw_ostream::YELLOW : raw_ostream::RED,
            /*Bold=*/true)
      << (B.Known ? "known: " : "bug: ");
  outs() << B.Example.Signature.text() << '\n';
  if (!B.Example.OldIn.empty())
    outs() << "  " << B.Known->Reason << '\n';
  if (B.isIdentified())
    outs() << "  " << B.Nearest->Title << '\n';
  else if (B.Nearest)
    outs() << formatv("  resembles, at a distance of {0:f2}: {1}\n",
                      B.Nearest->Distance, B.Nearest->Title);
  else
    outs() << "  resembles no known bug\n";
  outs() << formatv("  {0}; {1} in {2}; {3}\n", nameOf(severityOf(B)),
                    counted(B.Findings.size(), "finding"),
                    join(B.Subjects, ", "),
                    counted(B.Example.Instructions, "instruction"));
  if (B.Place && !B.Place->Releases.empty())
    outs() << "  releases: " << interleaved(B.Place->affected(), " ") << '\n';
  if (B.Native)
    outs() << (B.Native->Confirmed ? "  confirmed natively: "
                                   : "  not confirmed natively: ")
           << B.Native->Summary << '\n';
  outs() << "  " << WorkFolder::programPath(Work.bugPath(B)) << "\n\n";
}

void TriageView::printBugs(ArrayRef<Bug> Bugs, const WorkFolder &Work) {
  clearProgress();
  for (const Bug &B : Bugs)
    printBug(B, Work);
  outs() << counted(Bugs.size(), "bug") << ", "
         << count_if(Bugs, [](const Bug &B) { return B.Known.has_value(); })
         << " known";
  if (const uint64_t Count = Skipped + BadInputs.size())
    outs() << "; " << Count << " skipped";
  outs() << '\n';
}

} // namespace ptrfuzz
