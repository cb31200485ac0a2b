#include "subject/scev/ScevText.h"
#include "subject/laa/LoopReport.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace ptrfuzz;

namespace {
class ScevTextTest : public testing::Test {
protected:
  ScevTree parse(StringRef Text) { return cantFail(Scope.parse(Text)); }

  /// The value of a tree of constants.
  int64_t fold(StringRef Text) {
    ScevBuilder Out(F.getEntryBlock().getTerminator());
    return cast<ConstantInt>(parse(Text).write(Out))->getSExtValue();
  }

  /// The error's message, or nothing.
  std::string refusal(StringRef Text) {
    return toString(Scope.parse(Text).takeError());
  }

  LLVMContext Context;
  SMDiagnostic Diagnostic;
  std::unique_ptr<Module> M = parseAssemblyString(R"(
    target datalayout = "p:64:64:64:32"
    @g = global i32 0
    define void @f(ptr %p, i32 %n, i8 %"a \22b", i1 %c) {
    entry:
      br label %loop
    loop:
      br i1 %c, label %loop, label %exit
    exit:
      ret void
    })",
                                                  Diagnostic, Context);
  Function &F = *M->getFunction("f");
  DominatorTree DT{F};
  LoopInfo Loops{DT};
  ScevScope Scope{F, Loops};
};
} // namespace

TEST_F(ScevTextTest, ComputesEachOperation) {
  EXPECT_EQ(fold("(i8 100 + 100 + 1)<nuw>"), -55);
  EXPECT_EQ(fold("(-3 * i8 5)"), -15);
  EXPECT_EQ(fold("(i8 -2 /u 2)"), 127);
  EXPECT_EQ(fold("(i8 -2 umax 2)"), -2);
  EXPECT_EQ(fold("(i8 -2 smax 2)"), 2);
  EXPECT_EQ(fold("(i8 -2 umin 2)"), 2);
  EXPECT_EQ(fold("(i8 -2 smin 2)"), -2);
  EXPECT_EQ(fold("(i8 -2 umin_seq 7 umin_seq 9)"), 7);
  EXPECT_EQ(fold("(zext i8 -128 to i32)"), 128);
  EXPECT_EQ(fold("(sext i1 true to i32)"), -1);
  EXPECT_EQ(fold("(trunc i128 18446744073709551621 to i8)"), 5);
}

TEST_F(ScevTextTest, ConstantsTakeTheirWidthFromAround) {
  EXPECT_TRUE(parse("(4 + @g)").Operands[0].Ty->isIntegerTy(32));
  EXPECT_TRUE(parse("{%p,+,4}<nw><%loop>").Operands[1].Ty->isIntegerTy(32));
  EXPECT_TRUE(parse(R"(({0,+,1}<%loop> + %"a \22b"))")
                  .Operands[0]
                  .Operands[1]
                  .Ty->isIntegerTy(8));
  EXPECT_EQ(parse("{0,+,1}<nuw><nsw><%loop>").Ty, nullptr);
}

TEST_F(ScevTextTest, SeesThroughLcssa) {
  EXPECT_EQ(parse("%n.lcssa2.lcssa").Leaf, F.getArg(1));
}

TEST_F(ScevTextTest, ReadsPredicates) {
  ScevCondition Wrap = cantFail(
      Scope.parseCondition("{%n,+,1}<%loop> Added Flags: <nusw><nssw>"));
  EXPECT_EQ(Wrap.Flags, SCEVWrapPredicate::IncrementNoWrapMask);
  EXPECT_EQ(Wrap.Left.Of, *Loops.begin());
  ScevCondition Equal =
      cantFail(Scope.parseCondition("Equal predicate: %n == 1"));
  EXPECT_EQ(Equal.Comparison, CmpInst::ICMP_EQ);
  EXPECT_TRUE(Equal.Right.Ty->isIntegerTy(32));
  EXPECT_EQ(
      cantFail(Scope.parseCondition("Compare predicate: %n sle) 7")).Comparison,
      CmpInst::ICMP_SLE);
  for (StringRef Text :
       {"Equal predicate: 1 == 1", "Equal predicate: %n == %p",
        "%n Added Flags: <nusw>", "{0,+,1}<%loop> Added Flags: ",
        "{0,+,1}<%loop> Added Flags: <nusw><new>"})
    EXPECT_TRUE(errorToBool(Scope.parseCondition(Text).takeError()))
        << Text.str();
}

TEST_F(ScevTextTest, QuotesWhatItRefuses) {
  for (StringRef Text : {"%missing",
                         "%loop",
                         "%\"a",
                         "(%n)",
                         "(%n + %c)",
                         "(%p + %p)",
                         "(2 * %p)",
                         "(%n + 1 * 2)",
                         "(%n xor 1)",
                         "%n %n",
                         "-",
                         "i8 128",
                         "i0 0",
                         "null",
                         "(zext i32 %n to i8)",
                         "(zext i8 %n to i64)",
                         "(ptrtoint i32 %n to i64)",
                         "{%n}<%loop>",
                         "{0,+,%p}<%loop>",
                         "{0,+,1}<%exit>",
                         "***COULDNOTCOMPUTE***"})
    EXPECT_EQ(refusal(Text), "opt's text `" + Text.str() + "`");
}

TEST_F(ScevTextTest, RefusesEveryTruncation) {
  StringRef Text =
      "((4 * (zext i8 {%\"a \\22b\",+,-1}<nw><%loop> to i32))<nuw> + %p)";
  EXPECT_EQ(refusal(Text), "");
  for (size_t Size = 0; Size < Text.size(); ++Size)
    EXPECT_NE(refusal(Text.take_front(Size)), "") << Size;
}

TEST_F(ScevTextTest, LimitsNesting) {
  auto Nested = [](unsigned Depth) {
    std::string Text = std::string(Depth, '(') + "%n";
    for (unsigned I = 0; I < Depth; ++I)
      Text += " + 1)";
    return Text;
  };
  EXPECT_EQ(refusal(Nested(ScevScope::MaxDepth)), "");
  EXPECT_NE(refusal(Nested(ScevScope::MaxDepth + 1)), "");
  EXPECT_NE(refusal(Nested(100000)), "");
}

TEST(LoopReportTest, RefusesUnknownAndMissingLines) {
  SmallVector<StringRef> Text;
  SplitString(R"(
    Memory dependences are safe with a maximum safe vector width of 64 bits
    Dependences:
    Run-time memory checks:
    Grouped accesses:
    Non vectorizable stores to invariant address were not found in loop.
    SCEV assumptions:
    Expressions re-written:)",
              Text, "\n");
  EXPECT_EQ(cantFail(parseLoopReport(Text)).SafeBits, 64U);
  for (size_t Size = 0; Size < Text.size(); ++Size)
    EXPECT_TRUE(errorToBool(
        parseLoopReport(ArrayRef(Text).take_front(Size)).takeError()));
  Text[0] = "    Memory dependences are safe if aligned";
  EXPECT_EQ(toString(parseLoopReport(Text).takeError()),
            "opt's text `Memory dependences are safe if aligned`");
}
