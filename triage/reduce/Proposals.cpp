#include "oracle/exec/Experiment.h"
#include "triage/reduce/Edits.h"

using namespace llvm;

namespace ptrfuzz::reduce {

namespace {
class FirstValues : public exec::LoopCounter {
public:
  FirstValues(const LoopInfo &Loops,
              DenseMap<const Value *, Witness::Data> &Values)
      : LoopCounter(Loops), Values(Values) {}

  void onValue(const Instruction &I, exec::Row Value) override {
    if (auto [Entry, New] = Values.try_emplace(&I); New)
      for (const exec::Scalar &S : Value)
        Entry->second.push_back({S.Bits, S.Object});
  }

private:
  DenseMap<const Value *, Witness::Data> &Values;
};
} // namespace

Proposals::Proposals(const WorkItem &S, const Function *Edited)
    : F(Edited ? *Edited : *S.Entry), IsEntry(&F == S.Entry), Input(S.Input),
      Dominators(const_cast<Function &>(F)), Loops(Dominators) {
  if (S.Seen.Found)
    if (auto P = expectedToOptional(exec::Bytecode::decode(*S.Entry))) {
      FirstValues Watcher(Loops, Values);
      exec::Machine M(
          *P, Input,
          {.MaxSteps = OracleOptions().MaxSteps, .Watcher = &Watcher});
      M.run();
      Steps = M.steps();
      for (const Loop *L : Loops.getLoopsInPreorder())
        Iterations[L] = Watcher.iteration(L) + 1;
    }
  for (auto [A, Data] : zip(S.Entry->args(), Input.Arguments))
    if (!Data.empty())
      Values[&A] = Data;
}

std::optional<Witness::Data> Proposals::valueOf(const Value *V) const {
  Type *Ty = V->getType();
  Type *Leaf = Ty->getScalarType();
  if (Ty->isScalableTy() ||
      !(Leaf->isIntOrPtrTy() || Leaf->isFloatingPointTy()))
    return std::nullopt;
  if (const auto *C = dyn_cast<ConstantInt>(V); C && Ty == Leaf)
    return Witness::Data{{C->getValue()}};
  // A run does not report phis. Mostly, just one arm of them has run.
  SmallVector<const Value *> Sources = {V};
  if (const auto *Phi = dyn_cast<PHINode>(V))
    append_range(Sources, Phi->incoming_values());
  for (const Value *Source : Sources) {
    if (isa<ConstantInt>(Source))
      return valueOf(Source);
    Witness::Data Data = Values.lookup(Source);
    for (Witness::Datum &D : Data)
      if (D.Object > Input.Objects.size())
        D.Object = NoObject;
    if (!Data.empty())
      return Data;
  }
  return Witness::Data(leafCount(Ty),
                       {APInt(widthOf(Leaf, F.getDataLayout()), 0)});
}

} // namespace ptrfuzz::reduce
