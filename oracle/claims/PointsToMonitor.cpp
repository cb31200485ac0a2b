#include "oracle/claims/PointsToMonitor.h"
#include "ir/Names.h"
#include "ir/claims/Claims.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// The live object that \p Pointer surely points into, or NoObject.
static ObjectId pointeeOf(const Machine &M, const Scalar &Pointer) {
  const ObjectId Id = Pointer.Object == AnyObject
                          ? M.Mem.objectAt(Pointer.address(), 1)
                          : Pointer.Object;
  return !Pointer.Marks && M.Mem[Id].Alive &&
                 M.Mem[Id].holds(Pointer.address(), 0)
             ? Id
             : NoObject;
}

static std::string describeValue(const Value &V) {
  const Function *Home = nullptr;
  if (const auto *I = dyn_cast<Instruction>(&V))
    Home = I->getFunction();
  else if (const auto *A = dyn_cast<Argument>(&V))
    Home = A->getParent();
  return nameOf(V) + (Home ? " in " + nameOf(*Home) : "");
}

static bool hasMember(const CallBase &Set, const CallBase &Object) {
  return any_of(seq(1U, Set.arg_size()), [&](unsigned I) {
    return numberOf(Set, I) == numberOf(Object, 0);
  });
}

static Finding explain(const CallBase &Set, const CallBase &Object,
                       uint64_t Offset) {
  const Value &Pointer = *Set.getArgOperand(0);
  std::vector<const CallBase *> Objects =
      markersIn(*Set.getModule(), Marker::Object);
  // Several sets may stand together, and then they all hold.
  for (const Instruction *I = &Set;
       isMarker(*I, {Marker::PointsTo, Marker::Callee}) &&
       I->getOperand(0) == &Pointer;
       I = I->getNextNode())
    erase_if(Objects, [&](const CallBase *Each) {
      return !hasMember(*cast<CallBase>(I), *Each);
    });
  std::set<std::string> Members;
  for (const CallBase *Each : Objects)
    Members.insert(describeValue(*Each->getArgOperand(1)));
  const Value &Missed = *Object.getArgOperand(1);
  const bool IsCall = isMarker(Set, Marker::Callee);
  return {.Claim = formatv(
              "{0}{1} {2} {3}", IsCall ? "the call through " : "",
              describeValue(Pointer), IsCall ? "calls" : "points to",
              Members.empty() ? "nothing" : "only " + join(Members, " or ")),
          .Evidence = {IsCall ? "it calls " + nameOf(Missed)
                              : formatv("it points to byte {0} of {1}", Offset,
                                        describeValue(Missed))
                                    .str()},
          .Location = isa<Instruction>(Pointer)
                          ? locationOf(cast<Instruction>(Pointer))
                          : "",
          .Traits = textOf(Set).str()};
}

void PointsToMonitor::onMarker(const Machine &M, const CallBase &Call,
                               ArrayRef<Row> Operands) {
  if (isMarker(Call, Marker::Object)) {
    if (const ObjectId Id = pointeeOf(M, Operands[1][0]);
        Id != NoObject && !is_contained(Names[Id], &Call))
      Names[Id].push_back(&Call);
    return;
  }
  if (!isMarker(Call, {Marker::PointsTo, Marker::Callee}))
    return;
  const Scalar &Pointer = Operands[0][0];
  const auto Named = Names.find(pointeeOf(M, Pointer));
  if (Named == Names.end() ||
      any_of(Named->second,
             [&](const CallBase *Object) { return hasMember(Call, *Object); }))
    return;
  const StringRef Cause = isMarker(Call, Marker::Callee) ? cause::CalleeMissed
                                                         : cause::PointeeMissed;
  const CallBase &Object = *Named->second.front();
  if (Log.note(Cause, {BrokenClaim::Pointee, &Call, &Object}))
    Log.add({Cause, [&Call, &Object,
                     Offset = Pointer.address() - M.Mem[Named->first].Base] {
               return explain(Call, Object, Offset);
             }});
}

} // namespace ptrfuzz::exec
