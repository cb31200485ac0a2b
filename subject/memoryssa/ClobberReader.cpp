// Reads `print<memoryssa>`, which prints the function with a comment ahead of
// each access. It optimizes uses first, so a MemoryUse names its clobber.

#include "ir/Names.h"
#include "subject/aa/AliasMarkers.h"
#include "subject/memoryssa/MemorySsa.h"
#include "subject/opt/Sections.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz {

/// The default of -memssa-check-limit. A use with more definitions than that to
/// look at is printed as it was built, and only the walker knows better.
static constexpr size_t CheckLimit = 100;

static bool canBe(StringRef Line, const Instruction &I) {
  Line = Line.ltrim();
  return (!I.hasName() || Line.consume_front(nameOf(I) + " = ")) &&
         Line.contains(I.getOpcodeName());
}

static Error readFunction(Answer &A, ArrayRef<StringRef> Lines) {
  Function &F = *A.Result;
  StringMap<Value *> Definitions = {{"liveOnEntry", &F.getEntryBlock()}};
  DenseMap<const Instruction *, StringRef> Uses;
  inst_iterator Next = inst_begin(F);
  for (const StringRef Line :
       Lines.drop_until([](StringRef L) { return L.starts_with("define "); })
           .take_until([](StringRef L) { return L == "}"; })) {
    const bool IsComment = Line.starts_with("; ");
    // A switch ends with a bracket on a line of its own.
    if (!IsComment && (!isIndentedOnce(Line) || Line.starts_with("  ]")))
      continue;
    if (Next == inst_end(F))
      return cannotRead(Line);
    auto [Number, Access] = Line.drop_front(2).split(" = ");
    if (!IsComment && canBe(Line, *Next))
      ++Next;
    else if (Line.starts_with("; MemoryUse("))
      Uses[&*Next] = Line;
    else if (IsComment && Access.starts_with("MemoryDef("))
      Definitions[Number] = &*Next;
    else if (IsComment && Access.starts_with("MemoryPhi("))
      Definitions[Number] = Next->getParent();
    else
      return cannotRead(Line);
  }
  if (Next != inst_end(F))
    return createStringError("opt did not print " + quote(*Next));

  AliasMarkers Out(A);
  for (Instruction *Site : aliasSites(F)) {
    const StringRef Line = Uses.lookup(Site);
    if (Line.empty())
      continue;
    Value *Since = Definitions.lookup(Line.split('(').second.split(')').first);
    if (!Since)
      return cannotRead(Line);
    if (Definitions.size() > CheckLimit && Since != &F.getEntryBlock())
      A.LeftOut.emplace("the walker's clobbers in so long a function");
    Out.clobber(*Site, *Since);
  }
  Out.write();
  return Error::success();
}

OptRequest askClobbers(unsigned) { return {"print<memoryssa>", {}}; }

void readClobbers(MutableArrayRef<Answer> Answers, StringRef Text, unsigned) {
  auto NameIn = [](StringRef Line) {
    return Line.consume_front("MemorySSA for function: ") ? Line : "";
  };
  readSections(Answers, Text, NameIn, readFunction);
}

} // namespace ptrfuzz
