#include "subject/deref/Deref.h"

using namespace llvm;

namespace ptrfuzz {

static OptRequest print(unsigned) {
  return {"print-memderefs,dce,lower-constant-intrinsics,instsimplify,print"};
}

static std::vector<OptRequest> consumers(StringRef, const Triple &) {
  return {{"simplifycfg"},
          {"instcombine"},
          {"sroa"},
          {"loop-mssa(licm)"},
          {"lower-constant-intrinsics"},
          {"gvn,dse"},
          {"loop-vectorize",
           {"-force-vector-width=2", "-force-vector-interleave=1"}}};
}

static Lines falseAnswer(const Lines &Printed, StringRef, const Finding &Found,
                         const Function &) {
  const bool OfLoads = Found.Traits == "extent" || Found.Traits == "alignment";
  // No pass of the pipeline asks the other questions.
  if (!OfLoads && Found.Traits != "nullness" && Found.Traits != "size")
    return {};
  return answersToProbes(Printed, OfLoads);
}

const Analysis PointerSubject = {.Name = "deref",
                                 .Title = "ValueTracking",
                                 .WriteClaims = writePointerClaims,
                                 .AddProbes = addPointerProbes,
                                 .Print = print,
                                 .Read = readPointerProbes,
                                 .Pass = "licm",
                                 .Users = "lower-constant-intrinsics",
                                 .Consumers = consumers,
                                 .FalseAnswer = falseAnswer};

} // namespace ptrfuzz
