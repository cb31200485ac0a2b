#include "store/Record.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

std::vector<std::string> Record::checkArguments(const std::string &Path) const {
  std::vector<std::string> Arguments = {"check"};
  append_range(Arguments, SubjectArguments);
  append_range(Arguments, OracleArguments);
  Arguments.push_back(Path.starts_with('-') ? "./" + Path : Path);
  return Arguments;
}

void Record::setFailure(const Failure &F) {
  Kind.Cause = F.Cause;
  Kind.Traits = F.Found ? F.Found->Traits : join(F.Place, ", ");
  if (!F.Found && F.Place.empty()) {
    StringRef Summary = StringRef(F.Detail).split('\n').first;
    Summary.consume_front("the subject ");
    Kind.Traits = json::fixUTF8(Summary);
  }
  Result = nameOf(F.Found ? Verdict::Unsound : Verdict::Crash);
  Detail = F.Detail;
  Violation = F.Found;
}

Expected<Settings> Record::settings() const {
  Settings Chosen;
  if (Error E = parseFlags(Chosen.subjectFlags(), SubjectArguments).takeError())
    return E;
  if (Error E = parseFlags(Chosen.oracleFlags(), OracleArguments).takeError())
    return E;
  return Chosen;
}

Record recordFor(const Subject &S, const Settings &Chosen,
                 std::string Function) {
  // One program alone has saved nothing, so a ration would keep Z3 from it.
  Settings Alone = Chosen;
  Alone.SolverRation = 0;
  return {.Kind = {.Subject = S.name()},
          .Function = std::move(Function),
          .SubjectArguments = S.options().arguments(),
          .OracleArguments = Alone.oracleArguments(Settings()),
          .LLVMVersion = S.version()};
}

json::Object toJSON(const Record &R) {
  json::Object O = toJSON(R.Kind);
  O["verdict"] = R.Result;
  O["function"] = R.Function;
  O["subject_arguments"] = R.SubjectArguments;
  O["oracle_arguments"] = R.OracleArguments;
  O["llvm"] = R.LLVMVersion;
  if (!R.Detail.empty())
    O["detail"] = json::fixUTF8(R.Detail);
  if (!R.Baseline.empty())
    O["baseline"] = json::fixUTF8(R.Baseline);
  if (R.Violation)
    O["finding"] = *R.Violation;
  return O;
}

bool fromJSON(const json::Value &V, Record &R, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && fromJSON(V, R.Kind, P) && O.map("verdict", R.Result) &&
         O.map("function", R.Function) &&
         O.map("subject_arguments", R.SubjectArguments) &&
         O.map("oracle_arguments", R.OracleArguments) &&
         O.map("llvm", R.LLVMVersion) && O.mapOptional("detail", R.Detail) &&
         O.mapOptional("baseline", R.Baseline) && O.map("finding", R.Violation);
}

} // namespace ptrfuzz
