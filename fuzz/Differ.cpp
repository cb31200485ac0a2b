#include "fuzz/Differ.h"
#include "fuzz/Batch.h"
#include "fuzz/Comparison.h"
#include "fuzz/Trial.h"
#include "native/Compilers.h"
#include "subject/Facts.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;

namespace ptrfuzz {
namespace {

/// One comparison. A source is a file or a generated program.
struct Position {
  uint64_t Source = 0;
  uint64_t Function = 0;
  uint64_t Subject = 0;

  auto operator<=>(const Position &) const = default;
};

enum class Step : uint8_t {
  /// A source is read.
  Load,
  /// Other processes answer for a batch, which ends with this position.
  Batch,
  /// One side runs or is judged.
  Side,
};

struct Program {
  Position At;
  std::unique_ptr<Module> Owner;
  const Function *Body = nullptr;
  std::string Name;
};

class Differ {
public:
  Differ(const DiffRequest &Request, CheckListener &Listener)
      : Request(Request), Listener(Listener) {}

  Error run(raw_ostream &Log);

private:
  std::string nameOfSource(uint64_t Source) const;
  std::pair<const Shape *, uint64_t> recipeOf(uint64_t Source) const;

  // In the worker.
  void work();
  Expected<std::unique_ptr<Module>> load(uint64_t Source,
                                         LLVMContext &Context) const;
  void collect(uint64_t Source, LLVMContext &Context,
               std::vector<Program> &Programs) const;
  void compareBatch(Oracle &O, ArrayRef<Program> Batch);
  Answer ask(const Program &P, Position Here, size_t Side);

  // In the parent.
  void receive(const json::Object &Message);
  void recover(const Ending &End);
  void reject(const Twine &Problem);

  const DiffRequest &Request;
  CheckListener &Listener;
  /// By side, then by subject.
  std::vector<std::vector<std::unique_ptr<Subject>>> Subjects;
  /// What was read from pipes, which a second worker could not read again.
  std::map<uint64_t, std::string> Streams;

  /// The first comparison that has no result yet.
  Position Next;
  /// What earlier workers have learnt.
  std::set<uint64_t> Rejected;
  std::map<std::pair<Position, size_t>, Judgement> Failures;
  std::optional<Position> UnbatchedUpTo;

  /// What the present worker does, and whether it has finished anything.
  Step Taking = Step::Load;
  Phase Doing = Phase::Preparing;
  Position At;
  size_t AtSide = 0;
  bool Fresh = true;
  bool Done = false;
};

} // namespace

static void announce(Step S, Phase P, Position At, size_t Side = 0) {
  json::Object Message = phaseMessage(P);
  Message["at"] = json::Array{static_cast<int>(S), At.Source, At.Function,
                              At.Subject, Side};
  sendToParent(std::move(Message));
}

std::pair<const Shape *, uint64_t> Differ::recipeOf(uint64_t Source) const {
  uint64_t Seed = Request.Seed + (Source - Request.Files.size());
  return {Request.Shapes[Seed % Request.Shapes.size()], Seed};
}

std::string Differ::nameOfSource(uint64_t Source) const {
  if (Source < Request.Files.size())
    return Request.Files[Source];
  auto [Kind, Seed] = recipeOf(Source);
  return formatv("{0}-{1}.ll", Kind->Name, Seed);
}

Expected<std::unique_ptr<Module>> Differ::load(uint64_t Source,
                                               LLVMContext &Context) const {
  if (Source >= Request.Files.size()) {
    auto [Kind, Seed] = recipeOf(Source);
    Random Rng(Seed);
    return generate(*Kind, Rng, Context);
  }
  const std::string &Path = Request.Files[Source];
  if (isSourceFile(Path))
    return createStringError(Path + ": diff reads IR, not C or C++");
  Expected<std::string> Bytes = Streams.contains(Source)
                                    ? Streams.at(Source)
                                    : readFile(Path, Request.MaxFileMegabytes);
  if (!Bytes)
    return Bytes.takeError();
  return parseProgram(*Bytes, Path, Context);
}

void Differ::collect(uint64_t Source, LLVMContext &Context,
                     std::vector<Program> &Programs) const {
  announce(Step::Load, Phase::Preparing, {Source});
  Expected<std::unique_ptr<Module>> M = load(Source, Context);
  if (!M)
    return sendToParent(
        json::Object{{"error", json::fixUTF8(toString(M.takeError()))}});
  for (auto [Index, F] : enumerate(definedFunctions(**M))) {
    if (Position{Source, Index, Subjects[0].size() - 1} < Next)
      continue;
    Program P{.At = {Source, Index}, .Name = functionName(*F)};
    Function &Copy = extractProgram(*F, P.Owner);
    nameLoads(Copy);
    for (const auto &OfSide : Subjects)
      for (const std::unique_ptr<Subject> &S : OfSide)
        S->adapt(*P.Owner);
    P.Body = &Copy;
    Programs.push_back(std::move(P));
  }
}

Answer Differ::ask(const Program &P, Position Here, size_t Side) {
  Subject &S = *Subjects[Side][Here.Subject];
  announce(Step::Side, phaseOf(S), Here, Side);
  return S.run(*P.Body);
}

void Differ::compareBatch(Oracle &O, ArrayRef<Program> Batch) {
  std::map<const Subject *, std::vector<Answer>> Ready;
  if (!UnbatchedUpTo || *UnbatchedUpTo < Batch.front().At) {
    std::vector<const Function *> Bodies;
    for (const Program &P : Batch)
      Bodies.push_back(P.Body);
    announce(Step::Batch, Phase::Preparing, Batch.back().At);
    for (const auto &OfSide : Subjects)
      for (const std::unique_ptr<Subject> &S : OfSide)
        if (phaseOf(*S) != Phase::Subject)
          Ready[S.get()] = S->runAll(Bodies);
  }

  for (auto [Index, P] : enumerate(Batch))
    for (Position Here = std::max(P.At, Next);
         Here.Subject < Subjects[0].size(); ++Here.Subject) {
      std::vector<Opinion> Opinions;
      for (auto [Side, OfSide] : enumerate(Subjects)) {
        Opinion &Own = Opinions.emplace_back();
        Own.Side = Request.Sides[Side].Name;
        if (auto Failed = Failures.find({Here, Side}); Failed != Failures.end())
          Own.Failure = Failed->second;
        else if (const Subject *S = OfSide[Here.Subject].get();
                 Ready.contains(S))
          Own.Said = std::move(Ready[S][Index]);
        else
          Own.Said = ask(P, Here, Side);
      }
      json::Object Result = compare(O, *P.Body, Opinions, [&](size_t Side) {
        announce(Step::Side, Phase::Oracle, Here, Side);
      });
      Result["file"] = json::fixUTF8(nameOfSource(Here.Source));
      Result["function"] = P.Name;
      Result["subject"] = Subjects[0][Here.Subject]->name();
      sendToParent(json::Object{{"result", std::move(Result)}});
    }
}

void Differ::work() {
  Oracle O(Request.Chosen.Judging);
  size_t Size = 1;
  for (const auto &OfSide : Subjects)
    Size = std::max(Size, batchSizeOf(OfSide));
  uint64_t End = SaturatingAdd<uint64_t>(Request.Files.size(), Request.Count);
  for (uint64_t Source = Next.Source; Source < End;) {
    LLVMContext Context;
    std::vector<Program> Programs;
    for (; Source < End && Programs.size() < Size; ++Source)
      if (!Rejected.contains(Source))
        collect(Source, Context, Programs);
    for (size_t First = 0; First < Programs.size(); First += Size)
      compareBatch(O, ArrayRef(Programs).drop_front(First).take_front(Size));
  }
  sendToParent(json::Object{{"done", true}});
}

void Differ::reject(const Twine &Problem) {
  Rejected.insert(At.Source);
  Listener.onBadInput(createStringError(Problem));
}

void Differ::receive(const json::Object &Message) {
  Done = Message.get("done");
  if (const json::Array *Place = Message.getArray("at")) {
    auto Number = [&](size_t I) { return *(*Place)[I].getAsUINT64(); };
    Taking = static_cast<Step>(Number(0));
    Doing = *phaseIn(Message);
    At = {Number(1), Number(2), Number(3)};
    AtSide = Number(4);
  } else if (const json::Object *Result = Message.getObject("result")) {
    Next = {At.Source, At.Function, At.Subject + 1};
    Fresh = false;
    Listener.onResult(*Result);
  } else if (std::optional<StringRef> Problem = Message.getString("error")) {
    reject(*Problem);
  }
}

void Differ::recover(const Ending &End) {
  // A crash or a lack of memory may be the legacy of earlier work. It counts
  // only if it also happens in a fresh worker.
  if (!Fresh && End.How != Ending::Kind::Hung)
    return;
  if (Taking == Step::Batch) {
    UnbatchedUpTo = At;
    return;
  }
  std::string Name = nameOfSource(At.Source);
  if (Taking == Step::Load)
    return reject(Name + ": cannot be read: LLVM's reader " + describe(End));
  if (Error E = checkUsage(Doing, End))
    return reject(Name + ": " + toString(std::move(E)));
  if (!Failures.try_emplace({At, AtSide}, blame(Doing, End)).second)
    reject(Name + ": cannot be compared: ptrfuzz " + describe(End));
}

Error Differ::run(raw_ostream &Log) {
  for (const DiffSide &Side : Request.Sides)
    if (Error E =
            createSubjects(Side.Subjects).moveInto(Subjects.emplace_back()))
      return E;
  for (auto [Source, Path] : enumerate(Request.Files))
    if (Path == "-" ||
        (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path)))
      if (Error E = readFile(Path, Request.MaxFileMegabytes)
                        .moveInto(Streams[Source]))
        return E;

  while (!Done) {
    Fresh = true;
    std::unique_ptr<Worker> Child;
    if (Error E = Worker::fork([&] { work(); },
                               limitsFor(Phase::Preparing, Request.Chosen))
                      .moveInto(Child))
      return E;
    Child->Echo = &Log;
    Ending End = Child->finish([&](const json::Object &Message) {
      receive(Message);
      Child->Allowed = limitsFor(Doing, Request.Chosen);
      // An opt is timed by the subject that runs it.
      if (Doing == Phase::Preparing && Taking != Step::Load)
        Child->Allowed.Seconds = 0;
    });
    if (!Done)
      recover(End);
  }
  return Error::success();
}

Error diffPrograms(const DiffRequest &Request, CheckListener &Listener,
                   raw_ostream &Log) {
  return Differ(Request, Listener).run(Log);
}

} // namespace ptrfuzz
