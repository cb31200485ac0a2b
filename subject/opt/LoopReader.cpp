#include "subject/opt/Readers.h"

using namespace llvm;

namespace ptrfuzz {

PrintRequest askLoopAccess(unsigned) { return {"verify"}; }

void readLoopAccess(MutableArrayRef<Answer> Answers, StringRef, unsigned) {
  for (Answer &A : Answers) {
    A.What = Answer::Kind::Unsupported;
    A.Problem = "this analysis through --opt";
  }
}

} // namespace ptrfuzz
