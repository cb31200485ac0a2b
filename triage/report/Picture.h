// The pictures of a report, as inline SVG. Their colours are in page.html.

#ifndef PTRFUZZ_TRIAGE_REPORT_PICTURE_H
#define PTRFUZZ_TRIAGE_REPORT_PICTURE_H

#include "oracle/AccessTrace.h"

namespace ptrfuzz::report {

/// Addresses run across and time runs down. \p Rewritten is the run of a pass's
/// output.
std::string drawMemory(const Finding &Found, const AccessTrace &Original,
                       const std::optional<AccessTrace> &Rewritten);

struct ChartPoint {
  double Seconds;
  uint64_t Count;
};

/// A count that grows from 0 until \p End, evenly or else \p InSteps.
std::string drawChart(llvm::StringRef Title, llvm::ArrayRef<ChartPoint> Points,
                      double End, bool InSteps);

} // namespace ptrfuzz::report

#endif
