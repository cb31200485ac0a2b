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
  OracleOptions Options{.MaxSteps = 50'000};
  exec::Search Inputs(*P, Options);
  std::string Reason;
  for (unsigned I = 0; I < Attempts; ++I) {
    std::optional<Witness> Input = Inputs.next();
    Reason = Inputs.reason();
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
