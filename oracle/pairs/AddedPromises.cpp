#include "oracle/pairs/AddedPromises.h"
#include "ir/Names.h"
#include "ir/semantics/Abi.h"
#include "ir/semantics/Promises.h"
#include "oracle/pairs/Lockstep.h"
#include "oracle/pairs/ParameterUses.h"
#include "llvm/IR/ConstantRangeList.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::exec {

/// How much of a range in `initializes` is looked at.
static constexpr uint64_t MaxInitializedBytes = 4096;

/// A displacement that keeps every alignment that a program is likely to rely
/// on.
static constexpr uint64_t PageBytes = 4096;

using Promise =
    std::tuple<std::string, CallingConv::ID, const void *, const void *>;

static std::set<Promise> promisesOf(const Bytecode &P) {
  std::set<Promise> All;
  for (const Function *F : P.functions()) {
    All.emplace(F == &P.entry() ? "" : calleeKey(F), F->getCallingConv(),
                F->getAttributes().getRawPointer(), nullptr);
    for (const Instruction &I : instructions(*F))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && !isa<IntrinsicInst>(I)) {
        const Function *Callee = Call->getCalledFunction();
        All.emplace(calleeKey(Callee), Call->getCallingConv(),
                    Call->getAttributes().getRawPointer(),
                    Callee ? Callee->getAttributes().getRawPointer() : nullptr);
        // What such a call may do depends on other instructions too.
        if (CallRights(*Call).narrowed() || Call->isTailCall() ||
            any_of(Call->args(), [](const Use &U) {
              const auto *Local =
                  dyn_cast<AllocaInst>(U->stripInBoundsOffsets());
              return Local &&
                     any_of(Local->users(), IsaPred<LifetimeIntrinsic>);
            }))
          All.emplace("", 0, Call, nullptr);
      }
  }
  return All;
}

bool mayAddPromises(const Bytecode &Before, const Bytecode &After) {
  return !llvm::includes(promisesOf(Before), promisesOf(After));
}

namespace {
class Audit {
public:
  Audit(const Bytecode &Before, const Bytecode &After, const Witness &Input,
        uint64_t MaxSteps)
      : Before(Before), After(After), Input(Input), MaxSteps(MaxSteps),
        Did(Before), Does(After),
        Both(Before, After, Input,
             {.MaxSteps = MaxSteps, .Watcher = &Did, .TagsAll = true},
             {.MaxSteps = MaxSteps, .Watcher = &Does, .TagsAll = true}) {}

  std::vector<Finding> run() {
    if (Both.run() || !Old.defined() || !New.defined())
      return {};
    if (const auto Lost = Does.lostSince(Did))
      report(Lost->Attribute, "", Lost->Text, Lost->Call);
    checkFunction();
    for (const auto [Was, A] : zip(Before.entry().args(), After.entry().args()))
      if (A.getType()->isPointerTy() && !A.hasByValAttr() &&
          !Was.hasByValAttr()) {
        checkCaptures(Was, A);
        checkInitializes(Was, A);
        checkParameter(Was, A);
      }
    return std::move(Broken);
  }

private:
  void report(StringRef Name, const Twine &Holder, const Twine &Text,
              const Instruction *At = nullptr) {
    if (any_of(Broken, [&](const Finding &F) { return F.Traits == Name; }))
      return;
    Broken.push_back(
        {.Cause = "false-attribute",
         .How = Shows::UB,
         .Claim = Holder.str().empty()
                      ? "the output allows a callee all that the original does"
                      : (Holder + " holds").str(),
         .Evidence = {Text.str()},
         .Location = At ? locationOf(*At) : "",
         .Traits = Name.str()});
  }

  void report(Attribute::AttrKind Kind, const Argument &A, const Twine &Text,
              const Instruction *At = nullptr) {
    report(Attribute::getNameFromAttrKind(Kind),
           "`" + A.getAttribute(Kind).getAsString() + "` on " + nameOf(A), Text,
           At);
  }

  /// An object from outside that both runs free.
  bool isFreed(ObjectId Id) const {
    return Id != NoObject && Id <= Input.Objects.size() && !Old.Mem[Id].Alive &&
           !New.Mem[Id].Alive;
  }

  void checkFunction();
  bool dependsOnAddress(const Bytecode &P, unsigned Parameter,
                        bool KeepsNull) const;
  void checkCaptures(const Argument &Was, const Argument &A);
  void checkInitializes(const Argument &Was, const Argument &A);
  void checkParameter(const Argument &Was, const Argument &A);

  const Bytecode &Before;
  const Bytecode &After;
  const Witness &Input;
  uint64_t MaxSteps;
  ParameterUses Did;
  ParameterUses Does;
  Lockstep Both;
  const Machine &Old = Both.Old;
  const Machine &New = Both.New;
  std::vector<Finding> Broken;
};
} // namespace

void Audit::checkFunction() {
  const Function &Was = Before.entry();
  const Function &F = After.entry();
  auto Gains = [&](Attribute::AttrKind Kind) {
    return F.hasFnAttribute(Kind) && !Was.hasFnAttribute(Kind);
  };
  if (keepsItsCallers(Was, F) && abiOf(Was) != abiOf(F))
    report("calling-convention", "what callers were told of the function",
           formatv("it has {0} before the pass, and {1} after it", abiOf(Was),
                   abiOf(F)));
  if (Gains(Attribute::NoFree))
    for (ObjectId Id = 1; Id <= Input.Objects.size(); ++Id)
      if (isFreed(Id))
        report("nofree", "`nofree`", formatv("the function frees m{0}", Id));
  if (Gains(Attribute::NoSync) && Did.synchronizer(Old))
    if (const Instruction *Signal = Does.synchronizer(New))
      report("nosync", "`nosync`",
             quote(*Signal) + " may synchronize with another thread", Signal);
  // What an opaque call may do is a liberty.
  if (Gains(Attribute::WillReturn) && New.status() == Status::Halted &&
      cast<CallBase>(Old.where())->doesNotReturn() &&
      cast<CallBase>(Old.where())->doesNotThrow())
    report("willreturn", "`willreturn`",
           quote(*New.where()) + " does not return", New.where());
  auto IsOld = [](const Machine &M) {
    return M.result().size() == 1 && !M.result()[0].Marks &&
           M.result()[0].Object != AnyObject &&
           M.Mem[M.result()[0].Object].holds(M.result()[0].address(), 1) &&
           M.Mem[M.result()[0].Object].Alive &&
           !M.Mem.isLocal(M.result()[0].Object);
  };
  if (F.returnDoesNotAlias() && !Was.returnDoesNotAlias() && IsOld(Old) &&
      IsOld(New))
    report("noalias", "`noalias` on the result",
           "the result is " +
               describe(New.result()[0].datum(), F.getReturnType(), Input) +
               ", which the function has not allocated");
}

bool Audit::dependsOnAddress(const Bytecode &P, unsigned Parameter,
                             bool KeepsNull) const {
  // An access or a callee may rely on more alignment than the parameter has.
  const Argument &A = *Before.entry().getArg(Parameter);
  const uint64_t Step =
      Did.accessesThrough(Old, A).empty() &&
              none_of(instructions(Before.entry()), IsaPred<CallBase>)
          ? Annotations::of(A).Alignment.value()
          : 0;
  Lockstep Moved(
      P, P, Input, {.MaxSteps = MaxSteps, .TagsAll = true},
      {.MaxSteps = MaxSteps,
       .TagsAll = true,
       .Displaced = P.entry().getArg(Parameter),
       .Displacement = alignTo(PageBytes, Annotations::of(A).Alignment) + Step,
       .KeepsNull = KeepsNull});
  const std::optional<Mismatch> Found = Moved.run();
  return Found && Found->How == Shows::Value && Moved.Old.defined();
}

/// Whether a call of \p P may keep a pointer, but not look at its address.
static bool lendsProvenance(const Bytecode &P) {
  for (const Function *F : P.functions())
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I))
        for (const unsigned N : seq(Call->arg_size()))
          if (const CaptureComponents Kept =
                  Call->getCaptureInfo(N).getOtherComponents();
              capturesAnyProvenance(Kept) && !capturesAll(Kept))
            return true;
  return false;
}

void Audit::checkCaptures(const Argument &Was, const Argument &A) {
  const CaptureInfo Then = Was.getAttributes().getCaptureInfo();
  const CaptureInfo Now = A.getAttributes().getCaptureInfo();
  // Whoever gets the pointer itself gets all of it, unless a promise is broken.
  if (capturesAll(Then.getOtherComponents()) &&
      !capturesAll(Now.getOtherComponents()) &&
      !(capturesAnyProvenance(Now.getOtherComponents()) &&
        lendsProvenance(Before)))
    if (const std::string Where = Does.whereKept(New, A);
        !Where.empty() && !Did.whereKept(Old, Was).empty())
      report(Attribute::Captures, A, Where);
  if (capturesAll(Then.getRetComponents()) &&
      !capturesAll(Now.getRetComponents()) &&
      ParameterUses::returns(Old, Was) && ParameterUses::returns(New, A))
    report(Attribute::Captures, A, "the result is based on it", New.where());

  if (!capturesAddress(Then.getOtherComponents()) ||
      capturesAddressIsNullOnly(Then.getOtherComponents()))
    return;
  const bool KeepsNull = capturesAddressIsNullOnly(Now.getOtherComponents());
  if (capturesAddress(Now.getOtherComponents()) && !KeepsNull)
    return;
  if (dependsOnAddress(After, A.getArgNo(), KeepsNull) &&
      dependsOnAddress(Before, A.getArgNo(), KeepsNull))
    report(Attribute::Captures, A,
           "the function does something else if only that address is another");
  auto IsVolatile = [](const Access &Each) { return Each.Inst->isVolatile(); };
  if (any_of(Did.accessesThrough(Old, Was), IsVolatile) &&
      any_of(Does.accessesThrough(New, A), IsVolatile))
    report(Attribute::Captures, A, "a volatile access shows its address");
}

void Audit::checkInitializes(const Argument &Was, const Argument &A) {
  const Attribute Claimed = A.getAttribute(Attribute::Initializes);
  const Witness::Datum &Pointer = Input.Arguments[A.getArgNo()][0];
  if (!Claimed.isValid() ||
      Claimed == Was.getAttribute(Attribute::Initializes) || Pointer.Poison)
    return;
  std::set<uint64_t> Unset;
  for (const ConstantRange &R : Claimed.getInitializes())
    for (uint64_t I = 0;
         (R.getUpper() - R.getLower()).ugt(I) && I < MaxInitializedBytes; ++I)
      Unset.insert(Pointer.Bits.getZExtValue() + R.getLower().getZExtValue() +
                   I);
  std::erase_if(Unset, [&](uint64_t At) { return Does.isWrittenBlindly(At); });

  Lockstep Poisoned(Before, After, Input, {.MaxSteps = MaxSteps},
                    {.MaxSteps = MaxSteps});
  const Instruction *Early = nullptr;
  for (const Access &Each : Does.accessesThrough(New, A)) {
    const auto First = Unset.lower_bound(Each.Address);
    const auto Last = Unset.lower_bound(Each.Address + Each.Size);
    if (First == Last)
      continue;
    if (!Each.Write) {
      Early = Early ? Early : Each.Inst;
      // Of a vector, only the lanes that start at such a byte become poison.
      if (!Each.Inst->getType()->isVectorTy())
        Poisoned.New.PoisonedReads.insert({Each.Inst, Each.Address});
      for (const uint64_t At : make_range(First, Last))
        Poisoned.New.PoisonedReads.insert({Each.Inst, At});
    } else if (Each.Inst->isVolatile() || Each.Inst->isAtomic()) {
      return report(Attribute::Initializes, A,
                    quote(*Each.Inst) + " is no plain write", Each.Inst);
    } else {
      Unset.erase(First, Last);
    }
  }
  if (const auto Found = Early ? Poisoned.run() : std::nullopt)
    report(Attribute::Initializes, A,
           quote(*Early) +
               " comes before the write and so yields poison: " + Found->Text,
           Early);
  if (New.status() != Status::Returned || !Old.Mem[Pointer.Object].Alive)
    return;
  for (const uint64_t At : Unset)
    if (Old.Mem[Pointer.Object].holds(At, 1) &&
        !Old.Mem.get(Pointer.Object, At).Marks)
      return report(Attribute::Initializes, A,
                    "nothing writes " + hex(At) +
                        " through it, so the caller loses that byte");
}

void Audit::checkParameter(const Argument &Was, const Argument &A) {
  auto Gains = [&](Attribute::AttrKind Kind) {
    return A.hasAttribute(Kind) && !Was.hasAttribute(Kind);
  };
  const ObjectId Id = Input.Arguments[A.getArgNo()][0].Object;
  const std::vector<Access> Accesses = Does.accessesThrough(New, A);
  if (Gains(Attribute::NoFree) && isFreed(Id) &&
      any_of(Accesses, [](const Access &Each) {
        const auto *Call = dyn_cast<CallBase>(Each.Inst);
        return Call &&
               classify(*Call, Call->getCalledFunction()) == CallKind::Free;
      }))
    report(Attribute::NoFree, A, "the function frees it");

  // The rest is about callers, and a pass may have seen them all.
  if (!keepsItsCallers(Before.entry(), After.entry()) || Id == NoObject ||
      !Old.Mem[Id].Alive)
    return;
  if (Gains(Attribute::Writable) && !Was.hasStructRetAttr() &&
      !Old.Mem[Id].Written && Old.Mem[Id].What == Object::Kind::Input &&
      Annotations::of(A).Dereferenceable)
    report(
        Attribute::Writable, A,
        formatv("the original never writes m{0}, which may be read-only", Id));
  const auto Dead = New.status() == Status::Returned ? Attribute::DeadOnReturn
                                                     : Attribute::DeadOnUnwind;
  if (Gains(Dead) && !Was.hasAttribute(Attribute::DeadOnReturn) &&
      (Dead == Attribute::DeadOnReturn ||
       CallRights(*cast<CallBase>(Old.where())).mayUnwind()))
    for (const Access &Each : Accesses)
      if (Each.Write && Each.Object == Id &&
          !Old.Mem.get(Id, Each.Address).Marks)
        return report(Dead, A,
                      "the caller may read what " + quote(*Each.Inst) +
                          " writes",
                      Each.Inst);
}

std::vector<Finding> brokenPromises(const Bytecode &Before,
                                    const Bytecode &After, const Witness &Input,
                                    uint64_t MaxSteps) {
  return Audit(Before, After, Input, MaxSteps).run();
}

} // namespace ptrfuzz::exec
