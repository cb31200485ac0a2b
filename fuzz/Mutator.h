// The generator as the fuzzer uses it: from IR text to IR text.

#ifndef PTRFUZZ_FUZZ_MUTATOR_H
#define PTRFUZZ_FUZZ_MUTATOR_H

#include "fuzz/Schedule.h"
#include "native/CommandLine.h"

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
  /// libFuzzer mutates each result again, up to five times, so most programs
  /// are a few steps from a fresh one or from the corpus.
  static constexpr unsigned FreshPercent = 30;
  /// A longer program only shrinks, since the oracle's time grows with it.
  static constexpr size_t LongProgram = 6000;

  /// Whether to go on from this corpus entry. A program from elsewhere always
  /// is worth it. But one that is a few steps from a fresh one shows a bug more
  /// often than a generated program's later descendants do.
  static bool isWorthChanging(llvm::StringRef Text, size_t MaxSize,
                              Random &Rng);

  explicit Mutator(std::vector<const Shape *> Shapes)
      : Shapes(std::move(Shapes)) {}

  /// What the fuzzer tries after \p Text: a change of it, or a fresh program.
  std::string next(const std::string &Text, size_t MaxSize, Random &Rng) const;

  std::string fresh(size_t MaxSize, Random &Rng) const;
  static std::string change(const std::string &Text, size_t MaxSize,
                            Random &Rng);
  static std::string cross(const std::string &Text, const std::string &Donor,
                           size_t MaxSize, Random &Rng);

  /// If set, it makes the text of this share of the fresh programs.
  std::function<std::string(Random &)> OtherSource;
  unsigned OtherPercent = 100;

  /// If set, it chooses the shapes. In place of a program whose shape is not
  /// due, one from EntryOf is changed now and then, or else a fresh one is
  /// made.
  Schedule *Plan = nullptr;
  std::function<std::string(const Shape *, Random &)> EntryOf;

  llvm::ArrayRef<const Shape *> shapes() const { return Shapes; }

private:
  std::vector<const Shape *> Shapes;
};

} // namespace ptrfuzz

#endif
