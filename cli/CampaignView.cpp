#include "cli/CampaignView.h"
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

void CampaignView::onFinding(const Signature &Kind,
                             const std::string &Example) {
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

void CampaignView::onBug(const Signature &Kind, const std::string &Bug,
                         bool Known, const std::string &Example) {
  OnlyKnown.try_emplace(Kind, true).first->second &= Known;
  if (!AnnouncedBugs.insert(Bug).second)
    return;
  clearProgress();
  WithColor(outs(), Known ? raw_ostream::YELLOW : raw_ostream::RED,
            /*Bold=*/true)
      << (Known ? "known: " : "bug: ");
  outs() << Bug << ": " << Example << '\n';
  outs().flush();
}

bool CampaignView::isKnown(const Signature &Kind) const {
  auto Entry = OnlyKnown.find(Kind);
  return Entry != OnlyKnown.end() && Entry->second;
}

bool CampaignView::sawNewFinding() const {
  return !all_of(Announced,
                 [&](const Signature &Kind) { return isKnown(Kind); });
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
void CampaignView::printCause(const std::set<std::string> &Folders) const {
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
  std::vector<std::string> Words = {Invocation};
  append_range(Words, R->checkArguments(WorkFolder::programPath(Smallest)));
  outs() << "    " << shellCommand(Words) << '\n';
}

void CampaignView::printSummary(const Stats &Total) {
  clearProgress();
  outs() << formatv("\n{0} in {1:f1} s ({2:f0} a second), {3} in the corpus\n",
                    counted(Total.Programs, "program"), Total.Seconds,
                    rateOf(Total), Work.corpusSize());
  for (const auto &[Name, Counts] : Total.Verdicts)
    outs() << "  " << Name << ": " << describe(Counts) << '\n';
  if (Total.InBaseline)
    outs() << "Not reported: " << counted(Total.InBaseline, "failure")
           << " that the baseline has too\n";
  if (Total.Disagreements || Total.InternalErrors)
    outs() << "Bugs in ptrfuzz itself: "
           << counted(Total.Disagreements, "disagreement") << " and "
           << counted(Total.InternalErrors, "failure") << ", in "
           << Work.shelfPath(WorkFolder::Shelf::Internal) << '\n';
  if (Examples.empty()) {
    outs() << "No findings.\n";
    return;
  }

  std::map<Signature, uint64_t> Counts;
  for (const auto &[Kind, Count] : Total.Findings)
    Counts[{Kind.Subject, Kind.Cause}] += Count;
  outs() << "Findings by cause, each with a command that reproduces one:\n";
  for (const auto &[Cause, Folders] : Examples) {
    outs() << "  " << Cause.Subject << ": " << Cause.Cause << ": "
           << counted(Counts[Cause], "finding") << '\n';
    printCause(Folders);
  }
  uint64_t Known = 0;
  for (const auto &[Kind, Count] : Total.Findings)
    Known += isKnown(Kind) ? Count : 0;
  if (!Total.KnownBugs.empty())
    outs() << "Known bugs, which do not fail the run, account for "
           << counted(Known, "finding") << ":\n";
  for (const std::string &Bug : make_first_range(Total.KnownBugs))
    outs() << "  " << Bug << '\n';
  if (!Total.NewBugs.empty())
    outs() << "Bugs that are not known:\n";
  for (const std::string &Bug : make_first_range(Total.NewBugs))
    outs() << "  " << Bug << '\n';
}

} // namespace ptrfuzz
