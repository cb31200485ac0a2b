#include "tests/readers/Reader.h"
#include "ir/ProgramFile.h"
#include "support/Random.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;
using namespace ptrfuzz;

std::unique_ptr<Module> ptrfuzz::samplePrograms(LLVMContext &Context) {
  static constexpr StringLiteral Text =
#include "tests/readers/Inputs/programs.ll.inc"
      ;
  return cantFail(parseProgram(Text.str(), "programs.ll", Context));
}

void ptrfuzz::requireValid(const Module &M) {
  if (verifyModule(M, &errs()))
    std::abort();
}

/// Names and numbers, as parts of \p Text.
static std::vector<StringRef> wordsOf(StringRef Text) {
  auto InWord = [](char C) {
    return isAlnum(C) || StringRef("%@._-").contains(C);
  };
  std::vector<StringRef> Words;
  while (!(Text = Text.drop_until(InWord)).empty()) {
    Words.push_back(Text.take_while(InWord));
    Text = Text.drop_front(Words.back().size());
  }
  return Words;
}

/// Replaces a word by one of its kind, or a line by others.
static std::string reword(StringRef Text, Random &Rng) {
  static constexpr std::array<StringLiteral, 8> Numbers = {
      "0",          "1",
      "-1",         "64",
      "4294967295", "9223372036854775807",
      "65",         "0xffffffffffffffff"};
  const std::vector<StringRef> Words = wordsOf(Text);
  if (Words.empty())
    return "";
  StringRef Old = Rng.pick(Words);
  std::string New = Rng.pick(Words).str();
  for (unsigned Tries = 0; Tries < 32 && New[0] != Old[0]; ++Tries)
    New = Rng.pick(Words);
  if (isDigit(Old[0]) && Rng.oneIn(2))
    New = Rng.pick(Numbers);
  if (Rng.oneIn(4)) {
    SmallVector<StringRef> Lines;
    Text.split(Lines, '\n');
    Old = Rng.pick(Lines);
    New = Rng.oneIn(2) ? "" : (Rng.pick(Lines) + "\n" + Old).str();
  }
  return std::string(Text.begin(), Old.begin()) + New +
         std::string(Old.end(), Text.end());
}

extern "C" size_t LLVMFuzzerMutate(uint8_t *Data, size_t Size, size_t MaxSize);

/// Changes to bytes alone seldom get past the syntax.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size,
                                          size_t MaxSize, unsigned Seed) {
  Random Rng(Seed);
  const std::string Text = reword(toStringRef(ArrayRef(Data, Size)), Rng);
  if (Rng.oneIn(4) || Text.empty() || Text.size() > MaxSize)
    return LLVMFuzzerMutate(Data, Size, MaxSize);
  copy(Text, Data);
  return Text.size();
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  readInput(toStringRef(ArrayRef(Data, Size)));
  return 0;
}
