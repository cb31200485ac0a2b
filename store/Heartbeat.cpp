#include "store/Heartbeat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <csignal>
#include <ctime>
#include <sys/utsname.h>
#include <unistd.h>

using namespace llvm;

namespace ptrfuzz {

static std::string hostName() {
  utsname Names{};
  uname(&Names);
  return json::fixUTF8(Names.nodename);
}

int64_t Heartbeat::now() { return std::time(nullptr); }

Heartbeat Heartbeat::begin() {
  return {
      .Host = hostName(), .Pid = getpid(), .Started = now(), .Updated = now()};
}

Heartbeat::State Heartbeat::state() const {
  if (Ended)
    return State::Ended;
  bool Gone = Host == hostName() && kill(static_cast<pid_t>(Pid), 0) != 0 &&
              errno == ESRCH;
  return Gone || Updated < now() - PatienceSeconds ? State::Lost
                                                   : State::Running;
}

std::string Heartbeat::id() const {
  std::string Name = formatv("{0}-{1}-{2}", Started, Host, Pid);
  std::ranges::replace_if(Name, [](char C) { return !isAlnum(C); }, '-');
  return Name;
}

StringRef nameOf(Heartbeat::State S) {
  if (S == Heartbeat::State::Running)
    return "running";
  return S == Heartbeat::State::Ended ? "ended" : "lost";
}

static json::Object objectOf(const std::map<std::string, double> &Shares) {
  json::Object O;
  for (const auto &[Name, Share] : Shares)
    O[Name] = Share;
  return O;
}

json::Object toJSON(const Heartbeat &H) {
  return json::Object{{"host", H.Host},
                      {"pid", H.Pid},
                      {"started", H.Started},
                      {"updated", H.Updated},
                      {"ended", H.Ended},
                      {"jobs", H.Jobs},
                      {"seed", H.Seed},
                      {"programs", H.Programs},
                      {"rate", H.Rate},
                      {"shape_shares", objectOf(H.ShapeShares)},
                      {"subject_shares", objectOf(H.SubjectShares)},
                      {"time_spent", objectOf(H.TimeSpent)}};
}

bool fromJSON(const json::Value &V, Heartbeat &H, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("host", H.Host) && O.map("pid", H.Pid) &&
         O.map("started", H.Started) && O.map("updated", H.Updated) &&
         O.map("ended", H.Ended) && O.map("jobs", H.Jobs) &&
         O.map("seed", H.Seed) && O.map("programs", H.Programs) &&
         O.map("rate", H.Rate) && O.map("shape_shares", H.ShapeShares) &&
         O.map("subject_shares", H.SubjectShares) &&
         O.map("time_spent", H.TimeSpent);
}

} // namespace ptrfuzz
