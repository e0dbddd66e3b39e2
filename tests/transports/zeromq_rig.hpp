// A call holds nothing once it ends. So this rig keeps every site on the line, and `open` gives a new handle
// on the same end.
#pragma once

#include <mutex>

#include "messages/call_keys.hpp"
#include "tests/transports/rigs.hpp"
#include "transports/zeromq/call.hpp"

namespace packmule::test::carriers {

inline CallKey secret_of(const SiteName& site) {
  CallKey key{};
  std::ranges::copy(site.text(), key.begin() + 1);
  return key;
}

/// A listener, and a thread that serves it as an agent would.
class Switchboard : Doorkeeper {
 public:
  explicit Switchboard(SiteName parent = hq) : parent_(std::move(parent)) {
    for (const auto& site : {hq, north, south}) children_.emplace(public_call_key(secret_of(site)), site);
  }

  /// Through `line`.
  std::unique_ptr<Caller> dial(const SiteName& child, bool stays = true) const {
    const Dialling dialling{public_call_key(secret_of(parent_)), public_call_key(secret_of(child)),
                            secret_of(child), stays};
    auto caller = make_caller(url(relay_host), dialling, settings);
    caller->check();
    return caller;
  }

  /// Uses the listener while its thread does not.
  auto with_listener(const auto& step) {
    const std::lock_guard lock(mutex_);
    return step(*listener_);
  }

  void disown(const SiteName& child) {
    const std::lock_guard lock(mutex_);
    children_.erase(public_call_key(secret_of(child)));
  }

  Relay line{1};
  CarrierSettings settings;

 private:
  CarrierUrl url(const char* host) const {
    return CarrierUrl::parse(fmt::format("zmq://{}:{}", host, line.port()));
  }

  std::optional<SiteName> who_has(const CallKey& key) override {
    return children_.contains(key) ? std::optional(children_.at(key)) : std::nullopt;
  }

  void serve(const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      with_listener([](Listener& listener) {
        listener.wait({}, -1);
        listener.list();
        listener.flush();
        listener.answer();
      });
    }
  }

  SiteName parent_;
  std::map<CallKey, SiteName> children_;
  std::mutex mutex_;
  std::unique_ptr<Listener> listener_ = make_listener(url(server_host), secret_of(parent_), *this, settings);
  std::jthread server_{[this](const std::stop_token& stop) { serve(stop); }};
};

class ListeningEnd final : public Transport {
 public:
  explicit ListeningEnd(Switchboard& board) : board_(board) {}

  void send(const SiteName& to, std::string_view name, Bytes message) override {
    board_.with_listener([&](Listener& end) { end.send(to, name, message); });
  }
  std::vector<Parcel> list() override { return board_.with_listener(std::mem_fn(&Listener::list)); }
  std::optional<std::string> fetch(const Parcel& parcel, size_t limit) override {
    return board_.with_listener([&](Listener& end) { return end.fetch(parcel, limit); });
  }
  void discard(const Parcel& parcel) override {
    board_.with_listener([&](Listener& end) { end.discard(parcel); });
  }
  std::string put_aside(const Parcel& parcel) override {
    return board_.with_listener([&](Listener& end) { return end.put_aside(parcel); });
  }
  size_t capacity(size_t limit) const override {
    return board_.with_listener([&](Listener& end) { return end.capacity(limit); });
  }
  void check() override { board_.with_listener(std::mem_fn(&Listener::check)); }

 private:
  Switchboard& board_;
};

class CallingEnd final : public Transport {
 public:
  explicit CallingEnd(Caller& caller) : caller_(caller) {}

  void send(const SiteName& to, std::string_view name, Bytes message) override {
    caller_.send(to, name, message);
  }
  std::vector<Parcel> list() override {
    while (caller_.ask()) caller_.list();
    return caller_.list();
  }
  std::optional<std::string> fetch(const Parcel& parcel, size_t limit) override {
    return caller_.fetch(parcel, limit);
  }
  void discard(const Parcel& parcel) override { caller_.discard(parcel); }
  std::string put_aside(const Parcel& parcel) override { return caller_.put_aside(parcel); }
  size_t capacity(size_t limit) const override { return caller_.capacity(limit); }
  void flush() override { caller_.flush(); }
  void check() override { caller_.check(); }

 private:
  Caller& caller_;
};

template <const SiteName& listening>
struct CallRig {
  CallRig() {
    for (const auto& site : {hq, north, south}) {
      if (site != listening) callers[site.text()] = board.dial(site);
    }
  }

  std::unique_ptr<Transport> open(const SiteName& site) {
    if (site == listening) return std::make_unique<ListeningEnd>(board);
    return std::make_unique<CallingEnd>(*callers.at(site.text()));
  }

  Switchboard board{listening};
  std::map<std::string, std::unique_ptr<Caller>> callers;
};

using ZeroMqRig = CallRig<hq>;
/// Here what hq sends to north goes from the caller to the listener.
using ZeroMqUpRig = CallRig<north>;

}  // namespace packmule::test::carriers
