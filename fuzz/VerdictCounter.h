// Counts what a harness says of its subjects' answers, and tells from that
// which of them were not really tested.

#ifndef PTRFUZZ_FUZZ_VERDICTCOUNTER_H
#define PTRFUZZ_FUZZ_VERDICTCOUNTER_H

#include "fuzz/Events.h"
#include "store/Stats.h"
#include "subject/Subject.h"

namespace ptrfuzz {

class VerdictCounter {
public:
  /// \p Count applies a change to the statistics, which then list each subject.
  using Counter = std::function<void(llvm::function_ref<void(Stats &)>)>;
  VerdictCounter(llvm::ArrayRef<std::unique_ptr<Subject>> Subjects,
                 Counter Count);

  void hear(const Event &Message);

  /// No subject's answers can be trusted any more.
  void noteBreakdown(llvm::StringRef Why);

  /// Notes the subjects whose tool too often gave no answer that can be read.
  /// \p Total is what has been counted.
  void finish(const Stats &Total);

private:
  struct Loss {
    uint64_t Count = 0;
    std::string Example;
  };

  std::vector<std::string> Names;
  Counter Count;
  std::map<std::string, Loss> Unreadable;
};

} // namespace ptrfuzz

#endif
