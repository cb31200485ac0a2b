// Searches at the edge of what one subject does.
//
// It keeps programs on which the subject has acted, with the places where it
// did, and puts one hazard there. From programs on which it has not, it takes
// obstacles away. The subject is cheap and the oracle is dear, so a variant is
// judged only if the subject still acts on it, or differs from its reference.

#ifndef PTRFUZZ_FUZZ_CAMPAIGN_EDGESEARCH_H
#define PTRFUZZ_FUZZ_CAMPAIGN_EDGESEARCH_H

#include "fuzz/Harness.h"

namespace ptrfuzz {

class EdgeSearch {
public:
  explicit EdgeSearch(Subject &Under) : Under(Under) {}

  /// Learns from an answer, and says whether the oracle should see it.
  bool screen(const TestCase &Case, const Evaluation &E, Random &Rng);

  /// Takes the verdict on the answer that screen() has last let through.
  void hear(Verdict Result);

  /// Adds up to \p Count variants of one program to \p Round.
  void addVariants(std::vector<TestCase> &Round, size_t Count, Harness &Tester,
                   llvm::LLVMContext &Context, Random &Rng) const;

private:
  struct Parent {
    std::string Text;
    /// The positions of the instructions on which the subject acted.
    std::vector<unsigned> Sites;
    unsigned Size;
  };

  /// A parent for each feature, so that what the subject seldom does is varied
  /// as often as what it always does.
  struct Pool {
    llvm::MapVector<uint64_t, Parent> Slots;

    /// The slot that a program with \p Features should take, if any.
    std::optional<uint64_t> slotFor(llvm::ArrayRef<uint64_t> Features,
                                    unsigned Size, Random &Rng) const;
  };

  const Pool *pickPool(Random &Rng) const;

  /// A parent that waits for its verdict.
  struct Candidate {
    Pool *Home;
    uint64_t Slot;
    Parent Itself;
  };

  Subject &Under;
  std::optional<Candidate> Waiting;
  /// By what is known of their programs: the subject did nothing, it acted, it
  /// acted and they descend from the user's, or it differed from its reference.
  Pool Idle, Acting, Foreign, Differing;
};

} // namespace ptrfuzz

#endif
