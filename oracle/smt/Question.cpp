#include "oracle/smt/Question.h"

using namespace llvm;

namespace ptrfuzz::smt {

Budget budgetOf(const OracleOptions &Options,
                std::chrono::steady_clock::time_point Start, unsigned Shares) {
  // Z3 takes a timeout in 32 bits of milliseconds.
  const std::chrono::milliseconds Time(
      Options.SolverSeconds ? 1000ULL * Options.SolverSeconds / Shares
                            : UINT32_MAX);
  return {Options.SolverBudget, Start + Time};
}

void Question::assumeDefined() {
  Facts = W.facts();
  append_range(Facts, Run.Facts);
  for (Term Bad : llvm::concat<const Term>(Run.Undefined, Run.Cuts))
    Facts.push_back(!Bad);
  for (Term Bad : make_second_range(Run.BadReads))
    Facts.push_back(!Bad);
  SeldomFacts = W.separation();
  for (Term Bad : Run.Misaligned)
    SeldomFacts.push_back(!Bad);
}

namespace {
class WitnessReader {
public:
  WitnessReader(Question &Q, Model &M) : Q(Q), M(M) {}

  Witness read() {
    for (const World::Root &R : Q.W.Roots)
      if (R.Named && R.Named->What == Source::Kind::Global)
        objectOf(R.Object, globalKey(*cast<GlobalValue>(R.Named->Definition)));
    for (const Row &Argument : Q.W.Arguments)
      Result.Arguments.push_back(data(Argument));
    for (const CallEvent &Call : Q.Run.Calls)
      if (M.holds(Call.Reached))
        addCall(Call);
    addCells(Term(), Result.Memory);
    for (auto [Happens, Value] : Q.Freezes)
      if (M.holds(Happens))
        Result.Frozen.push_back({M.value(Value)});

    addWildObjects();

    // What the model says of other addresses would only confuse.
    auto Stray = [&](const Witness::Cell &C) {
      return none_of(Result.Objects, [&](const Witness::Object &O) {
        return C.Address - O.Base < O.Size;
      });
    };
    erase_if(Result.Memory, Stray);
    for (Witness::Call &Call : Result.Calls)
      erase_if(Call.Writes, Stray);
    return std::move(Result);
  }

private:
  ObjectId objectOf(const Provenance &P, const std::string &Global = "") {
    if (!P.exists())
      return NoObject;
    uint64_t Base = M.number(P.Low);
    uint64_t End = M.number(P.High);
    // An empty object stays, since an input pointer that is not null has one.
    if (Global.empty() && (End < Base || End == 0))
      return NoObject;
    for (auto [Index, O] : enumerate(Result.Objects))
      if (Global.empty() && O.Base == Base && O.Size == End - Base)
        return Index + 1;
    Result.Objects.push_back({Base, End - Base, Global});
    return Result.Objects.size();
  }

  /// No input names the memory that a pointer from an integer reaches.
  void addWildObjects() {
    std::vector<std::pair<uint64_t, uint64_t>> Ranges;
    for (const Touch &A : Q.Run.Accesses)
      if (M.holds(A.Reached) && M.holds(Q.W.isWild(A.At.From)))
        Ranges.emplace_back(M.number(A.At.Address),
                            M.number(A.At.Address + A.Size));
    sort(Ranges);
    const size_t Named = Result.Objects.size();
    for (const auto [Low, High] : Ranges) {
      const auto Host = find_if(Result.Objects, [&](const Witness::Object &O) {
        return Low < O.Base + O.Size && O.Base < High;
      });
      if (Host == Result.Objects.end())
        Result.Objects.push_back({Low, High - Low});
      else if (size_t(Host - Result.Objects.begin()) >= Named)
        Host->Size = std::max(Host->Size, High - Host->Base);
    }
  }

  Witness::Data data(const Row &Values) {
    Witness::Data Data;
    for (const Scalar &S : Values)
      Data.push_back(
          {M.value(S.allBits()), objectOf(S.From), M.holds(S.Poison)});
    return Data;
  }

  bool isDecided(Term Word) {
    return any_of(seq(Word.width() / 8), [&](unsigned Byte) {
      return M.decides(extract(Word, 8 * Byte, 8));
    });
  }

  /// Nothing holds a pointer to its object if it is overwritten unread.
  bool mayPointThere(const Contents &Pointer) {
    const uint64_t Low = M.number(Pointer.From.Low);
    return Q.W.Options.Addresses != AddressModel::Mappable ||
           M.value(Pointer.Bits).getLimitedValue() - Low <=
               M.number(Pointer.From.High) - Low;
  }

  /// Adds what call \p Event writes, or without one, what memory first holds.
  void addCells(Term Event, std::vector<Witness::Cell> &Cells) {
    // Pointers come last, since bytes that overwrite one take its provenance.
    for (bool Pointers : {false, true})
      for (const Heap::Input &In : Q.H.Inputs) {
        const Contents &Value = In.Value;
        if (Value.From.exists() != Pointers ||
            In.Event.exists() != Event.exists())
          continue;
        if (Event.exists()
                ? M.value(In.Event) != M.value(Event) || !M.holds(In.Changed)
                : !isDecided(Value.Bits) && !Pointers &&
                      M.value(Value.Poison).isZero())
          continue;
        bool Known =
            Pointers && mayPointThere(Value) &&
            any_of(Q.W.Roots, [&](const World::Root &R) {
              return !R.Named &&
                     M.value(R.Object.Low) == M.value(Value.From.Low) &&
                     M.value(R.Object.High) == M.value(Value.From.High);
            });
        const APInt Poison =
            Q.W.Options.PoisonInputs ? M.value(Value.Poison) : APInt(1, 0);
        Witness::Cell C{M.number(In.Address),
                        {M.value(Value.Bits),
                         Known ? objectOf(Value.From) : NoObject,
                         Poison.isAllOnes()}};
        erase_if(Cells, [&](const Witness::Cell &Old) {
          return Old.Address == C.Address &&
                 Old.Content.Bits.getBitWidth() <= C.Content.Bits.getBitWidth();
        });
        Cells.push_back(C);
        const unsigned Bytes = Poison.getBitWidth();
        for (unsigned I = 0; I < Bytes && !C.Content.Poison; ++I)
          if (Poison[Q.W.DL.isBigEndian() ? Bytes - 1 - I : I])
            Cells.push_back({C.Address + I, {APInt(8, 0), NoObject, true}});
      }
  }

  void addCall(const CallEvent &Call) {
    Witness::Call Entry{.Callee = calleeKey(Call.Inst->getCalledFunction()),
                        .Returns = !M.holds(Call.Halts),
                        .Result = data(Call.Result)};
    if (CallRights(*Call.Inst).ordered())
      Entry.Ordinal = M.number(Call.Event);
    else
      for (auto [Index, Argument] : enumerate(Call.Arguments))
        if (!Call.Inst->getArgOperand(Index)->getType()->isPointerTy() ||
            !Call.Inst->doesNotCapture(Index))
          for (const Scalar &S : Argument)
            Entry.Arguments.push_back({M.value(S.allBits())});
    addCells(Call.Event, Entry.Writes);
    Result.Calls.push_back(std::move(Entry));
  }

  Question &Q;
  Model &M;
  Witness Result;
};
} // namespace

Witness Question::witness(Model &M) { return WitnessReader(*this, M).read(); }

} // namespace ptrfuzz::smt
