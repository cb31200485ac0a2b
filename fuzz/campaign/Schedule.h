// Shares out a worker's work among shapes and subjects.
//
// An arm is a shape with a subject. Each has a fixed part of the work, and its
// programs come as often as that pays for. Cost is counted work, never time, so
// a seed repeats every choice. A unit of it is about a microsecond.

#ifndef PTRFUZZ_FUZZ_CAMPAIGN_SCHEDULE_H
#define PTRFUZZ_FUZZ_CAMPAIGN_SCHEDULE_H

#include "gen/Generator.h"
#include "subject/Subject.h"

namespace ptrfuzz {

class Schedule {
public:
  struct Arm {
    const Shape *Form;
    /// Null if all subjects get each program.
    const Subject *Under;
    /// In any scale.
    double Part;
    /// So far, with what is assumed before it has run.
    double Programs = 1;
    double Cost = 2000;

    double pace() const { return Part * Programs / Cost; }
  };

  explicit Schedule(std::vector<Arm> Arms) : Arms(std::move(Arms)) {}

  /// The arms for a list in which a shape may repeat. With \p All, each subject
  /// has its own shapes, and its weight in the catalog.
  Schedule(llvm::ArrayRef<const Shape *> Shapes,
           llvm::ArrayRef<std::unique_ptr<Subject>> Subjects, bool All);

  const Shape &nextShape(Random &Rng) const;

  /// Takes out those that are not due for a program of \p Form. The slower
  /// subjects get a part of what the faster get, so that they share its runs.
  void thin(const Shape &Form, std::vector<Subject *> &Subjects,
            Random &Rng) const;

  /// With --all, a back end is in no arm, since only a whole batch of programs
  /// is worth starting its tools. This gives the one that gets the next round,
  /// or mostly null.
  Subject *nextBackEnd(Random &Rng);

  /// Adds the cost of one answer. \p First says that it is the program's first.
  void record(const Shape *Form, const Subject &S, double Cost, bool First);

private:
  /// That of its fastest arm.
  double paceOf(const Shape *Form) const;

  std::vector<Arm> Arms;
  /// Each with its weight, as a part of that of all the arms.
  std::vector<std::pair<Subject *, double>> BackEnds;
  /// Of the arms, since nextBackEnd() was last called.
  double RecentCost = 0;
};

} // namespace ptrfuzz

#endif
