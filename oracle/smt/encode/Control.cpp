// The encoder's main loop: blocks, branches and unrolling.

#include "oracle/smt/encode/Encoder.h"
#include "oracle/smt/encode/InStep.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// Past these, Z3 would not answer within any sensible budget.
static constexpr unsigned MaxEncodedSteps = 5000;
static constexpr unsigned MaxTerms = 100'000;
/// A loop that cannot stop within the bound is followed this many times as far.
static constexpr unsigned ForcedFactor = 5;

Encoder::Encoder(World &W, Heap &H, const exec::Bytecode &P, const LoopInfo &LI,
                 const EncodeOptions &Options)
    : W(W), H(H), T(W.T), P(P), F(P.entry()), DL(W.DL), LI(LI),
      Options(Options) {
  ReversePostOrderTraversal<const Function *> Order(&F);
  if (containsIrreducibleCFG<const BasicBlock *>(Order, LI))
    refuse("irreducible control flow");
  for (const BasicBlock *Block : Order) {
    const Loop *L = LI.getLoopFor(Block);
    Regions[L].push_back(Block);
    if (L && L->getHeader() == Block)
      Regions[L->getParentLoop()].push_back(Block);
  }
}

Expected<Trace> Encoder::encode(World &W, Heap &H, const exec::Bytecode &P,
                                const LoopInfo &LI,
                                const EncodeOptions &Options) {
  Encoder E(W, H, P, LI, Options);
  E.enter();
  E.runRegion(nullptr);
  if (E.Refused.empty())
    E.findConflicts();
  if (!E.Refused.empty())
    return createStringError(E.Refused);
  return std::move(E.Out);
}

void Encoder::refuse(const Twine &What) {
  if (Refused.empty())
    Refused = What.str();
}

void Encoder::undefinedIf(Term Condition) {
  if (Term Happens = Reached && Condition; !Happens.isZero())
    Out.Undefined.push_back(Happens);
}

Term Encoder::require(const Scalar &S) {
  undefinedIf(S.Poison);
  return S.Bits;
}

std::string Encoder::labelOf(const Instruction &I) {
  std::string Name = (Twine(I.getOpcodeName()) + " %" + I.getName()).str();
  // A choice in any other iteration has no counterpart on the other side.
  if (Options.Induction && (Background || Part != Stretch::Current))
    return Name + "@" + std::to_string(T.fresh(1)->Id);
  // Nor can one choice ahead of a loop stand for those of all its iterations.
  if (Options.Induction)
    Name += Options.Induction->nameOfLoops();
  return Name + "#" + std::to_string(Labels[Name]++);
}

void Encoder::enter() {
  Reached = T.truth(true);
  Now.Memory = H.initial();
  Out.Ends = Out.Returns = Out.MemorySeen = T.truth(false);
  Out.Result = poison(F.getReturnType());
  for (const auto &[G, Facts] : P.Globals)
    if (Facts.Fixed)
      initialize(Place::of(W.global(*G)),
                 *cast<GlobalVariable>(G)->getInitializer());
  for (auto [A, Actual] : zip(F.args(), W.Arguments)) {
    if (A.hasByValAttr())
      refuse("a byval parameter");
    for (Attribute::AttrKind Kind :
         {Attribute::Initializes, Attribute::DeadOnReturn,
          Attribute::DeadOnUnwind, Attribute::Captures, Attribute::Writable})
      W.Approximate |= A.hasAttribute(Kind);
    Row Formal = Actual;
    annotate(Annotations::of(A), Formal);
    Values[&A] = std::move(Formal);
  }
  Out.End = Now;
  Pending[&F.getEntryBlock()].push_back({Reached, Now});
}

Encoder::Edge Encoder::arrive(const BasicBlock &Block) {
  SmallVector<Edge, 0> Ways = std::move(Pending[&Block]);
  Pending.erase(&Block);
  if (Ways.empty())
    return {T.truth(false)};
  // The order of the blocks must not matter, as a pass may have changed it.
  sort(Ways,
       [](const Edge &A, const Edge &B) { return A.Taken->Id > B.Taken->Id; });
  Edge Merged = std::move(Ways.front());
  for (const Edge &Way : drop_begin(Ways)) {
    Merged.Taken = Way.Taken || Merged.Taken;
    Merged.Then = Way.Then.orElse(H, Way.Taken, Merged.Then);
    for (auto [Value, Incoming] : zip(Merged.Phis, Way.Phis))
      Value = ite(Way.Taken, Incoming, Value);
  }
  return Merged;
}

void Encoder::jump(const BasicBlock &From, const BasicBlock &To,
                   Term Condition) {
  Edge Way{Reached && Condition, Now};
  if (Way.Taken.isZero())
    return;
  for (const PHINode &Phi : To.phis())
    Way.Phis.push_back(valueOf(*Phi.getIncomingValueForBlock(&From)));
  Pending[&To].push_back(std::move(Way));
}

void Encoder::leave(Term Condition, Term Returns, Term MemorySeen,
                    const Row &Result) {
  Term Here = Reached && Condition;
  // The first way out may as well stand for every case in which none is taken.
  Term Chosen = std::exchange(HasLeft, true) ? Here : T.truth(true);
  Out.End = Now.orElse(H, Chosen, Out.End);
  if (Returns.isTrue())
    Out.Result = Out.Returns.isZero() ? Result : ite(Here, Result, Out.Result);
  Out.Ends = Out.Ends || Here;
  Out.Returns = Out.Returns || (Here && Returns);
  Out.MemorySeen = Out.MemorySeen || (Here && MemorySeen);
}

void Encoder::terminator(const Instruction &I) {
  const BasicBlock &Block = *I.getParent();
  Term Always = T.truth(true);
  if (const auto *Branch = dyn_cast<BranchInst>(&I)) {
    Term Condition = Branch->isConditional()
                         ? require(valueOf(*Branch->getCondition())[0])
                         : Always;
    jump(Block, *Branch->getSuccessor(0), Condition);
    if (Branch->isConditional())
      jump(Block, *Branch->getSuccessor(1), !Condition);
  } else if (const auto *Switch = dyn_cast<SwitchInst>(&I)) {
    Term Value = require(valueOf(*Switch->getCondition())[0]);
    Term Listed = T.truth(false);
    for (const auto &Case : Switch->cases()) {
      Term Matches = eq(Value, T.constant(Case.getCaseValue()->getValue()));
      jump(Block, *Case.getCaseSuccessor(), Matches);
      Listed = Listed || Matches;
    }
    jump(Block, *Switch->getDefaultDest(), !Listed);
  } else if (isa<ReturnInst>(I) && !F.doesNotReturn()) {
    Row Result = I.getNumOperands() ? valueOf(*I.getOperand(0)) : Row();
    annotate(Annotations::ofResult(F), Result);
    for (const Argument &A : F.args())
      if (A.hasReturnedAttr() && A.getType() == F.getReturnType())
        // In an induction, the output's poison may stand for any value.
        undefinedIf(ite(Result[0].Poison,
                        T.truth(Options.Induction && Options.Original),
                        !eq(Result[0].Bits, valueOf(A)[0].Bits)));
    leave(Always, Always, Always, Result);
  } else if (isa<ReturnInst, UnreachableInst>(I)) {
    undefinedIf(Always);
  } else {
    refuse(Twine("the instruction ") + I.getOpcodeName());
  }
}

void Encoder::step(const Instruction &I) {
  Current = &I;
  if (++Steps > MaxEncodedSteps)
    return refuse("more than " + Twine(MaxEncodedSteps) +
                  " instructions after --unroll");
  if (T.nextId() > MaxTerms)
    return refuse("more than " + Twine(MaxTerms) + " terms after --unroll");
  if (P.Unmodelled.contains(&I))
    return refuse(P.Unmodelled.lookup(&I));
  if ((I.isVolatile() && !isa<LoadInst, StoreInst>(I)) ||
      I.hasMetadata(LLVMContext::MD_invariant_group) ||
      isa<AtomicRMWInst, AtomicCmpXchgInst, LandingPadInst>(I))
    return refuse(isa<CallBase>(I) ? "a volatile call"
                  : I.isAtomic() || I.isEHPad()
                      ? Twine("the instruction ") + I.getOpcodeName()
                      : "!invariant.group");
  W.Approximate |=
      I.hasMetadata(LLVMContext::MD_tbaa_struct) || I.getType()->isX86_FP80Ty();
  if (I.isTerminator())
    return terminator(I);

  Row Result;
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    Result = call(*Call);
  } else if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    Result = load(valueOf(*Load->getPointerOperand())[0], I.getType(),
                  Load->getAlign());
    noteVolatile({});
    annotate(Annotations::of(*Load), Result);
  } else if (const auto *Store = dyn_cast<StoreInst>(&I)) {
    Row Stored = valueOf(*Store->getValueOperand());
    store(valueOf(*Store->getPointerOperand())[0], getLoadStoreType(&I),
          Store->getAlign(), Stored);
    noteVolatile(Stored);
  } else if (const auto *Alloca = dyn_cast<AllocaInst>(&I)) {
    Result = {allocate(*Alloca)};
  } else if (!isa<FenceInst>(I)) {
    SmallVector<Row, 3> In;
    for (const Value *Operand : I.operand_values())
      In.push_back(valueOf(*Operand));
    Result = compute(cast<Operator>(I), In);
  }
  Values[&I] = std::move(Result);
}

void Encoder::runBlock(const BasicBlock &Block) {
  Edge Way = arrive(Block);
  if (Way.Taken.isZero())
    return;
  Reached = Way.Taken;
  Now = std::move(Way.Then);
  for (auto [Phi, Value] : zip(Block.phis(), Way.Phis)) {
    if (const auto *Math = dyn_cast<FPMathOperator>(&Phi))
      applyFastMath(*Math, Value);
    Values[&Phi] = std::move(Value);
  }
  for (const Instruction &I : make_range(Block.getFirstNonPHIIt(), Block.end()))
    if (Refused.empty())
      step(I);
}

void Encoder::runRegion(const Loop *L) {
  for (const BasicBlock *Block : Regions.at(L)) {
    if (!Refused.empty())
      return;
    const Loop *Inner = LI.getLoopFor(Block);
    if (Inner == L) {
      runBlock(*Block);
      continue;
    }
    Edge Entry = arrive(*Block);
    if (Entry.Taken.isZero())
      continue;
    Listener::Focus Focus;
    if (watcher())
      Focus = watcher()->onEntry(*Inner, Entry.Taken);
    if (Options.Induction && !Background)
      Options.Induction->encode(*this, *Inner, Entry);
    else if (Options.Unroll)
      unroll(*Inner, std::move(Entry));
    else
      summarize(*Inner, Entry, Focus);
  }
}

Encoder::Edge Encoder::iterate(const Loop &L, Edge Start, Term Number) {
  SaveAndRestore Outer(Iteration, Number);
  if (watcher())
    watcher()->onIteration(L, Start.Taken, Number);
  Pending[L.getHeader()].push_back(std::move(Start));
  runRegion(&L);
  return arrive(*L.getHeader());
}

void Encoder::keepLast(const Loop &L, Term Runs, ValueMap &Last) const {
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (const auto Latest = Values.find(&I);
          Latest != Values.end() && any_of(I.users(), [&](const User *U) {
            return !L.contains(cast<Instruction>(U));
          })) {
        auto [Known, First] = Last.try_emplace(&I, Latest->second);
        if (!First && Refused.empty())
          Known->second = ite(Runs, Latest->second, Known->second);
      }
}

void Encoder::unroll(const Loop &L, Edge Entry) {
  // A loop that tests at the top comes to its header once more than it works.
  const BasicBlock *Latch = L.getLoopLatch();
  unsigned Bound = Options.Unroll + (Latch && !L.isLoopExiting(Latch));
  Term Entered = Entry.Taken;
  ValueMap Last;
  for (unsigned Count = 0; !Entry.Taken.isZero() && Refused.empty(); ++Count) {
    Term Runs = Entry.Taken;
    if (Options.Original && is_contained(Options.Original->Cuts, Runs))
      break;
    // A pass may have rotated the loop.
    unsigned Limit = (Runs == Entered ? ForcedFactor * Bound : Bound) +
                     (Options.Original ? 1 : 0);
    if (Count >= Limit) {
      Out.Cuts.push_back(Runs);
      break;
    }
    Entry = iterate(L, std::move(Entry), W.exact(Count));
    keepLast(L, Runs, Last);
  }
  for (auto &[I, Value] : Last)
    Values[I] = std::move(Value);
}

} // namespace ptrfuzz::smt
