// How far a reduced bug is from an entry in a list of known bugs. That ranks
// bugs and names what they look like. It never decides whether one is old.

#ifndef PTRFUZZ_STORE_RESEMBLANCE_H
#define PTRFUZZ_STORE_RESEMBLANCE_H

#include "store/Bug.h"

namespace ptrfuzz {

/// The distance of what is alike in every way, but not shown to be the same.
inline constexpr double LeastDistance = 0.01;

/// From 0 to 1, in hundredths. Half of it compares the needs of the signatures,
/// and half the words of the programs. It is 1 if the subject or the symptom is
/// another, and 0 only if the program is the entry's example in reports/.
double distanceOf(const Reduced &Bug, const KnownBug &Entry);

} // namespace ptrfuzz

#endif
