#include "triage/confirm/Pair.h"
#include "ir/Loops.h"

using namespace llvm;

namespace ptrfuzz {

using namespace exec;

std::unique_ptr<Pair> Pair::of(const Function &Before,
                               std::unique_ptr<Module> Output) {
  const Function *After = Output->getFunction(Before.getName());
  if (!After || After->isDeclaration() ||
      After->getFunctionType() != Before.getFunctionType() ||
      After->getDataLayout() != Before.getDataLayout())
    return nullptr;
  std::optional<Bytecode> Old = expectedToOptional(Bytecode::decode(Before));
  if (!Old)
    return nullptr;
  std::optional<Bytecode> New =
      expectedToOptional(Bytecode::decode(*After, &*Old));
  if (!New)
    return nullptr;
  return std::make_unique<Pair>(
      Pair{std::move(Output), std::move(*Old), std::move(*New)});
}

std::optional<Shows> Pair::outcomeOf(Witness &Input, uint64_t MaxSteps) const {
  Lockstep Quick(Old, New, Input, MaxSteps, nullptr, nullptr);
  if (!Quick.run() || !Quick.Old.defined())
    return std::nullopt;
  LoopInfo OldLoops = loopsOf(Old.entry());
  LoopInfo NewLoops = loopsOf(New.entry());
  PairExperiment E(Old, New, OldLoops, NewLoops);
  E.run(Input, MaxSteps);
  if (E.Findings.empty())
    return std::nullopt;
  Input = E.Findings[0].Replay;
  return E.Findings[0].How;
}

} // namespace ptrfuzz
