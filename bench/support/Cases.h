// The known wrong answers in tests/cases/unsound. The header of each names its
// subject, the releases that have the bug, and how it was confirmed.

#ifndef PTRFUZZ_BENCH_SUPPORT_CASES_H
#define PTRFUZZ_BENCH_SUPPORT_CASES_H

#include "store/Record.h"

namespace ptrfuzz {

struct Case {
  std::string Name;
  std::string Text;

  llvm::StringRef header(llvm::StringRef Key) const;

  /// The first finding in \p Program for this case's subject, on the newest
  /// release that has the bug. It starts Z3.
  llvm::Expected<Record> findingIn(const std::string &Program) const;
  /// What that finding reduces to. Empty if there is none.
  std::string signatureOf(const std::string &Program) const;
};

llvm::Expected<std::vector<Case>> loadCases();

} // namespace ptrfuzz

#endif
