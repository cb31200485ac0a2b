// Nobody knows yet what the fixed output will be: an analysis may change its
// bounds or add a predicate, and a pass may give up or do it right. So what is
// picked is the least output that is wrong however the rest of it reads.

#include "triage/report/Reproduction.h"
#include "ir/Names.h"
#include "ir/ProgramFile.h"
#include "ir/claims/ValueClaims.h"
#include "replay/Platform.h"
#include "subject/Analysis.h"
#include "subject/opt/OptTool.h"
#include "subject/opt/Release.h"
#include "subject/pointsto/PointsToSubject.h"
#include "subject/pointsto/Sets.h"
#include "triage/confirm/Probes.h"
#include "triage/identify/Symptom.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptrfuzz::report {

constexpr StringLiteral Normalizer =
    R"(tr '\t' ' ' | tr -c ' -~\n' '[?*]' |
  sed 's/; preds = .*//; s/0x[0-9a-f]\{12\}\([):]\)/0xADDRESS\1/
    s/  */ /g; s/^ //; s/ $//')";

static std::string withoutFileNames(StringRef Output) {
  std::string Text;
  for (StringRef Line : split(Output, '\n'))
    if (!Line.starts_with("; ModuleID") &&
        !Line.starts_with("source_filename") && !Line.starts_with("\t.file"))
      Text += Line.str() + '\n';
  return StringRef(Text).trim('\n').str() + '\n';
}

/// The lines of \p New from its first change to its last, and enough around
/// them that \p Old does not have the same.
static Lines changedLines(const Lines &Old, const Lines &New) {
  if (Old == New)
    return {};
  size_t Begin = std::ranges::mismatch(New, Old).in1 - New.begin();
  size_t End = New.size();
  for (size_t Other = Old.size();
       End > Begin && Other > Begin && New[End - 1] == Old[Other - 1]; --Other)
    --End;
  ArrayRef<std::string> Window;
  do {
    Begin -= Begin > 0;
    End += End < New.size();
    Window = ArrayRef(New).slice(Begin, End - Begin);
  } while (Window.size() < New.size() &&
           (Window.front().empty() || Window.back().empty() ||
            !std::ranges::search(Old, Window).empty()));
  return Window.vec();
}

/// Only ptrfuzz's own reader needs the trip counts.
static Lines plainPrinter(const SubjectOptions &Options, unsigned Release) {
  OptRequest Request = Options.analysis()->Print(Release);
  Request.Pipeline =
      StringRef(Request.Pipeline).split(",print<scalar-evolution>").first.str();
  return printerArguments(Options, Request);
}

/// Those that OptTool adds to every run.
static Lines commonArguments(const SubjectOptions &Options) {
  Lines Arguments;
  for (const std::string &Plugin : Options.Plugins)
    Arguments.push_back("-load-pass-plugin=" + Plugin);
  if (!Options.AAPipeline.empty())
    Arguments.push_back("-aa-pipeline=" + Options.AAPipeline);
  for (StringRef Flag : Options.LLVMFlags)
    Arguments.push_back(("-" + Flag.ltrim('-')).str());
  return Arguments;
}

static Expected<Lines> offByDefault(const SubjectOptions &Options) {
  Expected<std::string> Opt = findProgram(Options.Opt, "llvm");
  if (!Opt)
    return Opt.takeError();
  Expected<std::string> Standard =
      outputOf({*Opt, "-passes=default<O2>", "-print-pipeline-passes",
                "-disable-output"});
  if (!Standard)
    return Standard.takeError();
  *Standard += " default O2 basic-aa tbaa scoped-noalias-aa";
  std::string Used = join(Options.Pipelines, ",") + "," + Options.AAPipeline;
  SmallVector<StringRef> Usual, Words;
  SplitString(*Standard, Usual, ",()<>; \n");
  SplitString(Used, Words, ",()<>; \n");
  Lines Result;
  for (StringRef Word : Words)
    if (!is_contained(Usual, Word) && !is_contained(Result, Word))
      Result.push_back(Word.str());
  for (StringRef Flag : Options.LLVMFlags)
    Result.push_back(("-" + Flag.ltrim('-')).str());
  return Result;
}

/// What a run that must succeed prints, on either stream.
static Expected<std::string> outputOf(const OptTool &Tool, StringRef Program,
                                      const Lines &Arguments) {
  Expected<RunResult> Run = Tool.run(Program, Arguments, Limits());
  if (!Run)
    return Run.takeError();
  if (!Run->succeeded())
    return createStringError("opt " + Run->End.Summary);
  return is_contained(Arguments, "-S") ? withoutFileNames(Run->StandardOutput)
                                       : Run->End.Output;
}

static Error pickRewritten(const OptTool &Tool, Reproduction &Result) {
  Expected<std::string> Old =
      outputOf(Tool, Result.Program, {"-passes=verify", "-S"});
  if (!Old)
    return Old.takeError();
  if (Error E = outputOf(Tool, Result.Program, Result.Arguments)
                    .moveInto(Result.Output))
    return E;
  Result.Wrong = changedLines(normalize(*Old), normalize(Result.Output));
  return Error::success();
}

static Error pickWrong(const OptTool &Tool, const SubjectOptions &Options,
                       const Finding &Found, const Function &F,
                       Reproduction &Result) {
  if (Options.Analyses.empty())
    return pickRewritten(Tool, Result);
  // The printer does not say whether a bound is frozen. The checks do.
  if (Found.Cause == "poison-bound") {
    Reproduction Versioned = Result;
    Versioned.Arguments = {"-passes=loop-simplify,loop-versioning", "-S"};
    if (Error E = pickRewritten(Tool, Versioned))
      return E;
    if (StringRef(Versioned.Output).contains("lver.check")) {
      Result = std::move(Versioned);
      return Error::success();
    }
  }
  Expected<std::string> Printed =
      outputOf(Tool, Result.Program, Result.Arguments);
  if (!Printed)
    return Printed.takeError();
  Result.What = Reproduction::Kind::Prints;
  Result.Wrong = Options.analysis()->FalseAnswer(
      normalize(*Printed), symptomOf(Found.Cause), Found, F);
  return Error::success();
}

/// Any instruction may be the wrong one, so all of the code counts.
static Expected<Reproduction> reproduceInBackEnd(const Reduced &R,
                                                 StringRef Triple,
                                                 const SubjectOptions &Options,
                                                 Reproduction Result) {
  Result.Tool = "llc";
  const replay::Platform *Target =
      replay::platformFor(llvm::Triple(llvm::Triple::normalize(Triple)));
  if (!Target)
    return createStringError("no back end is known for '" + Triple + "'");
  Result.Arguments = Target->llcFlags();
  append_values(Result.Arguments, "-O2", "-o", "-");
  Result.OffByDefault = commonArguments({.LLVMFlags = Options.LLVMFlags});
  append_range(Result.Arguments, Result.OffByDefault);
  Lines Command = Result.Arguments;
  std::string Major = utostr(Result.Release);
  if (Error E = findProgram("llc-" + Major, "llvm-" + Major)
                    .moveInto(*Command.emplace(Command.begin())))
    return E;
  std::unique_ptr<ScratchFolder> Folder;
  if (Error E = ScratchFolder::create().moveInto(Folder))
    return E;
  if (Error E = Folder->write("program.ll", Result.Program)
                    .moveInto(Command.emplace_back()))
    return E;
  if (!R.What.Violation) {
    Result.What = Reproduction::Kind::Crashes;
    return Result;
  }
  Expected<std::string> Code = ptrfuzz::outputOf(Command);
  if (!Code)
    return Code.takeError();
  Result.Output = withoutFileNames(*Code);
  Lines All = normalize(Result.Output);
  Result.Wrong = ArrayRef(All).drop_until(
      [](StringRef Line) { return Line.contains(':'); });
  return Result;
}

/// `wpa` fails on the program either way: in its check of MAYALIAS, or by
/// itself.
static Expected<Reproduction> reproduceInSvf(const Reduced &R, Function &F,
                                             const SubjectOptions &Options) {
  Reproduction Result{.What = Reproduction::Kind::Crashes,
                      .Tool = "wpa",
                      .Release = SvfRelease,
                      .Allowed = Options.Allowed};
  if (Error E = svfCommand(Options).moveInto(Result.Arguments))
    return E;
  Result.Arguments.erase(Result.Arguments.begin());
  Result.OffByDefault = Options.LLVMFlags;
  Probed Made{Program::copy(F).Owner};
  if (R.What.Violation) {
    if (Error E = probe(R.What, F).moveInto(Made))
      return E;
  } else if (F.getName() != "main") {
    addMain(*Made.Program, Made.Program->getFunction(F.getName()));
  }
  if (Error E = printFor(*Made.Program, SvfRelease).moveInto(Result.Program))
    return E;
  Result.Program = withoutFileNames(Result.Program);
  if (is_contained({"hang", "out-of-memory"}, R.What.Kind.Cause))
    Result.What = Reproduction::Kind::Exhausts;
  if (!R.What.Violation)
    return Result;

  std::unique_ptr<ScratchFolder> Folder;
  std::string File;
  if (Error E = ScratchFolder::create().moveInto(Folder))
    return E;
  if (Error E = Folder->write("program.ll", Result.Program).moveInto(File))
    return E;
  if (!failsInSvf(Options, File))
    return createStringError("SVF's own check of the two pointers passes");
  return Result;
}

std::string Reproduction::command() const {
  return Tool + " " + shellCommand(Arguments) + " program.ll";
}

Expected<Reproduction> reproduce(const Reduced &R, Function &F) {
  Expected<Settings> Chosen = R.What.settings();
  if (!Chosen)
    return Chosen.takeError();
  Module &M = *F.getParent();
  Reproduction Result{.Program = printProgram(M), .Allowed = Chosen->Allowed};
  ArrayRef<std::string> Given = R.What.SubjectArguments;
  if (const auto *Flag = find(Given, "--llc"); Given.end() - Flag > 1)
    return reproduceInBackEnd(R, Flag[1], Chosen->Subjects, std::move(Result));

  SubjectOptions Options = Chosen->subjects();
  if (Options.isPointsTo() && Options.External.empty())
    return reproduceInSvf(R, F, Options);
  if (Options.Analyses.size() + Options.Pipelines.size() != 1)
    return createStringError("it does not name exactly one subject");
  if (Options.Opt.empty())
    Options.Opt = "opt-" + utostr(LLVM_VERSION_MAJOR);
  Expected<OptTool> Tool = OptTool::find(Options);
  if (!Tool)
    return Tool.takeError();
  Result.Release = Tool->Release;
  const Program Sent = Program::copy(F);
  if (const Analysis *Kind = Options.analysis(); Kind && Kind->AddProbes) {
    Kind->AddProbes(const_cast<Function &>(Sent.entry()),
                    R.What.Violation ? FactText(R.What.Violation->Claim).About
                                     : "");
    Result.Program = withoutFileNames(printProgram(*Sent.Owner));
  }
  if (Result.Release != LLVM_VERSION_MAJOR) {
    for (Module *Each : {&M, Sent.Owner.get()})
      bringDown(*Each, Result.Release);
    if (Error E =
            printFor(*Sent.Owner, Result.Release).moveInto(Result.Program))
      return E;
    Result.Program = withoutFileNames(Result.Program);
  }
  if (Error E = offByDefault(Options).moveInto(Result.OffByDefault))
    return E;
  Result.Arguments =
      Options.Analyses.empty()
          ? Lines{"-passes=" +
                      pipelineFor(Options.Pipelines.front(), Result.Release),
                  "-S"}
          : plainPrinter(Options, Result.Release);

  if (R.What.Violation) {
    if (Error E = pickWrong(*Tool, Options, *R.What.Violation, F, Result))
      return E;
    if (Result.Wrong.empty())
      return createStringError("opt does not print the wrong answer");
  } else if (is_contained({"hang", "out-of-memory"}, R.What.Kind.Cause)) {
    Result.What = Reproduction::Kind::Exhausts;
    if (!Result.Allowed.Megabytes)
      Result.Allowed.Megabytes = Limits().Megabytes;
  } else {
    Result.What = Reproduction::Kind::Crashes;
    Expected<RunResult> Run =
        Tool->run(Result.Program, Result.Arguments, Result.Allowed);
    if (!Run)
      return Run.takeError();
    if (Run->succeeded())
      return createStringError("opt does not crash on it");
  }
  // A plugin must be loaded before its flags are read.
  Lines Common = commonArguments(Options);
  Result.Arguments.insert(Result.Arguments.begin() + Options.Plugins.empty(),
                          Common.begin(), Common.end());
  return Result;
}

} // namespace ptrfuzz::report
