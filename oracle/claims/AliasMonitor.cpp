#include "oracle/claims/AliasMonitor.h"
#include "ir/Names.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// Of the accesses under one call, only this many are held against later ones.
static constexpr size_t MaxRemembered = 256;

static std::string describe(const Access &A) {
  return formatv("{0} {1} {2}", quote(*A.Site), A.Write ? "writes" : "reads",
                 describeRange(A.Address, A.Address + A.Size));
}

static Fault faultAt(const Access &A) {
  return ptrfuzz::faultAt(*A.Site, A.Address, A.Size);
}

void AliasMonitor::onBlock(const BasicBlock &Block) {
  if (!All.Pairs.empty() && LI.isLoopHeader(&Block))
    Passed[&Block] = ++Time;
}

void AliasMonitor::onMarker(const CallBase &Call) {
  if (const Instruction *Site = All.Announced.lookup(&Call)) {
    Execution &Last = Executions[Site];
    Last.Time = ++Time;
    Last.Accesses.clear();
  } else if (All.HasClobbers) {
    Passed[&Call] = ++Time;
  }
}

bool AliasMonitor::isCurrent(const Instruction &Site,
                             const Execution &Last) const {
  for (const Loop *L = LI.getLoopFor(Site.getParent()); L;
       L = L->getParentLoop())
    if (Passed.lookup(L->getHeader()) > Last.Time)
      return false;
  return true;
}

void AliasMonitor::checkPair(const AliasClaim &Claim, const Access &Earlier,
                             const Access &Now) {
  const Access &A = Earlier.Site == Claim.First ? Earlier : Now;
  const Access &B = Earlier.Site == Claim.First ? Now : Earlier;
  auto Distance = static_cast<int64_t>(B.Address - A.Address);
  bool Broken = Claim.forbidsOverlap()
                    ? A.overlaps(B) && Claim.forbids(A.Write, B.Write)
                : Claim.Kind == Marker::MustAlias ? Distance != 0
                : Claim.Offset                    ? Distance != *Claim.Offset
                                                  : !A.overlaps(B);
  if (!Broken ||
      !Log.note(Claim.cause(), {BrokenClaim::Alias, Claim.First, Claim.Second}))
    return;
  Log.add({Claim.cause(), [&Claim, &LI = LI, Earlier, Now, Distance] {
             return Finding{
                 .Claim = Claim.text(),
                 .Evidence = {describe(Earlier), "then " + describe(Now),
                              Claim.forbidsOverlap()
                                  ? std::string("they overlap")
                                  : formatv("the second of the claim starts at "
                                            "offset {0} from the first",
                                            Distance)
                                        .str()},
                 .Location = locationOf(*Now.Site),
                 .Traits = traitsOf(*Claim.First, *Claim.Second, LI),
                 .Faults = {faultAt(Earlier), faultAt(Now)}};
           }});
}

void AliasMonitor::checkClobber(const CallBase &Point, const Access &Read) {
  uint64_t Since = Passed.lookup(&Point);
  for (uint64_t Word = Read.Address / 8;
       Since && Word <= (Read.Address + Read.Size - 1) / 8; ++Word)
    for (const Write &W : Writes.lookup(Word)) {
      // What a call has written itself, it may read back.
      bool Own = W.What.Site == Read.Site &&
                 W.Time > Executions.lookup(Read.Site).Time;
      if (W.Time < Since || Own || !W.What.overlaps(Read) ||
          !Log.note(cause::ClobberMissed,
                    {BrokenClaim::Clobber, Read.Site, W.What.Site}))
        continue;
      Log.add({cause::ClobberMissed, [&Point, &LI = LI, W, Read] {
                 StringRef Text = textOf(Point);
                 return Finding{
                     .Claim = formatv("nothing writes what {0} reads after {1}",
                                      quote(*Read.Site),
                                      Text.empty() ? quote(Point) : Text.str()),
                     .Evidence = {"after that, " + describe(W.What),
                                  "then " + describe(Read)},
                     .Location = locationOf(*Read.Site),
                     .Traits = traitsOf(*W.What.Site, *Read.Site, LI),
                     .Faults = {faultAt(W.What), faultAt(Read)}};
               }});
    }
}

void AliasMonitor::onAccess(const Access &A) {
  if (All.HasClobbers && A.Write)
    for (uint64_t Word = A.Address / 8; Word <= (A.Address + A.Size - 1) / 8;
         ++Word) {
      SmallVectorImpl<Write> &Known = Writes[Word];
      erase_if(Known, [&](const Write &Old) {
        return Old.What.Address == A.Address && Old.What.Size <= A.Size;
      });
      Known.push_back({A, ++Time});
    }

  const auto *Site = All.Sites.find(A.Site);
  if (Site == All.Sites.end())
    return;
  for (const CallBase *Point : Site->second.Clobbers)
    if (!A.Write)
      checkClobber(*Point, A);
  for (unsigned Index : Site->second.Pairs) {
    const AliasClaim &Claim = All.Pairs[Index];
    auto Last = Executions.find(Claim.other(A.Site));
    if (Last != Executions.end() && isCurrent(*Last->first, Last->second))
      for (const Access &Earlier : Last->second.Accesses)
        checkPair(Claim, Earlier, A);
  }
  if (auto &Own = Executions[A.Site].Accesses; Own.size() < MaxRemembered)
    Own.push_back(A);
}

} // namespace ptrfuzz::exec
