#include "fuzz/Comparison.h"
#include "store/ProgramFile.h"
#include "subject/Facts.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz {
namespace {

class Comparison {
public:
  Comparison(Oracle &O, const Function &Program, ArrayRef<Opinion> Opinions,
             function_ref<void(size_t)> OnStep)
      : O(O), Program(Program), Opinions(Opinions), OnStep(OnStep) {}

  json::Object run();

private:
  Judgement judgeSide(size_t Side, const Answer &Said);
  void judgeSides();
  Judgement replay(size_t Side, const Answer &Said, const Witness &Input);
  void settle(const Question &Q, size_t One, size_t Other);
  void listOwnFindings(size_t Side, size_t Other, StringRef List);
  void add(StringRef List, size_t Side, json::Object Entry);

  Oracle &O;
  const Function &Program;
  ArrayRef<Opinion> Opinions;
  function_ref<void(size_t)> OnStep;

  std::vector<std::optional<Facts>> Known;
  std::vector<Judgement> Verdicts;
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
  Entry["side"] = json::fixUTF8(Opinions[Side].Side);
  Lists[List].push_back(std::move(Entry));
}

Judgement Comparison::judgeSide(size_t Side, const Answer &Said) {
  OnStep(Side);
  SaveAndRestore Suggested(O.Suggested, Witnesses);
  Judgement J = judge(O, Program, Said);
  for (const Finding &F : J.Findings)
    Witnesses.push_back(F.Replay);
  return J;
}

Judgement Comparison::replay(size_t Side, const Answer &Said,
                             const Witness &Input) {
  OnStep(Side);
  SaveAndRestore Suggested(O.Suggested, std::vector{Input});
  SaveAndRestore Options(O.Options);
  O.Options.Inputs = 0;
  O.Options.SolverBudget = 0;
  return judgeWritten(O, Program, Said);
}

/// Each answer is judged alone, so that no other wrong answer is taken for it.
void Comparison::settle(const Question &Q, size_t One, size_t Other) {
  const std::array Sides = {One, Other};
  std::array<Answer, 2> Alone;
  std::array<Judgement, 2> Judged;
  for (auto [Side, Said, J] : zip(Sides, Alone, Judged)) {
    Said = aliasClaimAlone(Program, Q, Known[Side]->at(Q).Alias);
    J = judgeSide(Side, Said);
  }
  for (const Finding &F : Judged[1].Findings)
    adopt(Judged[0], replay(One, Alone[0], F.Replay));

  json::Array Answers;
  json::Array Wrong;
  for (auto [Side, J] : zip(Sides, Judged)) {
    json::Object Entry = toJSON(J);
    Entry["side"] = json::fixUTF8(Opinions[Side].Side);
    Entry["answer"] = Known[Side]->at(Q).Text;
    if (J.Result == Verdict::Unsound)
      Wrong.push_back(Entry["side"]);
    Answers.push_back(std::move(Entry));
  }
  Lists["contradictions"].push_back(
      json::Object{{"about", json::fixUTF8(describe(Program, Q))},
                   {"answers", std::move(Answers)},
                   {"wrong", std::move(Wrong)}});
}

void Comparison::judgeSides() {
  // Most programs get one answer from all sides, which is judged once.
  StringMap<size_t> Seen;
  std::vector<size_t> Tried;
  for (auto [Side, Each] : enumerate(Opinions)) {
    size_t Same = Side;
    if (Known[Side] && Each.Said.What != Answer::Kind::Nothing)
      Same = Seen.try_emplace(printProgram(*Each.Said.Owner) +
                                  join(Each.Said.LeftOut, ""),
                              Side)
                 .first->second;
    Judgement J = Each.Failure   ? *Each.Failure
                  : Same != Side ? Verdicts[Same]
                                 : judgeSide(Side, Each.Said);
    Verdicts.push_back(std::move(J));
    Tried.push_back(Same != Side ? Tried[Same] : Witnesses.size());
  }
  for (auto [Side, Each] : enumerate(Opinions))
    if (!Each.Failure)
      for (const Witness &Input : drop_begin(Witnesses, Tried[Side]))
        adopt(Verdicts[Side], replay(Side, Each.Said, Input));
}

/// Lists what is wrong with \p Side and not with \p Other.
void Comparison::listOwnFindings(size_t Side, size_t Other, StringRef List) {
  const Judgement &Own = Verdicts[Side];
  const Judgement &Others = Verdicts[Other];
  auto Add = [&](bool Cleared, json::Object Entry) {
    if (!Cleared)
      Entry["other"] = json::fixUTF8(Opinions[Other].Side);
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
    Verdict Replayed =
        Opinions[Other].Failure
            ? Verdict::Unknown
            : replay(Other, Opinions[Other].Said, F.Replay).Result;
    if (Replayed != Verdict::Unsound)
      Add(Replayed == Verdict::Tested || Replayed == Verdict::NoClaim ||
              Others.Result == Verdict::Proved,
          json::Object{{"finding", F}});
  }
}

json::Object Comparison::run() {
  for (auto [Side, Each] : enumerate(Opinions)) {
    OnStep(Side);
    Known.push_back(Each.Failure ? std::nullopt
                                 : readFacts(Program, Each.Said));
  }
  for (size_t Other : seq(Known.size()))
    for (size_t One : seq(Other))
      if (Known[One] && Known[Other])
        for (const auto &[Q, Said] : *Known[One])
          if (Known[Other]->contains(Q) &&
              contradict(Said, Known[Other]->at(Q)))
            settle(Q, One, Other);
  judgeSides();

  for (size_t Side : seq<size_t>(1, Opinions.size())) {
    listOwnFindings(Side, 0, "newly_unsound");
    listOwnFindings(0, Side, "fixed");
    if (Known[0] && Known[Side])
      for (const Change &C : changesBetween(Program, *Known[0], *Known[Side]))
        add("precision", Side,
            json::Object{{"kind", C.Kind},
                         {"change", C.How},
                         {"about", json::fixUTF8(C.About)},
                         {"before", json::fixUTF8(C.Before)},
                         {"after", json::fixUTF8(C.After)}});
  }
  Verdict Worst = Verdict::NoClaim;
  for (auto [Side, J] : enumerate(Verdicts)) {
    Worst = std::min(Worst, J.Result);
    add("sides", Side, toJSON(J));
  }
  json::Object Result{{"verdict", nameOf(Worst)}};
  for (auto &[Name, Entries] : Lists)
    Result[Name] = std::move(Entries);
  return Result;
}

json::Object compare(Oracle &O, const Function &Program,
                     ArrayRef<Opinion> Opinions,
                     function_ref<void(size_t)> OnStep) {
  return Comparison(O, Program, Opinions, OnStep).run();
}

} // namespace ptrfuzz
