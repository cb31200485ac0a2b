#include "triage/report/Picture.h"
#include "triage/report/Text.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::report {

std::string drawChart(StringRef Title, ArrayRef<ChartPoint> Points, double End,
                      bool InSteps) {
  constexpr double Left = 4, Right = 316, Top = 18, Bottom = 118;
  uint64_t Most = Points.empty() ? 0 : Points.back().Count;
  std::string Line = formatv("M{0:f0} {1:f0}", Left, Bottom);
  for (const ChartPoint &P : Points) {
    double X = Left + (Right - Left) * std::clamp(P.Seconds / End, 0.0, 1.0);
    double Y = Bottom - (Bottom - Top) * P.Count / std::max<uint64_t>(Most, 1);
    Line += formatv(InSteps ? "H{0:f1}V{1:f1}" : "L{0:f1} {1:f1}", X, Y);
  }
  return formatv(
      R"(<svg viewBox="0 0 320 138" role="img" aria-label="{0}: {1} in {2}">
<path class="grid" d="M4 18H316M4 68H316M4 118H316"/>
<path class="area" d="{3}H316V118Z"/><path class="line" d="{3}H316"/>
<text x="4" y="12">{1}</text><text x="4" y="134">0</text>
<text x="160" y="134" text-anchor="middle">{4}</text>
<text x="316" y="134" text-anchor="end">{2}</text></svg>)",
      markup(Title), grouped(Most), duration(End), Line, duration(End / 2));
}

} // namespace ptrfuzz::report
