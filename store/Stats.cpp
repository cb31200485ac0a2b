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

void Stats::add(const Stats &Other) {
  Programs += Other.Programs;
  Seconds += Other.Seconds;
  for (const auto &[Subject, Counts] : Other.Verdicts)
    for (const auto &[Name, Count] : Counts)
      Verdicts[Subject][Name] += Count;
  for (const auto &[Kind, Count] : Other.Findings)
    Findings[Kind] += Count;
  InBaseline += Other.InBaseline;
  Disagreements += Other.Disagreements;
  InternalErrors += Other.InternalErrors;
}

uint64_t Stats::findingCount() const {
  return sum_of(make_second_range(Findings));
}

json::Object toJSON(const Signature &S) {
  return json::Object{
      {"subject", S.Subject}, {"cause", S.Cause}, {"traits", S.Traits}};
}

bool fromJSON(const json::Value &V, Signature &S, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("subject", S.Subject) && O.map("cause", S.Cause) &&
         O.map("traits", S.Traits);
}

namespace {

struct Tally {
  Signature Kind;
  uint64_t Count = 0;
};

bool fromJSON(const json::Value &V, Tally &T, json::Path P) {
  return fromJSON(V, T.Kind, P) &&
         json::ObjectMapper(V, P).map("count", T.Count);
}

} // namespace

json::Object toJSON(const Stats &S) {
  json::Object Verdicts;
  for (const auto &[Subject, Counts] : S.Verdicts) {
    json::Object Row;
    for (const auto &[Name, Count] : Counts)
      Row[Name] = Count;
    Verdicts[Subject] = std::move(Row);
  }
  json::Array Findings;
  for (const auto &[Kind, Count] : S.Findings) {
    json::Object Entry = toJSON(Kind);
    Entry["count"] = Count;
    Findings.push_back(std::move(Entry));
  }
  return json::Object{{"programs", S.Programs},
                      {"seconds", S.Seconds},
                      {"verdicts", std::move(Verdicts)},
                      {"findings", std::move(Findings)},
                      {"in_baseline", S.InBaseline},
                      {"disagreements", S.Disagreements},
                      {"internal_errors", S.InternalErrors}};
}

bool fromJSON(const json::Value &V, Stats &S, json::Path P) {
  json::ObjectMapper O(V, P);
  std::vector<Tally> Findings;
  if (!O || !O.map("programs", S.Programs) || !O.map("seconds", S.Seconds) ||
      !O.map("verdicts", S.Verdicts) || !O.map("findings", Findings) ||
      !O.mapOptional("in_baseline", S.InBaseline) ||
      !O.map("disagreements", S.Disagreements) ||
      !O.map("internal_errors", S.InternalErrors))
    return false;
  for (const Tally &T : Findings)
    S.Findings[T.Kind] += T.Count;
  return true;
}

} // namespace ptrfuzz
