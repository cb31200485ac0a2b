#include "cli/views/CampaignView.h"
#include "cli/Command.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

#include <csignal>
#include <sys/ioctl.h>
#include <unistd.h>

using namespace llvm;

namespace ptrfuzz {

static volatile std::sig_atomic_t Interrupted = 0;

CampaignView::CampaignView(const WorkFolder &Work, std::string Invocation)
    : Work(Work), Invocation(std::move(Invocation)),
      OnTerminal(sys::Process::StandardErrIsDisplayed()) {
  for (int Signal : {SIGINT, SIGTERM})
    std::signal(Signal, [](int) { Interrupted = 1; });
}

void CampaignView::clearProgress() {
  if (std::exchange(ProgressShown, false))
    errs() << "\r\x1b[K";
}

static double rateOf(const Stats &S) {
  return S.Seconds > 0 ? S.Programs / S.Seconds : 0;
}

bool CampaignView::onProgress(const Stats &SoFar) {
  if (SoFar.Seconds - LastProgress < (OnTerminal ? 0.25 : 5))
    return !Interrupted;
  LastProgress = SoFar.Seconds;
  std::string Line =
      formatv("{0:f0} s: {1} ({2:f0}/s), corpus {3}, {4} of {5}", SoFar.Seconds,
              counted(SoFar.Programs, "program"), rateOf(SoFar),
              Work.corpusSize(), counted(SoFar.findingCount(), "finding"),
              counted(Examples.size(), "cause"));
  if (!OnTerminal) {
    errs() << Line << '\n';
    return !Interrupted;
  }
  // A line that wraps could not be rewritten.
  winsize Window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &Window) == 0 && Window.ws_col)
    Line = Line.substr(0, Window.ws_col - 1);
  errs() << '\r' << Line << "\x1b[K";
  ProgressShown = true;
  return !Interrupted;
}

void CampaignView::onFinding(const FindingKind &Kind,
                             const std::string &Example) {
  if (Example.empty())
    return;
  Examples[{Kind.Subject, Kind.Cause}].insert(Example);
  if (!Announced.insert(Kind).second)
    return;
  clearProgress();
  WithColor(outs(), raw_ostream::RED, /*Bold=*/true) << "finding: ";
  outs() << Kind.Subject << ": " << Kind.Cause;
  if (!Kind.Traits.empty())
    outs() << " (" << Kind.Traits << ")";
  outs() << ": " << Example << '\n';
  outs().flush();
}

static std::string causeOf(const FindingKind &Kind) {
  return Kind.Subject + ": " + Kind.Cause;
}

void CampaignView::onBug(const FindingKind &Kind, const std::string &Bug,
                         bool Known, const std::string &Example) {
  if (!Known) {
    NewBugs[Bug].insert(Example);
    Explained.insert(causeOf(Kind));
  }
  if (!AnnouncedBugs.insert(Bug).second)
    return;
  clearProgress();
  WithColor(outs(), Known ? raw_ostream::YELLOW : raw_ostream::RED,
            /*Bold=*/true)
      << (Known ? "known: " : "bug: ");
  outs() << Bug << ": " << Example << '\n';
  outs().flush();
}

void CampaignView::onNewFinding(const FindingKind &Kind,
                                const std::string &Example) {
  NewFindings[causeOf(Kind)].insert(Example);
}

void CampaignView::onInternalError(StringRef Problem,
                                   const std::string &Example) {
  if (!InternalExamples.insert(Example).second)
    return;
  clearProgress();
  printError(createStringError("BUG IN PTRFUZZ, please report it: " + Problem +
                               (Example.empty() ? "" : ": " + Example)));
}

/// Prints the command for the smallest example.
void CampaignView::printCommand(const std::set<std::string> &Folders,
                                bool WithPath) const {
  auto Size = [](const std::string &Folder) {
    uint64_t Bytes = 0;
    return sys::fs::file_size(WorkFolder::programPath(Folder), Bytes)
               ? UINT64_MAX
               : Bytes;
  };
  const std::string &Smallest = *std::ranges::min_element(Folders, {}, Size);
  Expected<Record> R = WorkFolder::load(Smallest);
  if (!R) {
    printError(R.takeError());
    return;
  }
  if (WithPath)
    outs() << "    reproducer: " << WorkFolder::programPath(Smallest) << '\n';
  std::vector<std::string> Words = {Invocation};
  append_range(Words, R->checkArguments(WorkFolder::programPath(Smallest)));
  outs() << "    " << shellCommand(Words) << '\n';
}

void CampaignView::printNew() const {
  for (const auto &[Bug, Folders] : NewBugs) {
    outs() << "  " << Bug << '\n';
    printCommand(Folders, /*WithPath=*/true);
  }
  for (const auto &[Cause, Folders] : NewFindings) {
    if (Explained.contains(Cause))
      continue;
    outs() << "  " << Cause << " (not reduced)\n";
    printCommand(Folders, /*WithPath=*/true);
  }
}

static void printTested(const Stats &Total, size_t CorpusSize) {
  outs() << formatv(
      "Tested {0} in {1:f1} s ({2:f0} a second), {3} in the corpus\n",
      counted(Total.Programs, "program"), Total.Seconds, rateOf(Total),
      CorpusSize);
  for (const auto &[Name, Counts] : Total.Verdicts) {
    const Evidence Seen(Counts);
    outs() << formatv("  {0}: acted on {1} of {2}", Name, Seen.Acted,
                      counted(Seen.Programs, "program"));
    if (Seen.Acted)
      outs() << formatv(", {0}% decided ({1})", 100 * Seen.Decided / Seen.Acted,
                        describe(Counts));
    if (Total.Compared.contains(Name))
      outs() << formatv("; differs from the reference on {0} of {1}",
                        Total.Differing.at(Name), Total.Compared.at(Name));
    outs() << '\n';
  }
  if (Total.Screened)
    outs() << "Besides, " << counted(Total.Screened, "program")
           << " went through a subject and needed no verdict\n";
  printDropped(outs(), Total.Dropped);
}

void CampaignView::printOld(const Stats &Total, StringRef Reference) const {
  if (Total.InBaseline)
    outs() << "Not reported: " << counted(Total.InBaseline, "failure")
           << " that " << Reference << " has too, on the same witness\n";
  if (!Total.KnownBugs.empty())
    outs() << "Known bugs, which do not fail the run:\n";
  for (const std::string &Bug : make_first_range(Total.KnownBugs))
    outs() << "  " << Bug << '\n';
}

Outcome CampaignView::printSummary(const Stats &Total,
                                   ArrayRef<std::string> Problems,
                                   StringRef Reference) {
  clearProgress();
  const bool AnyNew = !NewBugs.empty() || !NewFindings.empty();
  const Outcome Result = outcomeOf(AnyNew, !Problems.empty());
  outs() << '\n';
  if (AnyNew) {
    WithColor(outs(), raw_ostream::RED, /*Bold=*/true) << "FAILED. ";
    outs() << "These failures are new:\n";
    printNew();
  } else if (Result == Outcome::Passed) {
    WithColor(outs(), raw_ostream::GREEN, /*Bold=*/true) << "PASSED. ";
    outs() << "Each subject was tested, and nothing is new.\n";
  }
  if (!Problems.empty()) {
    WithColor(outs(), raw_ostream::YELLOW, /*Bold=*/true) << "NO EVIDENCE. ";
    outs() << (AnyNew ? "Besides, the test is not whole:\n"
                      : "Nothing new was found, but the test is not whole:\n");
  }
  for (const std::string &Problem : Problems)
    outs() << "  " << Problem << '\n';

  printTested(Total, Work.corpusSize());
  printOld(Total, Reference);
  if (Total.Disagreements || Total.InternalErrors)
    outs() << "Bugs in ptrfuzz itself: "
           << counted(Total.Disagreements, "disagreement") << " and "
           << counted(Total.InternalErrors, "failure") << ", in "
           << Work.shelfPath(WorkFolder::Shelf::Internal) << '\n';
  if (Examples.empty()) {
    outs() << "No findings.\n";
    return Result;
  }

  std::map<FindingKind, uint64_t> Counts;
  for (const auto &[Kind, Count] : Total.Findings)
    Counts[{Kind.Subject, Kind.Cause}] += Count;
  outs() << "Findings by cause, each with a command that reproduces one:\n";
  for (const auto &[Cause, Folders] : Examples) {
    outs() << "  " << causeOf(Cause) << ": "
           << counted(Counts[Cause], "finding") << '\n';
    printCommand(Folders, /*WithPath=*/false);
  }
  return Result;
}

} // namespace ptrfuzz
