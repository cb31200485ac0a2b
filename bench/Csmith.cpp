#include "fuzz/Csmith.h"
#include "bench/Bench.h"
#include "ir/Markers.h"
#include "ir/ProgramFile.h"
#include "oracle/search/Plan.h"
#include "subject/Managers.h"
#include "support/Compilers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz {

/// Csmith's main is renamed, so that the checksum can be a function's result.
static constexpr StringLiteral ChecksumEpilogue = R"(
#undef main
uint32_t checksum(void) { csmith_main(); return ~crc32_context; }
int main(void) { printf("%u", checksum()); }
)";

/// The program's IR: as the front end wrote it, or optimized for an odd seed.
static Expected<std::unique_ptr<Module>> wholeProgram(uint32_t Seed,
                                                      LLVMContext &Context) {
  Expected<std::string> Bitcode = compileCsmith(
      {.Seed = Seed,
       // Csmith takes the addresses of packed fields, and accesses through
       // those are UB, which the interpreter would report.
       .Flags = {"--no-packed-struct", "--no-argc", "--max-funcs", "4",
                 "--max-block-depth", "3", "--max-array-dim", "2"},
       .Epilogue = ChecksumEpilogue,
       .ClangFlags = {"-O2", "-Dmain=csmith_main", "-DNOT_PRINT_CHECKSUM"}});
  if (!Bitcode)
    return Bitcode.takeError();
  Expected<std::unique_ptr<Module>> M =
      parseProgram(*Bitcode, "csmith", Context);
  if (M && Seed % 2)
    cantFail(Managers::create(""))->run("default<O2>", **M);
  return M;
}

/// What \p M prints, or nothing if it does not end within a second.
static Expected<std::string> nativeChecksum(Module &M) {
  std::unique_ptr<ScratchFolder> Folder;
  std::string Clang;
  std::string File;
  if (Error E = ScratchFolder::create().moveInto(Folder))
    return E;
  if (Error E = findClang().moveInto(Clang))
    return E;
  if (Error E = Folder->write("program.ll", printProgram(M)).moveInto(File))
    return E;
  std::string Binary = Folder->path() + "/program";
  if (Error E = outputOf({Clang, "-O0", File, "-o", Binary}).takeError())
    return E;
  Expected<RunResult> Run = runProgram(Binary, {.Allowed = {.Seconds = 1}});
  if (!Run)
    return Run.takeError();
  if (!Run->succeeded() && Run->End.How != Ending::Kind::Hung)
    return createStringError("a Csmith program " + Run->End.Summary);
  return Run->StandardOutput;
}

/// The checksum, or why there is none.
static std::string interpretedChecksum(const Module &M) {
  // As much as a native run does in its second.
  constexpr uint64_t MaxSteps = 4'000'000'000;
  Expected<exec::Bytecode> P =
      exec::Bytecode::decode(*M.getFunction("checksum"));
  if (!P)
    return "unsupported: " + toString(P.takeError());
  Witness Input{.Pristine = true};
  exec::placeGlobals(*P, Input);
  exec::Machine Run(*P, Input, {.MaxSteps = MaxSteps});
  if (Run.run() == exec::Status::OutOfSteps)
    return "out of steps";
  if (Run.status() != exec::Status::Returned)
    return "no result: " + Run.reason();
  const exec::Scalar &Sum = Run.result().front();
  return Sum.poison() ? "poison" : utostr(Sum.Bits.getZExtValue());
}

Error benchChecksums(const BenchOptions &Options) {
  unsigned Agree = 0;
  unsigned Differ = 0;
  unsigned Endless = 0;
  for (uint64_t Seed = Options.Seed; Agree + Differ < Options.WholePrograms;
       ++Seed) {
    LLVMContext Context;
    std::unique_ptr<Module> M;
    std::string Native;
    if (Error E = wholeProgram(Seed, Context).moveInto(M))
      return E;
    if (Error E = nativeChecksum(*M).moveInto(Native))
      return E;
    if (Native.empty()) {
      ++Endless;
      continue;
    }
    std::string Ours = interpretedChecksum(*M);
    ++(Ours == Native ? Agree : Differ);
    if (Ours != Native)
      errs() << formatv("seed {0}: natively {1}, interpreted {2}\n", Seed,
                        Native, Ours);
  }
  outs() << "| Csmith programs | Same checksum | Skipped as endless |\n"
            "|--:|--:|--:|\n"
         << formatv("| {0} | {1} | {2} |\n\n", Agree + Differ, Agree, Endless);
  if (Differ)
    return createStringError("the interpreter disagrees with native runs");
  return Error::success();
}

static bool isRuntimeCheck(const Instruction &I) {
  return isMarkerCall(I) &&
         is_contained({Marker::Check, Marker::Difference},
                      cantFail(parseMarker(cast<CallBase>(I))));
}

Error benchCsmith(const BenchOptions &Options) {
  std::vector<std::unique_ptr<Subject>> Analysis;
  if (Error E = createSubjects({.Analyses = {"laa"}}).moveInto(Analysis))
    return E;
  CsmithSource Source;
  unsigned Claims = 0;
  unsigned Checks = 0;
  Stopwatch Time;
  for (unsigned I = 0; I < Options.Count; ++I) {
    Expected<std::string> Text = Source.generate(Options.Seed + I);
    if (!Text)
      return Text.takeError();
    LLVMContext Context;
    std::unique_ptr<Module> M = cantFail(parseProgram(*Text, "", Context));
    Answer TheAnswer = Analysis.front()->run(*M->getFunction("f"));
    if (TheAnswer.What != Answer::Kind::Claims)
      continue;
    ++Claims;
    Checks += any_of(instructions(*TheAnswer.Result), isRuntimeCheck);
  }
  double Count = Options.Count;
  outs() << "| Programs cut from Csmith | With a claim of laa | With a "
            "run-time check | Mean ms |\n|--:|--:|--:|--:|\n"
         << formatv("| {0} | {1:P1} | {2:P1} | {3:F1} |\n\n", Options.Count,
                    Claims / Count, Checks / Count,
                    1000 * Time.seconds() / Count);
  return Error::success();
}

} // namespace ptrfuzz
