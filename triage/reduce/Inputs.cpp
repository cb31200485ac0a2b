// Edits of a witness. Each makes it strictly simpler, so they come to an end.

#include "triage/reduce/Edits.h"

using namespace llvm;

namespace ptrfuzz::reduce {

static void forEachDatum(Witness &W,
                         function_ref<void(Witness::Datum &)> Visit) {
  for (Witness::Data &Data : W.Arguments)
    for_each(Data, Visit);
  for (Witness::Cell &C : W.Memory)
    Visit(C.Content);
  for (Witness::Call &C : W.Calls) {
    for_each(C.Arguments, Visit);
    for_each(C.Result, Visit);
    for (Witness::Cell &Write : C.Writes)
      Visit(Write.Content);
  }
}

static void removeObject(Witness &W, ObjectId Id) {
  W.Objects.erase(W.Objects.begin() + Id - 1);
  forEachDatum(W, [&](Witness::Datum &D) {
    D.Object = D.Object == Id ? NoObject : D.Object - (D.Object > Id);
  });
}

std::vector<Witness> simplerInputs(const Witness &W) {
  std::vector<Witness> Simpler;
  auto Copy = [&]() -> Witness & { return Simpler.emplace_back(W); };
  auto Thin = [&](auto List) {
    const size_t Size = (W.*List).size();
    for (size_t Bite = Size; Bite > 0 && 8 * Bite >= Size; Bite /= 2)
      for (size_t First = 0; First + Bite <= Size; First += Bite) {
        auto &Own = Copy().*List;
        Own.erase(Own.begin() + First, Own.begin() + First + Bite);
      }
  };
  Thin(&Witness::Memory);
  Thin(&Witness::Calls);
  for (const auto [Index, Call] : enumerate(W.Calls))
    if (!Call.Writes.empty())
      Copy().Calls[Index].Writes.clear();
  Thin(&Witness::Frozen);
  if (W.Background != Witness::Fill::Zeros)
    Copy().Background = Witness::Fill::Zeros;
  if (W.Seed)
    Copy().Seed = 0;

  Witness Scratch = W;
  SmallDenseSet<ObjectId> Named;
  forEachDatum(Scratch, [&](Witness::Datum &D) { Named.insert(D.Object); });
  for (ObjectId Id = W.Objects.size(); Id > 0; --Id)
    if (!Named.contains(Id) && W.Objects[Id - 1].Global.empty())
      removeObject(Copy(), Id);

  for (auto [Index, Data] : enumerate(W.Arguments)) {
    if (Data.size() != 1 || Data[0].Object != NoObject)
      continue;
    const APInt &N = Data[0].Bits;
    const unsigned Width = N.getBitWidth();
    for (const APInt &Less :
         {APInt(Width, 0), APInt(Width, 1), APInt(64, 2).zextOrTrunc(Width),
          N.ashr(1), N - N.ashr(Width > 3 ? 3 : 0), N.ule(16) ? N - 1 : N})
      if (Less.abs().ult(N.abs()))
        Copy().Arguments[Index][0].Bits = Less;
  }
  return Simpler;
}

} // namespace ptrfuzz::reduce
