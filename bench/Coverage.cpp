// Which blocks of LLVM's own code the programs of a corpus run.

#include "bench/Bench.h"
#include "native/Chores.h"
#include "store/ProgramFile.h"
#include "subject/coverage/Tripwires.h"
#include "subject/coverage/Watched.h"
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
  auto Do = [&](size_t I) -> json::Value {
    runSubjects(Programs[I], Subjects);
    return takeTripped();
  };
  auto OnResult = [&](size_t, const json::Value &Blocks) {
    for (const json::Value &Block : *Blocks.getAsArray())
      Ran[*Block.getAsInteger()] = true;
  };
  auto OnDeath = [](size_t, const Ending &) {};
  if (Error E =
          Chores{Programs.size(), Options.Chosen.Allowed, Do, OnResult, OnDeath}
              .run())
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
  auto Body = [&] { logAllUnhandledErrors(measure(Options), outs()); };
  std::unique_ptr<Worker> Child;
  if (Error E = Worker::fork(Body, {0, 0}).moveInto(Child))
    return E;
  Child->Echo = &outs();
  const Ending End = Child->finish([](const json::Object &) {});
  return End.How == Ending::Kind::Finished
             ? Error::success()
             : createStringError("the measurement " + End.Summary);
}

} // namespace ptrfuzz
