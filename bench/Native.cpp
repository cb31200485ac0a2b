// Which of the known cases that have been shown natively triage shows too.

#include "bench/Bench.h"
#include "bench/Cases.h"
#include "native/Chores.h"
#include "triage/Confirm.h"
#include "triage/Examine.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
struct Row : Case {
  /// As it is written, and reduced.
  std::vector<Reduced> Forms;
  std::array<std::string, 2> Cells = {"no finding", "no finding"};
};
} // namespace

static Expected<Examination> formsOf(const Case &C) {
  Expected<Record> R = C.findingIn(C.Text);
  if (!R)
    return R.takeError();
  Expected<Examination> Forms = examine(*R, C.Text);
  if (Forms)
    Forms->Bugs.insert(Forms->Bugs.begin(), {.What = *R, .Program = C.Text});
  return Forms;
}

static std::string cellOf(const Reduced &Form) {
  Stopwatch Time;
  Expected<Confirmation> C = confirm(Form.What, Form.Program);
  if (!C)
    return "error: " + toString(C.takeError());
  return formatv("{0}, {1:f1} s",
                 !C->Confirmed ? "no"
                 : C->AtO2     ? "yes, also at -O2"
                               : "yes",
                 Time.seconds());
}

Error benchNative(const BenchOptions &Options) {
  Expected<std::vector<Case>> All = loadCases();
  if (!All)
    return All.takeError();
  std::vector<Row> Cases;
  for (const Case &C : *All)
    if (C.header("confirmed").starts_with("natively") &&
        Cases.size() < Options.Count)
      Cases.push_back({C});

  auto ForEach = [](size_t Count, function_ref<json::Value(size_t)> Do,
                    function_ref<void(size_t, const json::Value &)> OnResult) {
    return Chores{.Count = Count,
                  .Allowed = {.Seconds = 300},
                  .Do = Do,
                  .OnResult = OnResult,
                  .OnDeath = [](size_t, const Ending &) {},
                  .Children = 2,
                  .Apart = true}
        .run();
  };
  if (Error E = ForEach(
          Cases.size(),
          [&](size_t I) {
            return toJSON(
                expectedToOptional(formsOf(Cases[I])).value_or(Examination()));
          },
          [&](size_t I, const json::Value &V) {
            json::Path::Root Root;
            if (Examination Forms; fromJSON(V, Forms, Root))
              Cases[I].Forms = std::move(Forms.Bugs);
          }))
    return E;
  if (Error E = ForEach(
          2 * Cases.size(),
          [&](size_t I) -> json::Value {
            const Row &C = Cases[I / 2];
            return I % 2 < C.Forms.size() ? cellOf(C.Forms[I % 2])
                                          : C.Cells[I % 2];
          },
          [&](size_t I, const json::Value &V) {
            Cases[I / 2].Cells[I % 2] = V.getAsString().value_or("");
          }))
    return E;

  outs() << "| Case | Confirmed as written | Confirmed when reduced |\n"
            "|---|---|---|\n";
  for (const Row &C : Cases)
    outs() << formatv("| {0} | {1} | {2} |\n", C.Name, C.Cells[0], C.Cells[1]);
  auto Confirmed = [&](size_t Form) {
    return count_if(
        Cases, [&](const Row &C) { return C.Cells[Form].starts_with("yes"); });
  };
  outs() << formatv("| All {0} | {1} | {2} |\n\n", Cases.size(), Confirmed(0),
                    Confirmed(1));
  return Error::success();
}

} // namespace ptrfuzz
