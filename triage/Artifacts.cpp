#include "triage/Artifacts.h"
#include "ir/ProgramFile.h"
#include "ir/ProgramFolder.h"
#include "support/Compilers.h"
#include "support/ProcessPool.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptrfuzz {

static Expected<std::vector<Reproducer>>
judgeFile(const std::string &Path, const Settings &Chosen, StringRef Baseline,
          ArrayRef<std::unique_ptr<Subject>> Subjects) {
  if (isSourceFile(Path))
    return createStringError(Path + ": triage reads IR, not C or C++; give it "
                                    "to `fuzz --seeds`");
  Expected<std::string> Bytes = readFile(Path);
  if (!Bytes)
    return Bytes.takeError();
  LLVMContext Context;
  std::unique_ptr<Module> M;
  if (Error E = parseProgram(*Bytes, Path, Context).moveInto(M))
    return E;
  const std::vector<const Function *> Marked = entriesWithClaims(*M);
  // As in `check`, a file's own markers are judged unless a subject is named.
  std::vector<std::unique_ptr<Subject>> Markers;
  if (Chosen.Subjects.arguments().empty() && !Chosen.Subjects.All &&
      !Marked.empty()) {
    Markers.push_back(cantFail(createLoneSubject({})));
    Subjects = Markers;
  }

  std::vector<Reproducer> Found;
  Engine TheEngine(Chosen);
  TheEngine.Chosen.SolverRation = 0;
  TheEngine.Isolated = true;
  bool Acted = false;
  for (const std::unique_ptr<Subject> &Under : Subjects)
    for (const Function *F :
         Markers.empty() ? entriesFor(*M, Under->options()) : Marked) {
      const Program P = Markers.empty() ? programFor(*F, Under->options())
                                        : Program::inContext(*F);
      TheEngine.adapt(*P.Owner, Under.get());
      const Evaluation E = TheEngine.evaluate(P.entry(), *Under);
      if (!E.Breakdown.empty())
        return createFileError(Path, createStringError(E.Breakdown));
      Acted |= E.TheAnswer->What != Answer::Kind::Nothing &&
               E.TheAnswer->What != Answer::Kind::Unreadable;
      for (const Failure &Seen : E.failures()) {
        Record R = recordFor(*Under, Chosen, functionName(P.entry()));
        R.Baseline = Baseline;
        R.setFailure(Seen);
        Found.push_back({std::move(R), printProgram(*P.Owner)});
      }
    }
  if (!Acted)
    return createStringError(
        Path + ": no subject makes a claim or a change that can be judged; "
               "name the one that failed on it");
  return Found;
}

Expected<FindingsByFile> addArtifacts(WorkFolder &Work,
                                      ArrayRef<std::string> Paths,
                                      const Settings &Chosen,
                                      const TriageOptions &Options,
                                      TriageListener &Listener) {
  std::vector<std::string> Files;
  for (const std::string &Path : Paths)
    append_range(Files,
                 listProgramFiles(
                     Path, [&](Error E) { Listener.onBadInput(std::move(E)); },
                     [&](StringRef What) { Listener.onLeftOut(What); },
                     /*WithSources=*/false));

  FindingsByFile Saved;
  size_t Done = 0;
  std::string Fatal;
  // The subjects' flags must not reach the other findings, so workers set them.
  auto MakeSubjects = [&] { return createFuzzingSubjects(Chosen.subjects()); };
  const TaskResult<bool> Usable = runInWorker<bool>(
      [&]() -> Expected<bool> {
        if (Error E =
                Files.empty() ? Error::success() : MakeSubjects().takeError())
          return E;
        return true;
      },
      {.Seconds = 0});
  if (!Usable.Value)
    return createStringError(Usable.Problem);

  auto Do = [&](size_t I) -> Expected<std::vector<Reproducer>> {
    auto Subjects = MakeSubjects();
    if (!Subjects)
      return Subjects.takeError();
    return judgeFile(Files[I], Chosen, Options.Known.Baseline, *Subjects);
  };
  auto OnResult = [&](size_t I, TaskResult<std::vector<Reproducer>> &Found) {
    Listener.onProgress("judging", ++Done, Files.size());
    if (!Found.Value)
      return Listener.onBadInput(createStringError(
          (Found.Death ? Files[I] + ": judging it " : "") + Found.Problem));
    std::vector<std::string> &Ids = Saved[Files[I]];
    for (const auto &[What, Text] : *Found.Value)
      if (Expected<std::string> Folder =
              Work.keep(WorkFolder::Shelf::Findings, What, Text))
        Ids.push_back(sys::path::filename(*Folder).str());
      else
        Fatal = toString(Folder.takeError());
  };
  if (Error E = forEachTask<std::vector<Reproducer>>(
          {Files.size(), Options.Jobs, /*Isolated=*/true, {.Seconds = 0}}, Do,
          OnResult))
    return E;
  if (!Fatal.empty())
    return createStringError(Fatal);
  return Saved;
}

} // namespace ptrfuzz
