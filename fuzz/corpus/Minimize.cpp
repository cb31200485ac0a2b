#include "fuzz/corpus/Minimize.h"
#include "engine/Phase.h"
#include "fuzz/Harness.h"
#include "ir/ProgramFile.h"
#include "ir/ProgramFolder.h"
#include "support/ProcessPool.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <queue>
#include <set>
#include <unordered_map>

using namespace llvm;

namespace ptrfuzz {

std::vector<size_t> chooseCover(ArrayRef<Covering> Programs) {
  std::vector<std::set<uint64_t>> Sets;
  // New features, then smallness, then position. The first may be out of date.
  std::priority_queue<std::tuple<size_t, uint64_t, size_t>> Best;
  for (auto [Index, P] : enumerate(Programs)) {
    Sets.emplace_back(P.Features.begin(), P.Features.end());
    Best.emplace(Sets.back().size(), ~P.Bytes, Index);
  }
  std::unordered_map<uint64_t, unsigned> Holders;
  std::vector<size_t> Chosen;
  while (!Best.empty()) {
    auto [Hoped, Smallness, Index] = Best.top();
    Best.pop();
    size_t New =
        count_if(Sets[Index], [&](uint64_t F) { return !Holders.contains(F); });
    if (New == 0)
      continue;
    if (New < Hoped) {
      Best.emplace(New, Smallness, Index);
      continue;
    }
    Chosen.push_back(Index);
    for (uint64_t Feature : Sets[Index])
      ++Holders[Feature];
  }

  // Later choices may have made an earlier one needless. The largest go first.
  sort(Chosen, [&](size_t A, size_t B) {
    return std::pair(Programs[A].Bytes, A) > std::pair(Programs[B].Bytes, B);
  });
  std::vector<size_t> Needed;
  for (size_t Index : Chosen) {
    if (any_of(Sets[Index], [&](uint64_t F) { return Holders[F] == 1; })) {
      Needed.push_back(Index);
      continue;
    }
    for (uint64_t Feature : Sets[Index])
      --Holders[Feature];
  }
  return Needed;
}

/// One that must stay has no features.
static Expected<Covering> examine(const std::string &File,
                                  const WorkFolder &Work, Harness &Tester,
                                  bool KeepUnjudged) {
  Expected<std::string> Text = readFile(File);
  if (!Text)
    return Text.takeError();
  LLVMContext Context;
  TestCase Case = Tester.load({.Text = *Text}, Context);
  if (Case.Slices.empty()) {
    if (Error E = parseProgram(*Text, File, Context).takeError())
      return E;
    return createStringError(
        File + ": is not IR as text; `corpus import` converts it");
  }
  if (KeepUnjudged && Work.awaitsJudgement(*Text))
    return Covering();
  Case.How = TestCase::Mode::Features;
  Expected<TestResult> Result = Tester.test(Case);
  if (!Result)
    return Result.takeError();
  return Covering{Text->size(), Result->Features};
}

/// Some passes go by addresses, and do not always do the same to a program. So
/// the kept ones run again, and a feature that fails to show keeps more
/// holders.
static Error addStandIns(std::vector<size_t> &Kept, ArrayRef<Covering> Programs,
                         function_ref<Expected<Covering>(size_t)> Examine,
                         Limits Allowed, unsigned Jobs) {
  constexpr unsigned Rounds = 2;
  constexpr unsigned StandIns = 8;
  std::unordered_map<uint64_t, unsigned> Wanted;
  auto Do = [&](size_t I) { return Examine(Kept[I]); };
  auto OnResult = [&](size_t I, TaskResult<Covering> &Again) {
    for (uint64_t Feature : Programs[Kept[I]].Features)
      if (Again.Value && !is_contained(Again.Value->Features, Feature))
        Wanted[Feature] = StandIns;
  };
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    std::ranges::reverse(Kept);
    if (Error E = forEachTask<Covering>({Kept.size(), Jobs, false, Allowed}, Do,
                                        OnResult))
      return E;
  }
  for (auto [Index, P] : enumerate(Programs))
    for (uint64_t Feature : P.Features)
      if (auto Entry = Wanted.find(Feature);
          Entry != Wanted.end() && Entry->second) {
        --Entry->second;
        Kept.push_back(Index);
      }
  return Error::success();
}

Expected<Minimized> minimizeCorpus(WorkFolder &Work, const Settings &Chosen,
                                   ArrayRef<std::unique_ptr<Subject>> Subjects,
                                   MinimizeOptions Options,
                                   function_ref<void(Error)> OnBadInput) {
  if (!sys::fs::is_directory(Work.corpusPath()))
    return createStringError(Work.corpusPath() + ": there is no such corpus");
  if (Error E = Work.loadStats().takeError())
    return E;
  if (Work.corpusSize() == 0)
    return Minimized();
  std::vector<std::string> Files = listProgramFiles(
      Work.corpusPath(), OnBadInput, Options.OnLeftOut, /*WithSources=*/false);
  // What lies behind a link to another folder is not the corpus's to delete.
  erase_if(Files, [&](const std::string &File) {
    for (StringRef Up = sys::path::parent_path(File);
         Up.size() > Work.corpusPath().size(); Up = sys::path::parent_path(Up))
      if (sys::fs::is_symlink_file(Up)) {
        if (Options.OnLeftOut)
          Options.OnLeftOut("left out (in a linked folder): " + File);
        return true;
      }
    return false;
  });

  Harness Tester(Chosen, Subjects, References(), KnownBugs(), Work,
                 [](const Event &) {});
  Tester.OnActivity = [&](Activity Next) {
    announce(Next, Chosen.Allowed.Seconds);
  };
  // By file, so that the order in which the jobs end decides nothing.
  std::vector<Covering> Programs(Files.size());
  auto Do = [&](size_t I) {
    return examine(Files[I], Work, Tester, Options.KeepUnjudged);
  };
  auto OnResult = [&](size_t I, TaskResult<Covering> &Result) {
    if (Result.Value)
      Programs[I] = std::move(*Result.Value);
    else
      OnBadInput(createStringError(Result.Death ? Files[I] + ": LLVM " +
                                                      describe(*Result.Death)
                                                : Result.Problem));
  };
  if (Error E = forEachTask<Covering>(
          {Files.size(), Options.Jobs, false, Chosen.Allowed}, Do, OnResult))
    return E;

  std::vector<size_t> Kept = chooseCover(Programs);
  if (Error E = addStandIns(Kept, Programs, Do, Chosen.Allowed, Options.Jobs))
    return E;

  Minimized Result{.Before = Files.size()};
  std::set<uint64_t> Features;
  for (size_t Index : Kept) {
    Features.insert(Programs[Index].Features.begin(),
                    Programs[Index].Features.end());
    Files[Index].clear();
  }
  Result.Features = Features.size();
  for (auto [Path, P] : zip(Files, Programs)) {
    // Without features, it is aimed at none of these subjects and says nothing.
    if (Path.empty() || P.Features.empty())
      continue;
    if (std::optional<std::string> Text = expectedToOptional(readFile(Path)))
      Work.takeSeed(*Text);
    if (std::error_code EC = sys::fs::remove(Path))
      return createFileError(Path, EC);
    ++Result.Removed;
  }
  return Result;
}

} // namespace ptrfuzz
