#include "store/KnownBugs.h"
#include "ir/ProgramFile.h"
#include "store/Resemblance.h"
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
                       "stock LLVM's bugs fail the run too"),
          Flag::toggle("default-known-bugs", WithShipped,
                       "do not use the lists of the folder's last campaign"),
          Flag::text("baseline", "PATH", Baseline,
                     "what this opt gets wrong too does not fail the run")};
}

std::vector<std::string> KnownBugOptions::arguments() const {
  std::vector<std::string> Words;
  Words.reserve(Files.size() + 2);
  for (const std::string &File : Files)
    Words.push_back("--known-bugs=" + File);
  if (WithoutShipped)
    Words.emplace_back("--no-default-known-bugs");
  if (!Baseline.empty())
    Words.push_back("--baseline=" + Baseline);
  return Words;
}

namespace {

struct List {
  std::vector<KnownBug> Entries;
};

bool fromJSON(const json::Value &V, List &L, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("bugs", L.Entries);
}

} // namespace

Expected<KnownBugs> KnownBugs::load(const KnownBugOptions &Options) {
  if (Options.WithShipped && Options.WithoutShipped)
    return createStringError(
        "--default-known-bugs cannot go with --no-default-known-bugs");
  KnownBugs All;
  All.Options = Options;
  for (const std::string &File : Options.Files) {
    Expected<List> Own = loadVersioned<List>(File);
    if (!Own)
      return Own.takeError();
    append_range(All.Own, Own->Entries);
  }
  return All;
}

ArrayRef<KnownBug> KnownBugs::shipped() {
  static const List All =
      cantFail(parseVersioned<List>(Shipped, "known-bugs.json"));
  return All.Entries;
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

std::vector<const KnownBug *> KnownBugs::inForce(const Record &R) const {
  const std::optional<Settings> Chosen = expectedToOptional(R.settings());
  const ReferenceOptions Other = Options.referenceFor(R);
  const bool Ships = Other.Stock && Other.Baseline.empty() && Chosen &&
                     Chosen->Subjects.isStock();
  std::vector<const KnownBug *> Entries;
  for (const ArrayRef<KnownBug> Each :
       {ArrayRef(Own), shipped().take_front(Ships ? SIZE_MAX : 0)})
    for (const KnownBug &Entry : Each)
      if (covers(Entry.Releases, R.LLVMVersion))
        Entries.push_back(&Entry);
  return Entries;
}

const KnownBug *KnownBugs::find(StringRef Signature, const Record &R) const {
  for (const KnownBug *Entry : inForce(R))
    if (is_contained(Entry->Signatures, Signature))
      return Entry;
  return nullptr;
}

void KnownBugs::classify(Bug &B) const {
  const Reduced &R = B.Example;
  B.Known.reset();
  B.Nearest.reset();
  const KnownBug *Listed = find(R.Signature.text(), R.What);
  if (!R.OldIn.empty())
    B.Known = {.Signatures = {R.Signature.text()},
               .Reason = json::fixUTF8(R.OldIn) +
                         " breaks the same claim on the same witness."};
  else if (Listed)
    B.Known = *Listed;

  // What a new bug looks like helps, even where that list excuses nothing.
  for (const KnownBug &Entry : concat<const KnownBug>(Own, shipped())) {
    if (Listed && &Entry != Listed)
      continue;
    const double Distance = distanceOf(R, Entry);
    if (Distance >= B.distance() || !covers(Entry.Releases, R.What.LLVMVersion))
      continue;
    B.Nearest = {Entry.Title.empty() ? Entry.Reason : Entry.Title,
                 Entry.Upstream,
                 Distance,
                 Entry.Disputed,
                 Entry.Function,
                 Entry.File};
    // The reference does not have a new bug, whatever its program looks like.
    if (Distance == 0 && !B.Known &&
        !Options.referenceFor(R.What)
             .nameFor(expectedToOptional(R.What.settings())
                          .value_or(Settings())
                          .Subjects)
             .empty())
      B.Nearest->Distance = LeastDistance;
  }
}

} // namespace ptrfuzz
