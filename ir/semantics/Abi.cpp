#include "ir/semantics/Abi.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

/// \p Callee has what the attributes of a call may leave out.
static std::string abiOf(CallingConv::ID Convention, AttributeList Own,
                         AttributeList Callee, unsigned Parameters) {
  std::string Text = Convention == CallingConv::C
                         ? "the C convention"
                         : formatv("the convention cc {0}", Convention).str();
  for (unsigned Index = AttributeList::ReturnIndex; Index <= Parameters;
       ++Index)
    for (const Attribute::AttrKind Kind :
         {Attribute::ByRef, Attribute::ByVal, Attribute::InReg, Attribute::Nest,
          Attribute::SExt, Attribute::StackAlignment, Attribute::StructRet,
          Attribute::SwiftAsync, Attribute::SwiftSelf, Attribute::ZExt})
      if (Own.hasAttributeAtIndex(Index, Kind) ||
          Callee.hasAttributeAtIndex(Index, Kind))
        Text += formatv(", {0} on {1}", Attribute::getNameFromAttrKind(Kind),
                        Index == AttributeList::ReturnIndex
                            ? "the result"
                            : formatv("parameter {0}", Index - 1).str());
  return Text;
}

std::string abiOf(const Function &F) {
  return abiOf(F.getCallingConv(), F.getAttributes(), {}, F.arg_size());
}

std::string abiOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return abiOf(Call.getCallingConv(), Call.getAttributes(),
               Callee ? Callee->getAttributes() : AttributeList(),
               Call.arg_size());
}

bool keepsItsCallers(const Function &Before, const Function &After) {
  return !Before.hasLocalLinkage() && !After.hasLocalLinkage();
}

} // namespace ptrfuzz
