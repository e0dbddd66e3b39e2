// What both ends of a call share. Each frame starts with its kind.
#pragma once

#include <map>
#include <zmq.hpp>

#include "transports/zeromq/call.hpp"

namespace packmule::zeromq {

enum class Frame : char {
  hello = 'H',    ///< From the caller: the version of this protocol, and whether it stays.
  welcome = 'W',  ///< From the listener.
  message = 'M',
  taken = 'T',    ///< How many more messages the sender has dealt with.
  ask = 'Q',      ///< From the caller.
  answer = 'A',   ///< From the listener: whether it has more.
  goodbye = 'B',  ///< From the listener: it serves this call no longer.
};

constexpr uint8_t protocol_version = 1;
/// Small, so that progress shows on a slow line, and a stranger's handshake can take little memory.
constexpr size_t largest_on_a_call = 128U << 10;
/// How many messages an end may send ahead of `taken`.
constexpr size_t window = 64;

using Instant = std::chrono::steady_clock::time_point;

zmq::message_t make_frame(Frame kind, Bytes body = {});
inline zmq::const_buffer key_buffer(const CallKey& key) { return {key.data(), key.size()}; }

/// The options that both ends need.
void prepare(zmq::socket_t& socket, const CarrierUrl& url);

/// Like `zmq::poll`, but a signal only ends the wait.
void poll(std::vector<zmq::pollitem_t>& items, std::chrono::milliseconds longest);

/// Messages that have come over a call. They are held in memory only, until they are stored.
class Arrivals {
 public:
  /// Takes a `message` frame. `call` tells the callers apart.
  void add(const std::string& call, std::string label, zmq::message_t frame);
  size_t unlisted() const { return static_cast<size_t>(last_ - last_listed_); }
  size_t size() const { return held_.size(); }

  std::vector<Parcel> list();
  std::optional<std::string> fetch(const Parcel& parcel, size_t limit) const;
  void drop(const Parcel& parcel) { held_.erase(std::stoull(parcel.id)); }
  /// How many of each call's messages have been listed since this was last asked.
  std::map<std::string, uint64_t> take_counts();

 private:
  struct Held {
    std::string call;
    std::string label;
    zmq::message_t frame;
  };

  std::map<uint64_t, Held> held_;
  std::map<std::string, uint64_t> counts_;
  uint64_t last_ = 0;
  uint64_t last_listed_ = 0;
};

/// The part of a transport that is the same at both ends.
template <class Interface>
class End : public Interface {
 public:
  std::optional<std::string> fetch(const Parcel& parcel, size_t limit) override {
    return arrivals_.fetch(parcel, limit);
  }
  void discard(const Parcel& parcel) override { arrivals_.drop(parcel); }
  std::string put_aside(const Parcel& parcel) override {
    arrivals_.drop(parcel);
    return "its sender has the only copy";
  }
  size_t capacity(size_t limit) const override { return std::min(limit, largest_on_a_call); }

 protected:
  zmq::context_t context_;
  Arrivals arrivals_;
};

}  // namespace packmule::zeromq
