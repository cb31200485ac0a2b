// Many programs in one module, since starting a tool costs far more than any
// one of them. Each global gets its program's number as a suffix, and loses it
// again on the way back. Library functions keep their names, which have a
// meaning.

#ifndef PTRFUZZ_SUBJECT_TOOL_BUNDLE_H
#define PTRFUZZ_SUBJECT_TOOL_BUNDLE_H

#include "subject/Subject.h"

namespace ptrfuzz {

class Bundle {
public:
  /// The positions of programs that can share a module. One that has more
  /// than \p Most instructions takes no more.
  static std::vector<std::vector<size_t>>
  groupsOf(llvm::ArrayRef<const llvm::Function *> Programs, size_t Most);

  /// \p Prepare may change the copy of each program, whose globals have their
  /// suffixes by then.
  static llvm::Expected<Bundle>
  of(llvm::ArrayRef<const llvm::Function *> Programs,
     llvm::function_ref<void(size_t Index, llvm::Function &Entry)> Prepare);

  llvm::Module &module() const { return *Whole; }
  /// Makes \p Output, which was read anew, use this module's struct types.
  llvm::Expected<std::unique_ptr<llvm::Module>>
  adopt(std::unique_ptr<llvm::Module> Output) const;
  /// For each program, whether two outputs are sure to have the same of it.
  std::vector<bool> printedAlike(llvm::StringRef One,
                                 llvm::StringRef Other) const;
  /// Null if it is gone.
  const llvm::Function *entryIn(size_t Index, const llvm::Module &From) const {
    return From.getFunction(Names[Index][0]);
  }
  /// Copies a program out of this module or of what became of it, into Owner
  /// and Result. Result is null if it is gone.
  Answer copyOut(size_t Index, const llvm::Module &From) const;
  static void dropSuffixes(Answer &A);

private:
  std::unique_ptr<llvm::Module> Whole;
  /// The names of each program's function, and then of its other globals
  /// but for declared functions.
  std::vector<std::vector<std::string>> Names;
};

} // namespace ptrfuzz

#endif
