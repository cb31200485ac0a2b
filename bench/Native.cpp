// Which of the known cases that have been shown natively triage shows too.

#include "bench/Bench.h"
#include "bench/support/Cases.h"
#include "support/ProcessPool.h"
#include "triage/confirm/Confirm.h"
#include "triage/identify/Examine.h"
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

  PoolOptions Tasks{Cases.size(), 2, /*Isolated=*/true, {.Seconds = 300}};
  if (Error E = forEachTask<Examination>(
          Tasks, [&](size_t I) { return formsOf(Cases[I]); },
          [&](size_t I, TaskResult<Examination> &Forms) {
            Cases[I].Forms = Forms.Value.value_or(Examination()).Bugs;
          }))
    return E;
  Tasks.Tasks *= 2;
  if (Error E = forEachTask<std::string>(
          Tasks,
          [&](size_t I) {
            const Row &C = Cases[I / 2];
            return I % 2 < C.Forms.size() ? cellOf(C.Forms[I % 2])
                                          : C.Cells[I % 2];
          },
          [&](size_t I, TaskResult<std::string> &Cell) {
            Cases[I / 2].Cells[I % 2] = Cell.Value.value_or(Cell.Problem);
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
