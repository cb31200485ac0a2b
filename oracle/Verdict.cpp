#include "oracle/Verdict.h"
#include "ir/Names.h"
#include "support/Message.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr std::array<StringLiteral, 5> ShowsNames = {
    "value", "ub", "poison", "provenance", "claim"};

StringRef nameOf(Verdict V) {
  static constexpr std::array<StringLiteral, AllVerdicts.size()> Names = {
      "crash",  "unsound", "unknown", "unsupported",
      "tested", "bounded", "proved",  "no-claim"};
  return Names[static_cast<size_t>(V)];
}

StringRef nameOf(Shows S) { return ShowsNames[static_cast<size_t>(S)]; }

void Judgement::merge(Judgement Other) {
  bool SmallerBound = Other.Result == Result && Other.Bound < Bound;
  if (Other.Result < Result || SmallerBound) {
    Result = Other.Result;
    Detail = std::move(Other.Detail);
    Bound = Other.Bound;
    Blocks = Other.Blocks;
    BlocksRun = Other.BlocksRun;
  }
  Runs += Other.Runs;
  SolverSeconds += Other.SolverSeconds;
  for (Finding &F : Other.Findings)
    Findings.push_back(std::move(F));
  if (Disagreement.empty())
    Disagreement = std::move(Other.Disagreement);
}

static json::Value toJSON(const Span &S) {
  return json::Object{{"low", hex(S.Low)}, {"high", hex(S.High)}};
}

static bool fromJSON(const json::Value &V, Span &S, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && mapHex(O, "low", S.Low, P) && mapHex(O, "high", S.High, P);
}

static json::Value toJSON(const Fault &F) {
  return json::Object{{"site", F.Site}, {"bytes", F.Bytes}};
}

static bool fromJSON(const json::Value &V, Fault &F, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("site", F.Site) && O.map("bytes", F.Bytes);
}

json::Value toJSON(const Finding &F) {
  json::Object O{{"cause", F.Cause},   {"shows", nameOf(F.How)},
                 {"claim", F.Claim},   {"evidence", F.Evidence},
                 {"input", F.Input},   {"traits", F.Traits},
                 {"witness", F.Replay}};
  if (!F.Location.empty())
    O["location"] = json::fixUTF8(F.Location);
  if (!F.Unusual.empty())
    O["unusual"] = F.Unusual;
  if (!F.Faults.empty())
    O["faults"] = F.Faults;
  if (!F.Ranges.empty())
    O["ranges"] = F.Ranges;
  return O;
}

bool fromJSON(const json::Value &V, Finding &F, json::Path P) {
  json::ObjectMapper O(V, P);
  std::string How;
  if (!O || !O.map("cause", F.Cause) || !O.map("shows", How) ||
      !O.map("claim", F.Claim) || !O.map("evidence", F.Evidence) ||
      !O.map("input", F.Input) || !O.map("traits", F.Traits) ||
      !O.mapOptional("location", F.Location) || !O.map("witness", F.Replay) ||
      !O.mapOptional("unusual", F.Unusual) ||
      !O.mapOptional("faults", F.Faults) || !O.mapOptional("ranges", F.Ranges))
    return false;
  const auto *Name = find(ShowsNames, How);
  if (Name == ShowsNames.end()) {
    P.field("shows").report("unknown way of showing");
    return false;
  }
  F.How = static_cast<Shows>(Name - ShowsNames.begin());
  return true;
}

json::Object toJSON(const Judgement &J) {
  json::Object O{{"verdict", nameOf(J.Result)}};
  if (!J.Detail.empty())
    O["detail"] = json::fixUTF8(J.Detail);
  if (J.Result == Verdict::Bounded)
    O["bound"] = J.Bound;
  if (J.Runs)
    O["runs"] = J.Runs;
  if (J.Blocks) {
    O["blocks"] = J.Blocks;
    O["blocks_run"] = J.BlocksRun;
  }
  if (!J.Findings.empty())
    O["findings"] = J.Findings;
  if (!J.Disagreement.empty())
    O["disagreement"] = J.Disagreement;
  if (!J.Steps.empty())
    O["steps"] = encode(J.Steps);
  return O;
}

void print(raw_ostream &OS, const Finding &F, unsigned Indent) {
  auto Section = [&](StringRef Label, ArrayRef<std::string> Lines) {
    for (const std::string &Line : Lines) {
      OS.indent(Indent) << left_justify(Label, 9) << Line << '\n';
      Label = "";
    }
  };
  Section("cause:", F.Cause + " (shows as: " + nameOf(F.How).str() + ")");
  if (!F.Location.empty())
    Section("at:", F.Location);
  Section("claim:", F.Claim);
  Section("witness:", F.Input);
  if (!F.Unusual.empty())
    Section("unusual:", join(F.Unusual, ", ") +
                            ": the language allows it, and no usual input was "
                            "found to show this");
  Section("but:", F.Evidence);
}

} // namespace ptrfuzz
