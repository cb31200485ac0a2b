// A pass pipeline as a flat list, so that passes can be taken out of it.

#ifndef PTRFUZZ_SUBJECT_PIPELINE_H
#define PTRFUZZ_SUBJECT_PIPELINE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace ptrfuzz {

struct PassStep {
  /// The adaptors around it, the outermost first, such as "loop-mssa".
  std::vector<std::string> Nest;
  std::string Name;
  /// What stands between its angle brackets.
  std::vector<std::string> Parameters;

  /// Without its nest.
  std::string text() const;
};

std::vector<PassStep> splitPipeline(llvm::StringRef Pipeline);
std::string joinPipeline(llvm::ArrayRef<PassStep> Steps);

} // namespace ptrfuzz

#endif
