#include <netdb.h>

#include <cstring>
#include <utility>
#include <zmq_addon.hpp>

#include "model/text.hpp"
#include "transports/zeromq/frames.hpp"

namespace packmule::zeromq {
namespace {

using namespace std::chrono_literals;

// Over all callers together, in messages: 32 MiB coming in, and 128 MiB going out.
constexpr size_t most_arrivals = 256;
constexpr size_t most_ahead = 1024;

/// ZeroMQ binds to an address, but not to a host's name.
std::string numeric_address(const CarrierUrl& url) {
  if (url.host().starts_with('[')) return url.host();
  const addrinfo wanted{.ai_family = AF_INET};
  addrinfo* found = nullptr;
  std::array<char, NI_MAXHOST> text{};
  if (::getaddrinfo(url.host().c_str(), nullptr, &wanted, &found) != 0) return url.host();
  ::getnameinfo(found->ai_addr, found->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  ::freeaddrinfo(found);
  return text.data();
}

/// ZeroMQ marks each frame with the text that its caller was let in under: the caller's key.
std::string text_of(const CallKey& key) {
  std::array<char, 41> text{};
  return zmq_z85_encode(text.data(), key.data(), key.size());
}

CallKey caller_of(zmq::message_t& frame) {
  CallKey key{};
  const char* text = zmq_msg_gets(frame.handle(), "User-Id");
  if (text != nullptr && std::strlen(text) == 40) zmq_z85_decode(key.data(), text);
  return key;
}

class ZeroMqListener final : public End<Listener> {
 public:
  ZeroMqListener(const CarrierUrl& url, const CallKey& secret_key, Doorkeeper& doorkeeper, Duration timeout)
      : doorkeeper_(doorkeeper), timeout_(timeout) {
    door_.set(zmq::sockopt::linger, 0);
    door_.bind("inproc://zeromq.zap.01");  // Without a handler here, CURVE would let any key in.
    prepare(socket_, url);
    socket_.set(zmq::sockopt::curve_server, true);
    socket_.set(zmq::sockopt::curve_secretkey, key_buffer(secret_key));
    socket_.set(zmq::sockopt::zap_domain, "packmule");
    socket_.set(zmq::sockopt::router_mandatory, true);
    socket_.set(zmq::sockopt::backlog, 1024);
    const std::chrono::milliseconds patience = std::min<Duration>(timeout, 1h);
    socket_.set(zmq::sockopt::handshake_ivl, static_cast<int>(patience.count()));
    if (zmq_bind(socket_.handle(), fmt::format("tcp://{}:{}", numeric_address(url), url.port()).c_str()) !=
        0) {
      throw Error(errno == EADDRINUSE ? Remedy::try_later : Remedy::person,
                  fmt::format("cannot listen at {}: {}", url.text(), zmq_strerror(errno)),
                  "Name a free port, and an address of this machine or 0.0.0.0 for all of them.");
    }
  }

  bool has_room(const SiteName& to) override {
    const auto found = calls_.find(lower_case(to.text()));
    if (found == calls_.end() || !found->second.can_be_sent_to()) return false;
    Call& call = found->second;
    call.has_more = call.ahead >= window || (call.ahead > 0 && total_ahead_ >= most_ahead);
    return !call.has_more;
  }

  void send(const SiteName& to, std::string_view, Bytes message) override {
    const auto found = calls_.find(lower_case(to.text()));
    if (found == calls_.end()) return;  // It hung up a moment ago, so this is lost like any other.
    Call& call = found->second;
    if (call.ahead++ == 0) call.last_taken = std::chrono::steady_clock::now();
    ++total_ahead_;
    if (!say(call.route, Frame::message, message)) hang_up(found);
  }

  std::vector<Parcel> list() override { return arrivals_.list(); }

  void flush() override {
    for (const auto& [route, count] : arrivals_.take_counts()) say(route, Frame::taken, to_bytes(count));
  }

  void check() override {}

  void wait(std::chrono::milliseconds longest, int wake) override {
    std::vector<zmq::pollitem_t> items = {{socket_.handle(), 0, ZMQ_POLLIN, 0},
                                          {door_.handle(), 0, ZMQ_POLLIN, 0}};
    if (wake >= 0) items.push_back({nullptr, wake, ZMQ_POLLIN, 0});
    poll(items, longest);
    for (size_t i = 0; i < most_arrivals && open_door(); ++i) continue;
    for (size_t i = 0; i < 4 * most_arrivals && arrivals_.unlisted() < most_arrivals && hear(); ++i) continue;
    drop_calls();
  }

  std::vector<Party> parties() override {
    std::vector<Party> parties;
    for (auto& [name, call] : calls_) {
      if (call.can_be_sent_to()) parties.push_back({call.name, std::exchange(call.is_new, false)});
    }
    return parties;
  }

  void answer() override {
    for (auto& [name, call] : calls_) {
      if (std::exchange(call.asks, false))
        say(call.route, Frame::answer, to_bytes(std::exchange(call.has_more, false)));
    }
  }

 private:
  struct Call {
    SiteName name;
    CallKey key;
    std::string route;
    bool stays = false;
    bool is_new = true;
    bool asks = false;
    bool has_more = false;
    uint64_t ahead = 0;
    Instant last_taken;

    bool can_be_sent_to() const { return stays || asks; }
  };
  using Calls = std::map<std::string, Call>;  // By name in lower case.

  /// Answers one request of the ZeroMQ Authentication Protocol, if there is one.
  bool open_door() {
    enum Part { version, request, domain, address, identity, mechanism, key, count };
    std::vector<zmq::message_t> parts;
    if (!zmq::recv_multipart(door_, std::back_inserter(parts), zmq::recv_flags::dontwait)) return false;
    const bool is_curve = parts.size() == count && parts[mechanism].to_string_view() == "CURVE" &&
                          parts[key].size() == CallKey().size();
    const auto caller = is_curve ? from_bytes<CallKey>(parts[key].to_string_view()) : CallKey();
    const char* status = is_curve && doorkeeper_.who_has(caller) ? "200" : "400";
    const std::array<std::string, 6> reply = {
        "1.0", parts.at(request).to_string(), status, "", text_of(caller), ""};
    for (const auto& part : reply)
      door_.send(zmq::buffer(part),
                 &part == &reply.back() ? zmq::send_flags::none : zmq::send_flags::sndmore);
    return true;
  }

  bool hear() {
    std::vector<zmq::message_t> parts;
    if (!zmq::recv_multipart(socket_, std::back_inserter(parts), zmq::recv_flags::dontwait)) return false;
    try {
      if (parts.size() == 2) take(parts[0].to_string(), parts[1]);
    } catch (const Error&) {
      return true;  // A frame that makes no sense is no reason to stop serving the others.
    }
    return true;
  }

  void take(const std::string& route, zmq::message_t& frame) {
    const CallKey key = caller_of(frame);
    const auto child = doorkeeper_.who_has(key);
    if (!child) return static_cast<void>(say(route, Frame::goodbye));
    ByteReader in(frame.to_string_view());
    switch (static_cast<Frame>(in.byte())) {
      case Frame::hello:
        if (in.byte() != protocol_version) break;
        if (in.take<bool>()) put_through({*child, key, route}).stays = true;
        say(route, Frame::welcome);
        break;
      case Frame::ask: put_through({*child, key, route}).asks = true; break;
      case Frame::message: arrivals_.add(route, "a message from " + child->text(), std::move(frame)); break;
      case Frame::taken: note_taken(*child, route, in.varint()); break;
      default: break;
    }
  }

  /// A child's latest call replaces any other, but only if it wants messages: one that merely tries the line
  /// must not cut off the agent beside it.
  Call& put_through(const Call& call) {
    const auto name = lower_case(call.name.text());
    if (const auto earlier = calls_.find(name);
        earlier != calls_.end() && earlier->second.route != call.route)
      hang_up(earlier);
    return calls_.try_emplace(name, call).first->second;
  }

  void note_taken(const SiteName& child, const std::string& route, uint64_t count) {
    const auto found = calls_.find(lower_case(child.text()));
    if (found == calls_.end() || found->second.route != route) return;
    Call& call = found->second;
    const uint64_t taken = std::min(call.ahead, count);
    call.ahead -= taken;
    total_ahead_ -= taken;
    call.last_taken = std::chrono::steady_clock::now();
  }

  /// False if the caller has gone.
  bool say(const std::string& route, Frame kind, Bytes body = {}) {
    if (zmq_send(socket_.handle(), route.data(), route.size(), ZMQ_SNDMORE | ZMQ_DONTWAIT) < 0) return false;
    return socket_.send(make_frame(kind, body), zmq::send_flags::dontwait).has_value();
  }

  void hang_up(Calls::iterator call) {
    say(call->second.route, Frame::goodbye);
    total_ahead_ -= call->second.ahead;
    calls_.erase(call);
  }

  /// Those whose key no longer works and, when room is short, those that take nothing.
  void drop_calls() {
    const auto now = std::chrono::steady_clock::now();
    for (auto next = calls_.begin(); next != calls_.end();) {
      const auto entry = next++;
      const Call& call = entry->second;
      const bool is_in_the_way =
          total_ahead_ >= most_ahead && call.ahead > 0 && now - call.last_taken > timeout_;
      if (is_in_the_way || !doorkeeper_.who_has(call.key)) hang_up(entry);
    }
  }

  Doorkeeper& doorkeeper_;
  Duration timeout_;
  zmq::socket_t door_{context_, zmq::socket_type::rep};
  zmq::socket_t socket_{context_, zmq::socket_type::router};
  Calls calls_;
  uint64_t total_ahead_ = 0;
};

}  // namespace
}  // namespace packmule::zeromq

std::unique_ptr<packmule::Listener> packmule::make_listener(const CarrierUrl& url, const CallKey& secret_key,
                                                            Doorkeeper& doorkeeper,
                                                            const CarrierSettings& settings) {
  return std::make_unique<zeromq::ZeroMqListener>(url, secret_key, doorkeeper, settings.timeout);
}
