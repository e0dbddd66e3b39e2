// What depends on the clock, tried on a fleet whose clock the test moves.
#include "agent/work.hpp"
#include "delivery/sending.hpp"
#include "delivery/standing.hpp"
#include "tests/catch.hpp"
#include "tests/simulator/fleet.hpp"

namespace packmule::test {
namespace {

using namespace std::chrono_literals;
constexpr auto day = 24h;

struct Pair {
  explicit Pair(const LinkSettings& settings = {})
      : root(fleet.add_root(
            [](Engine) { return "CREATE TABLE t (id INTEGER PRIMARY KEY, owner INT, bulk)"; })),
        child(invite(settings)) {}

  Member& invite(const LinkSettings& settings) {
    fleet.publish(root, {"all", {{.name = "t", .criteria = {.subscribe_by = "owner"}}}});
    return fleet.add_child(root, "child", {0}, settings);
  }
  /// How many messages a step sends.
  size_t sent_by(const std::function<void()>& step) {
    const size_t before = fleet.carrier.sent;
    step();
    return fleet.carrier.sent - before;
  }
  LinkState state() {
    return standing_of(root.site->store().read(), root.site->link_named("child"), fleet.clock.now()).state;
  }

  Tally tally;
  Fleet fleet{1, /*mixed=*/false, tally};
  Member& root;
  Member& child;
};

TEST_CASE_METHOD(Pair, "idle sites exchange one receipt a day and nothing else") {
  fleet.heal_and_drain();
  CHECK(sent_by([&] {
          for (int hour = 0; hour < 5 * 24 + 12; ++hour) {
            fleet.clock.advance(58min);
            fleet.round();
          }
        }) == 2 * 5);
}

TEST_CASE_METHOD(Pair, "a silent peer is probed ever more seldom and then is overdue") {
  fleet.heal_and_drain();
  root.sql("INSERT INTO t (owner) VALUES (0)");
  const auto passes = [&] {
    for (int minute = 0; minute < 600; ++minute) fleet.pass(root);
  };
  CHECK(sent_by(passes) <= 10);
  CHECK(sent_by(passes) == 1);
  CHECK(state() == LinkState::ok);
  fleet.clock.advance(30 * day);
  CHECK(state() == LinkState::overdue);
}

TEST_CASE_METHOD(Pair,
                 "a large backlog that went by hand gets a week before the link's own carrier sends it") {
  fleet.heal_and_drain();
  root.sql("INSERT INTO t (owner, bulk) VALUES (0, randomblob(11000000))");
  Work(*root.site).run();
  Carrier stick(fleet.dice);
  send(root.site->post(), stick, {root.site->link_named("child").id}, Occasion::exchange);
  for (int round = 0; round < 10; ++round) fleet.round();
  CHECK(child.sql.number("SELECT count(*) FROM t") == 0);
  fleet.clock.advance(7 * day);
  fleet.round();
  CHECK(child.sql.number("SELECT count(*) FROM t") == 1);
}

TEST_CASE("a link sends no more often than it is told to") {
  Pair pair({.every = 10min});
  CHECK(pair.sent_by([&] {
    for (int minute = 0; minute < 30; ++minute) {
      pair.root.sql("INSERT INTO t (owner) VALUES (0)");
      pair.fleet.pass(pair.root);
    }
  }) == 3);
}

TEST_CASE("a clock that jumps back does not silence a link") {
  Pair pair({.every = 10min});
  pair.fleet.heal_and_drain();
  pair.fleet.clock.advance(-365 * day);
  pair.root.sql("INSERT INTO t (owner) VALUES (0)");
  pair.fleet.round();
  CHECK(pair.child.sql.number("SELECT count(*) FROM t") == 1);
}

TEST_CASE_METHOD(Pair, "a child that first speaks long after its ticket expired is not let in") {
  fleet.clock.advance(61 * day);
  fleet.pass(child);
  CHECK_THROWS_WITH(fleet.pass(root), says("its ticket expired"));
  CHECK_FALSE(root.site->link_named("child").keys.peer.has_value());
}

}  // namespace
}  // namespace packmule::test
