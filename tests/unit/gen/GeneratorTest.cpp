#include "gen/Generator.h"
#include "oracle/Oracle.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Regex.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace ptrfuzz;

static std::string programText(StringRef ShapeName, uint64_t Seed,
                               LLVMContext &Context) {
  Random Rng(Seed);
  std::string Text;
  raw_string_ostream(Text) << *generate(*findShape(ShapeName), Rng, Context);
  return Text;
}

static std::vector<std::string> programTexts(StringRef ShapeName,
                                             unsigned Count) {
  LLVMContext Context;
  std::vector<std::string> Texts;
  Texts.reserve(Count);
  for (unsigned Seed = 0; Seed < Count; ++Seed)
    Texts.push_back(programText(ShapeName, Seed, Context));
  return Texts;
}

static size_t countMatches(ArrayRef<std::string> Texts, StringRef Pattern) {
  const Regex Matcher(Pattern, Regex::Newline);
  EXPECT_TRUE(Matcher.isValid()) << Pattern.str();
  return count_if(Texts, [&](StringRef Text) { return Matcher.match(Text); });
}

/// Each pattern is in some programs, and is missing from others.
static void expectIngredients(StringRef ShapeName,
                              std::initializer_list<StringRef> Patterns,
                              unsigned Programs = 1000) {
  const std::vector<std::string> Texts = programTexts(ShapeName, Programs);
  for (const StringRef Pattern : Patterns) {
    const size_t Count = countMatches(Texts, Pattern);
    EXPECT_GE(Count, 2U) << Pattern.str();
    EXPECT_LE(Count, Programs * 9 / 10) << Pattern.str();
  }
}

TEST(Generator, MutantsKeepTheirOrigin) {
  EXPECT_EQ(findShape("forked"), nullptr);
  LLVMContext Context;
  EXPECT_EQ(originOf(Module("other.ll", Context)), nullptr);
  for (const Shape &S : allShapes()) {
    Random Rng(1);
    const std::unique_ptr<Module> M = mutate(*generate(S, Rng, Context), Rng);
    ASSERT_TRUE(M);
    EXPECT_EQ(originOf(*M), &S);
  }
}

TEST(Generator, ProgramsAreValidSmallAndDefined) {
  constexpr unsigned Count = 100;
  for (const Shape &S : allShapes()) {
    LLVMContext Context;
    unsigned Typical = 0;
    for (unsigned Seed = 0; Seed < Count; ++Seed) {
      SCOPED_TRACE(S.Name.str() + " " + utostr(Seed));
      Random Rng(Seed);
      const std::unique_ptr<Module> M = generate(S, Rng, Context);
      ASSERT_FALSE(verifyModule(*M, &errs()));
      const Function &F = *M->getFunction("f");
      const unsigned Size = M->getInstructionCount();
      EXPECT_TRUE(S.HasCallees || F.getInstructionCount() == Size);
      EXPECT_LE(Size, S.MaxSize);
      EXPECT_EQ(toString(findDefinedRun(F).takeError()), "");
      Typical += Size >= 6 && Size <= (S.HasCallees ? S.MaxSize : 48);
    }
    EXPECT_GE(Typical, Count * 3 / 4) << S.Name.str();
  }
}

// Repair and retries would hide a part that has begun to make UB.
TEST(Generator, MostCandidatesNeedNoRepair) {
  constexpr unsigned Count = 100;
  for (const Shape &S : allShapes()) {
    LLVMContext Context;
    unsigned Defined = 0;
    for (unsigned Seed = 0; Seed < Count; ++Seed) {
      Random Rng(Seed);
      Module M("", Context);
      S.Build(M, Rng, {});
      Defined += !errorToBool(findDefinedRun(*M.getFunction("f")).takeError());
    }
    EXPECT_GE(Defined, Count * 2 / 3) << S.Name.str();
  }
}

// Rare ingredients seldom meet in the few programs of the other tests.
TEST(Generator, CandidatesAreValidWithEveryFavourite) {
  for (const Shape &S : allShapes()) {
    LLVMContext Context;
    for (unsigned Seed = 0; Seed < 400; ++Seed) {
      Random Rng(Seed);
      Module M("", Context);
      S.Build(M, Rng, Favourites().set());
      ASSERT_FALSE(verifyModule(M, &errs())) << S.Name.str() << " " << Seed;
    }
  }
}

TEST(Generator, WhatABugNeedsBecomesMoreFrequent) {
  auto Masks = [](const Favourites &Liked) {
    LLVMContext Context;
    return count_if(seq(1000), [&](int Seed) {
      Random Rng(Seed);
      Module M("", Context);
      findShape("forked-loop")->Build(M, Rng, Liked);
      return M.getFunction("llvm.ptrmask.p0.i64") != nullptr;
    });
  };
  const auto Usual = Masks({});
  EXPECT_GT(Usual, 10);
  EXPECT_GT(Masks(ingredientsFor("ptrmask")), Usual * 3 / 2);
  EXPECT_TRUE(ingredientsFor("loop").none());
}

TEST(Generator, OnlyTheSeedDecidesTheText) {
  constexpr unsigned Count = 100;
  for (const Shape &S : allShapes()) {
    const std::vector<std::string> Texts = programTexts(S.Name, Count);
    StringSet<> Distinct;
    for (unsigned Seed = 0; Seed < Count; ++Seed) {
      LLVMContext Fresh;
      EXPECT_EQ(programText(S.Name, Seed, Fresh), Texts[Seed]);
      Distinct.insert(Texts[Seed]);
    }
    EXPECT_GE(Distinct.size(), Count - 2);
  }
}

TEST(Generator, AvoidsWhatMaintainersSetAside) {
  for (const Shape &S : allShapes()) {
    const std::vector<std::string> Texts = programTexts(S.Name, 100);

    EXPECT_EQ(countMatches(Texts, " undef| fast | nnan "), 0U);
    // A points-to analysis says whether it follows pointers through integers.
    if (!S.HasCallees)
      EXPECT_EQ(countMatches(Texts, "inttoptr"), 0U);
    const bool Foreign = is_contained(
        {"select-tree", "global-chain", "target-loop", "search-loop", "lanes"},
        S.Name);
    EXPECT_GE(countMatches(Texts, S.Name == "flat-pointers"
                                      ? "triple = \"amdgcn"
                                      : "triple = \"x86_64"),
              Foreign ? 10U : 65U)
        << S.Name.str();
  }
}

TEST(Generator, WhatALoopStoresOnTheStackIsReadAfterIt) {
  unsigned Stores = 0;
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    LLVMContext Context;
    Random Rng(Seed);
    const auto M = generate(*findShape("invariant-loop"), Rng, Context);
    Function &F = *M->getFunction("f");
    const LoopInfo Loops{DominatorTree(F)};
    SmallPtrSet<const Value *, 4> Stored;
    SmallPtrSet<const Value *, 4> Read;
    for (const Instruction &I : instructions(F)) {
      const Value *Ptr = getLoadStorePointerOperand(&I);
      const bool Inside = Loops.getLoopFor(I.getParent()) != nullptr;
      if (Ptr && isa<AllocaInst>(getUnderlyingObject(Ptr)) &&
          Inside == isa<StoreInst>(I))
        (Inside ? Stored : Read).insert(getUnderlyingObject(Ptr));
    }
    Stores += Stored.size();
    EXPECT_TRUE(set_is_subset(Stored, Read)) << Seed;
  }
  EXPECT_GE(Stores, 10U);
}

TEST(Generator, ForkedLoopsHaveEveryIngredient) {
  expectIngredients(
      "forked-loop",
      {// Forks
       "%fork = select .*, ptr ", "%fork = select .*, i64 ", "%fork = phi ptr",
       "%fork = phi i64", "select .*%fork", "switch ", "%other = phi", "%far",
       "%overflow", "%mirror", "%odd = trunc", "%flip = phi",
       "i1 (true|false),",
       // Loops
       "%iv, -1$", "%iv.next = .*, [2-8]$", "%iv, %step", "%iv = phi i(8|16)",
       "%more = .*, -?[0-9]{10}", "^guarded:", "^side:", "%both = ",
       "^outer.loop:", "^body:", "%walk.next", "%acc.next", "vectorize.width",
       "interleave.count",
       // Addresses
       "getelementptr inbounds nuw", "getelementptr nusw", "getelementptr nuw",
       "getelementptr i32", "mul .*, [37]$", "mul .*, 0$", "mul .*%stride",
       "mul .*, -?[0-9]{10}", "%back = sub", "lshr ", "add .*%iv, %iv$",
       "%slot", "zext ", "sext ", "llvm.ptrmask", "load ptr", "icmp eq ptr",
       "%gap", "%inside",
       // Accesses
       "load float", "load double", "load i23", "load i6,", "x86_fp80",
       "<4 x float>", "llvm.masked", "llvm.mem",
       // Decoys and promises
       "%twin", "noalias %a", "dereferenceable", "align [0-9]+ %", "readonly",
       "!tbaa", "scope.decl", "!range", "llvm.assume", "@may_not_return",
       // Targets
       "i686", "datalayout = \"E", "p1:64:64:64:32"});
}

TEST(Generator, PointerPhisHaveEveryIngredient) {
  expectIngredients("pointer-phi", {"%fork = phi ptr",
                                    "%fork = phi i(8|16|32)",
                                    "%fork = select",
                                    "switch ",
                                    "^loop:",
                                    "^side:",
                                    "%early",
                                    "%bytes",
                                    "%twin",
                                    "%away",
                                    "icmp eq ptr .*null",
                                    "alloca ",
                                    "^@g = ",
                                    "llvm.ptrmask",
                                    "load ptr",
                                    "%vec = insertelement",
                                    "llvm.masked.load",
                                    "llvm.masked.store",
                                    "llvm.masked.(gather|scatter)",
                                    "llvm.masked.(expandload|compressstore)",
                                    "load atomic",
                                    "atomicrmw",
                                    "@malloc",
                                    "@calloc",
                                    "@free",
                                    "^@table = constant",
                                    "@hand_back",
                                    "!invariant.load",
                                    "separate_storage",
                                    "call .*llvm.mem.*!tbaa",
                                    "llvm.memcpy",
                                    "llvm.memset",
                                    "@clobber",
                                    "@escape",
                                    "@read_arg",
                                    "@write_arg",
                                    "@may_not_return",
                                    "noalias %a",
                                    "dereferenceable",
                                    "!tbaa",
                                    "!alias.scope",
                                    "!noalias",
                                    "!range",
                                    "!noundef",
                                    "llvm.assume",
                                    "mips",
                                    "addrspace"});
}

TEST(Generator, OtherShapesHaveTheirIngredients) {
  expectIngredients("phi-chain",
                    {"%chain = phi ptr", "%chain = phi i32",
                     "%out[0-9]* = phi ptr", "%fork = phi"},
                    200);
  expectIngredients("shared-places",
                    {"%walk = phi", "%lag = phi", "%mirror", "%same = icmp eq",
                     "%away", "%kept = select", "lifetime.start", "volatile",
                     "^side:"},
                    300);
  expectIngredients("copy-chain",
                    {"@fill_buffer", "@use_buffer", "@borrow.ptr readonly",
                     "byval", "writable", "load \\[", "lifetime.end"},
                    200);
  expectIngredients("select-tree",
                    {"amdgcn", "select .*addrspace.1. %fork", "shl ", "mul ",
                     "zext ", "sext "},
                    200);
  expectIngredients("global-chain",
                    {"mips", "internal global ptr @g", "store ptr @ptr",
                     "load volatile", "^@g\\.2[0-9]", "@clobber"},
                    200);
  expectIngredients("alias-query",
                    {"mul nsw .*, 7$", "shl .*, [1-6][0-9]$", "%lag = phi",
                     "%mirror", "!tbaa", "scope.decl", "internal global",
                     "addrspace", "call "},
                    200);
}

TEST(Generator, ShapesOfOtherAnalysesHaveTheirIngredients) {
  expectIngredients("loop-nest",
                    {"^top.loop:", "^second.loop:", "mul .*%stride", "%inside",
                     "getelementptr .*\\[[0-9]+ x \\[", "mul .*%idx[0-9]*, %n",
                     "mul .*, -?[0-9]{18}", "i686", "scope.decl"},
                    300);
  expectIngredients("counted-loop",
                    {"icmp sgt", "icmp ule", "icmp ne", "%iv.next = [al]shr",
                     "%iv.next = add nuw", "%iv, %step",
                     "^inner.loop:", "%last"},
                    300);
  expectIngredients("target-loop",
                    {"avx512", "\\+sve", "\\+v", "predicate.enable\", i1 true",
                     "scalable.enable\", i1 true", "%slot"},
                    200);
  expectIngredients("known-objects",
                    {"llvm.objectsize", "dereferenceable_or_null", "@malloc",
                     "external global", "%back = load", "\"align\"",
                     "llvm.masked"},
                    200);
  expectIngredients("tail-calls", {"musttail", " tail call"}, 50);
}

TEST(Generator, EveryLoadIsUsed) {
  for (const Shape &S : allShapes()) {
    // There, a pointer that is only loaded still has a points-to set.
    if (S.HasCallees)
      continue;
    LLVMContext Context;
    unsigned Loads = 0;
    for (unsigned Seed = 0; Seed < 100; ++Seed) {
      Random Rng(Seed);
      const std::unique_ptr<Module> M = generate(S, Rng, Context);
      for (const Instruction &I : instructions(*M->getFunction("f")))
        if (isa<LoadInst>(I)) {
          ++Loads;
          EXPECT_FALSE(I.use_empty()) << S.Name.str() << " " << Seed;
        }
    }
    EXPECT_GE(Loads, 25U) << S.Name.str();
  }
}
