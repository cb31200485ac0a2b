#include "subject/aa/Aa.h"
#include "ir/Names.h"
#include "subject/opt/PrintedLines.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptrfuzz {

std::vector<OptRequest> aliasConsumers(StringRef, const Triple &) {
  return {{"gvn"},      {"early-cse<memssa>"}, {"dse"},
          {"newgvn"},   {"loop-mssa(licm)"},   {"memcpyopt"},
          {"gvn-hoist"}};
}

/// Whether \p Text, such as "i32* %p", is where \p I loads or stores.
static bool isPlaceOf(StringRef Text, const Instruction &I) {
  const Value *Pointer = getLoadStorePointerOperand(&I);
  if (!Pointer)
    return false;
  std::string Type;
  raw_string_ostream OS(Type);
  getLoadStoreType(&I)->print(OS, /*IsForDebug=*/false, /*NoDetails=*/true);
  return Text.starts_with(normalize(Type).front()) &&
         Text.ends_with("* " + normalize(nameOf(*Pointer)).front());
}

/// The answer of `aa-eval` about two instructions. That about two accesses
/// comes first, since that about their pointers ignores metadata.
static Lines falseAnswer(const Lines &Printed, StringRef, const Finding &Found,
                         const Function &F) {
  const std::vector<const Instruction *> Sites = sitesOf(Found.Faults, F);
  if (Sites.size() != 2)
    return {};
  const Instruction &A = *Sites[0];
  const Instruction &B = *Sites[1];
  auto Find = [&](StringRef Between, auto IsLeft, auto IsRight) -> Lines {
    for (StringRef Line : Printed) {
      auto [Answer, Operands] = Line.split(": ");
      Operands.consume_front("Ptr: ");
      if (Answer == "MayAlias" || Answer == "Both ModRef")
        continue;
      for (size_t At = Operands.find(Between); At != StringRef::npos;
           At = Operands.find(Between, At + 1)) {
        StringRef Left = Operands.take_front(At);
        StringRef Right = Operands.drop_front(At + Between.size());
        if ((IsLeft(Left, A) && IsRight(Right, B)) ||
            (IsLeft(Left, B) && IsRight(Right, A)))
          return {Line.str()};
      }
    }
    return {};
  };
  for (const Lines &Match :
       {Find(" <-> ", spells, spells), Find(" <-> ", isPlaceOf, spells),
        Find(", ", isPlaceOf, isPlaceOf)})
    if (!Match.empty())
      return Match;
  return {};
}

const Analysis AliasSubject = {.Name = "aa",
                               .Title = "AliasAnalysis",
                               .IsAliasPipeline = true,
                               .WriteClaims = writeAliasClaims,
                               .Print = askAlias,
                               .Read = readAlias,
                               .Pass = "early-cse",
                               .Turn = 2,
                               .Users = "",
                               .Consumers = aliasConsumers,
                               .FalseAnswer = falseAnswer};

} // namespace ptrfuzz
