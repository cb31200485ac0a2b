// Holds a pass's output to the attributes that it has gained and whose breach
// changes nothing within the run, such as `captures`: only a caller would
// suffer. A promise is broken if the original does what it rules out, and the
// output still does so.

#ifndef PTRFUZZ_ORACLE_PAIRS_ADDEDPROMISES_H
#define PTRFUZZ_ORACLE_PAIRS_ADDEDPROMISES_H

#include "oracle/Verdict.h"
#include "oracle/exec/Bytecode.h"

namespace ptrfuzz::exec {

/// Whether \p After has any function or call with attributes or aliasing
/// metadata that \p Before lacks. If not, no promise can be broken.
bool mayAddPromises(const Bytecode &Before, const Bytecode &After);

/// The broken promises, one for each attribute, without their inputs. The two
/// programs must agree on \p Input in all else.
std::vector<Finding> brokenPromises(const Bytecode &Before,
                                    const Bytecode &After, const Witness &Input,
                                    uint64_t MaxSteps);

} // namespace ptrfuzz::exec

#endif
