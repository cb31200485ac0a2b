#include "fuzz/review/Topics.h"
#include "ir/ProgramFile.h"

using namespace llvm;

namespace ptrfuzz {

std::string labelOf(SubjectOptions Subject) {
  Subject.Opt.clear();
  return Subject.All ? "--all" : shellCommand(Subject.arguments());
}

std::vector<Topic> topicsOf(ArrayRef<std::string> Tests, ReviewResult &Result) {
  auto OnBadInput = [&](Error E) {
    Result.Problems.push_back(toString(std::move(E)));
  };
  auto OnLeftOut = [&](StringRef What) {
    Result.LeftOut.push_back(What.str());
  };
  std::vector<Topic> Topics;
  std::vector<std::string> WithoutSubject;
  for (const std::string &File : listSeedFiles(Tests, OnBadInput, OnLeftOut)) {
    Expected<std::string> Text = File == BuiltinSeeds ? "" : readFile(File);
    if (!Text) {
      OnBadInput(Text.takeError());
      continue;
    }
    const RunLines Script = readRunLines(*Text);
    for (const std::string &Command : Script.LeftOut)
      Result.LeftOut.push_back((File + ": ").append(Command));
    if (Script.Runs.empty())
      WithoutSubject.push_back(File);
    for (const TestRun &Run : Script.Runs) {
      const auto Same = find_if(Topics, [&](const Topic &T) {
        return labelOf(T.Subject) == labelOf(Run.Subject);
      });
      Topic &Own =
          Same != Topics.end() ? *Same : Topics.emplace_back(Run.Subject);
      if (!is_contained(Own.Tests, std::pair(File, Run.Target)))
        Own.Tests.emplace_back(File, Run.Target);
    }
  }
  if (Topics.empty())
    Topics.push_back({{.All = true}});
  for (Topic &Each : Topics)
    for (const std::string &File : WithoutSubject)
      Each.Tests.emplace_back(File, TargetOverride());
  return Topics;
}

} // namespace ptrfuzz
