// SVF's `wpa` as a subject. It is only ever run as a program.
//
// With -print-all-pts it prints each node of its graph: `##<NAME>`, and then
// `Ptr ID PointsTo: { ID ... }`. A value comes before the object that has its
// name. A staged analysis prints all that for Andersen's analysis first.
// -write-ander lists the fields of each object, and -print-fp the call graph.

#include "ir/ProgramFile.h"
#include "subject/pointsto/PointsToSubject.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace ptrfuzz {

/// The node that stands for any object.
static constexpr unsigned BlackHole = 2;
static constexpr StringLiteral CallGraphTitle = "=Function Pointer Targets=";

namespace {
class SvfSets : public PointsToSets {
public:
  Error readNodes(StringRef Output);
  Error readFields(StringRef Text);

  bool knows(StringRef Pointer) const override {
    return Ids.contains(Pointer) && !is_contained(setOf(Pointer), BlackHole);
  }

  /// An object is what its own address points to. Constants share one node.
  bool mayPointTo(StringRef Pointer, StringRef Object) const override {
    return !knows(Object) || meet(Pointer, Object, [&](unsigned A, unsigned B) {
      return baseOf(A) == baseOf(B);
    });
  }

  /// As in SVF's own `alias`, an object stands for its fields too.
  bool areApart(StringRef One, StringRef Other) const override {
    return knows(One) && knows(Other) &&
           !meet(One, Other, [&](unsigned A, unsigned B) {
             return A == B || baseOf(A) == B || A == baseOf(B);
           });
  }

private:
  ArrayRef<unsigned> setOf(StringRef Name) const {
    return Sets.at(Ids.at(Name));
  }
  unsigned baseOf(unsigned Node) const { return Bases.lookup_or(Node, Node); }
  bool meet(StringRef One, StringRef Other,
            function_ref<bool(unsigned, unsigned)> Alike) const {
    const ArrayRef<unsigned> Others = setOf(Other);
    return any_of(setOf(One), [&](unsigned A) {
      return any_of(Others, [&](unsigned B) { return Alike(A, B); });
    });
  }

  StringMap<unsigned> Ids;
  DenseMap<unsigned, SmallVector<unsigned, 2>> Sets;
  DenseMap<unsigned, unsigned> Bases;
};

class Svf : public PointsToSubject {
public:
  Svf(const SubjectOptions &Options, std::vector<std::string> Command)
      : PointsToSubject(Options, Command[0], SvfRelease),
        Command(std::move(Command)) {}

  std::string name() const override { return Options.Analyses[0]; }
  std::string version() const override { return "SVF"; }

private:
  std::vector<std::string> command(const std::string &File,
                                   const std::string &Folder) const override {
    std::vector<std::string> Words = Command;
    append_values(Words, "-print-all-pts", "-print-fp",
                  "-write-ander=" + Folder + "/fields", File);
    return Words;
  }
  Expected<std::unique_ptr<PointsToSets>>
  read(StringRef Output, const std::string &Folder,
       ArrayRef<std::vector<NamedPointer>>) const override;
  Answer failureOf(const RunResult &Run) const override;

  std::vector<std::string> Command;
};
} // namespace

static bool readNumbers(StringRef Text, SmallVectorImpl<unsigned> &Numbers) {
  Numbers.clear();
  // The top numbers are a DenseMap's own.
  for (Text = Text.trim(); !Text.empty(); Text = Text.ltrim())
    if (Text.consumeInteger(10, Numbers.emplace_back()) ||
        Numbers.back() > INT_MAX)
      return false;
  return true;
}

Error SvfSets::readNodes(StringRef Output) {
  StringRef Name;
  DenseMap<unsigned, StringRef> Names;
  // Of the indirect call whose targets are being listed.
  StringRef Callee;
  bool HasCalls = false;
  SmallVector<unsigned, 1> Id;
  for (const StringRef Whole : split(Output, '\n')) {
    StringRef Line = Whole;
    if (Line.consume_front("##<")) {
      Name = Line.split("> ").first;
    } else if (Line.consume_front("Ptr ")) {
      const auto [Head, Set] = Line.split("PointsTo: {");
      if (!readNumbers(Head, Id) || Id.size() != 1 || !Set.ends_with("}") ||
          !readNumbers(Set == "empty}" ? "" : Set.drop_back(), Sets[Id[0]]))
        return createStringError("a line of SVF's that is not understood: " +
                                 Whole.take_front(100));
      Names[Id[0]] = Name;
      if (!Name.empty())
        Ids.try_emplace(std::exchange(Name, ""), Id[0]);
    } else if (Line.contains(CallGraphTitle)) {
      HasCalls = true;
    } else if (Line.consume_front("NodeID: ") && readNumbers(Line, Id) &&
               Id.size() == 1) {
      Callee = Names.lookup(Id[0]);
      Callees.try_emplace(Callee);
    } else if (!Callee.empty() && Line.consume_front("\t")) {
      Callees[Callee].push_back(Line.str());
    }
  }
  if (!HasCalls || !Ids.contains("main"))
    return createStringError("output of SVF's that lacks its points-to sets");
  return Error::success();
}

// Its third part has the lines `OBJECT INDEX FIELD`.
Error SvfSets::readFields(StringRef Text) {
  SmallVector<StringRef> Parts;
  Text.split(Parts, "------\n");
  SmallVector<unsigned, 3> Numbers;
  if (Parts.size() < 4)
    return createStringError("output of SVF's that lacks the fields");
  for (const StringRef Line : split(Parts[2].rtrim(), '\n'))
    if (readNumbers(Line.split(' ').first, Numbers) && !Numbers.empty())
      if (unsigned Field = 0;
          to_integer(Line.rsplit(' ').second, Field) && Field <= INT_MAX)
        Bases[Field] = Numbers[0];
  return Error::success();
}

Expected<std::unique_ptr<PointsToSets>>
Svf::read(StringRef Output, const std::string &Folder,
          ArrayRef<std::vector<NamedPointer>>) const {
  const std::string Fields =
      expectedToOptional(readFile(Folder + "/fields")).value_or("");
  std::unique_ptr<PointsToSets> Last;
  do {
    // Each stage begins with its sets, and ends with its call graph.
    const StringRef Stage =
        Output.take_front(Output.find("\n##<", Output.find(CallGraphTitle)));
    Output = Output.drop_front(Stage.size());
    auto Sets = std::make_unique<SvfSets>();
    if (Error E = Sets->readNodes(Stage))
      return E;
    if (Error E = Sets->readFields(Fields))
      return E;
    Sets->FirstStage = std::move(Last);
    Last = std::move(Sets);
  } while (!Output.empty());
  return Last;
}

/// It prints no stack, so a failed assertion is told by its file and condition.
Answer Svf::failureOf(const RunResult &Run) const {
  Answer A = deathOfTool(Run.End);
  for (const StringRef Line : split(Run.End.Output, '\n'))
    if (const auto [Place, Condition] = Line.split(": Assertion `");
        !Condition.empty())
      A.Stack = {
          sys::path::filename(Place.split(": ").second.split(':').first).str(),
          json::fixUTF8(Condition.rsplit("' failed").first)};
  return A;
}

bool isSvfAnalysis(StringRef Name) { return Name.starts_with("svf-"); }

/// Where scripts/install-svf puts it.
static std::string installedWpa() {
  std::string Data = sys::Process::GetEnv("XDG_DATA_HOME").value_or("");
  if (Data.empty())
    Data = sys::Process::GetEnv("HOME").value_or("") + "/.local/share";
  return Data + "/ptrfuzz/svf/wpa";
}

Expected<std::vector<std::string>> svfCommand(const SubjectOptions &Options) {
  const ErrorOr<std::string> Path = sys::findProgramByName(
      Options.Svf.empty() ? installedWpa() : Options.Svf);
  if (!Path || !sys::fs::can_execute(*Path))
    return createStringError(
        Options.Svf.empty()
            ? "SVF is not installed. Run scripts/install-svf, which a package "
              "has as ptrfuzz-install-svf, or name your own wpa with --svf"
            : "--svf: '" + Options.Svf + "' is no program");
  std::vector<std::string> Words = {
      *Path, StringRef(Options.Analyses[0]).drop_front(3).str(), "-stat=false"};
  for (const StringRef Flag : Options.LLVMFlags)
    Words.push_back(("-" + Flag.ltrim('-')).str());
  return Words;
}

Expected<std::unique_ptr<Subject>> createSvf(const SubjectOptions &Options) {
  Expected<std::vector<std::string>> Command = svfCommand(Options);
  if (!Command)
    return Command.takeError();
  return std::make_unique<Svf>(Options, std::move(*Command));
}

} // namespace ptrfuzz
