#include "oracle/smt/solver/Term.h"
#include "support/Random.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace ptrfuzz::smt {

Term Term::like(int64_t Value) const {
  return N->Owner->constant(APInt(64, Value, true).sextOrTrunc(width()));
}

bool Terms::ByContent::isEqual(const Node *A, const Node *B) {
  if (A == B || B == getEmptyKey() || B == getTombstoneKey())
    return A == B;
  auto IsSame = [](Term X, Term Y) { return X->Id == Y->Id; };
  auto IsSameNumber = [](const APInt &X, const APInt &Y) {
    return X.getBitWidth() == Y.getBitWidth() && X == Y;
  };
  return A->Hash == B->Hash && A->What == B->What && A->Width == B->Width &&
         A->Function == B->Function &&
         std::ranges::equal(A->Operands, B->Operands, IsSame) &&
         std::ranges::equal(A->Numbers, B->Numbers, IsSameNumber);
}

Term Terms::intern(Node Draft) {
  uint64_t Hash = mix((Draft.Width << 8) | static_cast<unsigned>(Draft.What),
                      reinterpret_cast<uintptr_t>(Draft.Function));
  for (Term Operand : Draft.Operands)
    Hash = mix(Hash, Operand->Id);
  for (const APInt &Number : Draft.Numbers)
    for (const uint64_t Word :
         ArrayRef(Number.getRawData(), Number.getNumWords()))
      Hash = mix(Hash, Word);
  Draft.Hash = Hash >> 32;
  if (const auto Found = Known.find(&Draft); Found != Known.end())
    return *Found;

  Draft.Owner = this;
  Draft.Id = nextId();
  if (Draft.What == Kind::Apply && Draft.Operands.empty())
    Draft.NewestVariable = Draft.Id;
  for (Term Operand : Draft.Operands)
    Draft.NewestVariable =
        std::max(Draft.NewestVariable, Operand->NewestVariable);
  Draft.Table = Draft.What == Kind::Constant ||
                (Draft.What == Kind::Ite && Draft.Operands[1]->Table &&
                 Draft.Operands[2]->Table);
  Draft.Composite =
      Draft.What == Kind::Concat || (Draft.Function && Draft.Function->Slice) ||
      (Draft.What == Kind::Ite &&
       (Draft.Operands[1]->Composite || Draft.Operands[2]->Composite));
  Node &Made = Nodes.emplace_back(std::move(Draft));
  Known.insert(&Made);
  return &Made;
}

Term Terms::constant(const APInt &Value) {
  return intern({Kind::Constant, Value.getBitWidth(), {}, {Value}});
}

Term Terms::constant(unsigned Width, uint64_t Value) {
  return constant(APInt(64, Value).zextOrTrunc(Width));
}

Term Terms::apply(Symbol S, ArrayRef<Term> Arguments) {
  S.Name += ":" + std::to_string(S.Width);
  for (Term Argument : Arguments)
    S.Name += "," + std::to_string(Argument.width());
  if (S.Max)
    S.Name += "<" + std::to_string(*S.Max);
  std::string Name = S.Name;
  const Symbol &Stored = Symbols.try_emplace(Name, std::move(S)).first->second;
  return intern(
      {Kind::Apply, Stored.Width, to_vector<3>(Arguments), {}, &Stored});
}

Term Terms::apply(const Twine &Name, unsigned Width, ArrayRef<Term> Arguments,
                  std::optional<uint64_t> Max) {
  return apply({.Name = Name.str(), .Width = Width, .Max = Max}, Arguments);
}

Term Terms::fresh(unsigned Width, std::optional<uint64_t> Max) {
  return apply("#" + Twine(nextId()), Width, {}, Max);
}

Term rebuild(Term Original, ArrayRef<Term> Operands) {
  switch (Original->What) {
  case Kind::Constant:
    return Original;
  case Kind::Apply: {
    Node Draft{Kind::Apply, Original.width(), to_vector<3>(Operands)};
    Draft.Function = Original->Function;
    return Original->Owner->intern(std::move(Draft));
  }
  case Kind::Not:
    return !Operands[0];
  case Kind::And:
    return Operands[0] && Operands[1];
  case Kind::Ite:
    return ite(Operands[0], Operands[1], Operands[2]);
  case Kind::Equal:
    return eq(Operands[0], Operands[1]);
  case Kind::ULess:
    return ult(Operands[0], Operands[1]);
  case Kind::SLess:
    return slt(Operands[0], Operands[1]);
  case Kind::Sum: {
    Term Total = Original->Owner->constant(Original->value());
    for (auto [Operand, Factor] : zip(Operands, drop_begin(Original->Numbers)))
      Total = Total + Operand * Factor;
    return Total;
  }
  case Kind::ZExt:
    return zext(Operands[0], Original.width());
  case Kind::SExt:
    return sext(Operands[0], Original.width());
  case Kind::Extract:
    return extract(Operands[0], Original->value().getZExtValue(),
                   Original.width());
  case Kind::Concat:
    return concat(Operands[0], Operands[1]);
  case Kind::Quotient:
    return binary(Instruction::UDiv, Operands[0],
                  Original->Owner->constant(Original->value()));
  }
  llvm_unreachable("unknown kind of term");
}

} // namespace ptrfuzz::smt
