#include "triage/report/Causes.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace ptrfuzz::report {

static constexpr Rule Bounds = {
    "If the run-time checks pass, each access of the loop lies within the "
    "bounds that they have compared.",
    "Vectorizers.html#runtime-checks-of-pointers"};
static constexpr Rule Checked = {
    "A loop is safe only if its run-time checks fail for every overlap that a "
    "new order of the accesses would change.",
    "Vectorizers.html#runtime-checks-of-pointers"};
static constexpr Rule Branch = {
    "A branch on poison is undefined behaviour, so the bounds of a run-time "
    "check are not poison.",
    "LangRef.html#poison-values"};
static constexpr Rule Alias = {
    "`NoAlias` means that the accesses share no byte, `MustAlias` that they "
    "start at one address, and `PartialAlias` that they overlap.",
    "AliasAnalysis.html#must-may-and-no-alias-responses"};
static constexpr Rule ModRef = {"A call reads or writes a location only if the "
                                "answer about the two allows that.",
                                "AliasAnalysis.html#the-getmodrefinfo-methods"};
static constexpr Rule Clobber = {"Nothing writes to the bytes of an access "
                                 "between its clobber and the access.",
                                 "MemorySSA.html#the-walker"};
static constexpr Rule PointsTo = {"The set of a pointer holds every object or "
                                  "function that it points to in some run.",
                                  ""};
static constexpr Rule Dependence = {"Two accesses overlap only in those "
                                    "iterations that their dependence allows.",
                                    ""};
static constexpr Rule Fact = {"What an analysis says of a value holds in every "
                              "run without undefined behaviour.",
                              ""};
static constexpr Rule Same = {
    "Where the original has no undefined behaviour, the output returns the "
    "same value, leaves the same memory and makes the same calls.",
    ""};
static constexpr Rule Defined = {
    "The output has undefined behaviour only where the original has.",
    "UndefinedBehavior.html"};
static constexpr Rule Poison = {
    "A pass may replace poison by a value, but not a value by poison.",
    "LangRef.html#poison-values"};
static constexpr Rule Promise = {
    "The attributes and metadata of the output hold in every run in which the "
    "original has no undefined behaviour.",
    "LangRef.html#parameter-attributes"};
static constexpr Rule Provenance = {
    "A pointer reaches only the object that it is based on, so another pointer "
    "with the same address cannot stand for it.",
    "LangRef.html#pointer-aliasing-rules"};
static constexpr Rule Ends = {
    "The tool ends normally on valid IR, and what it writes is valid too.", ""};

Explanation explain(StringRef Cause) {
  return StringSwitch<Explanation>(Cause)
      .Case("below-low",
            {"An access lies below its run-time check's bounds", Bounds})
      .Case("above-high",
            {"An access lies above its run-time check's bounds", Bounds})
      .Case("range-wraps", {"A run-time check's bounds wrap around", Bounds})
      .Case("pair-not-checked",
            {"A loop is called safe despite a dependence", Checked})
      .Case("difference-too-weak",
            {"A difference check passes an overlap", Checked})
      .Case("poison-bound",
            {"A run-time check compares a poison bound", Branch})
      .Case("noalias-overlaps", {"NoAlias for accesses that overlap", Alias})
      .Case("mustalias-differs", {"MustAlias for different addresses", Alias})
      .Case("partialalias-wrong",
            {"PartialAlias with the wrong overlap", Alias})
      .Case("call-writes", {"A call writes what it is said not to", ModRef})
      .Case("call-reads", {"A call reads what it is said not to", ModRef})
      .Case("clobber-missed", {"A clobber is missed", Clobber})
      .Case("pointee-missed", {"A points-to set lacks an object", PointsTo})
      .Case("callee-missed", {"An indirect call lacks a target", PointsTo})
      .Case("dependence-missed", {"A dependence is missed", Dependence})
      .Case("direction-wrong",
            {"A dependence has the wrong direction", Dependence})
      .Case("distance-wrong",
            {"A dependence has the wrong distance", Dependence})
      .Case("false-fact", {"A fact about a value does not hold", Fact})
      .Case("not-dereferenceable",
            {"A pointer is wrongly called dereferenceable", Fact})
      .Case("size-wrong", {"An object is given the wrong size", Fact})
      .Case("object-missed", {"An underlying object is missed", Fact})
      .Case("capture-missed", {"A capture is missed", Fact})
      .Case("load-value-wrong", {"A load is replaced by the wrong value", Same})
      .Case("result-differs", {"The function returns another value", Same})
      .Case("memory-differs",
            {"The function leaves other values in memory", Same})
      .Case("call-differs", {"The function makes other calls", Same})
      .Case("inserted-load-traps", {"An inserted load can trap", Defined})
      .Case("new-ub", {"The output has new undefined behaviour", Defined})
      .Case("load-made-poison", {"A load is replaced by poison", Poison})
      .Case("new-poison", {"The output has new poison", Poison})
      .Case("promise-broken",
            {"The output breaks its own aliasing promise", Promise})
      .Case("false-attribute",
            {"The output has an attribute that does not hold", Promise})
      .Case("provenance-lost", {"A pointer changes its provenance", Provenance})
      .Case("crash", {"Crash", Ends})
      .Case("invalid-ir", {"Writes an invalid module", Ends})
      .Case("hang", {"Hang", Ends})
      .Case("out-of-memory", {"Runs out of memory", Ends})
      .Default({Cause, {}});
}

} // namespace ptrfuzz::report
