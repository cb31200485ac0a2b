#include "subject/da/DependenceMarkers.h"
#include "ir/claims/DependenceClaims.h"
#include "subject/Adapters.h"
#include "subject/opt/Sections.h"
#include "subject/scev/ScevText.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
struct Level {
  unsigned Directions = direction::Any;
  std::optional<ScevTree> Distance;
};

class Writer {
public:
  explicit Writer(Answer &A)
      : A(A), Dominators(*A.Result), Loops(Dominators), Scope{*A.Result, Loops},
        Start(&*A.Result->front().getFirstInsertionPt()), Out(Start) {
    Out.DivisionMayPoison = true;
  }

  Error add(const PrintedDependence &D);
  void writeSites();

private:
  Expected<Level> readLevel(StringRef Text) const;
  Error readVector(StringRef Text, SmallVectorImpl<Level> &Levels) const;
  bool moveBehind(ArrayRef<ScevCondition> Assumed, const ScevTree *Distance);
  void emit(Marker Kind, const PrintedDependence &D,
            ArrayRef<ScevCondition> Assumed, ArrayRef<Value *> Rest,
            StringRef Text = "");
  Value *numberOf(Instruction *Site) {
    return Out.Builder.getInt32(
        Sites.try_emplace(Site, Sites.size()).first->second);
  }

  Answer &A;
  DominatorTree Dominators;
  LoopInfo Loops;
  ScevScope Scope;
  Instruction *Start;
  ScevBuilder Out;
  MapVector<Instruction *, unsigned> Sites;
};
} // namespace

// A `p` on either side says which iteration could be peeled off.
Expected<Level> Writer::readLevel(StringRef Text) const {
  Text.consume_front("p");
  StringRef Signs = Text.rtrim('p');
  if (Signs == "*" || Signs == "S")
    return Level();
  unsigned Directions = 0;
  for (const auto &[Sign, Bit] : {std::pair("<", direction::Less),
                                  {"=", direction::Equal},
                                  {">", direction::Greater}})
    Directions |= Signs.consume_front(Sign) ? Bit : 0;
  if (Signs.empty())
    return Level{Directions};

  Expected<ScevTree> T = Scope.parse(Text);
  if (!T && Text.consume_back("p")) {
    consumeError(T.takeError());
    T = Scope.parse(Text);
  }
  if (!T)
    return T.takeError();
  if (!T->Ty)
    T->settle(Type::getInt128Ty(Start->getContext()), Start->getDataLayout());
  if (!T->Ty->isIntegerTy())
    return unreadable(Text);
  return Level{direction::Any, std::move(*T)};
}

/// \p Text is what stands between the brackets.
Error Writer::readVector(StringRef Text, SmallVectorImpl<Level> &Levels) const {
  Text.consume_back("|<");
  int Depth = 0;
  bool Quoted = false;
  for (size_t Begin = 0, At = 0; !Text.empty() && At <= Text.size(); ++At) {
    const char C = At < Text.size() ? Text[At] : ' ';
    Quoted ^= C == '"';
    if (!Quoted)
      Depth += int{C == '(' || C == '{'} - int{C == ')' || C == '}'};
    if (C == ' ' && !Quoted && !Depth)
      if (Error E = readLevel(Text.slice(std::exchange(Begin, At + 1), At))
                        .moveInto(Levels.emplace_back()))
        return E;
  }
  return Depth || Quoted ? unreadable(Text) : Error::success();
}

/// Moves to where all the values are known, and stay as they are. False if
/// there is no such place.
bool Writer::moveBehind(ArrayRef<ScevCondition> Assumed,
                        const ScevTree *Distance) {
  SmallVector<const ScevTree *> Trees;
  for (const ScevCondition &C : Assumed)
    append_values(Trees, &C.Left, &C.Right);
  if (Distance)
    Trees.push_back(Distance);
  SmallVector<Value *> Leaves;
  for (const ScevTree *T : Trees) {
    if (T->kinds() & (1U << scAddRecExpr))
      return false;
    T->addLeaves(Leaves);
  }
  Instruction *Place = Start;
  for (Value *Leaf : Leaves)
    if (auto *I = dyn_cast<Instruction>(Leaf);
        I && !Dominators.dominates(I, Place) && I->getInsertionPointAfterDef())
      Place = &**I->getInsertionPointAfterDef();
  Out.Builder.SetInsertPoint(Place);
  return !Loops.getLoopFor(Place->getParent()) && all_of(Leaves, [&](Value *V) {
    return Dominators.dominates(V, Place);
  });
}

void Writer::emit(Marker Kind, const PrintedDependence &D,
                  ArrayRef<ScevCondition> Assumed, ArrayRef<Value *> Rest,
                  StringRef Text) {
  IRBuilderBase &B = Out.Builder;
  SmallVector<Value *> Operands;
  if (Kind != Marker::Disjoint)
    Operands.push_back(B.getTrue());
  for (const ScevCondition &C : Assumed) {
    Value *Left = C.Left.write(Out);
    Operands[0] = B.CreateAnd(
        B.CreateICmp(C.Comparison, Left, C.Right.write(Out), "given"),
        Operands[0], "given");
  }
  Operands.push_back(numberOf(D.Source));
  Operands.push_back(numberOf(D.Sink));
  append_range(Operands, Rest);
  emitMarker(B, Kind, Operands, Text);
  A.What = Answer::Kind::Claims;
}

Error Writer::add(const PrintedDependence &D) {
  const auto [Result, Rest] = StringRef(D.Text).split('\n');
  const unsigned Depth = Loops.getLoopDepth(D.Source->getParent());
  if (Result == "confused!" || (D.Source == D.Sink && !Depth))
    return Error::success();
  if (Result == "none!") {
    moveBehind({}, nullptr);
    emit(Marker::Disjoint, D, {}, {});
    addFeature(A, "none", Depth, Loops.getLoopDepth(D.Sink->getParent()),
               D.Source == D.Sink);
    return Error::success();
  }

  // The last vector also has the levels of loops that could be fused.
  SmallVector<Level, 3> Levels;
  if (!Result.ends_with("!") || !Result.contains(" ["))
    return cannotRead(Result);
  if (Error E =
          readVector(Result.rsplit(" [").second.rsplit(']').first, Levels))
    return E;
  std::vector<ScevCondition> Assumed;
  for (const StringRef Line : split(Rest, '\n'))
    if (!Line.empty() && Line.trim() != "Runtime Assumptions:")
      if (Error E = Scope.parseCondition(Line.trim())
                        .moveInto(Assumed.emplace_back()))
        return E;

  IRBuilderBase &B = Out.Builder;
  SmallVector<Value *, 3> Directions;
  uint64_t Form = Assumed.size();
  bool Narrowed = false;
  for (const auto [Index, Each] : enumerate(Levels)) {
    const unsigned Set =
        Index < D.Directions.size() ? D.Directions[Index] : Each.Directions;
    Directions.push_back(B.getInt8(Set));
    Narrowed |= Set != direction::Any;
    Form = mix(Form, Each.Distance ? Each.Distance->kinds() << 3 : Set);
    if (!Each.Distance)
      continue;
    if (D.Directions.empty() && Each.Distance->Kind != scConstant)
      A.LeftOut.emplace("the direction beside a symbolic distance");
    if (moveBehind(Assumed, &*Each.Distance))
      emit(Marker::Distance, D, Assumed,
           {B.getInt32(Index + 1), Each.Distance->write(Out)},
           Each.Distance->Text);
  }
  if (Narrowed && moveBehind(Assumed, nullptr))
    emit(Marker::Direction, D, Assumed, Directions);
  addFeature(A, "dependence", Form);
  return Error::success();
}

void Writer::writeSites() {
  for (const auto &[Site, Number] : Sites) {
    Out.Builder.SetInsertPoint(Site);
    emitMarker(Out.Builder, Marker::Site, Out.Builder.getInt32(Number));
  }
}

Error writeDependences(Answer &A, ArrayRef<PrintedDependence> All) {
  Writer Out(A);
  for (const PrintedDependence &D : All)
    if (Error E = Out.add(D))
      return E;
  Out.writeSites();
  return Error::success();
}

} // namespace ptrfuzz
