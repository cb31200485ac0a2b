// Makes findings of loose files, such as libFuzzer's artifacts.

#ifndef PTRFUZZ_TRIAGE_ARTIFACTS_H
#define PTRFUZZ_TRIAGE_ARTIFACTS_H

#include "triage/Triage.h"

namespace ptrfuzz {

/// For each file, the IDs of its findings.
using FindingsByFile = std::map<std::string, std::vector<std::string>>;

/// Judges every function in the files or folders \p Paths, and saves all that
/// fails. This process must not have started Z3.
llvm::Expected<FindingsByFile> addArtifacts(WorkFolder &Work,
                                            llvm::ArrayRef<std::string> Paths,
                                            const Settings &Chosen,
                                            const TriageOptions &Options,
                                            TriageListener &Listener);

} // namespace ptrfuzz

#endif
