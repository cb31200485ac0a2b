#include "fuzz/Trial.h"

using namespace llvm;

namespace ptrfuzz {

json::Object phaseMessage(Phase P) {
  return json::Object{{"phase", static_cast<int>(P)}};
}

std::optional<Phase> phaseIn(const json::Object &Message) {
  if (std::optional<int64_t> Number = Message.getInteger("phase"))
    return static_cast<Phase>(*Number);
  return std::nullopt;
}

Phase phaseOf(const Subject &S) {
  return S.options().runsTools() ? Phase::Preparing : Phase::Subject;
}

Limits limitsFor(Phase P, const Settings &Chosen) {
  Limits Allowed = Chosen.Allowed;
  if (P == Phase::Reducing || P == Phase::Comparing) {
    Allowed.Seconds *= 12;
    return Allowed;
  }
  // Each run of an `opt` has limits of its own, and a batch may need many.
  if (P == Phase::Preparing && Chosen.Subjects.runsTools())
    Allowed.Seconds = 0;
  if (!Allowed.Seconds || P == Phase::Subject)
    return Allowed;
  if (P == Phase::Oracle && Chosen.Judging.SolverBudget &&
      !Chosen.Judging.SolverSeconds)
    return {.Seconds = 0, .Megabytes = Allowed.Megabytes};
  // A short --timeout is aimed at the subject, not at reading a large file.
  Allowed.Seconds = P == Phase::Oracle
                        ? Allowed.Seconds + Chosen.Judging.SolverSeconds
                        : std::max(Allowed.Seconds, Limits().Seconds);
  return Allowed;
}

std::string describe(const Ending &End) {
  if (End.How == Ending::Kind::Hung)
    return End.Summary + " (--timeout)";
  if (End.How == Ending::Kind::OutOfMemory)
    return End.Summary + " (--max-memory)";
  StringRef Output = End.Output;
  StringRef LastLine = Output.substr(Output.rfind('\n') + 1);
  return End.Summary + (LastLine.empty() ? "" : ": " + json::fixUTF8(LastLine));
}

Error checkUsage(Phase P, const Ending &End) {
  // It exits with 1, which libFuzzer turns into a status of its own. After an
  // internal error it aborts instead.
  StringRef Message = StringRef(End.Output).rsplit("LLVM ERROR: ").second;
  if (P != Phase::Subject || End.Status == 0 || Message.empty())
    return Error::success();
  return createStringError("LLVM refuses to run: " + Message.split('\n').first);
}

Judgement blame(Phase P, const Ending &End) {
  if (End.How == Ending::Kind::Killed)
    return Judgement::of(Verdict::Unknown,
                         "the worker was ended from outside: it " +
                             describe(End));
  if (P == Phase::Subject)
    return Judgement::of(Verdict::Crash, "the subject " + describe(End));
  std::string Who = P == Phase::Oracle ? "its oracle " : "it ";
  return Judgement::of(Verdict::Unknown, "a failure of ptrfuzz, not of LLVM: " +
                                             Who + describe(End));
}

} // namespace ptrfuzz
