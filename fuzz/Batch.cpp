#include "fuzz/Batch.h"

using namespace llvm;

namespace ptrfuzz {

size_t batchSizeOf(ArrayRef<std::unique_ptr<Subject>> Subjects) {
  size_t Most = 1;
  for (const std::unique_ptr<Subject> &S : Subjects)
    Most = std::max(Most, S->batchSize());
  return Most;
}

Exchange::Exchange(const Function &F, const Subject &S)
    : Program(&extractProgram(F, Owner)) {
  S.adapt(*Owner);
}

void Batch::add(const Function &F, Subject &S) {
  if (S.batchSize() == 1)
    return;
  if (auto [Entry, New] = Exchanges.try_emplace({&F, &S}, F, S); New)
    Waiting[&S].push_back(&Entry->second);
}

void Batch::run() {
  for (auto &[S, All] : Waiting.takeVector())
    for (ArrayRef<Exchange *> Rest = All; !Rest.empty();) {
      ArrayRef<Exchange *> Now = Rest.take_front(S->batchSize());
      Rest = Rest.drop_front(Now.size());
      std::vector<const Function *> Programs;
      for (const Exchange *E : Now)
        Programs.push_back(E->Program);
      for (auto [E, Said] : zip(Now, S->runAll(Programs)))
        E->Said = std::move(Said);
    }
}

Exchange Batch::take(const Function &F, Subject &S,
                     function_ref<void()> Announce) {
  if (auto Known = Exchanges.extract({&F, &S}))
    return std::move(Known.mapped());
  Exchange Now(F, S);
  Announce();
  Now.Said = S.run(*Now.Program);
  return Now;
}

} // namespace ptrfuzz
