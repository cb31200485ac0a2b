// The targets whose code can be run here, and the commands that build it.

#ifndef PTRFUZZ_REPLAY_PLATFORM_H
#define PTRFUZZ_REPLAY_PLATFORM_H

#include "support/Run.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

namespace ptrfuzz::replay {

/// One command. Its first word is looked up in PATH.
struct Step {
  std::vector<std::string> Words;
  /// The Debian package that has the program.
  std::string Package;
  /// The file that gets its standard output, if any.
  std::string Output;

  std::string shell() const;
  /// Fails if the program is not installed.
  llvm::Expected<RunResult> run(const ScratchFolder &In,
                                Limits Allowed = {}) const;
  /// Also fails, with its complaint, if the program does.
  llvm::Expected<std::string> outputIn(const ScratchFolder &In,
                                       Limits Allowed = {}) const;
};

struct Platform {
  llvm::StringRef Name;
  llvm::StringRef Emulator;
  /// Lists have spaces between their words.
  llvm::StringRef LlcFlags;
  llvm::StringRef ClangFlags;
  /// C that defines Linux's numbers, and the assembly of a system call.
  llvm::StringRef Numbers;
  llvm::StringRef SystemCall;

  llvm::Triple triple() const { return llvm::Triple(Name); }

  /// Whether the byte order and the pointers of \p M are those of this
  /// platform.
  bool suits(const llvm::Module &M) const;
  /// Gives \p M this triple and layout, which may change what it does.
  void adopt(llvm::Module &M) const;

  /// Fails if a program that the steps below need is not installed.
  llvm::Error checkTools() const;

  /// What makes `llc` write code for this platform.
  std::vector<std::string> llcFlags() const;
  /// STEM.ll to STEM.o.
  Step compile(llvm::StringRef Source, llvm::StringRef Stem,
               llvm::StringRef Level) const;
  /// driver.c to driver.o.
  Step compileDriver() const;
  /// program.c, as \p Flags say.
  Step compileC(llvm::StringRef Flags) const;
  /// STEM.o and driver.o to the program STEM. \p Internal are the symbols of
  /// the former that the driver needs all the same.
  std::vector<Step> link(llvm::StringRef Stem,
                         llvm::ArrayRef<std::string> Internal,
                         uint64_t ImageBase) const;
  /// STEM to STEM.txt.
  Step execute(llvm::StringRef Stem) const;
};

llvm::ArrayRef<Platform> platforms();

/// The Linux platform with the processor of \p T, or null.
const Platform *platformFor(const llvm::Triple &T);

} // namespace ptrfuzz::replay

#endif
