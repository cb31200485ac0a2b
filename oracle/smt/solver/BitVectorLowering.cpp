// Bit-vectors as they are: exact for every integer operation, and slow on wide
// products.

#include "oracle/smt/solver/Lowering.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instruction.h"

#include <map>

using namespace llvm;

namespace ptrfuzz::smt {

namespace {
class BitVectorLowering : public Lowering {
public:
  using Lowering::Lowering;

  z3::expr formula(Term T) override { return lower(T); }

private:
  z3::expr numeral(const APInt &N) {
    return Z3.bv_val(toString(N, 10, false).c_str(), N.getBitWidth());
  }

  z3::expr asVector(const z3::expr &E) {
    return E.is_bool() ? z3::ite(E, Z3.bv_val(1, 1), Z3.bv_val(0, 1)) : E;
  }

  z3::expr lower(Term T) {
    auto Known = Lowered.find(T->Id);
    if (Known == Lowered.end())
      Known = Lowered.emplace(T->Id, lowerNew(T)).first;
    return Known->second;
  }

  static z3::expr operation(unsigned Opcode, const z3::expr &A,
                            const z3::expr &B) {
    switch (Opcode) {
    case Instruction::Mul:
      return A * B;
    case Instruction::Shl:
      return z3::shl(A, B);
    case Instruction::LShr:
      return z3::lshr(A, B);
    case Instruction::AShr:
      return z3::ashr(A, B);
    case Instruction::And:
      return A & B;
    case Instruction::Or:
      return A | B;
    case Instruction::Xor:
      return A ^ B;
    case Instruction::UDiv:
      return z3::udiv(A, B);
    case Instruction::URem:
      return z3::urem(A, B);
    case Instruction::SDiv:
      return A / B;
    default:
      return z3::srem(A, B);
    }
  }

  z3::expr application(Term T, const z3::expr_vector &In) {
    const Symbol &S = *T->Function;
    if (S.Opcode)
      return operation(S.Opcode, In[1], In[0]);
    if (S.Meaning && S.Pivots)
      if (Term Exact = S.Meaning(T->Operands); Exact.exists())
        return lower(Exact);
    // Fewer bits for a bounded value spare the solver the rest.
    unsigned Bits = S.Max ? std::max(2, bit_width(*S.Max)) : S.Width;
    z3::expr Value =
        apply(S.Name, In, S.Width == 1 ? Z3.bool_sort() : Z3.bv_sort(Bits));
    if (S.Max) {
      Out.add(z3::ule(Value, Z3.bv_val(*S.Max, Bits)));
      Value = z3::zext(Value, S.Width - Bits);
    }
    Applications.emplace_back(T, Value);
    return Value;
  }

  z3::expr lowerNew(Term T) {
    z3::expr_vector In(Z3);
    for (Term Operand : T->Operands)
      In.push_back(lower(Operand));
    switch (T->What) {
    case Kind::Constant:
      return T.width() == 1 ? Z3.bool_val(T.isTrue()) : numeral(T->value());
    case Kind::Apply:
      return application(T, In);
    case Kind::Not:
      return !In[0];
    case Kind::And:
      return In[0] && In[1];
    case Kind::Ite:
      return z3::ite(In[0], In[1], In[2]);
    case Kind::Equal:
      return In[0] == In[1];
    case Kind::ULess:
      return z3::ult(In[0], In[1]);
    case Kind::SLess:
      return In[0] < In[1];
    case Kind::Sum: {
      z3::expr Total = numeral(T->value());
      for (auto [I, Factor] : enumerate(drop_begin(T->Numbers))) {
        z3::expr Part = numeral(Factor.abs()) * In[static_cast<int>(I)];
        Total = Factor.isNegative() ? Total - Part : Total + Part;
      }
      return Total;
    }
    case Kind::ZExt:
      return z3::zext(In[0], T.width() - T->Operands[0].width());
    case Kind::SExt:
      return z3::sext(In[0], T.width() - T->Operands[0].width());
    case Kind::Extract: {
      unsigned Low = T->value().getZExtValue();
      z3::expr Slice = In[0].extract(Low + T.width() - 1, Low);
      return T.width() == 1 ? Slice == Z3.bv_val(1, 1) : Slice;
    }
    case Kind::Concat:
      return z3::concat(asVector(In[0]), asVector(In[1]));
    case Kind::Quotient:
      return z3::udiv(In[0], numeral(T->value()));
    }
    llvm_unreachable("unknown kind of term");
  }

  std::map<unsigned, z3::expr> Lowered;
};
} // namespace

std::unique_ptr<Lowering> lowerToBitVectors(z3::context &Z3) {
  return std::make_unique<BitVectorLowering>(Z3);
}

} // namespace ptrfuzz::smt
