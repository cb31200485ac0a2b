#include "fuzz/Stint.h"
#include "store/ProgramFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ptrfuzz {

/// The programs between two looks at what others have added to the corpus.
static constexpr uint64_t SearchInterval = 256;
static constexpr size_t EntriesInBatch = 256;
/// About this many of the generated entries reach libFuzzer.
static constexpr size_t SampleSize = 1024;

std::vector<Flag> StintOptions::flags() {
  auto AddPast = [this](StringRef Text) {
    return json::parse<Outlay>(Text).moveInto(Past.emplace_back());
  };
  return {Flag::number("journal", JournalFile, ""),
          Flag::number("job", Job, ""),
          Flag::number("programs", Programs, ""),
          Flag::number("guide", Guide, ""),
          {"past", "JSON", "", AddPast, nullptr}};
}

std::vector<std::string> StintOptions::arguments() const {
  std::vector<std::string> Words = {
      "--journal=" + itostr(JournalFile), "--job=" + utostr(Job),
      "--programs=" + utostr(Programs), "--guide=" + utostr(Guide)};
  for (const Outlay &Each : Past)
    Words.push_back(formatv("--past={0}", toJSON(Each)));
  return Words;
}

Stint::Stint(const StintOptions &Options, WorkFolder &Work, Harness &Tester,
             Mutator &Generator)
    : Job(Options.Job), Programs(Options.Programs), Work(Work), Tester(Tester),
      Shared(Options.JournalFile), Plan(Tester.armsFor(Generator.shapes())) {
  for (const Outlay &Each : Options.Past)
    Plan.record(Each);
  Tester.Plan = Generator.Plan = &Plan;
  Tester.recognizer().Share = [this](json::Object Note) {
    // Without it, another worker only repeats a reduction.
    consumeError(Shared.append(std::move(Note)));
  };
}

void Stint::readJournal() {
  Shared.read([&](const json::Object &Said) {
    if (Tester.recognizer().hear(Said))
      return;
    StringRef Name = Said.getString("entry").value_or("");
    if (Met.contains(Name) && Waiting.empty() && Loaded.empty())
      return;
    Note &N = Notes[Name] = {.Ours = Said.getInteger("by") == Job,
                             .Generated = Said.getBoolean("generated") == true};
    if (const json::Array *Features = Said.getArray("features"))
      for (const json::Value &Feature : *Features)
        N.Features.push_back(Feature.getAsInteger().value_or(0));
  });
}

void Stint::findEntries() {
  Notes.clear();
  // A note is written before its entry, so none of these lacks one that is due.
  std::vector<std::string> Names = Work.listEntries();
  readJournal();
  StringSet<> Present;
  std::vector<std::pair<uint64_t, std::string>> Found;
  for (const std::string &Name : Names) {
    Present.insert(Name);
    if (!Met.contains(Name))
      Found.emplace_back(Work.entrySize(Name), Name);
  }
  Met = std::move(Present);
  sort(Found);
  // Jobs that start at different places do not all run the same entries.
  if (Job && !Found.empty())
    std::ranges::rotate(Found, Found.begin() + (mix(Job, 0) % Found.size()));
  for (const auto &[Size, Name] : Found) {
    const auto Known = Notes.find(Name);
    if (Known != Notes.end() && Known->second.Generated &&
        mix(xxh3_64bits(Name), Met.size()) % Met.size() >= SampleSize)
      adopt({Name, Size});
    else
      Waiting.push_back(Name);
  }
}

void Stint::loadBatch() {
  readJournal();
  std::vector<std::string> Unknown;
  for (; !Waiting.empty() && Loaded.size() < EntriesInBatch;
       Waiting.pop_front()) {
    std::string Text = Work.readEntry(Waiting.front());
    if (Text.empty() || Text.size() > MaxProgramBytes)
      continue;
    if (!Notes.contains(contentName(Text)))
      Unknown.push_back(Text);
    Loaded.push_back(std::move(Text));
  }
  Tester.prepareEntries(Unknown);
}

std::string Stint::nextEntry() {
  if (Loaded.empty() && Waiting.empty() &&
      Tester.programsJudged() >= NextSearch) {
    findEntries();
    NextSearch = Tester.programsJudged() + SearchInterval + Met.size() / 16;
  }
  if (Loaded.empty() && !Waiting.empty())
    loadBatch();
  if (Loaded.empty())
    return "";
  Offered = std::move(Loaded.front());
  Loaded.pop_front();
  return Offered;
}

/// Takes up an entry by its note alone. Returns its features.
std::vector<uint64_t> Stint::adopt(Pool::Entry Entry) {
  const auto Known = Notes.find(Entry.Name);
  std::vector<uint64_t> Features(Known->second.Features.begin(),
                                 Known->second.Features.end());
  Entry.Replaceable = Known->second.Ours;
  Notes.erase(Known);
  Tester.rememberFeatures(Features);
  for (const std::string &Name : Kept.offer(Entry, Features).Replaced)
    Work.removeEntry(Name);
  return Features;
}

Error Stint::note(StringRef Name, const std::string &Text, bool Ours) {
  json::Array Features;
  for (uint64_t Feature : Tester.subjectFeatures())
    Features.push_back(Feature % Harness::FeatureSpace);
  json::Object Said{{"entry", Name.str()},
                    {"features", std::move(Features)},
                    {"generated", originOf(Text) != nullptr}};
  if (Ours)
    Said["by"] = Job;
  return Shared.append(std::move(Said));
}

// An entry was judged by whoever put it in the corpus, unless it is a seed.
Expected<std::vector<uint64_t>> Stint::replay(const std::string &Text) {
  Pool::Entry Entry{contentName(Text), Text.size()};
  readJournal();
  const bool Seed = Work.takeSeed(Text);
  if (Notes.contains(Entry.Name) && !Seed) {
    Tester.remember(Text);
    return adopt(Entry);
  }
  Expected<std::vector<uint64_t>> Features =
      Seed ? Tester.testSeed(Text) : Tester.test(Text, /*Judge=*/false);
  if (!Features)
    return Features;
  Kept.offer(Entry, Tester.subjectFeatures());
  if (Error E = note(Entry.Name, Text, /*Ours=*/false))
    return E;
  return Features;
}

Expected<std::vector<uint64_t>> Stint::test(const std::string &Text) {
  if (std::string Entry = std::exchange(Offered, "");
      !Entry.empty() && Text == Entry)
    return replay(Text);
  Expected<std::vector<uint64_t>> Features =
      Tester.test(Text, /*Judge=*/true, /*Scheduled=*/true);
  if (!Features)
    return Features;
  // A verdict is no reason to join: a replay would not give it again.
  std::string Name = contentName(Text);
  Pool::Change Made = Kept.offer({Name, Text.size(), !Met.contains(Name)},
                                 Tester.subjectFeatures());
  if (!Made.Joined || !Met.insert(Name).second)
    return Features;
  if (Error E = note(Name, Text, /*Ours=*/true))
    return E;
  if (Error E = Work.addEntry(Text))
    return E;
  for (const std::string &Old : Made.Replaced)
    Work.removeEntry(Old);
  return Features;
}

} // namespace ptrfuzz
