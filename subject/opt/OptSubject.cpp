// A subject in another build of LLVM, reached through its `opt`.
//
// Programs go in bundles. Whatever goes wrong with a bundle is narrowed by
// halving it, so it costs only the programs at fault.

#include "native/Stack.h"
#include "subject/Adapters.h"
#include "subject/opt/Bundle.h"
#include "subject/opt/OptTool.h"
#include "subject/opt/Readers.h"
#include "subject/opt/Release.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Verifier.h"

#include <map>

using namespace llvm;

namespace ptrfuzz {

static constexpr size_t BatchSize = 1024;

namespace {
struct Printer {
  StringLiteral Analysis;
  PrintRequest (*Ask)(unsigned);
  void (*Read)(MutableArrayRef<Answer>, StringRef, unsigned);
};

constexpr Printer Printers[] = {
    {"laa", askLoopAccess, readLoopAccess},
    {"aa", askAlias, readAlias},
    {"memoryssa", askClobbers, readClobbers},
};

class OptSubject : public Subject {
public:
  OptSubject(SubjectOptions Options, std::string Name, OptTool Tool,
             const Printer *Prints)
      : Options(std::move(Options)), Name(std::move(Name)),
        Tool(std::move(Tool)), Prints(Prints) {}

  std::string name() const override { return Name; }
  std::string version() const override { return std::to_string(Tool.Release); }
  SubjectOptions options() const override { return Options; }
  size_t batchSize() const override { return BatchSize; }
  void adapt(Module &M) const override { bringDown(M, Tool.Release); }
  Answer run(const Function &F) override { return std::move(runAll(&F)[0]); }
  std::vector<Answer> runAll(ArrayRef<const Function *> Programs) override;

  std::vector<std::string> arguments() const;
  Error check() const { return Tool.check(arguments()); }

private:
  void runBundle(ArrayRef<const Function *> Programs,
                 MutableArrayRef<Answer> Out);
  /// Fills \p Out, or returns what went wrong with the bundle as a whole.
  std::optional<Answer> tryBundle(ArrayRef<const Function *> Programs,
                                  MutableArrayRef<Answer> Out);
  std::optional<Answer> readRewritten(const Bundle &Sent, StringRef Text,
                                      MutableArrayRef<Answer> Out) const;

  SubjectOptions Options;
  std::string Name;
  OptTool Tool;
  const Printer *Prints;
};
} // namespace

static Answer trouble(Answer::Kind What, const Twine &Problem) {
  return {.What = What, .Problem = json::fixUTF8(Problem.str())};
}

static Answer unsupported(Error E) {
  return trouble(Answer::Kind::Unsupported, toString(std::move(E)));
}

Answer failureOf(const Ending &End) {
  SmallVector<StringRef> Lines;
  StringRef(End.Output).split(Lines, '\n', -1, /*KeepEmpty=*/false);
  for (auto [Index, Line] : enumerate(Lines)) {
    if (End.Status == 1 && Line.contains(OptTool::InputName) &&
        Line.contains("error:"))
      return trouble(Answer::Kind::Unsupported,
                     "a program that this opt cannot read:" +
                         Line.split("error:").second + ": " +
                         (Index + 1 < Lines.size() ? Lines[Index + 1].trim()
                                                   : Lines[0].trim()));
    if (Line.contains("LLVM ERROR: Broken "))
      return trouble(Answer::Kind::Invalid,
                     Lines[Index ? Index - 1 : 0].trim());
  }

  if (End.How == Ending::Kind::Killed)
    return trouble(Answer::Kind::Unsupported, "an opt that " + End.Summary);
  Answer A = trouble(Answer::Kind::Died, End.Summary + reasonIn(End.Output));
  A.Stack = topFrames(End.Output);
  A.Death = End.How;
  return A;
}

std::vector<std::string> OptSubject::arguments() const {
  if (!Prints)
    return {"-passes=" + pipelineFor(Options.Pipelines[0], Tool.Release), "-S"};
  PrintRequest Request = Prints->Ask(Tool.Release);
  // A function's alias analysis only uses this one if it has been run.
  bool Globals = StringRef(Options.AAPipeline).contains("globals-aa");
  append_values(Request.Flags, "-disable-output",
                std::string("-passes=") +
                    (Globals ? "require<globals-aa>," : "") + "function(" +
                    Request.Pipeline + ")");
  return Request.Flags;
}

std::optional<Answer>
OptSubject::readRewritten(const Bundle &Sent, StringRef Text,
                          MutableArrayRef<Answer> Out) const {
  std::unique_ptr<Module> Output;
  if (Error E = parseFrom(Text, Tool.Release, Sent.module().getContext())
                    .moveInto(Output))
    return unsupported(std::move(E));
  // Its own verifier has passed it, so it is we who do not understand.
  std::string Complaint;
  if (raw_string_ostream OS(Complaint); verifyModule(*Output, &OS))
    return trouble(Answer::Kind::Unsupported,
                   "output that LLVM 22 rejects: " +
                       StringRef(Complaint).split('\n').first);
  if (Error E = Sent.adopt(std::move(Output)).moveInto(Output))
    return unsupported(std::move(E));

  for (auto [Index, A] : enumerate(Out)) {
    Answer Before = Sent.copyOut(Index, Sent.module());
    A = Sent.copyOut(Index, *Output);
    if (!A.Result) {
      A = trouble(Answer::Kind::Unsupported,
                  "a pipeline that deletes or replaces the function");
    } else if (comparableText(*A.Owner) != comparableText(*Before.Owner)) {
      A.What = Answer::Kind::Rewritten;
      addRewriteFeatures(A, *Before.Result);
    }
  }
  return std::nullopt;
}

std::optional<Answer> OptSubject::tryBundle(ArrayRef<const Function *> Programs,
                                            MutableArrayRef<Answer> Out) {
  Expected<Bundle> Sent = Bundle::of(Programs, /*NameAll=*/Prints);
  if (!Sent)
    return unsupported(Sent.takeError());
  Expected<std::string> Text = printFor(Sent->module(), Tool.Release);
  if (!Text)
    return unsupported(Text.takeError());

  // A hang is waited out in full only once it has been narrowed to one program.
  Limits Allowed = Options.Allowed;
  if (Programs.size() > 1 && Allowed.Seconds)
    Allowed.Seconds =
        std::min<size_t>(Allowed.Seconds, 2 + Text->size() / 100'000);
  Expected<RunResult> Result = Tool.run(*Text, arguments(), Allowed);
  if (!Result)
    return unsupported(Result.takeError());
  if (!Result->succeeded())
    return failureOf(Result->End);

  if (Prints) {
    for (auto [Index, A] : enumerate(Out))
      A = Sent->copyOut(Index, Sent->module());
    Prints->Read(Out, Result->End.Output, Tool.Release);
  } else if (std::optional<Answer> Problem =
                 readRewritten(*Sent, Result->StandardOutput, Out)) {
    return Problem;
  }
  for_each(Out, Bundle::dropSuffixes);
  return std::nullopt;
}

void OptSubject::runBundle(ArrayRef<const Function *> Programs,
                           MutableArrayRef<Answer> Out) {
  std::optional<Answer> Problem = tryBundle(Programs, Out);
  if (!Problem)
    return;
  size_t Half = Programs.size() / 2;
  if (Half == 0) {
    Out[0] = std::move(*Problem);
    return;
  }
  runBundle(Programs.take_front(Half), Out.take_front(Half));
  runBundle(Programs.drop_front(Half), Out.drop_front(Half));
}

std::vector<Answer> OptSubject::runAll(ArrayRef<const Function *> Programs) {
  MapVector<std::string, std::vector<size_t>, std::map<std::string, unsigned>>
      Alike;
  for (auto [Index, Program] : enumerate(Programs))
    Alike[Bundle::keyOf(*Program)].push_back(Index);

  std::vector<Answer> Answers(Programs.size());
  for (const std::vector<size_t> &Indices : make_second_range(Alike)) {
    auto Group = map_to_vector(Indices, [&](size_t I) { return Programs[I]; });
    std::vector<Answer> Out(Group.size());
    runBundle(Group, Out);
    for (auto [Index, A] : zip(Indices, Out))
      Answers[Index] = std::move(A);
  }
  return Answers;
}

Expected<std::unique_ptr<Subject>>
createOptSubject(const SubjectOptions &Options, std::string Name) {
  const Printer *Prints = nullptr;
  if (!Options.Analyses.empty()) {
    Prints = find_if(Printers, [&](const Printer &Row) {
      return Row.Analysis == Options.Analyses[0];
    });
    assert(Prints != std::end(Printers) && "an analysis without a printer");
  }
  Expected<OptTool> Tool = OptTool::find(Options);
  if (!Tool)
    return Tool.takeError();
  auto Result = std::make_unique<OptSubject>(Options, std::move(Name),
                                             std::move(*Tool), Prints);
  if (Error E = Result->check())
    return E;
  return Result;
}

} // namespace ptrfuzz
