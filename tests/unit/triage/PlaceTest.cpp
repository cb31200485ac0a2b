#include "triage/identify/Place.h"
#include "ir/ProgramFile.h"
#include "support/Run.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::AnyOf;
using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;

namespace {

/// What the linked LLVM gets wrong in one of tests/cases/unsound.
Reduced reducedCase(StringRef Name, const SubjectOptions &Options) {
  Reduced R;
  R.Program = cantFail(readFile(
      (sys::path::parent_path(__FILE__) + "/../../cases/unsound/" + Name)
          .str()));
  LLVMContext Context;
  auto M = cantFail(parseProgram(R.Program, Name, Context));
  const Function &F = *definedFunctions(*M).at(0);
  R.What.Violation = Engine(Settings())
                         .evaluate(F, *cantFail(createLoneSubject(Options)))
                         .Judged.Findings.at(0);
  R.What.Function = functionName(F);
  R.What.SubjectArguments = Options.arguments();
  return R;
}

std::string writeScript(const ScratchFolder &Folder, const Twine &Body) {
  std::string Path =
      cantFail(Folder.write("opt", ("#!/bin/sh\n" + Body).str()));
  EXPECT_FALSE(sys::fs::setPermissions(Path, sys::fs::owner_all));
  return Path;
}

TEST(Place, TranslatesPollyForOlderReleases) {
  const Reduced R = reducedCase("polly-forked-bases-unchecked.ll",
                                {.Pipelines = {"polly-custom<opt-isl;codegen>"},
                                 .LLVMFlags = {"-polly-process-unprofitable"}});
  EXPECT_THAT(InstalledReleases::find().place(R).affected(),
              IsSupersetOf({15, 16, 19, 22}));
}

TEST(Place, TellsReleasesApart) {
  const InstalledReleases Installed = InstalledReleases::find();
  Reduced R =
      reducedCase("reverse-walk-uncounted-exit.ll", {.Analyses = {"laa"}});
  Placement Where = Installed.place(R);
  EXPECT_THAT(Where.affected(), Contains(22));
  EXPECT_THAT(Where.Releases.at("19"), AnyOf("proved", "bounded", "no-claim"));

  R.What.Violation->Cause = "noalias-overlaps";
  Where = Installed.place(R);
  EXPECT_EQ(Where.Releases.at("22"), "other-failure");
  EXPECT_THAT(Where.affected(), Not(Contains(22)));

  R.What.SubjectArguments.emplace_back("--llvm-flag=-hoist-runtime-checks");
  EXPECT_EQ(Installed.place(R).Releases.at("15"), "unsupported");
}

TEST(Place, ACrashMustBeOfTheSameKind) {
  auto Folder = cantFail(ScratchFolder::create());
  const InstalledReleases Installed{
      {{19, "opt-19"}, {22, writeScript(*Folder, R"(for last; do :; done
grep -qs deadly -- "$last" && kill -SEGV $$
exec opt-22 "$@")")}}};
  Reduced R{.What = {.Kind = {.Cause = "crash"},
                     .Function = "deadly",
                     .SubjectArguments = {"--passes", "gvn"}},
            .Program = "define void @deadly() { ret void }"};
  using Words = std::map<std::string, std::string>;
  EXPECT_EQ(Installed.place(R).Releases,
            (Words{{"19", "no-claim"}, {"22", "crash"}}));
  for (const char *Other : {"hang", "invalid-ir"}) {
    R.What.Kind.Cause = Other;
    EXPECT_EQ(Installed.place(R).Releases.at("22"), "other-failure");
  }
}

TEST(Place, AnOptIsProbedOnce) {
  auto Folder = cantFail(ScratchFolder::create());
  const std::string Opt =
      writeScript(*Folder, R"(echo "$1" >>"$0.log"; exec opt-22 "$@")");
  cantFail(createSubjects({.Pipelines = {"gvn", "dse", "sroa"}, .Opt = Opt}));
  EXPECT_EQ(StringRef(cantFail(readFile(Opt + ".log"))).count("--version"), 1U);
}

} // namespace
