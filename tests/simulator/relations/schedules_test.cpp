// Histories that few seeds draw, written out.
#include "agent/subscribing.hpp"
#include "tests/catch.hpp"
#include "tests/simulator/relations/firm.hpp"

namespace packmule::test::related {
namespace {

/// A root, and a child that has rep 0's rows.
struct Pair {
  Pair() {
    fleet.publish(root, Plan().sales());
    child = &fleet.add_child(root, "c", {0}, {});
    fleet.heal_and_drain();
  }

  void subscribe() { packmule::subscribe(*root.site, root.site->link_named("c"), {"all", "0"}); }
  void unsubscribe() { packmule::unsubscribe(*root.site, root.site->link_named("c"), {"all", "0"}); }

  Tally tally;
  Fleet fleet{1, false, tally};
  Firm firm{fleet};
  Member& root = fleet.root();
  Member* child = nullptr;
};

TEST_CASE_METHOD(Pair, "a child gets back a row that it made while its table left and returned") {
  child->sql("INSERT INTO region VALUES (7, 1, 70)");
  unsubscribe();
  subscribe();
  fleet.heal_and_drain();
  CHECK(root.sql.rows("SELECT note FROM region WHERE id = 7") == Lines{"70"});
  CHECK(child->sql.rows("SELECT note FROM region WHERE id = 7") == Lines{"70"});
}

TEST_CASE_METHOD(Pair, "a child's write is accepted though its table has left and the row has moved since") {
  child->sql("UPDATE invoice SET note = 70 WHERE id = 0");
  unsubscribe();
  root.sql("UPDATE customer SET rep = 1 WHERE id = 0");
  fleet.heal_and_drain();
  CHECK(root.sql.rows("SELECT note FROM invoice WHERE id = 0") == Lines{"70"});
  CHECK(child->sql.rows("SELECT id FROM invoice").empty());
}

}  // namespace
}  // namespace packmule::test::related
