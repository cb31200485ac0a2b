#include "store/Resemblance.h"
#include "ir/ProgramFile.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>
#include <set>

using namespace llvm;

namespace ptrfuzz {

namespace {
struct Example {
  /// Of a folder in reports/.
  StringLiteral Id;
  StringLiteral Program;
};
} // namespace

static constexpr Example Examples[] = {
#include "examples.inc"
};

/// The lines of a program that are not blank or a comment.
static SmallVector<StringRef> linesOf(StringRef Program) {
  SmallVector<StringRef> Lines;
  for (const StringRef Line : split(Program, '\n'))
    if (const StringRef Code = Line.split(';').first.trim(); !Code.empty())
      Lines.push_back(Code);
  return Lines;
}

/// Its opcodes, types, flags and attributes, and the names of its intrinsics
/// and kinds of metadata.
static std::set<StringRef> wordsOf(StringRef Program) {
  std::set<StringRef> Words;
  for (const StringRef Line : linesOf(Program)) {
    SmallVector<StringRef> Tokens;
    SplitString(Line, Tokens, " ,=()[]{}<>!");
    for (const StringRef Token : Tokens)
      if ((isAlpha(Token[0]) && !Token.ends_with(":")) ||
          Token.starts_with("@llvm."))
        Words.insert(Token);
  }
  return Words;
}

/// Jaccard's: the share of all the items that only one side has.
static double distanceOf(const std::set<StringRef> &A,
                         const std::set<StringRef> &B) {
  const size_t Both =
      count_if(A, [&](StringRef Item) { return B.contains(Item); });
  const size_t Either = A.size() + B.size() - Both;
  return Either ? 1 - (static_cast<double>(Both) / Either) : 0;
}

double distanceOf(const Reduced &Bug, const KnownBug &Entry) {
  const std::string Head =
      BugSignature{Bug.Signature.Subject, Bug.Signature.Symptom}.text();
  double OfNeeds = 2;
  for (StringRef Signature : Entry.Signatures) {
    if (!Signature.consume_front(Head) ||
        !(Signature.empty() || Signature.consume_front(": ")))
      continue;
    SmallVector<StringRef> Needs;
    Signature.split(Needs, ", ", -1, /*KeepEmpty=*/false);
    OfNeeds = std::min(OfNeeds, distanceOf({Bug.Signature.Needs.begin(),
                                            Bug.Signature.Needs.end()},
                                           {Needs.begin(), Needs.end()}));
  }
  if (OfNeeds > 1)
    return 1;

  double OfWords = 1;
  for (const std::string &Signature : Entry.Signatures) {
    const std::string Hash = BugSignature::hashOf(Signature);
    for (const auto &[Id, Program] : Examples) {
      if (!Id.ends_with(Hash))
        continue;
      if (Signature == Bug.Signature.text() &&
          linesOf(Program) == linesOf(Bug.Program))
        return 0;
      OfWords =
          std::min(OfWords, distanceOf(wordsOf(Program), wordsOf(Bug.Program)));
    }
  }
  return std::max(LeastDistance, std::round(50 * (OfNeeds + OfWords)) / 100);
}

} // namespace ptrfuzz
