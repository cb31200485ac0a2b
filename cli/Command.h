// A subcommand is one file that derives from Command, and one row in Main.cpp.

#ifndef PTRFUZZ_CLI_COMMAND_H
#define PTRFUZZ_CLI_COMMAND_H

#include "support/CommandLine.h"
#include "support/Message.h"
#include "triage/Outcome.h"

#include <memory>
#include <set>

namespace ptrfuzz {

enum class ExitStatus : uint8_t {
  Success = 0,
  Found = 1,
  BadInput = 2,
  /// For a reducer.
  Boring = Found,
  /// For `git bisect run`, to which every other small status means "bad".
  CannotTell = 125,
  StopBisect = 128,
};

inline ExitStatus statusOf(Outcome Result) {
  return static_cast<ExitStatus>(Result);
}

struct FlagGroup {
  llvm::StringRef Title;
  std::vector<Flag> Flags;
};

class Command {
public:
  virtual ~Command() = default;

  /// They refer to this object.
  virtual std::vector<FlagGroup> flags() = 0;

  /// An error is printed, and means statusOfError().
  virtual llvm::Expected<ExitStatus> run(llvm::ArrayRef<std::string> Words) = 0;

  virtual ExitStatus statusOfError() const { return ExitStatus::BadInput; }

  /// Whether the words after `--` are for a compiler. They are then put in
  /// CompilerFlags, and not among run()'s.
  virtual bool takesCompilerFlags() const { return false; }

  /// Set if there is a `--`.
  std::optional<std::vector<std::string>> CompilerFlags;

  /// How the user called ptrfuzz, for commands that are printed.
  std::string Invocation;
};

struct Subcommand {
  llvm::StringRef Name;
  llvm::StringRef Summary;
  /// What follows the name. Each later line is a whole command.
  llvm::StringRef Usage;
  std::unique_ptr<Command> (*Create)();
};

llvm::ArrayRef<Subcommand> subcommands();

std::unique_ptr<Command> createCompletionCommand();
std::unique_ptr<Command> createManualCommand();
std::unique_ptr<Command> createCheckCommand();
std::unique_ptr<Command> createGenCommand();
std::unique_ptr<Command> createFuzzCommand();
std::unique_ptr<Command> createReviewCommand();
std::unique_ptr<Command> createStatusCommand();
std::unique_ptr<Command> createDiffCommand();
std::unique_ptr<Command> createCorpusCommand();
std::unique_ptr<Command> createMergeCommand();
std::unique_ptr<Command> createReportCommand();
std::unique_ptr<Command> createListCommand();
std::unique_ptr<Command> createBisectCommand();
std::unique_ptr<Command> createInterestingCommand();
std::unique_ptr<Command> createTriageCommand();

/// Keeps the help from showing a default that the flag's own text explains.
inline Flag withoutDefault(Flag F) {
  F.Get = nullptr;
  return F;
}

/// --jobs, which also takes `all`.
Flag jobsFlag(unsigned &Jobs);

void printError(llvm::Error E);
void printWarning(llvm::StringRef Text);

/// Says what programs have lost to an older `opt`, if anything.
void printDropped(llvm::raw_ostream &OS, const std::set<std::string> &Names);

inline llvm::StringRef textOf(const llvm::json::Object &Result,
                              llvm::StringRef Key) {
  return Result.getString(Key).value_or("");
}

/// The list under that key of a result, if it has one.
inline std::vector<std::string> stringsOf(const llvm::json::Object &Result,
                                          llvm::StringRef Key) {
  const llvm::json::Value *List = Result.get(Key);
  return List ? decode<std::vector<std::string>>(*List)
              : std::vector<std::string>();
}

/// Such as "1 program" or "2 programs".
std::string counted(uint64_t Count, llvm::StringRef Noun);

inline constexpr llvm::StringLiteral SubjectTitle =
    "SUBJECT (default: --analysis laa --passes gvn; all but --aa-pipeline "
    "repeat)";

} // namespace ptrfuzz

#endif
