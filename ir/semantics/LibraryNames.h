// The library functions whose meaning passes know by name.

#ifndef PTRFUZZ_IR_SEMANTICS_LIBRARYNAMES_H
#define PTRFUZZ_IR_SEMANTICS_LIBRARYNAMES_H

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/TargetParser/Triple.h"

namespace ptrfuzz {

/// Use only its names and prototypes, which are the same for every target.
inline const llvm::TargetLibraryInfoImpl &libraryNames() {
  static const llvm::TargetLibraryInfoImpl Names(
      llvm::Triple("x86_64-unknown-linux-gnu"));
  return Names;
}

} // namespace ptrfuzz

#endif
