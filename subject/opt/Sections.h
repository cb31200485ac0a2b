// Hands each program of a batch its own part of what `opt` printed.

#ifndef PTRFUZZ_SUBJECT_OPT_SECTIONS_H
#define PTRFUZZ_SUBJECT_OPT_SECTIONS_H

#include "subject/Subject.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace ptrfuzz {

inline llvm::Error cannotRead(llvm::StringRef Line) {
  return llvm::createStringError("cannot read this line of opt: `" +
                                 Line.trim() + "`");
}

/// A section starts with a line in which \p NameIn finds a function's name.
/// \p Read gets its lines, and an error from it makes the answer Unreadable.
inline void readSections(
    llvm::MutableArrayRef<Answer> Answers, llvm::StringRef Text,
    llvm::function_ref<llvm::StringRef(llvm::StringRef Line)> NameIn,
    llvm::function_ref<llvm::Error(Answer &, llvm::ArrayRef<llvm::StringRef>)>
        Read) {
  llvm::StringMap<std::vector<llvm::StringRef>> Sections;
  std::vector<llvm::StringRef> *Current = nullptr;
  for (const llvm::StringRef Line : llvm::split(Text, '\n')) {
    if (const llvm::StringRef Name = NameIn(Line); !Name.empty())
      Current = &Sections[Name];
    if (Current)
      Current->push_back(Line);
  }
  for (Answer &A : Answers) {
    const auto &Lines = Sections[A.Result->getName()];
    if (llvm::Error E = Lines.empty() ? llvm::createStringError(
                                            "opt printed nothing about it")
                                      : Read(A, Lines)) {
      A.What = Answer::Kind::Unreadable;
      A.Problem = toString(std::move(E));
    }
  }
}

/// The name in a line such as "Printing analysis 'X' for function 'f':".
inline llvm::StringRef printedFunction(llvm::StringRef Line) {
  return Line.starts_with(" ")
             ? ""
             : Line.split(" function '").second.rsplit('\'').first;
}

/// Whether \p Line is indented as an instruction is.
inline bool isIndentedOnce(llvm::StringRef Line) {
  return Line.starts_with("  ") && !Line.starts_with("   ");
}

} // namespace ptrfuzz

#endif
