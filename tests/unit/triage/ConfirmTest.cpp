#include "triage/confirm/Confirm.h"
#include "ir/ProgramFile.h"
#include "support/Run.h"
#include "llvm/ADT/StringExtras.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

static Confirmation confirmed(const std::string &Text,
                              std::vector<std::string> Subject) {
  Record R{.Function = "f", .SubjectArguments = std::move(Subject)};
  LLVMContext Context;
  std::unique_ptr<Module> M = cantFail(parseProgram(Text, "test", Context));
  auto Under = cantFail(createLoneSubject(cantFail(R.settings()).subjects()));
  const Function &F = *M->getFunction("f");
  R.Violation = Engine(Settings()).evaluate(F, *Under).Judged.Findings.at(0);
  return cantFail(confirm(R, Text));
}

/// The commands, by themselves, print what the confirmation says.
static void expectShown(const Confirmation &C) {
  ASSERT_TRUE(C.Confirmed) << C.Summary;
  auto Folder = cantFail(ScratchFolder::create());
  cantFail(Folder->write("program.ll", C.Program));
  cantFail(Folder->write("driver.c", C.Driver));
  cantFail(outputOf({"/bin/sh", "-ec", "OPT=opt-22\n" + join(C.Commands, "\n")},
                    {.Folder = Folder->path()}));
  EXPECT_EQ(cantFail(readFile(Folder->path() + "/before.txt")), C.Before);
  EXPECT_EQ(cantFail(readFile(Folder->path() + "/after.txt")), C.After);
  EXPECT_NE(C.Before, C.After);
}

/// Both pointers are %p + 3 if %p is aligned. No load is used.
static std::string maskedPointer(StringRef Head, StringRef Pointer,
                                 StringRef Index) {
  std::string P = Pointer.str();
  return Head.str() + "\ndefine void @f(" + P + " align 16 %p) {\n" +
         "  %five = getelementptr i8, " + P + " %p, i32 5\n" +
         "  %down = call " + P + " @llvm.ptrmask(" + P + " %five, " +
         Index.str() + " -16)\n" + "  %a = getelementptr i8, " + P +
         " %down, i32 3\n" + "  %b = getelementptr i8, " + P + " %p, i32 3\n" +
         "  store i8 0, " + P + " %a\n  %v = load i8, " + P + " %b\n" +
         "  ret void\n}\n";
}

TEST(Confirm, TemptsAPassWithAFalseAliasAnswer) {
  Confirmation C =
      confirmed(maskedPointer("", "ptr", "i64"), {"--analysis", "aa"});
  expectShown(C);
  EXPECT_THAT(C.OptArguments, Contains("-passes=gvn"));
  EXPECT_THAT(C.Driver, HasSubstr("array1"));
}

TEST(Confirm, RunsOtherTargetsInAnEmulator) {
  Confirmation C = confirmed(
      maskedPointer("target datalayout = \"E-m:m-p:32:32-i8:8:32-i16:16:32-"
                    "i64:64-n32-S64\"\ntarget triple = \"mips-linux-gnu\"",
                    "ptr", "i32"),
      {"--analysis", "aa"});
  expectShown(C);
  EXPECT_THAT(C.Commands.back(), HasSubstr("qemu-mips"));
}

TEST(Confirm, MovesAProgramThatCannotRun) {
  Confirmation C =
      confirmed(maskedPointer("target datalayout = \"e-p1:64:64:64:32\"",
                              "ptr addrspace(1)", "i32"),
                {"--analysis", "aa"});
  expectShown(C);
  EXPECT_THAT(C.Summary, HasSubstr("on i686"));
}

TEST(Confirm, MakesTheOrderOfTwoStoresMatter) {
  Confirmation C = confirmed(R"(
define void @f(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %half = lshr i64 %i, 1
  %p = getelementptr i32, ptr %a, i64 %half
  store i32 0, ptr %p
  store i32 0, ptr %p
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
})",
                             {"--analysis", "laa"});
  expectShown(C);
  EXPECT_THAT(C.OptArguments, Contains("-passes=loop-vectorize"));
}

TEST(Confirm, SaysSoIfTheSubjectIsNotToBlame) {
  Confirmation C =
      cantFail(confirm({.Function = "f",
                        .SubjectArguments = {"--passes", "gvn"},
                        .Violation = Finding{.Cause = "result-differs"}},
                       "define i8 @f(ptr %p) {\n store i8 1, ptr %p\n %v = "
                       "load i8, ptr %p\n ret i8 %v\n}"));
  EXPECT_FALSE(C.Confirmed);
  EXPECT_EQ(C.Summary, "the subject is not wrong on this program");
}

TEST(Confirm, AddsARivalForAnAccessThatStrays) {
  Confirmation C = confirmed(R"(
define void @f(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i64, ptr %a, i64 %i
  %wide = load i64, ptr %p
  store i8 0, ptr %p
  store i8 0, ptr %b
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
})",
                             {"--analysis", "laa"});
  expectShown(C);
  EXPECT_THAT(C.Program, HasSubstr("%rival"));
}

TEST(Confirm, LabelsATrapAndACallThatDoesNotReturn) {
  Confirmation C = confirmed(R"(
declare void @fork() memory(inaccessiblemem: readwrite)
define void @f(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @gate()
  %next = add nuw nsw i64 %i, 1
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %q = getelementptr inbounds i32, ptr %a, i64 %next
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
declare void @gate() memory(none))",
                             {"--passes", "loop-load-elim"});
  expectShown(C);
  EXPECT_THAT(C.Before, HasSubstr("does not return"));
  EXPECT_THAT(C.After, HasSubstr("SIGSEGV"));
  EXPECT_THAT(C.Program, Not(HasSubstr("@fork")));
}
