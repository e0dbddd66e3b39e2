// The calling thread watches the database and the site's links. Each lane runs by itself, and is rung
// whenever a round of work leaves something to send.
#include "agent/following.hpp"

#include <future>
#include <map>

#include "agent/lanes/lane.hpp"

namespace packmule {
namespace {

using namespace std::chrono_literals;

constexpr auto between_looks_at_links = 250ms;
constexpr auto between_idle_rounds = 5s;

class RunningLane {
 public:
  explicit RunningLane(std::unique_ptr<Lane> lane)
      : lane_(std::move(lane)), end_(std::async(std::launch::async, &Lane::follow, lane_.get())) {}
  RunningLane(const RunningLane&) = delete;
  RunningLane& operator=(const RunningLane&) = delete;
  ~RunningLane() { lane_->bell().ring_to_stop(); }

  Bell& bell() { return lane_->bell(); }
  /// A lane ends by itself only through a bug of ours.
  void rethrow() {
    if (end_.wait_for(0s) == std::future_status::ready) end_.get();
  }

 private:
  std::unique_ptr<Lane> lane_;
  std::future<void> end_;  // Waits for the thread as it goes.
};

class Follower {
 public:
  Follower(Site& site, const std::optional<CarrierUrl>& listen_at) : site_(site), work_(site) {
    work_.keep_going([this] { ring_all(&Bell::ring); });
    if (listen_at) start({}, make_listening_lane(site, work_, *listen_at));
  }
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;
  ~Follower() {
    ring_all(&Bell::ring_to_stop);
    stop_if([](const std::string&) { return true; });
  }

  void run(Bell& bell) {
    Backoff pause(4ms, 32ms);
    Alarm look_at_links;
    Alarm idle_round;
    while (!bell.stopped()) {
      const bool links_changed = look_at_links.recurs(between_looks_at_links) && follow_links();
      const bool committed = has_new_commits(bell);
      if (committed) pause.reset();
      if (idle_round.recurs(between_idle_rounds) || links_changed || committed) work_.run();
      bell.wait(pause.next());
    }
  }

 private:
  using Lanes = std::map<std::string, RunningLane>;  // By their routes as bytes. The listener has none.

  bool has_new_commits(Bell& bell) {
    try {
      return work_.has_new_commits();
    } catch (const Error& error) {
      site_.report().failure(error);
      bell.rest(1s);
      return false;
    }
  }

  /// Starts and stops lanes to match the links. Returns whether the links have changed.
  bool follow_links() {
    for (auto& [routes, lane] : lanes_) lane.rethrow();
    if (const uint64_t version = site_.store().version(); std::exchange(store_version_, version) == version)
      return false;
    site_.require_installed();
    const auto links = all_links(site_.store().read());
    if (auto bytes = to_bytes(links); std::exchange(links_, bytes) == bytes) return false;

    std::map<std::string, std::vector<Route>> wanted;
    for (auto& routes : lanes_of(routes_of(links))) wanted[to_bytes(routes)] = routes;
    stop_if([&](const std::string& routes) { return !routes.empty() && !wanted.contains(routes); });
    for (const auto& [bytes, routes] : wanted) {
      if (!lanes_.contains(bytes)) start(bytes, make_lane(site_, work_, routes));
    }
    return true;
  }

  void start(const std::string& routes, std::unique_ptr<Lane> lane) {
    const std::lock_guard lock(mutex_);
    lanes_.try_emplace(routes, std::move(lane));
  }

  /// Waits for them outside the lock, which a lane takes when its work rings the others.
  void stop_if(const std::function<bool(const std::string&)>& is_unwanted) {
    Lanes ending;
    const std::lock_guard lock(mutex_);
    for (auto next = lanes_.begin(); next != lanes_.end();) {
      if (const auto lane = next++; is_unwanted(lane->first)) ending.insert(lanes_.extract(lane));
    }
  }

  void ring_all(void (Bell::*ring)()) {
    const std::lock_guard lock(mutex_);
    for (auto& [routes, lane] : lanes_) (lane.bell().*ring)();
  }

  Site& site_;
  Work work_;
  std::mutex mutex_;  // Only the watching thread changes `lanes_`, so it may read them without this.
  Lanes lanes_;
  uint64_t store_version_ = 0;
  std::string links_;
};

}  // namespace

void follow(Site& site, const std::optional<CarrierUrl>& listen_at, Bell& bell) {
  Follower(site, listen_at).run(bell);
}

}  // namespace packmule
