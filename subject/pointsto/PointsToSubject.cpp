#include "subject/pointsto/PointsToSubject.h"
#include "ir/Layout.h"
#include "subject/opt/Release.h"
#include "subject/tool/Bundle.h"

using namespace llvm;

namespace ptrfuzz {

PointsToSubject::PointsToSubject(const SubjectOptions &Options,
                                 std::string Title, unsigned Release)
    : ToolSubject(Options, std::move(Title), Options.Allowed, SIZE_MAX),
      Release(Release) {}

Dropped PointsToSubject::adapt(Module &M) const {
  Subject::adapt(M);
  return bringDown(M, Release);
}

/// Why no whole program starts at \p F, if none does.
static std::string whyNoStart(const Function &F) {
  const Function *Main = F.getParent()->getFunction("main");
  if (Main)
    return Main == &F ? ""
                      : "a function beside `main`, which starts no program";
  for (const Argument &A : F.args())
    if (any_of(leafTypes(A.getType()), std::mem_fn(&Type::isPointerTy)))
      return "a function that takes a pointer, and so starts no whole program";
  return "";
}

std::optional<Answer>
PointsToSubject::tryBundle(ArrayRef<const Function *> Programs,
                           MutableArrayRef<Answer> Out, Limits Allowed) {
  std::vector<const Function *> Whole;
  std::vector<Answer *> Answers;
  for (auto [F, A] : zip(Programs, Out)) {
    if (const std::string Problem = whyNoStart(*F); !Problem.empty()) {
      A = Answer::trouble(Answer::Kind::Unsupported, Problem);
      continue;
    }
    Program Copy = Program::copy(*F);
    A = {.Owner = std::move(Copy.Owner),
         .Result = const_cast<Function *>(&Copy.entry())};
    Whole.push_back(F);
    Answers.push_back(&A);
  }
  if (Whole.empty())
    return std::nullopt;

  std::vector<std::vector<NamedPointer>> Pointers;
  uint64_t Next = 0;
  Expected<Bundle> Sent = Bundle::of(Whole, [&](size_t Index, Function &Entry) {
    Pointers.push_back(
        namePointers(*Answers[Index]->Owner, *Entry.getParent(), Next));
  });
  if (!Sent)
    return unsupported(Sent.takeError());
  if (!Sent->module().getFunction("main")) {
    std::vector<const Function *> Entries;
    for (const size_t Index : seq(Whole.size()))
      Entries.push_back(Sent->entryIn(Index, Sent->module()));
    addMain(Sent->module(), Entries);
  }
  Expected<std::string> Text = printFor(Sent->module(), Release);
  if (!Text)
    return unsupported(Text.takeError());

  std::unique_ptr<ScratchFolder> Folder;
  std::string File;
  if (Error E = ScratchFolder::create().moveInto(Folder))
    return unreadable(std::move(E));
  if (Error E = Folder->write("programs.ll", *Text).moveInto(File))
    return unreadable(std::move(E));
  Expected<RunResult> Run =
      runProgram(command(File, Folder->path()), {.Allowed = Allowed});
  if (!Run)
    return unreadable(Run.takeError());
  if (!Run->succeeded())
    return failureOf(*Run);
  auto Sets = read(Run->StandardOutput, Folder->path(), Pointers);
  if (!Sets)
    return unreadable(Sets.takeError());
  for (auto [A, Own] : zip(Answers, Pointers)) {
    writeSets(*A, Own, **Sets);
    A->InCompany = Whole.size() > 1;
  }
  return std::nullopt;
}

} // namespace ptrfuzz
