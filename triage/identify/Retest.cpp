#include "triage/identify/Retest.h"
#include "ir/ProgramFile.h"
#include "triage/identify/Symptom.h"

using namespace llvm;

namespace ptrfuzz {

static bool diesOf(const Answer &TheAnswer, StringRef Cause) {
  if (Cause == "invalid-ir")
    return TheAnswer.What == Answer::Kind::Invalid;
  // Whether time or memory runs out first depends on the machine.
  return TheAnswer.What == Answer::Kind::Died &&
         (TheAnswer.Death == Ending::Kind::Crashed) == (Cause == "crash");
}

static Retest retestCrash(const Record &What, const Evaluation &E) {
  const Answer &TheAnswer = *E.TheAnswer;
  return {.Judged = E.Judged,
          .Same = diesOf(TheAnswer, What.Kind.Cause),
          .Absent =
              is_contained({Answer::Kind::Nothing, Answer::Kind::Claims,
                            Answer::Kind::Rewritten, Answer::Kind::Compiled},
                           TheAnswer.What)};
}

static Retest retestViolation(const Finding &Wanted, const Function &F,
                              Subject &Under, Engine &TheEngine) {
  auto IsSame = [&](const Finding &Other) {
    return symptomOf(Other.Cause) == symptomOf(Wanted.Cause);
  };
  TheEngine.Suggested = {Wanted.Replay};
  OracleOptions &Options = TheEngine.Chosen.Judging;
  const OracleOptions Full = Options;
  Options.Inputs = Options.SolverBudget = 0;
  const Evaluation Replayed = TheEngine.evaluate(F, Under);
  if (any_of(Replayed.Judged.Findings, IsSame))
    return {.Judged = Replayed.Judged, .Same = true};

  Options = Full;
  const Evaluation Searched = TheEngine.evaluate(F, Under, Replayed.TheAnswer);
  Retest Result{Searched.Judged, any_of(Searched.Judged.Findings, IsSame)};
  Result.Absent = !Result.Same && (Replayed.OfWritten == Verdict::Tested ||
                                   Replayed.OfWritten == Verdict::NoClaim ||
                                   Searched.OfWritten == Verdict::Proved);
  return Result;
}

Expected<Retest> retest(const Record &What, const std::string &Program,
                        const std::string &Opt, const OracleOptions &Judging) {
  Expected<Settings> Chosen = What.settings();
  if (!Chosen)
    return Chosen.takeError();
  LLVMContext Context;
  std::unique_ptr<Module> Whole;
  if (Error E = parseProgram(Program, "program.ll", Context).moveInto(Whole))
    return E;
  const Function *Named = findFunction(*Whole, What.Function);
  if (!Named)
    return createStringError("program.ll does not define @" + What.Function);

  Chosen->Subjects.build() = Opt;
  std::unique_ptr<Subject> Under;
  if (Error E = createLoneSubject(Chosen->subjects()).moveInto(Under))
    return Retest{Judgement::of(Verdict::Unsupported, toString(std::move(E)))};
  const auto Alone = ptrfuzz::Program::copy(*Named);
  Engine TheEngine({.Judging = Judging});
  TheEngine.adapt(*Alone.Owner, Under.get());
  return What.Violation
             ? retestViolation(*What.Violation, Alone.entry(), *Under,
                               TheEngine)
             : retestCrash(What, TheEngine.evaluate(Alone.entry(), *Under));
}

} // namespace ptrfuzz
