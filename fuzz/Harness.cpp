#include "fuzz/Harness.h"
#include "store/ProgramFile.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ptrfuzz {

Settings fuzzingSettings() {
  Settings Chosen;
  Chosen.Judging.SolverRation = 8'000;
  Chosen.Judging.SolverSeconds = 2;
  Chosen.Judging.MaxSteps = 200'000;
  Chosen.Allowed.Seconds = 10;
  return Chosen;
}

std::vector<const Shape *>
shapesForAll(ArrayRef<std::unique_ptr<Subject>> Subjects) {
  SetVector<const Shape *> Shapes;
  for (const std::unique_ptr<Subject> &S : Subjects)
    Shapes.insert_range(shapesFor(S->name()));
  return {Shapes.begin(), Shapes.end()};
}

Record recordFor(const Subject &S, const Settings &Chosen,
                 std::string Function) {
  return {.Kind = {.Subject = S.name()},
          .Function = std::move(Function),
          .SubjectArguments = S.options().arguments(),
          .OracleArguments = Chosen.oracleArguments(Settings())};
}

Harness::Harness(const Settings &Chosen,
                 std::vector<std::unique_ptr<Subject>> Subjects,
                 WorkFolder &Work, Listener Tell)
    : Chosen(Chosen), Subjects(std::move(Subjects)), Work(Work),
      Tell(std::move(Tell)), TheOracle(Chosen.Judging), Seen(1 << 20) {}

bool Harness::isRepeat(StringRef Text) {
  uint64_t Hash = xxh3_64bits(Text);
  return std::exchange(Seen[Hash % Seen.size()], Hash) == Hash;
}

Error Harness::save(const Judgement &J, Record R, StringRef Text) {
  R.Result = nameOf(J.Result);
  R.Detail = J.Detail;
  auto SaveFinding = [&]() -> Error {
    Expected<std::string> Path =
        Work.save(WorkFolder::Shelf::Findings, R, Text);
    if (!Path)
      return Path.takeError();
    Tell(json::Object{{"finding", toJSON(R.Kind)},
                      {"path", json::fixUTF8(*Path)}});
    return Error::success();
  };
  // A subject that died would not have brought us here.
  if (J.Result == Verdict::Crash) {
    R.Kind.Cause = "invalid-ir";
    R.Kind.Traits = json::fixUTF8(StringRef(J.Detail).split('\n').first);
    if (Error E = SaveFinding())
      return E;
  }
  for (const Finding &F : J.Findings) {
    R.Kind.Cause = F.Cause;
    R.Kind.Traits = F.Traits;
    R.Violation = F;
    if (Error E = SaveFinding())
      return E;
  }
  if (J.Disagreement.empty())
    return Error::success();

  R.Kind = {R.Kind.Subject, "disagreement"};
  R.Detail = J.Disagreement;
  R.Violation.reset();
  Expected<std::string> Path = Work.save(WorkFolder::Shelf::Internal, R, Text);
  if (!Path)
    return Path.takeError();
  Tell(json::Object{{"disagreement", json::fixUTF8(J.Disagreement)},
                    {"path", json::fixUTF8(*Path)}});
  return Error::success();
}

Expected<std::vector<uint64_t>> Harness::test(const std::string &Text,
                                              bool Judge) {
  std::vector<uint64_t> Features;
  if (isRepeat(Text))
    return Features;
  // A context never frees its constants and types, so each program gets one.
  LLVMContext Context;
  std::unique_ptr<Module> M;
  if (json::isUTF8(Text))
    M = expectedToOptional(parseProgram(Text, "", Context)).value_or(nullptr);
  // One feature, since libFuzzer needs something in its corpus to start from.
  if (!M)
    return std::vector<uint64_t>{0};

  Judged += Judge;
  Tell(json::Object{{"program", Text}, {"judged", Judge}});
  for (const Function *F : definedFunctions(*M)) {
    std::unique_ptr<Module> Owner;
    const Function &Program = extractProgram(*F, Owner);
    for (auto [Index, S] : enumerate(Subjects)) {
      if (Chosen.Subjects.All && !isAimedAt(*M, S->name()))
        continue;
      json::Object Start = phaseMessage(Phase::Subject);
      Start["subject"] = Index;
      Start["function"] = functionName(*F);
      Tell(std::move(Start));
      Answer Said = S->run(Program);
      Tell(phaseMessage(Phase::Oracle));

      uint64_t Salt = xxh3_64bits(S->name());
      Features.push_back(mix(Salt, static_cast<uint64_t>(Said.What)));
      TheOracle.Promising = false;
      for (uint64_t Feature : Said.Features) {
        Features.push_back(mix(Salt, Feature));
        TheOracle.Promising |=
            !KnownFeatures.test(Features.back() % KnownFeatures.size());
        KnownFeatures.set(Features.back() % KnownFeatures.size());
      }
      if (!Judge)
        continue;

      Judgement J = judge(TheOracle, Program, Said);
      Tell(json::Object{{"verdict", nameOf(J.Result)}});
      Features.push_back(mix(Salt, xxh3_64bits(nameOf(J.Result))));
      for (const Finding &Found : J.Findings)
        Features.push_back(mix(Salt, xxh3_64bits(Found.Cause + Found.Traits)));
      if (J.Result <= Verdict::Unsound || !J.Disagreement.empty())
        if (Error E = save(J, recordFor(*S, Chosen, functionName(*F)), Text))
          return E;
    }
    Tell(phaseMessage(Phase::Preparing));
  }
  Tell(json::Object{{"program", ""}});
  return Features;
}

} // namespace ptrfuzz
