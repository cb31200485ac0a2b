#include "fuzz/Differ.h"
#include "fuzz/Batch.h"
#include "fuzz/Comparison.h"
#include "fuzz/Relay.h"
#include "native/Compilers.h"
#include "subject/Facts.h"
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
  Dropped Gone;
};

class Differ : public Relay {
public:
  Differ(const DiffRequest &Request, CheckListener &Listener)
      : Relay(Request.Chosen, Request.MaxFileMegabytes), Request(Request),
        Listener(Listener) {}

  Error run(raw_ostream &Log);

private:
  std::string nameOfSource(uint64_t Source) const;
  std::pair<const Shape *, uint64_t> recipeOf(uint64_t Source) const;

  // In the worker.
  void work() override;
  Expected<std::unique_ptr<Module>> load(uint64_t Source,
                                         LLVMContext &Context) const;
  void collect(uint64_t Source, LLVMContext &Context,
               std::vector<Program> &Programs) const;
  void compareAll(Oracle &O, Batch &Ahead, ArrayRef<Program> Programs);

  // In the parent.
  void beforeWorker() override;
  void onResult(const json::Object &Result) override;
  void onError(StringRef Problem) override { reject(Problem); }
  void onProgress(const json::Object &Message) override;
  void recover(const Ending &End) override;
  Limits limits() const override;
  void reject(const Twine &Problem);

  const DiffRequest &Request;
  CheckListener &Listener;
  /// By side, then by subject.
  std::vector<std::vector<std::unique_ptr<Subject>>> Subjects;

  /// The first comparison that has no result yet.
  Position Next;
  /// What earlier workers have learnt.
  std::set<uint64_t> Rejected;
  std::map<std::pair<Position, size_t>, Judgement> Failures;
  std::optional<Position> UnbatchedUpTo;

  /// What the present worker does, and whether it has finished anything.
  Step Taking = Step::Load;
  Position At;
  size_t AtSide = 0;
  bool Fresh = true;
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
  return loadIR(Path, Context);
}

void Differ::collect(uint64_t Source, LLVMContext &Context,
                     std::vector<Program> &Programs) const {
  announce(Step::Load, Phase::Preparing, {Source});
  Expected<std::unique_ptr<Module>> M = load(Source, Context);
  if (!M)
    return sendError(toString(M.takeError()));
  for (auto [Index, F] : enumerate(definedFunctions(**M))) {
    if (Position{Source, Index, Subjects[0].size() - 1} < Next)
      continue;
    Program P{.At = {Source, Index}, .Name = functionName(*F)};
    Function &Copy = extractProgram(*F, P.Owner);
    nameLoads(Copy);
    for (const auto &OfSide : Subjects)
      for (const std::unique_ptr<Subject> &S : OfSide)
        P.Gone.merge(S->adapt(*P.Owner));
    P.Body = &Copy;
    Programs.push_back(std::move(P));
  }
}

void Differ::compareAll(Oracle &O, Batch &Ahead, ArrayRef<Program> Programs) {
  if (!UnbatchedUpTo || *UnbatchedUpTo < Programs.front().At) {
    announce(Step::Batch, Phase::Preparing, Programs.back().At);
    for (const auto &OfSide : Subjects)
      for (const std::unique_ptr<Subject> &S : OfSide)
        for (const Program &P : Programs)
          Ahead.add(*P.Body, *S);
    Ahead.run();
  }

  for (const Program &P : Programs)
    for (Position Here = std::max(P.At, Next);
         Here.Subject < Subjects[0].size(); ++Here.Subject) {
      std::vector<Opinion> Opinions;
      for (auto [Side, OfSide] : enumerate(Subjects)) {
        Opinion &Own = Opinions.emplace_back();
        Own.Side = Request.Sides[Side].Name;
        Subject &S = *OfSide[Here.Subject];
        auto Announce = [&] { announce(Step::Side, phaseOf(S), Here, Side); };
        if (auto Failed = Failures.find({Here, Side}); Failed != Failures.end())
          Own.Failure = Failed->second;
        else
          Own.Said = Ahead.take(*P.Body, S, Announce).Said;
      }
      const auto Broken = find_if(Opinions, [](const Opinion &Own) {
        return Own.Said.What == Answer::Kind::Broken;
      });
      if (Broken != Opinions.end()) {
        sendError(nameOfSource(Here.Source) + ": " + Broken->Said.Problem);
        continue;
      }
      json::Object Result = compare(O, *P.Body, Opinions, [&](size_t Side) {
        announce(Step::Side, Phase::Oracle, Here, Side);
      });
      Result["file"] = json::fixUTF8(nameOfSource(Here.Source));
      if (!P.Gone.empty())
        Result["dropped"] = json::Array(P.Gone);
      Result["function"] = P.Name;
      Result["subject"] = Subjects[0][Here.Subject]->name();
      sendResult(std::move(Result));
    }
}

void Differ::work() {
  Oracle O(Request.Chosen.Judging);
  size_t Size = 1;
  for (const auto &OfSide : Subjects)
    Size = std::max(Size, batchSizeOf(OfSide));
  uint64_t End = SaturatingAdd<uint64_t>(Request.Files.size(), Request.Count);
  for (uint64_t Source = Next.Source; Source < End;) {
    Batch Ahead;
    std::vector<Program> Programs;
    for (; Source < End && Programs.size() < Size; ++Source)
      if (!Rejected.contains(Source))
        collect(Source, Ahead.Context, Programs);
    for (size_t First = 0; First < Programs.size(); First += Size)
      compareAll(O, Ahead,
                 ArrayRef(Programs).drop_front(First).take_front(Size));
  }
}

void Differ::reject(const Twine &Problem) {
  Rejected.insert(At.Source);
  Listener.onBadInput(createStringError(Problem));
}

void Differ::beforeWorker() {
  Fresh = true;
  Taking = Step::Load;
}

void Differ::onResult(const json::Object &Result) {
  Next = {At.Source, At.Function, At.Subject + 1};
  Fresh = false;
  Listener.onResult(Result);
}

void Differ::onProgress(const json::Object &Message) {
  if (const json::Array *Place = Message.getArray("at")) {
    auto Number = [&](size_t I) { return *(*Place)[I].getAsUINT64(); };
    Taking = static_cast<Step>(Number(0));
    At = {Number(1), Number(2), Number(3)};
    AtSide = Number(4);
  }
}

Limits Differ::limits() const {
  Limits Allowed = Relay::limits();
  // An opt is timed by the subject that runs it.
  if (Doing == Phase::Preparing && Taking != Step::Load)
    Allowed.Seconds = 0;
  return Allowed;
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
  if (Error E = holdStreams(Request.Files))
    return E;
  return runWorkers(Log);
}

Error diffPrograms(const DiffRequest &Request, CheckListener &Listener,
                   raw_ostream &Log) {
  return Differ(Request, Listener).run(Log);
}

} // namespace ptrfuzz
