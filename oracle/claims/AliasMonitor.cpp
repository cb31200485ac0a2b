#include "oracle/claims/AliasMonitor.h"
#include "ir/Names.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// Of the accesses under one call or of one site, only this many are held
/// against later ones.
static constexpr size_t MaxRemembered = 256;

static std::string describe(const Access &A) {
  return formatv("{0} {1} {2}", quote(*A.Site), A.Write ? "writes" : "reads",
                 describeRange(A.Address, A.Address + A.Size));
}

static Fault faultAt(const Access &A) {
  return ptrfuzz::faultAt(*A.Site, A.Address, A.Size);
}

void AliasMonitor::onBlock(const BasicBlock &Block) {
  if (Activation &In = Calls.back();
      !All.Pairs.empty() && In.Loops && In.Loops->isLoopHeader(&Block))
    In.Headers[&Block] = ++Time;
}

void AliasMonitor::onEnter(const CallBase &Call) {
  Calls.back().Waiting = &Call;
  Calls.emplace_back();
}

void AliasMonitor::onMarker(const CallBase &Call) {
  const Instruction *Site = All.Announced.lookup(&Call);
  if (!Site) {
    if (All.HasClobbers)
      Passed[&Call] = ++Time;
    return;
  }
  Activation &In = Calls.back();
  if (!In.Loops)
    In.Loops = Made.CalleeLoops.lookup(Call.getFunction()).get();
  // Then it is the entry function, which has been called again.
  if (!In.Loops)
    In.Loops = Calls.front().Loops;
  Execution &Last = In.Executions[Site];
  Last.Time = ++Time;
  Last.Accesses.clear();
}

bool AliasMonitor::Activation::isCurrent(const Instruction &Site,
                                         const Execution &Last) const {
  for (const Loop *L = Loops->getLoopFor(Site.getParent()); L;
       L = L->getParentLoop())
    if (Headers.lookup(L->getHeader()) > Last.Time)
      return false;
  return true;
}

std::function<Finding()> AliasMonitor::placed(std::function<Finding()> Explain,
                                              const Access &Earlier,
                                              const Access &Now) const {
  return [Explain = std::move(Explain), Earlier, Now,
          OfProgram = Made.OfProgram, &LI = *Calls.front().Loops] {
    Finding F = Explain();
    F.Location = locationOf(*Now.Site);
    F.Traits = traitsOf(*Earlier.Site, *Now.Site, LI);
    if (!OfProgram)
      F.Faults = {faultAt(Earlier), faultAt(Now)};
    return F;
  };
}

void AliasMonitor::checkPair(const AliasClaim &Claim, const Access &Earlier,
                             const Access &Now) {
  const Access &A = Earlier.Site == Claim.First ? Earlier : Now;
  const Access &B = Earlier.Site == Claim.First ? Now : Earlier;
  // Promises end with a lifetime, and so do the answers that rest on them.
  if (Earlier.Step < Now.Born)
    return;
  auto Distance = static_cast<int64_t>(B.Address - A.Address);
  bool Broken = Claim.forbidsOverlap()
                    ? A.overlaps(B) && Claim.forbids(A.Write, B.Write)
                : Claim.Kind == Marker::MustAlias ? Distance != 0
                : Claim.Offset                    ? Distance != *Claim.Offset
                                                  : !A.overlaps(B);
  if (!Broken ||
      !Log.note(Claim.cause(), {BrokenClaim::Alias, Claim.First, Claim.Second}))
    return;
  auto Explain = [&Claim, Earlier, Now, Distance] {
    return Finding{
        .Claim = Claim.text(),
        .Evidence = {describe(Earlier), "then " + describe(Now),
                     Claim.forbidsOverlap()
                         ? std::string("they overlap")
                         : formatv("the second of the claim starts at offset "
                                   "{0} from the first",
                                   Distance)
                               .str()}};
  };
  Log.add({Claim.cause(), placed(Explain, Earlier, Now)});
}

void AliasMonitor::checkClobber(const CallBase &Point, const Access &Read,
                                uint64_t Began) {
  uint64_t Since = Passed.lookup(&Point);
  for (uint64_t Word = Read.Address / 8;
       Since && Word <= (Read.Address + Read.Size - 1) / 8; ++Word)
    for (const Write &W : Writes.lookup(Word)) {
      // What a call has written itself, it may read back.
      if (W.Time < Since || W.Time > Began || !W.What.overlaps(Read) ||
          !Log.note(cause::ClobberMissed,
                    {BrokenClaim::Clobber, Read.Site, W.What.Site}))
        continue;
      auto Explain = [&Point, W, Read] {
        StringRef Text = textOf(Point);
        return Finding{.Claim =
                           formatv("nothing writes what {0} reads after {1}",
                                   quote(*Read.Site),
                                   Text.empty() ? quote(Point) : Text.str()),
                       .Evidence = {"after that, " + describe(W.What),
                                    "then " + describe(Read)}};
      };
      Log.add({cause::ClobberMissed, placed(Explain, W.What, Read)});
    }
}

void AliasMonitor::checkSite(const Access &A, Activation &In) {
  const auto *Site = All.Sites.find(A.Site);
  if (Site == All.Sites.end())
    return;
  for (const CallBase *Point : Site->second.Clobbers)
    if (!A.Write)
      checkClobber(*Point, A, In.Executions[A.Site].Time);
  for (unsigned Index : Site->second.Pairs) {
    const AliasClaim &Claim = All.Pairs[Index];
    ArrayRef<Access> Others;
    if (Made.Closed || Claim.spansFunctions())
      Others = Ever[Claim.other(A.Site)];
    else if (auto Last = In.Executions.find(Claim.other(A.Site));
             Last != In.Executions.end() &&
             In.isCurrent(*Last->first, Last->second))
      Others = Last->second.Accesses;
    for (const Access &Earlier : Others)
      checkPair(Claim, Earlier, A);
  }
  if (auto &Own = In.Executions[A.Site].Accesses; Own.size() < MaxRemembered)
    Own.push_back(A);
  if (!Made.OfProgram)
    return;
  if (auto &Own = Ever[A.Site];
      Own.size() < MaxRemembered && none_of(Own, [&](const Access &Old) {
        return Old.Address == A.Address && Old.Size == A.Size &&
               Old.Write == A.Write;
      }))
    Own.push_back(A);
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

  // It is also an access of each call that has led to it.
  Access Seen = A;
  for (Activation &In :
       MutableArrayRef(Calls).take_front(Made.OfProgram ? Calls.size() : 1)) {
    Seen.Site = &In == &Calls.back() ? A.Inst : In.Waiting;
    checkSite(Seen, In);
  }
}

} // namespace ptrfuzz::exec
