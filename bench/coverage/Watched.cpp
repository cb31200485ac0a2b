#include "bench/coverage/Watched.h"
#include "bench/coverage/Breakpoints.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

/// Each library with its files.
static constexpr std::pair<StringLiteral, StringLiteral> Sources[] = {
    {"Analysis", "LoopAccessAnalysis.cpp BasicAliasAnalysis.cpp "
                 "PHITransAddr.cpp MemoryDependenceAnalysis.cpp MemorySSA.cpp "
                 "MemoryLocation.cpp Loads.cpp GlobalsModRef.cpp "
                 "DependenceAnalysis.cpp"},
    {"ScalarOpts", "GVN.cpp DeadStoreElimination.cpp MemCpyOptimizer.cpp "
                   "LICM.cpp LoopDistribute.cpp LoopLoadElimination.cpp "
                   "EarlyCSE.cpp LoopIdiomRecognize.cpp"},
    {"TransformUtils", "VNCoercion.cpp"},
    {"Vectorize", "LoadStoreVectorizer.cpp"},
};

Expected<std::vector<WatchedFile>> watchSubjects(bool WithLines) {
  std::vector<WatchedFile> Files;
  std::vector<uint8_t *> Starts;
  for (const auto &[Library, Names] : Sources)
    for (const StringRef Name : split(Names, ' ')) {
      WatchedFile &File = Files.emplace_back(Name);
      if (Error E = findCode(Library, Name, WithLines).moveInto(File.Functions))
        return E;
      for (const CodeFunction &F : File.Functions)
        append_range(Starts,
                     map_range(F.Blocks, std::mem_fn(&CodeBlock::Start)));
    }
  if (Error E = setBreakpoints(Starts))
    return E;
  return Files;
}

} // namespace ptrfuzz
