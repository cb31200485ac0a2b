#include "subject/coverage/Tripwires.h"
#include "llvm/Support/Process.h"

#include <atomic>
#include <csignal>
#include <sys/mman.h>
#include <ucontext.h>

using namespace llvm;

namespace ptrfuzz {
namespace {

constexpr uint8_t Breakpoint = 0xcc;

struct Wires {
  std::vector<uint8_t *> Starts;
  std::vector<uint8_t> Originals;
  DenseMap<uintptr_t, uint32_t> ByAddress;
  /// It has room for all, so the handler allocates nothing.
  std::vector<uint32_t> Tripped;
  std::atomic<size_t> Count = 0;
};

} // namespace

/// A signal handler takes no context. LLVM's code may run until the very end.
static Wires &wires() {
  static auto *const All = new Wires;
  return *All;
}

static void onTrap(int Signal, siginfo_t *, [[maybe_unused]] void *Context) {
#ifdef __x86_64__
  Wires &All = wires();
  greg_t &Next = static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP];
  if (auto Hit = All.ByAddress.find(Next - 1); Hit != All.ByAddress.end()) {
    --Next;
    *All.Starts[Hit->second] = All.Originals[Hit->second];
    All.Tripped[All.Count++] = Hit->second;
    return;
  }
#endif
  std::signal(Signal, SIG_DFL);
  raise(Signal);
}

Error layTripwires(ArrayRef<uint8_t *> Starts) {
  Wires &All = wires();
  assert(All.Starts.empty() && "laid twice");
  const auto [Low, High] = std::ranges::minmax(Starts);
  uint8_t *Page = Low - (reinterpret_cast<uintptr_t>(Low) %
                         sys::Process::getPageSizeEstimate());
  if (mprotect(Page, High + 1 - Page, PROT_READ | PROT_WRITE | PROT_EXEC))
    return createStringError("cannot set breakpoints: " +
                             errnoAsErrorCode().message());
  All.Starts = Starts;
  All.Tripped.resize(Starts.size());
  for (const auto [Wire, Start] : enumerate(Starts)) {
    All.Originals.push_back(*Start);
    All.ByAddress[reinterpret_cast<uintptr_t>(Start)] = Wire;
  }
  struct sigaction Action = {};
  Action.sa_sigaction = onTrap;
  Action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &Action, nullptr);
  for_each(seq<uint32_t>(Starts.size()), rearm);
  return Error::success();
}

std::vector<uint32_t> takeTripped() {
  Wires &All = wires();
  return ArrayRef(All.Tripped).take_front(All.Count.exchange(0));
}

void rearm(uint32_t Wire) { *wires().Starts[Wire] = Breakpoint; }

} // namespace ptrfuzz
