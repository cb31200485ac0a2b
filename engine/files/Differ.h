// Runs several builds or alias pipelines on the same programs, for `diff`.

#ifndef PTRFUZZ_ENGINE_FILES_DIFFER_H
#define PTRFUZZ_ENGINE_FILES_DIFFER_H

#include "engine/files/FileRunner.h"
#include "gen/Generator.h"

namespace ptrfuzz {

struct DiffSide {
  std::string Name;
  /// Every side names the same analyses and pipelines.
  SubjectOptions Subjects;
};

struct DiffRequest : FileRequest {
  /// The first is the baseline.
  std::vector<DiffSide> Sides;
  /// After the files come that many programs, as `ptrfuzz gen` makes them.
  uint64_t Count = 0;
  uint64_t Seed = 0;
  std::vector<const Shape *> Shapes;
};

/// What subjects print goes to \p Log. Fails only if no work can be done.
llvm::Error diffPrograms(const DiffRequest &Request, CheckListener &Listener,
                         llvm::raw_ostream &Log);

} // namespace ptrfuzz

#endif
