#include "fuzz/Survey.h"
#include "native/Attempt.h"

using namespace llvm;

namespace ptrfuzz {
namespace {
struct Collector : CheckListener {
  json::Array Results;
  std::string BadInput;

  void onResult(const json::Object &Result) override {
    Results.push_back(json::Object(Result));
  }
  void onBadInput(Error E) override { BadInput = toString(std::move(E)); }
};
} // namespace

static std::string field(const json::Object &O, StringRef Key) {
  return O.getString(Key).value_or("").str();
}

std::string SurveyRow::text() const {
  const std::string &More = Detail.empty() ? Cause : Detail;
  return "@" + Function + ": " + Subject + ": " + Result +
         (More.empty() ? "" : " (" + More + ")");
}

static void addRows(const json::Object &Result, std::vector<SurveyRow> &Rows) {
  SurveyRow Row{.Function = field(Result, "function"),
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

Expected<Survey> survey(const CheckRequest &Request, unsigned Seconds) {
  auto Job = [&]() -> json::Value {
    Collector All;
    if (Error E = checkFiles(Request, All, nulls()))
      return json::fixUTF8(toString(std::move(E)));
    return json::Object{{"results", std::move(All.Results)},
                        {"bad_input", json::fixUTF8(All.BadInput)}};
  };
  Expected<Attempt> Made = attempt(Job, {.Seconds = Seconds});
  if (!Made)
    return Made.takeError();
  if (!Made->Result)
    return Survey{.Unfinished = "the check " + Made->End.Summary};
  if (std::optional<StringRef> Problem = Made->Result->getAsString())
    return createStringError(*Problem);
  const json::Object &Said = *Made->Result->getAsObject();
  Survey Whole{.BadInput = field(Said, "bad_input")};
  for (const json::Value &Result : *Said.getArray("results"))
    addRows(*Result.getAsObject(), Whole.Rows);
  return Whole;
}

} // namespace ptrfuzz
