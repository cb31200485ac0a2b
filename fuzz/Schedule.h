// Shares out the fuzzer's work among shapes and subjects.
//
// An arm is a shape with a subject. At least half of all work is split in
// fixed parts, so that no arm starves. The rest follows what each arm has
// lately yielded for its cost. An arm's programs then come as often as its part
// pays for. Cost is counted work, never time, so a seed repeats every choice.

#ifndef PTRFUZZ_FUZZ_SCHEDULE_H
#define PTRFUZZ_FUZZ_SCHEDULE_H

#include "gen/Generator.h"
#include "llvm/Support/JSON.h"

#include <map>

namespace ptrfuzz {

struct Arm {
  std::string Shape;
  /// Empty if all subjects get each program.
  std::string Subject;

  auto operator<=>(const Arm &) const = default;
};

/// Work on one arm, and what came of it.
struct Outlay {
  Arm On;
  double Programs = 1;
  /// In units of about a microsecond.
  double Cost = 0;
  /// A new feature is 1.
  double Yield = 0;
};

llvm::json::Value toJSON(const Outlay &O);
bool fromJSON(const llvm::json::Value &V, Outlay &O, llvm::json::Path P);

/// Sums of outlays, in which the past fades.
class Ledger {
public:
  /// After this much cost, what came before counts half.
  static constexpr double HalfLife = 120e6;

  void add(const Outlay &More);
  Outlay of(const Arm &A) const;
  std::vector<Outlay> all() const;
  /// The parts of the cost, by one of an arm's names.
  std::map<std::string, double> sharesBy(std::string Arm::*Name) const;

private:
  std::map<Arm, Outlay> Sums;
  double Unfaded = 0;
};

class Schedule {
public:
  /// \p Parts are the fixed parts of the arms, in any scale.
  explicit Schedule(const std::map<Arm, double> &Parts);

  void record(const Outlay &More);

  /// The shape of the next program. It is \p Wish, if that is not null and has
  /// not had much more than its due.
  const Shape *next(const Shape *Wish);

  /// Whether an arm gets the program of its shape that has this hash. An arm
  /// that is not scheduled gets all.
  bool takes(const Arm &A, uint64_t Hash) const;

private:
  void plan();

  struct ArmPlan {
    double Part = 0;
    /// Programs for a unit of cost.
    double Pace = 0;
  };
  struct ShapePlan {
    /// That of its fastest arm.
    double Pace = 0;
    /// The programs that it is owed.
    double Credit = 0;
  };

  Ledger Past;
  std::map<Arm, ArmPlan> Arms;
  std::map<std::string, ShapePlan> Shapes;
  bool Planned = false;
};

} // namespace ptrfuzz

#endif
