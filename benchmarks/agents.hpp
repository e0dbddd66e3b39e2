#pragma once

#include "benchmarks/measure.hpp"
#include "benchmarks/pair.hpp"
#include "tests/support/relay.hpp"

namespace packmule::bench {

/// `run --follow` at one site.
class Follower {
 public:
  Follower(const Pair& pair, const std::string& site, Words options = {});

  /// Of all its threads, so far.
  Seconds processor_time() const;
  /// Throws unless it ends cleanly.
  void stop();

 private:
  test::Process process_;
};

/// A parent that takes calls over ZeroMQ at a free loopback port, where its child has been told to call.
class ListeningParent {
 public:
  explicit ListeningParent(const Pair& pair);

  Follower& agent() { return agent_; }

 private:
  std::string url() const;

  test::Relay port_{1};  // Only reserves the port: no call goes through it.
  Follower agent_;
};

}  // namespace packmule::bench
