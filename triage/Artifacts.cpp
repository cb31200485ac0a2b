#include "triage/Artifacts.h"
#include "native/Chores.h"
#include "native/Compilers.h"
#include "store/ProgramFile.h"
#include "store/ProgramFolder.h"
#include "triage/reduce/Probe.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptrfuzz {

/// A list of records, each with the key `program` too.
static Expected<json::Value>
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
  // As in `check`, a file's own markers are judged unless a subject is named.
  std::vector<std::unique_ptr<Subject>> Markers;
  if (Chosen.Subjects.arguments().empty() && !Chosen.Subjects.All &&
      any_of(*M, hasClaims)) {
    Markers.push_back(cantFail(createLoneSubject({})));
    Subjects = Markers;
  }

  json::Array Found;
  Oracle Judge;
  bool Acted = false;
  for (const std::unique_ptr<Subject> &Under : Subjects) {
    Settings Own = Chosen;
    Own.Subjects = Under->options();
    Expected<reduce::Probe> P =
        reduce::Probe::create(Own, Judge, /*Apart=*/true);
    if (!P)
      return P.takeError();
    for (const Function *F : definedFunctions(*M)) {
      reduce::Specimen S = reduce::Specimen::of(*F, {});
      P->adapt(*S.Owner);
      for (const reduce::Failure &Seen :
           P->failuresOf(S, reduce::Effort::Full)) {
        Record R = recordFor(*Under, Chosen, functionName(*S.Program));
        R.Baseline = Baseline;
        Seen.writeTo(R);
        json::Object Entry = toJSON(R);
        Entry["program"] = printProgram(*S.Owner);
        Found.push_back(std::move(Entry));
      }
    }
    if (Error E = P->checkTools())
      return createFileError(Path, std::move(E));
    Acted |= P->Acted;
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
  // The subjects' flags must not reach the other findings, so children set
  // them.
  auto Do = [&](size_t I) -> json::Value {
    auto Subjects = createFuzzingSubjects(Chosen.subjects());
    if (!Subjects)
      return json::Object{
          {"usage", json::fixUTF8(toString(Subjects.takeError()))}};
    Expected<json::Value> Result =
        judgeFile(Files[I], Chosen, Options.Known.Baseline, *Subjects);
    return Result ? std::move(*Result)
                  : json::fixUTF8(toString(Result.takeError()));
  };
  auto OnResult = [&](size_t I, const json::Value &V) {
    Listener.onProgress("judging", ++Done, Files.size());
    if (const json::Object *Usage = V.getAsObject()) {
      Fatal = Usage->getString("usage").value_or("");
      return;
    }
    if (std::optional<StringRef> Problem = V.getAsString())
      return Listener.onBadInput(createStringError(*Problem));
    std::vector<std::string> &Ids = Saved[Files[I]];
    for (const json::Value &Entry : *V.getAsArray()) {
      Record R;
      json::Path::Root Root;
      fromJSON(Entry, R, Root);
      Expected<std::string> Folder =
          Work.keep(WorkFolder::Shelf::Findings, R,
                    Entry.getAsObject()->getString("program").value_or(""));
      if (Folder)
        Ids.push_back(sys::path::filename(*Folder).str());
      else
        Fatal = toString(Folder.takeError());
    }
  };
  auto OnDeath = [&](size_t I, const Ending &End) {
    Listener.onBadInput(createFileError(
        Files[I], createStringError("judging it " + End.Summary)));
  };
  if (Error E = Chores{Files.size(),
                       {.Seconds = 0},
                       Do,
                       OnResult,
                       OnDeath,
                       Options.Jobs,
                       /*Apart=*/true}
                    .run())
    return E;
  if (!Fatal.empty())
    return createStringError(Fatal);
  return Saved;
}

} // namespace ptrfuzz
