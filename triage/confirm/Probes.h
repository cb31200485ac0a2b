// Shows a false claim of a points-to analysis without ptrfuzz.
//
// The program gets a call `MAYALIAS(a, b)` with the two pointers that the claim
// keeps apart, which is how SVF's own tests are written. SVF fails on it if it
// finds that they do not alias. A driver defines the function, and so sees on a
// real processor that they do.

#ifndef PTRFUZZ_TRIAGE_CONFIRM_PROBES_H
#define PTRFUZZ_TRIAGE_CONFIRM_PROBES_H

#include "store/Bug.h"

namespace ptrfuzz {

struct Probed {
  /// It has a `main`, which gives the program its witness.
  std::unique_ptr<llvm::Module> Program;
  /// C that defines MAYALIAS.
  std::string Driver;
};

/// \p F is the function of \p R, which has a violation.
llvm::Expected<Probed> probe(const Record &R, const llvm::Function &F);

/// Whether SVF's check of MAYALIAS fails on the module in \p File.
bool failsInSvf(const SubjectOptions &Options, const std::string &File);

llvm::Expected<Confirmation> confirmPointsTo(const Record &R,
                                             const llvm::Function &F);

} // namespace ptrfuzz

#endif
