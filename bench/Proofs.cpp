#include "bench/Bench.h"
#include "subject/Catalog.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

static bool hasLoop(const Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Edges;
  FindFunctionBackedges(F, Edges);
  return !Edges.empty();
}

Error benchProofs(const BenchOptions &Options) {
  // A subject that seldom acts must not take for ever.
  constexpr unsigned TriesPerProgram = 20;
  outs() << formatv(
      "Proofs of generated loops, with the limits of `check`, seed {0}:\n\n"
      "| Subject | Changed programs | Unsound | Decided | Proved, of the sound "
      "ones | Disagreements |\n|---|--:|--:|--:|--:|--:|\n",
      Options.Seed);
  Engine Judge{Settings()};
  for (const std::unique_ptr<Subject> &S : Options.Subjects) {
    const std::vector<const Shape *> Shapes = shapesFor(S->name());
    std::map<Verdict, unsigned> Counts;
    unsigned Programs = 0;
    unsigned Decided = 0;
    unsigned Disagreements = 0;
    Random Rng(Options.Seed);
    for (unsigned Try = 0;
         Programs < Options.Count && Try < TriesPerProgram * Options.Count;
         ++Try) {
      LLVMContext Context;
      const std::unique_ptr<Module> M =
          generate(*Shapes[Try % Shapes.size()], Rng, Context);
      if (!hasLoop(*mainEntry(*M)))
        continue;
      const Judgement J = Judge.evaluate(*mainEntry(*M), *S).Judged;
      Programs += J.Result != Verdict::NoClaim;
      ++Counts[J.Result];
      Decided += J.Result == Verdict::Proved || J.Result == Verdict::Unsound ||
                 (J.Result == Verdict::Bounded &&
                  J.Bound >= Judge.Chosen.Judging.Unroll);
      Disagreements += !J.Disagreement.empty();
    }
    const unsigned Unsound = Counts[Verdict::Unsound];
    outs() << formatv(
        "| {0} | {1} | {2} | {3:P1} | {4:P1} | {5} |\n", S->name(), Programs,
        Unsound, 1.0 * Decided / std::max(Programs, 1U),
        1.0 * Counts[Verdict::Proved] / std::max(Programs - Unsound, 1U),
        Disagreements);
    outs().flush();
  }
  outs() << '\n';
  return Error::success();
}

} // namespace ptrfuzz
