#include "engine/files/FileRunner.h"
#include "engine/Phase.h"
#include "subject/source/Sources.h"
#include "support/Compilers.h"
#include "support/ProcessPool.h"
#include "llvm/Support/FileSystem.h"

#include <sys/resource.h>

using namespace llvm;

namespace ptrfuzz {

/// LLVM keeps the metadata of every copy that is made. So a worker that has
/// grown by this many KiB makes way for a new one.
static constexpr size_t MaxGrowth = 300 << 10;

static size_t peakKibibytes() {
  rusage Used{};
  getrusage(RUSAGE_SELF, &Used);
  return Used.ru_maxrss;
}

struct FileRunner::Progress {
  enum class Step : uint8_t {
    Load,
    /// Other processes answer for a batch, which ends at that position.
    Batch,
    Evaluate,
    /// The item is done, and these are its Rows.
    Done,
    /// The Rows have the problems of an input, and At counts its items.
    Loaded,
    Finished,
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

Error FileRunner::read(const std::string &Path, const ClangOptions &Clang,
                       LLVMContext &Context, Contents &Out) const {
  const auto Stream = Streams.find(Path);
  return (Stream == Streams.end()
              ? loadModule(Path, Clang, Files.MaxFileMegabytes, Context)
              : parseProgram(Stream->second, Path, Context))
      .moveInto(Out.Modules.emplace_back());
}

void FileRunner::evaluateAll(const Share &Own, Window Items) {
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
      if (const auto Death = Own.Deaths.find({At, Index});
          Death != Own.Deaths.end())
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

void FileRunner::work(const Share &Own, size_t BatchSize) {
  TheEngine.Chosen = Files.Chosen;
  for (uint64_t Input = Own.Next.Input; Input < Own.EndInput;) {
    LLVMContext Context;
    std::deque<Contents> Loaded;
    std::vector<std::pair<Position, const Item *>> Items;
    for (; Input < Own.EndInput && Items.size() < BatchSize; ++Input) {
      if (Own.Unreadable.contains(Input))
        continue;
      Progress{Progress::Step::Load, {Input}}.send();
      announce({}, limitsFor(Phase::Preparing, Files.Chosen).Seconds);
      Contents &Held = Loaded.emplace_back();
      if (Error E = load(Input, Context, Held))
        Held.Problems.push_back(toString(std::move(E)));
      Progress Read{Progress::Step::Loaded, {Input, Held.Items.size()}};
      for (const std::string &Problem : Held.Problems)
        Read.Rows.push_back({{}, Problem});
      Read.send();
      for (auto [Index, Work] : enumerate(Held.Items))
        if (const Position At{Input, Index};
            At >= Own.Next && Index * Own.Parts / Held.Items.size() == Own.Part)
          Items.emplace_back(At, &Work);
    }
    const size_t Usual = peakKibibytes();
    for (Window Rest = Items; !Rest.empty();) {
      const Window Now =
          Rest.take_front(Rest[0].first <= Own.UnbatchedUpTo ? 1 : BatchSize);
      evaluateAll(Own, Now);
      Rest = Rest.drop_front(Now.size());
      if (peakKibibytes() > Usual + MaxGrowth)
        std::_Exit(0);
    }
  }
  Progress{Progress::Step::Finished}.send();
}

std::string FileRunner::recover(Share &Own, const Progress &Last,
                                const Ending &End) {
  const std::string Name = nameOf(Last.At.Input);
  if (Last.Taking == Progress::Step::Batch) {
    Own.UnbatchedUpTo = Last.At;
  } else if (Last.Taking != Progress::Step::Evaluate) {
    Own.Unreadable.insert(Last.At.Input);
    if (Own.Part == 0)
      return Name +
             (isSourceFile(Name) ? ": cannot be compiled: LLVM "
                                 : ": cannot be read: LLVM's reader ") +
             describe(End);
  } else if (!Own.Deaths.try_emplace({Last.At, End.Last.Subject}, End).second) {
    Own.Next = {Last.At.Input, Last.At.Item + 1};
    return Name + ": a function cannot be judged: ptrfuzz " + describe(End);
  }
  return "";
}

// A file with flags of its own may set LLVM's, so it needs a worker to itself.
std::vector<FileRunner::Share> FileRunner::divide(uint64_t Inputs,
                                                  size_t BatchSize) const {
  const uint64_t Each =
      !Files.Clang.OwnFlags.empty() ? 1
      : Files.Jobs == 1
          ? Inputs
          : std::min<uint64_t>(BatchSize, divideCeil(Inputs, Files.Jobs));
  const uint64_t Parts = divideCeil(Files.Jobs, std::max<uint64_t>(Inputs, 1));
  std::vector<Share> Shares;
  for (uint64_t First = 0; First < Inputs; First += Each)
    for (const uint64_t Part : seq(Parts))
      Shares.push_back({{First}, std::min(Inputs, First + Each), Part, Parts});
  return Shares;
}

Error FileRunner::run(uint64_t Inputs, size_t BatchSize,
                      CheckListener &Listener, raw_ostream &Log) {
  struct State {
    Progress Last;
    bool Fresh = true;
    bool Finished = false;
    uint64_t Announced = 0;
    /// Those that wait for the shares ahead of it.
    std::vector<Row> Rows;
  };
  std::vector<Share> Shares = divide(Inputs, BatchSize);
  std::vector<State> States(Shares.size());
  size_t First = 0;
  auto HandOn = [&] {
    for (; First < States.size(); ++First) {
      for (const Row &R : std::exchange(States[First].Rows, {}))
        if (R.Problem.empty())
          Listener.onResult(R.Keys);
        else
          Listener.onBadInput(createStringError(R.Problem));
      if (!States[First].Finished)
        break;
    }
  };

  uint64_t Done = 0;
  uint64_t Items = 0;
  uint64_t InputsRead = 0;
  ProcessPool<Progress> Pool({.Tasks = Shares.size(),
                              .Workers = Files.Jobs,
                              .Isolated = true,
                              .Allowed = Files.Chosen.Allowed,
                              .Echo = &Log});
  Pool.Work = [&](size_t Task) { work(Shares[Task], BatchSize); };
  Pool.OnMessage = [&](size_t Task, Progress &Now) {
    State &Own = States[Task];
    if (Now.Taking == Progress::Step::Loaded) {
      // A later worker reads some inputs again, and so does each part.
      if (Now.At.Input < Own.Announced || Shares[Task].Part)
        return;
      Own.Announced = Now.At.Input + 1;
      Items += Now.At.Item;
      ++InputsRead;
    } else if (Now.Taking == Progress::Step::Done) {
      Shares[Task].Next = {Now.At.Input, Now.At.Item + 1};
      Own.Fresh = false;
      ++Done;
    } else if (Now.Taking == Progress::Step::Finished) {
      Own.Finished = true;
    } else {
      Own.Last = {Now.Taking, Now.At};
      return;
    }
    append_range(Own.Rows, Now.Rows);
    HandOn();
    Listener.onProgress(Done, Items, InputsRead);
  };
  Pool.OnExit = [&](size_t Task, const Ending &End) {
    State &Own = States[Task];
    // A crash or a lack of memory may be the legacy of earlier work. It counts
    // only if it also happens in a fresh worker.
    if (std::exchange(Own.Fresh, true) || End.How == Ending::Kind::Hung)
      if (std::string Problem = recover(Shares[Task], Own.Last, End);
          !Problem.empty())
        Own.Rows.push_back({{}, std::move(Problem)});
    HandOn();
    return !Own.Finished;
  };
  return Pool.run();
}

} // namespace ptrfuzz
