#include "fuzz/cluster/Sync.h"
#include "ir/ProgramFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <ctime>

using namespace llvm;

namespace ptrfuzz {

Sync::Sync(const std::string &SharedRoot, const std::string &Local,
           const SyncOptions &Options, unsigned Jobs, uint64_t Seed,
           CampaignListener &Next)
    : Shared(SharedRoot), Local(Local), Label(Options.Label), Next(Next),
      Rng(Seed), State{.Interval = Options.Interval, .Jobs = Jobs} {}

void Sync::fail(Error E) {
  std::string Text = toString(std::move(E));
  if (Problem.empty())
    Problem = std::move(Text);
}

/// Tasks that start together must not go on writing together.
void Sync::schedule(double Now) {
  Due = Now + (State.Interval * (500 + Rng.below(500)) / 1000.0);
}

Error Sync::take(const std::string &Program) {
  if (!Traded.insert(contentName(Program)).second)
    return Error::success();
  return Local.addEntry(Program);
}

Error Sync::join() {
  if (Error E = joinErrors(Shared.Work.create(), Local.create()))
    return E;
  Expected<PackedCorpus> Pack = Shared.loadCorpus();
  if (!Pack)
    return Pack.takeError();
  for (const std::string &Program :
       concat<std::string>(Pack->Judged, Pack->Unjudged))
    if (Error E = take(Program))
      return E;
  // Whoever gets the first seed's note judges them all. The other notes stay
  // until it has.
  if (!Pack->Unjudged.empty() && Shared.Work.takeSeed(Pack->Unjudged.front()))
    Seeds = std::move(Pack->Unjudged);
  for (const std::string &Program : Seeds)
    if (Error E = Local.addSeed(Program))
      return E;

  if (Error E = Shared.addTask(Label).moveInto(State.Name))
    return E;
  schedule(0);
  return joinErrors(push({}), pull());
}

Error Sync::push(const Stats &SoFar) {
  std::vector<std::vector<std::string>> Batches;
  size_t Bytes = FullBatchBytes;
  for (const std::string &Name : Local.listEntries()) {
    std::string Text = Traded.contains(Name) ? "" : Local.readEntry(Name);
    if (Text.empty())
      continue;
    if (Bytes >= FullBatchBytes) {
      Batches.emplace_back();
      Bytes = 0;
    }
    Bytes += Text.size();
    Batches.back().push_back(std::move(Text));
    Traded.insert(Name);
  }
  for (const std::vector<std::string> &Programs : Batches) {
    if (Error E = Shared.saveBatch(State.Name, State.Batches, Programs))
      return E;
    ++State.Batches;
  }
  erase_if(Seeds, [&](const std::string &Program) {
    if (Local.awaitsJudgement(Program))
      return false;
    Shared.Work.takeSeed(Program);
    return true;
  });
  State.Updated = std::time(nullptr);
  State.Counted = SoFar;
  return Shared.saveTask(State);
}

Error Sync::host(const std::string &Program) {
  if (std::string Name = contentName(Program); !Traded.contains(Name))
    Guests.push_back(std::move(Name));
  if (Guests.size() > GuestsKept) {
    Local.removeEntry(Guests.front());
    Traded.erase(Guests.front());
    Guests.pop_front();
  }
  return take(Program);
}

/// The newest that is unread, since later programs have rarer features.
std::optional<std::string> Sync::nextBatch(const TaskState &Peer) {
  for (uint64_t Number = Peer.Batches; Number--;)
    if (BatchesRead.emplace(Peer.Name, Number).second)
      return Shared.batchPath(Peer.Name, Number);
  return std::nullopt;
}

/// What cannot be read has been merged, or is the merge's to complain of.
Error Sync::pull() {
  std::vector<std::string> Names = Shared.listTasks();
  llvm::erase(Names, State.Name);
  std::deque<TaskState> Peers;
  for (unsigned I = 0; I < BatchesPulled && !Names.empty(); ++I) {
    std::swap(Names[Rng.below(Names.size())], Names.back());
    if (std::optional<TaskState> Peer =
            expectedToOptional(Shared.loadTask(Names.back()))
                .value_or(std::nullopt))
      Peers.push_back(std::move(*Peer));
    Names.pop_back();
  }
  for (unsigned Left = BatchesPulled; Left && !Peers.empty();
       Peers.pop_front()) {
    const std::optional<std::string> Path = nextBatch(Peers.front());
    if (!Path)
      continue;
    --Left;
    Peers.push_back(Peers.front());
    for (const std::string &Program :
         expectedToOptional(SharedFolder::loadBatch(*Path))
             .value_or(std::vector<std::string>()))
      if (Error E = host(Program))
        return E;
  }
  return Error::success();
}

bool Sync::onProgress(const Stats &SoFar) {
  if (SoFar.Seconds >= Due) {
    schedule(SoFar.Seconds);
    fail(push(SoFar));
    fail(pull());
  }
  return Next.onProgress(SoFar) && Problem.empty();
}

Error Sync::leave(const Stats &Total) {
  State.Ended = true;
  fail(push(Total));
  // Another task will judge the seeds that this one did not reach.
  for (const std::string &Program : ArrayRef(Seeds).take_front())
    fail(Shared.Work.addSeed(Program));
  return Problem.empty() ? Error::success() : createStringError(Problem);
}

/// The shared examples of one kind have the names Prefix1 to PrefixN. So no
/// task lists them, and however many race, there are never more than \p Places.
/// Returns \p Example itself if the shared folder fails.
std::string Sync::publish(const std::string &Example, WorkFolder::Shelf Where,
                          StringRef Prefix, unsigned Places) {
  if (Example.empty())
    return Example;
  const std::string Stem = Shared.Work.shelfPath(Where) + "/" + Prefix.str();
  auto [Entry, New] = Published.try_emplace({Stem, Example}, Stem + "1");
  for (unsigned &Count = Taken[Stem]; New && Count < Places;) {
    const std::string Place = Stem + utostr(Count + 1);
    Expected<bool> Ours = Shared.offerFinding(State.Name, Example, Place);
    if (!Ours) {
      fail(Ours.takeError());
      return Entry->second = Example;
    }
    ++Count;
    if (*Ours)
      return Entry->second = Place;
  }
  return Entry->second;
}

std::string Sync::publish(const std::string &Example, WorkFolder::Shelf Where) {
  // An ID is a name for the signature, a dash, and a hash of the program.
  const StringRef Kind = sys::path::filename(Example).rsplit('-').first;
  return publish(Example, Where, Kind.str() + "-", WorkFolder::ExamplesKept);
}

void Sync::onFinding(const FindingKind &Kind, const std::string &Example) {
  Next.onFinding(Kind, publish(Example, WorkFolder::Shelf::Findings));
}

void Sync::onBug(const FindingKind &Kind, const std::string &Bug, bool Known,
                 const std::string &Example) {
  // The examples of a loud bug must not crowd out the first of another.
  Next.onBug(Kind, Bug, Known,
             publish(Example, WorkFolder::Shelf::Findings,
                     "bug-" + contentName(Bug).substr(0, 12) + "-", 1));
}

void Sync::onNewFinding(const FindingKind &Kind, const std::string &Example) {
  Next.onNewFinding(Kind, publish(Example, WorkFolder::Shelf::Findings));
}

void Sync::onInternalError(StringRef Problem, const std::string &Example) {
  Next.onInternalError(Problem, publish(Example, WorkFolder::Shelf::Internal));
}

} // namespace ptrfuzz
