#include "gen/Generator.h"
#include "gen/Repair.h"
#include "gen/shapes/Shapes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr Shape Shapes[] = {
    {"forked-loop", "A loop whose addresses are chosen by selects and phis",
     gen::buildForkedLoop,
     "laa loop-vectorize loop-versioning loop-versioning-licm loop-distribute "
     "loop-load-elim"},
    {"pointer-phi", "Diamonds that merge nearly equal addresses, then load",
     gen::buildPointerPhi, "gvn newgvn instcombine"},
};

ArrayRef<Shape> allShapes() { return Shapes; }

const Shape *findShape(StringRef Name) {
  const Shape *Found =
      find_if(Shapes, [&](const Shape &S) { return S.Name == Name; });
  return Found == std::end(Shapes) ? nullptr : Found;
}

std::vector<const Shape *> shapesFor(StringRef Subject) {
  SmallVector<StringRef> Words;
  SplitString(Subject, Words, ",()<>; ");
  std::vector<const Shape *> Found;
  for (const Shape &S : Shapes)
    if (any_of(split(S.Subjects, ' '),
               [&](StringRef Name) { return is_contained(Words, Name); }))
      Found.push_back(&S);
  if (Found.empty())
    append_range(Found, make_pointer_range(Shapes));
  return Found;
}

std::unique_ptr<Module> generate(const Shape &S, Random &Rng,
                                 LLVMContext &Context) {
  // Most candidates are good, so this many bad ones in a row are no accident.
  constexpr unsigned Attempts = 1000;
  for (unsigned I = 0; I < Attempts; ++I) {
    auto M = std::make_unique<Module>("", Context);
    S.Build(*M, Rng);
    assert(!verifyModule(*M, &errs()) && "a shape built invalid IR");
    Function &F = *M->getFunction("f");
    if (F.getInstructionCount() <= MaxProgramSize &&
        gen::repair(F) != gen::Health::Hopeless)
      return M;
  }
  reportFatalInternalError("shape " + S.Name + " makes no program without UB");
}

} // namespace ptrfuzz
