#include "store/Stats.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

std::string describe(const VerdictCounts &Counts) {
  std::vector<std::string> Parts;
  for (Verdict V : AllVerdicts)
    if (auto Entry = Counts.find(nameOf(V).str()); Entry != Counts.end())
      Parts.push_back(utostr(Entry->second) + " " + Entry->first);
  return join(Parts, ", ");
}

Evidence::Evidence(const VerdictCounts &Counts) {
  for (const Verdict V : AllVerdicts) {
    const auto Entry = Counts.find(nameOf(V).str());
    const uint64_t Count = Entry == Counts.end() ? 0 : Entry->second;
    Programs += Count;
    if (V == Verdict::NoClaim)
      continue;
    Acted += Count;
    if (V == Verdict::Unknown || V == Verdict::Unsupported)
      continue;
    Judged += Count;
    Decided += V == Verdict::Tested ? 0 : Count;
  }
}

std::vector<std::string> describe(const Gaps &All) {
  std::map<StringRef, std::vector<StringRef>> ByReason;
  for (const auto &[Subject, Reason] : All)
    ByReason[Reason].push_back(Subject);
  std::vector<std::string> Lines;
  Lines.reserve(ByReason.size());
  for (const auto &[Reason, Subjects] : ByReason)
    Lines.push_back(join(Subjects, ", ") + ": " + Reason.str());
  return Lines;
}

Gaps Stats::gaps() const {
  Gaps All = Untested;
  for (const auto &[Subject, Counts] : Verdicts)
    if (const Evidence Seen(Counts); !Seen.Judged)
      All.try_emplace(Subject,
                      !Seen.Programs ? "the run ended before it got a program"
                      : !Seen.Acted
                          ? "it made no claim and no change on any program"
                          : "the oracle could judge none of its answers");
  return All;
}

void Stats::addFinding(const FindingKind &Kind) {
  if (++Findings[Kind] == 1)
    FirstSeen[Kind] = Seconds;
}

/// Drops the milestones that leave the smallest gaps, but never the last.
static void thin(std::vector<Milestone> &History) {
  auto GapWithout = [&](size_t I) {
    return History[I + 1].Seconds - (I ? History[I - 1].Seconds : 0);
  };
  while (History.size() > Stats::MaxMilestones) {
    size_t Dropped = 0;
    for (size_t I = 1; I + 1 < History.size(); ++I)
      if (GapWithout(I) < GapWithout(Dropped))
        Dropped = I;
    History.erase(History.begin() + Dropped);
  }
}

void Stats::add(const Stats &Other) {
  uint64_t Earlier = findingCount();
  for (const Milestone &M : Other.History)
    if (M.Seconds < Other.Seconds)
      History.push_back(
          {Seconds + M.Seconds, Programs + M.Programs, Earlier + M.Findings});
  for (const auto &[Kind, Time] : Other.FirstSeen)
    if (!Findings.contains(Kind))
      FirstSeen[Kind] = Seconds + Time;

  Programs += Other.Programs;
  Screened += Other.Screened;
  Seconds += Other.Seconds;
  for (const auto &[Subject, Count] : Other.Compared)
    Compared[Subject] += Count;
  for (const auto &[Subject, Count] : Other.Differing)
    Differing[Subject] += Count;
  for (const auto &[Subject, Counts] : Other.Verdicts) {
    VerdictCounts &Sum = Verdicts[Subject];
    for (const auto &[Name, Count] : Counts)
      Sum[Name] += Count;
  }
  for (const auto &[Subject, Reason] : Other.Untested)
    if (Reason.empty())
      Untested.erase(Subject);
    else
      Untested[Subject] = Reason;
  Dropped.insert(Other.Dropped.begin(), Other.Dropped.end());
  for (const auto &[Kind, Count] : Other.Findings)
    Findings[Kind] += Count;
  for (const auto &[Text, Count] : Other.NewBugs)
    NewBugs[Text] += Count;
  for (const auto &[Text, Count] : Other.KnownBugs)
    KnownBugs[Text] += Count;
  InBaseline += Other.InBaseline;
  Disagreements += Other.Disagreements;
  InternalErrors += Other.InternalErrors;
  History.push_back({Seconds, Programs, findingCount()});
  thin(History);
}

uint64_t Stats::findingCount() const {
  return sum_of(make_second_range(Findings));
}

json::Object toJSON(const FindingKind &S) {
  return json::Object{
      {"subject", S.Subject}, {"cause", S.Cause}, {"traits", S.Traits}};
}

bool fromJSON(const json::Value &V, FindingKind &S, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("subject", S.Subject) && O.map("cause", S.Cause) &&
         O.map("traits", S.Traits);
}

namespace {

struct VerdictCounter {
  FindingKind Kind;
  uint64_t Count = 0;
  std::optional<double> FirstSeen;
};

bool fromJSON(const json::Value &V, VerdictCounter &T, json::Path P) {
  json::ObjectMapper O(V, P);
  return fromJSON(V, T.Kind, P) && O.map("count", T.Count) &&
         O.map("first_seen", T.FirstSeen);
}

} // namespace

static json::Value toJSON(const Milestone &M) {
  return json::Object{{"seconds", M.Seconds},
                      {"programs", M.Programs},
                      {"findings", M.Findings}};
}

static bool fromJSON(const json::Value &V, Milestone &M, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("seconds", M.Seconds) && O.map("programs", M.Programs) &&
         O.map("findings", M.Findings);
}

template <typename T>
static json::Object objectOf(const std::map<std::string, T> &Counts) {
  json::Object O;
  for (const auto &[Name, Count] : Counts)
    O[Name] = Count;
  return O;
}

json::Object toJSON(const Stats &S) {
  json::Object Verdicts;
  for (const auto &[Subject, Counts] : S.Verdicts)
    Verdicts[Subject] = objectOf(Counts);
  json::Array Findings;
  for (const auto &[Kind, Count] : S.Findings) {
    json::Object Entry = toJSON(Kind);
    Entry["count"] = Count;
    if (auto First = S.FirstSeen.find(Kind); First != S.FirstSeen.end())
      Entry["first_seen"] = First->second;
    Findings.push_back(std::move(Entry));
  }
  return json::Object{{"programs", S.Programs},
                      {"screened", S.Screened},
                      {"compared", objectOf(S.Compared)},
                      {"differing", objectOf(S.Differing)},
                      {"seconds", S.Seconds},
                      {"verdicts", std::move(Verdicts)},
                      {"findings", std::move(Findings)},
                      {"history", S.History},
                      {"new_bugs", objectOf(S.NewBugs)},
                      {"known_bugs", objectOf(S.KnownBugs)},
                      {"in_baseline", S.InBaseline},
                      {"untested", objectOf(S.Untested)},
                      {"dropped", json::Array(S.Dropped)},
                      {"disagreements", S.Disagreements},
                      {"internal_errors", S.InternalErrors}};
}

bool fromJSON(const json::Value &V, Stats &S, json::Path P) {
  json::ObjectMapper O(V, P);
  std::vector<VerdictCounter> Findings;
  std::vector<std::string> Dropped;
  if (!O || !O.map("programs", S.Programs) || !O.map("seconds", S.Seconds) ||
      !O.map("verdicts", S.Verdicts) || !O.map("findings", Findings) ||
      !O.mapOptional("screened", S.Screened) ||
      !O.mapOptional("compared", S.Compared) ||
      !O.mapOptional("differing", S.Differing) ||
      !O.mapOptional("history", S.History) ||
      !O.mapOptional("new_bugs", S.NewBugs) ||
      !O.mapOptional("known_bugs", S.KnownBugs) ||
      !O.mapOptional("in_baseline", S.InBaseline) ||
      !O.mapOptional("untested", S.Untested) ||
      !O.mapOptional("dropped", Dropped) ||
      !O.map("disagreements", S.Disagreements) ||
      !O.map("internal_errors", S.InternalErrors))
    return false;
  S.Dropped = {Dropped.begin(), Dropped.end()};
  for (const VerdictCounter &T : Findings) {
    S.Findings[T.Kind] += T.Count;
    if (T.FirstSeen)
      S.FirstSeen[T.Kind] = *T.FirstSeen;
  }
  return true;
}

} // namespace ptrfuzz
