#include "subject/Catalog.h"
#include "ir/ProgramFile.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace ptrfuzz;
using testing::ElementsAre;

/// What \p S makes of the first programs of \p ShapeName.
static std::vector<std::string> outputs(Subject &S, StringRef ShapeName) {
  std::vector<std::string> Texts;
  Random Rng(1);
  for (int I = 0; I < 20; ++I) {
    LLVMContext Context;
    const std::unique_ptr<Module> M =
        generate(*findShape(ShapeName), Rng, Context);
    Texts.push_back(printProgram(*S.run(*M->getFunction("f")).Owner));
  }
  return Texts;
}

TEST(Catalog, FindsShapesBySubject) {
  const Shape *Sums = findShape("alias-query");
  const Shape *Copies = findShape("copy-chain");
  const Shape *Twins = findShape("twin-paths");
  EXPECT_THAT(shapesFor("basic-aa"), ElementsAre(Sums));
  EXPECT_THAT(shapesFor("function(memcpyopt,gvn-sink)"),
              ElementsAre(Twins, Copies, findShape("aggregates")));
  EXPECT_EQ(shapesFor("my-gvn").size(), allShapes().size());
}

TEST(Catalog, EachSubjectActsOnAThirdOfItsPrograms) {
  constexpr unsigned Count = 150;
  const auto Subjects = cantFail(createFuzzingSubjects({.All = true}));
  ASSERT_EQ(std::ssize(Subjects),
            count_if(knownSubjects(), std::mem_fn(&KnownSubject::Weight)));
  for (const std::unique_ptr<Subject> &S : Subjects) {
    // LLVM 22's Attributor crashes on some of its programs.
    if (S->name() == "attributor")
      continue;
    const std::vector<const Shape *> Shapes = shapesFor(S->name());
    ASSERT_FALSE(is_contained(Shapes, nullptr)) << S->name();
    Random Rng(1);
    unsigned Acted = 0;
    for (unsigned I = 0; I < Count; ++I) {
      LLVMContext Context;
      const std::unique_ptr<Module> M =
          generate(*Shapes[I % Shapes.size()], Rng, Context);
      Acted += any_of(entriesFor(*M, S->options()), [&](const Function *F) {
        return is_contained({Answer::Kind::Claims, Answer::Kind::Rewritten},
                            S->run(*F).What);
      });
    }
    EXPECT_GE(Acted, Count / 3) << S->name();
  }
}

TEST(Catalog, FlagsAreRecordedAndDoNotLeak) {
  const auto Subjects = cantFail(createFuzzingSubjects(
      {.Pipelines = {"loop-vectorize", "loop-vectorize-forced"}}));
  const auto Before = outputs(*Subjects[0], "forked-loop");
  EXPECT_NE(outputs(*Subjects[1], "forked-loop"), Before);
  EXPECT_EQ(outputs(*Subjects[0], "forked-loop"), Before);
  EXPECT_THAT(Subjects[1]->options().arguments(),
              ElementsAre("--passes", "loop-vectorize",
                          "--llvm-flag=-force-vector-width=4",
                          "--llvm-flag=-force-vector-interleave=1"));
}
