// The header of each known case names its subject, the releases that have the
// bug, and whether anyone has shown it natively.

#include "bench/Bench.h"
#include "native/Chores.h"
#include "store/ProgramFile.h"
#include "triage/Confirm.h"
#include "triage/Examine.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
struct Case {
  std::string Name;
  std::string Text;
  /// As it is written, and reduced.
  std::vector<Reduced> Forms;
  std::array<std::string, 2> Cells = {"no finding", "no finding"};
};
} // namespace

static StringRef header(StringRef Text, StringRef Key) {
  return Text.split(("; " + Key + ": ").str()).second.split('\n').first;
}

/// On the newest release that has the bug.
static Expected<Examination> formsOf(const Case &C) {
  Record R;
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(header(C.Text, "subject"), Saver, Words);
  R.SubjectArguments.assign(Words.begin(), Words.end());
  StringRef Newest = header(C.Text, "unsound-on").take_back(2);
  if (Newest != std::to_string(LLVM_VERSION_MAJOR))
    append_values(R.SubjectArguments, "--opt", "opt-" + Newest.str());

  Expected<Settings> Chosen = R.settings();
  if (!Chosen)
    return Chosen.takeError();
  auto Under = createLoneSubject(Chosen->subjects());
  if (!Under)
    return Under.takeError();
  LLVMContext Context;
  auto M = parseProgram(C.Text, C.Name, Context);
  if (!M)
    return M.takeError();
  (*Under)->adapt(**M);
  Oracle O;
  for (const Function *F : definedFunctions(**M)) {
    Judgement J = judge(O, *F, (*Under)->run(*F));
    if (J.Findings.empty())
      continue;
    R.Kind = {(*Under)->name(), J.Findings[0].Cause};
    R.Result = nameOf(J.Result);
    R.Function = functionName(*F);
    R.Violation = J.Findings[0];
    Expected<Examination> Forms = examine(R, C.Text);
    if (Forms)
      Forms->Bugs.insert(Forms->Bugs.begin(), {.What = R, .Program = C.Text});
    return Forms;
  }
  return Examination();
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
  std::vector<Case> Cases;
  Error Problem = Error::success();
  for (const std::string &Path : listProgramFiles(PTRFUZZ_CASES, [&](Error E) {
         Problem = joinErrors(std::move(Problem), std::move(E));
       }))
    if (auto Text = expectedToOptional(readFile(Path));
        Text && header(*Text, "confirmed").starts_with("natively") &&
        Cases.size() < Options.Count)
      Cases.push_back({sys::path::stem(Path).str(), *Text});
  if (Problem)
    return Problem;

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
            const Case &C = Cases[I / 2];
            return I % 2 < C.Forms.size() ? cellOf(C.Forms[I % 2])
                                          : C.Cells[I % 2];
          },
          [&](size_t I, const json::Value &V) {
            Cases[I / 2].Cells[I % 2] = V.getAsString().value_or("");
          }))
    return E;

  outs() << "| Case | Confirmed as written | Confirmed when reduced |\n"
            "|---|---|---|\n";
  for (const Case &C : Cases)
    outs() << formatv("| {0} | {1} | {2} |\n", C.Name, C.Cells[0], C.Cells[1]);
  auto Confirmed = [&](size_t Form) {
    return count_if(
        Cases, [&](const Case &C) { return C.Cells[Form].starts_with("yes"); });
  };
  outs() << formatv("| All {0} | {1} | {2} |\n\n", Cases.size(), Confirmed(0),
                    Confirmed(1));
  return Error::success();
}

} // namespace ptrfuzz
