// The one source of random choices. A seed gives the same sequence on every
// machine, which the standard library's distributions do not promise.

#ifndef PTRFUZZ_SUPPORT_RANDOM_H
#define PTRFUZZ_SUPPORT_RANDOM_H

#include <cassert>
#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace ptrfuzz {

/// A stable hash of two words.
inline uint64_t mix(uint64_t A, uint64_t B) {
  uint64_t X = A * 0x9e3779b97f4a7c15 + B + 0x632be59bd9b4e019;
  X = (X ^ (X >> 30)) * 0xbf58476d1ce4e5b9;
  X = (X ^ (X >> 27)) * 0x94d049bb133111eb;
  return X ^ (X >> 31);
}

/// Never draw twice among the arguments of one call, or the operands of one
/// operator: compilers differ in the order in which they evaluate those.
class Random {
public:
  explicit Random(uint64_t Seed) : Key(mix(Seed, 0)) {}

  uint64_t next() { return mix(++Count, Key); }

  /// A number in [0, Limit).
  uint64_t below(uint64_t Limit) {
    assert(Limit > 0 && "nothing to choose from");
    return next() % Limit;
  }

  /// A number in [Low, High].
  int64_t between(int64_t Low, int64_t High) {
    return Low + static_cast<int64_t>(below(High - Low + 1));
  }

  bool oneIn(uint64_t N) { return below(N) == 0; }
  bool percent(unsigned P) { return below(100) < P; }

  template <typename Range> decltype(auto) pick(Range &&Items) {
    return *std::next(std::begin(Items), below(std::size(Items)));
  }
  template <typename T> T pick(std::initializer_list<T> Items) {
    return Items.begin()[below(Items.size())];
  }

private:
  uint64_t Key;
  uint64_t Count = 0;
};

} // namespace ptrfuzz

#endif
