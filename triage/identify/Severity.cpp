#include "triage/identify/Severity.h"

using namespace llvm;

namespace ptrfuzz {

Severity severityOf(const Bug &B) {
  // Nothing is compiled wrongly where there is no run to compare with.
  if (B.Native && B.Native->Confirmed && B.Native->Before.empty())
    return Severity::FalseClaim;
  if (B.Native && B.Native->Confirmed)
    return B.Native->AtO2 ? Severity::MiscompileAtO2 : Severity::Miscompile;
  const Record &R = B.Example.What;
  if (!R.Violation)
    return Severity::Crash;
  return R.SubjectArguments.empty() ||
                 is_contained(R.SubjectArguments, "--analysis") ||
                 is_contained(R.SubjectArguments, "--external")
             ? Severity::FalseClaim
             : Severity::WrongOutput;
}

StringRef nameOf(Severity S) {
  static constexpr std::array<StringLiteral, 5> Names = {
      "miscompile-at-o2", "miscompile", "crash", "wrong-output", "false-claim"};
  return Names[static_cast<size_t>(S)];
}

void sortByNovelty(std::vector<Bug> &Bugs) {
  std::ranges::sort(Bugs, {}, [](const Bug &B) {
    return std::tuple(B.Known.has_value(), -B.distance(), severityOf(B),
                      B.Example.id());
  });
}

void sortBySeverity(std::vector<Bug> &Bugs) {
  std::ranges::sort(Bugs, {}, [](const Bug &B) {
    return std::tuple(severityOf(B), B.Known.has_value(), -B.distance(),
                      B.Example.id());
  });
}

} // namespace ptrfuzz
