#include "triage/confirm/Demonstration.h"
#include "ir/ProgramFile.h"
#include "subject/opt/Release.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

using namespace replay;

/// The back end then adds no wrong answers of its own. Its fast selector would
/// drop a call that writes nothing, even if that never returns.
static constexpr StringLiteral Literally = "-O0 -fast-isel=false";

static std::string firstDifference(StringRef Before, StringRef After) {
  auto [Old, New] = Driver::firstDifference(Before, After);
  return formatv("`{0}` becomes `{1}`", Old, New);
}

static Expected<Confirmation> tryRun(const Demonstration &Show,
                                     const Replay &R) {
  Confirmation C{.OptArguments = Show.OptArguments};
  Driver D(Show.Target);
  D.addProgram(R.Program.entry(), R.Linked);
  std::string Predicted;
  std::unique_ptr<ScratchFolder> Folder;
  if (Error E = D.addRun(R).moveInto(Predicted))
    return createStringError("a driver cannot replay " +
                             toString(std::move(E)));
  C.Driver = D.text();
  if (Error E = printFor(*R.Linked.Copy, Show.Release).moveInto(C.Program))
    return E;
  // The lines that say which file it came from.
  while (StringRef(C.Program).starts_with("; ModuleID") ||
         StringRef(C.Program).starts_with("source_filename") ||
         StringRef(C.Program).starts_with('\n'))
    C.Program.erase(0, C.Program.find('\n') + 1);
  if (Error E = ScratchFolder::create().moveInto(Folder))
    return E;
  for (auto [Name, Text] : {std::pair("program.ll", StringRef(C.Program)),
                            std::pair("program.c", StringRef(Show.Source)),
                            std::pair("driver.c", StringRef(C.Driver))})
    if (Error E = Folder->write(Name, Text).takeError())
      return E;

  auto Perform = [&](ArrayRef<Step> Steps, std::string &Printed) -> Error {
    for (const Step &S : Steps) {
      C.Commands.push_back(S.shell());
      if (Error E = S.outputIn(*Folder, Show.Allowed).moveInto(Printed))
        return E;
    }
    return Error::success();
  };

  std::vector<Step> Steps = {Show.Target.compileDriver(),
                             Show.Unoptimized.value_or(Show.Target.compile(
                                 "program.ll", "before", Literally))};
  append_range(Steps, D.linkAndRun("before"));
  if (Error E = Perform(Steps, C.Before))
    return E;
  if (Driver::couldNotStart(C.Before))
    return createStringError("the witness needs addresses that cannot be "
                             "mapped");
  // A back end may be wrong at every level. Then the prediction is what counts,
  // unless it rests on addresses that the linker chooses.
  const bool AtEveryLevel =
      C.Before != Predicted && Show.BackEnd && R.Linked.Copy->global_empty();
  if (AtEveryLevel) {
    C.Before = Predicted;
    C.Commands = {C.Commands.front(), Step{.Words = {"printf", "%s", Predicted},
                                           .Output = "before.txt"}
                                          .shell()};
  }
  if (C.Before != Predicted)
    return createStringError("the unoptimized program does not do what the "
                             "interpreter says: " +
                             firstDifference(Predicted, C.Before));

  if (Show.BackEnd) {
    Steps = {*Show.BackEnd};
  } else {
    Step Optimize{Show.OptArguments};
    append_values(Optimize.Words, "-S", "program.ll", "-o", "after.ll");
    C.Commands.push_back("\"$OPT\" " + Optimize.shell());
    Optimize.Words.insert(Optimize.Words.begin(), Show.Opt);
    if (Error E = Optimize.outputIn(*Folder, Show.Allowed).takeError())
      return E;
    Steps = {Show.Target.compile("after.ll", "after", Literally)};
  }
  append_range(Steps, D.linkAndRun("after"));
  if (Error E = Perform(Steps, C.After))
    return E;
  if (C.After == C.Before || Driver::couldNotStart(C.After))
    return createStringError("the machine code does the same before and after");
  C.Confirmed = true;
  C.Summary = firstDifference(C.Before, C.After);
  if (Show.BackEnd)
    C.Summary.insert(0, AtEveryLevel
                            ? "where `llc -O0` is wrong too, the expected "
                            : "with `llc -O2` for `llc -O0`, ");
  return C;
}

Confirmation Demonstration::run(const Replay &R) const {
  Expected<Confirmation> C = tryRun(*this, R);
  return C ? std::move(*C)
           : Confirmation{.Summary = json::fixUTF8(toString(C.takeError()))};
}

} // namespace ptrfuzz
