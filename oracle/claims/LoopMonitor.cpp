#include "oracle/claims/LoopMonitor.h"
#include "ir/Markers.h"
#include "ir/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::exec {

static std::string groupName(const LoopClaim &Claim, unsigned Group) {
  return "group " + utostr(numberOf(*Claim.Ranges[Group], 0));
}

static std::string describeGroup(const LoopClaim &Claim, unsigned Group) {
  const CallBase &Range = *Claim.Ranges[Group];
  StringRef Text = textOf(Range);
  return groupName(Claim, Group) + " " +
         (Text.empty() ? "[" + nameOf(*Range.getArgOperand(1)) + ", " +
                             nameOf(*Range.getArgOperand(2)) + ")"
                       : Text.str());
}

static std::string describeTouch(const Instruction &I, uint64_t Iteration,
                                 uint64_t Address, uint64_t Size, bool Write) {
  return formatv("in iteration {0}, {1} {2} {3}", Iteration, quote(I),
                 Write ? "writes" : "reads",
                 describeRange(Address, Address + Size));
}

static std::string describeLoop(const LoopClaim &Claim) {
  std::string Text = "in the loop at " + nameOf(*Claim.Loop->getHeader());
  for (const CallBase *Given : Claim.Givens)
    Text +=
        ", given " + (textOf(*Given).empty() ? nameOf(*Given->getArgOperand(0))
                                             : textOf(*Given).str());
  return Text;
}

LoopMonitor::LoopMonitor(const LoopClaim &Claim, const MarkerValues &Markers,
                         Violations &Log)
    : Claim(Claim), Markers(Markers), Log(Log) {}

/// Groups are numbered as it pleases the analysis, so the claim is told by the
/// group's accesses.
bool LoopMonitor::notePoisonBound(unsigned Group) {
  auto Note = [&](const Instruction *Site) {
    return Log.note(cause::PoisonBound, {BrokenClaim::PoisonBound, Site});
  };
  bool HasMember = false;
  bool Wanted = false;
  for (const LoopAccess &Site : Claim.Accesses)
    if (is_contained(Site.Groups, Group)) {
      HasMember = true;
      Wanted |= Note(Site.Inst);
    }
  return HasMember ? Wanted : Note(nullptr);
}

void LoopMonitor::onEntry() {
  Touches.clear();
  Groups.clear();
  Applies = all_of(Claim.Givens, [&](const CallBase *Given) {
    const Scalar &Holds = Markers.at(Given)[0];
    return !Holds.Marks && Holds.Bits.isOne();
  });
  if (!Applies)
    return;

  for (auto [Group, Range] : enumerate(Claim.Ranges)) {
    Row Operands = Markers.at(Range);
    Groups.push_back({Operands[1].address(), Operands[2].address()});
    uint8_t Marks = Operands[1].Marks | Operands[2].Marks;
    Applies &= !Marks;
    if (!(Marks & Poison) || !Claim.isChecked(Group) || !notePoisonBound(Group))
      continue;
    Log.add({cause::PoisonBound, [&Claim = Claim, Group] {
               return Finding{
                   .How = Shows::Poison,
                   .Claim = describeLoop(Claim) + ", " +
                            describeGroup(Claim, Group) +
                            " can be compared before the first iteration",
                   .Evidence = {"a bound of it is poison and is not frozen, so "
                                "branching on the check is UB"},
                   .Location = locationOf(*Claim.Ranges[Group]),
                   .Traits = "unfrozen"};
             }});
  }
  ChecksPass = none_of(Claim.Checks, [&](const auto &Check) {
    const Bounds &A = Groups[Check.first];
    const Bounds &B = Groups[Check.second];
    return A.Low < B.High && B.Low < A.High;
  });
}

bool LoopMonitor::checkBounds(const Touch &T) {
  const LoopAccess &Site = Claim.Accesses[T.Index];
  if (!Site.Within)
    return true;
  const Scalar &Claimed = Markers.at(Site.Within)[0];
  if (Claimed.Marks || Claimed.Bits.isZero())
    return true;
  auto Covered = [&](uint64_t Address) {
    return any_of(Site.Groups, [&](unsigned G) {
      return Groups[G].Low <= Address && Address < Groups[G].High;
    });
  };
  uint64_t Stray = T.Address;
  while (Stray != T.Address + T.Size && Covered(Stray))
    ++Stray;
  if (Stray == T.Address + T.Size)
    return true;

  StringRef Cause = cause::AboveHigh;
  if (any_of(Site.Groups,
             [&](unsigned G) { return Groups[G].Low >= Groups[G].High; }))
    Cause = cause::RangeWraps;
  else if (all_of(Site.Groups,
                  [&](unsigned G) { return Stray < Groups[G].Low; }))
    Cause = cause::BelowLow;
  if (!Log.note(Cause, {BrokenClaim::Bounds, Site.Inst}))
    return false;

  Log.add({Cause, [&Claim = Claim, &Site, T, Stray, Groups = Groups,
                   Pass = ChecksPass] {
             Finding F{.Location = locationOf(*Site.Inst),
                       .Traits = traitsOf(*Site.Inst, *Claim.Loop),
                       .Faults = {faultAt(*Site.Inst, T.Address, T.Size)}};
             F.Evidence.push_back(describeTouch(*Site.Inst, T.Iteration,
                                                T.Address, T.Size, T.Write));
             SmallVector<std::string> Ranges;
             for (unsigned G : Site.Groups) {
               Ranges.push_back(describeGroup(Claim, G));
               auto [Low, High] = Groups[G];
               F.Ranges.push_back({Low, High});
               F.Evidence.push_back(
                   formatv("{0} is {1}, which {2}", groupName(Claim, G),
                           describeRange(Low, High),
                           Low >= High ? "is empty: Low is not below High"
                                       : "lacks " + hex(Stray)));
             }
             if (!Claim.Checks.empty())
               F.Evidence.emplace_back(
                   Pass ? "every range check passes on this input"
                        : "a range check happens to fail on this input");
             F.Claim = describeLoop(Claim) + ", " + quote(*Site.Inst) +
                       " stays within " + join(Ranges, " or ");
             return F;
           }});
  return false;
}

bool LoopMonitor::differencesPass(uint64_t Lanes) const {
  return !Claim.Differences.empty() &&
         all_of(Claim.Differences, [&](const CallBase *Check) {
           Row Operands = Markers.at(Check);
           return !Operands[0].Marks && !Operands[1].Marks &&
                  (Operands[1].Bits - Operands[0].Bits)
                      .uge(SaturatingMultiply(Lanes, numberOf(*Check, 2)));
         });
}

void LoopMonitor::checkOrder(const Touch &Earlier, const Touch &Later) {
  uint64_t Lanes = Later.Iteration - Earlier.Iteration + 1;
  if (!Claim.mustNotMeet(Later.Index, Earlier.Index) || Lanes > Claim.Lanes ||
      (!Earlier.Write && !Later.Write) ||
      Earlier.Address >= Later.Address + Later.Size ||
      Later.Address >= Earlier.Address + Earlier.Size)
    return;
  const LoopAccess &First = Claim.Accesses[Earlier.Index];
  const LoopAccess &Second = Claim.Accesses[Later.Index];
  // A check that passes because a bound is wrong has been reported as that.
  bool ByRanges = ChecksPass && !Earlier.Outside && !Later.Outside;
  if (!ByRanges && !differencesPass(Lanes))
    return;
  StringRef Cause = !ByRanges && Claim.covers(First, Second)
                        ? cause::DifferenceTooWeak
                        : cause::PairNotChecked;
  if (!Log.note(Cause, {BrokenClaim::Independence, First.Inst, Second.Inst}))
    return;

  Log.add(
      {Cause,
       [&Claim = Claim, &First, &Second, Earlier, Later, ByRanges, Lanes] {
         bool OnePointer = getLoadStorePointerOperand(First.Inst) &&
                           getLoadStorePointerOperand(First.Inst) ==
                               getLoadStorePointerOperand(Second.Inst);
         Finding F{
             .Claim = formatv(
                 "{0}, {1} may run side by side{2}", describeLoop(Claim),
                 Claim.Lanes > 0xffff ? "any number of iterations"
                                      : utostr(Claim.Lanes) + " iterations",
                 Claim.Checks.empty() ? "" : " if the run-time checks pass"),
             .Evidence = {describeTouch(*First.Inst, Earlier.Iteration,
                                        Earlier.Address, Earlier.Size,
                                        Earlier.Write),
                          describeTouch(*Second.Inst, Later.Iteration,
                                        Later.Address, Later.Size, Later.Write),
                          formatv("they overlap, and with {0} lanes the second "
                                  "would run first",
                                  Lanes)},
             .Location = locationOf(*Second.Inst),
             .Traits = traitsOf(*First.Inst, *Claim.Loop) + ", then " +
                       traitsOf(*Second.Inst, *Claim.Loop) +
                       (OnePointer ? " through one pointer" : ""),
             .Faults = {faultAt(*First.Inst, Earlier.Address, Earlier.Size),
                        faultAt(*Second.Inst, Later.Address, Later.Size)}};
         if (!Claim.Checks.empty())
           F.Evidence.emplace_back(
               ByRanges ? "every range check passes on this input"
                        : "every difference check passes for that many lanes");
         return F;
       }});
}

void LoopMonitor::onAccess(unsigned Index, const Access &A,
                           uint64_t Iteration) {
  if (!Applies || !A.Size)
    return;
  Touch Now{Index, A.Address, A.Size, Iteration, A.Write, false};
  Now.Outside = !checkBounds(Now);
  if (Claim.Lanes < 2)
    return;
  for (uint64_t Word = A.Address / 8; Word <= (A.Address + A.Size - 1) / 8;
       ++Word) {
    SmallVectorImpl<Touch> &Known = Touches[Word];
    for (const Touch &Earlier : Known)
      checkOrder(Earlier, Now);
    erase_if(Known, [&](const Touch &Old) {
      return Old.Index == Index && Old.Address == A.Address &&
             Old.Write == A.Write && Old.Size <= A.Size;
    });
    Known.push_back(Now);
  }
}

} // namespace ptrfuzz::exec
