// Formulas over bit-vectors, in a form of our own.
//
// Z3 is fast on addresses only if they are integers, and exact on masks only if
// they are bit-vectors, so one formula is lowered to either. Equal terms are
// one node and sums have a normal form, so what a pass left alone cancels out
// before Z3 sees it. A term of one bit is a truth value.

#ifndef PTRFUZZ_ORACLE_SMT_SOLVER_TERM_H
#define PTRFUZZ_ORACLE_SMT_SOLVER_TERM_H

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

#include <deque>
#include <functional>
#include <optional>

namespace ptrfuzz::smt {

class Terms;
struct Node;

/// `==` tells whether two terms are the same node. eq() makes a formula.
class Term {
public:
  Term(const Node *N = nullptr) : N(N) {}

  const Node *operator->() const { return N; }
  const Node *node() const { return N; }
  bool exists() const { return N; }
  bool operator==(const Term &) const = default;

  unsigned width() const;
  bool isConstant() const;
  bool isZero() const;
  bool isTrue() const;
  /// A constant of this term's width.
  Term like(int64_t Value) const;

private:
  const Node *N;
};

/// A variable, or a function.
struct Symbol {
  std::string Name;
  unsigned Width = 1;
  /// If set, the value is unsigned and no larger.
  std::optional<uint64_t> Max;
  /// Without a meaning the function is arbitrary. With one, the solver still
  /// takes it for arbitrary until a model gets it wrong, and then learns it for
  /// the values that the first Pivots arguments have in that model. It returns
  /// no term where it cannot say, or where the value does not matter.
  std::function<Term(llvm::ArrayRef<Term>)> Meaning;
  unsigned Pivots = 0;
  /// A simpler term, if there is one, for some bits of the value: from a low
  /// one up, and so many.
  std::function<Term(llvm::ArrayRef<Term>, unsigned, unsigned)> Slice;
  /// Likewise for a high application and a low one together.
  std::function<Term(Term, Term)> Join;
  /// For an operation that is not linear, its llvm::Instruction opcode. The
  /// arguments are the right operand, then the left.
  unsigned Opcode = 0;
};

enum class Kind : uint8_t {
  Constant,
  Apply,
  Not,
  And,
  Ite,
  Equal,
  ULess,
  SLess,
  /// Numbers[0] + Numbers[1] * Operands[0] + ...
  Sum,
  ZExt,
  SExt,
  /// From bit Numbers[0] up.
  Extract,
  /// The high part, then the low.
  Concat,
  /// Unsigned, by Numbers[0].
  Quotient,
};

struct Node {
  Kind What = Kind::Constant;
  unsigned Width = 1;
  llvm::SmallVector<Term, 3> Operands;
  llvm::SmallVector<llvm::APInt, 1> Numbers;
  const Symbol *Function = nullptr;

  Terms *Owner = nullptr;
  unsigned Id = 0;
  unsigned Hash = 0;
  /// The largest Id of a variable in it.
  unsigned NewestVariable = 0;
  /// Whether it only chooses among constants.
  bool Table = false;
  /// Whether it, or something that it chooses, is made of parts.
  bool Composite = false;

  const llvm::APInt &value() const { return Numbers[0]; }
};

/// Owns the terms about one program.
class Terms {
public:
  Term constant(const llvm::APInt &Value);
  Term constant(unsigned Width, uint64_t Value);
  Term truth(bool Value) { return constant(1, Value); }

  /// Symbols with the same name and widths are the same.
  Term apply(Symbol S, llvm::ArrayRef<Term> Arguments = {});
  Term apply(const llvm::Twine &Name, unsigned Width,
             llvm::ArrayRef<Term> Arguments = {},
             std::optional<uint64_t> Max = std::nullopt);
  /// A variable that is like no other.
  Term fresh(unsigned Width, std::optional<uint64_t> Max = std::nullopt);

  /// Terms made from now on have this Id or a larger one.
  unsigned nextId() const { return Nodes.size() + 1; }
  /// Makes a node as it stands, without simplifying it.
  Term intern(Node Draft);

  /// What eq() made of a choice and a constant.
  llvm::DenseMap<std::pair<const Node *, const Node *>, Term> Comparisons;
  /// What extract() made of a choice.
  llvm::DenseMap<std::tuple<const Node *, unsigned, unsigned>, Term> Slices;

private:
  struct ByContent : llvm::DenseMapInfo<const Node *> {
    static unsigned getHashValue(const Node *N) { return N->Hash; }
    static bool isEqual(const Node *A, const Node *B);
  };

  std::deque<Node> Nodes;
  llvm::DenseSet<const Node *, ByContent> Known{1024};
  llvm::StringMap<Symbol> Symbols;
};

inline unsigned Term::width() const { return N->Width; }
inline bool Term::isConstant() const { return N->What == Kind::Constant; }
inline bool Term::isZero() const { return isConstant() && N->value().isZero(); }
inline bool Term::isTrue() const { return isConstant() && N->value().isOne(); }

// Logic.cpp
Term operator!(Term A);
Term operator&&(Term A, Term B);
Term operator||(Term A, Term B);
inline Term implies(Term A, Term B) { return !A || B; }
Term ite(Term Condition, Term Then, Term Else);
Term eq(Term A, Term B);
Term ult(Term A, Term B);
Term slt(Term A, Term B);
inline Term ule(Term A, Term B) { return !ult(B, A); }
inline Term sle(Term A, Term B) { return !slt(B, A); }
inline Term isZero(Term A) { return eq(A, A.like(0)); }
/// Applies \p Map to each term that \p Choice chooses among.
Term mapChoices(Term Choice, llvm::function_ref<Term(Term)> Map);

// Arithmetic.cpp
Term operator+(Term A, Term B);
Term operator*(Term A, const llvm::APInt &Factor);
Term operator*(Term A, Term B);
inline Term operator-(Term A) { return A * llvm::APInt::getAllOnes(A.width()); }
inline Term operator-(Term A, Term B) { return A + -B; }
inline Term operator+(Term A, int64_t B) { return A + A.like(B); }
/// Any integer operation of LLVM. Where that is poison or UB, so is the result.
Term binary(unsigned Opcode, Term A, Term B);
/// These also truncate.
Term zext(Term A, unsigned Width);
Term sext(Term A, unsigned Width);
Term extract(Term A, unsigned Low, unsigned Width);
Term concat(Term High, Term Low);
/// Whether \p A, read as signed, is in the range of a narrower type.
Term fits(Term A, unsigned Width, bool Signed);

/// If \p A is a choice, or a sum with one: the condition, and what A is if that
/// holds and if it does not.
std::optional<std::array<Term, 3>> splitOnChoice(Term A);

/// The operation of \p Original on other operands.
Term rebuild(Term Original, llvm::ArrayRef<Term> Operands);

} // namespace ptrfuzz::smt

#endif
