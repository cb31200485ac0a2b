#include "subject/laa/Laa.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace ptrfuzz {

static std::vector<OptRequest> vectorizers(const Triple &Target) {
  std::vector<OptRequest> All;
  auto Forced = [&](unsigned Width, StringRef Feature = "") {
    Lines Flags = {"-force-vector-width=" + std::to_string(Width),
                   "-force-vector-interleave=1"};
    // A loop that is known to be short gets no run-time checks.
    if (Width == 2)
      Flags.emplace_back("-vectorizer-min-trip-count=0");
    if (!Feature.empty())
      Flags.push_back("-mattr=+" + Feature.str());
    All.push_back({"loop-vectorize", Flags});
  };
  for (const unsigned Width : {4, 2, 16})
    Forced(Width);
  // These have masked accesses, and gathers and scatters.
  for (const StringRef Feature : {"avx2", "avx512bw"})
    if (Target.getArch() == Triple::x86_64 &&
        sys::getHostCPUFeatures().lookup(Feature))
      Forced(4, Feature);
  return All;
}

static std::vector<OptRequest> consumers(StringRef Symptom,
                                         const Triple &Target) {
  std::vector<OptRequest> All = vectorizers(Target);
  All.insert(Symptom == "independence" ? All.end() : All.begin(),
             {{"loop-versioning,gvn", {}, "scoped-noalias-aa"},
              {"loop-versioning,early-cse<memssa>,dse"},
              {"loop-versioning,loop-mssa(licm)"}});
  All.push_back({"loop-distribute", {"-enable-loop-distribute"}});
  All.push_back({"loop-load-elim"});
  return All;
}

/// From the false line to the last end of a loop's report. That takes in the
/// predicates, since a fix may add one.
static Lines falseAnswer(const Lines &All, StringRef Symptom, const Finding &,
                         const Function &) {
  ArrayRef<std::string> Printed = ArrayRef(All).drop_until([&](StringRef Line) {
    return Line.starts_with(Symptom == "independence"
                                ? "Memory dependences are safe"
                                : "Grouped accesses:");
  });
  while (!Printed.empty() && Printed.back() != "Expressions re-written:")
    Printed = Printed.drop_back();
  return Printed.vec();
}

const Analysis LoopAccessSubject = {
    .Name = "laa",
    .Title = "LoopAccessAnalysis",
    .IsAboutLoops = true,
    .WriteClaims = writeLoopAccessClaims,
    .Print = askLoopAccess,
    .Read = readLoopAccess,
    .Pass = "loop-vectorize",
    .Users = "loop-versioning loop-versioning-licm loop-vectorize "
             "loop-distribute loop-load-elim",
    .Consumers = consumers,
    .FalseAnswer = falseAnswer};

} // namespace ptrfuzz
