#include "fuzz/target/Coverage.h"
#include "support/Random.h"
#include "llvm/Object/ObjectFile.h"

#include <link.h>

using namespace llvm;

namespace ptrfuzz {

/// What -fsanitize-coverage=inline-8bit-counters has put into the file at \p
/// Path. libFuzzer is told the same, but has no call that passes it on.
static MutableArrayRef<uint8_t> countersOf(StringRef Path, uintptr_t Base) {
  // The kernel's vDSO has no file.
  auto File = expectedToOptional(object::ObjectFile::createObjectFile(Path));
  if (!File)
    return {};
  for (const object::SectionRef &Section : File->getBinary()->sections())
    if (expectedToOptional(Section.getName()) == "__sancov_cntrs")
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives a number.
      return {reinterpret_cast<uint8_t *>(Base + Section.getAddress()),
              Section.getSize()};
  return {};
}

SubjectCoverage::SubjectCoverage() {
  auto Visit = [](dl_phdr_info *Loaded, size_t, void *List) {
    const bool IsLibrary = *Loaded->dlpi_name;
    MutableArrayRef<uint8_t> Live = countersOf(
        IsLibrary ? Loaded->dlpi_name : "/proc/self/exe", Loaded->dlpi_addr);
    if (!Live.empty())
      static_cast<std::vector<Region> *>(List)->push_back(
          {Live, std::vector<uint8_t>(Live.size()), IsLibrary});
    return 0;
  };
  dl_iterate_phdr(Visit, &Regions);
}

void SubjectCoverage::setSubjectRuns(bool Runs) {
  if (std::exchange(SubjectRuns, Runs) == Runs)
    return;
  for (Region &R : Regions)
    if (R.Counts && Runs)
      copy(R.Aside, R.Live.begin());
    else if (R.Counts)
      copy(R.Live, R.Aside.begin());
}

std::vector<uint64_t> SubjectCoverage::takeFeatures() {
  std::vector<uint64_t> Features;
  for (auto [Library, R] : enumerate(Regions))
    for (auto [Index, Count] : enumerate(R.Aside))
      if (std::exchange(Count, 0))
        Features.push_back(mix(Library, Index));
  return Features;
}

void SubjectCoverage::finishInput() {
  for (Region &R : Regions) {
    copy(R.Aside, R.Live.begin());
    std::ranges::fill(R.Aside, 0);
  }
}

} // namespace ptrfuzz
