#include <cstring>
#include <functional>
#include <utility>

#include "model/text.hpp"
#include "transports/zeromq/frames.hpp"

namespace packmule::zeromq {
namespace {

using namespace std::chrono_literals;

constexpr int bad_events =
    ZMQ_EVENT_CONNECT_RETRIED | ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;

class ZeroMqCaller final : public End<Caller> {
 public:
  ZeroMqCaller(CarrierUrl url, const Dialling& dialling, CarrierSettings settings)
      : url_(std::move(url)), dialling_(dialling), settings_(std::move(settings)) {}

  ~ZeroMqCaller() override {
    if (socket_)
      zmq_socket_monitor(socket_.handle(), nullptr, 0);  // An event that nobody reads would block for ever.
  }

  void send(const SiteName&, std::string_view, Bytes message) override {
    await([&] { return ahead_ < window; });
    say(Frame::message, message);
    ++ahead_;
  }

  std::vector<Parcel> list() override {
    if (arrivals_.unlisted() == 0) check();
    return arrivals_.list();
  }

  /// Waits until the parent has stored all that was sent, so that a pass may end.
  void flush() override {
    if (!socket_) return;
    for (const auto& [call, count] : arrivals_.take_counts()) say(Frame::taken, to_bytes(count));
    await([&] { return ahead_ == 0; });
  }

  void check() override {
    await([] { return true; });
  }

  bool ask() override {
    const auto has_news = [&] { return answer_ || arrivals_.unlisted() > 0; };
    if (!socket_) dial();
    if (!std::exchange(asking_, true)) say(Frame::ask);
    if (!has_news()) await(has_news);
    asking_ = !answer_;
    return std::exchange(answer_, std::nullopt).value_or(true);
  }

  void wait(std::chrono::milliseconds longest, int wake) override {
    hear(arrivals_.unlisted() > 0 ? 0ms : longest, wake);
  }

 private:
  void dial() {
    socket_ = zmq::socket_t(context_, zmq::socket_type::dealer);
    prepare(socket_, url_);
    socket_.set(zmq::sockopt::handshake_ivl, 0);  // The site's own time-out decides.
    socket_.set(zmq::sockopt::curve_serverkey, key_buffer(dialling_.parent));
    socket_.set(zmq::sockopt::curve_publickey, key_buffer(dialling_.public_key));
    socket_.set(zmq::sockopt::curve_secretkey, key_buffer(dialling_.secret_key));
    zmq_socket_monitor(socket_.handle(), "inproc://events", bad_events);
    events_ = zmq::socket_t(context_, zmq::socket_type::pair);
    events_.connect("inproc://events");
    if (zmq_connect(socket_.handle(), fmt::format("tcp://{}:{}", url_.host(), url_.port()).c_str()) != 0) {
      throw Error(Remedy::person, fmt::format("{} cannot be called: {}", url_.text(), zmq_strerror(errno)),
                  "Check the address.");
    }
    say(Frame::hello, to_bytes(protocol_version) + to_bytes(dialling_.stays));
  }

  void say(Frame kind, Bytes body = {}) {
    if (!socket_.send(make_frame(kind, body), zmq::send_flags::dontwait))
      throw unreachable("the call is blocked");
  }

  /// The time-out runs only while the parent says nothing.
  void await(const std::function<bool()>& is_done) {
    if (!socket_) dial();
    hear(0ms);
    for (Instant heard = std::chrono::steady_clock::now(); !welcomed_ || !is_done();) {
      if (hear(100ms)) heard = std::chrono::steady_clock::now();
      if (settings_.stop != nullptr && *settings_.stop) throw unreachable("the call was stopped");
      if (std::chrono::steady_clock::now() - heard > settings_.timeout) {
        throw unreachable(fmt::format("it timed out after {} of silence",
                                      counted(static_cast<size_t>(settings_.timeout.count()), "second")));
      }
    }
  }

  bool hear(std::chrono::milliseconds longest, int wake = -1) {
    std::vector<zmq::pollitem_t> items = {{socket_.handle(), 0, ZMQ_POLLIN, 0},
                                          {events_.handle(), 0, ZMQ_POLLIN, 0}};
    if (wake >= 0) items.push_back({nullptr, wake, ZMQ_POLLIN, 0});
    poll(items, longest);
    bool heard = false;
    for (zmq::message_t frame; socket_.recv(frame, zmq::recv_flags::dontwait); heard = true) take(frame);
    // What came before a cut is worth storing, so the cut is told only after it.
    zmq::message_t event;
    if (!heard && items[1].revents != 0 && events_.recv(event, zmq::recv_flags::dontwait))
      throw ended_by(event);
    return heard;
  }

  void take(zmq::message_t& frame) {
    ByteReader in(frame.to_string_view());
    switch (static_cast<Frame>(in.byte())) {
      case Frame::welcome: welcomed_ = true; break;
      case Frame::taken: ahead_ -= std::min<uint64_t>(ahead_, in.varint()); break;
      case Frame::answer: answer_ = in.take<bool>(); break;
      case Frame::message: arrivals_.add("", "a message from " + url_.text(), std::move(frame)); break;
      case Frame::goodbye:
        throw unreachable(
            "it ended the call, for a later one under this site's name or for a change of keys");
      default: break;
    }
    if (arrivals_.unlisted() > 2 * window) throw unreachable("the parent sends more than it may");
  }

  Error ended_by(const zmq::message_t& event) const {
    uint16_t kind = 0;
    std::memcpy(&kind, event.data(), sizeof kind);
    if (kind == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) {
      return {Remedy::person, fmt::format("{} does not know this site's key", url_.text()),
              "Nothing is lost. Another site has used the same ticket, or the parent has made a new one: ask "
              "its administrator."};
    }
    if (kind == ZMQ_EVENT_CONNECT_RETRIED) return unreachable("nobody answers there");
    return unreachable(welcomed_ ? "the call was cut off"
                                 : "it hung up at once, so it may not be this site's parent");
  }

  Error unreachable(const std::string& cause) const {
    return {Remedy::try_later, fmt::format("cannot reach {}: {}", url_.text(), cause),
            "Nothing is lost: messages wait in the queue. The parent takes calls while it runs: packmule run "
            "--follow --listen"};
  }

  CarrierUrl url_;
  Dialling dialling_;
  CarrierSettings settings_;
  zmq::socket_t events_;
  zmq::socket_t socket_;
  bool welcomed_ = false;
  bool asking_ = false;
  uint64_t ahead_ = 0;
  std::optional<bool> answer_;
};

}  // namespace
}  // namespace packmule::zeromq

std::unique_ptr<packmule::Caller> packmule::make_caller(const CarrierUrl& url, const Dialling& dialling,
                                                        const CarrierSettings& settings) {
  return std::make_unique<zeromq::ZeroMqCaller>(url, dialling, settings);
}
