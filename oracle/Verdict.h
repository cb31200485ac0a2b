// What the oracle answers. docs/oracle.md says what each verdict promises.

#ifndef PTRFUZZ_ORACLE_VERDICT_H
#define PTRFUZZ_ORACLE_VERDICT_H

#include "ir/Witness.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/JSON.h"

#include <array>
#include <string>
#include <vector>

namespace ptrfuzz {

/// From the worst to the best.
enum class Verdict : uint8_t {
  Crash,
  Unsound,
  Unknown,
  Unsupported,
  Tested,
  Bounded,
  Proved,
  NoClaim,
};

inline constexpr std::array AllVerdicts = {
    Verdict::Crash,  Verdict::Unsound, Verdict::Unknown, Verdict::Unsupported,
    Verdict::Tested, Verdict::Bounded, Verdict::Proved,  Verdict::NoClaim};

/// How a wrong answer makes itself felt.
enum class Shows : uint8_t { Value, UB, Poison, Provenance, Claim };

llvm::StringRef nameOf(Verdict V);
llvm::StringRef nameOf(Shows S);

/// A claim, and a witness that breaks it while the program has no UB.
struct Finding {
  /// Why the claim broke: lower-case words and dashes, such as "range-wraps".
  std::string Cause;
  Shows How = Shows::Claim;
  /// What the subject asserted, in a sentence.
  std::string Claim;
  /// What happened instead, a line each: the accesses, iterations and values.
  std::vector<std::string> Evidence;
  /// The witness for people, a line each.
  std::vector<std::string> Input;
  /// "file:line:column" of the access at fault, if there is debug information.
  std::string Location;
  /// What the accesses at fault look like, such as "forked guarded load". With
  /// the subject and the cause, it is a cheap signature for a fuzzer.
  std::string Traits;
  Witness Replay;
  /// What a real caller would seldom do, as odditiesOf() names it.
  std::vector<std::string> Unusual;
  /// The accesses at fault, in the order that they ran, if they are known.
  std::vector<Fault> Faults;
  /// For wrong bounds: the ranges in which the access was said to stay.
  std::vector<Span> Ranges;
};

struct Judgement {
  Verdict Result = Verdict::NoClaim;
  /// The bound, the number of runs, the reason or the construct.
  std::string Detail;
  /// For `bounded`: the iterations of each loop that are covered.
  uint64_t Bound = 0;
  /// The concrete runs that were made and had no UB.
  unsigned Runs = 0;
  /// Unless it is decided: the blocks that the subject has changed or has made
  /// claims about, and how many of them those runs went through.
  unsigned Blocks = 0;
  unsigned BlocksRun = 0;
  /// For `unsound`: one for each cause.
  std::vector<Finding> Findings;
  /// Not empty if the encoder and the interpreter disagreed, which is a bug in
  /// ptrfuzz. Callers count it and save the input.
  std::string Disagreement;
  double SolverSeconds = 0;
  /// For --verbose: what was tried, and what came of it.
  std::vector<std::string> Steps;

  static Judgement of(Verdict V, std::string Detail = "") {
    return {.Result = V, .Detail = std::move(Detail)};
  }

  /// Adds the judgement of another claim. The worse verdict stands.
  void merge(Judgement Other);
};

llvm::json::Value toJSON(const Finding &F);
bool fromJSON(const llvm::json::Value &V, Finding &F, llvm::json::Path P);

/// The keys `verdict` and, where they apply, `detail`, `bound`, `runs`,
/// `blocks`, `blocks_run`, `findings`, `disagreement` and `steps`.
llvm::json::Object toJSON(const Judgement &J);

/// Prints the claim, the witness and the evidence, each line indented.
void print(llvm::raw_ostream &OS, const Finding &F, unsigned Indent = 2);

} // namespace ptrfuzz

#endif
