#include "fuzz/review/Review.h"
#include "fuzz/review/Failures.h"
#include "fuzz/review/Topics.h"
#include "ir/ProgramFile.h"
#include "subject/opt/OptTool.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include <chrono>
#include <cmath>
#include <filesystem>

using namespace llvm;

namespace ptrfuzz {

// The parts of the time at which the survey, the search and the search for
// fixes end. What is left is for reductions.
static constexpr double SurveyEnd = 0.3;
static constexpr double SearchEnd = 0.8;
static constexpr double FixesEnd = 0.9;
/// How long a campaign goes on after its first finding, for other causes and
/// smaller examples.
static constexpr double AfterFinding = 0.03;
static constexpr double ShortestCampaign = 2;
/// The programs that tell the builds apart, and seed the later campaigns.
static constexpr size_t DifferencesKept = 16;
static constexpr unsigned MostConfirmations = 32;
static constexpr size_t RegressionsReduced = 6;
static constexpr size_t FixesReduced = 2;

uint64_t ReviewResult::toldApart() const {
  uint64_t Count = 0;
  for (const Tested &Each : make_second_range(Subjects))
    Count += Each.Confirmed ? Each.Differing : 0;
  return Count;
}

/// Whether no answer of \p S on \p Text is one that the baseline gives too.
/// Each copy lies at other addresses.
static bool alwaysDiffers(const Subject &S, const std::string &Text,
                          const std::string &Baseline) {
  constexpr unsigned Copies = 8;
  LLVMContext Context;
  std::vector<Program> Programs;
  std::vector<const Function *> Entries;
  auto M = expectedToOptional(parseProgram(Text, "", Context));
  auto Ours = expectedToOptional(createLoneSubject(S.options()));
  auto Other = expectedToOptional(Reference::create(S.options(), {Baseline}));
  if (!M || !Ours || !Other || !*Other)
    return false;
  for (const Function *F : entriesFor(**M, S.options()))
    for (unsigned I = 0; I < Copies; ++I)
      Entries.push_back(
          &Programs.emplace_back(programFor(*F, S.options())).entry());
  const std::vector<Answer> Left =
      (*Ours)->runUntilHang(Entries, [] {}, nullptr);
  const std::vector<Answer> Right =
      (*Other)->twin().runUntilHang(Entries, [] {}, nullptr);
  for (size_t First = 0; First < Entries.size(); First += Copies) {
    std::set<Agreement> Seen;
    for (const Answer &A : ArrayRef(Left).slice(First, Copies))
      for (const Answer &B : ArrayRef(Right).slice(First, Copies))
        Seen.insert(agreementOf(A, B));
    if (Seen.contains(Agreement::Different) && !Seen.contains(Agreement::Same))
      return true;
  }
  return false;
}

namespace {

class Review : CampaignListener {
public:
  Review(const ReviewOptions &Options, function_ref<bool(StringRef)> OnProgress,
         std::string Scratch)
      : Given(Options.Campaign), Clang(Options.Clang), OnProgress(OnProgress),
        Scratch(std::move(Scratch)), Topics(topicsOf(Options.Tests, Result)) {}

  Expected<ReviewResult> run();

private:
  /// A subject on which the builds have differed.
  struct Lead {
    Topic About;
    std::vector<std::string> Programs;
    unsigned Confirmations = 0;
    bool Failed = false;
  };

  bool onProgress(const Stats &SoFar) override;
  void onFinding(const FindingKind &, const std::string &) override;
  void onDifference(const Subject &S, const std::string &Program) override;

  double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                         Start)
        .count();
  }
  WorkFolder folder(const Twine &Name) const {
    return WorkFolder((Scratch + "/" + Name).str());
  }
  std::vector<Topic> confirmedTopics(bool EvenFailed) const;
  /// Gives each a like part of the time until \p End.
  Error searchAll(ArrayRef<Topic> Each, double End);
  Error search(const Topic &About, double Seconds);
  Error seed(const WorkFolder &Work, const Topic &About,
             ArrayRef<std::unique_ptr<Subject>> Subjects);
  void count(const Stats &Total, ArrayRef<std::unique_ptr<Subject>> Subjects);
  void noteProblem(std::string Problem);

  const CampaignOptions &Given;
  const ClangOptions &Clang;
  function_ref<bool(StringRef)> OnProgress;
  const std::string Scratch;
  const std::chrono::steady_clock::time_point Start =
      std::chrono::steady_clock::now();
  ReviewResult Result;
  const std::vector<Topic> Topics;
  /// These two are by label.
  std::map<std::string, Lead> Leads;
  std::map<std::string, std::string> Untested;
  unsigned Campaigns = 0;
  bool Interrupted = false;
  /// Whether the old build is the one under test.
  bool Reversed = false;
  /// Of the campaign at hand.
  const Topic *Current = nullptr;
  std::optional<double> FirstFinding;
};

} // namespace

void Review::noteProblem(std::string Problem) {
  if (!Reversed && !is_contained(Result.Problems, Problem))
    Result.Problems.push_back(std::move(Problem));
}

bool Review::onProgress(const Stats &SoFar) {
  Interrupted |= !OnProgress("");
  if (Interrupted)
    return false;
  if (!Current->Subject.All)
    return !FirstFinding ||
           elapsed() < *FirstFinding + (AfterFinding * Given.Seconds);
  // With no lead, the survey is all that there is to do.
  return elapsed() < SurveyEnd * Given.Seconds ||
         confirmedTopics(/*EvenFailed=*/true).empty() ||
         (!FirstFinding && !SoFar.gaps().empty());
}

void Review::onFinding(const FindingKind &Kind, const std::string &) {
  if (FirstFinding)
    return;
  FirstFinding = elapsed();
  OnProgress((Reversed ? "the old build fails: " : "the new build fails: ") +
             Kind.Subject + ": " + Kind.Cause);
}

void Review::onDifference(const Subject &S, const std::string &Program) {
  if (Reversed)
    return;
  const std::string Label = labelOf(S.options());
  Lead &Own = Leads[Label];
  Own.About = {S.options(), Current->Tests};
  bool &Confirmed = Result.Subjects[Label].Confirmed;
  if (!Confirmed && Own.Confirmations++ < MostConfirmations)
    Confirmed = alwaysDiffers(S, Program, Given.Known.Baseline);
  Own.Programs.push_back(Program);
  std::ranges::sort(Own.Programs, {}, &std::string::size);
  Own.Programs.resize(std::min(Own.Programs.size(), DifferencesKept));
}

std::vector<Topic> Review::confirmedTopics(bool EvenFailed) const {
  std::vector<Topic> Found;
  for (const auto &[Label, Each] : Leads)
    if (Result.Subjects.at(Label).Confirmed && (EvenFailed || !Each.Failed))
      Found.push_back(Each.About);
  return Found;
}

Error Review::seed(const WorkFolder &Work, const Topic &About,
                   ArrayRef<std::unique_ptr<Subject>> Subjects) {
  if (Error E = Work.create())
    return E;
  for (const auto &[File, Target] : About.Tests)
    if (Error E =
            addSeeds(Work,
                     {.Files = {File},
                      .MaxFileMegabytes = DefaultMaxFileMegabytes,
                      .Clang = Clang,
                      .Subjects = Subjects,
                      .Target = Target,
                      .Jobs = Given.Jobs,
                      .OnLeftOut =
                          [&](StringRef What) {
                            if (!is_contained(Result.LeftOut, What))
                              Result.LeftOut.emplace_back(What);
                          }},
                     [&](Error E) { noteProblem(toString(std::move(E))); })
                .takeError())
      return E;
  if (const auto Own = Leads.find(labelOf(About.Subject)); Own != Leads.end())
    for (const std::string &Program : Own->second.Programs)
      if (Error E = Work.addSeed(Program))
        return E;
  return Error::success();
}

void Review::count(const Stats &Total,
                   ArrayRef<std::unique_ptr<Subject>> Subjects) {
  Stats Counts = Total;
  Gaps Found = Total.gaps();
  for (const std::unique_ptr<Subject> &S : Subjects) {
    const std::string Name = S->name();
    const std::string Label = labelOf(S->options());
    ReviewResult::Tested &Row = Result.Subjects[Label];
    // A later campaign that is cut short takes no evidence away.
    if (!Row.Judged || Total.Untested.contains(Name))
      Untested[Label] = Found[Name];
    Row.Compared += Counts.Compared[Name];
    Row.Differing += Counts.Differing[Name];
    Row.Judged += Evidence(Counts.Verdicts[Name]).Judged;
    if (Leads.contains(Label))
      Leads[Label].Failed |= any_of(Total.Findings, [&](const auto &Entry) {
        return Entry.first.Subject == Name;
      });
  }
}

Error Review::search(const Topic &About, double Seconds) {
  CampaignOptions Options = Given;
  Options.Chosen.Subjects = About.Subject;
  Options.Chosen.Subjects.Opt = Given.Chosen.Subjects.Opt;
  if (Reversed)
    std::swap(Options.Chosen.Subjects.Opt, Options.Known.Baseline);
  Options.Seconds = std::lround(std::max(Seconds, ShortestCampaign));
  Options.Seed += Campaigns;
  Options.Work = Scratch + "/" + std::to_string(Campaigns++);
  Options.Reduces = false;

  const std::string Label = labelOf(About.Subject);
  auto Subjects = subjectsFor(Options.Chosen, {});
  if (Error E = Subjects ? References::create(Options.Known.referenceFor(),
                                              *Subjects, About.Subject.All)
                               .takeError()
                         : Subjects.takeError()) {
    noteProblem(Label + ": " + toString(std::move(E)));
    return Error::success();
  }
  const WorkFolder Work(Options.Work);
  if (Error E = seed(Work, About, *Subjects))
    return E;
  OnProgress(formatv("{0} {1}, for up to {2} s",
                     Reversed ? "looking for fixes in" : "searching", Label,
                     Options.Seconds)
                 .str());
  Current = &About;
  FirstFinding.reset();
  Stats Total;
  if (Error E = runCampaign(Options, *Subjects, *this, Total))
    noteProblem(toString(std::move(E)));

  auto Collect = [&](const WorkFolder &Into) {
    return Into
        .copyFindings(Work,
                      [&](Error E) { noteProblem(toString(std::move(E))); })
        .takeError();
  };
  if (Reversed)
    return Collect(folder("fixes"));
  count(Total, *Subjects);
  if (Error E = Collect(folder("regressions")))
    return E;
  if (Error E = Collect(WorkFolder(Given.Work)))
    return E;
  return WorkFolder(Given.Work).addToStats(Total);
}

Error Review::searchAll(ArrayRef<Topic> Each, double End) {
  for (const auto [Done, About] : enumerate(Each)) {
    if (Interrupted || (Done && elapsed() + 1 > FixesEnd * Given.Seconds))
      break;
    const double Left = (End * Given.Seconds) - elapsed();
    if (Error E = search(About, Left / static_cast<double>(Each.size() - Done)))
      return E;
  }
  return Error::success();
}

Expected<ReviewResult> Review::run() {
  for (const StringRef Name : {"regressions", "fixes"})
    if (Error E = folder(Name).create())
      return E;
  if (Error E = searchAll(Topics, Topics.size() == 1 ? SearchEnd : SurveyEnd))
    return E;
  for (const Topic &Each : drop_begin(Topics, Campaigns))
    Untested[labelOf(Each.Subject)] = "the time ran out before its turn";
  if (elapsed() + ShortestCampaign < SearchEnd * Given.Seconds &&
      (Topics.size() > 1 || Topics[0].Subject.All))
    if (Error E = searchAll(
            Result.toldApart() ? confirmedTopics(/*EvenFailed=*/false) : Topics,
            SearchEnd))
      return E;
  erase_if(Untested, [](const auto &Entry) { return Entry.second.empty(); });
  append_range(Result.Problems, describe(Untested));

  Reversed = true;
  if (Error E = searchAll(confirmedTopics(/*EvenFailed=*/true),
                          std::min(FixesEnd, (elapsed() / Given.Seconds) +
                                                 FixesEnd - SearchEnd)))
    return E;

  OnProgress("reducing what was found");
  TriageOptions Quick{Given.Jobs, Given.Known, /*Quick=*/true};
  if (Error E = reduceSome(folder("regressions"), folder("reduced"), Quick,
                           RegressionsReduced, Result.Problems)
                    .moveInto(Result.Regressions))
    return E;
  Quick.Known.Baseline = Given.Chosen.Subjects.Opt;
  std::vector<std::string> OfOldBuild;
  if (Error E = reduceSome(folder("fixes"), folder("reduced-fixes"), Quick,
                           FixesReduced, OfOldBuild)
                    .moveInto(Result.Fixes))
    return E;
  Result.Seconds = elapsed();
  return std::move(Result);
}

Expected<ReviewResult> review(const ReviewOptions &Options,
                              function_ref<bool(StringRef)> OnProgress) {
  const CampaignOptions &Given = Options.Campaign;
  if (Error E = OptTool::find(Given.Chosen.subjects()).takeError())
    return E;
  if (Error E = Reference::create({.Pipelines = {"verify"}},
                                  Given.Known.referenceFor())
                    .takeError())
    return E;
  const WorkFolder Work(Given.Work);
  if (Error E = Work.create())
    return E;
  // Each campaign starts from nothing but its seeds, and what an earlier review
  // has found has no part in this one's verdict.
  SmallString<128> Scratch;
  if (const std::error_code EC = sys::fs::createUniqueDirectory(
          std::filesystem::absolute(Work.scratchPath()).string() + "/review",
          Scratch))
    return createFileError(Work.scratchPath(), EC);
  const scope_exit Discard(
      [&] { std::ignore = sys::fs::remove_directories(Scratch); });
  return Review(Options, OnProgress, Scratch.str().str()).run();
}

} // namespace ptrfuzz
