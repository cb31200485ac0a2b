#include "triage/Triage.h"
#include "native/Chores.h"
#include "store/ProgramFile.h"
#include "triage/Confirm.h"
#include "triage/Examine.h"
#include "triage/Place.h"
#include "triage/Severity.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptrfuzz {

/// For one finding, or one bug.
static constexpr Limits Patience = {.Seconds = 600, .Megabytes = 8192};
/// The programs of one bug that are tried natively.
static constexpr size_t MaxNativeTries = 4;

namespace {
struct Case {
  std::string Folder;
  Record What;
  std::string Program;
  std::optional<Examination> Result;
  /// One that was made with another reference. It stands in if no new one can
  /// be made, as when the finding's `opt` is gone.
  std::optional<Examination> Outdated;

  StringRef id() const { return sys::path::filename(Folder); }
};

/// A bug, and all its reduced programs, the smallest first.
struct Group {
  Bug Entry;
  std::vector<const Reduced *> Members;
};

class Triage {
public:
  Triage(const WorkFolder &Work, const TriageOptions &Options,
         TriageListener &Listener)
      : Work(Work), Options(Options), Listener(Listener) {}

  void loadCases();
  Error examineAll(Care How);
  Expected<std::vector<Group>> group(const KnownBugs &Known);
  Error confirmAll(MutableArrayRef<Group> Groups);

private:
  const WorkFolder &Work;
  const TriageOptions &Options;
  TriageListener &Listener;
  std::vector<Case> Cases;
};
} // namespace

void Triage::loadCases() {
  for (const std::string &Folder : Work.listFindings()) {
    Case C{Folder};
    Error E = WorkFolder::load(Folder).moveInto(C.What);
    if (!E)
      E = readFile(WorkFolder::programPath(Folder)).moveInto(C.Program);
    if (E) {
      Listener.onBadInput(std::move(E));
      continue;
    }
    // What is damaged here can be made again, and so can what has failed.
    consumeError(Work.loadExamination(C.id()).moveInto(C.Result));
    if (C.Result && C.Result->Bugs.empty())
      C.Result.reset();
    const std::optional<Settings> Chosen =
        expectedToOptional(C.What.settings());
    if (C.Result && Chosen &&
        C.Result->Reference !=
            Options.Known.referenceFor(C.What).nameFor(Chosen->Subjects))
      std::swap(C.Result, C.Outdated);
    Cases.push_back(std::move(C));
  }
}

Error Triage::examineAll(Care How) {
  std::vector<Case *> Open;
  for (Case &C : Cases)
    if (!C.Result)
      Open.push_back(&C);
  size_t Done = Cases.size() - Open.size();
  Error Failure = Error::success();
  auto Do = [&](size_t I) -> json::Value {
    Expected<Examination> Result =
        examine(Open[I]->What, Open[I]->Program, How,
                Options.Known.referenceFor(Open[I]->What));
    if (!Result)
      return json::fixUTF8(toString(Result.takeError()));
    return toJSON(*Result);
  };
  auto OnResult = [&](size_t I, const json::Value &V) {
    Case &C = *Open[I];
    json::Path::Root Root;
    const bool Made = fromJSON(V, C.Result.emplace(), Root);
    const StringRef Problem =
        Made ? StringRef(C.Result->Problem) : V.getAsString().value_or("");
    if (!C.Result->Bugs.empty()) {
      if (!Failure)
        Failure = Work.saveExamination(C.id(), *C.Result);
    } else if (C.Outdated && !Made) {
      Listener.onSkipped(C.Folder,
                         "it is not shown to be old: " + Problem.str());
      C.Result = std::move(C.Outdated);
      for (Reduced &Bug : C.Result->Bugs)
        Bug.OldIn.clear();
    } else {
      Listener.onBadInput(
          createFileError(C.Folder, createStringError(Problem)));
    }
    Listener.onProgress("reducing", ++Done, Cases.size());
  };
  auto OnDeath = [&](size_t I, const Ending &End) {
    if (How != Care::Apart)
      return;
    // It is a bug all the same. The next run tries again.
    Case &C = *Open[I];
    Listener.onSkipped(C.Folder, "its reduction " + End.Summary);
    const BugSignature Kind = {
        C.What.Kind.Subject, C.What.Kind.Cause, {"not-reduced"}};
    C.Result = {{{Kind, C.What, json::fixUTF8(C.Program)}}};
  };
  Error E = Chores{Open.size(),  Patience,      Do, OnResult, OnDeath,
                   Options.Jobs, /*Apart=*/true}
                .run();
  return joinErrors(std::move(E), std::move(Failure));
}

Expected<std::vector<Group>> Triage::group(const KnownBugs &Known) {
  std::map<std::string, Group> Groups;
  for (const Case &C : Cases)
    for (const Reduced &R :
         C.Result ? ArrayRef(C.Result->Bugs) : ArrayRef<Reduced>()) {
      Group &G = Groups[R.id()];
      G.Members.push_back(&R);
      G.Entry.Findings.push_back(C.id().str());
      if (!is_contained(G.Entry.Subjects, C.What.Kind.Subject))
        G.Entry.Subjects.push_back(C.What.Kind.Subject);
    }
  // A damaged bug is made again.
  const std::vector<Bug> Earlier = Work.loadBugs(consumeError);

  // With another reference, a finding may have become another bug.
  auto IsGrouped = [&](StringRef Id) {
    return any_of(Cases, [&](const Case &C) {
      return C.id() == Id && C.Result && !C.Result->Bugs.empty();
    });
  };
  for (const Bug &Old : Earlier)
    if (!Groups.contains(Old.Example.id()) && !Old.Findings.empty() &&
        all_of(Old.Findings, IsGrouped))
      Work.removeBug(Old);

  std::vector<Group> Result;
  for (Group &G : make_second_range(Groups)) {
    // A member that is not known must not hide behind a smaller one that is.
    std::ranges::sort(G.Members, {}, [&](const Reduced *R) {
      return std::tuple(Known.excuses(*R), R->Instructions, R->Program.size(),
                        StringRef(R->Program));
    });
    G.Entry.Example = *G.Members[0];
    Known.classify(G.Entry);
    for (const Bug &Old : Earlier)
      if (Old.Example.id() == G.Entry.Example.id() &&
          Old.Example.Program == G.Entry.Example.Program &&
          (Old.Findings == G.Entry.Findings ||
           (Old.Native && Old.Native->Confirmed))) {
        G.Entry.Native = Old.Native;
        G.Entry.Place = Old.Place;
      }
    if (Error E = Work.saveBug(G.Entry))
      return E;
    Result.push_back(std::move(G));
  }
  return Result;
}

/// A program in which a pass went wrong stands in, if the smallest shows
/// nothing.
static Confirmation confirmAny(ArrayRef<const Reduced *> Members) {
  std::vector<Sighting> Tries = {{Members[0]->What, Members[0]->Program}};
  auto Add = [&](const Sighting &S) {
    if (Tries.size() < MaxNativeTries &&
        none_of(Tries,
                [&](const Sighting &Old) { return Old.Program == S.Program; }))
      Tries.push_back(S);
  };
  for (const Reduced *R : Members)
    if (R->AsFound)
      Add(*R->AsFound);
  for (const Reduced *R : Members)
    Add({R->What, R->Program});

  std::optional<Confirmation> First;
  for (const Sighting &S : Tries) {
    Expected<Confirmation> C = confirm(S.What, S.Program);
    if (C && C->Confirmed)
      return std::move(*C);
    Confirmation Outcome =
        C ? std::move(*C) : Confirmation{.Summary = toString(C.takeError())};
    if (!First)
      First = std::move(Outcome);
  }
  return *First;
}

Error Triage::confirmAll(MutableArrayRef<Group> Groups) {
  // Whether the job is to place the bug, or to confirm it.
  std::vector<std::pair<Group *, bool>> Open;
  for (Group &G : Groups) {
    if (!G.Entry.Native)
      Open.emplace_back(&G, false);
    if (!G.Entry.Place)
      Open.emplace_back(&G, true);
  }
  const InstalledReleases Releases =
      Open.empty() ? InstalledReleases() : InstalledReleases::find();
  size_t Done = 0;
  Error Failure = Error::success();
  auto Do = [&](size_t I) -> json::Value {
    Bug B = Open[I].first->Entry;
    if (Open[I].second)
      B.Place = Releases.place(B.Example);
    else
      B.Native = confirmAny(Open[I].first->Members);
    return toJSON(B);
  };
  auto OnResult = [&](size_t I, const json::Value &V) {
    Bug &B = Open[I].first->Entry;
    Bug Later;
    json::Path::Root Root;
    fromJSON(V, Later, Root);
    if (Open[I].second)
      B.Place = Later.Place;
    else
      B.Native = Later.Native;
    if (!Failure)
      Failure = Work.saveBug(B);
    Listener.onProgress("confirming", ++Done, Open.size());
  };
  auto OnDeath = [&](size_t I, const Ending &End) {
    Listener.onSkipped(Work.bugPath(Open[I].first->Entry),
                       (Open[I].second ? "its placing " : "its confirmation ") +
                           End.Summary);
    ++Done;
  };
  Error E = Chores{Open.size(),  Patience,      Do, OnResult, OnDeath,
                   Options.Jobs, /*Apart=*/true}
                .run();
  return joinErrors(std::move(E), std::move(Failure));
}

Expected<std::vector<Bug>> triage(const WorkFolder &Work,
                                  const TriageOptions &Options,
                                  TriageListener &Listener) {
  Expected<KnownBugs> Known = KnownBugs::load(Options.Known);
  if (!Known)
    return Known.takeError();
  if (Error E = Work.create())
    return E;
  Triage Steps(Work, Options, Listener);
  Steps.loadCases();
  // What kills the first try gets a second one.
  for (Care How : {Care::InProcess, Care::Apart})
    if (Error E = Steps.examineAll(How))
      return E;
  Expected<std::vector<Group>> Groups = Steps.group(*Known);
  if (!Groups)
    return Groups.takeError();
  if (!Options.Quick)
    if (Error E = Steps.confirmAll(*Groups))
      return E;

  std::vector<Bug> Bugs;
  for (Group &G : *Groups)
    Bugs.push_back(std::move(G.Entry));
  sortByNovelty(Bugs);
  return Bugs;
}

} // namespace ptrfuzz
