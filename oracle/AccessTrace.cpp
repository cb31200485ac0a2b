// A first run counts the accesses and finds the faults. A second keeps those
// that are wanted, so memory does not grow with the length of the run.

#include "oracle/AccessTrace.h"
#include "ir/Names.h"
#include "oracle/exec/Experiment.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr uint64_t ShortRun = 16;
static constexpr uint64_t AtEachEnd = 4;
static constexpr uint64_t AroundFault = 2;

namespace {
class Tracer : public exec::LoopCounter {
public:
  using Callback = function_ref<void(const exec::Access &, TracedAccess)>;

  Tracer(const LoopInfo &Loops, Callback Each)
      : LoopCounter(Loops), Loops(Loops), Each(Each) {}

  void onAccess(const exec::Access &A) override {
    TracedAccess T{.Number = Count++,
                   .Site = A.Site,
                   .Bytes = {A.Address, A.Address + A.Size},
                   .Write = A.Write};
    if (const Loop *L = Loops.getLoopFor(A.Site->getParent()))
      T.Iteration = iteration(L);
    Each(A, T);
  }

  uint64_t Count = 0;

private:
  const LoopInfo &Loops;
  Callback Each;
};
} // namespace

static AccessTrace trace(const exec::Bytecode &P, exec::Role Part,
                         const Witness &Input, ArrayRef<Fault> Faults,
                         uint64_t MaxSteps) {
  LoopInfo Loops(DominatorTree(const_cast<Function &>(P.entry())));
  std::vector<const Instruction *> Sites = accessSites(P.entry());
  AccessTrace Result;
  const exec::Machine *Running = nullptr;
  auto Run = [&](Tracer::Callback Each) {
    Tracer Watcher(Loops, Each);
    exec::Machine M(P, Input,
                    {.Part = Part, .MaxSteps = MaxSteps, .Watcher = &Watcher});
    Running = &M;
    M.run();
    Result.Total = Watcher.Count;
    Result.Defined = M.defined();
    Result.Problem = M.defined() ? "" : M.failure();
  };

  // Chains[I] holds the latest executions, in order, of faults 0 to I.
  std::vector<SmallVector<uint64_t, 2>> Chains(Faults.size());
  SmallVector<uint64_t, 2> Closest;
  Run([&](const exec::Access &, TracedAccess T) {
    for (size_t I = Faults.size(); I--;) {
      const Fault &F = Faults[I];
      if (F.Site >= Sites.size() || Sites[F.Site] != T.Site ||
          F.Bytes.Low != T.Bytes.Low || F.Bytes.High != T.Bytes.High ||
          (I && Chains[I - 1].empty()))
        continue;
      Chains[I] = I ? Chains[I - 1] : SmallVector<uint64_t, 2>();
      Chains[I].push_back(T.Number);
      if (I + 1 == Faults.size() &&
          (Closest.empty() ||
           T.Number - Chains[I].front() < Closest.back() - Closest.front()))
        Closest = Chains[I];
    }
  });

  Run([&, Total = Result.Total](const exec::Access &A, TracedAccess T) {
    if (Total > ShortRun && T.Number >= AtEachEnd &&
        Total - T.Number > AtEachEnd && none_of(Closest, [&](uint64_t Number) {
          return AbsoluteDifference(Number, T.Number) <= AroundFault;
        }))
      return;
    T.AtFault = is_contained(Closest, T.Number);
    T.Local = Running->Mem.isLocal(A.Object);
    Result.Kept.push_back(T);
  });
  return Result;
}

Expected<AccessTrace> traceAccesses(const Function &F, const Finding &Found,
                                    uint64_t MaxSteps) {
  Expected<exec::Bytecode> P = exec::Bytecode::decode(F);
  if (!P)
    return P.takeError();
  return trace(*P, exec::Role::Alone, Found.Replay, Found.Faults, MaxSteps);
}

Expected<AccessTrace> traceOutput(const Function &Before, const Function &After,
                                  const Witness &Input, uint64_t MaxSteps) {
  Expected<exec::Bytecode> Old = exec::Bytecode::decode(Before);
  if (!Old)
    return Old.takeError();
  Expected<exec::Bytecode> New = exec::Bytecode::decode(After, &*Old);
  if (!New)
    return New.takeError();
  return trace(*New, exec::Role::After, Input, {}, MaxSteps);
}

} // namespace ptrfuzz
