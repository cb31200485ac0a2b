#include "subject/Analysis.h"
#include "subject/Catalog.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptrfuzz {

std::vector<StringRef> analysisNames() {
  std::vector<StringRef> Names;
  for (const Analysis *Kind : allAnalyses())
    Names.push_back(Kind->Name);
  for (const KnownSubject &Row : knownSubjects())
    if (Row.options().isPointsTo())
      Names.push_back(Row.Name);
  return Names;
}

const Analysis *findAnalysis(StringRef Name) {
  for (const Analysis *Kind : allAnalyses())
    if (Kind->Name == Name)
      return Kind;
  return nullptr;
}

const Analysis *SubjectOptions::analysis() const {
  return Analyses.empty() ? nullptr : findAnalysis(Analyses.front());
}

void nameValues(Function &F) {
  auto Name = [](Value &V, StringRef As) {
    if (!V.hasName() && !V.getType()->isVoidTy())
      V.setName(As);
  };
  for (Argument &A : F.args())
    Name(A, "arg");
  for (BasicBlock &Block : F)
    Name(Block, "bb");
  for (Instruction &I : instructions(F))
    Name(I, "tmp");
}

Lines printerArguments(const SubjectOptions &Options, OptRequest Request) {
  // A function's alias analysis only uses this one if it has been run.
  if (StringRef(Options.AAPipeline).contains("globals-aa"))
    Request.Pipeline = "require<globals-aa>,function(" + Request.Pipeline + ")";
  Request.Flags.insert(Request.Flags.begin(), "-passes=" + Request.Pipeline);
  Request.Flags.emplace_back("-disable-output");
  return Request.Flags;
}

} // namespace ptrfuzz
