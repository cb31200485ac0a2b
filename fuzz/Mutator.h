// The generator as libFuzzer uses it: from IR text to IR text.

#ifndef PTRFUZZ_FUZZ_MUTATOR_H
#define PTRFUZZ_FUZZ_MUTATOR_H

#include "gen/Generator.h"
#include "support/CommandLine.h"

namespace ptrfuzz {

/// --shape, which may be repeated.
Flag shapeFlag(std::vector<const Shape *> &Shapes);

/// --all.
Flag allFlag(bool &All);

/// originOf() for a printed program, without parsing it.
const Shape *originOf(llvm::StringRef Text);

/// Each result has at most \p MaxSize bytes, and is empty if none was found.
class Mutator {
public:
  /// How often a fresh program follows one from elsewhere, and a generated one.
  /// A change of a generated program that passed shows a bug about a quarter as
  /// often as a fresh one does, but it reaches what no shape builds.
  static constexpr unsigned FreshAfterForeign = 30;
  static constexpr unsigned FreshAfterOwn = 85;
  /// A longer program only shrinks, since the oracle's time grows with it.
  static constexpr size_t LongProgram = 6000;

  explicit Mutator(std::vector<const Shape *> Shapes)
      : Shapes(std::move(Shapes)) {}

  /// What the fuzzer tries after \p Text: a change of it, or a fresh program.
  std::string next(const std::string &Text, size_t MaxSize, Random &Rng) const;

  std::string fresh(size_t MaxSize, Random &Rng) const;
  static std::string change(const std::string &Text, size_t MaxSize,
                            Random &Rng);

  /// If set, it makes the text of this share of the fresh programs.
  std::function<std::string(Random &)> OtherSource;
  unsigned OtherPercent = 100;

  llvm::ArrayRef<const Shape *> shapes() const { return Shapes; }

private:
  std::vector<const Shape *> Shapes;
};

} // namespace ptrfuzz

#endif
