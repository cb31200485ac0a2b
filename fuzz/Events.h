// What a harness says as it works. In a campaign, these are a worker's
// messages.

#ifndef PTRFUZZ_FUZZ_EVENTS_H
#define PTRFUZZ_FUZZ_EVENTS_H

#include "store/Stats.h"
#include "support/Message.h"

namespace ptrfuzz {

/// It says enough for the program to be made again, if its worker dies.
struct ProgramStarted {
  /// The shape that it descends from, if any.
  std::string Shape;
  /// If there is no Text, it is what generate() makes of the shape with these.
  uint64_t Seed = 0;
  uint64_t Liked = 0;
  std::string Text;
  /// The position of the function at hand.
  uint64_t Entry = 0;
  /// Whether it is to be tested, and not only run for its features.
  bool Counts = false;

  auto fields() { return std::tie(Shape, Seed, Liked, Text, Entry, Counts); }
};

struct ProgramEnded {
  static auto fields() { return std::tie(); }
};

struct AnswerJudged {
  uint64_t Subject = 0;
  Verdict Result = Verdict::NoClaim;
  /// Whether the reference has that failure too.
  bool Old = false;
  /// Why the answer of its tool was lost, if it was.
  std::string Unreadable;
  /// In the units of a Schedule.
  uint64_t Cost = 0;

  auto fields() { return std::tie(Subject, Result, Old, Unreadable, Cost); }
};

/// A subject and its reference have both answered on a program.
struct BuildsCompared {
  uint64_t Subject = 0;
  /// The program, if their answers differ.
  std::string Difference;

  auto fields() { return std::tie(Subject, Difference); }
};

struct FindingMade {
  FindingKind Kind;
  /// Of an example. There is none if it passes for known and is not reduced.
  std::string Path;
  /// Whether a list of known bugs may have it.
  bool Listed = false;
  /// Whether BugsNamed is to follow.
  bool Examined = false;

  auto fields() { return std::tie(Kind, Path, Listed, Examined); }
};

/// The signatures of the bugs that the last finding shows.
struct BugsNamed {
  std::vector<std::string> New;
  std::vector<std::string> Known;
  std::string Path;

  auto fields() { return std::tie(New, Known, Path); }
};

/// A bug in ptrfuzz.
struct OracleDisagreed {
  std::string Why;
  std::string Path;

  auto fields() { return std::tie(Why, Path); }
};

/// Something is taken out of programs, since an older `opt` lacks it.
struct ConstructDropped {
  std::string Name;

  auto fields() { return std::tie(Name); }
};

/// A subject's tool may be hanging. With no name, none is.
struct ToolOverdue {
  std::string Subject;

  auto fields() { return std::tie(Subject); }
};

struct TimeSpent {
  /// By Profile::Activity.
  std::vector<double> Seconds;

  auto fields() { return std::tie(Seconds); }
};

/// An ErrorMessage says why the worker gives up.
using Event =
    std::variant<ProgramStarted, ProgramEnded, AnswerJudged, BuildsCompared,
                 FindingMade, BugsNamed, OracleDisagreed, ConstructDropped,
                 ToolOverdue, TimeSpent, ErrorMessage>;

} // namespace ptrfuzz

#endif
