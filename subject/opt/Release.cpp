#include "subject/opt/Release.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace ptrfuzz {

void bringDown(Module &, unsigned) {}

Expected<std::string> printFor(const Module &M, unsigned) {
  std::string Text;
  raw_string_ostream(Text) << M;
  return Text;
}

Expected<std::unique_ptr<Module>> parseFrom(StringRef Text, unsigned,
                                            LLVMContext &Context) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseAssemblyString(Text.str(), Problem, Context);
  if (!M)
    return createStringError(
        "output that cannot be read: " + Problem.getMessage() + ": " +
        Problem.getLineContents().trim());
  return M;
}

std::string pipelineFor(StringRef Pipeline, unsigned) { return Pipeline.str(); }

} // namespace ptrfuzz
