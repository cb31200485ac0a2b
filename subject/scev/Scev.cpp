#include "subject/scev/Scev.h"
#include "ir/claims/ValueClaims.h"
#include "subject/opt/Sections.h"
#include "llvm/Analysis/ScalarEvolution.h"

using namespace llvm;

namespace ptrfuzz {

static void writeClaims(Answer &A, FunctionAnalysisManager &Analyses) {
  nameValues(*A.Result);
  std::string Text;
  raw_string_ostream OS(Text);
  Analyses.getResult<ScalarEvolutionAnalysis>(*A.Result).print(OS);
  SmallVector<StringRef, 0> Printed;
  StringRef(Text).split(Printed, '\n');
  if (Error E = readEvolutions(A, Printed)) {
    A.What = Answer::Kind::Unsupported;
    A.Problem = toString(std::move(E));
  }
}

static OptRequest print(unsigned) { return {"print<scalar-evolution>"}; }

static void read(MutableArrayRef<Answer> Answers, StringRef Text, unsigned) {
  readSections(Answers, Text, printedFunction, readEvolutions);
}

static std::vector<OptRequest> consumers(StringRef, const Triple &) {
  return {
      {"loop(indvars)"},
      {"loop(indvars),instcombine,simplifycfg"},
      {"loop-unroll<O3>"},
      {"loop(loop-rotate),loop-unroll", {"-unroll-runtime", "-unroll-count=2"}},
      {"loop(loop-reduce)"},
      {"loop(loop-deletion)"},
      {"loop(loop-rotate),loop-vectorize",
       {"-force-vector-width=2", "-force-vector-interleave=1"}}};
}

static Lines falseAnswer(const Lines &Printed, StringRef, const Finding &Found,
                         const Function &) {
  const FactText Said(Found.Claim);
  for (const auto [Index, Line] : enumerate(Printed)) {
    if (Line.starts_with((Said.About + " = ").str()) &&
        Index + 1 < Printed.size())
      return {Line, Printed[Index + 1]};
    if (Line.starts_with(("Loop " + Said.About + ": ").str()) &&
        Line.ends_with(Said.Answer))
      return {Line};
  }
  return {};
}

const Analysis EvolutionSubject = {.Name = "scev",
                                   .Title = "ScalarEvolution",
                                   .IsAboutLoops = true,
                                   .WriteClaims = writeClaims,
                                   .Print = print,
                                   .Read = read,
                                   .Pass = "indvars",
                                   .Users = "indvars loop-deletion loop-unroll",
                                   .Consumers = consumers,
                                   .FalseAnswer = falseAnswer};

} // namespace ptrfuzz
