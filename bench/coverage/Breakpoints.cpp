#include "bench/coverage/Breakpoints.h"
#include "llvm/Support/Process.h"

#include <atomic>
#include <csignal>
#include <sys/mman.h>
#include <ucontext.h>

using namespace llvm;

namespace ptrfuzz {
namespace {

constexpr uint8_t Breakpoint = 0xcc;

struct Breakpoints {
  std::vector<uint8_t *> Starts;
  std::vector<uint8_t> Originals;
  DenseMap<uintptr_t, uint64_t> ByAddress;
  /// It has room for all, so the handler allocates nothing.
  std::vector<uint64_t> Hits;
  std::atomic<size_t> Count = 0;
};

} // namespace

/// A signal handler takes no context. LLVM's code may run until the very end.
static Breakpoints &breakpoints() {
  static auto *const All = new Breakpoints;
  return *All;
}

static void onTrap(int Signal, siginfo_t *, [[maybe_unused]] void *Context) {
#ifdef __x86_64__
  Breakpoints &All = breakpoints();
  greg_t &Next = static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP];
  if (auto Hit = All.ByAddress.find(Next - 1); Hit != All.ByAddress.end()) {
    --Next;
    *All.Starts[Hit->second] = All.Originals[Hit->second];
    All.Hits[All.Count++] = Hit->second;
    return;
  }
#endif
  std::signal(Signal, SIG_DFL);
  raise(Signal);
}

Error setBreakpoints(ArrayRef<uint8_t *> Starts) {
  Breakpoints &All = breakpoints();
  assert(All.Starts.empty() && "set twice");
  const auto [Low, High] = std::ranges::minmax(Starts);
  uint8_t *Page = Low - (reinterpret_cast<uintptr_t>(Low) %
                         sys::Process::getPageSizeEstimate());
  if (mprotect(Page, High + 1 - Page, PROT_READ | PROT_WRITE | PROT_EXEC))
    return createStringError("cannot set breakpoints: " +
                             errnoAsErrorCode().message());
  All.Starts = Starts;
  All.Hits.resize(Starts.size());
  for (const auto [Number, Start] : enumerate(Starts)) {
    All.Originals.push_back(*Start);
    All.ByAddress[reinterpret_cast<uintptr_t>(Start)] = Number;
  }
  struct sigaction Action = {};
  Action.sa_sigaction = onTrap;
  Action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &Action, nullptr);
  for (uint8_t *Start : Starts)
    *Start = Breakpoint;
  return Error::success();
}

std::vector<uint64_t> takeHits() {
  Breakpoints &All = breakpoints();
  return ArrayRef(All.Hits).take_front(All.Count.exchange(0));
}

} // namespace ptrfuzz
