// Where a pass has been at work.

#ifndef PTRFUZZ_ORACLE_PAIRS_CHANGEDBLOCKS_H
#define PTRFUZZ_ORACLE_PAIRS_CHANGEDBLOCKS_H

#include "oracle/exec/Experiment.h"

namespace ptrfuzz::exec {

/// The blocks of \p After's entry function that are like none of \p Before, or
/// else those of its callees. If the two differ only in other ways, such as in
/// attributes, it is the first block.
Blocks changedBlocks(const Bytecode &Before, const Bytecode &After);

} // namespace ptrfuzz::exec

#endif
