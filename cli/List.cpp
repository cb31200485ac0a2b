#include "cli/Command.h"
#include "replay/Platform.h"
#include "subject/Catalog.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ptrfuzz {

static void printJSON() {
  for (const KnownSubject &K : knownSubjects()) {
    json::Array Shapes;
    for (const Shape *S : K.shapes())
      Shapes.push_back(S->Name);
    outs() << json::Object{{"subject", K.Name},
                           {"arguments", K.options().arguments()},
                           {"shapes", std::move(Shapes)}}
           << '\n';
  }
  for (const replay::Platform &P : replay::platforms())
    outs() << json::Object{{"llc", P.Name}} << '\n';
  for (const Shape &S : allShapes())
    outs() << json::Object{{"shape", S.Name}, {"summary", S.Summary}} << '\n';
}

static void printText() {
  outs() << "Subjects, each with its shapes and the arguments for `check`:\n";
  for (const KnownSubject &K : knownSubjects())
    outs() << formatv("  {0,-22} {1}\n  {2,-22} {3}\n", K.Name, K.Shapes, "",
                      shellCommand(K.options().arguments()));
  outs() << "\nTargets for --llc, with the shapes " << BackEndShapes << ":\n";
  for (const replay::Platform &P : replay::platforms())
    outs() << "  " << P.Name << '\n';
  outs() << "\nShapes:\n";
  for (const Shape &S : allShapes())
    outs() << formatv("  {0,-17} {1}\n", S.Name, S.Summary);
}

namespace {

class ListCommand : public Command {
  bool JSON = false;

  std::vector<FlagGroup> flags() override {
    return {{"options", {Flag::toggle("json", JSON, "one object a line")}}};
  }

  Expected<ExitStatus> run(ArrayRef<std::string> Words) override {
    if (!Words.empty())
      return createStringError("unexpected argument '" + Words[0] + "'");
    JSON ? printJSON() : printText();
    return ExitStatus::Success;
  }
};

} // namespace

std::unique_ptr<Command> createListCommand() {
  return std::make_unique<ListCommand>();
}

} // namespace ptrfuzz
