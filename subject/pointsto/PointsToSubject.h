// A whole-program points-to analysis that is a program of its own: SVF, or
// whatever --external names. docs/points-to.md describes both.

#ifndef PTRFUZZ_SUBJECT_POINTSTO_POINTSTOSUBJECT_H
#define PTRFUZZ_SUBJECT_POINTSTO_POINTSTOSUBJECT_H

#include "subject/pointsto/Sets.h"
#include "subject/tool/ToolSubject.h"
#include "support/Run.h"

namespace ptrfuzz {

class PointsToSubject : public ToolSubject {
public:
  /// SVF's time grows faster than the size of its module.
  size_t batchSize() const override { return 48; }
  Dropped adapt(llvm::Module &M) const override;

protected:
  /// It reads the IR of that \p Release of LLVM.
  PointsToSubject(const SubjectOptions &Options, std::string Title,
                  unsigned Release);

  /// What to run on the module in \p File. It may write into \p Folder.
  virtual std::vector<std::string> command(const std::string &File,
                                           const std::string &Folder) const = 0;
  virtual llvm::Expected<std::unique_ptr<PointsToSets>>
  read(llvm::StringRef Output, const std::string &Folder,
       llvm::ArrayRef<std::vector<NamedPointer>> Asked) const = 0;
  virtual Answer failureOf(const RunResult &Run) const {
    return deathOfTool(Run.End);
  }

private:
  std::optional<Answer>
  tryBundle(llvm::ArrayRef<const llvm::Function *> Programs,
            llvm::MutableArrayRef<Answer> Out, Limits Allowed) override;

  unsigned Release;
};

/// The release of LLVM whose IR SVF reads.
inline constexpr unsigned SvfRelease = 21;

bool isSvfAnalysis(llvm::StringRef Name);
/// The path of `wpa`, and the arguments that select the analysis of \p Options.
llvm::Expected<std::vector<std::string>>
svfCommand(const SubjectOptions &Options);

/// \p Options name just that subject.
llvm::Expected<std::unique_ptr<Subject>>
createSvf(const SubjectOptions &Options);
llvm::Expected<std::unique_ptr<Subject>>
createExternal(const SubjectOptions &Options);

} // namespace ptrfuzz

#endif
