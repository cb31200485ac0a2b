#include "fuzz/Baseline.h"

using namespace llvm;

namespace ptrfuzz {

Expected<std::unique_ptr<Baseline>> Baseline::create(const Settings &Chosen) {
  if (Chosen.Baseline.empty())
    return nullptr;
  auto Result = std::make_unique<Baseline>();
  SubjectOptions Options = Chosen.subjects();
  Options.Opt = Chosen.Baseline;
  if (Error E = createFuzzingSubjects(Options).moveInto(Result->Subjects)) {
    std::string Problem = toString(std::move(E));
    StringRef Rest = Problem;
    Rest.consume_front("--opt: ");
    return createStringError("--baseline: " + Rest);
  }
  // What `check` would find in the baseline must not be reported as new.
  Result->Judging = {.Addresses = Chosen.Judging.Addresses,
                     .PoisonInputs = Chosen.Judging.PoisonInputs};
  Result->Judging.SolverSeconds = Chosen.Judging.SolverSeconds;
  return Result;
}

void Baseline::adapt(Module &M) const {
  if (!Subjects.empty())
    Subjects.front()->adapt(M);
}

bool Baseline::shares(const Subject &Under, const Function &Program,
                      const Judgement &Failure) {
  auto Twin = find_if(Subjects, [&](const std::unique_ptr<Subject> &S) {
    return S->name() == Under.name();
  });
  if (Twin == Subjects.end())
    return false;
  Answer Said = (*Twin)->run(Program);
  if (Failure.Result == Verdict::Crash)
    return Said.What == Answer::Kind::Died ||
           Said.What == Answer::Kind::Invalid;

  Judge.Suggested.clear();
  for (const Finding &F : Failure.Findings)
    Judge.Suggested.push_back(F.Replay);
  // The witnesses alone mostly settle it.
  Judge.Options = Judging;
  Judge.Options.Inputs = Judge.Options.SolverBudget = 0;
  if (judge(Judge, Program, Said).Result == Verdict::Unsound)
    return true;
  Judge.Suggested.clear();
  Judge.Options = Judging;
  return judge(Judge, Program, Said).Result == Verdict::Unsound;
}

} // namespace ptrfuzz
