#include "subject/laa/LoopReport.h"
#include "subject/scev/ScevText.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
/// Each section takes its lines, or stops at the one that it cannot read.
class ReportParser {
public:
  explicit ReportParser(ArrayRef<StringRef> Text) : Rest(Text) { advance(); }

  Expected<LoopReport> parse() {
    if (verdict() && dependences() && checks() && groups() && assumptions())
      return std::move(Report);
    if (Whole.empty())
      return createStringError("a report on a loop that ends early");
    return unreadable(Whole);
  }

private:
  void advance() {
    Rest = Rest.drop_while([](StringRef Text) { return Text.trim().empty(); });
    Whole = Rest.empty() ? "" : Rest.consume_front();
    Line = Whole.trim();
  }

  StringRef takeRest() {
    StringRef Taken = Line;
    advance();
    return Taken;
  }

  bool takeLine(StringRef Text) {
    if (Line != Text)
      return false;
    advance();
    return true;
  }

  bool amount(StringRef Before, std::optional<uint64_t> &Number,
              StringRef Unit) {
    return !Line.consume_front(Before) ||
           (!Line.consumeInteger(10, Number.emplace()) &&
            Line.consume_front(Unit));
  }

  bool verdict() {
    if (Line.consume_front("Memory dependences are safe")) {
      Report.Safe = true;
      // This one is about speed.
      std::optional<uint64_t> Forwarding;
      Line.consume_back(" with run-time checks");
      if (!amount(" with a maximum dependence distance of ", Report.SafeBytes,
                  " bytes") ||
          !amount(" with a maximum safe vector width of ", Report.SafeBits,
                  " bits") ||
          !amount(", with a maximum safe store-load forward width of ",
                  Forwarding, " bits") ||
          !takeLine(""))
        return false;
    }
    takeLine("Has convergent operation in loop");
    if (Line.consume_front("Report: ")) {
      Report.Remark = takeRest();
      // The remark on a dependence has a second line, which is not indented.
      while (!Whole.empty() && !Whole.starts_with(" "))
        advance();
    }
    return true;
  }

  bool dependences() {
    Report.TooManyDependences = takeLine("Too many dependences, not recorded");
    if (!Report.TooManyDependences && !takeLine("Dependences:"))
      return false;
    while (!takeLine("Run-time memory checks:")) {
      LoopReport::Dependence &D = Report.Dependences.emplace_back();
      if (!Line.consume_back(":") || !all_of(Line, isAlpha))
        return false;
      D.Kind = takeRest();
      if (!Line.consume_back(" ->"))
        return false;
      D.From = takeRest();
      D.To = takeRest();
    }
    return true;
  }

  /// A group is named by its address, in brackets, or as GRPn.
  bool side(StringRef Opening) {
    if (!Line.consume_front(Opening) || !Line.consume_back(":"))
      return false;
    auto &[Name, Pointers] = Sides.emplace_back();
    Name = takeRest().trim("()");
    while (Line.starts_with("%") || Line.starts_with("@") ||
           Line.starts_with("ptr "))
      Pointers.push_back(takeRest());
    return !Pointers.empty();
  }

  bool checks() {
    while (Line.starts_with("Check ")) {
      advance();
      if (!side("Comparing group ") || !side("Against group "))
        return false;
    }
    return takeLine("Grouped accesses:");
  }

  bool groups() {
    StringMap<unsigned> Numbers;
    while (Line.consume_front("Group ")) {
      if (!Line.consume_back(":") ||
          !Numbers.try_emplace(Line, Report.Groups.size()).second)
        return false;
      advance();
      LoopReport::Group &G = Report.Groups.emplace_back();
      G.Line = Line;
      if (!Line.consume_front("(Low: ") || !Line.consume_back(")"))
        return false;
      std::tie(G.Low, G.High) = takeRest().split(" High: ");
      while (Line.consume_front("Member: "))
        G.Members.push_back(takeRest());
    }
    SmallVector<unsigned> Compared;
    for (auto &[Name, Pointers] : Sides) {
      auto Number = Numbers.find(Name);
      if (Number == Numbers.end() ||
          Report.Groups[Number->second].Members.size() != Pointers.size()) {
        Whole = Name;
        return false;
      }
      Report.Groups[Number->second].Pointers = std::move(Pointers);
      Compared.push_back(Number->second);
    }
    for (size_t I = 0; I < Compared.size(); I += 2)
      Report.Checks.emplace_back(Compared[I], Compared[I + 1]);
    return true;
  }

  bool assumptions() {
    if (!Line.consume_front(
            "Non vectorizable stores to invariant address were "))
      return false;
    Report.InvariantDependence = !Line.consume_front("not ");
    if (!takeLine("found in loop.") || !takeLine("SCEV assumptions:"))
      return false;
    while (!takeLine("Expressions re-written:")) {
      if (Line.empty())
        return false;
      Report.Predicates.push_back(takeRest());
    }
    while (Line.consume_front("[PSE]")) {
      StringRef Instruction = takeRest().ltrim();
      advance();
      if (!Line.consume_front("--> "))
        return false;
      Report.Rewritten.emplace_back(Instruction, takeRest());
    }
    return Whole.empty();
  }

  ArrayRef<StringRef> Rest;
  /// The current line, and what is left of it.
  StringRef Whole, Line;
  std::vector<std::pair<StringRef, LineRefs>> Sides;
  LoopReport Report;
};
} // namespace

Expected<LoopReport> parseLoopReport(ArrayRef<StringRef> Text) {
  return ReportParser(Text).parse();
}

StringMap<FunctionReport> splitReports(StringRef Text) {
  StringMap<FunctionReport> Reports;
  FunctionReport *Current = nullptr;
  LineRefs *Loop = nullptr;
  bool Evolution = false;
  StringRef Previous;
  for (StringRef Line : split(Text, '\n')) {
    StringRef Rest = Line;
    bool OpensEvolution = Rest.consume_front(
        "Printing analysis 'Scalar Evolution Analysis' for function '");
    if (OpensEvolution ||
        Rest.consume_front("Loop access info in function '") ||
        Rest.consume_front(
            "Printing analysis 'Loop Access Analysis' for function '")) {
      Rest.consume_back("':");
      Current = &Reports[Rest];
      Evolution = OpensEvolution;
      Loop = nullptr;
    } else if (Current && Evolution) {
      if (Rest.consume_front("  -->  "))
        Current->Values.push_back({Previous.trim(), Rest.split(" U: ").first,
                                   Rest.split("LoopDispositions: ").second});
      else if (Rest.consume_front("Loop "))
        Current->Counts.push_back(Rest.rtrim());
    } else if (Current && Rest.consume_front("  ") && !Rest.starts_with(" ") &&
               Rest.consume_back(":")) {
      Loop = &Current->Loops[Rest];
    } else if (Loop) {
      Loop->push_back(Line);
    }
    Previous = Line;
  }
  return Reports;
}

} // namespace ptrfuzz
