// Does numbered tasks in workers, so that a deadly task costs only itself. All
// of ptrfuzz's own child processes are supervised here.
//
// The parent must have no threads that its workers would need. Z3 starts some
// at its first query, so a parent that has used Z3 gives its workers none.

#ifndef PTRFUZZ_SUPPORT_PROCESSPOOL_H
#define PTRFUZZ_SUPPORT_PROCESSPOOL_H

#include "support/Message.h"
#include "support/Worker.h"
#include <deque>
#include <list>

namespace ptrfuzz {

struct PoolOptions {
  size_t Tasks = 1;
  /// The workers that run at one time. With one, the tasks are done in order.
  unsigned Workers = 1;
  /// Whether each task gets a new worker, which no earlier one has changed.
  bool Isolated = false;
  /// For one task, unless it announces others.
  Limits Allowed;
  /// Where the workers' own output is copied to, if anywhere.
  llvm::raw_ostream *Echo = nullptr;
};

/// What a ProcessPool does whatever its messages are.
class Supervisor {
public:
  explicit Supervisor(const PoolOptions &Options);
  virtual ~Supervisor() = default;

  /// Polls until all tasks are done. Fails only if no worker can be started.
  llvm::Error run();

  /// Starts the workers that are due, waits a moment for messages, and hands
  /// those over.
  llvm::Error poll();

  bool done() const { return Waiting.empty() && Running.empty(); }

  /// Null unless that task is under way.
  Worker *workerOf(size_t Task) const;

  /// Gives up the tasks that have no worker yet.
  void dropWaiting() { Waiting.clear(); }

  void killAll() { Running.clear(); }

  /// Runs in a worker.
  std::function<void(size_t Task)> Work;

  /// The worker has ended before Work returned. The result says whether a new
  /// worker is to start the same task again.
  std::function<bool(size_t Task, const Ending &)> OnExit;

private:
  virtual void receive(size_t Task, const llvm::json::Value &Wire) = 0;

  /// The tasks [Next, End), and the worker that does them.
  struct Share {
    size_t Next;
    size_t End;
    std::unique_ptr<Worker> Child;
  };

  PoolOptions Options;
  std::deque<Share> Waiting;
  std::list<Share> Running;
};

template <typename Message> class ProcessPool final : public Supervisor {
public:
  using Supervisor::Supervisor;

  /// For Work to call.
  static void send(const Message &M) {
    sendToParent(llvm::json::Array{encode(M)});
  }

  std::function<void(size_t Task, Message &)> OnMessage;

private:
  void receive(size_t Task, const llvm::json::Value &Wire) override {
    auto M = decode<Message>(Wire);
    OnMessage(Task, M);
  }
};

/// What became of a task that returns one value.
template <typename T> struct TaskResult {
  std::optional<T> Value;
  /// If there is none: the task's error, or else the Summary of its death.
  std::string Problem;
  std::optional<Ending> Death;
};

/// \p Do runs in a worker, and \p OnResult runs here, once for each task.
template <typename T>
llvm::Error
forEachTask(const PoolOptions &Options,
            llvm::function_ref<llvm::Expected<T>(size_t)> Do,
            llvm::function_ref<void(size_t, TaskResult<T> &)> OnResult) {
  using Reply = std::variant<ErrorMessage, T>;
  ProcessPool<Reply> Pool(Options);
  TaskResult<T> Result;
  Pool.Work = [&](size_t Task) {
    llvm::Expected<T> Made = Do(Task);
    Pool.send(Made ? Reply(std::move(*Made))
                   : ErrorMessage{toString(Made.takeError())});
  };
  Pool.OnMessage = [&](size_t Task, Reply &Sent) {
    Result = {};
    if (T *Value = std::get_if<T>(&Sent))
      Result.Value = std::move(*Value);
    else
      Result.Problem = std::get<ErrorMessage>(Sent).Text;
    OnResult(Task, Result);
  };
  Pool.OnExit = [&](size_t Task, const Ending &End) {
    OnResult(Task, Result = {std::nullopt, End.Summary, End});
    return false;
  };
  return Pool.run();
}

/// The same for one task. If no worker can be started, that is its Problem.
template <typename T>
TaskResult<T> runInWorker(llvm::function_ref<llvm::Expected<T>()> Do,
                          Limits Allowed = {},
                          llvm::raw_ostream *Echo = nullptr) {
  TaskResult<T> Result;
  if (llvm::Error E = forEachTask<T>(
          {.Allowed = Allowed, .Echo = Echo}, [&](size_t) { return Do(); },
          [&](size_t, TaskResult<T> &Made) { Result = std::move(Made); }))
    Result.Problem = toString(std::move(E));
  return Result;
}

} // namespace ptrfuzz

#endif
