#include "engine/Settings.h"
#include "subject/Analysis.h"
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
      Flag::text("external", "COMMAND", Subjects.External,
                 "test a points-to analysis of your own"),
      Flag::text("aa-pipeline", "LIST", Subjects.AAPipeline,
                 "the alias analyses, written as for opt"),
      Flag::list("llvm-flag", "FLAG", Subjects.LLVMFlags,
                 "set an option of LLVM or SVF: --llvm-flag=-enable-pre=0"),
      Flag::text("opt", "PATH", Subjects.Opt,
                 "test this opt, not the LLVM that is linked"),
      Flag::text("svf", "PATH", Subjects.Svf,
                 "test this wpa, not the SVF that is installed"),
      Flag::list("load-pass-plugin", "LIB", Subjects.Plugins,
                 "load a pass or an alias analysis, as opt does"),
  };
}

static Flag addressesFlag(AddressModel &Model) {
  static constexpr std::array Names = {"mappable", "outside", "any"};
  auto Set = [&Model](StringRef Text) -> Error {
    const auto *Name = find(Names, Text);
    if (Name == Names.end())
      return createStringError("'mappable', 'outside' or 'any'");
    Model = static_cast<AddressModel>(Name - Names.begin());
    return Error::success();
  };
  return {"addresses", "MODEL",
          "where objects and pointers may lie: mappable, outside or any", Set,
          [&Model] { return Names[static_cast<size_t>(Model)]; }};
}

/// A switch that clears \p Target.
static Flag negation(std::string Name, bool &Target, std::string Help) {
  Flag F = Flag::toggle(std::move(Name), Target, std::move(Help));
  F.Set = [&Target](StringRef) {
    Target = false;
    return Error::success();
  };
  F.Get = [&Target] { return Target ? "" : "on"; };
  return F;
}

std::vector<Flag> Settings::oracleFlags() {
  return {
      addressesFlag(Judging.Addresses),
      Flag::toggle("poison-inputs", Judging.TryPoison,
                   "concrete inputs hold poison too, and not only Z3's"),
      negation("no-poison-inputs", Judging.PoisonInputs,
               "assume that arguments and memory hold no poison"),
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
      Flag::number("solver-ration", SolverRation,
                   "Z3's units a program, on average; 0 is no limit"),
      Flag::duration("solver-timeout", Judging.SolverSeconds,
                     "Z3's time for one function; 0 is no limit"),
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
