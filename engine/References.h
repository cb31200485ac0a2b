// The references of some subjects. Each is made when it is first needed.

#ifndef PTRFUZZ_ENGINE_REFERENCES_H
#define PTRFUZZ_ENGINE_REFERENCES_H

#include "engine/Reference.h"
#include <map>

namespace ptrfuzz {

class References {
public:
  References(ReferenceOptions Options = {}) : Options(std::move(Options)) {}

  /// Fails if the baseline cannot be run. Unless \p All subjects are tested, it
  /// also fails if the baseline lacks one.
  static llvm::Expected<References>
  create(const ReferenceOptions &Options,
         llvm::ArrayRef<std::unique_ptr<Subject>> Subjects, bool All);

  /// Null if \p S has none.
  llvm::Expected<Reference *> of(const Subject &S);

  /// Brings \p M down to what they know too.
  Dropped adapt(llvm::Module &M) const {
    return Any ? Any->adapt(M) : Dropped();
  }

  /// They share one tool.
  llvm::Error checkTool() {
    return Any ? Any->checkTool() : llvm::Error::success();
  }

  ReferenceOptions Options;

private:
  std::map<const Subject *, std::unique_ptr<Reference>> Made;
  Reference *Any = nullptr;
};

/// Fails if the tool of a subject or of their references no longer answers.
llvm::Error checkTools(llvm::ArrayRef<std::unique_ptr<Subject>> Subjects,
                       References &Others);

} // namespace ptrfuzz

#endif
