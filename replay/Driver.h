// Writes the C program that replays witnesses, and says what it should print.

#ifndef PTRFUZZ_REPLAY_DRIVER_H
#define PTRFUZZ_REPLAY_DRIVER_H

#include "replay/Linkable.h"
#include "replay/Platform.h"
#include "replay/Recording.h"

namespace ptrfuzz::replay {

struct Replay {
  const exec::Bytecode &Program;
  const Linkable &Linked;
  const Witness &Input;
  uint64_t MaxSteps;
  /// A pass's output, if the driver is to serve that too. If there is none, the
  /// bytes around those that are touched are printed as well.
  const exec::Bytecode *After = nullptr;
  /// Whether objects are arrays, wherever the linker puts those. Else they are
  /// mapped at the witness's addresses. Globals are always the linker's.
  bool Anywhere = false;
  /// Whether the second build may leave anything in the internal globals, as a
  /// pass that sees the whole module may.
  bool OwnsGlobals = false;
};

class Driver {
public:
  explicit Driver(const Platform &Target) : Target(Target) {}

  /// Declares \p F, and stands in for all that its module only declares.
  void addProgram(const llvm::Function &F, const Linkable &Linked);

  /// Adds a run of a program that has been added. Returns what the interpreter
  /// says that it prints. The error names what cannot be replayed.
  llvm::Expected<std::string> addRun(const Replay &R);

  std::string text() const;
  const Platform &target() const { return Target; }
  /// The steps from STEM.o and driver.o to STEM.txt.
  std::vector<Step> linkAndRun(llvm::StringRef Stem) const;

  /// What each run printed.
  static std::vector<llvm::StringRef> split(llvm::StringRef Output);
  /// The first lines in which two such texts differ.
  static std::pair<llvm::StringRef, llvm::StringRef>
  firstDifference(llvm::StringRef A, llvm::StringRef B);
  /// Whether a run says that this machine could not set it up.
  static bool couldNotStart(llvm::StringRef Printed);

private:
  class RunWriter;

  struct Stub {
    std::string Head;
    std::string Body;
    std::string Tail;
  };

  const Platform &Target;
  std::string Declarations;
  /// By symbol.
  std::map<std::string, Stub> Stubs;
  std::set<std::string> Internal;
  std::set<std::string> Mentioned;
  std::vector<std::string> Runs;
  std::set<ObjectId> Objects;
  std::vector<std::pair<uint64_t, uint64_t>> Mapped;
};

} // namespace ptrfuzz::replay

#endif
