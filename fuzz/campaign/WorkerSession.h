// One worker of a campaign, from its start to its end.
//
// It makes a round of programs, and gives each to the harness. A fresh one is
// never printed unless it fails or joins the corpus: its seed says enough.

#ifndef PTRFUZZ_FUZZ_CAMPAIGN_WORKERSESSION_H
#define PTRFUZZ_FUZZ_CAMPAIGN_WORKERSESSION_H

#include "fuzz/Mutator.h"
#include "fuzz/campaign/EdgeSearch.h"
#include "fuzz/campaign/Schedule.h"
#include "fuzz/corpus/InputCorpus.h"
#include "support/Journal.h"

namespace ptrfuzz {

/// What a campaign tells a worker, beside the user's options.
struct WorkerOptions {
  /// Inherited: the Deduplicator's news, and the InputCorpus's table.
  int JournalFile = -1;
  int TableFile = -1;
  uint64_t Seed = 0;
  /// After this many, the worker exits.
  uint64_t Programs = 0;
  bool Reduces = true;
  /// Whether its subjects end with those of addBackEnds().
  bool TestsBackEnds = false;
  /// Whether each of those gets a few programs at once, so that even a short
  /// campaign tests it.
  bool StartsWithBackEnds = false;

  bool given() const { return JournalFile >= 0; }
  std::vector<Flag> flags();
  std::vector<std::string> arguments();
};

class WorkerSession {
public:
  WorkerSession(const WorkerOptions &Options, const Settings &Chosen,
                llvm::ArrayRef<std::unique_ptr<Subject>> Subjects,
                const Mutator &Generator, WorkFolder &Work, InputCorpus Corpus,
                bool HasBaseline);

  /// Takes what the harness says.
  void hear(const Event &Message);

  /// Returns when it has judged its programs, or after SIGUSR1. \p Coverage
  /// gives the features of an instrumented subject since it was last called.
  llvm::Error run(Harness &Tester,
                  llvm::function_ref<std::vector<uint64_t>()> Coverage);

private:
  /// Nothing if the program has been tested lately.
  std::optional<ProgramStarted> nextProgram(Harness &Tester);
  std::vector<TestCase> nextRound(Harness &Tester, size_t Size,
                                  llvm::LLVMContext &Context);
  /// Follows the last case with variants for one of its subjects, or does not.
  void addVariants(std::vector<TestCase> &Round, Harness &Tester,
                   llvm::LLVMContext &Context);
  llvm::Error test(Harness &Tester, TestCase &Case, const Batch &Ahead,
                   llvm::function_ref<std::vector<uint64_t>()> Coverage);

  WorkerOptions Options;
  llvm::ArrayRef<std::unique_ptr<Subject>> Subjects;
  const Mutator &Generator;
  WorkFolder &Work;
  InputCorpus Corpus;
  Journal News;
  Schedule Plan;
  std::map<const Subject *, EdgeSearch> Searches;
  Random Rng;
  bool All;
  /// Whether a release is tested by itself.
  bool IsStock;
  size_t MaxRound;
  /// The back ends that still wait for their first round.
  std::vector<Subject *> Waiting;
  uint64_t Judged = 0;
  unsigned Seeds = 0;
  /// Of the program at hand.
  const Shape *Form = nullptr;
  bool IsVariant = false;
  bool Answered = false;
};

} // namespace ptrfuzz

#endif
