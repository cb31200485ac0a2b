#include "store/KnownBugs.h"
#include "store/ProgramFile.h"
#include "store/Versioned.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr StringLiteral Shipped =
#include "store/known-bugs.json.inc"
    ;

std::vector<Flag> KnownBugOptions::flags() {
  return {Flag::list("known-bugs", "FILE", Files,
                     "a list of bugs that do not fail the run"),
          Flag::toggle("no-default-known-bugs", WithoutShipped,
                       "do not use the list that ships")};
}

std::vector<std::string> KnownBugOptions::arguments() const {
  std::vector<std::string> Words;
  Words.reserve(Files.size() + 1);
  for (const std::string &File : Files)
    Words.push_back("--known-bugs=" + File);
  if (WithoutShipped)
    Words.emplace_back("--no-default-known-bugs");
  return Words;
}

static bool fromJSON(const json::Value &V, KnownBugs &List, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("bugs", List.Entries);
}

Expected<KnownBugs> KnownBugs::load(const KnownBugOptions &Options) {
  KnownBugs All;
  for (const std::string &File : Options.Files) {
    Expected<KnownBugs> Own = loadVersioned<KnownBugs>(File);
    if (!Own)
      return Own.takeError();
    append_range(All.Entries, Own->Entries);
  }
  if (!Options.WithoutShipped)
    append_range(All.Entries,
                 cantFail(parseVersioned<KnownBugs>(Shipped, "known-bugs.json"))
                     .Entries);
  return All;
}

/// The releases between two that are listed are covered too. So are those after
/// the linked one, if that has the bug: nobody has looked there yet.
static bool covers(ArrayRef<uint64_t> Releases, StringRef Version) {
  uint64_t Major = 0;
  if (Releases.empty() || Version.consumeInteger(10, Major))
    return true;
  const auto [Oldest, Newest] = std::ranges::minmax(Releases);
  return Major >= Oldest && (Major <= Newest || Newest >= LLVM_VERSION_MAJOR);
}

const KnownBug *KnownBugs::find(StringRef Signature, StringRef Version) const {
  for (const KnownBug &Entry : Entries)
    if (is_contained(Entry.Signatures, Signature) &&
        covers(Entry.Releases, Version))
      return &Entry;
  return nullptr;
}

} // namespace ptrfuzz
