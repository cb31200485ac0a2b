#include "fuzz/Deduplicator.h"
#include "subject/pointsto/PointsToSubject.h"
#include "triage/identify/Examine.h"
#include "triage/identify/Symptom.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

/// The programs that a subject runs to earn one more reduction.
static constexpr uint64_t LinkedPrice = 700;
/// The same where each step of a reduction starts a process.
static constexpr uint64_t ToolPrice = 10'000;

bool passedLimit(const Record &R) {
  return is_contained(
      {causeOf(Ending::Kind::Hung), causeOf(Ending::Kind::OutOfMemory)},
      StringRef(R.Kind.Cause));
}

bool Deduplicator::mayKnow(const Record &R) const {
  return any_of(List.inForce(R), [&](const KnownBug *Entry) {
    return !passedLimit(R) ||
           any_of(Entry->Signatures, [&](StringRef Signature) {
             return Signature.contains(": " + R.Kind.Cause);
           });
  });
}

/// The findings that may show the same bugs. The traits of a points-to set name
/// the stage that has made it.
static FindingKind caseOf(const FindingKind &Kind) {
  if (symptomOf(Kind.Cause) == "points-to")
    return {Kind.Subject, "points-to", Kind.Traits};
  if (symptomOf(Kind.Cause) == "false-fact")
    return Kind;
  if (isSvfAnalysis(Kind.Subject) && symptomOf(Kind.Cause) == "alias")
    return {Kind.Subject, "points-to"};
  return {Kind.Subject, Kind.Cause};
}

/// Of the listed bugs that all of SVF's analyses have.
static std::set<std::vector<std::string>> listedNeeds(const KnownBugs &List,
                                                      const Record &R) {
  std::set<std::vector<std::string>> All;
  for (const KnownBug *Entry : List.inForce(R))
    for (StringRef Signature : Entry->Signatures)
      if (Signature.consume_front("svf: points-to: "))
        All.insert({Signature.str()});
  return All;
}

bool Deduplicator::affords(const Record &R, const std::string &Program) {
  // Each step of its reduction would take as long as the limit.
  if (passedLimit(R) && !mayKnow(R))
    return false;
  const std::optional<Settings> Chosen = expectedToOptional(R.settings());
  const bool IsPointsTo = Chosen && Chosen->Subjects.isPointsTo();
  FindingKind Case = caseOf(R.Kind);
  const size_t Known = Bugs[Case].size();
  std::set<std::vector<std::string>> Explanations = Bugs[Case];
  // SVF has a dozen loud bugs, and reducing each would take a minute.
  if (IsPointsTo)
    Explanations.merge(listedNeeds(List, R));
  std::vector<std::string> Has;
  if (!Explanations.empty())
    Has = constructsOf(R, Program);
  std::string Suspects;
  for (const std::vector<std::string> &Needs : Explanations)
    if (all_of(Needs, [&](StringRef Need) { return is_contained(Has, Need); }))
      Suspects += "(" + join(Needs, ", ") + ")";
  // A whole program has too many constructs for each mixture to be a case.
  Case.Traits += "suspects: " + (IsPointsTo ? Suspects.substr(0, 1) : Suspects);

  const size_t Count = Looks[Case];
  const bool RunsTools = Chosen && Chosen->Subjects.runsTools();
  const uint64_t Price = RunsTools && !IsPointsTo ? ToolPrice : LinkedPrice;
  const size_t Free = IsPointsTo         ? (Suspects.empty() ? 2 + Known : 0)
                      : RunsTools        ? 0
                      : Suspects.empty() ? 4
                                         : 2;
  if ((Looks[R.Kind] || IsPointsTo) && Count >= Free) {
    // A loud case waits for larger savings, and so leaves some to others.
    uint64_t &Saved = Earned[R.Kind.Subject];
    if (Saved < Price * std::clamp<uint64_t>(Count / 2, 1, 4))
      return false;
    Saved -= Price;
  }
  for (const FindingKind &Each : {R.Kind, Case})
    announce(Looked{Each, Looks[Each] + 1});
  return true;
}

Deduplicator::Outcome Deduplicator::look(const Record &R,
                                         const std::string &Program) {
  Outcome Result{expectedToOptional(examine(R, Program, &List))};
  if (!Result.Reduced || Result.Reduced->Bugs.empty())
    return {.New = {R.Kind.Subject + ": " + R.Kind.Cause}};
  learn(R.Kind, *Result.Reduced);
  for (const Reduced &Bug : Result.Reduced->Bugs)
    (List.excuses(Bug) ? Result.Known : Result.New)
        .push_back(Bug.Signature.text());
  return Result;
}

void Deduplicator::learn(const FindingKind &Kind, const Examination &Result) {
  const FindingKind Case = caseOf(Kind);
  for (const Reduced &Bug : Result.Bugs)
    if (!Bugs[Case].contains(Bug.Signature.Needs))
      announce(Learnt{Case, Bug.Signature.Needs});
}

void Deduplicator::announce(const News &Note) {
  hear(Note);
  if (Share)
    Share(Note);
}

void Deduplicator::hear(const News &Note) {
  if (const auto *Look = std::get_if<Looked>(&Note)) {
    Looks[Look->Kind] = std::max(Looks[Look->Kind], Look->Count);
    return;
  }
  const auto &[Case, Needs] = std::get<Learnt>(Note);
  for (const std::string &Need : Needs)
    Liked |= ingredientsFor(Need);
  Bugs[Case].insert(Needs);
}

} // namespace ptrfuzz
