#include "oracle/Oracle.h"
#include "oracle/search/Search.h"

using namespace llvm;

namespace ptrfuzz {

Expected<Witness> findDefinedRun(const Function &F, unsigned Attempts) {
  Expected<exec::Bytecode> P = exec::Bytecode::decode(F);
  if (!P)
    return P.takeError();
  // A generator would rather try another program than wait for a long run.
  OracleOptions Options{.MaxSteps = 5'000 + 10 * P->Instructions};
  unsigned Endless = 0;
  exec::Search Inputs(*P, Options);
  std::string Reason;
  for (unsigned I = 0; I < Attempts && Endless < Attempts / 4 + 1; ++I) {
    const Witness *Input = Inputs.next();
    Reason = Inputs.reason();
    Endless += Inputs.ranOutOfSteps();
    if (!Input)
      continue;
    exec::Machine M(*P, *Input, {.MaxSteps = Inputs.stepLimit()});
    M.run();
    if (M.defined())
      return *Input;
    Reason = M.failure();
  }
  return createStringError(Reason);
}

} // namespace ptrfuzz
