// Constraints on the end state of a batch: what holds a link, what skip moves aside, and foreign-key actions.
#include "tests/fleets/fleet.hpp"

namespace packmule::test::fleets {
namespace {

constexpr const char* shop = R"(
  CREATE TABLE people (id INT PRIMARY KEY, email TEXT UNIQUE);
  CREATE TABLE orders (id INT PRIMARY KEY, person INT REFERENCES people ON DELETE CASCADE ON UPDATE CASCADE);
  CREATE TABLE lines (id INT PRIMARY KEY, part_of INT REFERENCES orders ON DELETE CASCADE);
  INSERT INTO people VALUES (1, 'a'); INSERT INTO orders VALUES (1, 1); INSERT INTO lines VALUES (1, 1))";

constexpr const char* namesake_with_order = R"(
  INSERT INTO people VALUES (3, 'same'), (4, 'innocent');
  INSERT INTO orders VALUES (3, 3); INSERT INTO lines VALUES (3, 3))";

}  // namespace

TEST_EACH_PAIR("two children take one unique value and after skip all agree", "[fleets]") {
  Fleet fleet(engines, shop);
  fleet.grow("hq", "south");
  fleet.database("south")("INSERT INTO people VALUES (2, 'same')");
  fleet.rounds({"south", "hq"}, 1);
  fleet.north(namesake_with_order);
  const auto cause = broken_unique(fleet, "hq", "people.email");
  check_outcome(fleet.send_up(), 1, {"north is held", cause, "packmule skip north"});
  fleet.attempt("north", {"run"});
  for (const char* site : {"hq", "north"}) CHECK_THAT(link_status(fleet, site, "error"), says(cause));
  CHECK(link_status(fleet, "hq", "state", 1) == "'ok'");

  CHECK_THAT(fleet.must("hq", {"skip", "north", "--dry-run"}).out, says("Would move 3 rows"));
  CHECK(fleet.conflicts("hq", {"id"}).empty());
  CHECK(link_status(fleet, "hq", "state") == "'held'");

  CHECK_THAT(fleet.skip("hq", "north").out, says("Moved 3 rows"));
  fleet.check_all("people", {"1|'a'", "2|'same'", "4|'innocent'"});
  fleet.check_all("lines", {"1|1"});
  CHECK(fleet.conflicts("hq", {"kind", "lost.id"}) == Lines(3, "'skipped'|3"));
  CHECK(fleet.conflicts("north", {"kind", "lost.id", "kept.id"}) == Lines{"'displaced'|3|2"});
  CHECK_THAT(fleet.must("hq", {"skip", "north"}).out, says("Nothing from north"));

  check_outcome(fleet.restore_all("hq"), 1, {cause, "Nothing was changed"});
  fleet.hq("UPDATE people SET email = 'other' WHERE id = 2");
  CHECK(fleet.restore_all("hq").code == 0);
  fleet.settle();
  fleet.check_all("lines", {"1|1", "3|3"});
  check_idle(fleet, fleet.sites);
}

TEST_EACH_PAIR("a link that skips by itself also skips what later batches hang on the row", "[fleets]") {
  Fleet fleet(engines, shop, {"--all"}, "all", {"--on-error", "skip"});
  fleet.hq("INSERT INTO people VALUES (2, 'same')");
  fleet.north(namesake_with_order);
  fleet.must("north", {"run"});
  fleet.north("INSERT INTO lines VALUES (4, 3), (5, 1)");
  check_outcome(fleet.send_up(), 0, {"skipped 4 rows", "packmule conflicts"});
  fleet.settle();
  fleet.check_all("lines", {"1|1", "5|1"});
  check_outcome(fleet.attempt("hq", {"conflicts", "restore", "4"}), 1, {"FOREIGN KEY"});
}

TEST_EACH_PAIR("a skip does not leave a row to the cascade that the child had moved it from", "[fleets]") {
  Fleet fleet(engines, shop);
  fleet.hq("INSERT INTO people VALUES (2, 'same')");
  fleet.north(
      "INSERT INTO people VALUES (3, 'same'); UPDATE orders SET person = 3; DELETE FROM people WHERE id = 1");
  REQUIRE(fleet.send_up().code == 1);
  fleet.skip("hq", "north");
  fleet.check_all("people", {"1|'a'", "2|'same'"});
  fleet.check_all("orders", {"1|1"});
  fleet.check_all("lines", {"1|1"});
}

TEST_EACH_PAIR("a child's own constraint holds its link and what it skipped counts once when restored",
               "[fleets]") {
  Fleet fleet(
      engines,
      "CREATE TABLE t (id INT PRIMARY KEY, name TEXT, n INT); INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 1)",
      {"--all", "--resolve", "n=add"});
  fleet.north("CREATE UNIQUE INDEX one_name ON t (name)");
  fleet.hq("UPDATE t SET name = 'a', n = 5 WHERE id = 2; INSERT INTO t VALUES (3, 'a', 7), (4, 'd', 0)");
  fleet.must("hq", {"run"});
  const auto cause = broken_unique(fleet, "north", "t.name", "one_name");
  check_outcome(fleet.attempt("north", {"run"}), 1, {"hq is held", cause, "packmule skip hq"});
  fleet.attempt("hq", {"run"});
  CHECK_THAT(link_status(fleet, "hq", "error"), says(cause));
  CHECK_THAT(fleet.must("north", {"skip", "hq", "--dry-run"}).out, says("Would move 2 rows"));
  fleet.skip("north", "hq");
  CHECK(rows_at(fleet, "north", "t") == Lines{"1|'a'|1", "2|'b'|1", "4|'d'|0"});

  fleet.hq("UPDATE t SET n = 8 WHERE id = 3");
  fleet.settle();
  fleet.north("DROP INDEX one_name");
  CHECK(fleet.restore_all("north").code == 0);
  fleet.settle();
  fleet.check_all("t", {"1|'a'|1", "2|'a'|5", "3|'a'|8", "4|'d'|0"});
}

TEST_EACH_PAIR("the parent runs each action of a composite foreign key", "[fleets]") {
  struct Case {
    std::string action;
    Lines rows;
  };
  const Case expected = GENERATE(values<Case>({{"CASCADE", {"2|2|'z'"}},
                                               {"SET NULL", {"1|NULL|NULL", "2|NULL|NULL"}},
                                               {"SET DEFAULT", {"1|0|'none'", "2|0|'none'"}}}));
  Fleet fleet(engines,
              R"(CREATE TABLE bins (id INT PRIMARY KEY, aisle INT, shelf TEXT, UNIQUE (aisle, shelf));
                 INSERT INTO bins VALUES (0, 0, 'none'), (1, 1, 'x'), (2, 2, 'y');
                 CREATE TABLE parts (id INT PRIMARY KEY, aisle INT DEFAULT 0, shelf TEXT DEFAULT 'none',
                   FOREIGN KEY (aisle, shelf) REFERENCES bins (aisle, shelf) ON DELETE )" +
                  expected.action + " ON UPDATE " + expected.action + ")");
  fleet.hq("INSERT INTO parts VALUES (1, 1, 'x'), (2, 2, 'y')");
  obey_foreign_keys(fleet.north, true);
  fleet.north("DELETE FROM bins WHERE id = 1; UPDATE bins SET shelf = 'z' WHERE id = 2");
  fleet.settle();
  fleet.check_all("parts", expected.rows);
  CHECK(fleet.conflicts("hq", {"kind", "lost.shelf"}) == Lines{"'cascaded'|'x'", "'cascaded'|'y'"});
}

TEST_EACH_PAIR("a cascade follows a table that refers to itself round a ring", "[fleets]") {
  Fleet fleet(engines, R"(CREATE TABLE t (id INT PRIMARY KEY, up INT REFERENCES t ON DELETE CASCADE);
                 INSERT INTO t VALUES (1, 4), (2, 1), (3, 2), (4, 3), (5, 5))");
  obey_foreign_keys(fleet.north, false);
  fleet.north("DELETE FROM t WHERE id = 2");
  fleet.settle();
  fleet.check_all("t", {"5|5"});
}

TEST_EACH_PAIR("a row that two actions hit at once takes both", "[fleets]") {
  Fleet fleet(engines, R"(CREATE TABLE ports (id INT PRIMARY KEY); INSERT INTO ports VALUES (1), (2);
                 CREATE TABLE trips (id INT PRIMARY KEY, start INT REFERENCES ports ON DELETE SET NULL,
                                     finish INT REFERENCES ports ON DELETE SET NULL);
                 INSERT INTO trips VALUES (1, 1, 2))");
  obey_foreign_keys(fleet.north, false);
  fleet.north("DELETE FROM ports");
  fleet.settle();
  fleet.check_all("trips", {"1|NULL|NULL"});
}

TEST_EACH_PAIR("rows that a changed key takes with it can be restored", "[fleets]") {
  Fleet fleet(engines, shop);
  obey_foreign_keys(fleet.north, false);
  fleet.north("UPDATE people SET id = 2");
  fleet.settle();
  CHECK(fleet.conflicts("hq", {"kind", "table"}) == Lines{"'cascaded'|'orders'", "'cascaded'|'lines'"});
  fleet.hq("INSERT INTO people VALUES (1, 'b')");
  CHECK(fleet.restore_all("hq").code == 0);
  fleet.settle();
  fleet.check_all("lines", {"1|1"});
}

TEST_EACH_PAIR("a cascade that the child ran itself is no conflict", "[fleets]") {
  Fleet fleet(engines, shop);
  obey_foreign_keys(fleet.north, true);
  fleet.north("DELETE FROM people");
  fleet.settle();
  fleet.check_all("lines", {});
  CHECK(fleet.conflicts("hq", {"kind"}).empty());
}

TEST_EACH_PAIR("a cascade that would reach beyond the child's rows is refused", "[fleets]") {
  const std::string lines =
      GENERATE("", "[tables.lines]\nwhere = 'id > 1'", "[tables.lines]\ndirection = 'down'");
  Fleet fleet(engines, shop, {"[tables.people]\n[tables.orders]\n" + lines});
  obey_foreign_keys(fleet.north, false);
  fleet.north("DELETE FROM people");
  fleet.settle();
  fleet.check_all("people", {"1|'a'"});
  fleet.check_all("orders", {"1|1"});
  CHECK(rows_at(fleet, "hq", "lines") == Lines{"1|1"});
  CHECK(fleet.conflicts("hq", {"kind", "table"}) == Lines{"'refused'|'people'"});
}

}  // namespace packmule::test::fleets
