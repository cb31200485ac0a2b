// All that ptrfuzz knows of one of LLVM's analyses. Each has a folder that
// defines one of these, and a row in Catalog.cpp that names it.

#ifndef PTRFUZZ_SUBJECT_ANALYSIS_H
#define PTRFUZZ_SUBJECT_ANALYSIS_H

#include "subject/Subject.h"
#include "llvm/IR/PassManager.h"

namespace ptrfuzz {

using Lines = std::vector<std::string>;

/// Passes for `opt` to run.
struct OptRequest {
  /// Function passes.
  std::string Pipeline;
  std::vector<std::string> Flags;
  /// An alias analysis without which they get nowhere.
  llvm::StringRef NeedsAA;
};

struct Analysis {
  /// For --analysis, and for the title of a report.
  llvm::StringLiteral Name;
  llvm::StringLiteral Title;
  /// Whether it is whatever --aa-pipeline names, and is blamed by that name.
  bool IsAliasPipeline = false;
  /// Whether its claims are about whole loops.
  bool IsAboutLoops = false;

  /// Asks the linked LLVM. A.Result is a copy of the program, for it to add
  /// markers to. It sets What, and Problem or Features as they apply.
  void (*WriteClaims)(Answer &A, llvm::FunctionAnalysisManager &);

  /// If `opt` has no printer for it, this adds instructions to a program that
  /// passes answer by folding them. Read takes them out again. With \p Only,
  /// they ask about the value of that name alone.
  void (*AddProbes)(llvm::Function &, llvm::StringRef Only) = nullptr;

  /// What makes an `opt` of that release print it.
  OptRequest (*Print)(unsigned Release);

  /// Turns what that wrote to standard error for a batch into the same markers.
  /// Each Result is a copy of a program as `opt` saw it: every value and block
  /// has a name, and no two programs share a function's. The text also covers
  /// the functions that they call. What cannot be read is Unreadable.
  void (*Read)(llvm::MutableArrayRef<Answer>, llvm::StringRef Text,
               unsigned Release);

  /// Where -O2 first uses it after inlining: in that run of that pass.
  llvm::StringLiteral Pass;
  unsigned Turn = 1;

  /// The passes whose failures may be its fault, with spaces between them. If
  /// it is empty, any other subject's may be.
  llvm::StringLiteral Users;

  /// The passes that may turn a false answer into wrong code, the likeliest
  /// first.
  std::vector<OptRequest> (*Consumers)(llvm::StringRef Symptom,
                                       const llvm::Triple &Target);

  /// For a lit test: those of the printed lines that hold the false answer.
  Lines (*FalseAnswer)(const Lines &Printed, llvm::StringRef Symptom,
                       const Finding &, const llvm::Function &);
};

/// LLVM's, in the order of the catalog.
llvm::ArrayRef<const Analysis *> allAnalyses();

/// The names that --analysis takes.
std::vector<llvm::StringRef> analysisNames();

/// Null if no analysis of LLVM's has that name.
const Analysis *findAnalysis(llvm::StringRef Name);

/// Gives each value and block a name, by which printed text can refer to it.
void nameValues(llvm::Function &F);

/// The arguments of `opt` that print it under \p Options.
Lines printerArguments(const SubjectOptions &Options, OptRequest Request);

} // namespace ptrfuzz

#endif
