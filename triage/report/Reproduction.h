// How a stock tool shows a bug: the command, and the part of its output that is
// wrong. The lit test, the script and the draft all rest on this.

#ifndef PTRFUZZ_TRIAGE_REPORT_REPRODUCTION_H
#define PTRFUZZ_TRIAGE_REPORT_REPRODUCTION_H

#include "store/Bug.h"
#include "subject/opt/PrintedLines.h"
#include "llvm/IR/Function.h"

namespace ptrfuzz::report {

struct Reproduction {
  enum class Kind : uint8_t { Rewrites, Prints, Crashes, Exhausts };

  Kind What = Kind::Rewrites;
  /// "opt", "llc" for the back end, or "wpa" for SVF.
  std::string Tool = "opt";
  unsigned Release = LLVM_VERSION_MAJOR;
  std::vector<std::string> Arguments;
  /// The program, as that release reads it.
  std::string Program;
  /// For Rewrites: the tool's output, less the lines that name its input.
  std::string Output;
  /// Lines that follow one another in the output, and no longer all do once the
  /// bug is fixed. Normalizer has been applied to them.
  std::vector<std::string> Wrong;
  /// The passes, options and flags in use that `default<O2>` lacks.
  std::vector<std::string> OffByDefault;
  /// For Exhausts: what the tool does not make do with.
  Limits Allowed;

  /// The command for program.ll in the current folder.
  std::string command() const;
};

/// A shell pipeline that rids a tool's output of what varies between runs, of
/// spare blanks, and of bytes that are not printable.
extern const llvm::StringLiteral Normalizer;

/// Runs the tool on \p F, the function of \p R. Fails if the tool cannot be run
/// or does not show the bug.
llvm::Expected<Reproduction> reproduce(const Reduced &R, llvm::Function &F);

} // namespace ptrfuzz::report

#endif
