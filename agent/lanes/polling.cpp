// Folders, file servers and mail do not say when something arrives, so they are looked at, ever more seldom
// while nothing does.
#include <deque>

#include "agent/lanes/lane.hpp"
#include "delivery/collecting.hpp"
#include "delivery/sending.hpp"
#include "delivery/stored_memory.hpp"

namespace packmule {
namespace {

using namespace std::chrono_literals;

/// However often a carrier is looked at, silence counts toward a probe only this often.
constexpr auto shortest_pass = 5s;

class Courier {
 public:
  Courier(Site& site, Route route, const CarrierSettings& settings)
      : site_(site),
        route_(std::move(route)),
        settings_(settings),
        memory_(site.store()),
        health_(site, route_, *settings.stop) {}

  /// Returns whether anything is known to have arrived.
  bool collect() {
    size_t count = 0;
    collected_ = health_.attempt([&] { count = packmule::collect(site_.post(), transport()); });
    can_send_ =
        collected_ || route_.url.kind() != CarrierKind::ftp;  // The same server would only time out again.
    return count > 0;
  }

  /// Returns whether anything went out.
  bool send(Occasion occasion) {
    const uint64_t before = messages_sent();
    can_send_ = can_send_ &&
                health_.attempt([&] { packmule::send(site_.post(), transport(), route_.links, occasion); });
    if (can_send_ && collected_) health_.note_success();
    return messages_sent() != before;
  }

 private:
  uint64_t messages_sent() {
    const auto store = site_.store().read();
    uint64_t sum = 0;
    for (const LinkId link : route_.links) sum += stream_of(store, link).last_number.value;
    return sum;
  }

  Transport& transport() {
    if (!transport_) transport_ = make_transport(route_.url, site_.name(), settings_, memory_, route_.peers);
    return *transport_;
  }

  Site& site_;
  Route route_;
  const CarrierSettings& settings_;
  StoredMemory memory_;
  RouteHealth health_;
  std::unique_ptr<Transport> transport_;
  bool collected_ = false;
  bool can_send_ = false;
};

class PollingLane final : public OutwardLane {
 public:
  PollingLane(Site& site, Work& work, const std::vector<Route>& routes)
      : OutwardLane(site, work),
        pause_(routes.front().url.kind() == CarrierKind::folder ? Backoff(25ms, 500ms)
                                                                : Backoff(500ms, 30s)) {
    for (const Route& route : routes) couriers_.emplace_back(site, route, settings_);
  }

  void pass(Occasion occasion) override {
    collect();
    work_.run();
    send(occasion);
  }

  void send_news() override { send(Occasion::news); }

  void follow() override {
    Alarm look;
    Alarm full_pass;
    while (!bell_.stopped()) {
      const bool looks = look.is_due();
      const bool collected = looks && collect();
      if (collected) work_.run();
      const bool sent = send(looks && full_pass.recurs(shortest_pass) ? Occasion::pass : Occasion::news);
      if (collected || sent) pause_.reset();  // An answer is likely.
      if (looks || (sent && look.left() > pause_.shortest())) look.set(pause_.next());
      bell_.wait(look.left());
      // A burst of commits makes one message, not one each.
      bell_.rest(std::min(look.left(), pause_.shortest()));
    }
  }

 private:
  bool collect() {
    bool any = false;
    for (Courier& courier : couriers_) any = courier.collect() || any;
    return any;
  }

  bool send(Occasion occasion) {
    bool any = false;
    for (Courier& courier : couriers_) any = courier.send(occasion) || any;
    return any;
  }

  Backoff pause_;
  std::deque<Courier> couriers_;
};

}  // namespace

std::unique_ptr<OutwardLane> make_polling_lane(Site& site, Work& work, const std::vector<Route>& routes) {
  return std::make_unique<PollingLane>(site, work, routes);
}

}  // namespace packmule
