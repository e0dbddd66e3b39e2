#include <sys/resource.h>

#include <csignal>

#include "agent/cli/command.hpp"
#include "agent/following.hpp"
#include "agent/pass.hpp"

namespace packmule::cli {
namespace {

/// Rings a bell at SIGTERM or SIGINT. A second signal ends the process at once, which is safe too.
class StopOnSignal {
 public:
  StopOnSignal() {
    ringing = &bell;
    struct sigaction action{};
    action.sa_handler = [](int) { ringing.load()->ring_to_stop(); };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int signal : signals) ::sigaction(signal, &action, nullptr);
  }
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
  ~StopOnSignal() {
    for (const int signal : signals) std::signal(signal, SIG_DFL);
  }

  Bell bell;

 private:
  static constexpr std::array signals = {SIGTERM, SIGINT};
  static inline std::atomic<Bell*> ringing;
};

std::optional<CarrierUrl> listening_address(const Arguments& arguments) {
  if (!arguments.has("listen")) return std::nullopt;
  auto url = CarrierUrl::parse(arguments["listen"]);
  if (url.kind() == CarrierKind::zeromq && arguments.has("follow")) return url;
  throw Error(Remedy::command_line, "--listen needs --follow, and an address such as zmq://0.0.0.0:7070",
              "See: packmule run --help");
}

/// Each connection costs memory until its handshake ends, and ZeroMQ cannot count them. The limit on open
/// files can.
void bound_connections() {
  constexpr rlim_t most_open_files = 4096;
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::min(limit.rlim_max, most_open_files);
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

void run(const Invocation& call) {
  const auto listen_at = listening_address(call.arguments);
  const bool resends = call.arguments.has("resend");
  const bool follows = call.arguments.has("follow");
  std::optional<StopOnSignal> stop;
  if (follows) stop.emplace();
  if (listen_at) bound_connections();
  Site site = call.open_site();
  const auto lock = site.lock_run();
  if (follows) {
    follow(site, listen_at, resends, stop->bell);
    return call.console.forget_failures();
  }
  run_pass(site, resends ? Occasion::resend : Occasion::pass);
  if (!call.console.has_shown_progress() && call.console.exit_code() == 0)
    call.console.progress("Nothing to do.");
}

}  // namespace

Command run_command() {
  return {"run",
          {},
          "Make one pass: collect, scan, apply, send",
          {{"resend", "", "Send all that is unconfirmed again"},
           {"follow", "", "Keep going until SIGTERM"},
           {"listen", "zmq://HOST:PORT", "With --follow, take children's calls here"}},
          run};
}

}  // namespace packmule::cli
