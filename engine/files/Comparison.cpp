#include "engine/files/Comparison.h"
#include "engine/files/Facts.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz {
namespace {

class Comparison {
public:
  Comparison(Engine &TheEngine, MutableArrayRef<Evaluation> Sides,
             ArrayRef<std::string> Names)
      : TheEngine(TheEngine), Original(*Sides[0].Entry), Sides(Sides),
        Names(Names) {}

  json::Object run();

private:
  Evaluation replay(size_t Side, SharedAnswer A, const Witness &Input);
  void settle(const Question &Q, size_t One, size_t Other);
  void listOwnFindings(size_t Side, size_t Other, StringRef List);
  void add(StringRef List, size_t Side, json::Object Entry);

  Engine &TheEngine;
  const Function &Original;
  MutableArrayRef<Evaluation> Sides;
  ArrayRef<std::string> Names;
  std::vector<std::optional<Facts>> Known;
  /// Every input that has broken a claim about this program.
  std::vector<Witness> Witnesses;
  std::map<StringRef, json::Array> Lists;
};

} // namespace

static bool hasCause(const Judgement &J, StringRef Cause) {
  return any_of(J.Findings, [&](const Finding &F) { return F.Cause == Cause; });
}

/// Adds to \p J what a replay has found.
static void adopt(Judgement &J, const Judgement &Replayed) {
  if (Replayed.Result != Verdict::Unsound)
    return;
  if (J.Result == Verdict::Proved)
    J.Disagreement = "a concrete run breaks what Z3 has proved";
  J.Result = Verdict::Unsound;
  J.Detail.clear();
  J.Bound = 0;
  for (const Finding &F : Replayed.Findings)
    if (!hasCause(J, F.Cause))
      J.Findings.push_back(F);
}

void Comparison::add(StringRef List, size_t Side, json::Object Entry) {
  Entry["side"] = json::fixUTF8(Names[Side]);
  Lists[List].push_back(std::move(Entry));
}

Evaluation Comparison::replay(size_t Side, SharedAnswer A,
                              const Witness &Input) {
  const SaveAndRestore Suggested(TheEngine.Suggested, std::vector{Input});
  const SaveAndRestore Options(TheEngine.Chosen.Judging);
  TheEngine.Chosen.Judging.Inputs = TheEngine.Chosen.Judging.SolverBudget = 0;
  return TheEngine.evaluate(Original, *Sides[Side].Under, std::move(A));
}

/// Each answer is judged alone, so that no other wrong answer is taken for it.
void Comparison::settle(const Question &Q, size_t One, size_t Other) {
  const std::array Both = {One, Other};
  std::array<SharedAnswer, 2> Alone;
  std::array<Judgement, 2> Judged;
  for (auto [Side, A, J] : zip(Both, Alone, Judged)) {
    A = std::make_shared<Answer>(
        aliasClaimAlone(Original, Q, Known[Side]->at(Q).Alias));
    const SaveAndRestore Suggested(TheEngine.Suggested, Witnesses);
    J = TheEngine.evaluate(Original, *Sides[Side].Under, A).Judged;
    for (const Finding &F : J.Findings)
      Witnesses.push_back(F.Replay);
  }
  for (const Finding &F : Judged[1].Findings)
    adopt(Judged[0], replay(One, Alone[0], F.Replay).Judged);

  json::Array Answers;
  json::Array Wrong;
  for (auto [Side, J] : zip(Both, Judged)) {
    json::Object Entry = toJSON(J);
    Entry["side"] = json::fixUTF8(Names[Side]);
    Entry["answer"] = Known[Side]->at(Q).Text;
    if (J.Result == Verdict::Unsound)
      Wrong.push_back(Entry["side"]);
    Answers.push_back(std::move(Entry));
  }
  Lists["contradictions"].push_back(
      json::Object{{"about", json::fixUTF8(describe(Original, Q))},
                   {"answers", std::move(Answers)},
                   {"wrong", std::move(Wrong)}});
}

/// Lists what is wrong with \p Side and not with \p Other.
void Comparison::listOwnFindings(size_t Side, size_t Other, StringRef List) {
  const Judgement &Own = Sides[Side].Judged;
  const Judgement &Others = Sides[Other].Judged;
  auto Add = [&](bool Cleared, json::Object Entry) {
    if (!Cleared)
      Entry["other"] = json::fixUTF8(Names[Other]);
    Entry["verdict"] = nameOf(Own.Result);
    // The two lists are about the side that is not the baseline.
    add(Cleared ? List : "undecided", Cleared ? std::max(Side, Other) : Side,
        std::move(Entry));
  };
  if (Own.Result == Verdict::Crash && Others.Result != Verdict::Crash)
    Add(Known[Other].has_value(),
        json::Object{{"detail", json::fixUTF8(Own.Detail)}});
  for (const Finding &F : Own.Findings) {
    // A cause that remains is not fixed, but it may be new in another claim.
    if (any_of(Others.Findings, [&](const Finding &Like) {
          return Like.Cause == F.Cause && (Side == 0 || Like.Claim == F.Claim);
        }))
      continue;
    const Verdict Replayed =
        replay(Other, Sides[Other].TheAnswer, F.Replay).OfWritten;
    if (Replayed != Verdict::Unsound)
      Add(Replayed == Verdict::Tested || Replayed == Verdict::NoClaim ||
              Others.Result == Verdict::Proved,
          json::Object{{"finding", F}});
  }
}

json::Object Comparison::run() {
  for (const Evaluation &E : Sides) {
    Known.push_back(readFacts(Original, *E.TheAnswer));
    for (const Finding &F : E.Judged.Findings)
      Witnesses.push_back(F.Replay);
  }
  for (size_t Other : seq(Known.size()))
    for (size_t One : seq(Other))
      if (Known[One] && Known[Other])
        for (const auto &[Q, TheAnswer] : *Known[One])
          if (Known[Other]->contains(Q) &&
              contradict(TheAnswer, Known[Other]->at(Q)))
            settle(Q, One, Other);
  for (auto [Side, E] : enumerate(Sides))
    for (const Witness &Input : Witnesses)
      adopt(E.Judged, replay(Side, E.TheAnswer, Input).Judged);

  for (size_t Side : seq<size_t>(1, Sides.size())) {
    listOwnFindings(Side, 0, "newly_unsound");
    listOwnFindings(0, Side, "fixed");
    if (Known[0] && Known[Side])
      for (const Change &C : changesBetween(Original, *Known[0], *Known[Side],
                                            Sides[0].TheAnswer->LeftOut !=
                                                Sides[Side].TheAnswer->LeftOut))
        add("precision", Side,
            json::Object{{"kind", C.Kind},
                         {"change", C.How},
                         {"about", json::fixUTF8(C.About)},
                         {"before", json::fixUTF8(C.Before)},
                         {"after", json::fixUTF8(C.After)}});
  }
  Verdict Worst = Verdict::NoClaim;
  for (auto [Side, E] : enumerate(Sides)) {
    Worst = std::min(Worst, E.Judged.Result);
    add("sides", Side, toJSON(E.Judged));
  }
  json::Object Result{{"verdict", nameOf(Worst)}};
  for (auto &[Name, Entries] : Lists)
    Result[Name] = std::move(Entries);
  return Result;
}

json::Object compare(Engine &TheEngine, MutableArrayRef<Evaluation> Sides,
                     ArrayRef<std::string> Names) {
  return Comparison(TheEngine, Sides, Names).run();
}

} // namespace ptrfuzz
