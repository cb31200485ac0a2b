#include "store/Bug.h"
#include "ir/ProgramFile.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

std::string BugSignature::text() const {
  return Subject + ": " + Symptom + (Needs.empty() ? "" : ": ") +
         join(Needs, ", ");
}

std::string BugSignature::id() const {
  std::string Name;
  for (char C : Subject.substr(0, 24) + "-" + Symptom + "-" + join(Needs, "-"))
    if (isAlnum(C))
      Name += C;
    else if (!Name.empty() && Name.back() != '-')
      Name += '-';
  return StringRef(Name).take_front(64).rtrim('-').str() + "-" + hashOf(text());
}

std::string BugSignature::hashOf(StringRef Text) {
  return contentName(Text).substr(0, 6);
}

std::vector<unsigned> Placement::affected() const {
  std::vector<unsigned> Majors;
  for (const auto &[Release, Result] : Releases)
    if (unsigned Major = 0; to_integer(Release, Major) &&
                            (Result == "unsound" || Result == "crash"))
      Majors.push_back(Major);
  sort(Majors);
  return Majors;
}

static bool fromJSON(const json::Value &V, Reproducer &S, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("record", S.What) && O.map("program", S.Program);
}

static json::Object toJSON(const Reduced &R) {
  json::Object O{
      {"signature", R.Signature.text()}, {"subject", R.Signature.Subject},
      {"symptom", R.Signature.Symptom},  {"needs", R.Signature.Needs},
      {"record", toJSON(R.What)},        {"program", R.Program},
      {"instructions", R.Instructions}};
  if (!R.OldIn.empty())
    O["old_in"] = json::fixUTF8(R.OldIn);
  if (R.Partial)
    O["partial"] = true;
  if (R.AsFound)
    O["as_found"] = json::Object{{"record", toJSON(R.AsFound->What)},
                                 {"program", R.AsFound->Program}};
  return O;
}

static bool fromJSON(const json::Value &V, Reduced &R, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("subject", R.Signature.Subject) &&
         O.map("symptom", R.Signature.Symptom) &&
         O.map("needs", R.Signature.Needs) && O.map("record", R.What) &&
         O.map("program", R.Program) && O.map("instructions", R.Instructions) &&
         O.map("as_found", R.AsFound) && O.mapOptional("old_in", R.OldIn) &&
         O.mapOptional("partial", R.Partial);
}

json::Object toJSON(const Examination &E) {
  json::Array Bugs;
  for (const Reduced &R : E.Bugs)
    Bugs.push_back(toJSON(R));
  return json::Object{{"bugs", std::move(Bugs)},
                      {"problem", json::fixUTF8(E.Problem)},
                      {"reference", json::fixUTF8(E.Reference)}};
}

bool fromJSON(const json::Value &V, Examination &E, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("bugs", E.Bugs) && O.map("problem", E.Problem) &&
         O.mapOptional("reference", E.Reference);
}

static json::Object toJSON(const Confirmation &C) {
  return json::Object{{"confirmed", C.Confirmed},
                      {"summary", json::fixUTF8(C.Summary)},
                      {"opt_arguments", C.OptArguments},
                      {"program", C.Program},
                      {"driver", C.Driver},
                      {"commands", C.Commands},
                      {"before", json::fixUTF8(C.Before)},
                      {"after", json::fixUTF8(C.After)},
                      {"at_o2", C.AtO2},
                      {"source", C.Source},
                      {"source_commands", C.SourceCommands}};
}

static bool fromJSON(const json::Value &V, Confirmation &C, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("confirmed", C.Confirmed) && O.map("summary", C.Summary) &&
         O.map("opt_arguments", C.OptArguments) &&
         O.map("program", C.Program) && O.map("driver", C.Driver) &&
         O.map("commands", C.Commands) && O.map("before", C.Before) &&
         O.map("after", C.After) && O.map("at_o2", C.AtO2) &&
         O.mapOptional("source", C.Source) &&
         O.mapOptional("source_commands", C.SourceCommands);
}

static bool fromJSON(const json::Value &V, Placement &Place, json::Path P) {
  return fromJSON(V, Place.Releases, P);
}

json::Object toJSON(const KnownBug &K) {
  return json::Object{{"signatures", K.Signatures}, {"title", K.Title},
                      {"reason", K.Reason},         {"upstream", K.Upstream},
                      {"releases", K.Releases},     {"disputed", K.Disputed},
                      {"function", K.Function},     {"file", K.File}};
}

bool fromJSON(const json::Value &V, KnownBug &K, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("signatures", K.Signatures) &&
         O.mapOptional("title", K.Title) && O.map("reason", K.Reason) &&
         O.mapOptional("upstream", K.Upstream) &&
         O.mapOptional("releases", K.Releases) &&
         O.mapOptional("disputed", K.Disputed) &&
         O.mapOptional("function", K.Function) && O.mapOptional("file", K.File);
}

static bool fromJSON(const json::Value &V, Resemblance &R, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("title", R.Title) && O.map("upstream", R.Upstream) &&
         O.map("distance", R.Distance) &&
         O.mapOptional("disputed", R.Disputed) &&
         O.mapOptional("function", R.Function) && O.mapOptional("file", R.File);
}

json::Object toJSON(const Bug &B) {
  json::Object O = toJSON(B.Example);
  O["id"] = B.Example.id();
  O["findings"] = B.Findings;
  O["subjects"] = B.Subjects;
  if (B.Known)
    O["known"] = toJSON(*B.Known);
  if (B.Nearest)
    O["resembles"] = json::Object{
        {"title", B.Nearest->Title},       {"upstream", B.Nearest->Upstream},
        {"distance", B.Nearest->Distance}, {"disputed", B.Nearest->Disputed},
        {"function", B.Nearest->Function}, {"file", B.Nearest->File}};
  if (B.Native)
    O["native"] = toJSON(*B.Native);
  if (B.Place) {
    json::Object Releases;
    for (const auto &[Release, Result] : B.Place->Releases)
      Releases[Release] = Result;
    O["releases"] = std::move(Releases);
  }
  return O;
}

bool fromJSON(const json::Value &V, Bug &B, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && fromJSON(V, B.Example, P) && O.map("findings", B.Findings) &&
         O.map("subjects", B.Subjects) && O.map("known", B.Known) &&
         O.map("resembles", B.Nearest) && O.map("native", B.Native) &&
         O.map("releases", B.Place);
}

} // namespace ptrfuzz
