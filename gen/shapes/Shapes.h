// The rows of the table of shapes.

#ifndef PTRFUZZ_GEN_SHAPES_SHAPES_H
#define PTRFUZZ_GEN_SHAPES_SHAPES_H

#include "gen/Generator.h"

namespace ptrfuzz::gen {

Shape::Recipe buildForkedLoop;
Shape::Recipe buildPointerPhi;
Shape::Recipe buildPhiChain;
Shape::Recipe buildSelectTree;
Shape::Recipe buildGlobalChain;
Shape::Recipe buildAliasQuery;
Shape::Recipe buildVectorLoop;
Shape::Recipe buildCarriedLoop;
Shape::Recipe buildInvariantLoop;
Shape::Recipe buildTwinPaths;
Shape::Recipe buildGuardedAccess;
Shape::Recipe buildCopyChain;
Shape::Recipe buildSharedPlaces;
Shape::Recipe buildFillLoop;
Shape::Recipe buildMatrixLoop;
Shape::Recipe buildAdjacentLoops;
Shape::Recipe buildPieces;
Shape::Recipe buildLoopNest;
Shape::Recipe buildCountedLoop;
Shape::Recipe buildTargetLoop;
Shape::Recipe buildSearchLoop;
Shape::Recipe buildKnownObjects;
Shape::Recipe buildPointerCompares;
Shape::Recipe buildFieldCompares;
Shape::Recipe buildLanes;
Shape::Recipe buildFlatPointers;
Shape::Recipe buildNarrowing;
Shape::Recipe buildStackSlots;
Shape::Recipe buildStrings;
Shape::Recipe buildTableLookup;
Shape::Recipe buildSlices;
Shape::Recipe buildPhasedLoop;
Shape::Recipe buildStateMachine;
Shape::Recipe buildAggregates;
Shape::Recipe buildDifferences;
Shape::Recipe buildLinkedNodes;
Shape::Recipe buildRecordLoop;
Shape::Recipe buildScanLoop;
Shape::Recipe buildFlatMatrix;
Shape::Recipe buildColdPaths;
Shape::Recipe buildRecursion;
Shape::Recipe buildTailCalls;
Shape::Recipe buildCallers;
Shape::Recipe buildTwinCallees;
Shape::Recipe buildCallGraph;
Shape::Recipe buildWholeProgram;

} // namespace ptrfuzz::gen

#endif
