#include "cli/Command.h"
#include "cli/CompilerFlags.h"
#include "fuzz/Harness.h"
#include "fuzz/corpus/Minimize.h"
#include "fuzz/corpus/Seeds.h"
#include "ir/ProgramFile.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace ptrfuzz {
namespace {

class CorpusCommand : public Command {
  Settings Chosen = fuzzingSettings();
  std::string Root = WorkFolder::DefaultPath;
  unsigned MaxFileMegabytes = DefaultMaxFileMegabytes;
  MinimizeOptions Options{.Jobs = hardware_concurrency().compute_thread_count(),
                          .OnLeftOut = printWarning};
  uint64_t Skipped = 0;

  std::vector<FlagGroup> flags() override {
    return {
        {"options",
         {Flag::text("work", "DIR", Root, "the work folder"),
          Flag::number("jobs", Options.Jobs, "worker processes", 1, 1024),
          Flag::toggle("keep-unjudged", Options.KeepUnjudged,
                       "spare imported programs that no campaign has judged"),
          maxFileSizeFlag(MaxFileMegabytes)}},
        {"SUBJECT (default: all for minimize; laa and gvn for C and C++)",
         Chosen.subjectFlags()}};
  }

  bool takesCompilerFlags() const override { return true; }

  void skip(Error E) {
    ++Skipped;
    printError(std::move(E));
  }

  Error importFrom(ArrayRef<std::string> Paths) {
    if (Paths.empty())
      return createStringError("corpus import needs a file or a folder");
    std::vector<WorkFolder> Others;
    std::vector<std::string> Places;
    for (const std::string &Path : Paths) {
      WorkFolder Other(Path);
      if (!Other.exists()) {
        Places.push_back(Path);
        continue;
      }
      if (Other.corpusSize())
        Places.push_back(Other.corpusPath());
      Others.push_back(std::move(Other));
    }
    auto Skip = [&](Error E) { skip(std::move(E)); };
    SeedRequest Request{.Files = listSeedFiles(Places, Skip, printWarning),
                        .MaxFileMegabytes = MaxFileMegabytes,
                        .Jobs = Options.Jobs,
                        .OnLeftOut = printWarning};
    if (Error E = readCompilerFlags(CompilerFlags, Request.Files)
                      .moveInto(Request.Clang))
      return E;
    SubjectOptions Wanted = Chosen.subjects();
    if (Error E = Request.Clang.applyTo(Wanted))
      return E;
    std::vector<std::unique_ptr<Subject>> Subjects;
    if (Error E = createFuzzingSubjects(Wanted).moveInto(Subjects))
      return E;
    Request.Subjects = Subjects;
    WorkFolder Work(Root);
    if (Error E = Work.create())
      return E;
    uint64_t Findings = 0;
    for (const WorkFolder &Other : Others) {
      Expected<uint64_t> Copied = Work.copyFindings(Other, Skip);
      if (!Copied)
        return Copied.takeError();
      Findings += *Copied;
    }
    Expected<SeedCounts> Counts = addSeeds(Work, Request, Skip);
    if (!Counts)
      return Counts.takeError();
    outs() << "Added " << counted(Counts->Added, "program") << " and "
           << counted(Findings, "finding") << " to " << Root << "; "
           << Counts->Known << " already there, " << Skipped << " skipped\n";
    return Error::success();
  }

  Error minimize(ArrayRef<std::string> Words) {
    if (!Words.empty() || CompilerFlags)
      return createStringError(
          "corpus minimize takes no paths; name the work folder with --work");
    Chosen.Subjects.All = Chosen.Subjects.empty();
    std::vector<std::unique_ptr<Subject>> Subjects;
    if (Error E = createFuzzingSubjects(Chosen.subjects()).moveInto(Subjects))
      return E;
    WorkFolder Work(Root);
    Expected<Minimized> Result = minimizeCorpus(
        Work, Chosen, Subjects, Options, [&](Error E) { skip(std::move(E)); });
    if (!Result)
      return Result.takeError();
    outs() << "Kept " << Result->Before - Result->Removed << " of "
           << counted(Result->Before, "program") << ", with "
           << counted(Result->Features, "feature") << '\n';
    return Error::success();
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Words) override {
    if (Words.empty() || (Words[0] != "import" && Words[0] != "minimize"))
      return createStringError(
          "corpus: expected 'import' or 'minimize'" +
          (Words.empty() ? "" : ", not '" + Words[0] + "'"));
    if (Error E = Words[0] == "import" ? importFrom(Words.drop_front())
                                       : minimize(Words.drop_front()))
      return E;
    return Skipped ? ExitStatus::BadInput : ExitStatus::Success;
  }
};

} // namespace

std::unique_ptr<Command> createCorpusCommand() {
  return std::make_unique<CorpusCommand>();
}

} // namespace ptrfuzz
