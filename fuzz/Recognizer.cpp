#include "fuzz/Recognizer.h"
#include "triage/Examine.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

/// The programs that a subject runs to earn one more reduction.
static constexpr uint64_t LinkedPrice = 400;
/// The same where each step of a reduction starts a process.
static constexpr uint64_t ToolPrice = 10'000;

static bool passedLimit(const Record &R) {
  return is_contained(
      {causeOf(Ending::Kind::Hung), causeOf(Ending::Kind::OutOfMemory)},
      StringRef(R.Kind.Cause));
}

bool Recognizer::mayKnow(const Record &R) const {
  return any_of(List.inForce(R), [&](const KnownBug *Entry) {
    return !passedLimit(R) ||
           any_of(Entry->Signatures, [&](StringRef Signature) {
             return Signature.contains(": " + R.Kind.Cause);
           });
  });
}

bool Recognizer::affords(const Record &R, const std::string &Program) {
  // Each step of its reduction would take as long as the limit.
  if (passedLimit(R) && !mayKnow(R))
    return false;
  Signature Case = {R.Kind.Subject, R.Kind.Cause};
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
  const bool RunsTools = Chosen && Chosen->Subjects.runsTools();
  const uint64_t Price = RunsTools ? ToolPrice : LinkedPrice;
  if (Looks[R.Kind] && (RunsTools || Count >= (Suspects.empty() ? 4 : 2))) {
    // A loud case waits for larger savings, and so leaves some to others.
    uint64_t &Saved = Earned[R.Kind.Subject];
    if (Saved < Price * std::clamp<uint64_t>(Count / 2, 1, 4))
      return false;
    Saved -= Price;
  }
  for (const Signature &Each : {R.Kind, Case})
    announce(
        json::Object{{"looked", toJSON(Each)}, {"count", Looks[Each] + 1}});
  return true;
}

Recognizer::Outcome Recognizer::look(const Record &R,
                                     const std::string &Program) {
  Outcome Result{expectedToOptional(
      examine(R, Program, Care::InProcess, List.Options.referenceFor(R)))};
  if (!Result.Reduced || Result.Reduced->Bugs.empty())
    return {.New = {R.Kind.Subject + ": " + R.Kind.Cause}};
  learn(R.Kind, *Result.Reduced);
  for (const Reduced &Bug : Result.Reduced->Bugs)
    (List.excuses(Bug) ? Result.Known : Result.New).push_back(Bug.Kind.text());
  return Result;
}

void Recognizer::learn(const Signature &Kind, const Examination &Result) {
  const Signature Case = {Kind.Subject, Kind.Cause};
  for (const Reduced &Bug : Result.Bugs)
    if (!Bugs[Case].contains(Bug.Kind.Needs))
      announce(
          json::Object{{"looked", toJSON(Case)}, {"needs", Bug.Kind.Needs}});
}

void Recognizer::announce(json::Object Note) {
  hear(Note);
  if (Share)
    Share(std::move(Note));
}

bool Recognizer::hear(const json::Object &Note) {
  const json::Value *Looked = Note.get("looked");
  if (!Looked)
    return false;
  json::Path::Root Root;
  Signature Case;
  fromJSON(*Looked, Case, Root);
  if (const json::Value *Listed = Note.get("needs")) {
    std::vector<std::string> Needs;
    fromJSON(*Listed, Needs, Root);
    for (const std::string &Need : Needs)
      Liked |= ingredientsFor(Need);
    Bugs[Case].insert(std::move(Needs));
  } else {
    Looks[Case] = std::max(Looks[Case], Note.getInteger("count").value_or(0));
  }
  return true;
}

} // namespace ptrfuzz
