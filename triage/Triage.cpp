#include "triage/Triage.h"
#include "ir/ProgramFile.h"
#include "support/ProcessPool.h"
#include "triage/confirm/Confirm.h"
#include "triage/identify/Examine.h"
#include "triage/identify/Place.h"
#include "triage/identify/Severity.h"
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
         const KnownBugs &Known, TriageListener &Listener)
      : Work(Work), Options(Options), Known(Known), Listener(Listener) {}

  void loadCases();
  Error examineAll(bool Isolated);
  Expected<std::vector<Group>> group();
  Error confirmAll(MutableArrayRef<Group> Groups);

private:
  const WorkFolder &Work;
  const TriageOptions &Options;
  const KnownBugs &Known;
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
    // What is no longer excused deserves the rest of its reduction.
    if (C.Result && any_of(C.Result->Bugs, [&](const Reduced &R) {
          return R.Partial && !Known.excuses(R);
        }))
      std::swap(C.Result, C.Outdated);
    Cases.push_back(std::move(C));
  }
}

Error Triage::examineAll(bool Isolated) {
  std::vector<Case *> Open;
  for (Case &C : Cases)
    if (!C.Result)
      Open.push_back(&C);
  size_t Done = Cases.size() - Open.size();
  Error Failure = Error::success();
  auto Do = [&](size_t I) {
    return examine(Open[I]->What, Open[I]->Program, &Known, Isolated);
  };
  auto OnResult = [&](size_t I, TaskResult<Examination> &Made) {
    Case &C = *Open[I];
    if (Made.Death && !Isolated)
      return;
    C.Result = Made.Value.value_or(Examination{.Problem = Made.Problem});
    if (Made.Death) {
      // It is a bug all the same. The next run tries again.
      Listener.onSkipped(C.Folder, "its reduction " + Made.Problem);
      const BugSignature Signature = {
          C.What.Kind.Subject, C.What.Kind.Cause, {"not-reduced"}};
      C.Result = {{{Signature, C.What, json::fixUTF8(C.Program)}}};
    } else if (!C.Result->Bugs.empty()) {
      if (!Failure)
        Failure = Work.saveExamination(C.id(), *C.Result);
    } else if (C.Outdated && !Made.Value) {
      Listener.onSkipped(C.Folder,
                         "it is not shown to be old: " + Made.Problem);
      C.Result = std::move(C.Outdated);
      for (Reduced &Bug : C.Result->Bugs)
        Bug.OldIn.clear();
    } else {
      Listener.onBadInput(
          createFileError(C.Folder, createStringError(C.Result->Problem)));
    }
    Listener.onProgress("reducing", ++Done, Cases.size());
  };
  Error E = forEachTask<Examination>(
      {Open.size(), Options.Jobs, /*Isolated=*/true, Patience}, Do, OnResult);
  return joinErrors(std::move(E), std::move(Failure));
}

Expected<std::vector<Group>> Triage::group() {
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
  std::vector<Reproducer> Tries = {{Members[0]->What, Members[0]->Program}};
  auto Add = [&](const Reproducer &S) {
    if (Tries.size() < MaxNativeTries &&
        none_of(Tries, [&](const Reproducer &Old) {
          return Old.Program == S.Program;
        }))
      Tries.push_back(S);
  };
  for (const Reduced *R : Members)
    if (R->AsFound)
      Add(*R->AsFound);
  for (const Reduced *R : Members)
    Add({R->What, R->Program});

  std::optional<Confirmation> First;
  for (const Reproducer &S : Tries) {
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
  auto Do = [&](size_t I) {
    Bug B = Open[I].first->Entry;
    if (Open[I].second)
      B.Place = Releases.place(B.Example);
    else
      B.Native = confirmAny(Open[I].first->Members);
    return B;
  };
  auto OnResult = [&](size_t I, TaskResult<Bug> &Later) {
    const auto [G, Placing] = Open[I];
    Bug &B = G->Entry;
    ++Done;
    if (!Later.Value)
      return Listener.onSkipped(
          Work.bugPath(B),
          (Placing ? "its placing " : "its confirmation ") + Later.Problem);
    if (Placing)
      B.Place = Later.Value->Place;
    else
      B.Native = Later.Value->Native;
    if (!Failure)
      Failure = Work.saveBug(B);
    Listener.onProgress("confirming", Done, Open.size());
  };
  Error E = forEachTask<Bug>(
      {Open.size(), Options.Jobs, /*Isolated=*/true, Patience}, Do, OnResult);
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
  Triage Steps(Work, Options, *Known, Listener);
  Steps.loadCases();
  // What kills the first try gets a second one.
  for (const bool Isolated : {false, true})
    if (Error E = Steps.examineAll(Isolated))
      return E;
  Expected<std::vector<Group>> Groups = Steps.group();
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
