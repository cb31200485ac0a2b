#include "cli/CampaignView.h"
#include "cli/Command.h"
#include "fuzz/Mutator.h"
#include "fuzz/Seeds.h"
#include "native/Compilers.h"
#include "store/ProgramFile.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace ptrfuzz {

/// Keeps the help from showing a default that the flag's own text explains.
static Flag withoutDefault(Flag F) {
  F.Get = nullptr;
  return F;
}

namespace {

class FuzzCommand : public Command {
  static constexpr unsigned NotGiven = UINT_MAX;

  CampaignOptions Options = {.Seconds = NotGiven,
                             .Seed = sys::Process::GetRandomNumber()};
  std::vector<std::string> Seeds;
  unsigned MaxFileMegabytes = DefaultMaxFileMegabytes;
  bool BadSeeds = false;

  std::vector<FlagGroup> flags() override {
    return {
        {"options",
         {withoutDefault(
              Flag::duration("time", Options.Seconds,
                             "when to stop; 0 is never [60s without --runs]")),
          withoutDefault(Flag::number("runs", Options.Programs,
                                      "stop after N programs", 1)),
          Flag::number("jobs", Options.Jobs, "worker processes", 1, 512),
          withoutDefault(Flag::number("seed", Options.Seed,
                                      "of all random choices [random]")),
          Flag::text("work", "DIR", Options.Work,
                     "the work folder to fill or resume"),
          Flag::list("seeds", "PATH", Seeds,
                     "add the functions in a file or folder to the corpus"),
          Flag::toggle("csmith", Options.Csmith,
                       "cut fresh programs from Csmith's; with --shape, half"),
          allFlag(Options.Chosen.Subjects.All), shapeFlag(Options.Shapes),
          Options.Chosen.baselineFlag(), maxFileSizeFlag(MaxFileMegabytes)}},
        {"known bugs", Options.Known.flags()},
        {SubjectTitle, Options.Chosen.subjectFlags()},
        {"oracle and limits", Options.Chosen.oracleFlags()}};
  }

  Error prepare(const WorkFolder &Work,
                ArrayRef<std::unique_ptr<Subject>> Subjects) {
    if (Error E = findTarget().moveInto(Options.TargetPath))
      return E;
    if (Options.Csmith)
      if (Error E = findCsmith().takeError())
        return E;
    if (Error E = Work.create())
      return E;
    Expected<SeedCounts> Added = addSeeds(Work,
                                          {.Paths = Seeds,
                                           .MaxFileMegabytes = MaxFileMegabytes,
                                           .Subjects = Subjects,
                                           .Again = true},
                                          [&](Error E) {
                                            BadSeeds = true;
                                            printError(std::move(E));
                                          });
    if (Added && Added->Added + Added->Known == 0 && !Seeds.empty())
      return createStringError("--seeds gave no program");
    return Added.takeError();
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Words) override {
    if (!Words.empty())
      return createStringError("unexpected argument '" + Words[0] +
                               "'; give programs with --seeds");
    if (Options.Seconds == NotGiven)
      Options.Seconds = Options.Programs ? 0 : 60;
    std::vector<std::unique_ptr<Subject>> Subjects;
    if (Error E =
            createFuzzingSubjects(Options.Chosen.subjects()).moveInto(Subjects))
      return E;
    if (Error E = Baseline::create(Options.Chosen).takeError())
      return E;
    // The baseline tells what is old, and more exactly than a signature.
    Options.Known.WithoutShipped |= !Options.Chosen.Baseline.empty();
    if (Error E = KnownBugs::load(Options.Known).takeError())
      return E;
    WorkFolder Work(Options.Work);
    if (Error E = prepare(Work, Subjects))
      return E;

    CampaignView View(Work, Invocation);
    auto Names = map_to_vector(Subjects, [](auto &S) { return S->name(); });
    outs() << "Fuzzing "
           << (Names.size() > 3 ? counted(Names.size(), "subject")
                                : join(Names, " and "))
           << " with " << counted(Options.Jobs, "job") << " and seed "
           << Options.Seed << ", from " << counted(Work.corpusSize(), "program")
           << " in " << Work.corpusPath() << '\n';
    outs().flush();
    Stats Total;
    Error Failure = runCampaign(Options, Subjects, View, Total);
    View.printSummary(Total);
    bool Failed = static_cast<bool>(Failure);
    if (Failed)
      printError(std::move(Failure));
    if (View.sawNewFinding())
      return ExitStatus::Found;
    return Failed || BadSeeds ? ExitStatus::BadInput : ExitStatus::Success;
  }
};

} // namespace

std::unique_ptr<Command> createFuzzCommand() {
  return std::make_unique<FuzzCommand>();
}

} // namespace ptrfuzz
