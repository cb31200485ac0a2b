#include "subject/source/ClangOptions.h"
#include "subject/Flags.h"
#include "subject/source/Stages.h"
#include "support/Compilers.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
/// Arguments of the compiler proper that ptrfuzz does not follow.
struct Unfollowed {
  StringLiteral Prefix;
  StringLiteral Warning;
};

/// A flag that departs from the pipeline of its level.
struct Tuning {
  bool Given;
  StringRef Name;
  /// The flag of LLVM that does the same to a subject.
  StringRef Equivalent = "";
  /// Whether that does all of it.
  bool Complete = false;
};
} // namespace

static constexpr StringLiteral NoSanitizers =
    "-fsanitize reaches only clang's front end: no sanitizer's pass runs";
static constexpr StringLiteral NoProfiles =
    "flags for profiles and coverage reach only clang's front end: no pass "
    "writes or reads a profile";

static constexpr Unfollowed UnfollowedArguments[] = {
    {"-fsanitize", NoSanitizers},
    {"-fprofile-", NoProfiles},
    {"-fmemory-profile", NoProfiles},
    {"-fpseudo-probe", NoProfiles},
    {"-coverage-", NoProfiles},
    {"-flto",
     "-flto has no effect: the pipeline is that of a build without it"},
    {"-fveclib=", "-fveclib has no effect: the passes know no vector library"},
    {"-fpass-plugin=", "-fpass-plugin has no effect: give --load-pass-plugin, "
                       "and name its pass in --passes"},
    {"-fdevirtualize-speculatively",
     "-fdevirtualize-speculatively reaches only clang's front end"},
    {"-disable-llvm-passes",
     "-disable-llvm-passes has no effect: to test the front "
     "end's IR as it is, give that IR"},
};

/// Empty if there is no -O.
static StringRef levelIn(ArrayRef<std::string> Arguments) {
  for (auto [Index, Argument] : enumerate(reverse(Arguments)))
    if (StringRef(Argument).starts_with("-O") &&
        Arguments.drop_back(Index + 1).back() != "-mllvm")
      return StringSwitch<StringRef>(Argument)
          .Cases({"-O", "-O1", "-Og"}, "O1")
          .Cases({"-O0", "-O2", "-Os", "-Oz"}, StringRef(Argument).drop_front())
          .Default("O3");
  return "";
}

static void readArguments(ArrayRef<std::string> Arguments,
                          ClangOptions &Options) {
  Options.Unroll = Options.Level != "O1";
  Options.Vectorize = Options.VectorizeSLP = false;
  while (!Arguments.empty()) {
    const StringRef Argument = Arguments.consume_front();
    if (Argument == "-mllvm" && !Arguments.empty()) {
      const std::string &Word = Arguments.consume_front();
      // As in `-mllvm -inline-threshold -mllvm 5`.
      if (!Word.starts_with('-') && !Options.LLVMFlags.empty())
        Options.LLVMFlags.back() += "=" + Word;
      else
        Options.LLVMFlags.push_back(Word);
    }
    if (Argument == "-funroll-loops" || Argument == "-fno-unroll-loops")
      Options.Unroll = Argument == "-funroll-loops";
    Options.Vectorize |= Argument == "-vectorize-loops";
    Options.VectorizeSLP |= Argument == "-vectorize-slp";
    Options.Interchange |= Argument == "-floop-interchange";
    Options.Fuse |= Argument == "-fexperimental-loop-fusion";
    Options.MergeFunctions |= Argument == "-fmerge-functions";
    for (const auto &[Prefix, Warning] : UnfollowedArguments)
      if (Argument.starts_with(Prefix) &&
          !is_contained(Options.Warnings, Warning))
        Options.Warnings.emplace_back(Warning);
  }
}

Expected<ClangOptions> ClangOptions::read(ArrayRef<std::string> Flags) {
  ClangOptions Options;
  if (Flags.empty())
    return Options;
  Options.Given = Options.Flags = Flags;
  std::vector<std::string> Arguments;
  if (Error E = compilerArguments(Flags).moveInto(Arguments))
    return E;
  const std::string Level = levelIn(Arguments).str();
  if (Level == "O0")
    Options.Warnings.emplace_back("-O0 runs no passes, so -O2 is used");
  Options.LevelIsGiven = !Level.empty() && Level != "O0";
  if (Options.LevelIsGiven) {
    Options.Level = Level;
  } else {
    // The driver lets a later -O undo -fno-vectorize, so this one goes as early
    // as it can.
    std::vector<std::string> &Words = Options.Flags;
    const auto AfterLastO0 = find(reverse(Words), "-O0").base();
    const bool SpelledOtherwise = Level == "O0" && AfterLastO0 == Words.begin();
    Words.insert(SpelledOtherwise ? Words.end() : AfterLastO0, "-O2");
    if (Error E = compilerArguments(Options.Flags).moveInto(Arguments))
      return E;
  }
  readArguments(Arguments, Options);
  return Options;
}

Expected<ClangOptions> ClangOptions::forFile(const std::string &Path) const {
  const auto Own = OwnFlags.find(Path);
  std::vector<std::string> All =
      Own == OwnFlags.end() ? std::vector<std::string>() : Own->second;
  if (All.empty())
    return *this;
  append_range(All, Given);
  Expected<ClangOptions> Options = read(All);
  if (!Options)
    return createStringError(Path + ": " + toString(Options.takeError()));
  // The files of a project differ in their levels. A subject keeps its own.
  Options->LevelIsGiven = LevelIsGiven;
  return Options;
}

static SmallVector<Tuning> tuningsOf(const ClangOptions &Options) {
  const bool Fast = Options.Level != "O1";
  const bool Vectorizes = Fast && Options.Level != "Oz";
  SmallVector<Tuning> All = {
      {Vectorizes && !Options.Vectorize, "-fno-vectorize",
       "-vectorize-loops=false", true},
      {Fast && !Options.VectorizeSLP, "-fno-slp-vectorize",
       "-vectorize-slp=false", true},
      {Fast && !Options.Unroll, "-fno-unroll-loops", "-interleave-loops=false"},
      {!Vectorizes && Options.Vectorize, "-fvectorize"},
      {!Fast && Options.VectorizeSLP, "-fslp-vectorize"},
      {Options.Interchange, "-floop-interchange", "-enable-loopinterchange",
       true},
      {Options.Fuse, "-fexperimental-loop-fusion"},
      {Options.MergeFunctions, "-fmerge-functions"}};
  erase_if(All, [](const Tuning &T) { return !T.Given; });
  return All;
}

/// A pipeline that LLVM builds by itself, such as `default<O2>`, has its own
/// level and tuning.
static Error checkPass(StringRef Pass, const ClangOptions &Options) {
  auto Refuse = [&](const Twine &Flag, const Twine &Advice) {
    return createStringError(Flag + " cannot reach '" + Pass +
                             "' in --passes; " + Advice);
  };
  auto [Name, Parameters] = Pass.split('<');
  const bool Whole = Name == "default" || Name.contains("lto");
  if (Whole && Options.LevelIsGiven && Parameters != Options.Level + ">")
    return Refuse("-" + Options.Level, "give both the same level");
  for (const Tuning &T : tuningsOf(Options))
    if (!T.Complete && (Whole || (T.Name == "-fno-unroll-loops" &&
                                  Name.starts_with("loop-unroll"))))
      return Refuse(T.Name, "drop it, or name just the passes that are to run");
  return Error::success();
}

Error ClangOptions::applyTo(SubjectOptions &Subjects) const {
  for (const std::string &Pipeline : Subjects.Pipelines)
    for (const StringRef Pass : passesIn(Pipeline))
      if (Error E = checkPass(Pass, *this))
        return E;
  std::vector<std::string> All;
  for (const Tuning &T : tuningsOf(*this))
    if (!T.Equivalent.empty())
      All.emplace_back(T.Equivalent);
  append_range(All, LLVMFlags);
  if (Subjects.runsTools())
    Subjects.LLVMFlags.insert(Subjects.LLVMFlags.begin(), All.begin(),
                              All.end());
  return setFlags(All, "-mllvm");
}

Error ClangOptions::checkWithoutPasses() const {
  const SmallVector<Tuning> Tunings = tuningsOf(*this);
  if (Tunings.empty() && LLVMFlags.empty())
    return Error::success();
  return createStringError(
      "no pass runs, so drop " +
      (Tunings.empty() ? "-mllvm " + LLVMFlags[0] : Tunings[0].Name.str()));
}

} // namespace ptrfuzz
