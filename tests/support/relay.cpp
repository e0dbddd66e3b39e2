#include "tests/support/relay.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace packmule::test {
namespace {

constexpr int tick_milliseconds = 20;

Descriptor new_socket() {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) throw system_failure("open a socket");
  const int on = 1;
  ::setsockopt(socket.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  ::setsockopt(socket.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return socket;
}

bool attach(decltype(&::connect) call, const Descriptor& socket, const char* host, int port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(static_cast<uint16_t>(port))};
  ::inet_pton(AF_INET, host, &address.sin_addr);
  return call(socket.number(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

/// Fewer than asked for, if one is taken.
std::vector<Descriptor> reserve(int first, int count) {
  std::vector<Descriptor> listeners;
  for (int port = first; port < first + count; ++port) {
    auto socket = new_socket();
    if (!attach(::bind, socket, relay_host, port) || ::listen(socket.number(), SOMAXCONN) != 0) break;
    if (!attach(::bind, new_socket(), server_host, port)) break;
    listeners.push_back(std::move(socket));
  }
  return listeners;
}

}  // namespace

bool is_listening(int port) { return attach(::connect, new_socket(), server_host, port); }

Relay::Relay(int ports) : connections_(static_cast<size_t>(ports)) {
  std::random_device random;
  while (listeners_.size() < connections_.size()) {
    // Below the ports that the kernel hands out by itself.
    first_port_ = std::uniform_int_distribution(10'000, 30'000)(random);
    listeners_ = reserve(first_port_, ports);
  }
  acceptor_ = std::thread([this] { accept_calls(); });
}

Relay::~Relay() {
  closing_ = true;
  acceptor_.join();
}

int Relay::connections(int index) const { return connections_.at(static_cast<size_t>(index)); }

int Relay::all_connections() const { return std::accumulate(connections_.begin(), connections_.end(), 0); }

void Relay::fail_after(int64_t bytes, bool stalls) {
  stalls_ = stalls;
  fails_at_ = passed_ + bytes;
}

void Relay::accept_calls() {
  std::vector<std::jthread> calls;
  std::vector<pollfd> watched;
  watched.reserve(listeners_.size());
  for (const auto& listener : listeners_) watched.push_back({.fd = listener.number(), .events = POLLIN});
  while (!closing_) {
    if (::poll(watched.data(), watched.size(), tick_milliseconds) <= 0) continue;
    for (size_t i = 0; i < watched.size(); ++i) {
      if (watched[i].revents == 0) continue;
      Descriptor caller(::accept4(watched[i].fd, nullptr, nullptr, SOCK_CLOEXEC));
      ++connections_[i];
      calls.emplace_back([this, i, caller = std::move(caller)] { carry(caller, port(static_cast<int>(i))); });
    }
  }
}

void Relay::carry(const Descriptor& caller, int port) {
  const auto server = new_socket();
  if (!attach(::connect, server, server_host, port)) return;
  std::array<pollfd, 2> ends{
      {{.fd = caller.number(), .events = POLLIN}, {.fd = server.number(), .events = POLLIN}}};
  while (!closing_ && !has_failed()) {
    if (::poll(ends.data(), ends.size(), tick_milliseconds) <= 0 || has_failed()) continue;
    if (ends[0].revents != 0 && !pass_on(ends[0].fd, ends[1].fd)) return;
    if (ends[1].revents != 0 && !pass_on(ends[1].fd, ends[0].fd)) return;
  }
  while (!closing_ && has_failed() && stalls_) ::poll(nullptr, 0, tick_milliseconds);
}

bool Relay::pass_on(int from, int to) {
  std::array<char, 16384> buffer{};
  const ssize_t got = ::recv(from, buffer.data(), buffer.size(), 0);
  if (got <= 0) return false;
  passed_ += got;
  return ::send(to, buffer.data(), static_cast<size_t>(got), MSG_NOSIGNAL) == got;
}

}  // namespace packmule::test
