// Evaluates what a list of inputs holds, for `check` and `diff`, and survives
// whatever happens.
//
// Each worker reads the inputs of its share, evaluates, and streams its
// results. If it dies, the next takes up the same item, with that death for the
// answer of the subject that was at hand. So the others are still judged. The
// results are handed on in order, however many workers there are. The calling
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
  unsigned Jobs = 1;
};

struct CheckListener {
  virtual ~CheckListener() = default;
  /// An object as `--json` prints it.
  virtual void onResult(const llvm::json::Object &Result) = 0;
  virtual void onBadInput(llvm::Error E) = 0;
  /// \p Items is how many have been found in the inputs that were read so far.
  virtual void onProgress(uint64_t /*Done*/, uint64_t /*Items*/,
                          uint64_t /*InputsRead*/) {}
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
  llvm::Error read(const std::string &Path, const ClangOptions &Clang,
                   llvm::LLVMContext &Context, Contents &Out) const;

  Engine TheEngine{Settings()};

private:
  /// An input, and an item in it.
  struct Position {
    uint64_t Input = 0;
    uint64_t Item = 0;

    auto operator<=>(const Position &) const = default;
    auto fields() { return std::tie(Input, Item); }
  };

  /// What one worker does, and those that follow it if it dies.
  struct Share {
    /// The first item that has no results yet.
    Position Next;
    uint64_t EndInput;
    /// It takes one of so many parts of the items of its input.
    uint64_t Part = 0;
    uint64_t Parts = 1;
    /// What earlier workers have learnt.
    std::set<uint64_t> Unreadable;
    std::map<std::pair<Position, size_t>, Ending> Deaths;
    std::optional<Position> UnbatchedUpTo;
  };

  struct Progress;
  using Window = llvm::ArrayRef<std::pair<Position, const Item *>>;

  std::vector<Share> divide(uint64_t Inputs, size_t BatchSize) const;
  void work(const Share &Own, size_t BatchSize);
  void evaluateAll(const Share &Own, Window Items);
  /// Returns what the user is to be told of it, if anything.
  std::string recover(Share &Own, const Progress &Last, const Ending &End);

  const FileRequest &Files;
  std::map<std::string, std::string> Streams;
};

} // namespace ptrfuzz

#endif
