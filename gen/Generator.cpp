#include "gen/Generator.h"
#include "gen/Repair.h"
#include "gen/shapes/Shapes.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr Shape Shapes[] = {
    {"forked-loop", "A loop whose addresses are chosen by selects and phis",
     gen::buildForkedLoop},
    {"pointer-phi", "Diamonds that merge nearly equal addresses, then load",
     gen::buildPointerPhi},
    {"phi-chain", "Nested loops that carry a value through a chain of phis",
     gen::buildPhiChain},
    {"select-tree", "Nested selects of almost adjacent addresses, for AMDGPU",
     gen::buildSelectTree},
    {"global-chain", "A line of stores through pointers kept in globals",
     gen::buildGlobalChain, 2 * MaxProgramSize},
    {"alias-query", "Accesses at sums of scaled unknowns, with mixed flags",
     gen::buildAliasQuery},
    {"vector-loop", "A loop over arrays that asks to be vectorized",
     gen::buildVectorLoop},
    {"carried-loop", "A loop that loads what an earlier iteration stored",
     gen::buildCarriedLoop},
    {"invariant-loop", "A loop over arrays that also accesses a fixed address",
     gen::buildInvariantLoop},
    {"twin-paths", "A branch whose paths hold nearly the same code",
     gen::buildTwinPaths},
    {"guarded-access", "An access under a condition that may be speculated",
     gen::buildGuardedAccess},
    {"copy-chain", "Bytes that are set, then copied from buffer to buffer",
     gen::buildCopyChain},
    {"shared-places", "Many accesses to few places, on many paths",
     gen::buildSharedPlaces},
    {"fill-loop", "A loop that sets or copies elements as they are",
     gen::buildFillLoop},
    {"matrix-loop", "A nest of two loops over the rows and columns of arrays",
     gen::buildMatrixLoop},
    {"adjacent-loops", "Two loops of one trip count over the same arrays",
     gen::buildAdjacentLoops},
    {"pieces",
     "A value that is accessed piece by piece, or whole for one piece",
     gen::buildPieces},
    {"loop-nest", "Up to three loops whose subscripts meet in few iterations",
     gen::buildLoopNest},
    {"counted-loop", "A loop with an odd start, step or test, near a wrap",
     gen::buildCountedLoop},
    {"target-loop",
     "A vector-loop for AVX, SVE or RISC-V, often with a folded tail",
     gen::buildTargetLoop},
    {"search-loop", "A loop that only reads, and leaves at the first match",
     gen::buildSearchLoop},
    {"known-objects",
     "Pointers near the ends of objects of known size and alignment",
     gen::buildKnownObjects},
    {"pointer-compares",
     "Comparisons of addresses that imply one another, or nearly",
     gen::buildPointerCompares},
    {"field-compares", "Two records that are compared field by field",
     gen::buildFieldCompares},
    {"lanes", "Like statements on elements that are adjacent, or nearly",
     gen::buildLanes},
    {"flat-pointers",
     "Generic pointers that are cast from an address space of AMDGPU",
     gen::buildFlatPointers},
    {"narrowing",
     "Wide accesses of which a part matters, and narrow ones in a row",
     gen::buildNarrowing},
    {"stack-slots", "Locals whose lifetimes follow one another, or overlap",
     gen::buildStackSlots},
    {"strings", "Calls of the C library's string functions, among accesses",
     gen::buildStrings},
    {"table-lookup", "A load from a constant table, which is often compared",
     gen::buildTableLookup},
    {"slices", "A local that is accessed in overlapping slices of many types",
     gen::buildSlices},
    {"phased-loop", "A loop that branches on how far its counter has come",
     gen::buildPhasedLoop},
    {"state-machine", "A loop around a switch whose cases choose the next case",
     gen::buildStateMachine},
    {"aggregates", "Structs and arrays that are loaded and stored whole",
     gen::buildAggregates},
    {"differences", "Distances between addresses, which become indices again",
     gen::buildDifferences},
    {"linked-nodes", "Nodes that point to one another, or to themselves",
     gen::buildLinkedNodes},
    {"record-loop",
     "A loop that treats all fields of a record alike, or nearly",
     gen::buildRecordLoop},
    {"scan-loop", "A loop that looks for a zero, as strlen does",
     gen::buildScanLoop},
    {"flat-matrix", "A nest of two loops that walks one array from end to end",
     gen::buildFlatMatrix},
    {"cold-paths", "Locals that are used on paths which are marked as cold",
     gen::buildColdPaths},
    {"recursion", "A function that calls itself, and has work left afterwards",
     gen::buildRecursion, MaxProgramSize, true},
    {"tail-calls", "Records that are passed on by value, in tail calls",
     gen::buildTailCalls, MaxProgramSize, true},
    {"callers", "A function of another shape with a caller, and maybe a twin",
     gen::buildCallers, 2 * MaxProgramSize, true},
    {"twin-callees", "Two functions that are nearly the same, and their caller",
     gen::buildTwinCallees, 2 * MaxProgramSize, true},
    {"call-graph", "Functions that share globals, the heap and one another",
     gen::buildCallGraph, 2 * MaxProgramSize, true},
    {"whole-program", "The same with more pointers, and nothing outside it",
     gen::buildWholeProgram, 3 * MaxProgramSize, true},
};

ArrayRef<Shape> allShapes() { return Shapes; }

const Shape *findShape(StringRef Name) {
  const Shape *Found =
      find_if(Shapes, [&](const Shape &S) { return S.Name == Name; });
  return Found == std::end(Shapes) ? nullptr : Found;
}

const Shape *originOf(const Module &M) {
  return findShape(M.getSourceFileName());
}

std::unique_ptr<Module> generate(const Shape &S, Random &Rng,
                                 LLVMContext &Context,
                                 const Favourites &Liked) {
  // Most candidates are good, so this many bad ones in a row are no accident.
  constexpr unsigned Attempts = 1000;
  for (unsigned I = 0; I < Attempts; ++I) {
    auto M = std::make_unique<Module>("", Context);
    M->setSourceFileName(S.Name);
    S.Build(*M, Rng, Liked);
    assert(!verifyModule(*M, &errs()) && "a shape built invalid IR");
    Function &F = *M->getFunction("f");
    if (M->getInstructionCount() <= S.MaxSize &&
        gen::repair(F) != gen::Health::Hopeless)
      return M;
  }
  reportFatalInternalError("shape " + S.Name + " makes no program without UB");
}

} // namespace ptrfuzz
