// Gives the target the exit status 2 if it has fuzzed by itself, found nothing,
// and not really tested a subject.
//
// With -fork or -jobs, libFuzzer starts the target again for each short job. So
// all its processes add their counts to one journal, and the first concludes.

#ifndef PTRFUZZ_FUZZ_TARGET_CONCLUSION_H
#define PTRFUZZ_FUZZ_TARGET_CONCLUSION_H

#include "fuzz/Journal.h"
#include "fuzz/Tally.h"

namespace ptrfuzz {

class Conclusion {
public:
  /// \p Inherited is the journal of the first process, or -1 if this is that.
  static llvm::Expected<std::unique_ptr<Conclusion>>
  create(llvm::ArrayRef<std::unique_ptr<Subject>> Subjects, int Inherited);

  /// Takes any message of Harness::Listener.
  void hear(const llvm::json::Object &Message);

  int journal() const { return Shared->descriptor(); }

  /// For when the process is about to end well. Fails if all were in vain.
  llvm::Error draw();

private:
  explicit Conclusion(llvm::ArrayRef<std::unique_ptr<Subject>> Subjects)
      : Answers(Subjects, [this](auto Change) { Change(Counted); }) {}

  Stats Counted;
  Tally Answers;
  std::unique_ptr<Journal> Shared;
  bool First = false;
};

} // namespace ptrfuzz

#endif
