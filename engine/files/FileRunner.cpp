#include "engine/files/FileRunner.h"
#include "engine/Phase.h"
#include "subject/source/Sources.h"
#include "support/Compilers.h"
#include "support/ProcessPool.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ptrfuzz {

struct FileRunner::Progress {
  enum class Step : uint8_t {
    Load,
    /// Other processes answer for a batch, which ends at that position.
    Batch,
    Evaluate,
    /// The item is done, and these are its Rows.
    Done,
    /// The Rows have the problems of an input.
    Loaded,
  };

  Step Taking = Step::Load;
  Position At;
  std::vector<Row> Rows;

  auto fields() { return std::tie(Taking, At, Rows); }
  void send() const { ProcessPool<Progress>::send(*this); }
};

static bool isStream(const std::string &Path) {
  sys::fs::file_status Status;
  return Path == "-" ||
         (!sys::fs::status(Path, Status) && sys::fs::is_other(Status));
}

Error FileRunner::holdStreams(ArrayRef<std::string> Paths) {
  for (const std::string &Path : Paths)
    if (isStream(Path) && !Streams.contains(Path))
      if (Error E =
              readFile(Path, Files.MaxFileMegabytes).moveInto(Streams[Path]))
        return E;
  return Error::success();
}

Error FileRunner::read(const std::string &Path, LLVMContext &Context,
                       Contents &Out) const {
  const auto Stream = Streams.find(Path);
  return (Stream == Streams.end()
              ? loadModule(Path, Files.Clang, Files.MaxFileMegabytes, Context)
              : parseProgram(Stream->second, Path, Context))
      .moveInto(Out.Modules.emplace_back());
}

void FileRunner::evaluateAll(Window Items) {
  // A tool is timed by the subject that runs it.
  Progress{Items.size() > 1 ? Progress::Step::Batch : Progress::Step::Evaluate,
           Items.back().first}
      .send();
  announce({}, 0);
  std::vector<Program> Programs;
  std::vector<Dropped> Gone(Items.size());
  Batch Ahead;
  for (auto [Each, Lost] : zip(Items, Gone)) {
    const auto &[At, Work] = Each;
    const Program &P = Programs.emplace_back(
        Work->InPlace ? Program::borrow(*Work->Entry)
                      : programFor(*Work->Entry, Work->Subjects[0]->options()));
    if (P.Owner)
      Lost = TheEngine.adapt(*P.Owner, Work->Subjects);
    for (auto [Index, S] : enumerate(Work->Subjects))
      if (const auto Death = Deaths.find({At, Index}); Death != Deaths.end())
        Ahead.set(P.entry(), *S,
                  std::make_shared<Answer>(answerOf(Death->second)));
    if (Items.size() > 1)
      Ahead.request(P, Work->Subjects);
  }
  Ahead.run();

  for (auto [Each, P, Lost] : zip(Items, Programs, Gone)) {
    const Item &Work = *Each.second;
    Progress{Progress::Step::Evaluate, Each.first}.send();
    TheEngine.OnPhase = [&](Phase Doing, const Subject &S) {
      announce({Doing, static_cast<size_t>(find(Work.Subjects, &S) -
                                           Work.Subjects.begin())},
               Doing == Phase::Preparing
                   ? 0
                   : limitsFor(Doing, Files.Chosen).Seconds);
    };
    std::vector<Evaluation> Results =
        TheEngine.evaluate(P, Work.Subjects, Ahead);
    Progress Done{Progress::Step::Done, Each.first, report(Work, Results)};
    for (Row &R : Done.Rows) {
      for (const auto &[Key, Value] : Work.Label)
        R.Keys[Key] = Value;
      if (!Lost.empty())
        R.Keys["dropped"] = json::Array(Lost);
    }
    Done.send();
  }
}

void FileRunner::work(uint64_t Inputs, size_t BatchSize) {
  TheEngine.Chosen = Files.Chosen;
  for (uint64_t Input = Next.Input; Input < Inputs;) {
    LLVMContext Context;
    std::deque<Contents> Loaded;
    std::vector<std::pair<Position, const Item *>> Items;
    for (; Input < Inputs && Items.size() < BatchSize; ++Input) {
      if (Unreadable.contains(Input))
        continue;
      Progress{Progress::Step::Load, {Input}}.send();
      announce({}, limitsFor(Phase::Preparing, Files.Chosen).Seconds);
      Contents &Held = Loaded.emplace_back();
      if (Error E = load(Input, Context, Held))
        Held.Problems.push_back(toString(std::move(E)));
      Progress Read{Progress::Step::Loaded, {Input}};
      for (const std::string &Problem : Held.Problems)
        Read.Rows.push_back({{}, Problem});
      Read.send();
      for (auto [Index, Work] : enumerate(Held.Items))
        if (const Position At{Input, Index}; At >= Next)
          Items.emplace_back(At, &Work);
    }
    for (Window Rest = Items; !Rest.empty();) {
      const Window Now =
          Rest.take_front(Rest[0].first <= UnbatchedUpTo ? 1 : BatchSize);
      evaluateAll(Now);
      Rest = Rest.drop_front(Now.size());
    }
  }
}

std::string FileRunner::recover(const Progress &Last, const Ending &End) {
  const std::string Name = nameOf(Last.At.Input);
  if (Last.Taking == Progress::Step::Batch) {
    UnbatchedUpTo = Last.At;
  } else if (Last.Taking != Progress::Step::Evaluate) {
    Unreadable.insert(Last.At.Input);
    return Name +
           (isSourceFile(Name) ? ": cannot be compiled: LLVM "
                               : ": cannot be read: LLVM's reader ") +
           describe(End);
  } else if (!Deaths.try_emplace({Last.At, End.Last.Subject}, End).second) {
    Next = {Last.At.Input, Last.At.Item + 1};
    return Name + ": a function cannot be judged: ptrfuzz " + describe(End);
  }
  return "";
}

Error FileRunner::run(uint64_t Inputs, size_t BatchSize,
                      CheckListener &Listener, raw_ostream &Log) {
  ProcessPool<Progress> Pool({.Allowed = Files.Chosen.Allowed, .Echo = &Log});
  Progress Last;
  bool Fresh = true;
  uint64_t Announced = 0;
  Pool.Work = [&](size_t) { work(Inputs, BatchSize); };
  Pool.OnMessage = [&](size_t, Progress &Now) {
    // A later worker reads some inputs again.
    if (Now.Taking == Progress::Step::Loaded && Now.At.Input < Announced)
      return;
    for (const Row &R : Now.Rows)
      if (R.Problem.empty())
        Listener.onResult(R.Keys);
      else
        Listener.onBadInput(createStringError(R.Problem));
    if (Now.Taking == Progress::Step::Loaded) {
      Announced = Now.At.Input + 1;
    } else if (Now.Taking == Progress::Step::Done) {
      Next = {Now.At.Input, Now.At.Item + 1};
      Fresh = false;
    } else {
      Last = {Now.Taking, Now.At};
    }
  };
  Pool.OnExit = [&](size_t, const Ending &End) {
    // A crash or a lack of memory may be the legacy of earlier work. It counts
    // only if it also happens in a fresh worker.
    if (std::exchange(Fresh, true) || End.How == Ending::Kind::Hung)
      if (const std::string Problem = recover(Last, End); !Problem.empty())
        Listener.onBadInput(createStringError(Problem));
    return true;
  };
  return Pool.run();
}

} // namespace ptrfuzz
