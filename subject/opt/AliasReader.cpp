#include "subject/opt/Readers.h"

using namespace llvm;

namespace ptrfuzz {

PrintRequest askAlias(unsigned) { return {"verify"}; }

void readAlias(MutableArrayRef<Answer> Answers, StringRef, unsigned) {
  for (Answer &A : Answers) {
    A.What = Answer::Kind::Unsupported;
    A.Problem = "this analysis through --opt";
  }
}

PrintRequest askClobbers(unsigned) { return {"verify"}; }

void readClobbers(MutableArrayRef<Answer> Answers, StringRef, unsigned) {
  for (Answer &A : Answers) {
    A.What = Answer::Kind::Unsupported;
    A.Problem = "this analysis through --opt";
  }
}

} // namespace ptrfuzz
