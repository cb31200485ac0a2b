// Evaluates what a list of inputs holds, for `check` and `diff`, and survives
// whatever happens.
//
// One worker at a time reads the inputs, evaluates, and streams its results. If
// it dies, the next takes up the same item, with that death for the answer of
// the subject that was at hand. So the others are still judged. The calling
// process never parses IR and never starts Z3.

#ifndef PTRFUZZ_ENGINE_FILES_FILERUNNER_H
#define PTRFUZZ_ENGINE_FILES_FILERUNNER_H

#include "engine/Engine.h"
#include "ir/ProgramFile.h"
#include "subject/source/ClangOptions.h"

namespace ptrfuzz {

struct FileRequest {
  std::vector<std::string> Files;
  /// For those that are C or C++.
  ClangOptions Clang;
  Settings Chosen;
  unsigned MaxFileMegabytes = DefaultMaxFileMegabytes;
};

struct CheckListener {
  virtual ~CheckListener() = default;
  /// An object as `--json` prints it.
  virtual void onResult(const llvm::json::Object &Result) = 0;
  virtual void onBadInput(llvm::Error E) = 0;
};

class FileRunner {
public:
  virtual ~FileRunner() = default;

  /// An entry point, and the subjects that are to see it together.
  struct Item {
    const llvm::Function *Entry;
    std::vector<Subject *> Subjects;
    /// The keys that each of its results gets.
    llvm::json::Object Label;
    /// Whether it is judged where it lies, and not copied and adapted.
    bool InPlace = false;
  };

  /// What one input holds, and all that its items refer to.
  struct Contents {
    std::vector<std::unique_ptr<llvm::Module>> Modules;
    std::vector<std::unique_ptr<Subject>> Subjects;
    std::vector<Item> Items;
    /// What is wrong with a part of it.
    std::vector<std::string> Problems;
  };

  /// A result, or else why there is none.
  struct Row {
    llvm::json::Object Keys;
    std::string Problem;

    auto fields() { return std::tie(Keys, Problem); }
  };

protected:
  explicit FileRunner(const FileRequest &Request) : Files(Request) {}

  /// Reads those of \p Paths that are pipes, which a second worker could not
  /// read again.
  llvm::Error holdStreams(llvm::ArrayRef<std::string> Paths);

  /// Goes through so many inputs, and gives the subjects so many items at once.
  /// What they print goes to \p Log. Fails only if no work can be done.
  llvm::Error run(uint64_t Inputs, size_t BatchSize, CheckListener &Listener,
                  llvm::raw_ostream &Log);

  virtual std::string nameOf(uint64_t Input) const = 0;

  // The rest runs in the worker.
  virtual llvm::Error load(uint64_t Input, llvm::LLVMContext &Context,
                           Contents &Out) = 0;
  virtual std::vector<Row>
  report(const Item &Work, llvm::MutableArrayRef<Evaluation> Results) = 0;

  /// Adds the file's module to \p Out.
  llvm::Error read(const std::string &Path, llvm::LLVMContext &Context,
                   Contents &Out) const;

  Engine TheEngine{Settings()};

private:
  /// An input, and an item in it.
  struct Position {
    uint64_t Input = 0;
    uint64_t Item = 0;

    auto operator<=>(const Position &) const = default;
    auto fields() { return std::tie(Input, Item); }
  };

  struct Progress;
  using Window = llvm::ArrayRef<std::pair<Position, const Item *>>;

  void work(uint64_t Inputs, size_t BatchSize);
  void evaluateAll(Window Items);
  /// Returns what the user is to be told of it, if anything.
  std::string recover(const Progress &Last, const Ending &End);

  const FileRequest &Files;
  std::map<std::string, std::string> Streams;

  /// The first item that has no results yet.
  Position Next;
  /// What earlier workers have learnt.
  std::set<uint64_t> Unreadable;
  std::map<std::pair<Position, size_t>, Ending> Deaths;
  std::optional<Position> UnbatchedUpTo;
};

} // namespace ptrfuzz

#endif
