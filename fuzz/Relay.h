// What `check` and `diff` share: forked workers take turns at one list of work,
// each going on where the one before it died.

#ifndef PTRFUZZ_FUZZ_RELAY_H
#define PTRFUZZ_FUZZ_RELAY_H

#include "fuzz/Trial.h"

#include <map>

namespace ptrfuzz {

class Relay {
public:
  virtual ~Relay() = default;

protected:
  Relay(const Settings &Chosen, unsigned MaxFileMegabytes)
      : Chosen(Chosen), MaxFileMegabytes(MaxFileMegabytes) {}

  /// Reads those of \p Paths that are pipes, which a second worker could not
  /// read again.
  llvm::Error holdStreams(llvm::ArrayRef<std::string> Paths);
  /// Returns when a worker has come to the end. What they print goes to \p Log.
  llvm::Error runWorkers(llvm::raw_ostream &Log);

  // In the worker.
  virtual void work() = 0;
  llvm::Expected<std::unique_ptr<llvm::Module>>
  loadIR(const std::string &Path, llvm::LLVMContext &Context) const;
  static void sendResult(llvm::json::Object Result);
  static void sendError(const llvm::Twine &Problem);

  // In the parent.
  virtual void beforeWorker() = 0;
  virtual void onResult(const llvm::json::Object &Result) = 0;
  virtual void onError(llvm::StringRef Problem) = 0;
  /// Any other message.
  virtual void onProgress(const llvm::json::Object &Message) = 0;
  virtual void recover(const Ending &End) = 0;
  virtual Limits limits() const { return limitsFor(Doing, Chosen); }

  Phase Doing = Phase::Preparing;

private:
  const Settings &Chosen;
  unsigned MaxFileMegabytes;
  std::map<std::string, std::string> Streams;
};

} // namespace ptrfuzz

#endif
