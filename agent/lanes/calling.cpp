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
constexpr Duration longest_between_asks = 15s;
/// A call that ends sooner counts as a failure to connect, or a lasting fault would have us dial without
/// pause.
constexpr auto shortest_good_call = 1s;

class CallingLane final : public OutwardLane {
 public:
  CallingLane(Site& site, Work& work, Route route)
      : OutwardLane(site, work), route_(std::move(route)), health_(site, route_, bell_.stopped()) {}

  void pass(Occasion occasion) override {
    work_.run();
    attempt([&] {
      converse(occasion == Occasion::pass ? Occasion::call : occasion);
      health_.note_success();
    });
  }

  void send_news() override {
    if (caller_) attempt([&] { send(Occasion::news); });
  }

  void follow() override {
    for (Backoff pause(100ms, 10s); !bell_.stopped(); bell_.rest(pause.next())) {
      attempt([&] {
        // The change of keys would cut off a call that stays, in the middle of the first load.
        if (!link().acquainted) converse(Occasion::call);
        dial(true);
        stay_on_the_line(pause);
      });
    }
  }

 private:
  void attempt(const std::function<void()>& step) {
    if (!health_.attempt(step)) caller_.reset();
  }

  Link link() {
    if (auto link = Links::get(site_.store().read(), route_.links.front())) return *link;
    throw Error(Remedy::try_later, "the link to the parent has gone");
  }

  void dial(bool stays) {
    const Link ours = link();
    stays_ = stays;
    by_ticket_ = !ours.acquainted;
    caller_ = make_caller(route_.url, dialling_for(ours, stays), settings_);
    caller_->check();
  }

  /// The ticket's key stops working with the first message that does without it, so that goes on a new call.
  void send(Occasion occasion) {
    if (by_ticket_ && link().acquainted) dial(stays_);
    packmule::send(site_.post(), *caller_, route_.links, occasion);
  }

  /// A call that ends when both have said what they have.
  void converse(Occasion occasion) {
    dial(false);
    send(occasion);
    for (int turn = 0; turn < most_turns && ask() > 0; ++turn) {
      work_.run();
      send(Occasion::news);
    }
  }

  /// Collects all that the parent has now.
  size_t ask() {
    size_t count = 0;
    for (bool has_more = true; has_more;) {
      has_more = caller_->ask();
      count += collect(site_.post(), *caller_);
    }
    return count;
  }

  void stay_on_the_line(Backoff& pause) {
    const Duration between_asks = std::min(longest_between_asks, settings_.timeout);
    Alarm next_ask;
    next_ask.set(between_asks);
    Alarm settled;
    settled.set(shortest_good_call);
    send(Occasion::call);
    health_.note_success();
    while (!bell_.stopped()) {
      if (settled.is_due()) pause.reset();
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
  bool stays_ = false;
  bool by_ticket_ = false;
};

}  // namespace

std::unique_ptr<OutwardLane> make_calling_lane(Site& site, Work& work, const Route& route) {
  return std::make_unique<CallingLane>(site, work, route);
}

}  // namespace packmule
