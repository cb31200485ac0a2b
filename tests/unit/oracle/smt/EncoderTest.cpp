// The encoder against the interpreter. With the inputs pinned to a witness, the
// formulas must admit the interpreter's run, or proofs would be false. Where
// they claim to be exact, they must admit no other.

#include "oracle/smt/encode/Encoder.h"
#include "gen/Generator.h"
#include "oracle/exec/Experiment.h"
#include "oracle/search/Search.h"
#include "oracle/smt/Question.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace ptrfuzz;
using namespace ptrfuzz::smt;

static constexpr unsigned Unroll = 4;
static constexpr uint64_t MaxSteps = 2000;

namespace {
/// A run of the interpreter.
struct Concrete : exec::LoopCounter {
  Concrete(const exec::Bytecode &P, const LoopInfo &LI, const Witness &Input)
      : LoopCounter(LI), Input(Input), Start(P, Input, {}),
        End(P, Input, {.MaxSteps = MaxSteps, .Watcher = this}) {
    End.run();
  }

  void onAccess(const exec::Access &A) override {
    if (isa<LoadInst, StoreInst, MemIntrinsic>(A.Inst))
      Accesses.push_back(A);
    if (!A.Write)
      Reads.push_back(A);
  }

  const Witness &Input;
  std::vector<exec::Access> Accesses;
  /// With those of masked loads.
  std::vector<exec::Access> Reads;
  exec::Machine Start;
  exec::Machine End;
};

/// Asks for two iterations of each innermost loop, as a claim would.
struct Iterations : Listener {
  Focus onEntry(const Loop &L, Term) override {
    return {L.isInnermost() ? 2U : 0U};
  }
  void onAccess(const Touch &A) override {
    if (A.Iteration.exists() && !is_contained(Shown, A.Iteration))
      Shown.push_back(A.Iteration);
  }

  SmallVector<Term, 2> Shown;
};

/// An encoding whose inputs are those of a concrete run. What calls do is open.
class Pinned {
public:
  Pinned(const exec::Bytecode &P, const Concrete &Real)
      : Q(&P, Options), P(P), Real(Real) {}

  bool encode(const LoopInfo &LI, unsigned Bound) {
    Expected<Trace> Run =
        Encoder::encode(Q.W, Q.H, P, LI, {.Unroll = Bound, .Watcher = &Loops});
    if (errorToBool(Run.takeError()))
      return false;
    Q.Run = std::move(*Run);
    Exact = !Q.W.Approximate && Q.Run.Freezes.empty();
    pinObjects();
    for (const exec::Access &A : Real.Reads)
      if (!Real.End.Mem[A.Object].Local)
        pinMemory(A);
    Q.assumeDefined();
    append_range(Q.Facts, Pins);
    return true;
  }

  /// That the encoding makes the same accesses, or only some of them.
  Term sameAccesses(bool All) {
    Term Same = Q.W.T.truth(true);
    std::vector<Term> Made(Real.Accesses.size(), !Same);
    for (const Touch &A : Q.Run.Accesses) {
      if (!isa<LoadInst, StoreInst, MemIntrinsic>(A.Inst))
        continue;
      Term Known = !A.Reached;
      for (auto [B, Found] : zip(Real.Accesses, Made)) {
        if (A.Inst != B.Inst || A.Write != B.Write)
          continue;
        Term Match = A.Reached && eq(A.Size, Q.W.exact(B.Size));
        if (!Real.End.Mem[B.Object].Local)
          Match = Match && eq(A.At.Address, Q.W.exact(B.Address));
        Known = Known || Match;
        Found = Found || Match;
      }
      Same = Same && Known;
    }
    for (Term Found : Made)
      Same = All ? Same && Found : Same;
    return Same;
  }

  Term sameResult() {
    Term Same = eq(Q.Run.Returns,
                   Q.W.T.truth(Real.End.status() == exec::Status::Returned));
    for (auto [A, B] : zip(Q.Run.Result, Real.End.result())) {
      if (B.Marks & exec::Loose)
        Exact = false;
      else if (B.poison())
        Same = Same && A.Poison;
      else if (!Real.End.Mem.isLocal(B.Object))
        Same = Same && !A.Poison && eq(A.allBits(), Q.W.T.constant(B.Bits));
    }
    return Same;
  }

  /// Whether \p Goal can hold in a run without UB, unless Z3 gives up.
  std::optional<bool> admits(Solver &Z3, Term Goal) {
    Query Z(
        Z3,
        {300'000, std::chrono::steady_clock::now() + std::chrono::minutes(1)},
        Q.Facts, Q.SeldomFacts, Theory::Integers);
    Query::Result Answer = Z.check(Goal, [](Model &) { return false; });
    if (Answer == Query::Result::GaveUp)
      return std::nullopt;
    return Answer != Query::Result::Impossible;
  }

  const OracleOptions Options{.PoisonInputs = false};
  Question Q;
  Iterations Loops;
  bool Exact = false;

private:
  void pin(const Provenance &From, ObjectId Id) {
    if (!From.exists() || Id == exec::AnyObject)
      return;
    const exec::Object &O = Real.Start.Mem[Id];
    Pins.push_back(eq(From.Low, Q.W.exact(O.Base)));
    Pins.push_back(eq(From.High, Q.W.exact(O.Base + O.Size)));
  }

  void pinObjects() {
    for (auto [Formal, Actual] : zip(Q.W.Arguments, Real.Input.Arguments))
      for (auto [A, B] : zip(Formal, Actual)) {
        Pins.push_back(eq(A.allBits(), Q.W.T.constant(B.Bits)));
        pin(A.From, B.Object);
      }
    for (ObjectId Id = 1; Id <= Real.Start.Mem.lastObject(); ++Id)
      if (const GlobalObject *G = Real.Start.Mem[Id].Global)
        pin(Q.W.global(*G).From, Id);
  }

  void pinMemory(const exec::Access &A) {
    for (uint64_t Address = A.Address; Address < A.Address + A.Size;
         ++Address) {
      Place At{Q.W.exact(Address), Q.W.exact(Address), Q.W.noObject()};
      exec::Byte B = Real.Start.Mem.get(A.Object, Address);
      Pins.push_back(eq(Q.H.read(Q.H.initial(), At, 1, nullptr).Bits,
                        Q.W.T.constant(8, B.Bits)));
      Type *Loaded = A.Inst->getType();
      if (Address == A.Address && Loaded->isPointerTy() &&
          B.Object != NoObject && B.Position == 0)
        pin(Q.H.read(Q.H.initial(), At, A.Size, Loaded).From, B.Object);
    }
  }

  const exec::Bytecode &P;
  const Concrete &Real;
  std::vector<Term> Pins;
};

class EncoderTest : public testing::Test {
protected:
  void compare(const Module &M, Random &Rng, unsigned Tries) {
    const Function &F =
        *find_if(M, [](const Function &G) { return !G.isDeclaration(); });
    Expected<exec::Bytecode> P = exec::Bytecode::decode(F);
    if (errorToBool(P.takeError()))
      return;
    LoopInfo LI((DominatorTree(const_cast<Function &>(F))));
    OracleOptions Options{.MaxSteps = MaxSteps, .Seed = Rng.next()};
    exec::Search Inputs(*P, Options);
    for (unsigned Try = 0; Try < 4 * Tries; ++Try) {
      const Witness *Next = Inputs.next();
      if (!Next)
        continue;
      std::optional<Witness> Input = *Next;
      Inputs.keepLast();
      // Later inputs have more collisions.
      if (Try % 4 != 3)
        continue;
      if (Rng.oneIn(3))
        damage(*Input, Rng);
      SCOPED_TRACE(formatv("{0}\n{1}", M, toJSON(*Input)).str());
      Concrete Real(*P, LI, *Input);
      // The damage may have made the objects overlap.
      if (Real.Start.status() == exec::Status::Doubtful)
        continue;
      if (Real.Longest <= Unroll)
        compareUnrolled(*P, LI, Real);
      if (Real.End.defined() && !LI.empty())
        compareSummary(*P, LI, Real, Rng);
    }
  }

  void compareShapes(unsigned Mutations) {
    for (const Shape &S : allShapes())
      for (unsigned Seed = 0; Seed < 20; ++Seed) {
        LLVMContext Context;
        Random Rng(mix(Seed, Mutations));
        std::unique_ptr<Module> M = generate(S, Rng, Context);
        for (unsigned I = 0; I < Mutations; ++I)
          if (std::unique_ptr<Module> Changed = mutate(*M, Rng))
            M = std::move(Changed);
        compare(*M, Rng, 3);
      }
    EXPECT_GE(Admitted, 80U);
    EXPECT_GE(Unique, 20U);
    EXPECT_GE(RuledOut, 5U);
    EXPECT_GE(Summarized, 60U);
  }

  void TearDown() override {
    RecordProperty("admitted", Admitted);
    RecordProperty("unique", Unique);
    RecordProperty("ruled_out", RuledOut);
    RecordProperty("summarized", Summarized);
  }

  unsigned Admitted = 0;
  unsigned Unique = 0;
  unsigned RuledOut = 0;
  unsigned Summarized = 0;

private:
  /// The search avoids UB, so some is brought in.
  static void damage(Witness &Input, Random &Rng) {
    if (Input.Objects.empty())
      return;
    Witness::Object &O = Rng.pick(Input.Objects);
    if (O.Global.empty() && O.Size > 1)
      O.Size = 1 + Rng.below(O.Size - 1);
  }

  void expect(Pinned &E, Term Goal, bool Possible, unsigned &Count,
              const char *Otherwise) {
    std::optional<bool> Answer = E.admits(Z3, Goal);
    Count += Answer.has_value();
    EXPECT_NE(Answer, std::optional(!Possible)) << Otherwise;
  }

  void compareUnrolled(const exec::Bytecode &P, const LoopInfo &LI,
                       const Concrete &Real) {
    Pinned E(P, Real);
    if (!E.encode(LI, Unroll))
      return;
    if (Real.End.defined()) {
      Term Same = E.sameAccesses(/*All=*/true) && E.sameResult();
      expect(E, Same, true, Admitted, "the real run is ruled out");
      if (E.Exact)
        expect(E, !Same, false, Unique, "another run is admitted");
    } else if (E.Exact && Real.End.status() == exec::Status::Undefined) {
      SCOPED_TRACE(Real.End.reason());
      expect(E, E.Q.W.T.truth(true), false, RuledOut, "UB is missed");
    }
  }

  void compareSummary(const exec::Bytecode &P, const LoopInfo &LI,
                      const Concrete &Real, Random &Rng) {
    Pinned E(P, Real);
    if (!E.encode(LI, 0))
      return;
    World &W = E.Q.W;
    Term Goal = W.T.truth(true);
    if (E.Q.Run.Counters.size() == 1 && LI.getLoopsInPreorder().size() == 1) {
      uint64_t Last = Real.iteration(*LI.begin());
      Goal = eq(E.Q.Run.Counters[0], W.exact(Last));
      for (Term Number : E.Loops.Shown)
        Goal = Goal && eq(Number, W.exact(Rng.below(Last + 1)));
      if (Real.Accesses.size() <= 64)
        Goal = Goal && E.sameAccesses(/*All=*/false) && E.sameResult();
    }
    expect(E, Goal, true, Summarized, "the summary rules out the real run");
  }

  Solver Z3;
};
} // namespace

/// Steps from and to `i16` values. {0} is the result, {1} and {2} are earlier
/// values, and {3} is a small number.
static constexpr const char *Steps[] = {
    "{0} = add nsw i16 {1}, {2}",
    "{0} = sub nuw i16 {1}, {2}",
    "{0} = mul nsw i16 {1}, {2}",
    "{0} = mul nuw i16 {1}, {3}",
    "{0} = shl nsw i16 {1}, {3}",
    "{0}.n = and i16 {2}, 17\n{0} = shl nuw i16 {1}, {0}.n",
    "{0} = ashr exact i16 {1}, {3}",
    "{0} = lshr i16 {1}, {3}",
    "{0} = sdiv i16 {1}, {2}",
    "{0} = udiv exact i16 {1}, 1{3}",
    "{0} = srem i16 {1}, -1{3}",
    "{0} = or disjoint i16 {1}, {3}",
    "{0} = xor i16 {1}, {2}",
    "{0}.t = trunc nsw i16 {1} to i8\n{0} = zext nneg i8 {0}.t to i16",
    "{0}.t = trunc nuw i16 {1} to i9\n{0} = sext i9 {0}.t to i16",
    "{0}.c = icmp samesign ule i16 {1}, {2}\n{0} = sext i1 {0}.c to i16",
    "{0}.c = icmp sgt i16 {1}, {3}\n{0} = select i1 {0}.c, i16 {2}, i16 {3}",
    "{0} = call i16 @llvm.abs(i16 {1}, i1 true)",
    "{0} = call i16 @llvm.bswap(i16 {1})",
    "{0} = call i16 @llvm.fshl(i16 {1}, i16 {2}, i16 {1})",
    "{0} = call i16 @llvm.fshr(i16 {1}, i16 {2}, i16 1{3})",
    "{0} = call i16 @llvm.smin(i16 {1}, i16 {2})",
    "{0} = call i16 @llvm.uadd.sat(i16 {1}, i16 {2})",
    "{0} = call i16 @llvm.usub.sat(i16 {1}, i16 {2})",
    "{0}.s = call {{i16, i1} @llvm.smul.with.overflow(i16 {1}, i16 {2})\n"
    "{0}.o = extractvalue {{i16, i1} {0}.s, 1\n{0} = zext i1 {0}.o to i16",
    "{0}.v = bitcast i16 {1} to <4 x i4>\n"
    "{0}.w = insertelement <4 x i4> {0}.v, i4 5, i16 {3}\n"
    "{0}.x = shufflevector <4 x i4> {0}.v, <4 x i4> {0}.w, "
    "<4 x i32> <i32 7, i32 0, i32 5, i32 4>\n{0} = bitcast <4 x i4> {0}.x to "
    "i16",
    "{0}.p = getelementptr nusw i32, ptr %p, i16 {1}\n{0} = ptrtoint ptr {0}.p "
    "to i16",
    "{0}.p = getelementptr nuw i16, ptr %q, i16 {1}\n{0} = ptrtoint ptr {0}.p "
    "to i16",
    "{0}.p = getelementptr inbounds i16, ptr %q, i16 {3}\n{0} = ptrtoint ptr "
    "{0}.p to i16",
    "{0}.p = getelementptr i8, ptr %p, i16 {3}\n{0} = load i16, ptr {0}.p, "
    "align 1",
    "{0}.p = getelementptr inbounds i8, ptr %q, i16 {3}\n"
    "store i16 {1}, ptr {0}.p, align 1\n{0} = load i16, ptr %p, align 1",
    "{0}.w = sext i16 {1} to i48\nstore i48 {0}.w, ptr %p, align 1\n"
    "{0} = load i16, ptr %q, align 2",
    "{0}.b = trunc i16 {1} to i8\n"
    "call void @llvm.memset(ptr %q, i8 {0}.b, i64 {3}, i1 false)\n"
    "{0} = load i16, ptr %p, align 1",
    "call void @llvm.memmove(ptr %p, ptr %q, i64 {3}, i1 false)\n"
    "{0} = load i16, ptr %p, align 1",
    "call void @llvm.memcpy(ptr %q, ptr %p, i64 {3}, i1 false)\n"
    "{0} = load i16, ptr %q, align 1",
};

TEST_F(EncoderTest, AgreesOnStraightLinePrograms) {
  constexpr unsigned Length = 4;
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    Random Rng(Seed);
    std::string Text =
        formatv("target datalayout = \"{0}\"\n"
                "define [{1} x i16] @f(i16 %v0, i16 %v1, ptr %p, ptr %q) {{\n",
                Rng.pick({"e", "E", "e-p:32:32", "e-p:64:64:64:32"}), Length);
    std::string All = "zeroinitializer";
    for (unsigned K = 0; K < Length; ++K) {
      auto Name = [](uint64_t Number) { return "%v" + std::to_string(Number); };
      std::string A = Name(Rng.below(K + 2));
      std::string B = Name(Rng.below(K + 2));
      const char *Step = Rng.pick(Steps);
      Text += formatv(false, Step, Name(K + 2), A, B, Rng.below(6));
      Text += formatv("\n%r{0} = insertvalue [{1} x i16] {2}, i16 {3}, {0}\n",
                      K, Length, All, Name(K + 2));
      All = "%r" + std::to_string(K);
    }
    Text += formatv("ret [{0} x i16] {1}\n}", Length, All);
    LLVMContext Context;
    SMDiagnostic Problem;
    std::unique_ptr<Module> M = parseAssemblyString(Text, Problem, Context);
    ASSERT_TRUE(M) << Problem.getMessage().str() << "\n" << Text;
    compare(*M, Rng, 3);
  }
  EXPECT_GE(Admitted, 400U);
  EXPECT_GE(Unique, 400U);
  EXPECT_GE(RuledOut, 20U);
}

TEST_F(EncoderTest, AgreesOnGeneratedPrograms) { compareShapes(0); }

TEST_F(EncoderTest, AgreesOnMutatedPrograms) { compareShapes(4); }
