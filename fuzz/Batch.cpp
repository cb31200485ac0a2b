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
    : Program(&extractProgram(F, Owner)), Gone(S.adapt(*Owner)) {}

void Batch::add(const Function &F, Subject &S) {
  if (S.batchSize() == 1)
    return;
  if (auto [Entry, New] = Exchanges.try_emplace({&F, &S}, F, S); New)
    Waiting[&S].push_back(&Entry->second);
}

void Batch::runWith(Runner Run) {
  for (auto &[S, All] : Waiting.takeVector())
    for (ArrayRef<Exchange *> Rest = All; !Rest.empty();) {
      ArrayRef<Exchange *> Now = Rest.take_front(S->batchSize());
      Rest = Rest.drop_front(Now.size());
      std::vector<const Function *> Programs;
      for (const Exchange *E : Now)
        Programs.push_back(E->Program);
      for (auto [E, Said] : zip(Now, Run(*S, Programs)))
        E->Said = std::move(Said);
    }
}

void Batch::run() {
  runWith([](Subject &S, ArrayRef<const Function *> Programs) {
    return S.runAll(Programs);
  });
}

const Function *
Batch::runUntilHang(function_ref<void(const Subject &)> OnOverdue) {
  auto Hung = [](const Answer &A) { return A.Death == Ending::Kind::Hung; };
  bool Over = false;
  runWith([&](Subject &S, ArrayRef<const Function *> Programs) {
    std::vector<Answer> Answers(Programs.size());
    for (Answer &A : Answers)
      A.What = Answer::Kind::Skipped;
    if (!Over)
      Answers = S.runUntilHang(Programs, [&] { OnOverdue(S); });
    Over |= any_of(Answers, [&](const Answer &A) {
      return Hung(A) || A.What == Answer::Kind::Broken;
    });
    return Answers;
  });
  std::erase_if(Exchanges, [](const auto &Entry) {
    return Entry.second.Said.What == Answer::Kind::Skipped;
  });
  for (const auto &[Key, Each] : Exchanges)
    if (Hung(Each.Said))
      return Key.first;
  return nullptr;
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
