#include "fuzz/VerdictCounter.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

/// The readers refuse a few rare answers. A subject is not tested if
/// more than one in so many is lost, and more than a short run's bad luck.
static constexpr uint64_t AnswersPerLoss = 200;
static constexpr uint64_t LossesOfBadLuck = 2;

VerdictCounter::VerdictCounter(ArrayRef<std::unique_ptr<Subject>> Subjects,
                               Counter Count)
    : Count(std::move(Count)) {
  for (const std::unique_ptr<Subject> &S : Subjects)
    Names.push_back(S->name());
  this->Count([&](Stats &S) {
    for (const std::string &Name : Names)
      S.Verdicts.try_emplace(Name);
  });
}

void VerdictCounter::hear(const Event &Message) {
  if (const auto *Judged = std::get_if<AnswerJudged>(&Message)) {
    const std::string &Name = Names[Judged->Subject];
    Count([&](Stats &S) {
      ++S.Verdicts[Name][nameOf(Judged->Result).str()];
      S.InBaseline += Judged->Old;
    });
    if (!Judged->Unreadable.empty() && ++Unreadable[Name].Count == 1)
      Unreadable[Name].Example = Judged->Unreadable;
  } else if (const auto *Both = std::get_if<BuildsCompared>(&Message)) {
    Count([&](Stats &S) {
      ++S.Compared[Names[Both->Subject]];
      S.Differing[Names[Both->Subject]] += !Both->Difference.empty();
    });
  } else if (const auto *Gone = std::get_if<ConstructDropped>(&Message)) {
    Count([&](Stats &S) { S.Dropped.insert(Gone->Name); });
  }
}

void VerdictCounter::noteBreakdown(StringRef Why) {
  Count([&](Stats &S) {
    for (const std::string &Name : Names)
      S.Untested[Name] = json::fixUTF8(Why);
  });
}

void VerdictCounter::finish(const Stats &Total) {
  for (const auto &[Name, Lost] : Unreadable) {
    const Evidence Seen(Total.Verdicts.at(Name));
    if (Seen.Judged && (Lost.Count <= LossesOfBadLuck ||
                        Lost.Count * AnswersPerLoss <= Seen.Programs))
      continue;
    const std::string Why =
        formatv("{0} of its {1} answers could not be read, such as: {2}",
                Lost.Count, Seen.Programs, Lost.Example);
    Count([&](Stats &S) { S.Untested.try_emplace(Name, Why); });
  }
}

} // namespace ptrfuzz
