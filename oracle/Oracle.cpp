#include "oracle/Oracle.h"
#include "oracle/exec/ClaimExperiment.h"
#include "oracle/exec/PairExperiment.h"
#include "oracle/exec/Search.h"
#include "oracle/ir/Markers.h"
#include "oracle/smt/Solver.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz {

Oracle::Oracle(const OracleOptions &Options) : Options(Options) {}
Oracle::~Oracle() = default;

bool hasClaims(const Function &F) {
  return any_of(instructions(F), isMarkerCall);
}

static Judgement test(const exec::Program &P, exec::Experiment &E,
                      const OracleOptions &Options) {
  exec::Search Inputs(P, Options);
  Judgement J;
  for (unsigned I = 0; I < Options.Inputs; ++I)
    if (std::optional<Witness> Input = Inputs.next();
        Input && E.run(*Input, Inputs.stepLimit()).Conclusive) {
      Inputs.keepLast();
      ++J.Runs;
    }
  J.Findings = std::move(E.Findings);
  J.Result = !J.Findings.empty() ? Verdict::Unsound
             : J.Runs            ? Verdict::Tested
                                 : Verdict::Unknown;
  J.Detail = formatv("{0} runs", J.Runs);
  return J;
}

Expected<Judgement> Oracle::judgeClaims(const Function &F) {
  LoopInfo LI{DominatorTree(const_cast<Function &>(F))};
  Expected<Claims> All = Claims::read(F, LI);
  if (!All)
    return All.takeError();
  Expected<exec::Program> P = exec::Program::decode(F);
  if (!P)
    return Judgement::of(Verdict::Unsupported, toString(P.takeError()));
  exec::ClaimExperiment E(*P, LI, *All);
  return test(*P, E, Options);
}

Expected<Judgement> Oracle::judgeRefinement(const Function &Before,
                                            const Function &After) {
  LoopInfo OldLoops{DominatorTree(const_cast<Function &>(Before))};
  LoopInfo NewLoops{DominatorTree(const_cast<Function &>(After))};
  Expected<exec::Program> Old = exec::Program::decode(Before);
  if (!Old)
    return Judgement::of(Verdict::Unsupported, toString(Old.takeError()));
  Expected<exec::Program> New = exec::Program::decode(After, &*Old);
  if (!New)
    return Judgement::of(Verdict::Unsupported, toString(New.takeError()));
  exec::PairExperiment E(*Old, *New, OldLoops, NewLoops);
  return test(*Old, E, Options);
}

} // namespace ptrfuzz
