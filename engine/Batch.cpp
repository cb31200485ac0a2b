#include "engine/Batch.h"

using namespace llvm;

namespace ptrfuzz {

size_t batchSizeOf(ArrayRef<std::unique_ptr<Subject>> Subjects) {
  size_t Most = 1;
  for (const std::unique_ptr<Subject> &S : Subjects)
    Most = std::max(Most, S->batchSize());
  return Most;
}

void Batch::request(const Program &P, ArrayRef<Subject *> Subjects) {
  for (Subject *S : Subjects)
    for (const Function *Entry : P.Entries)
      if (S->batchSize() > 1 && !find(*Entry, *S))
        Waiting[S].push_back(Entry);
}

const Function *Batch::run(function_ref<void(const Subject &)> OnOverdue,
                           References *Others) {
  // A reference that breaks down is reported when a failure needs it.
  auto TwinOf = [&](const Subject &S) {
    Reference *Other =
        Others ? expectedToOptional(Others->of(S)).value_or(nullptr) : nullptr;
    return Other ? &Other->twin() : nullptr;
  };
  for (auto &[S, All] : Waiting.takeVector())
    for (ArrayRef<const Function *> Rest = All; !Rest.empty();) {
      const ArrayRef<const Function *> Now = Rest.take_front(S->batchSize());
      Rest = Rest.drop_front(Now.size());
      const Function *Last = nullptr;
      for (auto [Entry, A] :
           zip(Now, OnOverdue ? S->runUntilHang(
                                    Now, [&] { OnOverdue(*S); }, TwinOf(*S))
                              : S->runAll(Now))) {
        if (!Last &&
            (A.Death == Ending::Kind::Hung || A.What == Answer::Kind::Broken))
          Last = Entry;
        if (A.What != Answer::Kind::Skipped)
          set(*Entry, *S, std::make_shared<const Answer>(std::move(A)));
      }
      if (Last && OnOverdue)
        return Last;
    }
  return nullptr;
}

} // namespace ptrfuzz
