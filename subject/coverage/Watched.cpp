#include "subject/coverage/Watched.h"
#include "subject/coverage/Tripwires.h"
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
  if (Error E = layTripwires(Starts))
    return E;
  return Files;
}

Expected<RareBlocks> RareBlocks::create() {
  if (Error E = watchSubjects(/*WithLines=*/false).takeError())
    return E;
  return RareBlocks();
}

std::vector<uint32_t> RareBlocks::take() {
  constexpr unsigned Often = 32;
  std::vector<uint32_t> Blocks = takeTripped();
  for (const uint32_t Block : Blocks) {
    Hits.resize(std::max<size_t>(Hits.size(), Block + 1));
    if (++Hits[Block] < Often)
      rearm(Block);
  }
  return Blocks;
}

} // namespace ptrfuzz
