#include "triage/report/Entry.h"
#include "ir/InputModel.h"
#include "ir/ProgramFile.h"
#include "subject/Analysis.h"
#include "subject/opt/Release.h"
#include "triage/report/Causes.h"
#include "triage/report/Picture.h"
#include "triage/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptrfuzz::report {

static std::string culpritOf(const Reduced &R, const SubjectOptions &Options) {
  if (!Options.analysis())
    return Options.Pipelines.empty() ? R.Signature.Subject
                                     : Options.Pipelines[0];
  const Analysis &Kind = *Options.analysis();
  return Kind.IsAliasPipeline && !Options.AAPipeline.empty()
             ? Options.AAPipeline
             : Kind.Title.str();
}

static std::string whyDefined(const AccessTrace &Run, InputModel Inputs) {
  std::string Text =
      "An interpreter of the language reference ran the original program on "
      "this input, and met no undefined behaviour. ";
  if (Run.Total)
    Text += formatv("{0} aligned, and inside a live object that its pointer is "
                    "based on. ",
                    Run.Total == 1
                        ? "The one access is"
                        : "Each of the " + grouped(Run.Total) + " accesses is");
  Text += "No branch, address or divisor is poison, and no promise of an "
          "attribute or of metadata is broken. ";
  Text += Inputs.Poison ? "The input holds poison, which a caller may pass. "
                        : "The input holds no undef or poison. ";
  if (Inputs.Addresses == AddressModel::Outside)
    Text += "A pointer in it lies outside its object, which is allowed as long "
            "as no access does. ";
  return Text + (Inputs.Addresses == AddressModel::Any
                     ? "An object lies where the language allows it, but where "
                       "no process can map it."
                     : "Its objects lie where a process can map them.");
}

/// Replays the witness, on the pass's output too if there is one.
static Error replay(Entry &E, const Function &F, const OracleOptions &Options) {
  const Finding &Found = *E.violation();
  Expected<AccessTrace> Run = traceAccesses(F, Found, Options.MaxSteps);
  if (!Run)
    return Run.takeError();
  if (!Run->Defined)
    return createStringError("its witness does not replay: " + Run->Problem);
  E.WhyDefined = whyDefined(*Run, modelOf(Found.Replay, F));

  std::unique_ptr<Module> Output;
  if (E.Stock && E.Stock->Tool == "opt" && !E.Stock->Output.empty())
    Output = expectedToOptional(
                 parseFrom(E.Stock->Output, E.Stock->Release, F.getContext()))
                 .value_or(nullptr);
  const Function *After = Output && !verifyModule(*Output)
                              ? Output->getFunction(F.getName())
                              : nullptr;
  std::optional<AccessTrace> Rewritten;
  if (After && !After->isDeclaration())
    Rewritten = expectedToOptional(
        traceOutput(F, *After, Found.Replay, Options.MaxSteps));
  E.Picture = drawMemory(Found, *Run, Rewritten);
  return Error::success();
}

Expected<Entry> Entry::of(const Bug &B) {
  const Reduced &R = B.Example;
  Expected<Settings> Chosen = R.What.settings();
  if (!Chosen)
    return Chosen.takeError();
  LLVMContext Context;
  std::unique_ptr<Module> M;
  if (Error E = parseProgram(R.Program, "its program", Context).moveInto(M))
    return E;
  auto F = find_if(*M, [&](const Function &Each) {
    return !Each.isDeclaration() && functionName(Each) == R.What.Function;
  });
  if (F == M->end())
    return createStringError("its program lacks @" + oneLine(R.What.Function));

  Entry Result{.Source = B,
               .Id = R.id(),
               .Culprit = culpritOf(R, Chosen->Subjects),
               .Program = printProgram(*M),
               .Paths = Chosen->Subjects.Plugins};
  append_values(Result.Paths, Chosen->Subjects.Opt, Chosen->Subjects.Svf,
                R.OldIn);
  Result.IsPointsTo = Chosen->Subjects.isPointsTo();
  if (const Analysis *Kind = Chosen->Subjects.analysis();
      Kind && Kind->AddProbes)
    Result.WithoutProbes = StringRef(Result.Program).trim('\n').str() + '\n';
  if (Error E = reproduce(R, *F).moveInto(Result.Stock))
    Result.Problem = toString(std::move(E));
  else if (!Result.IsPointsTo)
    Result.Program = Result.Stock->Program;
  Result.Program = StringRef(Result.Program).trim('\n').str() + '\n';
  if (Result.violation())
    if (Error E = replay(Result, *F, Chosen->Judging))
      return E;
  return Result;
}

const Finding *Entry::violation() const {
  return record().Violation ? &*record().Violation : nullptr;
}

StringRef Entry::cause() const {
  return violation() ? violation()->Cause : record().Kind.Cause;
}

StringRef Entry::dispute() const {
  return Source.isIdentified() ? StringRef(Source.Nearest->Disputed) : "";
}

StringRef Entry::function() const {
  return Source.isIdentified() ? StringRef(Source.Nearest->Function) : "";
}

const Confirmation *Entry::confirmation() const {
  return Source.Native && Source.Native->Confirmed ? &*Source.Native : nullptr;
}

ArrayRef<std::string> Entry::upstream() const {
  if (!Source.isIdentified())
    return {};
  return Source.Nearest->Upstream;
}

const Resemblance *Entry::resembles() const {
  return Source.Nearest && !Source.isIdentified() ? &*Source.Nearest : nullptr;
}

std::string Entry::excuse() const {
  if (!Source.Known)
    return "";
  if (Source.isIdentified() || !Source.Example.OldIn.empty())
    return withoutPaths(Source.Known->Reason);
  return "Its signature is listed, with this reason: " + Source.Known->Reason;
}

std::string Entry::title() const {
  std::string Title = "[" + Culprit + "] ";
  if (Source.isIdentified())
    return oneLine(Title + Source.Nearest->Title);
  Title += explain(cause()).Headline;
  if (ArrayRef<std::string> Needs = Source.Example.Signature.Needs;
      !Needs.empty())
    Title += " (" + join(violation() ? Needs : Needs.take_front(), ", ") + ")";
  return oneLine(Title);
}

std::string Entry::releases() const {
  if (IsPointsTo)
    return oneLine(record().LLVMVersion);
  std::vector<unsigned> Majors;
  if (Source.Place)
    Majors = Source.Place->affected();
  if (Majors.empty())
    return Stock ? utostr(Stock->Release) : oneLine(record().LLVMVersion);
  return formatv("{0}", make_range(Majors.begin(), Majors.end()));
}

std::string Entry::howItShows() const {
  if (!violation())
    return explain(cause()).Headline.lower();
  if (confirmation())
    return IsPointsTo ? "false claim, natively" : "native miscompile";
  static constexpr std::array Ways = {"wrong value", "new UB", "new poison",
                                      "wrong provenance", "false claim"};
  return std::string(Ways[static_cast<size_t>(violation()->How)]) +
         ", in the interpreter";
}

StringRef Entry::atO2() const {
  if (!Source.Native || !violation() || IsPointsTo)
    return "not tried";
  if (!programInC().empty())
    return "yes, from C";
  return confirmation() && confirmation()->AtO2 ? "yes" : "no";
}

std::string Entry::nativeResult() const {
  if (!Source.Native)
    return "It has not been run natively.";
  std::string Summary = StringRef(Source.Native->Summary).rtrim(". \n").str();
  return oneLine(
      (confirmation() ? "It shows natively" : "It does not show natively") +
      (Summary.empty() ? "" : ": " + Summary) + ".");
}

std::string Entry::evidence() const {
  if (!violation())
    return printable(record().Detail);
  Finding Shown = *violation();
  Shown.Location = sys::path::filename(Shown.Location).str();
  std::string Text;
  raw_string_ostream OS(Text);
  print(OS, Shown, 0);
  return printable(Text);
}

std::string Entry::withoutPaths(std::string Text) const {
  for (StringRef Path : Paths) {
    if (!sys::path::has_parent_path(Path))
      continue;
    SmallVector<StringRef> Parts;
    StringRef(Text).split(Parts, Path);
    Text = join(Parts, sys::path::filename(Path));
  }
  return Text;
}

StringRef headingOf(Severity S) {
  static constexpr std::array<StringLiteral, 5> Headings = {
      "Miscompiles at -O2", "Miscompiles", "Crashes", "Wrong output",
      "False claims"};
  return Headings[static_cast<size_t>(S)];
}

StringRef meaningOf(Severity S) {
  static constexpr std::array<StringLiteral, 5> Meanings = {
      "Plain -O2 builds a program that goes wrong on a real processor.",
      "Certain passes build a program that goes wrong on a real processor.",
      "LLVM crashes, hangs or writes invalid IR.",
      "A pass's output goes wrong in the interpreter.",
      "An analysis is wrong, and no pass was seen to act on it."};
  return Meanings[static_cast<size_t>(S)];
}

} // namespace ptrfuzz::report
