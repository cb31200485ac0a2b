// The lit test and the script: what shows a bug without ptrfuzz.

#include "triage/report/Formats.h"
#include "triage/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace ptrfuzz::report {

using Kind = Reproduction::Kind;

/// The FileCheck pattern for a line of Reproduction::Wrong.
static std::string patternFor(StringRef Line) {
  bool IsLabel = Line.ends_with(":") && (!Line.contains(' ') || Line[0] == '"');
  std::string Pattern;
  auto AddRegex = [&](StringRef Text) {
    if (Pattern.ends_with('{'))
      Pattern += "{[{]}}"; // That brace would open the expression early.
    Pattern += "{{" + Text.str() + "}}";
  };
  while (!Line.empty()) {
    if (Line.consume_front(HostAddress))
      AddRegex("0x[0-9a-f]+");
    else if (Line.consume_front("?"))
      AddRegex(".");
    else if (Pattern.ends_with('[') && Line.consume_front("["))
      AddRegex("\\[");
    else if (Pattern.ends_with('{') && Line.consume_front("{"))
      AddRegex("[{]");
    else {
      Pattern += Line.front();
      Line = Line.drop_front();
    }
  }
  // Its predecessors follow in a comment.
  if (IsLabel)
    AddRegex(".*");
  return Pattern;
}

static std::string runLine(const Reproduction &R) {
  std::string Line = "; RUN: ";
  if (R.What == Kind::Exhausts)
    Line = formatv("; RUN: ulimit -v {0}\n; RUN: timeout {1} ",
                   R.Allowed.Megabytes * 1024ULL, R.Allowed.Seconds);
  for (char C : R.Tool + " " + oneLine(shellCommand(R.Arguments)))
    Line.append(C == '%' ? 2 : 1, C);
  return Line + (R.Tool == "wpa" ? " %s" : " < %s") +
         (R.What == Kind::Prints ? " 2>&1" : "");
}

std::string litTest(const Entry &E) {
  const Reproduction &R = *E.Stock;
  const std::string &Program = E.IsPointsTo ? R.Program : E.Program;
  bool OneLine = R.Wrong.size() == 1;
  std::string Title = E.title();
  std::string Prefix = wordNotIn(Title + Program + join(R.Wrong, "\n"),
                                 OneLine ? "CHECK" : "WRONG");
  std::string Head = runLine(R);
  std::string Body = formatv("\n; {0}\n; {1}.\n\n", Title, Stamp);
  if (OneLine) {
    Head += " | FileCheck %s";
    Body += "; " + Prefix + "-NOT: " + patternFor(R.Wrong[0]) + "{{$}}\n\n";
  } else if (!R.Wrong.empty()) {
    Head += " | not FileCheck %s --match-full-lines";
    Body += "; These lines are wrong only together, so the test passes when "
            "they do not match.\n";
    for (auto [Index, Line] : enumerate(R.Wrong))
      Body +=
          "; " + Prefix +
          (Line.empty() ? "-EMPTY:"
                        : (Index ? "-NEXT: " : ":      ") + patternFor(Line)) +
          "\n";
    Body += "\n";
  }
  if (!R.Wrong.empty() && Prefix != "CHECK")
    Head += " --check-prefix=" + Prefix;
  Body += Program;
  // lit finds its keywords anywhere in a line, and stops at this one.
  if (Regex("RUN:|XFAIL:|REQUIRES:|UNSUPPORTED:|RETRIES:|DEFINE:|END\\.")
          .match(Body))
    Head += "\n; END.";
  return Head + "\n" + Body;
}

static std::string hereDocument(StringRef File, StringRef Text) {
  return formatv("cat >{0} <<'{1}'\n{2}\n{1}\n", File, wordNotIn(Text, "EOF"),
                 printable(Text.rtrim('\n')));
}

static std::string nativeSteps(const Confirmation &C) {
  return hereDocument("program.ll", C.Program) + "\n" +
         hereDocument("driver.c", C.Driver) + "\n" + join(C.Commands, "\n") +
         R"(

echo 'Before:' && cat before.txt
echo 'After:' && cat after.txt
cmp -s before.txt after.txt && gone
there
)";
}

static std::string toolSteps(const Reproduction &R, StringRef Program) {
  std::string Command = "\"$" + StringRef(R.Tool).upper() + "\" " +
                        shellCommand(R.Arguments) + " program.ll";
  std::string Steps = hereDocument("program.ll", Program) + "\n";
  if (R.What == Kind::Exhausts)
    Command = formatv(
        "# shellcheck disable=SC3045 # dash, bash and BusyBox all have it.\n"
        "(ulimit -v {0} && timeout {1} {2})",
        R.Allowed.Megabytes * 1024ULL, R.Allowed.Seconds, Command);
  if (R.Wrong.empty())
    return Steps + "code=0\n" + Command + R"( >output.txt || code=$?
[ "$code" -eq 0 ] && gone
# Status 1 is a refusal of the input or the arguments.
[ "$code" -eq 1 ] || [ "$code" -eq 126 ] || [ "$code" -eq 127 ] || there
)";
  return Steps + hereDocument("wrong.txt", join(R.Wrong, "\n")) + "\n" +
         Command + " >output.txt 2>&1 ||\n  { cat output.txt >&2; exit; }\n" +
         "cat output.txt\nexport LC_ALL=C\n{ " + Normalizer.str() +
         R"sh(; } <output.txt >plain.txt
case $(cat plain.txt) in
*"$(cat wrong.txt)"*) printf '\nThis part is wrong:\n' && cat wrong.txt && there ;;
*) gone ;;
esac
)sh";
}

std::string script(const Entry &E) {
  const Confirmation *Native = E.IsPointsTo ? nullptr : E.confirmation();
  std::string Tool = E.Stock && !Native ? E.Stock->Tool : "opt";
  std::string Variable = StringRef(Tool).upper();
  unsigned Release = E.Stock ? E.Stock->Release : LLVM_VERSION_MAJOR;
  std::string Start =
      formatv(R"(#!/bin/sh
# {0}
# {1}.
#
# Set {2} to test another {3}. The exit status is 1 if the bug shows, 0 if it
# does not, and 125 if that cannot be told, as `git bisect run` expects.
set -eu
{2}={4}
case ${2} in /*) ;; */*) {2}=$PWD/${2} ;; esac

status=125
folder=$(mktemp -d) || exit "$status"
trap 'rm -rf "$folder"; exit "$status"' EXIT
cd "$folder"
there() {{ echo 'The bug shows.'; status=1; exit; }
gone() {{ echo 'The bug does not show.'; status=0; exit; }

)",
              E.title(), Stamp, Variable, Tool,
              "${" + Variable + ":-" + Tool +
                  (E.IsPointsTo ? "" : "-" + utostr(Release)) + "}");
  return Start + (Native ? nativeSteps(*Native)
                         : toolSteps(*E.Stock, E.IsPointsTo ? E.Stock->Program
                                                            : E.Program));
}

} // namespace ptrfuzz::report
