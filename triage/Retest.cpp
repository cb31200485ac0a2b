#include "triage/Retest.h"
#include "store/ProgramFile.h"
#include "triage/Symptom.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz {

static bool diesOf(const Answer &Said, StringRef Cause) {
  if (Cause == "invalid-ir")
    return Said.What == Answer::Kind::Invalid;
  // Whether time or memory runs out first depends on the machine.
  return Said.What == Answer::Kind::Died &&
         (Said.Death == Ending::Kind::Crashed) == (Cause == "crash");
}

static Retest retestCrash(const Record &What, const Function &F,
                          const Answer &Said, Oracle &O) {
  return {.Judged = judge(O, F, Said),
          .Same = diesOf(Said, What.Kind.Cause),
          .Absent =
              is_contained({Answer::Kind::Nothing, Answer::Kind::Claims,
                            Answer::Kind::Rewritten, Answer::Kind::Compiled},
                           Said.What)};
}

static Retest retestViolation(const Finding &Wanted, const Function &F,
                              const Answer &Said, Oracle &O) {
  auto IsSame = [&](const Finding &Other) {
    return symptomOf(Other.Cause) == symptomOf(Wanted.Cause);
  };
  const SaveAndRestore Suggested(O.Suggested, std::vector{Wanted.Replay});
  Judgement Replayed;
  {
    const SaveAndRestore Options(O.Options);
    O.Options.Inputs = O.Options.SolverBudget = 0;
    Replayed = judgeWritten(O, F, Said);
  }
  if (any_of(Replayed.Findings, IsSame))
    return {.Judged = std::move(Replayed), .Same = true};

  const Judgement Written = judgeWritten(O, F, Said);
  Retest Result{.Judged = allowForLeftOut(Written, Said)};
  Result.Same = any_of(Result.Judged.Findings, IsSame);
  Result.Absent = !Result.Same && (Replayed.Result == Verdict::Tested ||
                                   Replayed.Result == Verdict::NoClaim ||
                                   Written.Result == Verdict::Proved);
  return Result;
}

Expected<Retest> retest(const Record &What, const std::string &Program,
                        const std::string &Opt, Oracle &O) {
  Expected<Settings> Chosen = What.settings();
  if (!Chosen)
    return Chosen.takeError();
  LLVMContext Context;
  std::unique_ptr<Module> Whole;
  if (Error E = parseProgram(Program, "program.ll", Context).moveInto(Whole))
    return E;
  const std::vector<const Function *> Functions = definedFunctions(*Whole);
  const auto Named = find_if(Functions, [&](const Function *F) {
    return functionName(*F) == What.Function;
  });
  if (Named == Functions.end())
    return createStringError("program.ll does not define @" + What.Function);

  Chosen->Subjects.Opt = Opt;
  std::unique_ptr<Subject> Under;
  if (Error E = createLoneSubject(Chosen->subjects()).moveInto(Under))
    return Retest{Judgement::of(Verdict::Unsupported, toString(std::move(E)))};
  std::unique_ptr<Module> Owner;
  const Function &F = extractProgram(**Named, Owner);
  Under->adapt(*Owner);
  const Answer Said = Under->run(F);
  return What.Violation ? retestViolation(*What.Violation, F, Said, O)
                        : retestCrash(What, F, Said, O);
}

} // namespace ptrfuzz
