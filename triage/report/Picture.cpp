// A picture of memory: a row for the objects, one for each claimed range, and
// one for each access that the trace kept.
//
// Objects and bounds may lie 2^60 bytes apart while the fault is one byte wide.
// So the axis is to scale only between addresses that are close, and any longer
// stretch is cut down to a hatched gap.

#include "triage/report/Picture.h"
#include "ir/Names.h"
#include "triage/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;

namespace ptrfuzz::report {

static constexpr double Width = 960, PlotLeft = 290, PlotRight = 770;
static constexpr double RowHeight = 20;
/// The most bytes between two addresses that are drawn to scale.
static constexpr uint64_t Near = 32;

static std::string shorten(StringRef Text, size_t Length) {
  return markup(Text.size() > Length ? Text.take_front(Length - 1).str() + "…"
                                     : Text.str());
}

static std::string labelOf(const TracedAccess &A) {
  const Instruction &I = *A.Site;
  if (const Value *Pointer = getLoadStorePointerOperand(&I))
    return std::string(I.getOpcodeName()) + " " + nameOf(*Pointer);
  const auto *Call = dyn_cast<CallBase>(&I);
  return (A.Write ? "write in " : "read in ") +
         (Call ? nameOf(*Call->getCalledOperand()) : I.getOpcodeName());
}

namespace {
class Picture {
public:
  void include(Span S) { Places.insert({{S.Low, 0}, {S.High, 0}}); }
  bool touches(Span S) const {
    auto Next = Places.upper_bound(S.Low);
    return Places.contains(S.Low) ||
           (Next != Places.end() && Next->first < S.High);
  }
  void layOut();

  void drawObjects(ArrayRef<std::pair<std::string, Span>> Objects);
  void drawRange(Span Range);
  void drawRun(StringRef Heading, const AccessTrace &Run, StringRef Mark,
               const AccessTrace *Other);
  /// A stripe down the whole picture.
  void shade(StringRef Class, Span S) { Stripes.emplace_back(Class, S); }
  std::string finish() const;

private:
  void text(StringRef Class, double X, const std::string &Markup) {
    Body += formatv(R"(<text class="{0}" x="{1:f1}" y="{2:f0}">{3}</text>)",
                    Class, X, Y + 14, Markup);
  }
  std::string box(StringRef Class, Span S, double Top, double Height) const;
  void drawAccess(const TracedAccess &A, StringRef Mark, bool Unmatched);

  /// For each address that is drawn, its place across.
  std::map<uint64_t, double> Places;
  std::vector<std::pair<StringRef, Span>> Stripes;
  std::string Body;
  double Y = 4;
};
} // namespace

void Picture::layOut() {
  if (Places.empty())
    return;
  double ToScale = 0, Gaps = 0;
  for (auto [From, To] : zip(Places, drop_begin(Places))) {
    if (To.first - From.first <= Near)
      ToScale += To.first - From.first;
    else
      ++Gaps;
  }
  double Room = PlotRight - PlotLeft;
  double Gap = ToScale ? std::min(36.0, Room / 2 / std::max(Gaps, 1.0))
                       : Room / std::max(Gaps, 1.0);
  double Byte = std::min(40.0, (Room - Gap * Gaps) / std::max(ToScale, 1.0));
  Places.begin()->second = PlotLeft;
  for (auto [From, To] : zip(Places, drop_begin(Places))) {
    uint64_t Length = To.first - From.first;
    To.second = From.second + (Length <= Near ? Length * Byte : Gap);
    if (Length > Near)
      shade("gap", {From.first, To.first});
  }
}

std::string Picture::box(StringRef Class, Span S, double Top,
                         double Height) const {
  double Left = Places.at(S.Low);
  return formatv(
      R"(<rect class="{0}" x="{1:f1}" y="{2:f0}" width="{3:f1}" height="{4:f0}"/>)",
      Class, Left, Top, std::max(Places.at(S.High) - Left, 2.0), Height);
}

void Picture::drawObjects(ArrayRef<std::pair<std::string, Span>> Objects) {
  for (const auto &[Name, Bytes] : Objects) {
    text("", 8, "object " + shorten(Name, 30));
    Body += box("object", Bytes, Y + 6, 8);
    text("dim", PlotRight + 10,
         hex(Bytes.Low) + " +" + grouped(Bytes.High - Bytes.Low));
    Y += RowHeight;
  }
}

void Picture::drawRange(Span Range) {
  bool Empty = Range.Low >= Range.High;
  text(Empty ? "bad" : "claimed", 8,
       Empty ? "claimed range: empty, as Low ≥ High" : "claimed range");
  if (!Empty) {
    Body += box("range", Range, Y + 10, 20);
    shade("within", Range);
  } else {
    // An arrow from Low back to High.
    Body += formatv(R"(<path class="wraps" d="M{0:f1} {2:f0}v20m0 -10H{1:f1})"
                    R"(m7 -5l-7 5l7 5"/>)",
                    Places.at(Range.Low), Places.at(Range.High), Y + 10);
  }
  text("dim", PlotRight + 10, "Low " + hex(Range.Low));
  Y += RowHeight;
  text("dim", PlotRight + 10, "High " + hex(Range.High));
  Y += RowHeight;
}

void Picture::drawAccess(const TracedAccess &A, StringRef Mark,
                         bool Unmatched) {
  Body += formatv(R"(<g class="access{0}"><title>{1} {2} {3}</title>)",
                  A.AtFault   ? " fault"
                  : Unmatched ? " unmatched"
                              : "",
                  markup(quote(*A.Site)), A.Write ? "writes" : "reads",
                  describeRange(A.Bytes.Low, A.Bytes.High));
  Body += formatv(
      R"(<rect class="row" y="{0:f0}" width="{1:f0}" height="20"/>)", Y, Width);
  if (A.Iteration)
    text("dim", 8, "iteration " + utostr(*A.Iteration));
  text("", A.Iteration ? 140 : 8, shorten(labelOf(A), A.Iteration ? 20 : 38));
  Body += box(A.Write ? "write" : "read", A.Bytes, Y + 4, 12);
  if (A.AtFault || Unmatched) {
    // The note goes on the side that has room.
    bool OnLeft = Places.at(A.Bytes.High) > PlotRight - 100;
    if (!OnLeft || Places.at(A.Bytes.Low) > PlotLeft + 100)
      text(OnLeft ? "note end" : "note",
           OnLeft ? Places.at(A.Bytes.Low) - 6 : Places.at(A.Bytes.High) + 6,
           Mark.str());
  }
  text("dim", PlotRight + 10,
       hex(A.Bytes.Low) + " +" + grouped(A.Bytes.High - A.Bytes.Low));
  Body += "</g>\n";
  Y += RowHeight;
}

/// Whether \p Other surely never does to any of its bytes what \p A does.
static bool isUnmatched(const TracedAccess &A, const AccessTrace *Other) {
  return Other && Other->Defined && Other->complete() && !A.Local &&
         none_of(Other->Kept, [&](const TracedAccess &B) {
           return A.Write == B.Write && A.Bytes.Low < B.Bytes.High &&
                  B.Bytes.Low < A.Bytes.High;
         });
}

void Picture::drawRun(StringRef Heading, const AccessTrace &Run, StringRef Mark,
                      const AccessTrace *Other) {
  Y += 6;
  Body += formatv(R"(<path class="grid" d="M0 {0:f0}H{1:f0}"/>)", Y, Width);
  Y += 4;
  text("heading", 8, Heading.str() + (Run.Total ? "" : ": no access"));
  Y += RowHeight;
  uint64_t Next = 0;
  for (const TracedAccess &A : Run.Kept) {
    if (A.Number > Next) {
      text("dim", 8, "⋮ " + grouped(A.Number - Next) + " more");
      Y += RowHeight;
    }
    Next = A.Number + 1;
    drawAccess(A, A.AtFault ? Mark : "only here", isUnmatched(A, Other));
  }
  if (!Run.Defined) {
    text("bad", 8, "stops " + shorten(Run.Problem, 124));
    Y += RowHeight;
  }
}

std::string Picture::finish() const {
  std::string Behind;
  for (const auto &[Class, Bytes] : Stripes)
    Behind += box(Class, Bytes, 0, Y + 4);
  return formatv(
      R"(<svg class="memory" viewBox="0 0 {0:f0} {1:f0}" role="img" )"
      R"(aria-label="The accesses of the witness, by address">)"
      "\n{2}\n{3}</svg>",
      Width, Y + 4, Behind, Body);
}

std::string drawMemory(const Finding &Found, const AccessTrace &Original,
                       const std::optional<AccessTrace> &Rewritten) {
  Picture P;
  for (const TracedAccess &A : Original.Kept)
    P.include(A.Bytes);
  if (Rewritten)
    for (const TracedAccess &A : Rewritten->Kept)
      P.include(A.Bytes);

  std::vector<std::pair<std::string, Span>> Objects;
  for (auto [Index, O] : enumerate(Found.Replay.Objects))
    if (Span Bytes{O.Base, O.Base + O.Size}; O.Size && P.touches(Bytes))
      Objects.emplace_back(O.Global.empty() ? "m" + utostr(Index + 1)
                                            : "@" + oneLine(O.Global),
                           Bytes);
  for (Span Bytes : make_second_range(Objects))
    P.include(Bytes);
  for (Span Range : Found.Ranges)
    P.include(Range);
  P.layOut();

  StringRef Mark = Found.Ranges.empty() ? "at fault" : "outside";
  auto Faults = to_vector(
      make_filter_range(Original.Kept, std::mem_fn(&TracedAccess::AtFault)));
  if (Faults.size() == 2) {
    Span Shared{std::max(Faults[0].Bytes.Low, Faults[1].Bytes.Low),
                std::min(Faults[0].Bytes.High, Faults[1].Bytes.High)};
    if (Shared.Low < Shared.High) {
      P.shade("overlap", Shared);
      Mark = "overlaps";
    }
  }
  P.drawObjects(Objects);
  for (Span Range : Found.Ranges)
    P.drawRange(Range);
  P.drawRun(Rewritten ? "Before the pass" : "The accesses", Original, Mark,
            Rewritten ? &*Rewritten : nullptr);
  if (Rewritten)
    P.drawRun("After the pass", *Rewritten, Mark, &Original);
  return P.finish();
}

} // namespace ptrfuzz::report
