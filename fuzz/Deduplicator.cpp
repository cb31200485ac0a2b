#include "fuzz/Deduplicator.h"
#include "triage/identify/Examine.h"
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

bool Deduplicator::affords(const Record &R, const std::string &Program) {
  // Each step of its reduction would take as long as the limit.
  if (passedLimit(R) && !mayKnow(R))
    return false;
  FindingKind Case = {R.Kind.Subject, R.Kind.Cause};
  std::vector<std::string> Has;
  if (!Bugs[Case].empty())
    Has = constructsOf(R, Program);
  std::string Suspects;
  for (const std::vector<std::string> &Needs : Bugs[Case])
    if (all_of(Needs, [&](StringRef Need) { return is_contained(Has, Need); }))
      Suspects += "(" + join(Needs, ", ") + ")";
  Case.Traits = "suspects: " + Suspects;

  const int64_t Count = Looks[Case];
  const std::optional<Settings> Chosen = expectedToOptional(R.settings());
  // A points-to analysis has no linked twin to stand in, but it is quick.
  const bool RunsTools =
      Chosen && Chosen->Subjects.runsTools() && !Chosen->Subjects.isPointsTo();
  const uint64_t Price = RunsTools ? ToolPrice : LinkedPrice;
  if (Looks[R.Kind] && (RunsTools || Count >= (Suspects.empty() ? 4 : 2))) {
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
  const FindingKind Case = {Kind.Subject, Kind.Cause};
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
