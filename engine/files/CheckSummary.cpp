#include "engine/files/CheckSummary.h"
#include "support/ProcessPool.h"

using namespace llvm;

namespace ptrfuzz {
static std::string field(const json::Object &O, StringRef Key) {
  return O.getString(Key).value_or("").str();
}

std::string CheckRow::text() const {
  const std::string &More = Detail.empty() ? Cause : Detail;
  return "@" + Function + ": " + Subject + ": " + Result +
         (More.empty() ? "" : " (" + More + ")");
}

static void addRows(const json::Object &Result, std::vector<CheckRow> &Rows) {
  CheckRow Row{.Function = field(Result, "function"),
               .Subject = field(Result, "subject"),
               .Result = field(Result, "verdict"),
               .Detail = field(Result, "detail"),
               .Cause = field(Result, "cause"),
               .UsesUndef = Result.get("undef") != nullptr,
               .ResultOfRest = field(Result, "verdict_of_rest")};
  const json::Array *Findings = Result.getArray("findings");
  if (!Findings)
    return Rows.push_back(Row);
  for (const json::Value &Each : *Findings) {
    Row.Cause = field(*Each.getAsObject(), "cause");
    Rows.push_back(Row);
  }
}

namespace {

struct Collector : CheckListener {
  CheckSummary Whole;

  void onResult(const json::Object &Result) override {
    addRows(Result, Whole.Rows);
  }
  void onBadInput(Error E) override { Whole.BadInput = toString(std::move(E)); }
};

} // namespace

Expected<CheckSummary> summarizeCheck(const CheckRequest &Request,
                                      unsigned Seconds) {
  auto Check = [&]() -> Expected<CheckSummary> {
    Collector All;
    if (Error E = checkFiles(Request, All, nulls()))
      return E;
    return All.Whole;
  };
  TaskResult<CheckSummary> Made =
      runInWorker<CheckSummary>(Check, {.Seconds = Seconds});
  if (Made.Death)
    return CheckSummary{.Unfinished = "the check " + Made.Problem};
  if (!Made.Value)
    return createStringError(Made.Problem);
  return std::move(*Made.Value);
}

} // namespace ptrfuzz
