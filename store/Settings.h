// Everything on a command line that bears on a verdict. A finding keeps it as
// arguments, so that it can be judged again in the same way.

#ifndef PTRFUZZ_STORE_SETTINGS_H
#define PTRFUZZ_STORE_SETTINGS_H

#include "native/CommandLine.h"
#include "native/Worker.h"
#include "subject/Subject.h"

namespace ptrfuzz {

struct Settings {
  SubjectOptions Subjects;
  OracleOptions Judging;
  /// For one subject on one program.
  Limits Allowed;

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
