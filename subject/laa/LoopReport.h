// Splits what `opt` prints of LoopAccessAnalysis and ScalarEvolution into its
// parts, which are still text.

#ifndef PTRFUZZ_SUBJECT_LAA_LOOPREPORT_H
#define PTRFUZZ_SUBJECT_LAA_LOOPREPORT_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace ptrfuzz {

using LineRefs = std::vector<llvm::StringRef>;

struct LoopReport {
  struct Group {
    llvm::StringRef Line, Low, High;
    LineRefs Members;
    /// The value behind each member. Printed only for a group in a check.
    LineRefs Pointers;
  };
  struct Dependence {
    llvm::StringRef Kind, From, To;
  };

  bool Safe = false;
  std::optional<uint64_t> SafeBits;
  /// What LLVM 17 and earlier print in place of SafeBits.
  std::optional<uint64_t> SafeBytes;
  llvm::StringRef Remark;
  bool TooManyDependences = false;
  std::vector<Dependence> Dependences;
  std::vector<Group> Groups;
  std::vector<std::pair<unsigned, unsigned>> Checks;
  bool InvariantDependence = false;
  LineRefs Predicates;
  /// Instructions, and their expressions under the predicates.
  std::vector<std::pair<llvm::StringRef, llvm::StringRef>> Rewritten;
};

/// \p Text is what follows the name of the loop. The error quotes a line.
llvm::Expected<LoopReport>
parseLoopReport(llvm::ArrayRef<llvm::StringRef> Text);

struct FunctionReport {
  struct Evolution {
    llvm::StringRef Instruction, Expression, Dispositions;
  };

  /// By the name of the header, which is printed with no quotes or escapes.
  llvm::StringMap<LineRefs> Loops;
  std::vector<Evolution> Values;
  /// The lines about trip counts, from the `%` of the header on.
  LineRefs Counts;
};

/// By the name of the function.
llvm::StringMap<FunctionReport> splitReports(llvm::StringRef Text);

} // namespace ptrfuzz

#endif
