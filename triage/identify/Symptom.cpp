#include "triage/identify/Symptom.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace ptrfuzz {

StringRef symptomOf(StringRef Cause) {
  return StringSwitch<StringRef>(Cause)
      .Cases({"below-low", "above-high", "range-wraps"}, "bounds")
      .Cases({"pair-not-checked", "difference-too-weak"}, "independence")
      .Cases({"noalias-overlaps", "mustalias-differs", "partialalias-wrong",
              "call-writes", "call-reads"},
             "alias")
      .Cases({"dependence-missed", "direction-wrong", "distance-wrong"},
             "dependence")
      .Cases({"false-fact", "not-dereferenceable", "size-wrong",
              "object-missed", "capture-missed"},
             "false-fact")
      .Cases({"pointee-missed", "callee-missed"}, "points-to")
      .Cases({"load-value-wrong", "load-made-poison", "inserted-load-traps",
              "promise-broken", "new-ub", "new-poison", "provenance-lost",
              "result-differs", "memory-differs", "call-differs"},
             "miscompile")
      .Default(Cause);
}

} // namespace ptrfuzz
