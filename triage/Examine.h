// Reduces one finding, and gives it a signature. Then looks for what else is
// wrong in its program.

#ifndef PTRFUZZ_TRIAGE_EXAMINE_H
#define PTRFUZZ_TRIAGE_EXAMINE_H

#include "store/Bug.h"
#include "subject/Reference.h"

namespace ptrfuzz {

/// How the subject may be run.
enum class Care : uint8_t {
  /// Here, unless the finding is that it dies. That is fast, but a smaller
  /// program may kill it after all.
  InProcess,
  /// In a new process for each program.
  Apart,
};

/// A crash is told by its topFrames() alone, whatever the subject.
BugSignature crashSignature(std::vector<std::string> Frames);

/// All that a finding just made might turn out to need, without reducing it.
std::vector<std::string> constructsOf(const Record &R,
                                      const std::string &Program);

/// If the subject is to run apart, this process must not have started
/// Z3. Fails if the record or the program is damaged, or if a tool
/// breaks down. A failure that the reference lacks stays one while it is
/// reduced.
llvm::Expected<Examination> examine(const Record &R, const std::string &Program,
                                    Care How = Care::InProcess,
                                    const ReferenceOptions &Against = {});

} // namespace ptrfuzz

#endif
