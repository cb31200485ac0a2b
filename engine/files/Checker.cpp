#include "engine/files/Checker.h"
#include "engine/Phase.h"
#include "subject/source/Stages.h"
#include "support/Compilers.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr unsigned PassesPerLimit = 1000;

namespace {

/// Stands for whatever made the second function of a pair.
class PairSubject : public Subject {
public:
  explicit PairSubject(const Function &After) : After(After) {}

  std::string name() const override { return "pair"; }
  SubjectOptions options() const override { return {}; }
  Answer run(const Function &) override {
    return {.What = Answer::Kind::Rewritten,
            .Result = const_cast<Function *>(&After)};
  }

private:
  const Function &After;
};

class Checker : public FileRunner {
public:
  explicit Checker(const CheckRequest &Request)
      : FileRunner(Request), Request(Request) {}

  Error check(CheckListener &Listener, raw_ostream &Log);

private:
  std::string nameOf(uint64_t Input) const override {
    return Request.Files[Input] +
           (Request.After.empty() ? "" : " or " + Request.After);
  }
  Error load(uint64_t Input, LLVMContext &Context, Contents &Out) override;
  std::vector<Row> report(const Item &Work,
                          MutableArrayRef<Evaluation> Results) override;

  const CheckRequest &Request;
  std::vector<std::unique_ptr<Subject>> Subjects;
};

} // namespace

static bool usesUndef(const Function &F) {
  SmallPtrSet<const Value *, 16> Seen = {&F};
  SmallVector<const User *> Waiting = {&F};
  while (!Waiting.empty()) {
    const User *U = Waiting.pop_back_val();
    if (isa<UndefValue>(U) && !isa<PoisonValue>(U))
      return true;
    if (const auto *Body = dyn_cast<Function>(U))
      append_range(Waiting, make_pointer_range(instructions(Body)));
    for (const Value *Operand : U->operand_values())
      if (isa<Constant>(Operand) && Seen.insert(Operand).second)
        Waiting.push_back(cast<Constant>(Operand));
  }
  return false;
}

static json::Object labelOf(StringRef Path, const Function &F) {
  std::string Name = functionName(F);
  json::Object Label{{"file", json::fixUTF8(Path)}, {"function", Name}};
  if (const DISubprogram *Source = F.getSubprogram();
      Source && isSourceFile(Path))
    Label["location"] = json::fixUTF8(
        formatv("{0}:{1}", Source->getFilename(), Source->getLine()).str());
  if (std::string Plain = demangle(Name); Plain != Name)
    Label["demangled"] = json::fixUTF8(Plain);
  return Label;
}

static const Function *definitionOf(const Module &M, const Twine &Name) {
  const Function *F = M.getFunction(Name.str());
  return F && !F->isDeclaration() ? F : nullptr;
}

static void addInPlace(const Function &F, std::unique_ptr<Subject> S,
                       FileRunner::Contents &Out) {
  Out.Items.push_back(
      {&F, {Out.Subjects.emplace_back(std::move(S)).get()}, {}, true});
}

/// What \p M claims by itself: with markers, or with functions @srcX and @tgtX.
static void addOwnClaims(const Module &M, FileRunner::Contents &Out) {
  const std::vector<const Function *> Marked = entriesWithClaims(M);
  for (const Function *F : definedFunctions(M)) {
    StringRef Name = F->getName();
    if (is_contained(Marked, F))
      addInPlace(*F, cantFail(createLoneSubject({})), Out);
    else if (Name.consume_front("src"))
      if (const Function *Target = definitionOf(M, "tgt" + Name))
        addInPlace(*F, std::make_unique<PairSubject>(*Target), Out);
  }
}

/// Pairs functions by name, or two lone functions whatever their names. One
/// with no counterpart is a problem, unless it is one that a pass may delete.
static void addPairs(const Module &Before, const Module &After,
                     const std::string &AfterPath, FileRunner::Contents &Out) {
  const std::vector<const Function *> Old = definedFunctions(Before);
  const std::vector<const Function *> New = definedFunctions(After);
  std::vector<const Function *> Missing;
  for (const Function *F : Old)
    if (const Function *Twin = Old.size() == 1 && New.size() == 1
                                   ? New[0]
                                   : definitionOf(After, F->getName()))
      addInPlace(*F, std::make_unique<PairSubject>(*Twin), Out);
    else
      Missing.push_back(F);
  // Judging nothing must not look like success.
  for (const Function *F : Missing)
    if (Out.Items.empty() || !F->isDiscardableIfUnused())
      Out.Problems.push_back(AfterPath + ": does not define @" +
                             functionName(*F));
}

static void addFunctions(const Module &M,
                         ArrayRef<std::unique_ptr<Subject>> Subjects,
                         FileRunner::Contents &Out) {
  std::vector<DenseSet<const Function *>> Entries;
  for (const std::unique_ptr<Subject> &S : Subjects)
    Entries.emplace_back().insert_range(entriesFor(M, S->options()));
  for (const Function *F : definedFunctions(M)) {
    // A back end sees the function on its own target, and some subjects see
    // more of the module than the rest do.
    bool Shares = false;
    for (const auto [S, Own] : zip(Subjects, Entries)) {
      if (!Own.contains(F))
        continue;
      const SubjectOptions Options = S->options();
      const bool Alone =
          !Options.BackEnds.empty() || Options.isInterprocedural();
      if (Alone || !Shares)
        Out.Items.push_back({F});
      Out.Items.back().Subjects.push_back(S.get());
      Shares = !Alone;
    }
  }
}

Error Checker::load(uint64_t Input, LLVMContext &Context, Contents &Out) {
  const std::string &Path = Request.Files[Input];
  Expected<ClangOptions> Clang = Request.Clang.forFile(Path);
  if (!Clang)
    return Clang.takeError();
  const bool IsListed = Request.Clang.OwnFlags.contains(Path);
  if (IsListed) {
    SubjectOptions Wanted = Request.Chosen.subjects();
    if (Error E = Clang->applyTo(Wanted))
      return createStringError(Path + ": " + toString(std::move(E)));
    if (Wanted.runsTools())
      if (Error E = createSubjects(Wanted).moveInto(Subjects))
        return E;
  }
  if (Error E = read(Path, *Clang, Context, Out))
    return E;
  Module &M = *Out.Modules[0];
  if (!Request.After.empty()) {
    if (Error E = read(Request.After, *Clang, Context, Out))
      return E;
    addPairs(M, *Out.Modules[1], Request.After, Out);
  } else if (isSourceFile(Path) && !Request.Chosen.Subjects.isPointsTo()) {
    // A large file takes long, so the limit is for a few passes and not for
    // all.
    auto Renew = [&, Passes = 0U]() mutable {
      if (++Passes % PassesPerLimit == 0)
        announce({}, limitsFor(Phase::Preparing, Request.Chosen).Seconds);
    };
    for (StagedProgram &Each : stagePrograms(M, *Clang, Subjects, Renew)) {
      Out.Items.push_back({&Each.Code.entry(), {Each.Under}});
      Out.Modules.push_back(std::move(Each.Code.Owner));
    }
    if (Out.Items.empty() && !IsListed)
      return createStringError(Path + ": clang emits no function for it");
  } else {
    if (Request.Chosen.Subjects.arguments().empty() && !Request.EmitClaims)
      addOwnClaims(M, Out);
    if (Out.Items.empty())
      addFunctions(M, Subjects, Out);
  }
  for (Item &Each : Out.Items)
    Each.Label = labelOf(Path, *Each.Entry);
  if (const Regex Wanted(Request.Function); !Request.Function.empty())
    erase_if(Out.Items, [&](const Item &Each) {
      return none_of(std::array{"function", "demangled"}, [&](StringRef Key) {
        const std::optional<StringRef> Name = Each.Label.getString(Key);
        return Name && Wanted.match(*Name);
      });
    });
  return Error::success();
}

static json::Object resultOf(const Evaluation &E) {
  const Answer &A = *E.TheAnswer;
  if (E.Effort == Priority::None)
    return json::Object{{"module", json::fixUTF8(printProgram(*A.Owner))}};
  json::Object Result = toJSON(E.Judged);
  if (!A.LeftOut.empty()) {
    Result["left_out"] = json::Array(A.LeftOut);
    Result["verdict_of_rest"] = nameOf(E.OfWritten);
  }
  if (E.Judged.Result == Verdict::Crash)
    Result["cause"] = E.failures()[0].Cause;
  if (A.What == Answer::Kind::Lost)
    Result["internal_error"] = true;
  return Result;
}

std::vector<FileRunner::Row>
Checker::report(const Item &Work, MutableArrayRef<Evaluation> Results) {
  std::vector<Row> Rows;
  for (const Evaluation &E : Results) {
    Row &R = Rows.emplace_back(resultOf(E));
    if (usesUndef(*E.Entry))
      R.Keys["undef"] = true;
    R.Keys["subject"] = json::fixUTF8(E.Under->name());
    const std::string Problem =
        E.Malformed && Work.InPlace ? E.Judged.Detail : E.Breakdown;
    if (!Problem.empty())
      R.Problem = formatv("{0}: in @{1}: {2}{3}", *Work.Label.getString("file"),
                          functionName(*Work.Entry),
                          Work.InPlace ? "" : E.Under->name() + ": ", Problem);
  }
  return Rows;
}

Error Checker::check(CheckListener &Listener, raw_ostream &Log) {
  if (std::string Why;
      !Request.Function.empty() && !Regex(Request.Function).isValid(Why))
    return createStringError("--function: " + Why);
  SubjectOptions Wanted = Request.Chosen.subjects();
  if (Error E = Request.After.empty() ? Request.Clang.applyTo(Wanted)
                                      : Request.Clang.checkWithoutPasses())
    return E;
  if (Error E = createSubjects(Wanted).moveInto(Subjects))
    return E;
  // LLVM's subjects see C in the middle of -O2, and the others as it is.
  if (Wanted.isPointsTo() && any_of(Request.Files, isSourceFile) &&
      any_of(Subjects,
             [](const auto &S) { return !S->options().isPointsTo(); }))
    return createStringError("check C or C++ with a points-to analysis and "
                             "with LLVM's subjects in two commands");
  if (Error E = holdStreams(Request.Files))
    return E;
  if (Error E = holdStreams(Request.After))
    return E;
  if (Request.EmitClaims)
    TheEngine.Prioritize = [](const Evaluation &E) {
      return is_contained({Answer::Kind::Claims, Answer::Kind::Rewritten},
                          E.TheAnswer->What)
                 ? Priority::None
                 : Priority::Usual;
    };
  return run(Request.Files.size(), batchSizeOf(Subjects), Listener, Log);
}

Error checkFiles(const CheckRequest &Request, CheckListener &Listener,
                 raw_ostream &Log) {
  return Checker(Request).check(Listener, Log);
}

} // namespace ptrfuzz
