// Encodes the loops of a pair so that Z3's answer holds for every trip count.
//
// Each loop of the output stands for a loop of the original, and one of its
// iterations for a fixed number of the original's. Several may share the work,
// as a vector loop and its remainder do. The original is encoded first: from a
// state of which only its summary is known, it runs the iterations at hand.
// The output's state at its header is then made from the original's, by the
// invariants, and it runs one iteration. It must refine that state when it
// enters the loop and whenever it comes back. So if anything goes wrong in a
// real run, the first thing that does satisfies an obligation or a goal.
//
// Nothing is assumed that might be false. The facts are those of iterations
// that the original really runs, and the invariants only shape the output's
// side.
//
// More iterations of the original lend their lack of UB: the first, the next
// and the last. An earlier one is run on both sides, since a promise can be
// broken by two iterations together.

#ifndef PTRFUZZ_ORACLE_SMT_ENCODE_INSTEP_H
#define PTRFUZZ_ORACLE_SMT_ENCODE_INSTEP_H

#include "oracle/smt/encode/Summary.h"
#include "llvm/ADT/MapVector.h"

#include <set>

namespace ptrfuzz::smt {

/// What a phi of the output holds: the value that an instruction of the
/// original would have if it ran at the header, with all that it depends on.
/// For a load or a store, that is what memory holds at its address.
using Invariant = const llvm::Instruction *;

/// Whether \p I has such a value in \p L.
bool canRunAtHeader(const llvm::Instruction &I, const llvm::Loop &L);

/// The part that one loop of the output plays.
struct Phase {
  const llvm::Loop *Original;
  /// The iterations of the original that one of its own stands for.
  unsigned Factor = 1;
  /// By the phis of its header. The first of each is tried. With none, a phi is
  /// as the summary of its own loop has it.
  std::vector<llvm::SmallVector<Invariant>> Invariants;
  /// The stores of the original whose bytes the output need not have at its
  /// header, since it stores them later or never.
  llvm::SmallVector<const llvm::Instruction *> Delayed;
};

struct Schedule {
  /// By the loops of the output, in the order in which they can run.
  llvm::MapVector<const llvm::Loop *, Phase> Phases;
  /// The loads of the original that the pass has moved or removed.
  llvm::SmallPtrSet<const llvm::Instruction *, 4> Moved;
  /// Of those, the ones to whose bytes no earlier iteration of a loop writes.
  std::set<std::pair<const llvm::Instruction *, const llvm::Loop *>>
      Unclobbered;
  bool NeedsEarlier = false;
};

class InStep {
public:
  explicit InStep(const Schedule &Plan) : Plan(Plan) {}

  // The encoder calls these three.
  /// Tells the loops that are being encoded from others, alike on both sides.
  std::string nameOfLoops() const;
  void encode(Encoder &E, const llvm::Loop &L, const Encoder::Edge &Entry);
  Row read(Encoder &E, const Scalar &Pointer, llvm::Type *T);

  /// A way in which the induction can fail. They come in the order of their
  /// kinds, and the later ones mean little while an earlier one fails.
  struct Obligation {
    enum class Kind : uint8_t { FirstPhi, NextPhi, Memory, Other };

    Kind What;
    Term Broken;
    const llvm::Loop *Loop = nullptr;
    unsigned Phi = 0;
    /// For memory: the stores that might be delayed, each with whether it
    /// covers the byte that differs.
    std::vector<std::pair<const llvm::Instruction *, Term>> Stores;
  };

  /// To be called once both sides are encoded. It adds to \p Facts what defines
  /// the variables that stood for the output while the original was encoded.
  std::vector<Obligation> finish(Heap &H, World &W, std::vector<Term> &Facts);

  /// For each moved load and each loop that has run ahead of it, when an
  /// earlier iteration writes to its bytes. Only the original need be encoded.
  std::map<std::pair<const llvm::Instruction *, const llvm::Loop *>, Term>
  clobbers(Heap &H, World &W, const Trace &Old) const;

private:
  using Edge = Encoder::Edge;
  using Summary = Encoder::Summary;
  /// The loops of the output that are being encoded, each with whether its
  /// iteration is the earlier one.
  using Path = std::vector<std::pair<const llvm::Loop *, bool>>;

  /// What the original does while the output is in one of its loops.
  struct Visit {
    const llvm::Loop *Original;
    bool IsCurrent;
    /// The original at its header.
    Edge Entry, Earlier, Start, Back;
    /// Its values as it enters.
    Encoder::ValueMap Outside;
    /// The output's own numbers for the earlier iteration and the one at hand.
    Term EarlierNumber, Number;
    /// Unless it is the only phase, whether the output enters its loop, and
    /// leaves it after the iteration at hand.
    Term Enters, Leaves;
    /// For a vector loop, whether its counter is short of its end.
    Term InRange;
    /// The stores to a fixed address, in the loop or ahead of it. Reached says
    /// whether the bytes are to be doubted.
    std::vector<Touch> Stores;
    /// Where the events of the earlier iteration lie in the trace.
    std::pair<size_t, size_t> Accesses, Calls;
    bool Met = false;
  };

  struct MemoryObligation {
    Term When;
    const Layer *Old, *New;
    const llvm::Loop *Loop;
    const Visit *Of;
  };

  // InStepOriginal.cpp
  void encodeOriginal(Encoder &E, const llvm::Loop &L, const Edge &Entry);
  Edge startOf(Encoder &E, const Summary &S, Term Number, Term Taken) const;
  Edge iterate(Encoder &E, const llvm::Loop &L, const Edge &Start, Term Number,
               unsigned Count);
  Term lookAhead(Encoder &E, const llvm::Loop &L, const Edge &Start,
                 Term Number);
  Term assumeEnd(Encoder &E, const Summary &S);
  void runPhase(Encoder &E, const Summary &S, const llvm::Loop *Output,
                Term First, Visit &V);

  // InStep.cpp
  /// Runs \p Encode, and keeps nothing of it but facts, accesses and calls.
  static void aside(Encoder &E, Stretch Part,
                    llvm::function_ref<void()> Encode);
  Path pathTo(const llvm::Loop *Output) const;
  void require(const Encoder &E, Term Holds);
  void encodeOutput(Encoder &E, const llvm::Loop &L, const Edge &Entry);
  static Row valueAt(Encoder &E, const llvm::Value &Wanted, const Visit &V,
                     const Edge &Old);
  const Layer *memoryAt(Encoder &E, const Edge &Old) const;
  Edge mirror(Encoder &E, const Summary &S, const Visit &V, const Edge &Old,
              Term Number) const;
  void relate(Encoder &E, const Summary &S, const Visit &V, const Edge &Old,
              const Edge &New, Obligation::Kind OfPhis);
  Term inRange(Encoder &E, const Summary &S, Term Number) const;

  const Schedule &Plan;
  Path Around;
  std::map<Path, Visit> Visits;
  /// The delayed stores of the loops that the output is in.
  std::vector<Touch> Holes;
  std::vector<Obligation> Obligations;
  std::vector<MemoryObligation> Memories;
  std::vector<Term> Definitions;
  /// The visits at hand to loops that have one phase and write, as they begin.
  std::vector<const Visit *> Begun;
  /// For each execution of a moved load at hand: its access, and how many of
  /// those visits had begun.
  std::vector<std::pair<size_t, size_t>> MovedLoads;
};

} // namespace ptrfuzz::smt

#endif
