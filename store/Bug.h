// What triage learns about findings. docs/triage.md describes the formats.

#ifndef PTRFUZZ_STORE_BUG_H
#define PTRFUZZ_STORE_BUG_H

#include "store/Record.h"

namespace ptrfuzz {

/// Tells bugs apart. Only a reduced finding has one.
struct BugSignature {
  /// The simplest subject that goes wrong.
  std::string Subject;
  /// A family of causes, such as "bounds", or how the subject died.
  std::string Symptom;
  /// What the reduced program still needs, or the top of a crash's stack.
  std::vector<std::string> Needs;

  auto operator<=>(const BugSignature &) const = default;

  /// Such as "laa: bounds: fork, huge-offset".
  std::string text() const;
  /// Readable, and safe as a file name whatever the signature holds.
  std::string id() const;
  /// What the id() of the signature with this text() ends in.
  static std::string hashOf(llvm::StringRef Text);
};

struct Reproducer {
  Record What;
  std::string Program;

  auto fields() { return std::tie(What, Program); }
};

/// A finding from which nothing more can be taken.
struct Reduced {
  BugSignature Signature;
  /// Its subject is that of the signature, and its witness fits Program.
  Record What;
  std::string Program;
  uint64_t Instructions = 0;
  /// If the subject is not the one in which it was found: the smallest program
  /// for that.
  std::optional<Reproducer> AsFound;
  /// The reference that has this failure too, if one does.
  std::string OldIn;
  /// Whether the reduction stopped early, since a list had its signature.
  bool Partial = false;

  /// That of its signature. An old failure never shares one with a new one.
  std::string id() const {
    return Signature.id() + (OldIn.empty() ? "" : "-old");
  }
};

/// All that is wrong in one finding's program.
struct Examination {
  /// The first is the one that the finding was about.
  std::vector<Reduced> Bugs;
  /// Why there is none.
  std::string Problem;
  /// The name of the reference that it was held against, if any.
  std::string Reference;
};

/// Whether a program that stock tools build goes wrong on a real processor.
struct Confirmation {
  bool Confirmed = false;
  /// For people: what differs, or why nothing was seen.
  std::string Summary;

  // The rest is set only if it is confirmed.

  /// The arguments of `opt` that make it go wrong, such as "-passes=gvn". There
  /// are none if it is the back end that goes wrong.
  std::vector<std::string> OptArguments;
  /// The IR that is built: the reduced program, with what it takes for a pass
  /// to act on a false claim.
  std::string Program;
  /// C source that sets up the witness, calls the program and prints.
  std::string Driver;
  /// Lines of POSIX shell that build and run program.ll and driver.c in the
  /// current folder, and leave what the two runs print in before.txt and
  /// after.txt. They take the `opt` under test from $OPT.
  std::vector<std::string> Commands;
  /// What the two runs printed, with how they ended.
  std::string Before;
  std::string After;
  /// Whether `default<O2>` with no flags shows it too.
  bool AtO2 = false;

  /// Program in C, if `clang -O2` or SVF is wrong about that too.
  std::string Source;
  /// As Commands, but from program.c. For SVF they only make program.bc.
  std::vector<std::string> SourceCommands;

  // For a points-to analysis, nothing is optimized. Program and Driver are
  // those of triage/confirm/Probes.h, and there is one run, which is in After.
};

/// Where a bug is.
struct Placement {
  /// For each installed release, by its major version: the verdict on the
  /// reduced program. `unsound` and `crash` mean that it has this bug.
  std::map<std::string, std::string> Releases;

  /// The major versions that have it, the oldest first.
  std::vector<unsigned> affected() const;
};

/// An entry in a list of known bugs.
struct KnownBug {
  /// As BugSignature::text() gives them. One bug may have a few.
  std::vector<std::string> Signatures;
  std::string Title;
  /// Why it is wrong, and why it is passed over.
  std::string Reason;
  /// Links to reports. None means that no report was found.
  std::vector<std::string> Upstream;
  /// Major versions. None means all.
  std::vector<uint64_t> Releases;
  /// If the language reference is unclear on it, or upstream disputes it: how.
  std::string Disputed;
  /// The function that is wrong, and its source file. Entries with the same
  /// function count as one cause.
  std::string Function;
  std::string File;
};

/// The entry of a list that a bug comes closest to.
struct Resemblance {
  /// The entry's title, or else its reason.
  std::string Title;
  std::vector<std::string> Upstream;
  /// From 0 to 1. It is 0 only for the very program that is the entry's
  /// example.
  double Distance = 1;
  std::string Disputed;
  std::string Function;
  std::string File;
};

struct Bug {
  /// The smallest of its findings.
  Reduced Example;
  /// The IDs of the findings that show it.
  std::vector<std::string> Findings;
  /// The subjects in which it was found.
  std::vector<std::string> Subjects;
  /// Why it does not fail a run: the entry that lists its signature, or one
  /// that is made up to name the reference.
  std::optional<KnownBug> Known;
  std::optional<Resemblance> Nearest;
  /// These are unset until triage has got that far.
  std::optional<Confirmation> Native;
  std::optional<Placement> Place;

  /// Whether it is shown to be the bug of Nearest, and so may have its title.
  bool isIdentified() const { return Nearest && Nearest->Distance == 0; }
  double distance() const { return Nearest ? Nearest->Distance : 1; }
};

llvm::json::Object toJSON(const Examination &E);
bool fromJSON(const llvm::json::Value &V, Examination &E, llvm::json::Path P);

llvm::json::Object toJSON(const KnownBug &K);
bool fromJSON(const llvm::json::Value &V, KnownBug &K, llvm::json::Path P);

llvm::json::Object toJSON(const Bug &B);
bool fromJSON(const llvm::json::Value &V, Bug &B, llvm::json::Path P);

} // namespace ptrfuzz

#endif
