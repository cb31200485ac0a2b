// A subject in another build of LLVM, reached through its `opt`.
//
// Programs go in bundles. Whatever goes wrong with a bundle is narrowed by
// splitting it, so it costs only the programs at fault. But first the `opt`
// gets a trivial program. If it fails on that too, no program is to blame.

#include "subject/Adapters.h"
#include "subject/Analysis.h"
#include "subject/opt/Bundle.h"
#include "subject/opt/OptTool.h"
#include "subject/opt/Release.h"
#include "support/Stack.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr size_t BatchSize = 1024;
/// To print one instruction, LLVM walks its whole module. So the time that it
/// takes to print an analysis grows with the square of a bundle's size. This
/// limit is in instructions.
static constexpr size_t LargestPrinted = 800;
/// A bundle that fails is halved. Each part with a hang has to be waited out,
/// so one that hangs is split further.
static constexpr size_t PartsAfterHang = 16;

namespace {
class OptSubject : public Subject {
public:
  OptSubject(SubjectOptions Options, std::string Name, OptTool Tool,
             const Analysis *Prints)
      : Options(std::move(Options)), Name(std::move(Name)),
        Tool(std::move(Tool)), Prints(Prints) {}

  std::string name() const override { return Name; }
  std::string version() const override { return std::to_string(Tool.Release); }
  SubjectOptions options() const override { return Options; }
  size_t batchSize() const override { return BatchSize; }
  // `aa-eval` prints each pair, with a system call for each word.
  bool isQuadratic() const override {
    return Prints && Prints->IsAliasPipeline;
  }
  Dropped adapt(Module &M) const override {
    Subject::adapt(M);
    return bringDown(M, Tool.Release);
  }
  Answer run(const Function &F) override { return std::move(runAll(&F)[0]); }
  std::vector<Answer> runAll(ArrayRef<const Function *> Programs) override {
    return runUntilHang(Programs, nullptr, nullptr);
  }
  /// Without \p OnOverdue, it goes on after a hang.
  std::vector<Answer> runUntilHang(ArrayRef<const Function *> Programs,
                                   function_ref<void()> OnOverdue,
                                   Subject *Other) override;
  Error checkTool() override;

  std::vector<std::string> arguments() const;
  Error check() const { return Tool.check(arguments()); }

private:
  /// Returns whether to go on with other programs. A hang is waited out in full
  /// only for one program, and only if \p Patient.
  bool runBundle(ArrayRef<const Function *> Programs,
                 MutableArrayRef<Answer> Out, function_ref<void()> OnOverdue,
                 bool Patient);
  /// Fills \p Out, or returns what went wrong with the bundle as a whole.
  std::optional<Answer> tryBundle(ArrayRef<const Function *> Programs,
                                  MutableArrayRef<Answer> Out, Limits Allowed,
                                  bool Patient = true);
  std::optional<Answer> read(const Bundle &Sent, const RunResult &Printed,
                             MutableArrayRef<Answer> Out) const;
  std::optional<Answer> readRewritten(const Bundle &Sent, StringRef Text,
                                      MutableArrayRef<Answer> Out) const;
  /// Sets Answer::WithTwin, if the twin can take the same \p Text.
  void compareBundle(const Bundle &Sent, StringRef Text, const RunResult &Ours,
                     MutableArrayRef<Answer> Out, Limits Allowed);
  /// The same for the answers that are left, which is slower.
  void compareRest(ArrayRef<const Function *> Programs,
                   MutableArrayRef<Answer> Answers);

  SubjectOptions Options;
  std::string Name;
  OptTool Tool;
  const Analysis *Prints;
  /// Why the `opt` has failed on a trivial program. It is then run no more.
  std::string Breakdown;
  /// For the present batch.
  OptSubject *Twin = nullptr;
  /// Whether it has hung as a twin. It would hold up every batch, so it is then
  /// only asked about failures.
  bool HungAsTwin = false;
};
} // namespace

static Answer unreadable(const Twine &Problem) {
  return Answer::trouble(Answer::Kind::Unreadable, Problem);
}

static Answer unreadable(Error E) { return unreadable(toString(std::move(E))); }

static Answer unsupported(Error E) {
  return Answer::trouble(Answer::Kind::Unsupported, toString(std::move(E)));
}

Answer failureOf(const Ending &End) {
  SmallVector<StringRef> Lines;
  StringRef(End.Output).split(Lines, '\n', -1, /*KeepEmpty=*/false);
  for (auto [Index, Line] : enumerate(Lines)) {
    if (End.Status == 1 && Line.contains(OptTool::InputName) &&
        Line.contains("error:"))
      return unreadable("a program that this opt cannot read:" +
                        Line.split("error:").second + ": " +
                        (Index + 1 < Lines.size() ? Lines[Index + 1].trim()
                                                  : Lines[0].trim()));
    if (Line.contains("LLVM ERROR: Broken "))
      return Answer::trouble(Answer::Kind::Invalid,
                             Lines[Index ? Index - 1 : 0].trim());
  }

  if (End.How == Ending::Kind::Killed)
    return unreadable("an opt that " + End.Summary);
  Answer A =
      Answer::trouble(Answer::Kind::Died, End.Summary + reasonIn(End.Output));
  A.Stack = topFrames(End.Output);
  A.Death = End.How;
  return A;
}

std::vector<std::string> OptSubject::arguments() const {
  if (!Prints)
    return {"-passes=" + pipelineFor(Options.Pipelines[0], Tool.Release), "-S"};
  return printerArguments(Options, Prints->Print(Tool.Release));
}

std::optional<Answer>
OptSubject::readRewritten(const Bundle &Sent, StringRef Text,
                          MutableArrayRef<Answer> Out) const {
  std::unique_ptr<Module> Output;
  if (Error E = parseFrom(Text, Tool.Release, Sent.module().getContext())
                    .moveInto(Output))
    return unreadable(std::move(E));
  // Its own verifier has passed it, so it is we who do not understand.
  std::string Complaint;
  if (raw_string_ostream OS(Complaint); verifyModule(*Output, &OS))
    return unreadable("output that LLVM 22 rejects: " +
                      StringRef(Complaint).split('\n').first);
  if (Error E = Sent.adopt(std::move(Output)).moveInto(Output))
    return unreadable(std::move(E));

  for (auto [Index, A] : enumerate(Out)) {
    if (A.WithTwin == Agreement::Same)
      continue;
    const Function &Before = *Sent.entryIn(Index, Sent.module());
    A = Sent.copyOut(Index, *Output);
    if (!A.Result) {
      // A pipeline may delete only what no other module can call.
      A = Before.isDiscardableIfUnused()
              ? Answer::trouble(
                    Answer::Kind::Unsupported,
                    "a pipeline that deletes or replaces the function")
              : unreadable("output that lacks the function");
    } else if (Before.getInstructionCount() !=
                   A.Result->getInstructionCount() ||
               !areAlike(*A.Owner, *Sent.copyOut(Index, Sent.module()).Owner)) {
      A.What = Answer::Kind::Rewritten;
      addRewriteFeatures(A, Before);
    }
  }
  return std::nullopt;
}

std::optional<Answer> OptSubject::read(const Bundle &Sent,
                                       const RunResult &Printed,
                                       MutableArrayRef<Answer> Out) const {
  if (Prints) {
    for (auto [Index, A] : enumerate(Out))
      A = Sent.copyOut(Index, Sent.module());
    Prints->Read(Out, Printed.End.Output, Tool.Release);
  } else if (std::optional<Answer> Problem =
                 readRewritten(Sent, Printed.StandardOutput, Out)) {
    return Problem;
  }
  for_each(Out, Bundle::dropSuffixes);
  return std::nullopt;
}

static void noteTwin(Answer &Ours, Answer Theirs) {
  Ours.WithTwin = agreementOf(Ours, Theirs);
  if (Ours.WithTwin == Agreement::Different)
    Ours.OfTwin = std::make_unique<Answer>(std::move(Theirs));
}

void OptSubject::compareBundle(const Bundle &Sent, StringRef Text,
                               const RunResult &Ours,
                               MutableArrayRef<Answer> Out, Limits Allowed) {
  if (!Twin || Twin->HungAsTwin || Twin->Tool.Release != Tool.Release)
    return;
  const std::optional<RunResult> Printed =
      expectedToOptional(Twin->Tool.run(Text, Twin->arguments(), Allowed));
  Twin->HungAsTwin |= Printed && Printed->End.How == Ending::Kind::Hung;
  if (!Printed || !Printed->succeeded())
    return;
  // What is printed alike need not be read.
  std::vector<Answer> Theirs(Out.size());
  const std::vector<bool> Alike =
      Prints ? std::vector(Out.size(), Ours.End.Output == Printed->End.Output)
             : Sent.printedAlike(Ours.StandardOutput, Printed->StandardOutput);
  for (const size_t Index : seq(Out.size()))
    if (Alike[Index])
      Out[Index].WithTwin = Theirs[Index].WithTwin = Agreement::Same;
  if (!is_contained(Alike, false) || Twin->read(Sent, *Printed, Theirs))
    return;
  for (auto [A, Other] : zip(Out, Theirs))
    if (A.WithTwin == Agreement::Unknown)
      noteTwin(A, std::move(Other));
}

void OptSubject::compareRest(ArrayRef<const Function *> Programs,
                             MutableArrayRef<Answer> Answers) {
  std::vector<const Function *> Open;
  std::vector<Answer *> Ours;
  for (auto [Program, A] : zip(Programs, Answers))
    if (A.WithTwin == Agreement::Unknown &&
        agreementOf(A, Answer()) != Agreement::Unknown) {
      Open.push_back(Program);
      Ours.push_back(&A);
    }
  const auto NoteHang = [&] { Twin->HungAsTwin = true; };
  for (auto &&[A, Theirs] :
       zip(Ours, Twin->runUntilHang(Open, NoteHang, nullptr)))
    noteTwin(*A, std::move(Theirs));
}

std::optional<Answer> OptSubject::tryBundle(ArrayRef<const Function *> Programs,
                                            MutableArrayRef<Answer> Out,
                                            Limits Allowed, bool Patient) {
  Expected<Bundle> Sent = Bundle::of(Programs, /*NameAll=*/Prints);
  if (!Sent)
    return unsupported(Sent.takeError());
  Expected<std::string> Text = printFor(Sent->module(), Tool.Release);
  if (!Text)
    return unsupported(Text.takeError());

  if (!Patient && Allowed.Seconds)
    Allowed.Seconds =
        std::min<size_t>(Allowed.Seconds, 2 + Text->size() / 100'000);
  Expected<RunResult> Result = Tool.run(*Text, arguments(), Allowed);
  if (!Result)
    return unreadable(Result.takeError());
  if (!Result->succeeded())
    return failureOf(Result->End);

  if (std::optional<Answer> Problem = read(*Sent, *Result, Out))
    return Problem;
  compareBundle(*Sent, *Text, *Result, Out, Allowed);
  return std::nullopt;
}

Error OptSubject::checkTool() {
  if (Breakdown.empty()) {
    LLVMContext Context;
    SMDiagnostic Unused;
    const std::unique_ptr<Module> M = parseAssemblyString(
        OptTool::trivialProgram("trivial"), Unused, Context);
    Answer TheAnswer;
    if (std::optional<Answer> Problem =
            tryBundle(&*M->begin(), TheAnswer, Tool.Trivial))
      TheAnswer = std::move(*Problem);
    if (!TheAnswer.Problem.empty())
      Breakdown = formatv(
          "'{0}' fails even on a trivial program: {1}{2}", Options.Opt,
          TheAnswer.What == Answer::Kind::Died ? "it " : "", TheAnswer.Problem);
  }
  return Breakdown.empty() ? Error::success() : createStringError(Breakdown);
}

bool OptSubject::runBundle(ArrayRef<const Function *> Programs,
                           MutableArrayRef<Answer> Out,
                           function_ref<void()> OnOverdue, bool Patient) {
  if (!Breakdown.empty())
    return false;
  Patient &= Programs.size() == 1;
  std::optional<Answer> Problem =
      tryBundle(Programs, Out, Options.Allowed, Patient);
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
OptSubject::runUntilHang(ArrayRef<const Function *> Programs,
                         function_ref<void()> OnOverdue, Subject *Other) {
  const SaveAndRestore Paired(Twin, dynamic_cast<OptSubject *>(Other));
  std::vector<Answer> Answers(Programs.size());
  bool GoOn = true;
  for (const std::vector<size_t> &Indices :
       Bundle::groupsOf(Programs, Prints ? LargestPrinted : SIZE_MAX)) {
    auto Group = map_to_vector(Indices, [&](size_t I) { return Programs[I]; });
    std::vector<Answer> Out(Group.size());
    for (Answer &A : Out)
      A.What = Answer::Kind::Skipped;
    GoOn = GoOn && runBundle(Group, Out, OnOverdue, /*Patient=*/!OnOverdue);
    for (auto [Index, A] : zip(Indices, Out))
      Answers[Index] = std::move(A);
  }
  if (!Breakdown.empty())
    for (Answer &A : Answers)
      A = Answer::trouble(Answer::Kind::Broken, Breakdown);
  if (GoOn && Twin && !Twin->HungAsTwin)
    compareRest(Programs, Answers);
  return Answers;
}

Expected<std::unique_ptr<Subject>>
createOptSubject(const SubjectOptions &Options, std::string Name) {
  Expected<OptTool> Tool = OptTool::find(Options);
  if (!Tool)
    return Tool.takeError();
  auto Result = std::make_unique<OptSubject>(
      Options, std::move(Name), std::move(*Tool), Options.analysis());
  if (Error E = Result->check())
    return E;
  return Result;
}

} // namespace ptrfuzz
