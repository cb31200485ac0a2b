// Reads and writes command lines. LLVM's cl:: is not used: libLLVM registers
// thousands of options there, and even a cl::SubCommand accepts them all.

#ifndef PTRFUZZ_SUPPORT_COMMANDLINE_H
#define PTRFUZZ_SUPPORT_COMMANDLINE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <string>
#include <vector>

namespace ptrfuzz {

/// Written `--name value` or `--name=value`, with one dash or two, as in opt.
struct Flag {
  std::string Name;
  /// What the help calls its value. Empty for a switch.
  std::string Value;
  std::string Help;
  /// Fails with what was expected, such as "a number".
  std::function<llvm::Error(llvm::StringRef)> Set;
  /// The present value, if the flag can be written back.
  std::function<std::string()> Get;

  /// With its dashes.
  std::string spelling() const {
    return (Name.size() == 1 ? "-" : "--") + Name;
  }

  static Flag toggle(std::string Name, bool &Target, std::string Help);
  static Flag text(std::string Name, std::string Value, std::string &Target,
                   std::string Help);
  /// A flag that may be repeated.
  static Flag list(std::string Name, std::string Value,
                   std::vector<std::string> &Target, std::string Help);
  /// Takes 90, 90s, 10m, 2h or 1d.
  static Flag duration(std::string Name, unsigned &Seconds, std::string Help);

  template <typename T>
  static Flag number(std::string Name, T &Target, std::string Help,
                     uint64_t Min = 0,
                     uint64_t Max = std::numeric_limits<T>::max()) {
    auto Set = [&Target, Min, Max](llvm::StringRef Text) -> llvm::Error {
      uint64_t N = 0;
      if (Text.getAsInteger(10, N) || N < Min || N > Max)
        return llvm::createStringError("a number from " + llvm::Twine(Min) +
                                       " to " + llvm::Twine(Max));
      Target = N;
      return llvm::Error::success();
    };
    return {std::move(Name), "N", std::move(Help), Set,
            [&Target] { return std::to_string(Target); }};
  }
};

/// Sets the flags that \p Arguments name, and returns the other words.
llvm::Expected<std::vector<std::string>>
parseFlags(llvm::ArrayRef<Flag> Flags, llvm::ArrayRef<std::string> Arguments);

/// Lists the flags, each with its present value as the default.
void printFlags(llvm::raw_ostream &OS, llvm::ArrayRef<Flag> Flags);

/// Joins words so that a POSIX shell reads the same words again.
std::string shellCommand(llvm::ArrayRef<std::string> Words);

} // namespace ptrfuzz

#endif
