#include "bench/support/PlainCsmith.h"
#include "bench/Bench.h"
#include "support/Compilers.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

/// What the program prints and how it ends. Nothing if it does not end.
static Expected<std::optional<std::string>>
behaviour(const ScratchFolder &Folder, std::vector<std::string> Build,
          StringRef Level) {
  const std::string Binary = Folder.path() + "/program";
  append_values(Build, Level.str(), "-o", Binary);
  Expected<RunResult> Step = runProgram(Build, {.Allowed = {.Seconds = 60}});
  if (!Step)
    return Step.takeError();
  if (!Step->succeeded())
    return "clang " + Level.str() + " " + Step->End.Summary;
  Step = runProgram(Binary, {.Allowed = {.Seconds = 1}});
  if (!Step)
    return Step.takeError();
  if (Step->End.How == Ending::Kind::Hung)
    return std::nullopt;
  return Step->StandardOutput + Step->End.Summary;
}

Expected<uint64_t> runPlainCsmith(uint64_t Seed, unsigned Seconds,
                                  std::map<std::string, double> &Found) {
  std::unique_ptr<ScratchFolder> Folder;
  std::string Clang;
  if (Error E = ScratchFolder::create().moveInto(Folder))
    return E;
  if (Error E = findClang().moveInto(Clang))
    return E;
  uint64_t Compared = 0;
  Random Rng(Seed);
  for (const Stopwatch Watch; Watch.seconds() < Seconds;) {
    const auto Number = static_cast<uint32_t>(Rng.next());
    std::vector<std::string> Build;
    if (Error E = writeCsmith({.Seed = Number}, *Folder).moveInto(Build))
      return E;
    Build.insert(Build.begin(), Clang);
    std::optional<std::string> Plain;
    std::optional<std::string> Optimized;
    if (Error E = behaviour(*Folder, Build, "-O0").moveInto(Plain))
      return E;
    if (!Plain)
      continue;
    if (Error E = behaviour(*Folder, Build, "-O2").moveInto(Optimized))
      return E;
    ++Compared;
    if (Plain != Optimized)
      Found["csmith --seed " + utostr(Number)] = Watch.seconds();
  }
  return Compared;
}

} // namespace ptrfuzz
