#include "oracle/Oracle.h"
#include "oracle/exec/Experiment.h"
#include "oracle/exec/Search.h"

using namespace llvm;

namespace ptrfuzz {

Expected<Witness> findDefinedRun(const Function &F, unsigned Attempts) {
  Expected<exec::Program> P = exec::Program::decode(F);
  if (!P)
    return P.takeError();
  // A generator would rather try another program than wait for a long run.
  OracleOptions Options{.MaxSteps = 5'000 + 10 * P->Instructions};
  unsigned Endless = 0;
  exec::Search Inputs(*P, Options);
  std::string Reason;
  for (unsigned I = 0; I < Attempts && Endless < Attempts / 4 + 1; ++I) {
    std::optional<Witness> Input = Inputs.next();
    Reason = Inputs.reason();
    Endless += Inputs.ranOutOfSteps();
    if (!Input)
      continue;
    exec::Machine M(*P, *Input, {.MaxSteps = Inputs.stepLimit()});
    M.run();
    if (M.defined())
      return std::move(*Input);
    Reason = exec::Outcome::failure(M).Reason;
  }
  return createStringError(Reason);
}

} // namespace ptrfuzz
