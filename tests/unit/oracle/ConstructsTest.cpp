// Each entry of the linked LLVM's tables is in one class.

#include "ir/semantics/Constructs.h"
#include "oracle/exec/Machine.h"
#include "llvm/IR/LLVMContext.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace ptrfuzz;

TEST(Constructs, HasEveryOpcode) {
  for (unsigned Opcode = Instruction::TermOpsBegin;
       Opcode < Instruction::OtherOpsEnd; ++Opcode)
    // These two never stand in a module.
    if (Opcode != Instruction::UserOp1 && Opcode != Instruction::UserOp2)
      EXPECT_TRUE(treatOpcode(Opcode)) << Instruction::getOpcodeName(Opcode);
}

TEST(Constructs, HasEveryFlag) {
  EXPECT_EQ(FastMathFlags::AllFlagsMask, (1U << 7) - 1);
  EXPECT_EQ(GEPNoWrapFlags::all().getRaw(), (1U << 3) - 1);
  EXPECT_EQ(size(MemoryEffects::locations()), 6);
  EXPECT_EQ(static_cast<unsigned>(CaptureComponents::All), (1U << 4) - 1);
}

TEST(Constructs, HasEveryAttribute) {
  for (unsigned I = Attribute::None + 1; I < Attribute::EndAttrKinds; ++I) {
    const auto Kind = static_cast<Attribute::AttrKind>(I);
    EXPECT_TRUE(treatAttribute(Kind))
        << Attribute::getNameFromAttrKind(Kind).str();
  }
  const char *const Strings[] = {
#define GET_ATTR_NAMES
#define ATTRIBUTE_ENUM(Enum, Name)
#define ATTRIBUTE_ALL(Enum, Name) #Name,
#include "llvm/IR/Attributes.inc"
  };
  for (const char *Name : Strings)
    EXPECT_TRUE(treatStringAttribute(Name)) << Name;
}

TEST(Constructs, HasEveryKindOfMetadata) {
  const LLVMContext Context;
  SmallVector<StringRef> Kinds;
  Context.getMDKindNames(Kinds);
  ASSERT_FALSE(Kinds.empty());
  for (const StringRef Kind : Kinds)
    EXPECT_TRUE(treatMetadata(Kind)) << Kind.str();
}

TEST(Constructs, HasEveryIntrinsicOnce) {
  for (Intrinsic::ID ID = 1; ID < Intrinsic::num_intrinsics; ++ID)
    EXPECT_NE(exec::Machine::knows(ID), isRefusedIntrinsic(ID))
        << Intrinsic::getBaseName(ID).str();
}

TEST(Constructs, LacksWhatIsNotListed) {
  EXPECT_FALSE(treatMetadata("tomorrow"));
  EXPECT_FALSE(treatOpcode(Instruction::OtherOpsEnd));
}
