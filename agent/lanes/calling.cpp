// A child's call to its parent.
#include "agent/lanes/lane.hpp"
#include "delivery/callers.hpp"
#include "delivery/collecting.hpp"
#include "delivery/sending.hpp"

namespace packmule {
namespace {

using namespace std::chrono_literals;

/// Enough for a probe, its answer, what was lost and its receipt. A busy parent would always have more.
constexpr int most_turns = 4;
/// Keeps a path through NAT open, and finds a call that has died without a word.
constexpr auto between_asks = 15s;

class CallingLane final : public OutwardLane {
 public:
  CallingLane(Site& site, Work& work, Route route)
      : OutwardLane(site, work), route_(std::move(route)), health_(site, route_, bell_.stopped()) {}

  void pass(Occasion occasion) override {
    work_.run();
    attempt([&] {
      dial(false);
      send(occasion == Occasion::pass ? Occasion::call : occasion);
      for (int turn = 0; turn < most_turns && ask() > 0; ++turn) {
        work_.run();
        send(Occasion::news);
      }
      health_.note_success();
    });
  }

  void send_news() override {
    if (caller_) attempt([&] { send(Occasion::news); });
  }

  void follow() override {
    for (Backoff pause(100ms, 10s); !bell_.stopped(); bell_.rest(pause.next())) {
      attempt([&] {
        dial(true);
        health_.note_success();
        pause.reset();
        stay_on_the_line();
      });
    }
  }

 private:
  void attempt(const std::function<void()>& step) {
    if (!health_.attempt(step)) caller_.reset();
  }

  void dial(bool stays) {
    const Link link = Links::get(site_.store().read(), route_.links.front()).value();
    caller_ = make_caller(route_.url, dialling_for(link, stays), settings_);
    caller_->check();
  }

  void send(Occasion occasion) { packmule::send(site_.post(), *caller_, route_.links, occasion); }

  /// Collects all that the parent has now.
  size_t ask() {
    size_t count = 0;
    for (bool has_more = true; has_more;) {
      has_more = caller_->ask();
      count += collect(site_.post(), *caller_);
    }
    return count;
  }

  void stay_on_the_line() {
    Alarm next_ask;
    next_ask.set(between_asks);
    for (send(Occasion::call); !bell_.stopped();) {
      caller_->wait(std::min<std::chrono::milliseconds>(next_ask.left(), 1s), bell_.descriptor());
      bell_.silence();
      const bool asks = next_ask.recurs(between_asks);
      if ((asks ? ask() : collect(site_.post(), *caller_)) > 0) work_.run();
      send(asks ? Occasion::pass : Occasion::news);
    }
  }

  Route route_;
  RouteHealth health_;
  std::unique_ptr<Caller> caller_;
};

}  // namespace

std::unique_ptr<OutwardLane> make_calling_lane(Site& site, Work& work, const Route& route) {
  return std::make_unique<CallingLane>(site, work, route);
}

}  // namespace packmule
