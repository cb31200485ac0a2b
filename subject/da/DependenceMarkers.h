// Writes the answers of DependenceAnalysis as markers.

#ifndef PTRFUZZ_SUBJECT_DA_DEPENDENCEMARKERS_H
#define PTRFUZZ_SUBJECT_DA_DEPENDENCEMARKERS_H

#include "subject/Subject.h"

namespace ptrfuzz {

struct PrintedDependence {
  llvm::Instruction *Source;
  llvm::Instruction *Sink;
  /// Such as "none!" or "flow [0 <]!", and then the lines of its assumptions.
  std::string Text;
  /// For each level, if they are known. The text has none beside a distance.
  llvm::SmallVector<unsigned, 3> Directions;
};

/// Fails if a text cannot be read.
llvm::Error writeDependences(Answer &A, llvm::ArrayRef<PrintedDependence> All);

} // namespace ptrfuzz

#endif
