#pragma once

#include "benchmarks/sites.hpp"
#include "tests/support/relay.hpp"

namespace packmule::bench {

/// `run --follow` at one site.
class Follower {
 public:
  Follower(const Sites& sites, const std::string& site, Words options = {});

  pid_t id() const { return process_.id(); }
  /// Throws unless it ends cleanly.
  void stop();

 private:
  test::Process process_;
};

/// A parent that takes calls over ZeroMQ at a free loopback port, where its child has been told to call.
class ListeningParent {
 public:
  explicit ListeningParent(const Sites& sites);

  Follower& agent() { return agent_; }

 private:
  std::string url() const;

  test::Relay port_{1};  // Only reserves the port: no call goes through it.
  Follower agent_;
};

/// Both agents of settled sites, following over ZeroMQ alone.
class LiveLink {
 public:
  explicit LiveLink(const Sites& sites);

  pid_t parents_agent() { return listener_.agent().id(); }
  pid_t childs_agent() const { return caller_.id(); }
  void stop();

 private:
  ListeningParent listener_;
  Follower caller_;
};

}  // namespace packmule::bench
