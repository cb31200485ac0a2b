// DependenceAnalysis as a subject.

#ifndef PTRFUZZ_SUBJECT_DA_DA_H
#define PTRFUZZ_SUBJECT_DA_DA_H

#include "subject/Analysis.h"

namespace ptrfuzz {

extern const Analysis DependenceSubject;

} // namespace ptrfuzz

#endif
