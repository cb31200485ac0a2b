// LLVM's pass and analysis managers, set up as opt sets them up.

#ifndef PTRFUZZ_SUBJECT_MANAGERS_H
#define PTRFUZZ_SUBJECT_MANAGERS_H

#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class TargetMachine;
class Triple;
} // namespace llvm

namespace ptrfuzz {

/// Null for a module without a known target, which gets LLVM's generic costs.
std::unique_ptr<llvm::TargetMachine> makeMachine(const llvm::Triple &T);

class Managers {
public:
  /// Fails if \p AAPipeline names an unknown analysis.
  static llvm::Expected<std::unique_ptr<Managers>>
  create(llvm::StringRef AAPipeline);
  ~Managers();

  /// Fails if \p Pipeline does not parse.
  llvm::Error check(llvm::StringRef Pipeline);
  void run(llvm::StringRef Pipeline, llvm::Module &M);

  /// Calls \p Use with the analyses of \p M's functions. They are dropped
  /// afterwards.
  void analyze(llvm::Module &M,
               llvm::function_ref<void(llvm::FunctionAnalysisManager &)> Use);

private:
  struct Target;

  explicit Managers(llvm::StringRef AAPipeline);
  Target &targetFor(const llvm::Triple &Triple);

  std::string AAPipeline;
  llvm::StringMap<std::unique_ptr<Target>> Targets;
};

} // namespace ptrfuzz

#endif
