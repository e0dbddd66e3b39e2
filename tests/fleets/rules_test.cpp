// Which value stays when two sites edit one, and what a person can do about the other.
#include "tests/fleets/fleet.hpp"

namespace packmule::test::fleets {
namespace {

constexpr const char* stock = R"(
  CREATE TABLE stock (id INT PRIMARY KEY, n INT, at INT);
  INSERT INTO stock VALUES (1, 10, 0), (2, 10, 0), (3, 10, 0))";

}  // namespace

TEST_EACH_PAIR("each rule picks its value and logs the other however it is written", "[fleets]") {
  struct Case {
    std::string flag;
    std::string toml;
    Lines rows;
    Lines old_lost_kept;
  };
  const Case rule = GENERATE(values<Case>({
      {"parent", "'parent'", {"1|20", "2|20"}, {"10|30|20", "10|5|20"}},
      {"child", "'child'", {"1|30", "2|5"}, {"10|20|30", "10|20|5"}},
      {"add", "'add'", {"1|40", "2|15"}, {}},
      {"max", "'max'", {"1|30", "2|20"}, {"10|20|30", "10|5|20"}},
      {"min", "'min'", {"1|20", "2|5"}, {"10|30|20", "10|20|5"}},
      {"newest:at", "{ newest = 'at' }", {"1|20", "2|5"}, {"10|30|20", "10|20|5"}},
  }));
  // How a definition is read has nothing to do with the engines.
  const Words definition =
      GENERATE_COPY(take(engines == Engines{} ? 4 : 1,
                         values<Words>({{"--all", "--resolve", rule.flag},
                                        {"--all", "--resolve", "n=" + rule.flag},
                                        {"[tables.stock]\nresolve = " + rule.toml},
                                        {"[tables.stock]\nresolve = { n = " + rule.toml + " }"}})));
  INFO(definition.back());
  Fleet fleet(engines, stock, definition);
  fleet.hq("UPDATE stock SET n = 20, at = 2 WHERE id < 3");
  fleet.north("UPDATE stock SET n = 30, at = 1 WHERE id = 1; UPDATE stock SET n = 5, at = 3 WHERE id = 2");
  fleet.rounds(fleet.sites, 2);
  fleet.check_all("(SELECT id, n FROM stock WHERE id < 3) AS s", rule.rows);
  auto logged = fleet.conflicts("hq", {"old.n", "lost.n", "kept.n"});
  std::erase_if(logged, [](const std::string& line) { return line.starts_with("missing"); });
  CHECK(logged == rule.old_lost_kept);
}

TEST_CASE("add counts NULL as nothing and logs what is no sum", "[fleets]") {
  Fleet fleet(R"(CREATE TABLE t (id INT PRIMARY KEY, n);
                 INSERT INTO t VALUES (1, NULL), (2, 0.5), (3, 0), (4, 1), (5, 1), (6, 0.1), (7, 0))",
              {"--all", "--resolve", "add"});
  fleet.hq(
      R"(REPLACE INTO t VALUES (1, 2), (2, 1.0), (3, 9223372036854775807), (4, 2), (5, 2), (7, 1e308), (8, 3))");
  fleet.north(
      "REPLACE INTO t VALUES (1, 3), (2, 0.75), (3, 1), (4, NULL), (5, 'x'), (6, 0.3), (7, 1.5e308), (8, 3)");
  fleet.settle();
  fleet.check_all("t", {"1|5", "2|1.25", "3|9223372036854775807", "4|2", "5|2", "6|0.3", "7|1e+308", "8|6"});
  CHECK(fleet.conflicts("hq", {"key.id", "lost.n"}) == Lines{"3|1", "4|NULL", "5|'x'", "7|1.5e+308"});
  check_idle(fleet, fleet.sites);
}

TEST_EACH_PAIR("add counts NULL as nothing and logs a sum that does not fit", "[fleets]") {
  Fleet fleet(engines, R"(CREATE TABLE t (id INT PRIMARY KEY, n BIGINT, r REAL);
                          INSERT INTO t VALUES (1, NULL, 0.5), (2, 0, 0), (3, 1, 0))",
              {"--all", "--resolve", "add"});
  fleet.hq(R"(UPDATE t SET n = 2, r = 1 WHERE id = 1; UPDATE t SET n = 9223372036854775807 WHERE id = 2;
              UPDATE t SET n = 2 WHERE id = 3; INSERT INTO t VALUES (4, 3, 0.5))");
  fleet.north(R"(UPDATE t SET n = 3, r = 0.75 WHERE id = 1; UPDATE t SET n = 1 WHERE id = 2;
                 UPDATE t SET n = NULL WHERE id = 3; INSERT INTO t VALUES (4, 3, 0.25))");
  fleet.settle();
  fleet.check_all("t", {"1|5|1.25", "2|9223372036854775807|0.0", "3|2|0.0", "4|6|0.75"});
  CHECK(fleet.conflicts("hq", {"key.id", "lost.n"}) == Lines{"2|1", "3|NULL"});
  check_idle(fleet, fleet.sites);
}

TEST_EACH_PAIR("NULL never beats a value under max or min", "[fleets]") {
  Fleet fleet(engines, stock, {"--all", "--resolve", GENERATE("max", "min")});
  fleet.hq("UPDATE stock SET n = CASE id WHEN 2 THEN 7 END WHERE id < 3");
  fleet.north("UPDATE stock SET n = CASE id WHEN 1 THEN 8 END WHERE id < 3");
  fleet.settle();
  fleet.check_all("stock", {"1|8|0", "2|7|0", "3|10|0"});
}

TEST_EACH_PAIR("what lost is shown and can be restored to every site or dismissed", "[fleets]") {
  Fleet fleet(engines, stock);
  fleet.grow("hq", "south");
  fleet.hq("UPDATE stock SET n = 11; DELETE FROM stock WHERE id = 3; INSERT INTO stock VALUES (4, 11, 0)");
  fleet.north("UPDATE stock SET n = 12; DELETE FROM stock WHERE id = 2; INSERT INTO stock VALUES (4, 12, 0)");
  fleet.settle();
  const Lines parents = {"1|11|0", "2|11|0", "4|11|0"};
  fleet.check_all("stock", parents);
  CHECK(fleet.conflicts("hq", {"id", "link", "kind", "old.n", "lost.n", "kept.n"}) ==
        Lines{"1|'north'|'update_update'|10|12|11", "2|'north'|'delete_update'|10|missing|11",
              "3|'north'|'update_delete'|10|12|missing", "4|'north'|'insert_insert'|missing|12|11"});

  check_outcome(fleet.attempt("hq", {"conflicts", "restore", "1", "9"}), 1,
                {"no conflict 9", "Nothing was changed"});
  check_outcome(fleet.attempt("hq", {"conflicts", "restore", "1", "3"}), 1, {"that row is gone"});
  check_outcome(fleet.attempt("hq", {"conflicts", "dismiss", "one"}), 2, {"an ID"});
  check_outcome(fleet.attempt("hq", {"conflicts", "dismiss"}), 2, {"dismiss ID"});
  CHECK(rows_at(fleet, "hq", "stock") == parents);

  CHECK_THAT(fleet.must("hq", {"conflicts", "restore", "4", "1", "2", "1"}).out,
             says("Restored 3 conflicts"));
  fleet.must("hq", {"conflicts", "dismiss", "3"});
  fleet.settle();
  fleet.check_all("stock", {"1|12|0", "4|12|0"});
  CHECK(fleet.conflicts("hq", {"id"}).empty());

  fleet.hq("UPDATE stock SET n = 1 WHERE id = 1");
  fleet.north("UPDATE stock SET n = 2 WHERE id = 1");
  fleet.send_up();
  CHECK(fleet.conflicts("hq", {"id"}) == Lines{"5"});
}

TEST_EACH_PAIR("a parent's value that lost is restored without touching other columns", "[fleets]") {
  Fleet fleet(engines, stock, {"--all", "--resolve", "child"});
  fleet.hq("UPDATE stock SET n = 11 WHERE id = 1");
  fleet.north("UPDATE stock SET n = 12, at = 5 WHERE id = 1");
  fleet.settle();
  CHECK(fleet.restore_all("hq").code == 0);
  fleet.settle();
  fleet.check_all("stock WHERE id = 1", {"1|11|5"});
}

}  // namespace packmule::test::fleets
