// What is under test: an analysis, a pass pipeline or a back end.

#ifndef PTRFUZZ_SUBJECT_SUBJECT_H
#define PTRFUZZ_SUBJECT_SUBJECT_H

#include "ir/Program.h"
#include "oracle/Oracle.h"
#include "support/Worker.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace ptrfuzz {

struct Analysis;

/// The SUBJECT part of a command line.
struct SubjectOptions {
  std::vector<std::string> Analyses;
  std::vector<std::string> Pipelines;
  /// The triples whose code from `llc` is tested.
  std::vector<std::string> BackEnds;
  /// The command of a points-to analysis of the user's, if any.
  std::string External;
  /// Empty for opt's default.
  std::string AAPipeline;
  std::vector<std::string> LLVMFlags;
  /// The `opt` to run in place of the linked LLVM, if any.
  std::string Opt;
  /// The `wpa` to run in place of the installed SVF, if any.
  std::string Svf;
  std::vector<std::string> Plugins;
  /// What one run of that `opt` may take.
  Limits Allowed;
  /// Every known subject. Only createFuzzingSubjects() heeds it.
  bool All = false;

  /// Whether a subject is another program, which has limits of its own.
  bool runsTools() const {
    return !Opt.empty() || !BackEnds.empty() || isPointsTo();
  }
  /// Whether it names SVF or an external analysis.
  bool isPointsTo() const;
  /// Whether it names an analysis or a pass that looks across functions, and so
  /// should be given all of a module.
  bool isInterprocedural() const;
  /// Whether it has such a pass, be it inside the likes of `default<O2>`.
  bool ownsGlobals() const;
  /// For one subject: what names the build of it.
  std::string &build() {
    return !External.empty() ? External : isPointsTo() ? Svf : Opt;
  }
  /// Whether it is LLVM as it was released: the one that ptrfuzz links, or a
  /// release up to that one as the system's packages install it. Or SVF as it
  /// is installed. Any other build, and any plugin, may have bugs that no list
  /// knows.
  bool isStock() const;

  /// Whether it names no subject.
  bool empty() const {
    return Analyses.empty() && Pipelines.empty() && BackEnds.empty() &&
           External.empty();
  }

  /// The first analysis that it names, if that is one of LLVM's.
  const Analysis *analysis() const;

  /// The arguments that select the same subjects again.
  std::vector<std::string> arguments() const;
};

/// The functions of \p M from which that subject is judged.
std::vector<const llvm::Function *> entriesFor(const llvm::Module &M,
                                               const SubjectOptions &Under);
/// A copy of \p Entry, with as much of its module as that subject should see.
/// \p Budget is as for Program::slice().
Program programFor(const llvm::Function &Entry, const SubjectOptions &Under,
                   unsigned Budget = 2000);

/// How an answer compares with that of another build.
enum class Agreement : uint8_t { Unknown, Same, Different };

/// What a subject said about one program.
struct Answer {
  enum class Kind : uint8_t {
    /// It asserted nothing, or changed nothing.
    Nothing,
    /// Result is a copy of the program with markers.
    Claims,
    /// Result is the program after the passes.
    Rewritten,
    /// It made machine code, which RunCode holds against the interpreter.
    Compiled,
    /// What it said cannot be written down. Problem says why.
    Unsupported,
    /// Its tool gave no answer that can be read. Problem says why.
    Unreadable,
    /// Its tool no longer answers on any program. Problem says how it fails.
    Broken,
    /// It was not asked, or was ended from outside. Problem says which.
    Skipped,
    /// ptrfuzz itself failed on it. Problem says how.
    Lost,
    /// It wrote invalid IR. Problem is the verifier's message.
    Invalid,
    /// Its process crashed, hung or ate memory. Problem says how.
    Died,
  };

  Kind What = Kind::Nothing;
  std::unique_ptr<llvm::Module> Owner;
  llvm::Function *Result = nullptr;
  std::string Problem;
  /// What the analysis may have claimed of this program, but Result lacks or
  /// has in a weaker form, since `opt` does not print it.
  std::set<std::string> LeftOut;
  Ending::Kind Death = Ending::Kind::Finished;
  /// The topFrames() of a crash.
  std::vector<std::string> Stack;
  /// Stable hashes of what the subject did, to guide a fuzzer.
  std::vector<uint64_t> Features;
  std::function<Judgement(const Oracle &)> RunCode;
  /// Whether it was given for many programs in one module, which may have
  /// swayed it. A failure counts only if it also shows alone.
  bool InCompany = false;
  /// Known only if runUntilHang() has had a twin.
  Agreement WithTwin = Agreement::Unknown;
  /// The twin's answer, if it is Different.
  std::unique_ptr<Answer> OfTwin;

  static Answer trouble(Kind What, const llvm::Twine &Problem);
};

/// Two crashes are Unknown, since they may or may not be one.
Agreement agreementOf(const Answer &Ours, const Answer &Theirs);

/// The names of flags, attributes and metadata that were taken out of programs.
using Dropped = std::set<std::string>;

class Subject {
public:
  virtual ~Subject() = default;

  /// The name of an analysis or a known subject, or the text of a pipeline.
  virtual std::string name() const = 0;

  /// Of its LLVM. Only the major version is known of an `opt`.
  virtual std::string version() const { return LLVM_VERSION_STRING; }

  /// The options that select this subject alone.
  virtual SubjectOptions options() const = 0;

  /// Runs on a copy of \p F's module, in this process: a crash or a hang in
  /// LLVM is the caller's to survive.
  virtual Answer run(const llvm::Function &F) = 0;

  /// An answer for each program. They have modules of their own, in one
  /// context.
  virtual std::vector<Answer>
  runAll(llvm::ArrayRef<const llvm::Function *> Programs);
  /// How many programs runAll() should be given at once.
  virtual size_t batchSize() const { return 1; }

  /// Whether its time grows with the square of a program's accesses, and soon
  /// dwarfs all else.
  virtual bool isQuadratic() const { return false; }

  /// As runAll(), but the programs after one that hangs are Skipped. \p
  /// OnOverdue is called when one may be hanging. If \p Twin is this subject in
  /// another `opt`, it gets the programs too.
  virtual std::vector<Answer>
  runUntilHang(llvm::ArrayRef<const llvm::Function *> Programs,
               llvm::function_ref<void()> /*OnOverdue*/, Subject * /*Twin*/) {
    return runAll(Programs);
  }

  /// Drops from a program what this subject's LLVM does not know, `optnone`,
  /// and any markers, which would be taken for its own claims. It keeps passes
  /// from relying on code that the oracle cannot run. It is called ahead of
  /// run(), on the copy that is then judged.
  virtual Dropped adapt(llvm::Module &M) const;

  /// Fails if the subject's tool no longer answers on a trivial program.
  virtual llvm::Error checkTool() { return llvm::Error::success(); }
};

/// Sets LLVM's flags, which last as long as the process, and makes the
/// subjects: laa and gvn if none is named. The error names the word at fault.
llvm::Expected<std::vector<std::unique_ptr<Subject>>>
createSubjects(const SubjectOptions &Options);

/// The same, but the name of a known subject stands for its row in the catalog.
/// That row's flags hold only while it runs, and yield to those of \p Options.
llvm::Expected<std::vector<std::unique_ptr<Subject>>>
createFuzzingSubjects(const SubjectOptions &Options);

/// The one subject that \p Options name. If they name none, that is `markers`,
/// whose claims are those that a program has already. Its flags hold only while
/// it runs, so a process can try many. They yield to those that
/// createSubjects() has set.
llvm::Expected<std::unique_ptr<Subject>>
createLoneSubject(const SubjectOptions &Options);

/// Whether createSubjects() has set this flag of the linked LLVM.
bool isFlagSet(llvm::StringRef Flag);

/// The `opt` of the linked LLVM's installation, or of another release beside
/// it.
std::string stockOpt(unsigned Release = LLVM_VERSION_MAJOR);

/// Takes `optnone` off every function, since passes would skip them, and with
/// it the `noinline` that it requires.
void removeOptNone(llvm::Module &M);

} // namespace ptrfuzz

#endif
