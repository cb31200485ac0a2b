// The JSON files of a work folder, and lists of known bugs. What is accepted
// must be read again as it is written, and a witness is replayed.

#include "store/KnownBugs.h"
#include "store/Versioned.h"
#include "tests/readers/Reader.h"

#include <sys/mman.h>

using namespace llvm;
using namespace ptrfuzz;

template <typename T> static std::optional<T> roundTrip(StringRef Text) {
  std::optional<T> First = expectedToOptional(parseVersioned<T>(Text, ""));
  if (!First)
    return First;
  Expected<T> Second =
      parseVersioned<T>(printVersioned(toJSON(*First)), "what was written");
  if (!Second)
    report_fatal_error(Second.takeError());
  return First;
}

static std::optional<KnownBugs> readList(StringRef Text) {
  const int File = memfd_create("list", 0);
  raw_fd_ostream OS(File, /*shouldClose=*/true, /*unbuffered=*/true);
  OS << Text;
  return expectedToOptional(
      KnownBugs::load({.Files = {"/proc/self/fd/" + std::to_string(File)},
                       .WithoutShipped = true}));
}

static void replay(const Record &R) {
  consumeError(R.settings().takeError());
  if (!R.Violation)
    return;
  print(nulls(), *R.Violation);
  LLVMContext Context;
  const std::unique_ptr<Module> M = samplePrograms(Context);
  const Function *F = M->getFunction(R.Function);
  if (!F || F->isDeclaration())
    return;
  // Not the record's own subjects, which may name any program or plugin.
  static const auto Subjects =
      cantFail(createSubjects({.Analyses = {"laa"}, .Pipelines = {"gvn"}}));
  std::unique_ptr<Module> Owner;
  const Function &Program = extractProgram(*F, Owner);
  Engine Judge({.Judging = Glance});
  Judge.Chosen.Judging.Inputs = 0;
  Judge.Suggested = {R.Violation->Replay};
  for (const std::unique_ptr<Subject> &S : Subjects)
    Judge.evaluate(Program, *S);
}

void ptrfuzz::readInput(StringRef Text) {
  if (std::optional<Record> R = roundTrip<Record>(Text))
    replay(*R);
  if (std::optional<Bug> B = roundTrip<Bug>(Text)) {
    B->Example.Signature.id();
    if (B->Place)
      B->Place->affected();
    replay(B->Example.What);
  }
  roundTrip<Examination>(Text);
  if (std::optional<Stats> Totals = roundTrip<Stats>(Text))
    Totals->add(Stats(*Totals));
  if (std::optional<KnownBugs> List = readList(Text))
    List->find("laa: bounds: fork", Record());
}
