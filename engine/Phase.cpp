#include "engine/Phase.h"
#include "support/ProcessPool.h"
#include "support/Stack.h"

using namespace llvm;

namespace ptrfuzz {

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

Answer answerOf(const Ending &End) {
  if (End.How == Ending::Kind::Killed)
    return Answer::trouble(Answer::Kind::Skipped,
                           "the worker was ended from outside: it " +
                               describe(End));
  if (End.Last.Doing != Phase::Subject)
    return Answer::trouble(
        Answer::Kind::Lost,
        Twine("a failure of ptrfuzz, not of LLVM: ") +
            (End.Last.Doing == Phase::Oracle ? "its oracle " : "it ") +
            describe(End));
  // After an internal error LLVM aborts, and does not exit.
  const StringRef Usage = StringRef(End.Output).rsplit("LLVM ERROR: ").second;
  if (End.Status != 0 && !Usage.empty())
    return Answer::trouble(Answer::Kind::Broken,
                           "LLVM refuses to run: " + Usage.split('\n').first);
  Answer Death = Answer::trouble(Answer::Kind::Died, describe(End));
  Death.Death = End.How;
  return Death;
}

std::optional<Answer> deathOf(Subject &S, const Function &F, Limits Allowed) {
  std::string Output;
  raw_string_ostream Echo(Output);
  auto Run = [&] {
    printStackOnCrash();
    announce({Phase::Subject}, Allowed.Seconds);
    S.run(F);
    return true;
  };
  const TaskResult<bool> Tried = runInWorker<bool>(Run, Allowed, &Echo);
  if (Tried.Value)
    return std::nullopt;
  if (!Tried.Death)
    return Answer::trouble(Answer::Kind::Broken, Tried.Problem);
  Answer Death = answerOf(*Tried.Death);
  if (Death.What == Answer::Kind::Died) {
    Death.Problem = Tried.Problem + reasonIn(Output);
    Death.Stack = topFrames(Output);
  }
  return Death;
}

} // namespace ptrfuzz
