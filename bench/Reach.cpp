#include "bench/Bench.h"
#include "ir/ProgramFile.h"
#include "subject/Catalog.h"
#include "support/ProcessPool.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

/// Whether \p A is only the form that one of \p Preparations gives \p F.
static bool isOnlyPrepared(const Function &F, const Answer &A,
                           ArrayRef<std::unique_ptr<Subject>> Preparations) {
  const std::string Text = printProgram(*A.Owner);
  return any_of(Preparations, [&](const std::unique_ptr<Subject> &S) {
    return printProgram(*S->run(F).Owner) == Text;
  });
}

/// On how many of \p Count programs \p Acts holds. A program that ends its
/// worker is not among them.
static Expected<uint64_t> countInWorkers(uint64_t Count, const Limits &Allowed,
                                         function_ref<bool(uint64_t)> Acts) {
  uint64_t Acted = 0;
  auto OnResult = [&](size_t, TaskResult<bool> &Result) {
    Acted += Result.Value == true;
  };
  if (Error E = forEachTask<bool>({.Tasks = Count, .Allowed = Allowed}, Acts,
                                  OnResult))
    return E;
  return Acted;
}

Error benchReach(const BenchOptions &Options) {
  SubjectOptions Wanted = Options.Chosen.Subjects;
  Wanted.All = Wanted.Analyses.empty() && Wanted.Pipelines.empty();
  std::vector<std::unique_ptr<Subject>> Subjects;
  if (Error E = createFuzzingSubjects(Wanted).moveInto(Subjects))
    return E;
  // Loop passes do this much even to a loop that they then leave alone.
  const auto Preparations = cantFail(
      createSubjects({.Pipelines = {"loop-simplify", "loop-simplify,lcssa",
                                    "polly-custom<prepare>"}}));

  outs() << formatv("Reach on {0} programs a subject, seed {1}:\n\n"
                    "| Subject | Claim or change | By shape |\n|---|--:|---|\n",
                    Options.Count, Options.Seed);
  outs().flush();
  for (const std::unique_ptr<Subject> &S : Subjects) {
    const std::vector<const Shape *> Shapes = shapesFor(S->name());
    const uint64_t Each = divideCeil(Options.Count, Shapes.size());
    double Total = 0;
    std::string Details;
    for (const Shape *Form : Shapes) {
      auto Acts = [&](uint64_t Number) {
        Random Rng(mix(Options.Seed, Number));
        LLVMContext Context;
        const std::unique_ptr<Module> M = generate(*Form, Rng, Context);
        const Function &F = *mainEntry(*M);
        const Answer A = S->run(F);
        return A.What == Answer::Kind::Claims ||
               (A.What == Answer::Kind::Rewritten &&
                !isOnlyPrepared(F, A, Preparations));
      };
      Expected<uint64_t> Count =
          countInWorkers(Each, Options.Chosen.Allowed, Acts);
      if (!Count)
        return Count.takeError();
      const auto Acted = static_cast<double>(*Count);
      Total += Acted;
      Details += formatv("{0}{1} {2:P0}", Details.empty() ? "" : ", ",
                         Form->Name, Acted / Each);
    }
    outs() << formatv("| {0} | {1:P0} | {2} |\n", S->name(),
                      Total / (Each * Shapes.size()), Details);
    outs().flush();
  }
  outs() << '\n';
  return Error::success();
}

} // namespace ptrfuzz
