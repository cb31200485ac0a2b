// What a subject's answer says about a program, in a form that can be held
// against another's. It is read from markers and rewritten functions alone, so
// it is the same for the linked LLVM and for any `opt`.

#ifndef PTRFUZZ_ENGINE_FILES_FACTS_H
#define PTRFUZZ_ENGINE_FILES_FACTS_H

#include "subject/Subject.h"
#include "llvm/Analysis/AliasAnalysis.h"

#include <map>

namespace ptrfuzz {

struct Question {
  enum class Kind : uint8_t {
    Alias,
    Mod,
    Ref,
    Clobber,
    Safety,
    Predicates,
    Check,
    Load,
    Stores,
    Dependence,
    Value,
  };

  Kind What;
  /// Indices into the program's aliasSites(). A loop goes by its first access.
  unsigned First = 0;
  unsigned Second = 0;
  /// For Value: such as "range of %x".
  std::string About;

  auto operator<=>(const Question &) const = default;
};

struct Fact {
  std::string Text;
  /// Orders the answers to one question. Saying nothing is 0.
  uint64_t Rank = 0;
  llvm::AliasResult Alias = llvm::AliasResult::MayAlias;
};

using Facts = std::map<Question, Fact>;

/// Loads are known by their names after a pass. So if one has none, this gives
/// each %N the name %tN.
void nameLoads(llvm::Function &Program);

/// Nothing if there is no answer that can be read.
std::optional<Facts> readFacts(const llvm::Function &Program, const Answer &A);

struct Change {
  llvm::StringRef Kind;
  /// "weaker", "stronger", "added", "removed" or "changed".
  llvm::StringRef How;
  /// The accesses or the loop.
  std::string About;
  std::string Before;
  std::string After;
};

/// Leaves out answers that contradict each other. If only one side was read
/// from what `opt` prints, it also leaves out the accesses that `opt` may not
/// ask about.
std::vector<Change> changesBetween(const llvm::Function &Program,
                                   const Facts &Before, const Facts &After,
                                   bool OnePrinted);

/// Whether both cannot hold of two accesses that run.
bool contradict(const Fact &A, const Fact &B);

std::string describe(const llvm::Function &Program, const Question &Q);

/// The answer of a subject that said \p TheAnswer of two accesses, and nothing
/// else.
Answer aliasClaimAlone(const llvm::Function &Program, const Question &Q,
                       llvm::AliasResult TheAnswer);

} // namespace ptrfuzz

#endif
