#include "benchmarks/agents.hpp"

#include <csignal>

#include "tests/support/server.hpp"

namespace packmule::bench {
namespace {

Words to_follow(Words options) {
  options.insert(options.begin(), {"run", "--follow"});
  return options;
}

const Sites& without_folder(const Sites& sites) {
  sites.must(parent, {"link", child, "--via", "none"});
  return sites;
}

}  // namespace

Follower::Follower(const Sites& sites, const std::string& site, Words options)
    : process_(sites.launch(site, to_follow(std::move(options)))) {}

void Follower::stop() {
  process_.signal(SIGTERM);
  require_exit("run --follow", process_.wait());
}

ListeningParent::ListeningParent(const Sites& sites) : agent_(sites, parent, {"--listen", url()}) {
  sites.must(child, {"link", parent, "--via", url()});
  test::await_condition("the parent listens", [&] { return test::is_listening(port_.port()); });
}

std::string ListeningParent::url() const {
  return fmt::format("zmq://{}:{}", test::server_host, port_.port());
}

LiveLink::LiveLink(const Sites& sites) : listener_(without_folder(sites)), caller_(sites, child) {}

void LiveLink::stop() {
  caller_.stop();
  listener_.agent().stop();
}

}  // namespace packmule::bench
