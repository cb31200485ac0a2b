// Each step has an LLVMContext of its own, since a context never frees its
// constants and types.

#include "fuzz/Mutator.h"
#include "ir/ProgramFile.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

Flag shapeFlag(std::vector<const Shape *> &Shapes) {
  std::string Names = join(
      map_to_vector(allShapes(), [](const Shape &S) { return S.Name; }), ", ");
  auto Set = [&Shapes, Names](StringRef Name) -> Error {
    const Shape *S = findShape(Name);
    if (!S)
      return createStringError("one of " + Names);
    Shapes.push_back(S);
    return Error::success();
  };
  return {"shape", "NAME", "generate only these shapes of `ptrfuzz list`", Set,
          nullptr};
}

Flag allFlag(bool &All) {
  return Flag::toggle("all", All, "test every subject of `ptrfuzz list`");
}

const Shape *originOf(StringRef Text) {
  return findShape(Text.split("source_filename = \"").second.split('"').first);
}

static std::unique_ptr<Module> parseOrNull(const std::string &Text,
                                           LLVMContext &Context) {
  return expectedToOptional(parseProgram(Text, "", Context)).value_or(nullptr);
}

/// Prints \p M, shrinking it for as long as it is too long.
static std::string fit(std::unique_ptr<Module> M, size_t MaxSize, Random &Rng) {
  for (unsigned Step = 0; M && Step < 16; ++Step) {
    std::string Text = printProgram(*M);
    if (Text.size() <= MaxSize)
      return Text;
    M = mutate(*M, Rng, /*Shrink=*/true);
  }
  return "";
}

std::string Mutator::fresh(size_t MaxSize, Random &Rng) const {
  LLVMContext Context;
  if (OtherSource && Rng.percent(OtherPercent))
    return fit(parseOrNull(OtherSource(Rng), Context), MaxSize, Rng);
  const Shape &S = *Rng.pick(Shapes);
  return fit(generate(S, Rng, Context), MaxSize, Rng);
}

std::string Mutator::change(const std::string &Text, size_t MaxSize,
                            Random &Rng) {
  LLVMContext Context;
  std::unique_ptr<Module> M = parseOrNull(Text, Context);
  if (!M)
    return "";
  M = mutate(*M, Rng, Text.size() >= std::min(MaxSize, LongProgram));
  return fit(std::move(M), MaxSize, Rng);
}

std::string Mutator::next(const std::string &Text, size_t MaxSize,
                          Random &Rng) const {
  // This is how libFuzzer asks for a smaller form of the same input.
  const bool Minimizing = Text.size() > MaxSize;
  const Shape *Origin = originOf(Text);
  if (!Minimizing && Rng.percent(Origin ? FreshAfterOwn : FreshAfterForeign))
    return fresh(MaxSize, Rng);
  std::string Changed = change(Text, MaxSize, Rng);
  return Changed.empty() ? fresh(MaxSize, Rng) : Changed;
}

} // namespace ptrfuzz
