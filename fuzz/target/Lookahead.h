// Lets libFuzzer, which tries one input at a time, feed subjects that want
// many.
//
// A mutation is not handed to libFuzzer when it is made. It waits until there
// is a batch of them, the subjects run on all, and then they are handed out one
// by one. So feedback still guides the fuzzer, one batch late.

#ifndef PTRFUZZ_FUZZ_TARGET_LOOKAHEAD_H
#define PTRFUZZ_FUZZ_TARGET_LOOKAHEAD_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <deque>
#include <string>
#include <vector>

namespace ptrfuzz {

class Lookahead {
public:
  explicit Lookahead(size_t MaxSize) : MaxSize(MaxSize) {}

  /// Takes one result of \p Mutate, or enough to fill a batch, and returns an
  /// earlier one. \p Prepare sees each batch before any of it is returned, and
  /// may shorten it.
  std::string
  exchange(llvm::function_ref<std::string()> Mutate,
           llvm::function_ref<void(std::vector<std::string> &)> Prepare) {
    if (MaxSize == 1)
      return Mutate();
    Coming.push_back(Mutate());
    if (Ready.empty()) {
      while (Coming.size() < Size)
        Coming.push_back(Mutate());
      Prepare(Coming);
      Ready.assign(Coming.begin(), Coming.end());
      Coming.clear();
      Size = std::min(4 * Size, MaxSize);
    }
    std::string Next = std::move(Ready.front());
    Ready.pop_front();
    return Next;
  }

private:
  size_t MaxSize;
  /// The first batches are small, while there is little to mutate.
  size_t Size = 16;
  std::vector<std::string> Coming;
  std::deque<std::string> Ready;
};

} // namespace ptrfuzz

#endif
