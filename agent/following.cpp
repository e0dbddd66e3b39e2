// The calling thread watches the database and the site's links. Each lane runs by itself, and is rung
// whenever a round of work leaves something to send.
#include "agent/following.hpp"

#include <csignal>
#include <future>
#include <map>
#include <utility>

#include "agent/lanes/lane.hpp"

namespace packmule {
namespace {

using namespace std::chrono_literals;

constexpr auto between_looks_at_store = 250ms;
constexpr auto between_idle_rounds = 5s;

/// Signals are for the watching thread. Here they would only make ZeroMQ's calls fail.
void follow_undisturbed(Lane* lane, bool resends) {
  sigset_t signals{};
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT}) sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  if (resends) lane->resend();
  lane->follow();
}

class RunningLane {
 public:
  RunningLane(std::unique_ptr<Lane> lane, bool resends)
      : lane_(std::move(lane)),
        end_(std::async(std::launch::async, follow_undisturbed, lane_.get(), resends)) {}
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
  Follower(Site& site, const std::optional<CarrierUrl>& listen_at, bool resends)
      : site_(site), work_(site), resends_(resends) {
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
    Alarm look_at_store;
    Alarm idle_round;
    while (!bell.stopped()) {
      const bool store_changed = look_at_store.recurs(between_looks_at_store) && follow_store();
      const bool committed = has_new_commits(bell);
      if (committed) pause.reset();
      if (idle_round.recurs(between_idle_rounds) || store_changed || committed) work_.run();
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

  /// Another command may have changed a link or a publication, or queued something. Returns whether it may.
  bool follow_store() {
    for (auto& [routes, lane] : lanes_) lane.rethrow();
    if (const uint64_t version = site_.store().version(); std::exchange(store_version_, version) == version)
      return false;
    site_.require_installed();
    match_lanes_to(all_links(site_.store().read()));
    resends_ = false;
    ring_all(&Bell::ring);
    return true;
  }

  void match_lanes_to(const std::vector<Link>& links) {
    std::map<std::string, std::vector<Route>> wanted;
    for (auto& routes : lanes_of(routes_of(links))) wanted[to_bytes(routes)] = routes;
    stop_if([&](const std::string& routes) { return !routes.empty() && !wanted.contains(routes); });
    for (const auto& [bytes, routes] : wanted) {
      if (!lanes_.contains(bytes)) start(bytes, make_lane(site_, work_, routes));
    }
  }

  void start(const std::string& routes, std::unique_ptr<Lane> lane) {
    const std::lock_guard lock(mutex_);
    lanes_.try_emplace(routes, std::move(lane), resends_);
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
  bool resends_;      // Only the first lanes do.
  std::mutex mutex_;  // Only the watching thread changes `lanes_`, so it may read them without this.
  Lanes lanes_;
  uint64_t store_version_ = 0;
};

}  // namespace

void follow(Site& site, const std::optional<CarrierUrl>& listen_at, bool resends, Bell& bell) {
  Follower(site, listen_at, resends).run(bell);
}

}  // namespace packmule
