#include "store/Settings.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

std::vector<Flag> Settings::subjectFlags() {
  return {
      Flag::list("analysis", "NAME", Subjects.Analyses,
                 "test an analysis: " + join(analysisNames(), ", ")),
      Flag::list("passes", "PIPELINE", Subjects.Pipelines,
                 "test a pass pipeline, written as for opt"),
      Flag::list("llc", "TRIPLE", Subjects.BackEnds,
                 "test the code of llc -O2 for this target, by running it"),
      Flag::text("aa-pipeline", "LIST", Subjects.AAPipeline,
                 "the alias analyses, written as for opt"),
      Flag::list("llvm-flag", "FLAG", Subjects.LLVMFlags,
                 "set an option of LLVM: --llvm-flag=-enable-pre=0"),
      Flag::text("opt", "PATH", Subjects.Opt,
                 "test this opt, not the LLVM that is linked"),
      Flag::list("load-pass-plugin", "LIB", Subjects.Plugins,
                 "load a pass or an alias analysis, as opt does"),
  };
}

Flag Settings::baselineFlag() {
  return Flag::text("baseline", "PATH", Baseline,
                    "report only what this opt does not do too");
}

static Flag addressesFlag(AddressModel &Model) {
  auto Set = [&Model](StringRef Text) -> Error {
    if (Text != "mappable" && Text != "any")
      return createStringError("'mappable' or 'any'");
    Model = Text == "any" ? AddressModel::Any : AddressModel::Mappable;
    return Error::success();
  };
  return {"addresses", "MODEL", "where objects may lie: mappable or any", Set,
          [&Model] { return Model == AddressModel::Any ? "any" : "mappable"; }};
}

std::vector<Flag> Settings::oracleFlags() {
  return {
      addressesFlag(Judging.Addresses),
      Flag::toggle("poison-inputs", Judging.PoisonInputs,
                   "arguments and memory may hold poison"),
      Flag::number("unroll", Judging.Unroll, "iterations that `bounded` covers",
                   1),
      Flag::number("inputs", Judging.Inputs, "concrete inputs to try"),
      Flag::number("oracle-seed", Judging.Seed, "seed of those inputs"),
      Flag::number("max-steps", Judging.MaxSteps, "instructions in one replay",
                   1),
      Flag::number("max-instructions", Judging.MaxInstructions,
                   "size of the largest program judged", 1),
      Flag::number("solver-budget", Judging.SolverBudget,
                   "Z3's units a query; 0 turns Z3 off"),
      Flag::number("solver-ration", Judging.SolverRation,
                   "Z3's units a program, on average; 0 is no limit"),
      Flag::duration("solver-timeout", Judging.SolverSeconds,
                     "Z3's time for one function"),
      Flag::toggle("cross-check", Judging.CrossCheck,
                   "test each proof on concrete inputs too"),
      Flag::duration("timeout", Allowed.Seconds,
                     "time after which a subject has hung"),
      Flag::number("max-memory", Allowed.Megabytes,
                   "MiB that a worker may use"),
  };
}

SubjectOptions Settings::subjects() const {
  SubjectOptions Result = Subjects;
  Result.Allowed = Allowed;
  return Result;
}

std::vector<std::string> Settings::oracleArguments(Settings Defaults) const {
  Settings Copy = *this;
  std::vector<std::string> Arguments;
  for (auto [Ours, Usual] : zip(Copy.oracleFlags(), Defaults.oracleFlags()))
    if (Ours.Get() != Usual.Get())
      Arguments.push_back("--" + Ours.Name +
                          (Ours.Value.empty() ? "" : "=" + Ours.Get()));
  return Arguments;
}

} // namespace ptrfuzz
