#include "subject/Catalog.h"
#include "subject/aa/Aa.h"
#include "subject/da/Da.h"
#include "subject/deref/Deref.h"
#include "subject/laa/Laa.h"
#include "subject/memoryssa/MemorySsa.h"
#include "subject/scev/Scev.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr KnownSubject Catalog[] = {
    // Name, weight, analysis, pipeline, shapes, alias analyses, LLVM's flags
    {"laa", 14, &LoopAccessSubject, "", "forked-loop vector-loop"},
    {"aa", 2, &AliasSubject, "", "alias-query shared-places"},
    {"basic-aa", 5, &AliasSubject, "", "alias-query", "basic-aa"},
    // The default pipeline lacks it, so only here does it meet basic-aa.
    {"scev-aa", 3, &AliasSubject, "", "alias-query shared-places carried-loop",
     "basic-aa,scev-aa"},
    {"tbaa", 1, &AliasSubject, "", "alias-query", "tbaa"},
    {"scoped-noalias-aa", 1, &AliasSubject, "", "alias-query",
     "scoped-noalias-aa"},
    {"globals-aa", 1, &AliasSubject, "", "global-chain call-graph",
     "globals-aa"},
    {"memoryssa", 4, &ClobberSubject, "",
     "shared-places alias-query phi-chain carried-loop"},
    {"da", 4, &DependenceSubject, "", "loop-nest matrix-loop adjacent-loops"},
    {"scev", 5, &EvolutionSubject, "", "counted-loop forked-loop alias-query"},
    {"deref", 3, &PointerSubject, "",
     "known-objects guarded-access shared-places"},

    {"gvn", 10, nullptr, "gvn",
     "pointer-phi shared-places phi-chain global-chain alias-query"},
    {"gvn-backedge", 4, nullptr, "gvn<split-backedge-load-pre>",
     "shared-places pointer-phi"},
    {"gvn-globals", 1, nullptr, "require<globals-aa>,function(gvn)",
     "global-chain call-graph", "basic-aa,globals-aa"},
    {"newgvn", 3, nullptr, "newgvn",
     "shared-places pointer-phi alias-query pointer-compares"},
    {"gvn-hoist", 1, nullptr, "gvn-hoist", "twin-paths"},
    {"gvn-sink", 1, nullptr, "gvn-sink", "twin-paths"},
    {"early-cse", 1, nullptr, "early-cse",
     "shared-places global-chain twin-paths"},
    {"early-cse-memssa", 1, nullptr, "early-cse<memssa>",
     "shared-places global-chain"},
    {"instcombine", 4, nullptr, "instcombine",
     "shared-places pointer-phi twin-paths guarded-access pointer-compares "
     "known-objects strings table-lookup slices aggregates differences "
     "linked-nodes"},
    {"simplifycfg", 1, nullptr, "simplifycfg", "guarded-access pointer-phi"},
    {"simplifycfg-merge", 1, nullptr,
     "simplifycfg<hoist-common-insts;sink-common-insts>", "twin-paths"},
    {"dse", 4, nullptr, "dse",
     "shared-places copy-chain global-chain stack-slots strings"},
    {"memcpyopt", 3, nullptr, "memcpyopt", "copy-chain aggregates"},
    {"licm", 5, nullptr, "loop-mssa(licm)",
     "shared-places invariant-loop phi-chain"},
    {"sroa", 2, nullptr, "sroa", "slices linked-nodes aggregates"},
    {"sccp", 1, nullptr, "sccp", "shared-places"},
    {"slsr", 1, nullptr, "slsr", "select-tree matrix-loop"},
    {"separate-const-offset-from-gep", 1, nullptr,
     "separate-const-offset-from-gep", "alias-query matrix-loop"},
    {"constraint-elimination", 1, nullptr, "constraint-elimination",
     "pointer-compares"},
    {"infer-address-spaces", 1, nullptr, "infer-address-spaces",
     "flat-pointers"},
    {"infer-alignment", 1, nullptr, "infer-alignment", "known-objects"},
    {"lower-constant-intrinsics", 1, nullptr, "lower-constant-intrinsics",
     "known-objects"},
    {"mergeicmps", 1, nullptr, "mergeicmps", "field-compares"},
    {"slp-vectorizer", 2, nullptr, "slp-vectorizer", "lanes", "",
     "-slp-threshold=-10"},
    {"vector-combine", 1, nullptr, "vector-combine", "narrowing"},
    // Each acts too seldom for a row of its own. Triage names the guilty one.
    {"small-passes", 3, nullptr,
     "vector-combine,aggressive-instcombine,mldst-motion,sink,jump-threading,"
     "sroa",
     "shared-places twin-paths copy-chain pieces pointer-phi table-lookup "
     "state-machine"},
    {"address-passes", 2, nullptr,
     "alignment-from-assumptions,correlated-propagation,nary-reassociate,"
     "speculative-execution,scalarizer<load-store>,scalarize-masked-mem-intrin,"
     "mem2reg",
     "known-objects pointer-compares alias-query narrowing shared-places "
     "slices"},
    {"small-loop-passes", 2, nullptr,
     "irce,loop-mssa(simple-loop-unswitch<nontrivial>),"
     "loop(loop-deletion)",
     "counted-loop loop-nest invariant-loop phased-loop"},

    {"loop-versioning", 2, nullptr, "loop-versioning",
     "forked-loop vector-loop"},
    {"loop-versioning-licm", 1, nullptr, "loop(loop-versioning-licm)",
     "invariant-loop", "", "-licm-versioning-invariant-threshold=0"},
    {"loop-vectorize", 5, nullptr, "loop-vectorize", "vector-loop record-loop"},
    {"loop-vectorize-targets", 4, nullptr, "loop-vectorize",
     "target-loop search-loop", "", "-enable-masked-interleaved-mem-accesses"},
    {"loop-vectorize-forced", 3, nullptr, "loop-vectorize",
     "forked-loop vector-loop", "",
     "-force-vector-width=4 -force-vector-interleave=1"},
    {"loop-distribute", 3, nullptr, "loop-distribute", "carried-loop"},
    {"loop-load-elim", 3, nullptr, "loop-load-elim", "carried-loop"},
    {"loop-idiom", 2, nullptr, "loop(loop-idiom)",
     "fill-loop scan-loop record-loop"},
    {"loop-flatten", 1, nullptr, "loop(loop-flatten)", "flat-matrix"},
    {"loop-interchange", 2, nullptr, "loop(loop-interchange)", "matrix-loop"},
    {"loop-fusion", 2, nullptr, "loop-fusion", "adjacent-loops"},
    {"loop-unroll-forced", 2, nullptr, "loop-unroll",
     "shared-places carried-loop", "", "-unroll-count=2"},
    {"loop-unroll-and-jam-forced", 1, nullptr, "loop(loop-unroll-and-jam)",
     "matrix-loop", "", "-allow-unroll-and-jam -unroll-and-jam-count=2"},
    {"loop-rotate", 1, nullptr, "loop(loop-rotate)", "shared-places"},
    {"indvars", 1, nullptr, "loop(indvars)",
     "counted-loop shared-places forked-loop"},
    {"loop-reduce", 1, nullptr, "loop(loop-reduce)",
     "shared-places forked-loop counted-loop"},
    {"load-store-vectorizer", 2, nullptr, "load-store-vectorizer",
     "select-tree"},
    {"polly", 2, nullptr, "polly-custom<opt-isl;codegen>",
     "carried-loop phi-chain matrix-loop record-loop", "",
     "-polly-process-unprofitable"},

    {"function-attrs", 2, nullptr, "function-attrs",
     "callers call-graph shared-places"},
    {"attributor", 3, nullptr, "attributor", "callers call-graph recursion"},
    {"argpromotion", 1, nullptr, "argpromotion",
     "callers call-graph recursion"},
    {"deadargelim", 1, nullptr, "deadargelim", "call-graph callers"},
    {"globalopt", 2, nullptr, "globalopt", "call-graph callers"},
    {"ipsccp", 1, nullptr, "ipsccp", "callers call-graph recursion"},
    {"inline", 2, nullptr, "inline", "callers call-graph recursion"},
    {"mergefunc", 1, nullptr, "mergefunc", "twin-callees"},
    {"tailcallelim", 1, nullptr, "tailcallelim",
     "recursion callers call-graph tail-calls"},
    {"hotcoldsplit", 1, nullptr, "hotcoldsplit", "cold-paths", "",
     "-hotcoldsplit-threshold=0"},

    // Each has a bug that shows under ever new signatures, which would fail
    // every run of --all. None is on by default in LLVM.
    {"dfa-jump-threading", 0, nullptr, "dfa-jump-threading", "state-machine"},
    {"loop-bound-split", 0, nullptr, "loop(loop-bound-split)", "phased-loop"},
    {"iroutliner", 0, nullptr, "iroutliner", "twin-paths twin-callees", "",
     "-ir-outlining-no-cost"},

    // These two flags mend what SVF is known to get wrong by default.
    {"svf-ander", 0, nullptr, "", "whole-program", "", "-blk -ff-eq-base"},
    {"svf-sfrander", 0, nullptr, "", "whole-program", "", "-blk -ff-eq-base"},
    {"svf-steens", 0, nullptr, "", "whole-program", "", "-blk -ff-eq-base"},
    {"svf-fspta", 0, nullptr, "", "whole-program", "", "-blk -ff-eq-base"},
    {"svf-vfspta", 0, nullptr, "", "whole-program", "", "-blk -ff-eq-base"},
};

SubjectOptions KnownSubject::options() const {
  SubjectOptions Options{.AAPipeline = AAPipeline.str()};
  if (Pipeline.empty())
    Options.Analyses = {(Kind ? StringRef(Kind->Name) : Name).str()};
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

ArrayRef<const Analysis *> allAnalyses() {
  static const auto All = [] {
    SetVector<const Analysis *> Found;
    for (const KnownSubject &Row : Catalog)
      if (Row.Kind)
        Found.insert(Row.Kind);
    return Found.takeVector();
  }();
  return All;
}

bool looksAcrossFunctions(StringRef Pass) {
  return Pass.starts_with("attributor") || Pass.ends_with("function-attrs") ||
         Pass.ends_with("inline") ||
         is_contained({"argpromotion", "called-value-propagation", "constmerge",
                       "deadargelim", "globaldce", "globalopt", "ipsccp",
                       "hotcoldsplit", "iroutliner", "mergefunc",
                       "partial-inliner"},
                      Pass);
}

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
  if (Subject == "external")
    return {findShape("whole-program")};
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

} // namespace ptrfuzz
