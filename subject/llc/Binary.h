// The machine code of some programs, and its runs beside the interpreter's.

#ifndef PTRFUZZ_SUBJECT_LLC_BINARY_H
#define PTRFUZZ_SUBJECT_LLC_BINARY_H

#include "replay/Driver.h"
#include "subject/llc/Llc.h"

namespace ptrfuzz {

/// A program for the target. Its symbols are unlike those of any other.
struct Unit {
  std::unique_ptr<llvm::Module> Owner;
  exec::Bytecode Decoded;
  replay::Linkable Linked;
};

class Binary {
public:
  /// \p Units must outlive it. If it is null, \p Failure says why.
  static std::unique_ptr<Binary> compile(const Llc &Tool,
                                         llvm::ArrayRef<const Unit *> Units,
                                         Limits Allowed, Answer &Failure);

  /// A judgement for each program all of whose runs went well.
  std::vector<std::optional<Judgement>> clear(const OracleOptions &Options);

  /// For a binary of one program.
  Judgement judge(const Oracle &O);

private:
  struct Run {
    const Unit *Of;
    Witness Input;
    uint64_t MaxSteps;
    std::string Predicted;
    std::string Printed;

    /// Whether the processor that ran it may lack one of its instructions.
    bool WrongProcessor = false;

    bool counts() const {
      return !WrongProcessor && !replay::Driver::couldNotStart(Printed);
    }
    bool differs() const { return counts() && Printed != Predicted; }
  };

  explicit Binary(const replay::Platform &Target) : Target(Target) {}

  static void addInputs(const Unit &U, const OracleOptions &Options,
                        std::vector<Run> &Runs, std::string &Reason);
  /// Drops the runs that a driver cannot make, and says why in \p Reason.
  llvm::Error perform(std::vector<Run> &Runs, std::string &Reason);
  llvm::Expected<Witness> withRealAddresses(const Run &R) const;
  /// Makes a run that differs again, with the linker's addresses.
  std::optional<Run> settle(Run Suspect);

  const replay::Platform &Target;
  std::vector<const Unit *> Units;
  Limits Allowed;
  /// Whether `llc` had flags, which may name a processor.
  bool HasFlags = false;
  std::unique_ptr<ScratchFolder> Folder;
};

} // namespace ptrfuzz

#endif
