#include "subject/Flags.h"
#include "support/ProcessPool.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace ptrfuzz {

/// LLVM prints its complaint about a value, and some of its options end the
/// process, such as `-help` or a malformed `-pass-remarks`. So a child tries
/// the flag first.
static Error tryFlag(StringRef Flag, StringRef Origin,
                     function_ref<bool()> Set) {
  const TaskResult<bool> Tried = runInWorker<bool>([&] {
    if (!Set())
      std::_Exit(1);
    return true;
  });
  if (!Tried.Death)
    return Tried.Value ? Error::success() : createStringError(Tried.Problem);
  StringRef Why = Tried.Death->complaint();
  if (Tried.Death->How == Ending::Kind::Finished || Why.empty())
    Why = "it ends the process";
  return createStringError(Origin + ": cannot use '" + Flag + "': " + Why);
}

/// Sets each flag through its own option. LLVM's parser for whole command lines
/// would also take `@file`.
Error setFlags(ArrayRef<std::string> Flags, StringRef Origin) {
  for (StringRef Flag : Flags) {
    auto [Name, Value] = Flag.ltrim('-').split('=');
    cl::Option *Option = cl::getRegisteredOptions().lookup(Name);
    if (!Option)
      return createStringError(Origin + ": LLVM has no flag '" + Flag + "'");
    if (Option->getValueExpectedFlag() == cl::ValueRequired &&
        !Flag.contains('='))
      return createStringError(Origin + ": '" + Flag + "' needs a value");
    SmallVector<StringRef> Values;
    Value.split(Values, ',',
                Option->getMiscFlags() & cl::CommaSeparated ? -1 : 0);
    auto Set = [&] {
      return none_of(Values, [&](StringRef Each) {
        return Option->addOccurrence(0, Name, Each);
      });
    };
    if (Error E = tryFlag(Flag, Origin, Set))
      return E;
    Set();
  }
  return Error::success();
}

} // namespace ptrfuzz
