#include "fuzz/review/Review.h"
#include "cli/Command.h"
#include "triage/report/Text.h"
#include "llvm/Support/Process.h"

#include "cli/CompilerFlags.h"
#include "fuzz/corpus/Seeds.h"
#include <csignal>

using namespace llvm;

namespace ptrfuzz {

static volatile std::sig_atomic_t Interrupted = 0;

static bool showProgress(StringRef Line) {
  if (!Line.empty())
    errs() << report::oneLine(Line) << '\n';
  return !Interrupted;
}

namespace {

class ReviewCommand : public Command {
  ReviewOptions Options;
  CampaignOptions &Campaign = Options.Campaign;

public:
  ReviewCommand() { Campaign.Seed = sys::Process::GetRandomNumber(); }

private:
  std::vector<FlagGroup> flags() override {
    return {{"options",
             {Flag::text("opt", "NEW", Campaign.Chosen.Subjects.Opt,
                         "the opt with the patch"),
              Flag::text("baseline", "OLD", Campaign.Known.Baseline,
                         "the opt without it"),
              Flag::duration("time", Campaign.Seconds, "for the whole review"),
              jobsFlag(Campaign.Jobs),
              withoutDefault(Flag::number("seed", Campaign.Seed,
                                          "of all random choices [random]")),
              Flag::text("work", "DIR", Campaign.Work,
                         "the work folder that gets the findings")}},
            {"oracle and limits", Campaign.Chosen.oracleFlags()}};
  }

  bool takesCompilerFlags() const override { return true; }

  Expected<ExitStatus> run(ArrayRef<std::string> Tests) override {
    // With no test before it, `--` only ends the options.
    std::vector<std::string> AfterDashes;
    if (CompilerFlags && Tests.empty()) {
      AfterDashes.swap(*CompilerFlags);
      Tests = AfterDashes;
    }
    if (Campaign.Chosen.Subjects.Opt.empty() || Campaign.Known.Baseline.empty())
      return createStringError("review needs --opt NEW and --baseline OLD");
    if (!Campaign.Seconds)
      return createStringError("--time must not be 0, since a review shares "
                               "it out");
    if (Error E = findTarget().moveInto(Campaign.TargetPath))
      return E;
    Options.Tests = Tests;
    if (Error E = readCompilerFlags(CompilerFlags,
                                    listSeedFiles(Tests, consumeError, nullptr))
                      .moveInto(Options.Clang))
      return E;
    for (const int Signal : {SIGINT, SIGTERM})
      std::signal(Signal, [](int) { Interrupted = 1; });
    Expected<ReviewResult> Result = review(Options, showProgress);
    if (!Result)
      return Result.takeError();
    outs() << comment(*Result, Options);
    return statusOf(Result->outcome());
  }
};

} // namespace

std::unique_ptr<Command> createReviewCommand() {
  return std::make_unique<ReviewCommand>();
}

} // namespace ptrfuzz
