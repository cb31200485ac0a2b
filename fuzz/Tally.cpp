#include "fuzz/Tally.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

/// The readers refuse a few rare answers. A subject is not tested if
/// more than one in so many is lost, and more than a short run's bad luck.
static constexpr uint64_t AnswersPerLoss = 200;
static constexpr uint64_t LossesOfBadLuck = 2;

Tally::Tally(ArrayRef<std::unique_ptr<Subject>> Subjects, Counter Count)
    : Count(std::move(Count)) {
  for (const std::unique_ptr<Subject> &S : Subjects)
    Names.push_back(S->name());
  this->Count([&](Stats &S) {
    for (const std::string &Name : Names)
      S.Verdicts.try_emplace(Name);
  });
}

void Tally::hear(const json::Object &Message) {
  if (std::optional<StringRef> Verdict = Message.getString("verdict")) {
    const std::string &Name = Names[Message.getInteger("of").value_or(0)];
    Count([&](Stats &S) { ++S.Verdicts[Name][Verdict->str()]; });
    if (std::optional<StringRef> Why = Message.getString("unreadable"))
      if (Loss &Lost = Unreadable[Name]; ++Lost.Count == 1)
        Lost.Example = *Why;
  } else if (Message.get("in_baseline")) {
    Count([](Stats &S) { ++S.InBaseline; });
  } else if (std::optional<StringRef> What = Message.getString("dropped")) {
    Count([&](Stats &S) { S.Dropped.emplace(*What); });
  }
}

void Tally::noteBreakdown(StringRef Why) {
  Count([&](Stats &S) {
    for (const std::string &Name : Names)
      S.Untested[Name] = json::fixUTF8(Why);
  });
}

void Tally::finish(const Stats &Total) {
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
