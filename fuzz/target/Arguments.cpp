#include "fuzz/target/Arguments.h"
#include "fuzz/Harness.h"
#include "subject/Catalog.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptrfuzz {

/// A word of the program's name is a switch, an analysis or a pass.
static std::string optionFor(std::string Word, ArrayRef<Flag> Flags) {
  // LLVM's own fuzzers write loop_vectorize.
  std::ranges::replace(Word, '_', '-');
  if (any_of(Flags,
             [&](const Flag &F) { return F.Name == Word && F.Value.empty(); }))
    return "--" + Word;
  const KnownSubject *Row = findKnownSubject(Word);
  return (Row && Row->Pipeline.empty() ? "--analysis=" : "--passes=") + Word;
}

Error TargetArguments::parse(ArrayRef<Flag> Flags) const {
  std::vector<std::string> Ours;
  for (StringRef Word : drop_begin(split(sys::path::filename(Words[0]), "--")))
    Ours.push_back(optionFor(Word.str(), Flags));
  for (const std::string &Word : drop_begin(Words))
    if (Word.starts_with("--"))
      Ours.push_back(Word);
  // One at a time: libFuzzer would take a separate value for a corpus.
  for (const std::string &Word : Ours)
    if (Error E = parseFlags(Flags, Word).takeError())
      return E;
  return Error::success();
}

bool TargetArguments::has(StringRef Word) const {
  return is_contained(drop_begin(Words), Word);
}

std::optional<std::string> TargetArguments::file() const {
  for (const std::string &Word : drop_begin(Words))
    if (!Word.starts_with('-') && sys::fs::is_regular_file(Word))
      return Word;
  return std::nullopt;
}

bool TargetArguments::searches() const {
  constexpr unsigned RunsOfStartUp = 4;
  return !file() && none_of(Words, [](StringRef Word) {
    unsigned Runs = 0;
    return Word.starts_with("-merge") || Word.starts_with("-set_cover_merge") ||
           Word.starts_with("-help") ||
           (Word.consume_front("-runs=") && to_integer(Word, Runs) &&
            Runs > 0 && Runs <= RunsOfStartUp);
  });
}

void TargetArguments::handOver(int &Argc, char **&Argv) {
  // A new bug has the status that it has in `ptrfuzz fuzz`. With -fork,
  // libFuzzer needs a status of its own for a hang. The user's flags come
  // later, and win.
  Rewritten = {Words[0], "-error_exitcode=1"};
  const bool Forks =
      any_of(Words, [](StringRef Word) { return Word.starts_with("-fork"); });
  Rewritten.emplace_back(Forks ? "-timeout_exitcode=70"
                               : "-timeout_exitcode=1");
  // libFuzzer's usual 4096 bytes are too few for IR. When it replays, merges or
  // minimizes given files, it must find their length for itself.
  if (!file() &&
      none_of(Words, [](StringRef Word) { return Word.starts_with("-merge"); }))
    Rewritten.push_back("-max_len=" + utostr(MaxProgramBytes));
  // To start itself again it gives these words to a shell as they are, and a
  // pipeline may hold `<`, `(` and `;`.
  for (StringRef Word : drop_begin(Words)) {
    auto [Name, Value] = Word.split('=');
    Rewritten.push_back(Word.starts_with("--") && !Value.empty()
                            ? Name.str() + "=" + shellCommand(Value.str())
                            : Word.str());
  }
  for (std::string &Word : Rewritten)
    Pointers.push_back(Word.data());
  Pointers.push_back(nullptr);
  Argc = Rewritten.size();
  Argv = Pointers.data();
}

} // namespace ptrfuzz
