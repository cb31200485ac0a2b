// Tells known bugs from new ones while the fuzzer runs.
//
// That takes a reduction, which costs as much as dozens of programs, and most
// findings are of a few loud bugs. So a finding is first told by its suspects:
// the bugs that its subject and cause have turned out to be, and of which its
// program has all the needs. The first few with the same suspects are reduced,
// as is the first of each kind, and later ones as far as a budget allows.

#ifndef PTRFUZZ_FUZZ_DEDUPLICATOR_H
#define PTRFUZZ_FUZZ_DEDUPLICATOR_H

#include "gen/Generator.h"
#include "store/KnownBugs.h"
#include "support/Message.h"

#include <set>

namespace ptrfuzz {

/// Whether the subject hung or ran out of memory.
bool passedLimit(const Record &R);

class Deduplicator {
public:
  explicit Deduplicator(KnownBugs List) : List(std::move(List)) {}

  struct Outcome {
    /// Unless it was passed over.
    std::optional<Examination> Reduced;
    /// The signatures of its bugs that are not known, and of those that are.
    std::vector<std::string> New;
    std::vector<std::string> Known;
  };

  /// Whether a list in force might have this finding. If not, it is new
  /// whatever it reduces to.
  bool mayKnow(const Record &R) const;

  const KnownBugs &lists() const { return List; }

  /// Whether the budget allows a look at this finding. It is spent.
  bool affords(const Record &R, const std::string &Program);
  /// Counts the work that earns a subject's budget: one program.
  void earn(llvm::StringRef Subject) { ++Earned[Subject]; }

  /// A finding that cannot be reduced is a new bug, named by its cause.
  Outcome look(const Record &R, const std::string &Program);
  /// Notes what a finding of \p Kind has been reduced to.
  void learn(const FindingKind &Kind, const Examination &Result);

  /// The ingredients that the bugs so far need. One that LLVM gets wrong in one
  /// place, it tends to get wrong in others.
  const Favourites &favourites() const { return Liked; }

  /// How often findings of a kind, or with some suspects, have been reduced.
  struct Looked {
    FindingKind Kind;
    int64_t Count = 0;

    auto fields() { return std::tie(Kind, Count); }
  };

  /// A bug that a subject and cause have turned out to be.
  struct Learnt {
    FindingKind Case;
    std::vector<std::string> Needs;

    auto fields() { return std::tie(Case, Needs); }
  };

  using News = std::variant<Looked, Learnt>;

  /// If set, it is given what is learnt here, for others to hear().
  std::function<void(const News &)> Share;

  /// It may be heard more than once.
  void hear(const News &Note);

private:
  void announce(const News &Note);

  KnownBugs List;
  llvm::StringMap<uint64_t> Earned;
  /// By kind, and by subject and cause with the suspects for traits.
  std::map<FindingKind, int64_t> Looks;
  /// By subject and cause: the needs of each bug.
  std::map<FindingKind, std::set<std::vector<std::string>>> Bugs;
  Favourites Liked;
};

} // namespace ptrfuzz

#endif
