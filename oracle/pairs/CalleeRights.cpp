#include "oracle/pairs/CalleeRights.h"
#include "ir/Names.h"
#include "ir/semantics/Abi.h"
#include "ir/semantics/Promises.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// A call, the calls that have led to it, and the entry function.
class CalleeRights::Context {
public:
  Context(const Function &Entry, const Machine &M, const CallBase &Call)
      : Call(Call), Entry(Entry), Chain(M.callers()),
        Effects(Entry.getMemoryEffects()) {
    Chain.push_back(&Call);
    for (const CallBase *Each : Chain)
      Effects &= Each->getMemoryEffects();
  }

  bool has(Attribute::AttrKind Kind) const {
    return Entry.hasFnAttribute(Kind) ||
           any_of(Chain, [&](const CallBase *C) { return C->hasFnAttr(Kind); });
  }

  /// Whether nothing limits the memory that the callee may use.
  bool isUnbound() const {
    return Effects == MemoryEffects::unknown() && !isNarrowed() &&
           !has(Attribute::Speculatable);
  }

  bool outerCallIsNarrowed() const {
    return any_of(ArrayRef(Chain).drop_back(), narrowed);
  }

  Permission permissionTo(Act What) const {
    auto Unless = [](bool Forbidden, bool Sure) {
      return Forbidden ? Permission::Denied
             : Sure    ? Permission::Given
                       : Permission::Unsure;
    };
    const bool Plain = !isNarrowed() && !has(Attribute::Speculatable);
    const ModRefInfo Other = Effects.getModRef(IRMemLocation::Other);
    switch (What) {
    case Act::Unwind:
      // No run follows an exception into a landing pad.
      if (any_of(Chain, IsaPred<InvokeInst>))
        return Permission::Unsure;
      return Unless(has(Attribute::NoUnwind), Plain);
    case Act::NeverReturn:
      return Unless(has(Attribute::WillReturn),
                    isUnbound() || (Plain && !has(Attribute::MustProgress)));
    case Act::Free:
      return Unless(has(Attribute::NoFree), isUnbound());
    case Act::Synchronize:
      return Unless(has(Attribute::NoSync), isUnbound());
    case Act::Recurse:
      return Unless(Entry.doesNotRecurse(),
                    isUnbound() && !has(Attribute::NoCallback) &&
                        !has(Attribute::NoRecurse) && !Entry.hasLocalLinkage());
    case Act::ReadElsewhere:
      return Unless(!isRefSet(Other), Plain);
    case Act::WriteElsewhere:
      return Unless(!isModSet(Other), Plain);
    default:
      return Unless(
          !isRefSet(Effects.getModRef(IRMemLocation::InaccessibleMem)), Plain);
    }
  }

  const CallBase &Call;

private:
  static bool narrowed(const CallBase *C) { return CallRights(*C).narrowed(); }
  bool isNarrowed() const { return any_of(Chain, narrowed); }

  const Function &Entry;
  SmallVector<const CallBase *> Chain;
  MemoryEffects Effects;
};

void CalleeRights::onAccess(const Access &A) {
  if (A.Write && makesPromise(*A.Inst))
    Writes.push_back(A);
}

static bool isKept(CaptureInfo Allowed) {
  return capturesFullProvenance(Allowed.getOtherComponents());
}

/// Whether \p T is based on a parameter that its function may not keep.
static bool isLent(const Aliasing &Promises, Tag T) {
  for (; T > UnknownTag; T = Promises[T].Parent)
    if (Promises[T].Active &&
        !isKept(Promises[T].Parameter->getAttributes().getCaptureInfo()))
      return true;
  return false;
}

void CalleeRights::noteArguments(const Machine &M, const Context &Around,
                                 const Callee &Who) {
  const CallBase &Call = Around.Call;
  for (const auto [I, Operand] : enumerate(M.arguments())) {
    if (!Call.getArgOperand(I)->getType()->isPointerTy())
      continue;
    const Scalar &Pointer = Operand[0];
    Permission Read = Permission::Unsure;
    Permission Write = Permission::Unsure;
    Permission Keep = Permission::Unsure;
    // A pass may know that nothing is to be gained from any other pointer.
    if (!Pointer.Marks && Pointer.Object != AnyObject &&
        Pointer.Basis != UnknownTag && !Call.isByValArgument(I) &&
        M.Mem[Pointer.Object].holds(Pointer.address(), 1) &&
        M.Mem[Pointer.Object].Alive && !M.Mem[Pointer.Object].ReadOnly) {
      if (!isRefSet(CallRights(Call).through(I)) ||
          !M.permitted({&Call, Pointer.address(), 1, Pointer.Object,
                        Pointer.Basis, /*Write=*/false}))
        Read = Permission::Denied;
      else if (!Around.outerCallIsNarrowed() &&
               !M.Mem.get(Pointer.Object, Pointer.address()).Marks)
        Read = Permission::Given;
      if (!isModSet(CallRights(Call).through(I)) ||
          M.Mem[Pointer.Object].Dormant ||
          !M.permitted({&Call, Pointer.address(), 1, Pointer.Object,
                        Pointer.Basis, /*Write=*/true}))
        Write = Permission::Denied;
      // Else the write might clash with an access anywhere in the run.
      else if (!MakesPromises)
        Write = Permission::Given;
      if (!isKept(Call.getCaptureInfo(I)) || isLent(M.Promises, Pointer.Basis))
        Keep = Permission::Denied;
      else if (Around.isUnbound() && M.keepsArgument(I))
        Keep = Permission::Given;
    }
    Noted[{Who, Act::ReadArgument, I}].push_back(
        {Read, &Call, Pointer.address()});
    Noted[{Who, Act::WriteArgument, I}].push_back({Write, &Call});
    Noted[{Who, Act::KeepArgument, I}].push_back({Keep, &Call});
  }
}

void CalleeRights::onCall(const Machine &M, const CallBase &Call,
                          CallKind Kind) {
  DeclaresScopes |= isa<NoAliasScopeDeclInst>(Call);
  if (Kind != CallKind::Opaque)
    return;
  const Callee Who(calleeKey(M.callee()),
                   CallRights(Call).ordered() ? ++OrderedCalls : 0);
  Calls.try_emplace(Who, &Call);
  const Context Around(Entry, M, Call);
  for (const Act What :
       {Act::Unwind, Act::NeverReturn, Act::Free, Act::Synchronize,
        Act::Recurse, Act::ReadElsewhere, Act::WriteElsewhere, Act::ReadHidden})
    Noted[{Who, What, 0}].push_back({Around.permissionTo(What), &Call});
  noteArguments(M, Around, Who);
}

CalleeRights::Permission CalleeRights::extentOf(Act What,
                                                const Right &L) const {
  if (What != Act::ReadArgument || L.Extent != Permission::Given ||
      !CallRights(*L.Call).narrowed())
    return L.Extent;
  for (const Access &Write : Writes)
    if (L.Address - Write.Address < Write.Size &&
        (typesExclude(*Write.Inst, *L.Call) ||
         !scopesExcluding(*Write.Inst, *L.Call).empty()))
      return DeclaresScopes || Write.Site != Write.Inst ? Permission::Unsure
                                                        : Permission::Denied;
  return Permission::Given;
}

std::optional<CalleeRights::Loss>
CalleeRights::lostSince(const CalleeRights &Old) const {
  // In the order of Act.
  static constexpr std::pair<const char *, const char *> Words[] = {
      {"nounwind", "unwind"},
      {"willreturn", "never return"},
      {"nofree", "free memory"},
      {"nosync", "synchronize with another thread"},
      {"norecurse", "call the function again"},
      {"memory", "read a global"},
      {"memory", "write a global"},
      {"memory", "read state of its own"},
      {"memory", "read through argument "},
      {"memory", "write through argument "},
      {"captures", "keep the pointer in argument "}};
  for (const auto &[Who, Call] : Calls)
    if (const auto Was = Old.Calls.find(Who);
        Was != Old.Calls.end() && abiOf(*Was->second) != abiOf(*Call))
      return Loss{"calling-convention",
                  formatv("{0} has {1}, but its callee expects {2}",
                          quote(*Call), abiOf(*Call), abiOf(*Was->second)),
                  Call};
  for (const auto &[Key, Now] : Noted) {
    const auto &[Who, What, Argument] = Key;
    const auto Was = Old.Noted.find(Key);
    const auto *Lost = find_if(Now, [&](const Right &L) {
      return extentOf(What, L) == Permission::Denied;
    });
    if (Lost == Now.end() || Was == Old.Noted.end() ||
        any_of(Was->second, [&](const Right &L) {
          return Old.extentOf(What, L) != Permission::Given;
        }))
      continue;
    const auto [Name, Deed] = Words[static_cast<size_t>(What)];
    return Loss{
        Name,
        formatv("the callee of {0} may {1}{2}, which is UB only after the pass",
                quote(*Lost->Call), Deed,
                What >= Act::ReadArgument ? std::to_string(Argument) : ""),
        Lost->Call};
  }
  return std::nullopt;
}

} // namespace ptrfuzz::exec
