#include "benchmarks/agents.hpp"

#include <csignal>
#include <ctime>

#include "tests/support/server.hpp"

namespace packmule::bench {
namespace {

Words to_follow(Words options) {
  options.insert(options.begin(), {"run", "--follow"});
  return options;
}

}  // namespace

Follower::Follower(const Pair& pair, const std::string& site, Words options)
    : process_(pair.launch(site, to_follow(std::move(options)))) {}

Seconds Follower::processor_time() const {
  clockid_t clock{};
  timespec time{};
  if (::clock_getcpuclockid(process_.id(), &clock) != 0 || ::clock_gettime(clock, &time) != 0)
    throw std::runtime_error("cannot read an agent's processor time");
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void Follower::stop() {
  process_.signal(SIGTERM);
  require_exit("run --follow", process_.wait());
}

ListeningParent::ListeningParent(const Pair& pair) : agent_(pair, parent, {"--listen", url()}) {
  pair.must(child, {"link", parent, "--via", url()});
  test::await_condition("the parent listens", [&] { return test::is_listening(port_.port()); });
}

std::string ListeningParent::url() const {
  return fmt::format("zmq://{}:{}", test::server_host, port_.port());
}

}  // namespace packmule::bench
