#include "ir/semantics/Constructs.h"
#include "ir/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
/// Three lists of names, with spaces between them.
class Table {
public:
  Table(StringRef Modelled, StringRef Inert, StringRef Refused) {
    for (const auto &[Names, Class] : {std::pair(Modelled, Treatment::Modelled),
                                       {Inert, Treatment::Inert},
                                       {Refused, Treatment::Refused}})
      for (const StringRef Name : split(Names.trim(), ' '))
        Classes[Name] = Class;
  }

  Classed operator[](StringRef Name) const {
    const auto Entry = Classes.find(Name);
    return Entry == Classes.end() ? Classed() : Entry->second;
  }

private:
  StringMap<Treatment> Classes;
};
} // namespace

// No exception reaches a landing pad: a call that throws ends the run.
Classed treatOpcode(unsigned Opcode) {
  static const Table Opcodes(
      "add addrspacecast alloca and ashr atomicrmw bitcast br call "
      "cmpxchg extractelement extractvalue fadd fcmp fdiv fmul fneg fpext "
      "fptosi fptoui fptrunc freeze frem fsub getelementptr icmp "
      "insertelement insertvalue inttoptr invoke load lshr mul or phi "
      "ptrtoaddr ptrtoint ret sdiv select sext shl shufflevector sitofp "
      "srem store sub switch trunc udiv uitofp unreachable urem xor zext ",
      "fence landingpad resume",
      "callbr catchpad catchret catchswitch cleanuppad cleanupret "
      "indirectbr va_arg ");
  return Opcodes[Instruction::getOpcodeName(Opcode)];
}

// A call with `allockind` is refused unless it is to a modelled allocator.
Classed treatAttribute(Attribute::AttrKind Kind) {
  static const Table Attributes(
      "align alignstack allocalign allockind allocptr allocsize builtin "
      "byref byval captures dead_on_return dead_on_unwind dereferenceable "
      "dereferenceable_or_null initializes inreg memory mustprogress nest "
      "noalias nobuiltin nocallback nofpclass nofree nonnull norecurse "
      "noreturn nosync noundef nounwind null_pointer_is_valid range "
      "readnone readonly returned signext speculatable sret swiftasync "
      "swiftself willreturn writable writeonly zeroext ",
      "alwaysinline cold convergent disable_sanitizer_instrumentation "
      "elementtype fn_ret_thunk_extern hot hybrid_patchable immarg "
      "inlinehint jumptable minsize nocf_check nodivergencesource "
      "noduplicate noext noimplicitfloat noinline nomerge nonlazybind "
      "noprofile noredzone nosanitize_bounds nosanitize_coverage optdebug "
      "optforfuzzing optnone optsize safestack sanitize_address "
      "sanitize_alloc_token sanitize_hwaddress sanitize_memory "
      "sanitize_memtag sanitize_numerical_stability sanitize_realtime "
      "sanitize_realtime_blocking sanitize_thread sanitize_type "
      "shadowcallstack skipprofile speculative_load_hardening ssp sspreq "
      "sspstrong uwtable vscale_range ",
      "coro_elide_safe coro_only_destroy_when_complete inalloca naked "
      "nocreateundeforpoison preallocated presplitcoroutine returns_twice "
      "strictfp swifterror ");
  return Attributes[Attribute::getNameFromAttrKind(Kind)];
}

// Those for floating point are refused where they say more than the flags of an
// instruction, or than IEEE 754.
Classed treatStringAttribute(StringRef Name) {
  static const Table Attributes(
      "denormal-fp-math denormal-fp-math-f32 no-infs-fp-math "
      "no-nans-fp-math no-signed-zeros-fp-math ",
      "allow_direct_access_in_hot_patch_function less-precise-fpmad "
      "marked_for_windows_hot_patching no-inline-line-tables "
      "no-jump-tables profile-sample-accurate use-sample-profile ",
      "loader-replaceable");
  return Attributes[Name];
}

// A pair is refused if its original has a parallel loop. The metadata on types
// matters only to intrinsics that are refused.
Classed treatMetadata(StringRef Kind) {
  static const Table Kinds(
      "alias.scope align dereferenceable dereferenceable_or_null fpmath "
      "invariant.group invariant.load llvm.access.group llvm.loop "
      "llvm.mem.parallel_loop_access noalias nonnull noundef range tbaa "
      "tbaa.struct ",
      "DIAssignID alloc_token annotation associated callback callee_type "
      "callsite coro.outside.frame dbg exclude func_sanitize implicit.ref "
      "irr_loop kcfi_type llvm.preserve.access.index make.implicit "
      "memprof mmra nontemporal nosanitize pcsections prof section_prefix "
      "type unpredictable vcall_visibility ",
      "absolute_symbol callees captures noalias.addrspace nofree");
  return Kinds[Kind];
}

Classed treatLinkage(GlobalValue::LinkageTypes Linkage) {
  // The compiler sees to it that no case is missing.
  switch (Linkage) {
  case GlobalValue::AppendingLinkage:
  case GlobalValue::AvailableExternallyLinkage:
  case GlobalValue::CommonLinkage:
  case GlobalValue::ExternalLinkage:
  case GlobalValue::InternalLinkage:
  case GlobalValue::LinkOnceAnyLinkage:
  case GlobalValue::LinkOnceODRLinkage:
  case GlobalValue::PrivateLinkage:
  case GlobalValue::WeakAnyLinkage:
  case GlobalValue::WeakODRLinkage:
    return Treatment::Modelled;
  case GlobalValue::ExternalWeakLinkage:
    return Treatment::Refused;
  }
  return std::nullopt;
}

bool isRefusedIntrinsic(Intrinsic::ID ID) {
  // A name that ends in * stands for a family.
  static constexpr StringLiteral Names =
      "addressofreturnaddress adjust.trampoline alloc.token.id "
      "allow.* arithmetic.fence asan.* "
      "call.preallocated.* callbr.landingpad canonicalize clear_cache "
      "clmul codeview.annotation convert.* coro.* debugtrap eh.* "
      "experimental.constrained.* experimental.convergence.* "
      "experimental.deoptimize experimental.gc.* "
      "experimental.get.vector.length experimental.guard "
      "experimental.memset.pattern experimental.patchpoint* "
      "experimental.stackmap experimental.vector.* experimental.vp.* "
      "experimental.widenable.condition "
      "fptrunc.round frexp gcread gcroot gcwrite "
      "get.dynamic.area.offset get.fpenv get.fpmode get.rounding hwasan.* "
      "icall.branch.funnel init.trampoline instrprof.* "
      "llrint llround localaddress localescape localrecover "
      "loop.* lrint lround matrix.* memcpy.element.* "
      "memmove.element.* memset.element.* modf objc.* pcmarker "
      "preserve.* protected.field.ptr ptrauth.* public.type.test "
      "read_register read_volatile_register readcyclecounter "
      "readsteadycounter reloc.none reset.* returnaddress sdiv.fix* seh.* "
      "set.* sincos sincospi smul.fix* sponentry ssa.copy sshl.sat "
      "stackaddress stackguard stackprotector start.loop.iterations "
      "swift.* test.* thread.pointer type.* udiv.fix* umul.fix* "
      "ushl.sat vector.deinterleave* "
      "vector.extract vector.insert vector.interleave* vector.partial.* "
      "vector.splice.* vp.* vscale write_register xray.* ";
  const StringRef Own = Intrinsic::getBaseName(ID).drop_front(strlen("llvm."));
  return Intrinsic::isTargetIntrinsic(ID) ||
         any_of(split(Names.trim(), ' '), [&](StringRef Name) {
           return Name.consume_back("*") ? Own.starts_with(Name) : Own == Name;
         });
}

static bool isRefused(Classed Class) {
  return Class.value_or(Treatment::Refused) == Treatment::Refused;
}

static std::string refusedIn(AttributeList Attributes) {
  for (const AttributeSet Set : Attributes)
    for (const Attribute A : Set)
      if (A.isStringAttribute()
              ? treatStringAttribute(A.getKindAsString()) == Treatment::Refused
              : isRefused(treatAttribute(A.getKindAsEnum())))
        return "the attribute " + A.getAsString();
  return "";
}

template <typename Holder> static std::string refusedMetadata(const Holder &V) {
  // Any kind that is not fixed is a front end's own, and LLVM may drop it.
  static constexpr StringLiteral Fixed[] = {
#define LLVM_FIXED_MD_KIND(Enum, Name, Value) Name,
#include "llvm/IR/FixedMetadataKinds.def"
#undef LLVM_FIXED_MD_KIND
  };
  SmallVector<std::pair<unsigned, MDNode *>> All;
  V.getAllMetadata(All);
  for (const unsigned Kind : make_first_range(All))
    if (Kind < std::size(Fixed) && isRefused(treatMetadata(Fixed[Kind])))
      return ("the metadata !" + Fixed[Kind]).str();
  return "";
}

/// How many of the optional bits of \p I stand for flags that are modelled.
static unsigned modelledFlags(const Instruction &I) {
  if (isa<FPMathOperator>(I))
    return 7;
  if (isa<GetElementPtrInst>(I))
    return 3;
  if (isa<OverflowingBinaryOperator, TruncInst>(I))
    return 2;
  return isa<PossiblyExactOperator, PossiblyDisjointInst, PossiblyNonNegInst,
             ICmpInst>(I);
}

/// Whether the function frees \p I of something that its flags do not.
static bool isFreedByFunction(const Instruction &I) {
  auto Has = [&](StringRef Name) {
    return I.getFunction()->getFnAttribute(Name).getValueAsBool();
  };
  return isa<FPMathOperator>(I) && !isa<PHINode>(I) &&
         ((Has("no-nans-fp-math") && !I.hasNoNaNs()) ||
          (Has("no-infs-fp-math") && !I.hasNoInfs()) ||
          (Has("no-signed-zeros-fp-math") && !I.hasNoSignedZeros()));
}

std::string refusedIn(const Instruction &I) {
  if (isRefused(treatOpcode(I.getOpcode())))
    return std::string("the instruction ") + I.getOpcodeName();
  if (I.getRawSubclassOptionalData() >> modelledFlags(I))
    return "a flag of " + quote(I);
  if (isFreedByFunction(I))
    return "fast math that only an attribute of the function allows";
  // The attributes of an intrinsic only describe it.
  if (const auto *Call = dyn_cast<CallBase>(&I);
      Call && !isa<IntrinsicInst>(I)) {
    std::string Name = refusedIn(Call->getAttributes());
    if (const Function *Callee = Call->getCalledFunction();
        Callee && Name.empty())
      Name = refusedIn(Callee->getAttributes());
    if (!Name.empty())
      return Name;
  }
  return I.hasMetadataOtherThanDebugLoc() ? refusedMetadata(I) : "";
}

std::string refusedIn(const GlobalObject &G) {
  if (isRefused(treatLinkage(G.getLinkage())))
    return "the extern_weak global " + nameOf(G);
  if (isa<GlobalIFunc>(G))
    return "the ifunc " + nameOf(G);
  std::string Name = refusedMetadata(G);
  if (const auto *F = dyn_cast<Function>(&G); F && Name.empty())
    return refusedIn(F->getAttributes());
  return Name;
}

} // namespace ptrfuzz
