#include "replay/Conventions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptrfuzz::replay {

/// These change where an argument lies.
static constexpr std::array Placements = {
    Attribute::ByVal,      Attribute::StructRet, Attribute::InReg,
    Attribute::InAlloca,   Attribute::Nest,      Attribute::SwiftSelf,
    Attribute::SwiftError, Attribute::SwiftAsync};

bool isPlain(const Type *T) {
  return T->isVoidTy() || T->isPointerTy() || T->isIntegerTy(64) ||
         (T->isIntegerTy() && T->getIntegerBitWidth() <= 32);
}

bool hasPlainConvention(const Function &F) {
  return F.getCallingConv() == CallingConv::C &&
         none_of(Placements, [&](Attribute::AttrKind Kind) {
           return F.getAttributes().hasAttrSomewhere(Kind);
         });
}

bool fitsStub(const Function &F) {
  return all_of(F.getFunctionType()->subtypes(), [](const Type *T) {
    return isPlain(T) || T->isFloatTy() || T->isDoubleTy();
  });
}

bool hasConvention(const Triple &Target, CallingConv::ID Id) {
  const bool X8664 = Target.getArch() == Triple::x86_64;
  switch (Id) {
  case CallingConv::C:
  case CallingConv::Fast:
    return true;
  case CallingConv::Cold:
    return !Target.isAArch64() && !Target.isRISCV();
  case CallingConv::Tail:
  case CallingConv::Swift:
  case CallingConv::SwiftTail:
    return Target.isX86() || Target.isAArch64();
  case CallingConv::PreserveMost:
    return X8664 || Target.isAArch64() || Target.isRISCV();
  case CallingConv::PreserveAll:
  case CallingConv::PreserveNone:
    return X8664 || Target.isAArch64();
  case CallingConv::X86_StdCall:
  case CallingConv::X86_FastCall:
  case CallingConv::X86_ThisCall:
  case CallingConv::X86_VectorCall:
  case CallingConv::X86_RegCall:
    return Target.isX86();
  case CallingConv::Win64:
  case CallingConv::X86_64_SysV:
    return X8664;
  case CallingConv::AArch64_VectorCall:
    return Target.isAArch64();
  default:
    return false;
  }
}

/// The attribute by which \p Call expects something that \p Callee does not do.
static std::optional<Attribute::AttrKind> mismatchOf(const CallBase &Call,
                                                     const Function &Callee) {
  for (const Argument &A : Callee.args())
    for (const Attribute::AttrKind Kind : Placements)
      if (Call.paramHasAttr(A.getArgNo(), Kind) && !A.hasAttribute(Kind))
        return Kind;
  for (const auto Kind : {Attribute::SExt, Attribute::ZExt, Attribute::InReg})
    if (Call.hasRetAttr(Kind) && !Callee.hasRetAttribute(Kind))
      return Kind;
  return std::nullopt;
}

Error checkConventions(const Module &M) {
  for (const Function &F : M) {
    if (!hasConvention(M.getTargetTriple(), F.getCallingConv()))
      return createStringError("the calling convention of @" + F.getName() +
                               " (cc " + Twine(F.getCallingConv()) + ") on " +
                               M.getTargetTriple().getArchName());
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction() && !Call->getIntrinsicID())
        if (auto Kind = mismatchOf(*Call, *Call->getCalledFunction()))
          return createStringError("a call with " +
                                   Attribute::getNameFromAttrKind(*Kind) +
                                   ", which its callee lacks");
  }
  return Error::success();
}

} // namespace ptrfuzz::replay
