// The content of a finding.json: what went wrong with one program, and how to
// see it again.

#ifndef PTRFUZZ_STORE_RECORD_H
#define PTRFUZZ_STORE_RECORD_H

#include "engine/Engine.h"
#include "store/Stats.h"
#include "llvm/Config/llvm-config.h"

namespace ptrfuzz {

struct Record {
  FindingKind Kind;
  /// `unsound` or `crash`. Any verdict for a bug in ptrfuzz itself.
  std::string Result;
  std::string Function;
  /// For `ptrfuzz check`: the subject, and the oracle's options that are not
  /// its defaults.
  std::vector<std::string> SubjectArguments;
  std::vector<std::string> OracleArguments;
  std::string Detail;
  /// For `unsound`.
  std::optional<Finding> Violation;
  std::string LLVMVersion = LLVM_VERSION_STRING;
  /// The `--baseline` of the run that made it.
  std::string Baseline;

  /// Fills in the verdict's keys.
  void setFailure(const Failure &F);

  /// The subject and the oracle's options. Fails if the arguments are bad.
  llvm::Expected<Settings> settings() const;

  /// The arguments of ptrfuzz that judge the program at \p Path again.
  std::vector<std::string> checkArguments(const std::string &Path) const;
};

/// A record that `check` can repeat, with the verdict's own keys left to fill.
Record recordFor(const Subject &S, const Settings &Chosen,
                 std::string Function);

llvm::json::Object toJSON(const Record &R);
bool fromJSON(const llvm::json::Value &V, Record &R, llvm::json::Path P);

} // namespace ptrfuzz

#endif
