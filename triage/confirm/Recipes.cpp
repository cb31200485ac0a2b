#include "triage/confirm/Recipes.h"
#include "subject/Analysis.h"
#include "subject/opt/Release.h"
#include "triage/identify/Symptom.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
class Book {
public:
  Book(const SubjectOptions &Under, unsigned Release)
      : Under(Under), Release(Release), Analyses(Under.AAPipeline) {}

  /// Adds an alias analysis that a pass needs to get anywhere.
  void need(StringRef Name) {
    if (!Analyses.empty() && Analyses != "default" &&
        !StringRef(Analyses).contains(Name))
      Analyses += "," + Name.str();
  }

  void add(const Twine &Pipeline, ArrayRef<std::string> Flags = {}) {
    Recipe &R = All.emplace_back();
    for (const std::string &Plugin : Under.Plugins)
      R.push_back("-load-pass-plugin=" + Plugin);
    if (!Analyses.empty())
      R.push_back("-aa-pipeline=" + Analyses);
    std::string Passes = Pipeline.str();
    // A function's alias analysis only uses this one if it has been run.
    if (Under.Pipelines.empty() && StringRef(Analyses).contains("globals-aa"))
      Passes = "require<globals-aa>,function(" + Passes + ")";
    R.push_back("-passes=" + pipelineFor(Passes, Release));
    for (StringRef Flag : Under.LLVMFlags)
      if (none_of(Flags, [&](StringRef Own) {
            return Own.ltrim('-').split('=').first ==
                   Flag.ltrim('-').split('=').first;
          }))
        R.push_back("-" + Flag.ltrim('-').str());
    append_range(R, Flags);
  }

  std::vector<Recipe> All;

private:
  const SubjectOptions &Under;
  unsigned Release;
  std::string Analyses;
};
} // namespace

std::vector<Recipe> recipesFor(const SubjectOptions &Under, StringRef Cause,
                               unsigned Release, const Triple &Target) {
  Book B(Under, Release);
  if (!Under.Pipelines.empty()) {
    const std::string &Own = Under.Pipelines[0];
    B.add(Own);
    B.need("basic-aa");
    B.need("scoped-noalias-aa");
    for (const char *Next :
         {"gvn", "instcombine,simplifycfg", "dse", "loop-mssa(licm),gvn",
          "early-cse<memssa>", "sccp,simplifycfg"})
      B.add(Own + "," + Next);
    // Not each of these is a pipeline.
    B.add((Under.isInterprocedural() ? "cgscc(" : "function(") + Own +
          "),default<O2>");
    B.add(Own + ",default<O2>");
    return std::move(B.All);
  }

  B.need("basic-aa");
  for (const OptRequest &Consumer :
       Under.analysis()->Consumers(symptomOf(Cause), Target)) {
    B.need(Consumer.NeedsAA);
    B.add(Consumer.Pipeline, Consumer.Flags);
  }
  return std::move(B.All);
}

} // namespace ptrfuzz
