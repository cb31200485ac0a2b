// x

#ifndef PTRFUZZ_ORACLE_SMT_SOLVER_H
#define PTRFUZZ_ORACLE_SMT_SOLVER_H
namespace ptrfuzz::smt {
class Solver {};
} // namespace ptrfuzz::smt

#endif
