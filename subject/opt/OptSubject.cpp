// A subject in another build of LLVM, reached through its `opt`.

#include "subject/Adapters.h"
#include "subject/Analysis.h"
#include "subject/opt/OptTool.h"
#include "subject/opt/Release.h"
#include "subject/tool/Bundle.h"
#include "subject/tool/ToolSubject.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr size_t BatchSize = 1024;
/// To print one instruction, LLVM walks its whole module. So the time that it
/// takes to print an analysis grows with the square of a bundle's size. This
/// limit is in instructions.
static constexpr size_t LargestPrinted = 800;

namespace {
class OptSubject : public ToolSubject {
public:
  OptSubject(const SubjectOptions &Options, std::string Name, OptTool Tool,
             const Analysis *Prints)
      : ToolSubject(Options, Options.Opt, Tool.Trivial,
                    Prints ? LargestPrinted : SIZE_MAX),
        Name(std::move(Name)), Tool(std::move(Tool)), Prints(Prints) {}

  std::string name() const override { return Name; }
  std::string version() const override { return std::to_string(Tool.Release); }
  size_t batchSize() const override { return BatchSize; }
  // `aa-eval` prints each pair, with a system call for each word.
  bool isQuadratic() const override {
    return Prints && Prints->IsAliasPipeline;
  }
  Dropped adapt(Module &M) const override {
    Subject::adapt(M);
    return bringDown(M, Tool.Release);
  }
  std::vector<Answer> runUntilHang(ArrayRef<const Function *> Programs,
                                   function_ref<void()> OnOverdue,
                                   Subject *Other) override;

  std::vector<std::string> arguments() const;
  Error check() const { return Tool.check(arguments()); }

private:
  std::optional<Answer> tryBundle(ArrayRef<const Function *> Programs,
                                  MutableArrayRef<Answer> Out,
                                  Limits Allowed) override;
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

  std::string Name;
  OptTool Tool;
  const Analysis *Prints;
  /// For the present batch.
  OptSubject *Twin = nullptr;
  /// Whether it has hung as a twin. It would hold up every batch, so it is then
  /// only asked about failures.
  bool HungAsTwin = false;
};
} // namespace

Answer failureOf(const Ending &End) {
  SmallVector<StringRef> Lines;
  StringRef(End.Output).split(Lines, '\n', -1, /*KeepEmpty=*/false);
  for (auto [Index, Line] : enumerate(Lines)) {
    if (End.Status == 1 && Line.contains(OptTool::InputName) &&
        Line.contains("error:"))
      return Answer::trouble(
          Answer::Kind::Unreadable,
          "a program that this opt cannot read:" + Line.split("error:").second +
              ": " +
              (Index + 1 < Lines.size() ? Lines[Index + 1].trim()
                                        : Lines[0].trim()));
    if (Line.contains("LLVM ERROR: Broken "))
      return Answer::trouble(Answer::Kind::Invalid,
                             Lines[Index ? Index - 1 : 0].trim());
  }
  return deathOfTool(End);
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
    } else if (const Answer Was = Sent.copyOut(Index, Sent.module());
               !areAlike(*A.Owner, *Was.Owner) &&
               !runAlike(*Was.Result, *A.Result)) {
      A.What = Answer::Kind::Rewritten;
      addRewriteFeatures(A, *Was.Owner, Before);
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
                                            Limits Allowed) {
  Expected<Bundle> Sent = Bundle::of(Programs, [&](size_t, Function &Entry) {
    for (Function &F : *Entry.getParent())
      if (Prints && !F.isDeclaration())
        nameValues(F);
    if (Prints && Prints->AddProbes)
      Prints->AddProbes(Entry, "");
  });
  if (!Sent)
    return unsupported(Sent.takeError());
  Expected<std::string> Text = printFor(Sent->module(), Tool.Release);
  if (!Text)
    return unsupported(Text.takeError());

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

std::vector<Answer>
OptSubject::runUntilHang(ArrayRef<const Function *> Programs,
                         function_ref<void()> OnOverdue, Subject *Other) {
  const SaveAndRestore Paired(Twin, dynamic_cast<OptSubject *>(Other));
  std::vector<Answer> Answers =
      ToolSubject::runUntilHang(Programs, OnOverdue, nullptr);
  if (!CutShort && Twin && !Twin->HungAsTwin)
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
