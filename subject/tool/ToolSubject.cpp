#include "subject/tool/ToolSubject.h"
#include "subject/tool/Bundle.h"
#include "support/Stack.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace ptrfuzz {

/// A bundle that fails is halved. Each part with a hang has to be waited out,
/// so one that hangs is split further.
static constexpr size_t PartsAfterHang = 16;
/// A tool that is slower than this on a bundle may be hanging.
static constexpr size_t InstructionsPerSecond = 1500;

std::string trivialProgram(StringRef Name) {
  return "define void @" + Name.str() + R"((i1 %again) {
entry:
  br label %loop
loop:
  br i1 %again, label %loop, label %exit
exit:
  ret void
})";
}

Answer deathOfTool(const Ending &End) {
  if (End.How == Ending::Kind::Killed)
    return Answer::trouble(Answer::Kind::Unreadable,
                           "a tool that " + End.Summary);
  Answer A =
      Answer::trouble(Answer::Kind::Died, End.Summary + reasonIn(End.Output));
  A.Stack = topFrames(End.Output);
  A.Death = End.How;
  return A;
}

Error ToolSubject::checkTool() {
  if (Breakdown.empty()) {
    LLVMContext Context;
    SMDiagnostic Unused;
    const std::unique_ptr<Module> M =
        parseAssemblyString(trivialProgram("trivial"), Unused, Context);
    Answer TheAnswer;
    if (std::optional<Answer> Problem =
            tryBundle(&*M->begin(), TheAnswer, Trivial))
      TheAnswer = std::move(*Problem);
    if (!TheAnswer.Problem.empty())
      Breakdown = formatv(
          "'{0}' fails even on a trivial program: {1}{2}", Title,
          TheAnswer.What == Answer::Kind::Died ? "it " : "", TheAnswer.Problem);
  }
  return Breakdown.empty() ? Error::success() : createStringError(Breakdown);
}

bool ToolSubject::runBundle(ArrayRef<const Function *> Programs,
                            MutableArrayRef<Answer> Out,
                            function_ref<void()> OnOverdue, bool Patient) {
  if (!Breakdown.empty())
    return false;
  Patient &= Programs.size() == 1;
  Limits Allowed = Options.Allowed;
  if (!Patient && Allowed.Seconds) {
    size_t Instructions = 0;
    for (const Function *F : Programs)
      Instructions +=
          const_cast<Module *>(F->getParent())->getInstructionCount();
    Allowed.Seconds = std::min<size_t>(
        Allowed.Seconds, 2 + (Instructions / InstructionsPerSecond));
  }
  std::optional<Answer> Problem = tryBundle(Programs, Out, Allowed);
  if (!Problem && none_of(Out, [](const Answer &A) {
        return A.What == Answer::Kind::Unreadable;
      }))
    return true;
  if (errorToBool(checkTool()))
    return false;
  if (!Problem)
    return true;

  const bool Hung = Problem->Death == Ending::Kind::Hung;
  if (Hung && OnOverdue)
    OnOverdue();
  if (Programs.size() == 1 && (Patient || !Hung)) {
    Out[0] = std::move(*Problem);
    return !Hung || !OnOverdue;
  }
  const size_t Size = divideCeil(Programs.size(), Hung ? PartsAfterHang : 2);
  for (size_t Done = 0; Done < Programs.size(); Done += Size)
    if (!runBundle(Programs.drop_front(Done).take_front(Size),
                   Out.drop_front(Done).take_front(Size), OnOverdue,
                   Hung || !OnOverdue))
      return false;
  return true;
}

std::vector<Answer>
ToolSubject::runUntilHang(ArrayRef<const Function *> Programs,
                          function_ref<void()> OnOverdue, Subject *) {
  std::vector<Answer> Answers(Programs.size());
  CutShort = false;
  for (const std::vector<size_t> &Indices :
       Bundle::groupsOf(Programs, Largest)) {
    auto Group = map_to_vector(Indices, [&](size_t I) { return Programs[I]; });
    std::vector<Answer> Out(Group.size());
    for (Answer &A : Out)
      A.What = Answer::Kind::Skipped;
    CutShort =
        CutShort || !runBundle(Group, Out, OnOverdue, /*Patient=*/!OnOverdue);
    for (auto [Index, A] : zip(Indices, Out))
      Answers[Index] = std::move(A);
  }
  if (!Breakdown.empty())
    for (Answer &A : Answers)
      A = Answer::trouble(Answer::Kind::Broken, Breakdown);
  return Answers;
}

} // namespace ptrfuzz
