#include "subject/Catalog.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr KnownSubject Catalog[] = {
    // Name, analysis, pipeline, shapes, alias analyses, LLVM's flags
    {"laa", "laa", "", "forked-loop"},
    {"aa", "aa", "", "alias-query"},
    {"basic-aa", "aa", "", "alias-query", "basic-aa"},
    // The default pipeline lacks it, so only here does it meet basic-aa.
    {"scev-aa", "aa", "", "alias-query", "basic-aa,scev-aa"},
    {"tbaa", "aa", "", "alias-query", "tbaa"},
    {"scoped-noalias-aa", "aa", "", "alias-query", "scoped-noalias-aa"},
    {"globals-aa", "aa", "", "global-chain", "globals-aa"},
    {"memoryssa", "memoryssa", "", "alias-query phi-chain"},

    {"gvn", "", "gvn", "pointer-phi phi-chain global-chain alias-query"},
    {"gvn-backedge", "", "gvn<split-backedge-load-pre>", "pointer-phi"},
    {"gvn-globals", "", "require<globals-aa>,function(gvn)", "global-chain",
     "basic-aa,globals-aa"},
    {"newgvn", "", "newgvn", "pointer-phi alias-query"},
    {"gvn-hoist", "", "gvn-hoist", "twin-paths"},
    {"gvn-sink", "", "gvn-sink", "twin-paths"},
    {"early-cse", "", "early-cse", "global-chain twin-paths"},
    {"early-cse-memssa", "", "early-cse<memssa>", "global-chain"},
    {"instcombine", "", "instcombine", "pointer-phi twin-paths guarded-access"},
    {"simplifycfg", "", "simplifycfg", "pointer-phi guarded-access"},
    {"simplifycfg-merge", "",
     "simplifycfg<hoist-common-insts;sink-common-insts>", "twin-paths"},
    {"dse", "", "dse", "copy-chain global-chain"},
    {"memcpyopt", "", "memcpyopt", "copy-chain"},
    {"licm", "", "loop-mssa(licm)", "invariant-loop phi-chain"},

    {"loop-versioning", "", "loop-versioning", "forked-loop vector-loop"},
    {"loop-versioning-licm", "", "loop(loop-versioning-licm)", "invariant-loop",
     "", "-licm-versioning-invariant-threshold=0"},
    {"loop-vectorize", "", "loop-vectorize", "vector-loop"},
    {"loop-vectorize-forced", "", "loop-vectorize", "forked-loop vector-loop",
     "", "-force-vector-width=4 -force-vector-interleave=1"},
    {"loop-distribute", "", "loop-distribute", "carried-loop"},
    {"loop-load-elim", "", "loop-load-elim", "carried-loop"},
    {"load-store-vectorizer", "", "load-store-vectorizer", "select-tree"},
    {"polly", "", "polly-custom<opt-isl;codegen>", "phi-chain carried-loop", "",
     "-polly-process-unprofitable"},
};

SubjectOptions KnownSubject::options() const {
  SubjectOptions Options{.AAPipeline = AAPipeline.str()};
  if (Pipeline.empty())
    Options.Analyses = {Analysis.str()};
  else
    Options.Pipelines = {Pipeline.str()};
  SmallVector<StringRef> Flags;
  SplitString(LLVMFlags, Flags);
  Options.LLVMFlags = {Flags.begin(), Flags.end()};
  return Options;
}

std::vector<const Shape *> KnownSubject::shapes() const {
  std::vector<const Shape *> Found;
  for (const StringRef Word : split(Shapes, ' '))
    Found.push_back(findShape(Word));
  return Found;
}

ArrayRef<KnownSubject> knownSubjects() { return Catalog; }

const KnownSubject *findKnownSubject(StringRef Name) {
  const KnownSubject *Found =
      find_if(Catalog, [&](const KnownSubject &K) { return K.Name == Name; });
  return Found == std::end(Catalog) ? nullptr : Found;
}

std::vector<const Shape *> shapesFor(StringRef Subject) {
  if (const KnownSubject *Named = findKnownSubject(Subject))
    return Named->shapes();
  if (Subject.starts_with("llc-"))
    return KnownSubject{.Shapes = BackEndShapes}.shapes();
  SmallVector<StringRef> Words;
  SplitString(Subject, Words, ",()<>; ");
  SetVector<const Shape *> Found;
  for (const KnownSubject &K : Catalog)
    if (is_contained(Words, K.Name) || K.Pipeline == Subject)
      Found.insert_range(K.shapes());
  if (Found.empty())
    Found.insert_range(make_pointer_range(allShapes()));
  return {Found.begin(), Found.end()};
}

bool isAimedAt(const Module &M, StringRef Subject) {
  const Shape *Origin = originOf(M);
  return !Origin || is_contained(shapesFor(Subject), Origin);
}

} // namespace ptrfuzz
