#include "fuzz/corpus/InputCorpus.h"
#include "fuzz/Mutator.h"
#include "ir/ProgramFile.h"
#include "llvm/Support/xxhash.h"
#include <atomic>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace ptrfuzz {

/// An entry goes by a hash. If two collide, one is not run for its features.
static constexpr size_t EntrySlots = 1 << 22;

Expected<int> InputCorpus::createTable() {
  const int File = memfd_create("corpus", 0);
  if (File < 0 || ftruncate(File, FeatureSlots + EntrySlots))
    return createStringError("cannot make the campaign's table of features: " +
                             errnoAsErrorCode().message());
  return File;
}

Expected<InputCorpus> InputCorpus::open(WorkFolder &Work, int Table) {
  std::error_code EC;
  sys::fs::mapped_file_region Mapped(Table,
                                     sys::fs::mapped_file_region::readwrite,
                                     FeatureSlots + EntrySlots, 0, EC);
  if (EC)
    return errorCodeToError(EC);
  return InputCorpus(Work, std::move(Mapped));
}

uint8_t &InputCorpus::stateOf(StringRef Name) const {
  return bytes()[FeatureSlots + (xxh3_64bits(Name) % EntrySlots)];
}

uint8_t InputCorpus::claim(const std::string &Name, StringRef Text) {
  const bool IsForeign = !originOf(Text);
  if (IsForeign)
    ForeignNames.push_back(Name);
  return std::atomic_ref(stateOf(Name))
      .exchange(IsForeign ? Foreign : Generated);
}

void InputCorpus::refresh() {
  for (const std::string &Name : Work.listSeeds())
    if (Met.insert(Name).second)
      Waiting.emplace_back(Name, true);
  for (const std::string &Name : Work.listEntries()) {
    if (!Met.insert(Name).second)
      continue;
    if (const uint8_t Known = std::atomic_ref(stateOf(Name)); Known == Unrun)
      Waiting.emplace_back(Name, false);
    else if (Known == Foreign)
      ForeignNames.push_back(Name);
  }
}

std::optional<InputCorpus::Entry> InputCorpus::nextUnrun() {
  while (!Waiting.empty()) {
    const auto [Name, IsSeed] = std::move(Waiting.front());
    Waiting.pop_front();
    std::string Text = Work.readEntry(Name);
    if (!Text.empty() && Text.size() <= MaxProgramBytes &&
        (claim(Name, Text) == Unrun || IsSeed))
      return Entry{std::move(Text), IsSeed};
  }
  return std::nullopt;
}

Error InputCorpus::add(const std::string &Text) {
  const std::string Name = contentName(Text);
  if (!Met.insert(Name).second)
    return Error::success();
  claim(Name, Text);
  return Work.addEntry(Text);
}

std::string InputCorpus::pickForeign(Random &Rng) const {
  return ForeignNames.empty() ? "" : Work.readEntry(Rng.pick(ForeignNames));
}

} // namespace ptrfuzz
