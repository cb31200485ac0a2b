#include "support/Worker.h"
#include "support/Message.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace ptrfuzz {

static constexpr char RecordSeparator = '\x1e';
static constexpr auto Tick = 20ms;
static constexpr size_t MaxOutput = 2000;

StringRef causeOf(Ending::Kind Death) {
  if (Death == Ending::Kind::Hung)
    return "hang";
  return Death == Ending::Kind::OutOfMemory ? "out-of-memory" : "crash";
}

namespace {

struct Announcement {
  Activity Next;
  uint64_t Seconds;

  auto fields() { return std::tie(Next, Seconds); }
};

} // namespace

/// A frame has one of these keys.
static constexpr StringLiteral MessageKey = "m";
static constexpr StringLiteral AnnouncementKey = "a";

static void sendFrame(StringRef Key, const json::Value &Content) {
  outs().flush();
  SmallString<256> Frame;
  raw_svector_ostream(Frame)
      << RecordSeparator << "{\"" << Key << "\":" << Content << "}\n";
  errs() << Frame;
}

void sendToParent(const json::Value &Message) {
  sendFrame(MessageKey, Message);
}

void announce(Activity Next, unsigned Seconds) {
  sendFrame(AnnouncementKey, encode(Announcement{Next, Seconds}));
}

void execute(ArrayRef<std::string> Command) {
  std::vector<char *> Words;
  for (const std::string &Word : Command)
    Words.push_back(const_cast<char *>(Word.c_str()));
  Words.push_back(nullptr);
  execv(Words[0], Words.data());
  errs() << Command[0] << ": " << errnoAsErrorCode().message() << '\n';
  _exit(127);
}

static Error cannotStart() {
  return createStringError("cannot start a worker: " +
                           errnoAsErrorCode().message());
}

Expected<std::unique_ptr<Worker>> Worker::fork(function_ref<void()> Body,
                                               Limits Allowed) {
  std::array<int, 2> Ends{};
  if (pipe2(Ends.data(), O_CLOEXEC))
    return cannotStart();
  // Or the child would print it again.
  outs().flush();
  std::fflush(nullptr);
  pid_t Parent = getpid();
  pid_t Child = ::fork();
  if (Child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != Parent)
      _exit(1);
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, SIG_DFL);
    sys::Process::PreventCoreFiles();
    dup2(Ends[1], STDOUT_FILENO);
    dup2(Ends[1], STDERR_FILENO);
    Body();
    outs().flush();
    _exit(0);
  }
  close(Ends[1]);
  if (Child < 0) {
    close(Ends[0]);
    return cannotStart();
  }
  fcntl(Ends[0], F_SETFL, O_NONBLOCK);
  return std::unique_ptr<Worker>(new Worker(Child, Ends[0], Allowed));
}

Worker::~Worker() {
  if (Pid) {
    signal(SIGKILL);
    reap();
  }
  close(Pipe);
}

void Worker::signal(int Number) const {
  if (Pid)
    kill(Pid, Number);
}

int Worker::reap() {
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, Pid, &Status, 0);
  Pid = 0;
  return Status;
}

void Worker::waitForAny(ArrayRef<const Worker *> Workers) {
  SmallVector<pollfd> Pipes;
  for (const Worker *W : Workers)
    Pipes.push_back({.fd = W->Pipe, .events = POLLIN});
  ::poll(Pipes.data(), Pipes.size(), Tick.count());
}

void Worker::keepOutput(StringRef Text) {
  if (Echo)
    *Echo << Text;
  Output += Text;
  if (Output.size() > MaxOutput)
    Output.erase(0, Output.size() - MaxOutput);
}

/// Reads once, so that a worker that never stops printing cannot hold us.
/// Returns whether anything came.
bool Worker::receive(Handler OnMessage) {
  std::array<char, 65536> Buffer;
  ssize_t Count =
      sys::RetryAfterSignal(-1, read, Pipe, Buffer.data(), Buffer.size());
  PipeClosed = Count == 0;
  if (Count <= 0)
    return false;
  Unread.append(Buffer.data(), Count);

  StringRef Rest = Unread;
  while (true) {
    StringRef Plain = Rest.substr(0, Rest.find(RecordSeparator));
    keepOutput(Plain);
    Rest = Rest.drop_front(Plain.size());
    size_t End = Rest.find('\n');
    if (End == StringRef::npos)
      break;
    StringRef Line = Rest.take_front(End + 1);
    Rest = Rest.drop_front(Line.size());
    std::optional<json::Value> Message =
        expectedToOptional(json::parse(Line.drop_front()));
    if (!Message || !Message->getAsObject()) {
      keepOutput(Line);
      continue;
    }
    Output.clear();
    Silence = {};
    if (const json::Value *Told =
            Message->getAsObject()->get(AnnouncementKey)) {
      const auto [Next, Seconds] = decode<Announcement>(*Told);
      Now = Next;
      Allowed.Seconds = Seconds;
    }
    if (const json::Value *Sent = Message->getAsObject()->get(MessageKey);
        Sent && OnMessage)
      OnMessage(*Sent);
  }
  Unread.erase(0, Unread.size() - Rest.size());
  return true;
}

std::optional<Ending> Worker::brokenLimit() {
  const Clock::duration Passed = Clock::now() - LastCheck;
  if (Passed < Tick)
    return std::nullopt;
  // Time in which nobody watched, as after Ctrl-Z, is no sign of a hang.
  Silence += std::min<Clock::duration>(Passed, 10 * Tick);
  LastCheck += Passed;
  if (Allowed.Seconds && Silence > std::chrono::seconds(Allowed.Seconds))
    return Ending{Ending::Kind::Hung,
                  formatv("ran for more than {0} s", Allowed.Seconds)};

  // RLIMIT_AS would count the address space that sanitizers reserve, and would
  // end the worker in a way that looks like any other crash.
  uint64_t Mapped = 0;
  uint64_t Resident = 0;
  std::ifstream(formatv("/proc/{0}/statm", Pid)) >> Mapped >> Resident;
  uint64_t Megabytes = (Resident * sys::Process::getPageSizeEstimate()) >> 20;
  if (Allowed.Megabytes && Megabytes > Allowed.Megabytes)
    return Ending{Ending::Kind::OutOfMemory,
                  formatv("used more than {0} MiB", Allowed.Megabytes)};
  return std::nullopt;
}

static Ending endingOf(int Status) {
  if (WIFEXITED(Status))
    return {WEXITSTATUS(Status) ? Ending::Kind::Crashed
                                : Ending::Kind::Finished,
            formatv("exited with status {0}", WEXITSTATUS(Status)), "",
            WEXITSTATUS(Status)};
  int Signal = WTERMSIG(Status);
  bool Fault = is_contained(
      {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS}, Signal);
  const char *Name = sigabbrev_np(Signal);
  return {Fault ? Ending::Kind::Crashed : Ending::Kind::Killed,
          formatv("died of SIG{0}", Name ? Name : std::to_string(Signal))};
}

std::optional<Ending> Worker::poll(Handler OnMessage) {
  receive(OnMessage);
  std::optional<Ending> End = PipeClosed ? endingOf(reap()) : brokenLimit();
  if (!End)
    return std::nullopt;
  if (!PipeClosed) {
    signal(SIGKILL);
    reap();
    while (receive(OnMessage)) {
    }
  }
  End->Output = StringRef(Output).trim();
  End->Last = Now;
  return End;
}

Ending Worker::finish(Handler OnMessage) {
  while (true) {
    waitForAny(this);
    if (std::optional<Ending> End = poll(OnMessage))
      return *End;
  }
}

} // namespace ptrfuzz
