#pragma once

#include <functional>
#include <list>
#include <string>

#include "tests/support/process.hpp"
#include "tests/support/relay.hpp"
#include "tests/support/scratch.hpp"
#include "transports/carrier_settings.hpp"

namespace packmule::test {

/// A real server on free loopback ports, run by an ordinary user. It is up once it is made.
class Server {
 public:
  static constexpr const char* password = "s3cret-word";

  virtual ~Server() { stop(); }

  /// On the same ports, with the same data.
  void start();
  /// As by a power cut: open connections are dropped.
  void stop();

  /// The URLs with `relay_host` lead through this.
  Relay& relay() { return relay_; }

  /// The paths of a netrc file, a CA file, a known-hosts file and a key, as far as this server needs them.
  const CarrierSettings& settings() const { return settings_; }
  /// For a netrc file that serves several servers. It has no entry for an SSH server.
  const std::string& netrc_text() const { return netrc_text_; }

 protected:
  explicit Server(int ports) : relay_(ports) {}

  /// Writes cert.pem and key.pem.
  void make_certificate();
  void make_netrc(const std::vector<std::string>& logins);
  /// Adds a program that is up once it listens at these ports.
  void add_program(std::vector<std::string> words, std::vector<int> ports,
                   std::vector<std::string> environment = {});
  static void run_tool(const std::vector<std::string>& words);

  Scratch home_;
  Relay relay_;
  CarrierSettings settings_;

 private:
  struct Program {
    Launch launch;
    std::vector<int> ports;
    std::optional<Process> process;
  };

  std::string netrc_text_;
  std::list<Program> programs_;
};

/// Throws if it has not come true after half a minute.
void await_condition(const std::string& what, const std::function<bool()>& condition);

}  // namespace packmule::test
