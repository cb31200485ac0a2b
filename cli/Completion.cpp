// Writes a shell's completion script from the tables that --help reads. What
// has no list of words is completed as a file name.

#include "cli/Command.h"
#include "replay/Platform.h"
#include "subject/Analysis.h"
#include "subject/Catalog.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

using WordList = std::vector<std::string>;

/// The flags whose values come from a list.
static std::map<std::string, WordList> knownValues() {
  std::map<std::string, WordList> Values = {{"addresses", {"mappable", "any"}}};
  for (const StringRef Name : analysisNames())
    Values["analysis"].push_back(Name.str());
  for (const KnownSubject &K : knownSubjects())
    if (K.Pipeline == K.Name)
      Values["passes"].push_back(K.Name.str());
  for (const Shape &S : allShapes())
    Values["shape"].push_back(S.Name.str());
  for (const replay::Platform &P : replay::platforms())
    Values["llc"].push_back(P.Name.str());
  return Values;
}

/// What may follow the name of \p S. The tables have it only in prose.
static WordList operandsOf(const Subcommand &S) {
  if (S.Name == "corpus")
    return {"import", "minimize"};
  return S.Name == "completion" ? WordList{"bash", "zsh", "fish"} : WordList();
}

static void forEachFlag(const Subcommand &S,
                        function_ref<void(const Flag &)> Visit) {
  const std::unique_ptr<Command> Defaults = S.Create();
  for (const FlagGroup &Group : Defaults->flags())
    for_each(Group.Flags, Visit);
}

/// The body of a function, for bash and zsh alike, that sets `choices` from
/// `command`, `previous`, `current` and `position`.
static void printChoices() {
  outs()
      << "  local choices=\n  case $position,$command,$previous,$current in\n";
  WordList Names = {"--help", "--version"};
  for (const Subcommand &S : subcommands())
    Names.push_back(S.Name.str());
  auto Case = [](const Twine &Pattern, const WordList &Words) {
    outs() << "  " << Pattern << ") choices=" << shellCommand(join(Words, " "))
           << " ;;\n";
  };
  Case("1,*", Names);
  for (const auto &[Name, Words] : knownValues())
    Case("*,*,--" + Name + ",*", Words);
  for (const Subcommand &S : subcommands()) {
    WordList Flags = {"--help"};
    forEachFlag(S, [&](const Flag &F) { Flags.push_back(F.spelling()); });
    Case("*," + S.Name + ",*,-*", Flags);
    if (!operandsOf(S).empty())
      Case("2," + S.Name + ",*", operandsOf(S));
  }
  outs() << "  esac\n";
}

static void printBash() {
  outs() << R"(# shellcheck shell=bash
_ptrfuzz() {
  local position=$COMP_CWORD command=${COMP_WORDS[1]} current=$2 previous=$3
  # Bash makes a word of the = in --name=value.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
)";
  printChoices();
  outs() << R"(  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}
complete -o default -F _ptrfuzz ptrfuzz
)";
}

static void printZsh() {
  outs() << R"(#compdef ptrfuzz
_ptrfuzz() {
  local position=$((CURRENT - 1)) command=$words[2]
  local current=$words[CURRENT] previous=$words[CURRENT-1]
)";
  printChoices();
  outs()
      << R"(  if [[ -n $choices ]]; then compadd -- ${=choices}; else _files; fi
}
_ptrfuzz "$@"
)";
}

static void printFish() {
  const std::map<std::string, WordList> Values = knownValues();
  for (const Subcommand &S : subcommands()) {
    const WordList Start = {"complete", "-c", "ptrfuzz", "-n"};
    auto Print = [&](const std::string &When, const WordList &Rest) {
      outs() << shellCommand(Start) << ' ' << shellCommand(When) << ' '
             << shellCommand(Rest) << '\n';
    };
    Print("__fish_use_subcommand",
          {"-f", "-a", S.Name.str(), "-d", S.Summary.str()});
    const std::string Within = "__fish_seen_subcommand_from " + S.Name.str();
    if (!operandsOf(S).empty())
      Print(Within, {"-a", join(operandsOf(S), " ")});
    forEachFlag(S, [&](const Flag &F) {
      WordList Rest = {F.Name.size() == 1 ? "-s" : "-l", F.Name, "-d", F.Help};
      if (Values.contains(F.Name))
        append_values(Rest, "-x", "-a", join(Values.at(F.Name), " "));
      else if (!F.Value.empty())
        Rest.emplace_back("-r");
      Print(Within, Rest);
    });
  }
}

namespace {
class CompletionCommand : public Command {
  std::vector<FlagGroup> flags() override { return {}; }

  Expected<ExitStatus> run(ArrayRef<std::string> Words) override {
    const std::map<std::string, void (*)()> Shells = {
        {"bash", printBash}, {"zsh", printZsh}, {"fish", printFish}};
    if (Words.size() != 1 || !Shells.contains(Words[0]))
      return createStringError("completion takes one of bash, zsh and fish");
    Shells.at(Words[0])();
    return ExitStatus::Success;
  }
};
} // namespace

std::unique_ptr<Command> createCompletionCommand() {
  return std::make_unique<CompletionCommand>();
}

} // namespace ptrfuzz
