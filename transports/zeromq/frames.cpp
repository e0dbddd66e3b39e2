#include "transports/zeromq/frames.hpp"

#include <utility>

namespace packmule::zeromq {

zmq::message_t make_frame(Frame kind, Bytes body) {
  zmq::message_t frame(1 + body.size());
  *frame.data<char>() = static_cast<char>(kind);
  std::ranges::copy(body, frame.data<char>() + 1);
  return frame;
}

void prepare(zmq::socket_t& socket, const CarrierUrl& url) {
  constexpr int64_t framing = 1024;
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::maxmsgsize, int64_t{largest_on_a_call} + framing);
  socket.set(zmq::sockopt::rcvhwm, int{2 * window});
  socket.set(zmq::sockopt::ipv6, url.host().starts_with('['));
  socket.set(zmq::sockopt::tcp_keepalive, 1);
}

void poll(std::vector<zmq::pollitem_t>& items, std::chrono::milliseconds longest) {
  const long milliseconds = std::max<long>(longest.count(), 0);
  if (zmq_poll(items.data(), static_cast<int>(items.size()), milliseconds) < 0)
    ensure(errno == EINTR, "only a signal fails a poll");
}

void Arrivals::add(const std::string& call, std::string label, zmq::message_t frame) {
  held_.emplace(++last_, Held{call, std::move(label), std::move(frame)});
}

std::vector<Parcel> Arrivals::list() {
  // Messages that were listed and then left do not count against a window, so they need a bound of their own.
  while (held_.size() > unlisted() + window) held_.erase(held_.begin());
  std::vector<Parcel> parcels;
  for (const auto& [number, held] : held_) {
    if (number > last_listed_) ++counts_[held.call];
    parcels.push_back({std::to_string(number), held.label});
  }
  last_listed_ = last_;
  return parcels;
}

std::optional<std::string> Arrivals::fetch(const Parcel& parcel, size_t limit) const {
  const auto held = held_.find(std::stoull(parcel.id));
  if (held == held_.end()) return std::nullopt;
  const Bytes message = held->second.frame.to_string_view().substr(1);
  if (message.size() > limit)
    throw Error(Remedy::put_aside, fmt::format("it is larger than the limit of {} bytes", limit));
  return std::string(message);
}

std::map<std::string, uint64_t> Arrivals::take_counts() { return std::exchange(counts_, {}); }

}  // namespace packmule::zeromq
