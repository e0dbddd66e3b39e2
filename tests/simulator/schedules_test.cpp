// Schedules that few seeds draw, written out.
#include <utility>

#include "tests/catch.hpp"
#include "tests/simulator/fleet.hpp"

namespace packmule::test {
namespace {

/// A PostgreSQL parent and child that share one item, of owner 0.
struct OneItem {
  explicit OneItem(const LinkSettings& settings) {
    fleet.postgres_share = 1;
    fleet.add_root([](Engine) {
      return "CREATE TABLE item (id int PRIMARY KEY, owner int, a int); INSERT INTO item VALUES (0, 0, 0)";
    });
    fleet.publish(
        root(),
        {"all", {{.name = "item", .criteria = {.subscribe_by = "owner"}, .terms = {.handover = true}}}});
    fleet.add_child(root(), "c", {0}, settings);
    fleet.heal_and_drain();
  }

  Member& root() { return fleet.root(); }
  Member& child() { return fleet.members.back(); }

  Tally tally;
  Fleet fleet{1, true, tally};
};

TEST_CASE("a child keeps a row that it hands over and takes back within one grouped scan") {
  OneItem pair({.group = 1});
  for (const char* statement : {"UPDATE item SET owner = 1", "UPDATE item SET owner = 0, a = 1"}) {
    pair.child().sql(statement);
    pair.fleet.pass(pair.child());
  }
  pair.fleet.heal_and_drain();
  CHECK(pair.root().sql.rows("SELECT * FROM item") == Lines{"0|0|1"});
  CHECK(pair.child().sql.rows("SELECT * FROM item") == Lines{"0|0|1"});
}

TEST_CASE("a value that follows a TRUNCATE is logged as lost if an apply overwrites it before a scan") {
  OneItem pair({});
  pair.root().sql("UPDATE item SET a = 1");
  pair.fleet.pass(pair.root());
  bool has_written = false;
  pair.fleet.race = [&](Member& at) {
    if (!std::exchange(has_written, true)) at.sql("TRUNCATE item; INSERT INTO item VALUES (0, 0, 2)");
  };
  pair.fleet.pass(pair.child());
  pair.fleet.heal_and_drain();

  CHECK(pair.child().sql.rows("SELECT * FROM item") == Lines{"0|0|1"});
  std::vector<int64_t> lost;
  pair.root().site->database().read_conflicts(
      [&](const Conflict& conflict) { lost.push_back(conflict.loser().back().as_integer()); });
  CHECK(lost == std::vector<int64_t>{2});
}

TEST_CASE("an offer leaves alone a row that the batch before it lost to the parent") {
  OneItem pair({});
  pair.child().sql("DELETE FROM item");
  pair.root().sql("UPDATE item SET a = 1");
  pair.fleet.round();
  pair.child().sql("TRUNCATE item");
  pair.fleet.pass(pair.child());
  pair.fleet.heal_and_drain();
  CHECK(pair.root().sql.rows("SELECT * FROM item") == Lines{"0|0|1"});
  CHECK(pair.child().sql.rows("SELECT * FROM item") == Lines{"0|0|1"});
}

}  // namespace
}  // namespace packmule::test
