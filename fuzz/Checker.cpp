#include "fuzz/Checker.h"
#include "fuzz/Batch.h"
#include "fuzz/Relay.h"
#include "fuzz/Sources.h"
#include "fuzz/Tasks.h"
#include "native/Compilers.h"
#include "subject/Stages.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {
namespace {

/// A file, and a task in it.
struct Position {
  uint64_t File = 0;
  uint64_t Task = 0;

  bool operator==(const Position &) const = default;
};

class Checker : public Relay {
public:
  Checker(const CheckRequest &Request, CheckListener &Listener)
      : Relay(Request.Chosen, Request.MaxFileMegabytes), Request(Request),
        Listener(Listener) {}

  Error run(raw_ostream &Log);

private:
  // In the worker.
  void work() override;
  Error checkFile(Oracle &O, uint64_t File, uint64_t FirstTask);
  Expected<std::unique_ptr<Module>> load(const std::string &Path,
                                         LLVMContext &Context) const;
  Expected<json::Object> perform(Oracle &O, const Task &T);
  std::vector<Task> tasksOf(const Module &M) const;
  uint64_t readAhead(uint64_t File);

  // In the parent.
  void beforeWorker() override;
  void onResult(const json::Object &Result) override;
  void onError(StringRef Problem) override;
  void onProgress(const json::Object &Message) override;
  void recover(const Ending &End) override;
  void report(json::Object Result);

  const CheckRequest &Request;
  CheckListener &Listener;
  std::vector<std::unique_ptr<Subject>> Subjects;

  /// Where the present worker started, and where it is.
  Position Start;
  Position At;
  /// The keys that name the task at hand. Empty between tasks.
  json::Object Label;

  /// In the worker: the files at hand, and what the subjects said of them.
  std::unique_ptr<Batch> Ahead;
  bool ReadingAhead = false;
  /// Files before this one are read one by one, since one of them may be
  /// deadly.
  uint64_t Suspect = 0;
};

} // namespace

static void sendPosition(Position P, json::Object Label = {}) {
  json::Object Message = phaseMessage(Phase::Preparing);
  Message["file"] = P.File;
  Message["task"] = P.Task;
  Message["label"] = std::move(Label);
  sendToParent(std::move(Message));
}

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

static json::Object labelOf(StringRef Path, const Task &T) {
  std::string Name = functionName(*T.Program);
  json::Object Label{{"file", json::fixUTF8(Path)},
                     {"function", Name},
                     {"subject", T.subjectName()}};
  if (usesUndef(*T.Program))
    Label["undef"] = true;
  if (!isSourceFile(Path))
    return Label;
  if (const DISubprogram *Source = T.Program->getSubprogram())
    Label["location"] = json::fixUTF8(
        formatv("{0}:{1}", Source->getFilename(), Source->getLine()).str());
  if (std::string Plain = demangle(Name); Plain != Name)
    Label["demangled"] = json::fixUTF8(Plain);
  return Label;
}

std::vector<Task> Checker::tasksOf(const Module &M) const {
  std::vector<Task> Tasks;
  if (Request.Chosen.Subjects.arguments().empty() && !Request.EmitClaims)
    Tasks = ownTasks(M);
  return Tasks.empty() ? subjectTasks(M, Subjects) : Tasks;
}

/// Starts a batch with the small files from \p File on. Returns where it ends.
uint64_t Checker::readAhead(uint64_t File) {
  Ahead = std::make_unique<Batch>();
  size_t Room = batchSizeOf(Subjects);
  if (Room == 1 || File < Suspect || (File == Start.File && Start.Task) ||
      !Request.After.empty())
    return File + 1;
  sendPosition({File, 0});
  sendToParent(json::Object{{"ahead", true}});
  uint64_t End = File;
  for (; End < Request.Files.size() && Room > 0; ++End) {
    // Whatever is left out here gets its turn, and its message, later.
    const std::string &Path = Request.Files[End];
    if (isSourceFile(Path) || Ahead->Modules.contains(Path))
      break;
    std::unique_ptr<Module> M =
        expectedToOptional(load(Path, Ahead->Context)).value_or(nullptr);
    if (!M)
      continue;
    size_t Functions = definedFunctions(*M).size();
    if (Functions <= Room)
      for (const Task &T : tasksOf(*M))
        if (T.Under)
          Ahead->add(*T.Program, *T.Under);
    Room -= std::min(Room, Functions);
    Ahead->Modules[Path] = std::move(M);
  }
  Ahead->run();
  return std::max(End, File + 1);
}

void Checker::work() {
  Oracle O(Request.Chosen.Judging);
  uint64_t Read = 0;
  for (uint64_t File = Start.File; File < Request.Files.size(); ++File) {
    if (File >= Read)
      Read = readAhead(File);
    if (Error E = checkFile(O, File, File == Start.File ? Start.Task : 0))
      sendError(toString(std::move(E)));
  }
}

Expected<std::unique_ptr<Module>> Checker::load(const std::string &Path,
                                                LLVMContext &Context) const {
  if (isSourceFile(Path))
    return compileSource(Path, Request.Clang, Request.MaxFileMegabytes,
                         Context);
  return loadIR(Path, Context);
}

Error Checker::checkFile(Oracle &O, uint64_t File, uint64_t FirstTask) {
  sendPosition({File, FirstTask});
  const std::string &Path = Request.Files[File];
  LLVMContext &Context = Ahead->Context;
  std::unique_ptr<Module> M = std::move(Ahead->Modules[Path]);
  std::unique_ptr<Module> After;
  if (Error E = M ? Error::success() : load(Path, Context).moveInto(M))
    return E;

  std::vector<StagedProgram> Staged;
  std::vector<Task> Tasks;
  if (!Request.After.empty()) {
    if (Error E = load(Request.After, Context).moveInto(After))
      return E;
    Tasks = pairTasks(*M, *After, [&](const Function &F) {
      if (FirstTask == 0)
        sendError(Request.After + ": does not define @" + functionName(F));
    });
  } else if (isSourceFile(Path)) {
    sendPosition({File, FirstTask});
    Staged = stagePrograms(*M, Request.Clang, Subjects);
    for (const StagedProgram &Each : Staged)
      Tasks.push_back({.Program = Each.Program, .Under = Each.Under});
    if (Tasks.empty())
      return createStringError(Path + ": clang emits no function for it");
  } else {
    Tasks = tasksOf(*M);
  }

  for (uint64_t I = FirstTask; I < Tasks.size(); ++I) {
    std::string Name = functionName(*Tasks[I].Program);
    sendPosition({File, I}, labelOf(Path, Tasks[I]));
    if (Subject *S = Tasks[I].Under;
        S && S->batchSize() > 1 && !Ahead->has(*Tasks[I].Program, *S)) {
      for (const Task &T : ArrayRef(Tasks).drop_front(I).take_front(
               S->batchSize() * Subjects.size()))
        Ahead->add(*T.Program, *T.Under);
      Ahead->run();
    }
    if (Expected<json::Object> Result = perform(O, Tasks[I]))
      sendResult(std::move(*Result));
    else
      sendError(Twine(Path) + ": in @" + Name + ": " +
                toString(Result.takeError()));
  }
  return Error::success();
}

Expected<json::Object> Checker::perform(Oracle &O, const Task &T) {
  if (!T.Under) {
    sendToParent(phaseMessage(Phase::Oracle));
    Expected<Judgement> J = T.After ? O.judgeRefinement(*T.Program, *T.After)
                                    : O.judgeClaims(*T.Program);
    if (!J)
      return J.takeError();
    return toJSON(*J);
  }
  Exchange Now = Ahead->take(*T.Program, *T.Under, [&] {
    sendToParent(phaseMessage(phaseOf(*T.Under)));
  });
  const Answer &Said = Now.Said;
  if (Error E = Said.checkTool())
    return E;
  sendToParent(phaseMessage(Phase::Oracle));
  if (Request.EmitClaims && (Said.What == Answer::Kind::Claims ||
                             Said.What == Answer::Kind::Rewritten))
    return json::Object{{"module", json::fixUTF8(printProgram(*Said.Owner))}};
  const Judgement Written = judgeWritten(O, *Now.Program, Said);
  json::Object Result = toJSON(allowForLeftOut(Written, Said));
  if (!Said.LeftOut.empty()) {
    Result["left_out"] = json::Array(Said.LeftOut);
    Result["verdict_of_rest"] = nameOf(Written.Result);
  }
  if (Said.What == Answer::Kind::Invalid)
    Result["cause"] = "invalid-ir";
  else if (Said.What == Answer::Kind::Died)
    Result["cause"] = causeOf(Said.Death);
  if (!Now.Gone.empty())
    Result["dropped"] = json::Array(Now.Gone);
  return Result;
}

void Checker::report(json::Object Result) {
  for (auto &[Key, Value] : Label)
    Result[Key] = std::move(Value);
  Listener.onResult(Result);
}

void Checker::beforeWorker() {
  Start = At;
  Label.clear();
}

void Checker::onResult(const json::Object &Result) {
  report(Result);
  Label.clear();
}

void Checker::onError(StringRef Problem) {
  Listener.onBadInput(createStringError(Problem));
  Label.clear();
}

void Checker::onProgress(const json::Object &Message) {
  ReadingAhead = Message.get("ahead");
  if (const json::Object *NewLabel = Message.getObject("label")) {
    At.File = Message.getInteger("file").value_or(0);
    At.Task = Message.getInteger("task").value_or(0);
    Label = *NewLabel;
  }
}

void Checker::recover(const Ending &End) {
  if (std::exchange(ReadingAhead, false)) {
    Suspect = At.File + batchSizeOf(Subjects);
    return;
  }
  // A crash or a lack of memory may be the legacy of earlier work. It counts
  // only if it also happens in a fresh worker.
  if (At != Start && !Label.empty() && End.How != Ending::Kind::Hung)
    return;
  if (Label.empty()) {
    std::string Path = Request.Files[At.File];
    if (!Request.After.empty())
      Path += " or " + Request.After;
    Listener.onBadInput(createStringError(
        Path +
        (isSourceFile(Path) ? ": cannot be compiled: LLVM "
                            : ": cannot be read: LLVM's reader ") +
        describe(End)));
    At = {At.File + 1, 0};
    return;
  }
  ++At.Task;
  if (Error E = checkUsage(Doing, End)) {
    Listener.onBadInput(createStringError(
        formatv("{0}: @{1}: {2}: {3}", *Label.getString("file"),
                *Label.getString("function"), *Label.getString("subject"),
                toString(std::move(E)))));
    return;
  }
  Judgement J = blame(Doing, End);
  json::Object Result = toJSON(J);
  if (J.Result == Verdict::Crash)
    Result["cause"] = causeOf(End.How);
  else if (End.How != Ending::Kind::Killed)
    Result["internal_error"] = true;
  report(std::move(Result));
}

Error Checker::run(raw_ostream &Log) {
  SubjectOptions Wanted = Request.Chosen.subjects();
  if (Error E = Request.After.empty() ? Request.Clang.applyTo(Wanted)
                                      : Request.Clang.checkWithoutPasses())
    return E;
  if (Error E = createSubjects(Wanted).moveInto(Subjects))
    return E;
  if (Error E = holdStreams(Request.Files))
    return E;
  if (Error E = holdStreams(Request.After))
    return E;
  return runWorkers(Log);
}

Error checkFiles(const CheckRequest &Request, CheckListener &Listener,
                 raw_ostream &Log) {
  return Checker(Request, Listener).run(Log);
}

} // namespace ptrfuzz
