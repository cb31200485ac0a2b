#include "bench/support/Cases.h"
#include "ir/ProgramFile.h"
#include "ir/ProgramFolder.h"
#include "triage/identify/Examine.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace ptrfuzz {

StringRef Case::header(StringRef Key) const {
  return StringRef(Text)
      .split(("; " + Key + ": ").str())
      .second.split('\n')
      .first;
}

Expected<Record> Case::findingIn(const std::string &Program) const {
  Record R;
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(header("subject"), Saver, Words);
  R.SubjectArguments.assign(Words.begin(), Words.end());
  StringRef Newest = header("unsound-on").take_back(2);
  if (Newest != std::to_string(LLVM_VERSION_MAJOR))
    append_values(R.SubjectArguments, "--opt", "opt-" + Newest.str());

  Expected<Settings> Chosen = R.settings();
  if (!Chosen)
    return Chosen.takeError();
  auto Under = createLoneSubject(Chosen->subjects());
  if (!Under)
    return Under.takeError();
  LLVMContext Context;
  auto M = parseProgram(Program, Name, Context);
  if (!M)
    return M.takeError();
  (*Under)->adapt(**M);
  const std::vector<Failure> Found =
      Engine(Settings()).evaluate(*(*M)->getFunction("f"), **Under).failures();
  if (Found.empty() || !Found[0].Found)
    return createStringError("no finding");
  R = recordFor(**Under, *Chosen, "f");
  R.setFailure(Found[0]);
  return R;
}

std::string Case::signatureOf(const std::string &Program) const {
  std::optional<Record> R = expectedToOptional(findingIn(Program));
  if (!R)
    return "";
  Examination E = cantFail(examine(*R, Program));
  return E.Bugs.empty() ? E.Problem : E.Bugs[0].Signature.text();
}

Expected<std::vector<Case>> loadCases() {
  std::vector<Case> Cases;
  Error Problem = Error::success();
  auto Note = [&](Error E) {
    Problem = joinErrors(std::move(Problem), std::move(E));
  };
  for (const std::string &Path : listProgramFiles(PTRFUZZ_CASES, Note))
    Note(readFile(Path).moveInto(
        Cases.emplace_back(sys::path::stem(Path).str()).Text));
  if (Problem)
    return Problem;
  return Cases;
}

} // namespace ptrfuzz
