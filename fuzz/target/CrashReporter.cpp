#include "fuzz/target/CrashReporter.h"
#include "engine/Phase.h"
#include "store/Versioned.h"
#include "support/ProcessPool.h"
#include "support/Run.h"
#include "triage/identify/Examine.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace ptrfuzz {

namespace {
/// A finding on its way to another process.
struct Parcel {
  Reproducer Found;
  /// Whether the subject gets a process for each program.
  bool Isolated = false;
  KnownBugOptions Known;

  auto fields() {
    return std::tie(Found, Isolated, Known.Files, Known.WithoutShipped,
                    Known.Baseline);
  }
};

} // namespace

Error reduceFinding(const std::string &Path) {
  Expected<std::string> Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  Expected<json::Value> Wire = json::parse(*Text);
  if (!Wire)
    return Wire.takeError();
  const auto P = decode<Parcel>(*Wire);
  Expected<KnownBugs> Known = KnownBugs::load(P.Known);
  if (!Known)
    return Known.takeError();
  Expected<Examination> Result =
      examine(P.Found.What, P.Found.Program, &*Known, P.Isolated);
  if (!Result)
    return Result.takeError();
  // A subject may print too.
  outs() << '\0' << printVersioned(toJSON(*Result));
  return Error::success();
}

static Expected<Examination> reduceInChild(const Parcel &P) {
  Expected<Settings> Chosen = P.Found.What.settings();
  if (!Chosen)
    return Chosen.takeError();
  // In memory, since no folder may be writable. The child inherits it.
  const int File = memfd_create("finding", 0);
  if (File < 0)
    return errorCodeToError(errnoAsErrorCode());
  scope_exit Close([&] { close(File); });
  raw_fd_ostream(File, /*shouldClose=*/false) << encode(P);
  Expected<std::string> Text = outputOf(
      {"/proc/self/exe", ReduceFlag.str(), "/proc/self/fd/" + itostr(File)},
      {.Allowed = limitsFor(Phase::Reducing, *Chosen)});
  if (!Text)
    return Text.takeError();
  return parseVersioned<Examination>(StringRef(*Text).rsplit('\0').second,
                                     "the reduction");
}

static Examination reduce(const Reproducer &Found,
                          const KnownBugOptions &Known) {
  if (auto Quick =
          expectedToOptional(reduceInChild({Found, /*Isolated=*/false, Known})))
    return std::move(*Quick);
  // A smaller program may have killed the subject.
  Expected<Examination> Careful =
      reduceInChild({Found, /*Isolated=*/true, Known});
  if (!Careful)
    return {.Problem = toString(Careful.takeError())};
  return std::move(*Careful);
}

/// libFuzzer's -timeout is a SIGALRM, at which it looks how long the present
/// input has run. One that is held back until the next input finds no delay.
static void holdTimeout(bool Hold) {
  sigset_t Alarm;
  sigemptyset(&Alarm);
  sigaddset(&Alarm, SIGALRM);
  pthread_sigmask(Hold ? SIG_BLOCK : SIG_UNBLOCK, &Alarm, nullptr);
}

void CrashReporter::beginInput() { holdTimeout(false); }

/// A folder that cannot be written loses nothing: the input is the artifact.
static std::string describeSaving(Expected<std::string> Folder) {
  return Folder ? "saved in " + *Folder
                : "not saved: " + toString(Folder.takeError());
}

void CrashReporter::note(WorkFolder::Shelf Where, const Record &R,
                         StringRef Program) {
  if (Where == WorkFolder::Shelf::Findings)
    return Noted.push_back({R, Program.str()});
  std::string Line = "ptrfuzz: BUG IN PTRFUZZ: " + R.Detail + ": " +
                     describeSaving(Work.save(Where, R, Program)) + '\n';
  if (Mentioned.insert(Line).second)
    errs() << Line;
}

std::optional<CrashReporter::Alarm> CrashReporter::firstNew() {
  for (Reproducer &Found : std::exchange(Noted, {})) {
    const FindingKind &Kind = Found.What.Kind;
    if (Budgeted && Bugs.mayKnow(Found.What) &&
        !Bugs.affords(Found.What, Found.Program))
      continue;
    holdTimeout(true);
    const KnownBugs &Known = Bugs.lists();
    Examination Examined = reduce(Found, Known.Options);
    // Only a reduced finding can be called known.
    if (Examined.Bugs.empty())
      return Alarm{Kind.Subject + ": " + Kind.Cause, Found, Examined};
    Bugs.learn(Kind, Examined);
    for (const Reduced &Bug : Examined.Bugs) {
      const std::string Signature = Bug.Signature.text();
      if (!Known.excuses(Bug))
        return Alarm{Signature, Found, Examined,
                     Bug.AsFound ? Bug.AsFound->Program : Bug.Program};
      if (Mentioned.insert(Signature).second)
        errs() << "ptrfuzz: known bug, passed over: " << Signature << '\n';
    }
  }
  return std::nullopt;
}

void CrashReporter::finishInput() {
  if (Wanted == "")
    return Noted.clear();
  if (std::optional<Alarm> A = firstNew();
      A && (!Wanted || Wanted == A->Signature))
    raise(*A);
}

/// ClusterFuzz takes digits out of a message before it compares.
static std::string hashInLetters(StringRef Text) {
  std::string Letters = contentName(Text).substr(0, 12);
  for (char &C : Letters)
    C = 'k' + hexDigitValue(C);
  return Letters;
}

void CrashReporter::raise(const Alarm &A) {
  const Record &R = A.Found.What;
  errs() << "ptrfuzz: finding: " << A.Signature << '\n';
  if (R.Violation)
    print(errs(), *R.Violation);
  else
    errs() << "  " << R.Detail << '\n';
  if (A.Smallest.empty())
    errs() << "It was not reduced: " << A.Examined.Problem << '\n';
  else
    errs() << "It reduces to:\n" << A.Smallest;

  Expected<std::string> Folder =
      Work.keep(WorkFolder::Shelf::Findings, R, A.Found.Program);
  // Triage makes it again if it is missing.
  if (Folder && !A.Examined.Bugs.empty())
    consumeError(
        Work.saveExamination(sys::path::filename(*Folder), A.Examined));
  errs() << "ptrfuzz: " << describeSaving(std::move(Folder)) << '\n'
         << "DEDUP_TOKEN: " << A.Signature << '\n'
         << "ptrfuzz-target: Assertion `FuzzerHash="
         << hashInLetters(A.Signature) << ' ' << A.Signature << "' failed.\n";
  std::abort();
}

std::string CrashReporter::aimAt(function_ref<void()> Test) {
  Noted = runInWorker<std::vector<Reproducer>>([&] {
            Test();
            return Noted;
          }).Value.value_or(std::vector<Reproducer>());
  const Alarm A = firstNew().value_or(Alarm());
  Wanted = A.Signature;
  return A.Smallest;
}

} // namespace ptrfuzz
