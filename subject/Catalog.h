// The subjects that ptrfuzz knows, and what makes each of them act.

#ifndef PTRFUZZ_SUBJECT_CATALOG_H
#define PTRFUZZ_SUBJECT_CATALOG_H

#include "gen/Generator.h"
#include "subject/Subject.h"

namespace ptrfuzz {

/// Lists have spaces between their words.
struct KnownSubject {
  llvm::StringRef Name;
  /// Its part of the work under --all. It grows with how much the subject
  /// reasons about pointers by itself, and with how often that has been wrong.
  /// With 0, it is no part of LLVM, nor of --all.
  unsigned Weight = 1;
  /// Unless it is one of SVF's analyses, it has one of these two.
  const Analysis *Kind;
  llvm::StringRef Pipeline;
  /// The first gets a third of that part for itself, and they share the rest.
  llvm::StringRef Shapes;
  llvm::StringRef AAPipeline;
  llvm::StringRef LLVMFlags;

  /// What `check` needs to run the same.
  SubjectOptions options() const;
  std::vector<const Shape *> shapes() const;
};

llvm::ArrayRef<KnownSubject> knownSubjects();

/// The shapes for `--llc`. A back end asks alias analysis within a block.
inline constexpr llvm::StringLiteral BackEndShapes =
    "narrowing global-chain copy-chain alias-query pieces stack-slots "
    "tail-calls";

struct KnownBackEnd {
  llvm::StringLiteral Target;
  /// As that of a subject.
  unsigned Weight;
};

/// Those that a campaign with `--all` tests, where their tools are installed.
inline constexpr KnownBackEnd BackEndsOfAll[] = {
    {"x86_64", 6}, {"aarch64", 2}, {"riscv64", 2}, {"mips", 2}};

/// Whether the pass of that name reasons about several functions at once.
bool looksAcrossFunctions(llvm::StringRef Pass);

/// Null if no subject has that name.
const KnownSubject *findKnownSubject(llvm::StringRef Name);

/// The shapes that make a subject act, given its name or the text of a
/// pipeline. All of them if no word of it is known.
std::vector<const Shape *> shapesFor(llvm::StringRef Subject);

} // namespace ptrfuzz

#endif
