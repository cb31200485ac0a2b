#include "engine/files/Differ.h"
#include "engine/files/Comparison.h"
#include "engine/files/Facts.h"
#include "support/Compilers.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz {

namespace {

class Differ : public FileRunner {
public:
  explicit Differ(const DiffRequest &Request)
      : FileRunner(Request), Request(Request) {}

  Error diff(CheckListener &Listener, raw_ostream &Log);

private:
  std::pair<const Shape *, uint64_t> recipeOf(uint64_t Input) const {
    const uint64_t Seed = Request.Seed + (Input - Request.Files.size());
    return {Request.Shapes[Seed % Request.Shapes.size()], Seed};
  }
  std::string nameOf(uint64_t Input) const override;
  Error load(uint64_t Input, LLVMContext &Context, Contents &Out) override;
  std::vector<Row> report(const Item &Work,
                          MutableArrayRef<Evaluation> Results) override;

  const DiffRequest &Request;
  /// By side, then by subject.
  std::vector<std::vector<std::unique_ptr<Subject>>> Subjects;
};

} // namespace

std::string Differ::nameOf(uint64_t Input) const {
  if (Input < Request.Files.size())
    return Request.Files[Input];
  const auto [Kind, Seed] = recipeOf(Input);
  return formatv("{0}-{1}.ll", Kind->Name, Seed);
}

Error Differ::load(uint64_t Input, LLVMContext &Context, Contents &Out) {
  const std::string Name = nameOf(Input);
  if (Input >= Request.Files.size()) {
    const auto [Kind, Seed] = recipeOf(Input);
    Random Rng(Seed);
    Out.Modules.push_back(generate(*Kind, Rng, Context));
  } else if (isSourceFile(Name)) {
    return createStringError(Name + ": diff reads IR, not C or C++");
  } else if (Error E = read(Name, Request.Clang, Context, Out)) {
    return E;
  }
  const std::vector<const Function *> Roots = entryPoints(*Out.Modules[0]);
  for (const Function *F : definedFunctions(*Out.Modules[0])) {
    nameLoads(const_cast<Function &>(*F));
    for (auto [Index, First] : enumerate(Subjects[0])) {
      if (First->options().isInterprocedural() && !is_contained(Roots, F))
        continue;
      Item &Work = Out.Items.emplace_back(F);
      Work.Label = json::Object{{"file", json::fixUTF8(Name)},
                                {"function", functionName(*F)},
                                {"subject", First->name()}};
      for (const auto &OfSide : Subjects)
        Work.Subjects.push_back(OfSide[Index].get());
    }
  }
  return Error::success();
}

std::vector<FileRunner::Row>
Differ::report(const Item &Work, MutableArrayRef<Evaluation> Results) {
  for (const Evaluation &E : Results)
    if (!E.Breakdown.empty())
      return {{{}, Work.Label.getString("file")->str() + ": " + E.Breakdown}};
  return {
      {compare(TheEngine, Results,
               map_to_vector(Request.Sides, std::mem_fn(&DiffSide::Name)))}};
}

Error Differ::diff(CheckListener &Listener, raw_ostream &Log) {
  size_t BatchSize = 1;
  for (const DiffSide &Side : Request.Sides) {
    if (Error E =
            createSubjects(Side.Subjects).moveInto(Subjects.emplace_back()))
      return E;
    BatchSize = std::max(BatchSize, batchSizeOf(Subjects.back()));
  }
  if (Error E = holdStreams(Request.Files))
    return E;
  return run(SaturatingAdd<uint64_t>(Request.Files.size(), Request.Count),
             BatchSize == 1 ? 1 : BatchSize * Subjects[0].size(), Listener,
             Log);
}

Error diffPrograms(const DiffRequest &Request, CheckListener &Listener,
                   raw_ostream &Log) {
  return Differ(Request).diff(Listener, Log);
}

} // namespace ptrfuzz
