#include "fuzz/Csmith.h"
#include "gen/Cut.h"
#include "ir/ProgramFile.h"
#include "subject/Managers.h"
#include "subject/Subject.h"
#include "support/Compilers.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr size_t PiecesPerBatch = 24;
/// Far more than a batch or a program needs, unless something is broken.
static constexpr unsigned Attempts = 200;

/// More arrays and loops, and fewer ways to leave a loop in its first
/// iteration. The shares of the statements are cumulative.
static constexpr StringLiteral Probabilities =
    "new_array_var_prob=70\n"
    "[statement_prob,statement_block_prob=0,statement_goto_prob=0,"
    "statement_ifelse_prob=10,statement_for_prob=25,statement_return_prob=26,"
    "statement_continue_prob=28,statement_break_prob=29,"
    "statement_arrayop_prob=50,statement_assign_prob=100]\n";

/// Gives loops the form that they have in -O2, but unrolls and deletes none.
static constexpr StringLiteral Cleanup =
    "function(sroa,early-cse<memssa>,simplifycfg,instcombine,"
    "loop-mssa(loop-rotate,licm),simplifycfg,instcombine,loop-simplify)";

static CsmithRequest requestFor(Random &Rng) {
  // The generator repairs UB itself, so the safe arithmetic is not needed.
  return {.Seed = static_cast<uint32_t>(Rng.next()),
          .Flags = {"--nomain", "--no-safe-math", "--no-divs", "--no-volatiles",
                    "--no-consts", "--max-funcs", "6", "--max-block-depth", "3",
                    "--max-expr-complexity", "3", "--max-array-dim", "2"},
          .Probabilities = Probabilities,
          // Without a use, clang emits no static function.
          .Epilogue = "void *entry = (void *)func_1;\n",
          .ClangFlags = {"-O2", "-Xclang", "-disable-lifetime-markers",
                         Rng.oneIn(2) ? "-fstrict-aliasing"
                                      : "-fno-strict-aliasing"}};
}

/// \p Piece alone, with declarations of all that it names.
static std::string textOfPiece(const Function &Piece) {
  std::unique_ptr<Module> Owner;
  Function &Copy = extractProgram(Piece, Owner);
  for (Function &Other : *Owner)
    if (&Other != &Copy && !Other.isDeclaration())
      Other.deleteBody();
  Copy.setName("f");
  return printProgram(*Owner);
}

Error CsmithSource::cutBatch(uint64_t Number) {
  Batch.reset();
  Pieces.clear();
  Random Rng(Number);
  std::unique_ptr<Managers> LLVM = cantFail(Managers::create(""));
  for (unsigned I = 0; I < Attempts && Pieces.size() < PiecesPerBatch; ++I) {
    LLVMContext Context;
    std::string Bitcode;
    std::unique_ptr<Module> M;
    if (Error E = compileCsmith(requestFor(Rng)).moveInto(Bitcode))
      return E;
    if (Error E = parseProgram(Bitcode, Name, Context).moveInto(M))
      return E;
    // A piece may be run in any state, so nothing is known of a variable.
    for (GlobalVariable &G : M->globals()) {
      G.setInitializer(nullptr);
      G.setLinkage(GlobalValue::ExternalLinkage);
    }
    LLVM->run(Cleanup, *M);
    forEachPiece(*M, [&](const Function &Piece) {
      Pieces.push_back(textOfPiece(Piece));
    });
  }
  Batch = Number;
  return Error::success();
}

Expected<std::string> CsmithSource::generate(uint64_t Seed) {
  if (Batch != Seed / SeedsPerBatch)
    if (Error E = cutBatch(Seed / SeedsPerBatch))
      return E;
  Random Rng(Seed);
  for (unsigned I = 0; I < Attempts && !Pieces.empty(); ++I) {
    LLVMContext Context;
    std::unique_ptr<Module> M;
    if (Error E = parseProgram(Rng.pick(Pieces), Name, Context).moveInto(M))
      return E;
    if (openUp(*M->getFunction("f"), Rng))
      return printProgram(*M);
  }
  return createStringError("Csmith's programs have no usable piece");
}

} // namespace ptrfuzz
