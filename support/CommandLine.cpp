#include "support/CommandLine.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace ptrfuzz {

Flag Flag::toggle(std::string Name, bool &Target, std::string Help) {
  auto Set = [&Target](StringRef) {
    Target = true;
    return Error::success();
  };
  return {std::move(Name), "", std::move(Help), Set,
          [&Target] { return Target ? "on" : ""; }};
}

Flag Flag::text(std::string Name, std::string Value, std::string &Target,
                std::string Help) {
  auto Set = [&Target](StringRef Text) {
    Target = Text;
    return Error::success();
  };
  return {std::move(Name), std::move(Value), std::move(Help), Set,
          [&Target] { return Target; }};
}

Flag Flag::list(std::string Name, std::string Value,
                std::vector<std::string> &Target, std::string Help) {
  auto Set = [&Target](StringRef Text) {
    Target.emplace_back(Text);
    return Error::success();
  };
  return {std::move(Name), std::move(Value), std::move(Help), Set, nullptr};
}

Flag Flag::duration(std::string Name, unsigned &Seconds, std::string Help) {
  auto Set = [&Seconds](StringRef Text) -> Error {
    unsigned Count = 0;
    bool Malformed = Text.consumeInteger(10, Count);
    uint64_t Unit = StringSwitch<uint64_t>(Text)
                        .Cases({"", "s"}, 1)
                        .Case("m", 60)
                        .Case("h", 3600)
                        .Case("d", 86400)
                        .Default(0);
    if (Malformed || !Unit || !isUInt<31>(Count * Unit))
      return createStringError("a time such as 90s, 10m or 2h");
    Seconds = Count * Unit;
    return Error::success();
  };
  return {std::move(Name), "TIME", std::move(Help), Set,
          [&Seconds] { return std::to_string(Seconds) + "s"; }};
}

namespace {

/// The tables that TableGen would write for llvm::opt. Row N has the ID N + 1.
struct OptionRows {
  explicit OptionRows(ArrayRef<Flag> Flags) {
    add("", opt::Option::InputClass, nullptr);
    add("", opt::Option::UnknownClass, nullptr);
    std::vector<std::pair<std::string, const Flag *>> Spellings;
    for (const Flag &F : Flags) {
      Spellings.emplace_back(F.Name, &F);
      if (!F.Value.empty())
        Spellings.emplace_back(F.Name + "=", &F);
    }
    // llvm::opt searches by bisection, and a name follows those that extend it.
    sort(Spellings, [](const auto &A, const auto &B) {
      return A.first + '\x7f' < B.first + '\x7f';
    });
    for (const auto &[Name, F] : Spellings)
      add("--" + Name,
          F->Value.empty()      ? opt::Option::FlagClass
          : Name.ends_with('=') ? opt::Option::JoinedClass
                                : opt::Option::SeparateClass,
          F);
  }

  void add(const std::string &Name, opt::Option::OptionClass Kind,
           const Flag *F) {
    Owners.push_back(F);
    Rows.push_back({.PrefixesOffset = F ? 1U : 0U,
                    .PrefixedNameOffset = NamesSize,
                    .ID = static_cast<unsigned>(Owners.size()),
                    .Kind = static_cast<unsigned char>(Kind),
                    .Visibility = opt::DefaultVis});
    assert(NamesSize + Name.size() < sizeof(Names) && "too many flags");
    copy(Name, Names + NamesSize);
    NamesSize += Name.size() + 1;
  }

  /// An empty set of prefixes, then a set of two: "--" and "-" in Names.
  static constexpr std::array<StringTable::Offset, 4> Prefixes = {0, 2, 1, 2};
  /// A StringTable can only be made from an array.
  char Names[4096] = "\0--";
  unsigned NamesSize = 4;
  std::vector<opt::OptTable::Info> Rows;
  std::vector<const Flag *> Owners;
};

struct OptionTable : opt::GenericOptTable {
  OptionTable(const StringTable &Names, ArrayRef<Info> Rows)
      : GenericOptTable(Names, OptionRows::Prefixes, Rows) {
    setDashDashParsing(true);
  }
};

} // namespace

Expected<std::vector<std::string>> parseFlags(ArrayRef<Flag> Flags,
                                              ArrayRef<std::string> Arguments) {
  OptionRows Options(Flags);
  StringTable Names(Options.Names);
  OptionTable Table(Names, Options.Rows);
  auto Words =
      map_to_vector(Arguments, [](const std::string &S) { return S.c_str(); });
  unsigned MissingAt = 0;
  unsigned Missing = 0;
  opt::InputArgList Parsed = Table.ParseArgs(Words, MissingAt, Missing);
  if (Missing)
    return createStringError(Arguments[MissingAt] + " needs a value");

  std::vector<std::string> Rest;
  for (const opt::Arg *A : Parsed) {
    StringRef Text = A->getNumValues() ? A->getValue() : "";
    if (A->getOption().getKind() == opt::Option::InputClass) {
      Rest.emplace_back(Text);
      continue;
    }
    const Flag *F = Options.Owners[A->getOption().getID() - 1];
    if (!F) {
      std::string Near;
      bool Close = Table.findNearest(Text, Near) <= 2;
      return createStringError("unknown flag '" + Text + "'" +
                               (Close ? "; did you mean '" + Near + "'?" : ""));
    }
    if (!F->Value.empty() && Text.empty())
      return createStringError("--" + F->Name + " needs a value");
    if (Error E = F->Set(Text))
      return createStringError("--" + F->Name + " takes " +
                               toString(std::move(E)) + ", not '" + Text + "'");
  }
  return Rest;
}

void printFlags(raw_ostream &OS, ArrayRef<Flag> Flags) {
  for (const Flag &F : Flags) {
    OS << "  " << left_justify(F.spelling() + " " + F.Value, 23) << ' '
       << F.Help;
    if (F.Get && !F.Get().empty())
      OS << " [" << F.Get() << "]";
    OS << '\n';
  }
}

// sys::printArg will not do: it leaves the brackets of `gvn<pre>` unquoted.
static std::string shellWord(StringRef Word) {
  auto IsPlain = [](char C) {
    return isAlnum(C) || StringRef("_-+=/.,:@%").contains(C);
  };
  if (!Word.empty() && all_of(Word, IsPlain))
    return Word.str();
  SmallVector<StringRef> Parts;
  Word.split(Parts, '\'');
  return "'" + join(Parts, "'\\''") + "'";
}

std::string shellCommand(ArrayRef<std::string> Words) {
  return join(map_to_vector(Words, shellWord), " ");
}

} // namespace ptrfuzz
