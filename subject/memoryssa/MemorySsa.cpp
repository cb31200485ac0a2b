#include "subject/memoryssa/MemorySsa.h"
#include "ir/Names.h"
#include "subject/aa/Aa.h"
#include "subject/opt/PrintedLines.h"

using namespace llvm;

namespace ptrfuzz {

static Lines falseAnswer(const Lines &Printed, StringRef, const Finding &Found,
                         const Function &F) {
  const std::vector<const Instruction *> Sites = sitesOf(Found.Faults, F);
  for (auto [Comment, Line] : zip(Printed, drop_begin(Printed)))
    if (Sites.size() == 2 && Comment.starts_with("; MemoryUse(") &&
        spells(Line, *Sites[1]))
      return {Comment, Line};
  return {};
}

const Analysis ClobberSubject = {
    .Name = "memoryssa",
    .Title = "MemorySSA",
    .WriteClaims = writeClobberClaims,
    .Print = askClobbers,
    .Read = readClobbers,
    .Pass = "early-cse",
    .Turn = 2,
    .Users = "newgvn gvn-hoist early-cse<memssa> dse memcpyopt licm",
    .Consumers = aliasConsumers,
    .FalseAnswer = falseAnswer};

} // namespace ptrfuzz
