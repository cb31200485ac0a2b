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

/// Loads pass plugins, for as long as the process lasts. Their flags are known
/// from then on. The error names the plugin and what is wrong with it.
llvm::Error loadPlugins(llvm::ArrayRef<std::string> Paths);

class Managers {
public:
  /// Fails if \p AAPipeline names an unknown analysis. \p Plugins have been
  /// through loadPlugins().
  static llvm::Expected<std::unique_ptr<Managers>>
  create(llvm::StringRef AAPipeline, llvm::ArrayRef<std::string> Plugins = {});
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

  Managers(llvm::StringRef AAPipeline, llvm::ArrayRef<std::string> Plugins);
  Target &targetFor(const llvm::Triple &Triple);

  std::string AAPipeline;
  std::vector<std::string> Plugins;
  llvm::StringMap<std::unique_ptr<Target>> Targets;
};

} // namespace ptrfuzz

#endif
