// Tells known bugs from new ones while the fuzzer runs.
//
// That takes a reduction, which costs as much as dozens of programs, and most
// findings are of a few loud bugs. So a finding is first told by its suspects:
// the bugs that its subject and cause have turned out to be, and of which its
// program has all the needs. The first few with the same suspects are reduced,
// as is the first of each kind, and later ones as far as a ration allows.

#ifndef PTRFUZZ_FUZZ_RECOGNIZER_H
#define PTRFUZZ_FUZZ_RECOGNIZER_H

#include "gen/Generator.h"
#include "store/KnownBugs.h"

#include <set>

namespace ptrfuzz {

class Recognizer {
public:
  explicit Recognizer(KnownBugs List) : List(std::move(List)) {}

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

  /// Whether the ration allows a look at this finding. It is spent.
  bool affords(const Record &R, const std::string &Program);
  /// Counts the work that earns a subject's ration: one program.
  void earn(llvm::StringRef Subject) { ++Earned[Subject]; }

  /// A finding that cannot be reduced is a new bug, named by its cause.
  Outcome look(const Record &R, const std::string &Program);
  /// Notes what a finding of \p Kind has been reduced to.
  void learn(const Signature &Kind, const Examination &Result);

  /// The ingredients that the bugs so far need. One that LLVM gets wrong in one
  /// place, it tends to get wrong in others.
  const Favourites &favourites() const { return Liked; }

  /// If set, it is given what is learnt here, for others to hear().
  std::function<void(llvm::json::Object)> Share;
  /// Returns whether \p Note is such news. It may be heard more than once.
  bool hear(const llvm::json::Object &Note);

private:
  void announce(llvm::json::Object Note);

  KnownBugs List;
  llvm::StringMap<uint64_t> Earned;
  /// By kind, and by subject and cause with the suspects for traits.
  std::map<Signature, int64_t> Looks;
  /// By subject and cause: the needs of each bug.
  std::map<Signature, std::set<std::vector<std::string>>> Bugs;
  Favourites Liked;
};

} // namespace ptrfuzz

#endif
