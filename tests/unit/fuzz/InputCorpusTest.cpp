#include "fuzz/corpus/InputCorpus.h"
#include "support/Run.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace ptrfuzz;

namespace {

TEST(InputCorpusTest, WorkersShareFeaturesAndRunEachEntryOnce) {
  const auto Scratch = cantFail(ScratchFolder::create());
  WorkFolder Work(Scratch->path());
  cantFail(Work.create());
  const std::string Stored = "define void @stored() { ret void }";
  cantFail(Work.addEntry(Stored));
  const int Table = cantFail(InputCorpus::createTable());
  InputCorpus One = cantFail(InputCorpus::open(Work, Table));
  InputCorpus Other = cantFail(InputCorpus::open(Work, Table));

  One.features()[7] = 1;
  EXPECT_EQ(Other.features()[7], 1);

  One.refresh();
  EXPECT_EQ(One.nextUnrun().value_or(InputCorpus::Entry{}).Text, Stored);
  cantFail(One.add("define void @added() { ret void }"));
  Other.refresh();
  EXPECT_FALSE(Other.nextUnrun());
  EXPECT_EQ(Other.size(), 2U);
}

} // namespace
