// Which blocks of LLVM's own code the programs of a corpus run.

#include "bench/Bench.h"
#include "bench/coverage/Breakpoints.h"
#include "bench/coverage/Watched.h"
#include "ir/ProgramFile.h"
#include "subject/Catalog.h"
#include "support/ProcessPool.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

/// Those of --work's corpus, or else fresh ones.
static std::vector<std::string> programsFor(const BenchOptions &Options) {
  std::vector<std::string> Programs;
  if (!Options.Work.empty()) {
    const WorkFolder Work(Options.Work);
    for (const std::string &Name : Work.listEntries())
      Programs.push_back(Work.readEntry(Name));
    return Programs;
  }
  Random Rng(Options.Seed);
  for (unsigned I = 0; I < Options.CorpusSize; ++I) {
    LLVMContext Context;
    Programs.push_back(printProgram(
        *generate(allShapes()[I % allShapes().size()], Rng, Context)));
  }
  return Programs;
}

static void runSubjects(const std::string &Text,
                        ArrayRef<std::unique_ptr<Subject>> Subjects) {
  LLVMContext Context;
  const auto M = expectedToOptional(parseProgram(Text, "", Context));
  if (!M)
    return;
  for (const Function *F : definedFunctions(**M))
    for (const std::unique_ptr<Subject> &S : Subjects)
      if (isAimedAt(**M, S->name()))
        S->run(*F);
}

/// Names the lines of \p F of which no block has run, or else counts blocks.
static void printGaps(const CodeFunction &F, ArrayRef<char> Ran) {
  std::map<unsigned, bool> Lines;
  for (const auto [Block, Did] : zip(F.Blocks, Ran))
    Lines[Block.Line] |= Did;
  const size_t Missed = count(Ran, false);
  if (!Missed)
    return;
  outs() << formatv(
      "- `{0}`: {1} of {2} blocks",
      StringRef(demangle(F.Symbol)).rsplit('(').first.take_front(100), Missed,
      Ran.size());
  ListSeparator Next(" ", ", lines ");
  for (const auto &[Line, Did] : Lines)
    if (Line && !Did && Missed < Ran.size())
      outs() << Next << Line;
  outs() << '\n';
}

static Error measure(const BenchOptions &Options) {
  SubjectOptions Wanted = Options.Chosen.Subjects;
  Wanted.All = Wanted.empty();
  std::vector<std::unique_ptr<Subject>> Subjects;
  if (Error E = createFuzzingSubjects(Wanted).moveInto(Subjects))
    return E;
  const std::vector<std::string> Programs = programsFor(Options);
  std::vector<WatchedFile> Files;
  if (Error E = watchSubjects(Options.Gaps).moveInto(Files))
    return E;

  std::vector<char> Ran;
  for (const WatchedFile &File : Files)
    for (const CodeFunction &F : File.Functions)
      Ran.resize(Ran.size() + F.Blocks.size());
  auto Do = [&](size_t I) {
    runSubjects(Programs[I], Subjects);
    return takeHits();
  };
  auto OnResult = [&](size_t, TaskResult<std::vector<uint64_t>> &Blocks) {
    for (const uint64_t Block : Blocks.Value.value_or(std::vector<uint64_t>()))
      Ran[Block] = true;
  };
  if (Error E = forEachTask<std::vector<uint64_t>>(
          {.Tasks = Programs.size(), .Allowed = Options.Chosen.Allowed}, Do,
          OnResult))
    return E;

  std::string Table =
      formatv("{0} programs:\n\n| File | Blocks | Run | Functions "
              "| Entered |\n|---|--:|--:|--:|--:|\n",
              Programs.size());
  ArrayRef<char> Rest = Ran;
  for (const WatchedFile &File : Files) {
    if (Options.Gaps)
      outs() << "Not run in " << File.Name << ":\n";
    const ArrayRef<char> From = Rest;
    unsigned Entered = 0;
    for (const CodeFunction &F : File.Functions) {
      Entered += Rest.front();
      if (Options.Gaps)
        printGaps(F, Rest.take_front(F.Blocks.size()));
      Rest = Rest.drop_front(F.Blocks.size());
    }
    const ArrayRef<char> Own = From.drop_back(Rest.size());
    Table +=
        formatv("| {0} | {1} | {2:P0} | {3} | {4} |\n", File.Name, Own.size(),
                static_cast<double>(count(Own, true)) / Own.size(),
                File.Functions.size(), Entered);
  }
  outs() << Table << '\n';
  return Error::success();
}

// The breakpoints must not slow the benchmarks that follow.
Error benchCoverage(const BenchOptions &Options) {
  auto Measure = [&]() -> Expected<bool> {
    if (Error E = measure(Options))
      return E;
    return true;
  };
  const TaskResult<bool> Done = runInWorker<bool>(Measure, {0, 0}, &outs());
  return Done.Value ? Error::success()
                    : createStringError("the measurement: " + Done.Problem);
}

} // namespace ptrfuzz
