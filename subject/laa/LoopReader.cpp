// Turns the printed LoopAccessAnalysis into markers.
//
// The text leaves things out. Each is made up for by claiming less, never by
// asking the linked LLVM, so that a finding holds for whatever was meant. The
// answer names what may be missing, since a proof of the rest is then no proof
// of the analysis.

#include "ir/Markers.h"
#include "subject/Adapters.h"
#include "subject/laa/Laa.h"
#include "subject/laa/LoopAccesses.h"
#include "subject/laa/LoopReport.h"
#include "subject/scev/ScevText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ptrfuzz {

/// Flags accrue, so one expression may be printed with and without them.
static std::string withoutFlags(StringRef Text) {
  std::string Bare;
  while (!Text.empty())
    if (!Text.consume_front("<nuw>") && !Text.consume_front("<nsw>") &&
        !Text.consume_front("<nw>")) {
      Bare += Text.front();
      Text = Text.drop_front();
    }
  return Bare;
}

static std::string nameOf(const Value &V) {
  std::string Name;
  raw_string_ostream OS(Name);
  V.printAsOperand(OS, /*PrintType=*/false);
  return Name;
}

namespace {
/// Reads the claims about one loop, and then writes them.
class LoopClaims {
public:
  LoopClaims(Loop &L, const LoopInfo &Loops, const FunctionReport &Printed,
             LoopReport Report)
      : L(L), Printed(Printed), Report(std::move(Report)), Accesses(L),
        Scope{*L.getHeader()->getParent(), Loops},
        Layout(Scope.F.getDataLayout()) {}

  bool hasClaim() const {
    return !Accesses.All.empty() && !L.isAnnotatedParallel() &&
           (Report.Safe || !Report.Checks.empty());
  }

  Error read() {
    // LLVM 15 reports on such a loop after it has been split or reshaped.
    if (!L.getLoopLatch())
      return createStringError("a loop with several back edges");
    SmallPtrSet<Type *, 2> Types;
    for (Instruction *Access : Accesses.All)
      Types.insert(getLoadStorePointerOperand(Access)->getType());
    if (Types.size() == 1)
      Scope.NullType = cast<PointerType>(*Types.begin());
    for (const FunctionReport::Evolution &E : Printed.Values) {
      StringRef Text = E.Instruction;
      if (const Value *V = Scope.takeValue(Text))
        Evolutions.try_emplace(V, &E);
    }
    Hint = expectedToOptional(countOf(L));
    for (StringRef Line : Report.Predicates)
      if (Error E = readPredicate(Line))
        return E;
    if (Report.InvariantDependence)
      noteExemptions();
    Lanes = Accesses.lanesIn(safeBits());
    if (Report.Safe && Report.SafeBytes && !hasExactWidth())
      LeftOut.emplace("the safe width");
    if (Report.Checks.empty())
      return Error::success();
    if (Error E = readGroups())
      return E;
    if (all_of(Report.Checks, [&](std::pair<unsigned, unsigned> Check) {
          return mayBeDifference(Report.Groups[Check.first],
                                 Report.Groups[Check.second]);
        }))
      LeftOut.emplace("difference checks");
    return Error::success();
  }

  Error write(DominatorTree &DT, LoopInfo &Loops);
  void addFeatures(Answer &A) const;

  /// As in Answer. It is complete after write().
  std::set<std::string> LeftOut;

private:
  struct Given {
    StringRef Text;
    ScevCondition Condition;
    ScevTree Count;
  };
  struct Range {
    ScevTree Low, High;
    bool Frozen = false;
  };

  /// The expression of a pointer as it is, or would be, printed.
  std::string addressOf(const Value *Pointer) const {
    if (const FunctionReport::Evolution *E = Evolutions.lookup(Pointer))
      return withoutFlags(E->Expression);
    if (!isa<Constant>(Pointer))
      return nameOf(*Pointer);
    APInt Offset(Layout.getIndexTypeSizeInBits(Pointer->getType()), 0);
    std::string Base = nameOf(*Pointer->stripAndAccumulateConstantOffsets(
        Layout, Offset, /*AllowNonInbounds=*/true));
    return Offset.isZero() ? Base
                           : "(" + toString(Offset, 10, /*Signed=*/true) +
                                 " + " + Base + ")";
  }

  /// The same under the predicates.
  std::string predicatedAddressOf(const Value *Pointer) const {
    for (auto [Instruction, Expression] : Report.Rewritten)
      if (Scope.takeValue(Instruction) == Pointer)
        return withoutFlags(Expression);
    return addressOf(Pointer);
  }

  /// The most back edges that a loop may take, under the predicates. \p Guessed
  /// is set if that depends on a width which is not printed.
  Expected<ScevTree> countOf(const Loop &Of, bool *Guessed = nullptr) const {
    std::string Name = nameOf(*Of.getHeader()) + ": ";
    for (StringRef Kind :
         {"Predicated symbolic max ", "Predicated ", "symbolic max ", ""})
      for (StringRef Line : Printed.Counts) {
        if (!Line.consume_front(Name))
          continue;
        Line.consume_front("<multiple exits> ");
        if (!Line.consume_front(Kind) ||
            !Line.consume_front("backedge-taken count is "))
          continue;
        Line.consume_back(", actual taken count either this or zero.");
        Expected<ScevTree> Count = Scope.parse(Line);
        if (Guessed && Count && !Count->Ty)
          *Guessed = Count->Kind != scConstant || Count->Number.isNegative();
        if (Count && !Count->Ty && !Count->settle(widestCompared(Of), Layout))
          return unreadable(Line);
        if (Count && !Count->Ty->isIntegerTy())
          return unreadable(Line);
        return Count;
      }
    return createStringError("a predicate on the loop at " + Name +
                             "no trip count is printed");
  }

  /// A count such as -2 may have no width. The widest gives the most
  /// iterations, and so the predicate that holds least often.
  Type *widestCompared(const Loop &Of) const {
    uint64_t Bits = 1;
    for (BasicBlock *Block : Of.blocks()) {
      if (!Of.isLoopExiting(Block))
        continue;
      const Instruction *Exit = Block->getTerminator();
      const Value *Test = Exit->getOperand(0);
      const auto *Compare = dyn_cast<ICmpInst>(Test);
      Bits = std::max<uint64_t>(
          Bits,
          Compare ? Layout.getTypeSizeInBits(Compare->getOperand(0)->getType())
                        .getFixedValue()
                  : 64);
    }
    return IntegerType::get(Scope.F.getContext(), Bits);
  }

  /// A predicate on integers serves to move an extension into a recurrence. So
  /// it has the width of something that is extended and may be a recurrence.
  SmallSetVector<unsigned, 4> extendedWidths() const {
    SmallSetVector<unsigned, 4> Widths;
    for (const FunctionReport::Evolution &E : Printed.Values)
      for (StringRef Text : drop_begin(split(E.Expression, "ext i"))) {
        unsigned Width = 0;
        if (Text.consumeInteger(10, Width) || !Text.consume_front(" ") ||
            Width == 0 || Width > IntegerType::MAX_INT_BITS)
          continue;
        const Value *Plain = Scope.takeValue(Text);
        if (!Plain || isa<PHINode>(Plain))
          Widths.insert(Width);
      }
    return Widths;
  }

  Error readPredicate(StringRef Line) {
    Expected<ScevCondition> Condition = Scope.parseCondition(Line);
    if (!Condition)
      return Condition.takeError();
    Given Read{Line, std::move(*Condition), {}};
    bool Guessed = false;
    if (Read.Condition.Flags)
      if (Error E =
              countOf(*Read.Condition.Left.Of, &Guessed).moveInto(Read.Count))
        return E;
    if (Guessed)
      LeftOut.emplace("the width of a trip count");
    if (Read.Condition.Left.Ty) {
      Givens.push_back(std::move(Read));
      return Error::success();
    }
    // {0,+,1} has no width: it is assumed in each that it may have.
    size_t Before = Givens.size();
    for (unsigned Width : extendedWidths()) {
      Given Sized = Read;
      if (Width > 1 &&
          Sized.Condition.Left.settle(
              IntegerType::get(Scope.F.getContext(), Width), Layout))
        Givens.push_back(std::move(Sized));
    }
    if (Givens.size() > Before + 1)
      LeftOut.emplace("the width of a predicate");
    return Givens.size() == Before ? unreadable(Line) : Error::success();
  }

  bool isInvariant(const Value *Pointer) const {
    const FunctionReport::Evolution *E = Evolutions.lookup(Pointer);
    return L.isLoopInvariant(Pointer) || !E ||
           E->Dispositions.contains(nameOf(*L.getHeader()) + ": Invariant");
  }

  void noteExemptions() {
    for (auto [Class, Store] : enumerate(Accesses.All)) {
      const Value *Pointer = getLoadStorePointerOperand(Store);
      if (!isa<StoreInst>(Store) || !isInvariant(Pointer))
        continue;
      std::string Address = addressOf(Pointer);
      for (Instruction *Access : Accesses.All)
        if (addressOf(getLoadStorePointerOperand(Access)) == Address)
          Accesses.Exemptions.try_emplace(Access, Class);
    }
  }

  /// By how many bytes a pointer moves in an iteration, or 0 if that is not a
  /// known constant.
  uint64_t stepOf(const Value *Pointer) const {
    const std::string Address = predicatedAddressOf(Pointer);
    std::optional<ScevTree> Tree = expectedToOptional(Scope.parse(Address));
    if (!Tree || Tree->Of != &L || Tree->Operands[1].Kind != scConstant)
      return 0;
    return Tree->Operands[1].Number.abs().getLimitedValue();
  }

  bool limitsWidth(const Instruction &Access) const {
    const Value *Pointer = getLoadStorePointerOperand(&Access);
    std::string Operand = " " + nameOf(*Pointer) + ",";
    return Report.TooManyDependences ||
           any_of(Report.Dependences, [&](const LoopReport::Dependence &D) {
             return D.Kind.starts_with("Backward") &&
                    (!Pointer->hasName() || D.From.contains(Operand) ||
                     D.To.contains(Operand));
           });
  }

  /// A distance in bytes allows as many elements as it has whole steps.
  uint64_t safeBits() const {
    uint64_t Bits = Report.SafeBits.value_or(UINT32_MAX);
    if (!Report.SafeBytes)
      return Bits;
    bool Limited = false;
    for (const Instruction *Access : Accesses.All) {
      if (!limitsWidth(*Access))
        continue;
      Limited = true;
      uint64_t Step = stepOf(getLoadStorePointerOperand(Access));
      uint64_t Elements = Step ? *Report.SafeBytes / Step : 1;
      Bits = std::min(
          Bits, SaturatingMultiply(Elements, LoopAccesses::bitsOf(*Access)));
    }
    // With no backward dependence, the distance is only about speed.
    bool Backward =
        any_of(Report.Dependences, [](const LoopReport::Dependence &D) {
          return D.Kind.starts_with("Backward");
        });
    return Backward && !Limited ? 0 : Bits;
  }

  /// Whether safeBits() is what the analysis had. Another dependence may have
  /// lowered the printed distance after the width was settled.
  bool hasExactWidth() const {
    return !Report.TooManyDependences &&
           (none_of(Accesses.All,
                    [&](const Instruction *I) { return limitsWidth(*I); }) ||
            (Report.Dependences.size() == 1 &&
             all_of(Accesses.All, [&](const Instruction *I) {
               return !limitsWidth(*I) || stepOf(getLoadStorePointerOperand(I));
             })));
  }

  /// The analysis has difference checks if each of its checks is between two
  /// lone pointers that are accessed once, and that both step by the size of
  /// the wider access.
  bool mayBeDifference(const LoopReport::Group &One,
                       const LoopReport::Group &Other) const {
    SmallVector<APInt, 2> Steps;
    SmallVector<uint64_t, 2> Sizes;
    for (const LoopReport::Group *Group : {&One, &Other}) {
      if (Group->Members.size() != 1)
        return false;
      std::optional<ScevTree> Tree =
          expectedToOptional(Scope.parse(Group->Members[0]));
      if (!Tree)
        return true;
      if (Tree->Of != &L || Tree->Operands[1].Kind != scConstant)
        return false;
      Steps.push_back(Tree->Operands[1].Number.sextOrTrunc(64));
      StringRef Line = Group->Pointers[0];
      const Value *Pointer = Scope.takeValue(Line);
      auto Own = make_filter_range(Accesses.All, [&](const Instruction *I) {
        return getLoadStorePointerOperand(I) == Pointer;
      });
      // An arm of a phi has no access of its own.
      if (Own.empty())
        continue;
      if (!hasSingleElement(Own))
        return false;
      Sizes.push_back(LoopAccesses::bitsOf(**Own.begin()) / 8);
    }
    return Steps[0] == Steps[1] &&
           (Sizes.size() < 2 || Steps[0].abs() == *max_element(Sizes));
  }

  /// The pointers that a line of a check may stand for. Releases spell
  /// constants differently, so those are known by their address.
  Expected<SmallVector<const Value *, 1>> pointersOf(StringRef Line,
                                                     StringRef Member) const {
    StringRef Text = Line;
    if (Text.consume_front("ptr ") && Text.starts_with("addrspace("))
      Text = Text.split(' ').second;
    SmallVector<const Value *, 1> Pointers;
    if (Text.starts_with("%") || Text.starts_with("@")) {
      Pointers.push_back(Scope.takeValue(Text));
      if (!Pointers[0] || !Pointers[0]->getType()->isPointerTy())
        return unreadable(Line);
      return Pointers;
    }
    for (const Instruction *Access : Accesses.All)
      if (const Value *Pointer = getLoadStorePointerOperand(Access);
          isa<Constant>(Pointer) && addressOf(Pointer) == Member)
        Pointers.push_back(Pointer);
    return Pointers;
  }

  /// A member that is not its pointer's own expression may be an arm of a fork.
  /// Then its bounds may be frozen, and the other arm may be in any group that
  /// is in no check, since the text does not say whose those are.
  Error readMember(unsigned Group, StringRef Line, StringRef Expression) {
    std::string Member = withoutFlags(Expression);
    auto Pointers = pointersOf(Line, Member);
    if (!Pointers)
      return Pointers.takeError();
    if (Pointers->empty())
      LeftOut.emplace("which access a constant address belongs to");
    for (const Value *Pointer : *Pointers) {
      bool MayFork = addressOf(Pointer) != Member &&
                     predicatedAddressOf(Pointer) != Member;
      Ranges[Group].Frozen |= MayFork;
      Accesses.GroupsOf[Pointer].insert(Group);
      for (auto [Number, Other] : enumerate(Report.Groups))
        if (Other.Pointers.empty() &&
            (MayFork || any_of(Other.Members, [&](StringRef M) {
               return withoutFlags(M) == Member;
             }))) {
          Accesses.GroupsOf[Pointer].insert(Number);
          LeftOut.emplace("the pointers of a group that is in no check");
        }
    }
    return Error::success();
  }

  Error readGroups() {
    for (auto [Number, Group] : enumerate(Report.Groups)) {
      Range &R = Ranges.emplace_back();
      if (Error E = Scope.parse(Group.Low).moveInto(R.Low))
        return E;
      if (Error E = Scope.parse(Group.High).moveInto(R.High))
        return E;
      if (!R.Low.Ty || !R.Low.Ty->isPointerTy() || R.Low.Ty != R.High.Ty)
        return unreadable(Group.Line);
      R.Frozen = Group.Pointers.empty();
      if (!Group.Pointers.empty())
        Accesses.Checked.insert(Number);
      for (auto [Line, Member] : zip(Group.Pointers, Group.Members))
        if (Error E = readMember(Number, Line, Member))
          return E;
    }
    return Error::success();
  }

  Loop &L;
  const FunctionReport &Printed;
  LoopReport Report;
  LoopAccesses Accesses;
  ScevScope Scope;
  const DataLayout &Layout;
  DenseMap<const Value *, const FunctionReport::Evolution *> Evolutions;
  std::optional<ScevTree> Hint;
  std::vector<Given> Givens;
  std::vector<Range> Ranges;
  uint64_t Lanes = 0;
};
} // namespace

Error LoopClaims::write(DominatorTree &DT, LoopInfo &Loops) {
  BasicBlock *Preheader = L.getLoopPreheader();
  if (!Preheader)
    Preheader = InsertPreheaderForLoop(&L, &DT, &Loops, nullptr, false);
  if (!Preheader)
    return createStringError("a loop that can have no preheader");

  ScevBuilder Out(Preheader->getTerminator());
  IRBuilderBase &B = Out.Builder;
  for (const auto &[Text, Condition, Count] : Givens) {
    const ScevTree &Left = Condition.Left;
    bool Wrap = Condition.Flags;
    Value *First = (Wrap ? Left.Operands[0] : Left).write(Out);
    Value *Second = (Wrap ? Left.Operands[1] : Condition.Right).write(Out);
    Value *Holds =
        Wrap
            ? Out.staysInRange(First, Second, Count.write(Out), Condition.Flags)
            : B.CreateICmp(Condition.Comparison, First, Second, "given");
    emitMarker(B, Marker::Given, Holds, Text);
  }
  if (Hint)
    emitMarker(B, Marker::Hint, Hint->write(Out));
  for (auto [Number, R] : enumerate(Ranges)) {
    SmallVector<Value *, 3> Operands{B.getInt32(Number)};
    for (const ScevTree *Bound : {&R.Low, &R.High}) {
      Value *Plain = Bound->write(Out);
      Operands.push_back(R.Frozen ? B.CreateFreeze(Plain, "frozen") : Plain);
      if (R.Frozen && Accesses.Checked.contains(Number) &&
          !isGuaranteedNotToBeUndefOrPoison(Plain))
        LeftOut.emplace("whether a bound is frozen");
    }
    emitMarker(B, Marker::Range, Operands, Report.Groups[Number].Line);
  }
  for (auto [First, Second] : Report.Checks)
    emitMarker(B, Marker::Check, {B.getInt32(First), B.getInt32(Second)});
  if (Report.Safe)
    emitMarker(B, Marker::Independent, B.getInt64(Lanes));
  Accesses.writeMarkers();
  return Error::success();
}

void LoopClaims::addFeatures(Answer &A) const {
  bool Safe = Report.Safe;
  addFeature(A, "loop", Safe, bucket(Report.Checks.size()), L.getLoopDepth());
  addFeature(A, Report.Remark, Report.Checks.empty());
  if (!hasClaim())
    return;

  addFeature(A, "count", Hint ? Hint->kinds() : 0);
  addFeature(A, "safe", Safe, bucket(std::min<uint64_t>(Lanes, 256)),
             Accesses.Exemptions.empty());
  for (const Given &G : Givens)
    addFeature(A, "predicate", bucket(Givens.size()), G.Condition.Flags,
               G.Condition.Left.kinds());
  for (const LoopReport::Dependence &D : Report.Dependences)
    addFeature(A, D.Kind, Safe, D.From.starts_with("store"),
               D.To.starts_with("store"));
  for (const Instruction *Access : Accesses.All) {
    const Value *Pointer = getLoadStorePointerOperand(Access);
    addFeature(A, "access", Safe, Report.Checks.empty(), Access->getOpcode(),
               Pointer->getValueID(), bit_width(stepOf(Pointer)) / 6,
               isInvariant(Pointer), Access->getParent() == L.getHeader());
  }
  for (auto [R, Group] : zip(Ranges, Report.Groups)) {
    addFeature(A, "group", bucket(Group.Members.size()), R.Frozen, Safe);
    addFeature(A, "bounds", R.Low.kinds() | R.High.kinds());
  }
}

static Error readFunction(Answer &A, const FunctionReport &Printed) {
  Function &F = *A.Result;
  DominatorTree DT(F);
  LoopInfo Loops(DT);
  // All is read first, since writing adds names.
  std::vector<LoopClaims> All;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!L->isInnermost())
      continue;
    auto Text = Printed.Loops.find(L->getHeader()->getName());
    if (Text == Printed.Loops.end())
      return createStringError("opt printed nothing about the loop at " +
                               nameOf(*L->getHeader()));
    Expected<LoopReport> Report = parseLoopReport(Text->second);
    if (!Report)
      return Report.takeError();
    LoopClaims Claims(*L, Loops, Printed, std::move(*Report));
    if (Claims.hasClaim())
      if (Error E = Claims.read())
        return E;
    Claims.addFeatures(A);
    if (Claims.hasClaim())
      All.push_back(std::move(Claims));
  }
  for (LoopClaims &Claims : All) {
    if (Error E = Claims.write(DT, Loops))
      return E;
    A.LeftOut.merge(Claims.LeftOut);
  }
  if (!All.empty() && verifyFunction(F))
    return createStringError(
        "a bound that cannot be computed ahead of its loop");
  A.What = All.empty() ? Answer::Kind::Nothing : Answer::Kind::Claims;
  return Error::success();
}

OptRequest askLoopAccess(unsigned Release) {
  // ScalarEvolution prints last, because what it has cached changes the answer:
  // LLVM 19 then leaves out the predicates of the trip count.
  std::string Loops =
      Release < 16
          ? "require<scalar-evolution>,require<aa>,loop(print-access-info)"
          : "print<access-info>";
  return {Loops + ",print<scalar-evolution>", {}};
}

void readLoopAccess(MutableArrayRef<Answer> Answers, StringRef Text,
                    unsigned /*Release*/) {
  StringMap<FunctionReport> Reports = splitReports(Text);
  for (Answer &A : Answers)
    if (Error E = readFunction(A, Reports[A.Result->getName()])) {
      A.What = Answer::Kind::Unreadable;
      A.Problem = toString(std::move(E));
    }
}

} // namespace ptrfuzz
