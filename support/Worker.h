// A child process that does work which may crash, hang or eat memory.
//
// The child's standard output and error are one pipe to the parent. Among
// whatever else is printed there, it sends JSON messages, framed as in RFC
// 7464, so the parent knows what it was doing when it printed its last words.
// A child that sends no message for too long counts as hung.

#ifndef PTRFUZZ_SUPPORT_WORKER_H
#define PTRFUZZ_SUPPORT_WORKER_H

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <sys/types.h>

namespace ptrfuzz {

/// 0 means no limit.
struct Limits {
  /// Between two messages.
  unsigned Seconds = 30;
  /// Of resident memory.
  unsigned Megabytes = 4096;
};

/// What a worker is doing, so that its parent knows whom to blame if it dies.
enum class Phase : uint8_t {
  /// ptrfuzz is reading, making or copying a program.
  Preparing,
  /// The code under test runs.
  Subject,
  Oracle,
  /// A finding, which has been saved, is being reduced.
  Reducing,
  /// A failure is being held against the reference.
  Comparing,
};

struct Activity {
  Phase Doing = Phase::Preparing;
  /// The position of the subject that it is about.
  size_t Subject = 0;

  auto fields() { return std::tie(Doing, Subject); }
};

struct Ending {
  enum class Kind : uint8_t {
    /// It ended with status 0.
    Finished,
    /// It faulted, aborted, or ended with another status.
    Crashed,
    Hung,
    OutOfMemory,
    /// Someone else ended it, which says nothing about its work.
    Killed,
  };

  Kind How = Kind::Finished;
  /// Such as "died of SIGSEGV" or "ran for more than 30 s".
  std::string Summary;
  /// The end of what it printed after its last message.
  std::string Output;
  /// If it exited by itself.
  int Status = 0;
  Activity Last;

  /// The first line that it printed.
  llvm::StringRef complaint() const {
    return llvm::StringRef(Output).split('\n').first.ltrim(": ");
  }
};

/// The cause of a finding in which the subject died.
llvm::StringRef causeOf(Ending::Kind Death);

/// Sends a message from a worker to its parent.
void sendToParent(const llvm::json::Value &Message);

/// Tells the parent what comes next, and how many seconds that may take.
void announce(Activity Next, unsigned Seconds);

/// Replaces this process by a program. Command[0] is its path.
[[noreturn]] void execute(llvm::ArrayRef<std::string> Command);

/// A worker ends with this object, and with this process however that ends.
/// It ignores Ctrl-C, which is the parent's to handle.
class Worker {
public:
  using Handler = llvm::function_ref<void(const llvm::json::Value &)>;

  /// Runs \p Body in a copy of this process, which must have no other threads.
  static llvm::Expected<std::unique_ptr<Worker>>
  fork(llvm::function_ref<void()> Body, Limits Allowed);

  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker();

  /// Returns when one of \p Workers has printed something, or after a moment.
  static void waitForAny(llvm::ArrayRef<const Worker *> Workers);

  /// Hands over the messages that have come, and enforces the limits. It does
  /// not block. Once it has returned an ending, do not call it again.
  std::optional<Ending> poll(Handler OnMessage = nullptr);

  /// Polls until the worker has ended.
  Ending finish(Handler OnMessage = nullptr);

  void signal(int Number) const;

  /// As the worker has last announced them.
  Activity Now;
  Limits Allowed;
  /// Where the worker's own output is copied to, if anywhere.
  llvm::raw_ostream *Echo = nullptr;

private:
  Worker(pid_t Pid, int Pipe, Limits Allowed)
      : Allowed(Allowed), Pid(Pid), Pipe(Pipe) {}

  bool receive(Handler OnMessage);
  void keepOutput(llvm::StringRef Text);
  std::optional<Ending> brokenLimit();
  int reap();

  using Clock = std::chrono::steady_clock;

  pid_t Pid;
  int Pipe;
  bool PipeClosed = false;
  std::string Unread;
  std::string Output;
  Clock::time_point LastCheck = Clock::now();
  Clock::duration Silence{};
};

} // namespace ptrfuzz

#endif
