// Everything on a command line that bears on a verdict. A finding keeps it as
// arguments, so that it can be judged again in the same way.

#ifndef PTRFUZZ_ENGINE_SETTINGS_H
#define PTRFUZZ_ENGINE_SETTINGS_H

#include "subject/Subject.h"
#include "support/CommandLine.h"
#include "support/Worker.h"

namespace ptrfuzz {

struct Settings {
  SubjectOptions Subjects;
  OracleOptions Judging;
  /// For one subject on one program.
  Limits Allowed;
  /// --solver-ration: the units that Z3 may use for each program on average. It
  /// is passed over while it is in debt. 0 is no limit.
  unsigned SolverRation = 0;

  /// Subjects, with the limits filled in.
  SubjectOptions subjects() const;

  /// The flags refer to this object.
  std::vector<Flag> subjectFlags();
  std::vector<Flag> oracleFlags();

  /// The arguments that turn the default oracleFlags() into these.
  std::vector<std::string> oracleArguments(Settings Defaults) const;
};

} // namespace ptrfuzz

#endif
