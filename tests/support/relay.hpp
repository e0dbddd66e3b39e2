#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "transports/files.hpp"

namespace packmule::test {

constexpr const char* server_host = "127.0.0.1";
constexpr const char* relay_host = "127.0.0.2";

/// Whether something takes connections at this port of `server_host`.
bool is_listening(int port);

/// A line that can be made to fail. It finds a run of free ports and passes each from `relay_host` to the
/// same port of `server_host`, so FTP's data connections go through it too. Holding its side of those ports
/// keeps other tests off the server's side, even while the server is down.
class Relay {
 public:
  explicit Relay(int ports);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  int port(int index = 0) const { return first_port_ + index; }
  int connections(int index = 0) const;
  /// At all ports together.
  int all_connections() const;
  /// In both directions.
  int64_t bytes_passed() const { return passed_; }

  /// After so many more bytes every connection is dropped, or stands still, until `heal`.
  void cut_after(int64_t bytes) { fail_after(bytes, false); }
  void stall_after(int64_t bytes) { fail_after(bytes, true); }
  void heal() { fails_at_ = INT64_MAX; }
  bool has_failed() const { return passed_ >= fails_at_; }

 private:
  void fail_after(int64_t bytes, bool stalls);
  void accept_calls();
  void carry(const Descriptor& caller, int port);
  bool pass_on(int from, int to);

  int first_port_ = 0;
  std::vector<Descriptor> listeners_;
  std::vector<std::atomic<int>> connections_;
  std::atomic<int64_t> passed_ = 0;
  std::atomic<int64_t> fails_at_ = INT64_MAX;
  std::atomic<bool> stalls_ = false;
  std::atomic<bool> closing_ = false;
  std::thread acceptor_;
};

}  // namespace packmule::test
