#include "subject/Subject.h"
#include "native/Worker.h"
#include "subject/Adapters.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
struct Analysis {
  StringLiteral Name;
  void (*WriteClaims)(Answer &, FunctionAnalysisManager &);
};

constexpr Analysis Analyses[] = {
    {"laa", writeLoopAccessClaims},
    {"aa", writeAliasClaims},
    {"memoryssa", writeClobberClaims},
};

/// An analysis or a pipeline of the LLVM that ptrfuzz is linked with.
class LinkedSubject : public Subject {
public:
  LinkedSubject(SubjectOptions Options, const Analysis *Kind,
                std::shared_ptr<Managers> LLVM)
      : Options(std::move(Options)), Kind(Kind), LLVM(std::move(LLVM)) {}

  std::string name() const override {
    return Kind ? Kind->Name.str() : Options.Pipelines.front();
  }

  SubjectOptions options() const override { return Options; }

  Answer run(const Function &F) override {
    Answer A;
    ValueToValueMapTy Copies;
    A.Owner = CloneModule(*F.getParent(), Copies);
    A.Result = cast<Function>(Copies[&F]);
    Copies.clear();
    if (Kind)
      LLVM->analyze(*A.Owner, [&](FunctionAnalysisManager &Results) {
        Kind->WriteClaims(A, Results);
      });
    else
      runPasses(A, name(), *LLVM);
    return A;
  }

private:
  SubjectOptions Options;
  const Analysis *Kind;
  std::shared_ptr<Managers> LLVM;
};
} // namespace

std::vector<std::string> SubjectOptions::arguments() const {
  std::vector<std::string> Words;
  for (const std::string &Name : Analyses)
    append_values(Words, "--analysis", Name);
  for (const std::string &Pipeline : Pipelines)
    append_values(Words, "--passes", Pipeline);
  if (!AAPipeline.empty())
    append_values(Words, "--aa-pipeline", AAPipeline);
  for (const std::string &Flag : LLVMFlags)
    Words.push_back("--llvm-flag=" + Flag);
  return Words;
}

std::vector<StringRef> analysisNames() {
  std::vector<StringRef> Names;
  for (const Analysis &Kind : Analyses)
    Names.push_back(Kind.Name);
  return Names;
}

/// LLVM prints its complaint about a value, and some of its options end the
/// process, such as `-help` or a malformed `-pass-remarks`. So a child tries
/// the flag first.
static Error tryFlag(StringRef Flag, function_ref<bool()> Set) {
  auto Body = [&] {
    if (!Set())
      std::_Exit(1);
    sendToParent(json::Object());
  };
  std::unique_ptr<Worker> Child;
  if (Error E = Worker::fork(Body, Limits()).moveInto(Child))
    return E;
  bool Accepted = false;
  Ending End = Child->finish([&](const json::Object &) { Accepted = true; });
  if (Accepted)
    return Error::success();
  StringRef Why = StringRef(End.Output).split('\n').first.ltrim(": ");
  if (End.How == Ending::Kind::Finished || Why.empty())
    Why = "it ends the process";
  return createStringError("--llvm-flag: cannot use '" + Flag + "': " + Why);
}

/// Sets each flag through its own option. LLVM's parser for whole command lines
/// would also take `@file`.
static Error setFlags(ArrayRef<std::string> Flags) {
  for (StringRef Flag : Flags) {
    auto [Name, Value] = Flag.ltrim('-').split('=');
    cl::Option *Option = cl::getRegisteredOptions().lookup(Name);
    if (!Option)
      return createStringError("--llvm-flag: LLVM has no flag '" + Flag + "'");
    if (Option->getValueExpectedFlag() == cl::ValueRequired &&
        !Flag.contains('='))
      return createStringError("--llvm-flag: '" + Flag + "' needs a value");
    SmallVector<StringRef> Values;
    Value.split(Values, ',',
                Option->getMiscFlags() & cl::CommaSeparated ? -1 : 0);
    auto Set = [&] {
      return none_of(Values, [&](StringRef Each) {
        return Option->addOccurrence(0, Name, Each);
      });
    };
    if (Error E = tryFlag(Flag, Set))
      return E;
    Set();
  }
  return Error::success();
}

Expected<std::vector<std::unique_ptr<Subject>>>
createSubjects(const SubjectOptions &Options) {
  if (Error E = setFlags(Options.LLVMFlags))
    return E;
  auto Created = Managers::create(Options.AAPipeline);
  if (!Created)
    return Created.takeError();
  std::shared_ptr<Managers> LLVM = std::move(*Created);

  SubjectOptions Wanted = Options;
  if (Wanted.Analyses.empty() && Wanted.Pipelines.empty()) {
    Wanted.Analyses = {"laa"};
    Wanted.Pipelines = {"gvn"};
  }
  SubjectOptions Common = Options;
  Common.Analyses.clear();
  Common.Pipelines.clear();

  std::vector<std::unique_ptr<Subject>> Subjects;
  for (const std::string &Name : Wanted.Analyses) {
    const Analysis *Kind = find_if(
        Analyses, [&](const Analysis &Row) { return Row.Name == Name; });
    if (Kind == std::end(Analyses))
      return createStringError("--analysis: unknown analysis '" + Name +
                               "'; choose from " + join(analysisNames(), ", "));
    SubjectOptions Own = Common;
    Own.Analyses = {Name};
    Subjects.push_back(std::make_unique<LinkedSubject>(Own, Kind, LLVM));
  }
  for (const std::string &Pipeline : Wanted.Pipelines) {
    if (Error E = LLVM->check(Pipeline))
      return E;
    SubjectOptions Own = Common;
    Own.Pipelines = {Pipeline};
    Subjects.push_back(std::make_unique<LinkedSubject>(Own, nullptr, LLVM));
  }
  return Subjects;
}

Judgement judge(Oracle &O, const Function &F, const Answer &A) {
  switch (A.What) {
  case Answer::Kind::Nothing:
    return Judgement::of(Verdict::NoClaim);
  case Answer::Kind::Unsupported:
    return Judgement::of(Verdict::Unsupported, A.Problem);
  case Answer::Kind::Invalid:
    return Judgement::of(Verdict::Crash, "invalid IR: " + A.Problem);
  case Answer::Kind::Claims:
  case Answer::Kind::Rewritten:
    break;
  }
  Expected<Judgement> J = A.What == Answer::Kind::Claims
                              ? O.judgeClaims(*A.Result)
                              : O.judgeRefinement(F, *A.Result);
  return J ? std::move(*J)
           : Judgement::of(Verdict::Unsupported, toString(J.takeError()));
}

} // namespace ptrfuzz
