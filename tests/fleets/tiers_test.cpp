// Who may change what, and changes that pass through a middle site and its triggers.
#include <fmt/core.h>

#include <random>

#include "tests/fleets/fleet.hpp"

namespace packmule::test::fleets {
namespace {

constexpr const char* customers = R"(
  CREATE TABLE customers (id INT PRIMARY KEY, rep INT, name TEXT);
  INSERT INTO customers VALUES (1, 1, 'Ann'), (2, 2, 'secret'))";

}  // namespace

TEST_EACH_PAIR("four sites in three tiers agree after 600 crossing changes and count each increment once",
               "[fleets]") {
  Fleet fleet(
      engines,
      "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT); CREATE TABLE tally (id INT PRIMARY KEY, n INT);" +
          with_series(0, 19) +
          "INSERT INTO t SELECT n, 0, 0 FROM series; INSERT INTO tally VALUES (0, 0), (1, 0)",
      {"[tables.t]\nresolve = { b = 'max' }\n[tables.tally]\nresolve = 'add'"});
  fleet.grow("hq", "south");
  fleet.must("north", {"publish", "all", "--all"});
  fleet.grow("north", "shop");
  std::map<std::string, Sql> applications;
  for (const auto& site : fleet.sites) {
    applications.emplace(site, fleet.database(site));
    if (fleet.engine(site) == Engine::sqlite) applications.at(site)("PRAGMA synchronous = OFF");
  }
  std::mt19937 random(GENERATE_COPY(take(engines == Engines{} ? 2 : 1, values({1U, 2U}))));
  for (int step = 0; step < 600; ++step) {
    const auto& site = fleet.sites[random() % 4];
    const auto id = random() % 20;
    const Words edits = {
        fmt::format("UPDATE t SET a = {} WHERE id = {}", step, id),
        fmt::format("UPDATE t SET b = {} WHERE id = {}", step % 7, id),
        fmt::format("INSERT INTO t VALUES ({0}, {1}, 0) ON CONFLICT (id) DO UPDATE SET a = {1}, b = 0", id,
                    step),
        fmt::format("DELETE FROM t WHERE id = {}", id)};
    applications.at(site)(
        fmt::format("{}; UPDATE tally SET n = n + 1 WHERE id = {}", edits[random() % 4], step % 2));
    if (random() % 6 == 0) fleet.must(site, {"run"});
  }
  fleet.settle();
  fleet.settle();
  fleet.check_all("t", rows_at(fleet, "hq", "t"));
  fleet.check_all("tally", {"0|300", "1|300"});
  CHECK_FALSE(fleet.conflicts("north", {"id"}).empty());
  check_idle(fleet, fleet.sites);
}

TEST_EACH_PAIR("the answer to a refused change holds nothing of the row that it met", "[fleets]") {
  Fleet fleet(engines, customers, {"--all", "--subscribe-by", "rep"}, "all=1");
  fleet.north(
      "INSERT INTO customers VALUES (2, 1, 'mine'), (3, 2, 'planted'); UPDATE customers SET rep = 2 WHERE id "
      "= 1");
  REQUIRE(fleet.send_up().code == 0);
  std::string answer;
  for (const auto& file : commands::messages_for(fleet, "north"))
    answer += fleet.must("north", {"inspect", file.string(), "--json"}).out;
  CHECK_THAT(answer, says("Ann") && !says("secret"));
  fleet.settle();
  CHECK(rows_at(fleet, "north", "customers") == Lines{"1|1|'Ann'"});
  CHECK(rows_at(fleet, "hq", "customers") == Lines{"1|1|'Ann'", "2|2|'secret'"});
  CHECK(fleet.conflicts("hq", {"kind"}) == Lines{"'refused'", "'insert_insert'", "'refused'"});

  fleet.must("hq", {"conflicts", "restore", "1"});
  fleet.settle();
  CHECK(rows_at(fleet, "north", "customers").empty());
}

TEST_EACH_PAIR("a hold tells a child nothing of a column that is left out", "[fleets]") {
  Fleet fleet(engines,
              "CREATE TABLE staff (id INT PRIMARY KEY, grade INT, salary INT, CHECK (salary >= grade * "
              "777)); INSERT INTO "
              "staff VALUES (1, 1, 800)",
              {"--all", "--columns", "id,grade"});
  fleet.north("UPDATE staff SET grade = 2");
  check_outcome(fleet.send_up(), 1,
                {"north is held", fleet.either("hq", "salary >= grade * 777", "staff_check")});
  fleet.attempt("north", {"run"});
  CHECK_THAT(link_status(fleet, "north", "error"),
             says("staff, id 1") && !says("salary") && !says("777") && !says("800"));
}

TEST_EACH_PAIR("with handover a child gives a row away and a late edit to a moved row counts", "[fleets]") {
  Fleet fleet(engines, customers, {"--all", "--subscribe-by", "rep", "--handover"}, "all=1");
  fleet.grow("hq", "south", "all=2");
  fleet.north("UPDATE customers SET rep = 2");
  fleet.hq("UPDATE customers SET rep = 1 WHERE id = 2");
  fleet.must("hq", {"run"});
  fleet.database("south")("UPDATE customers SET name = 'late'");
  fleet.settle();
  CHECK(rows_at(fleet, "north", "customers") == Lines{"2|1|'late'"});
  CHECK(rows_at(fleet, "south", "customers") == Lines{"1|2|'Ann'"});
  CHECK(fleet.conflicts("hq", {"kind"}).empty());
}

TEST_EACH_PAIR("readings roll up through a middle site and outlast their purge", "[fleets]") {
  Fleet fleet(engines, "CREATE TABLE readings (id INTEGER PRIMARY KEY, value TEXT)",
              {"[tables.readings]\ndirection = 'up'\ndeletes = false"}, "all", {"--sites", "1"});
  fleet.must("north", {"publish", "all", "--all", "--direction", "up", "--no-deletes"});
  fleet.grow("north", "shop");
  for (const auto& site : fleet.sites)
    fleet.database(site)("INSERT INTO readings (value) VALUES ('" + site + "')");
  fleet.settle();
  const std::string values = "(SELECT value FROM readings) AS s";
  CHECK(rows_at(fleet, "shop", values) == Lines{"'shop'"});
  fleet.database("shop")("DELETE FROM readings");
  fleet.north("DELETE FROM readings WHERE value = 'north'");
  fleet.settle();
  CHECK(rows_at(fleet, "shop", values).empty());
  CHECK(rows_at(fleet, "north", values) == Lines{"'shop'"});
  CHECK(rows_at(fleet, "hq", values) == Lines{"'hq'", "'north'", "'shop'"});
}

TEST_EACH_PAIR("the root's refusal is put back through a middle site that had accepted the change",
               "[fleets]") {
  Fleet fleet(engines, customers, {"--all", "--subscribe-by", "rep"}, "all=1");
  fleet.must("north", {"publish", "all", "--all"});
  fleet.grow("north", "shop");
  fleet.database("shop")("UPDATE customers SET rep = 2");
  fleet.settle();
  fleet.check_all("customers WHERE id = 1", {"1|1|'Ann'"});
  CHECK(fleet.conflicts("hq", {"link", "kind"}) == Lines{"'north'|'refused'"});
}

TEST_CASE("triggers at every tier keep their own tables and repeat no replicated write", "[fleets]") {
  Fleet fleet(
      "CREATE TABLE notes (id INT PRIMARY KEY, body); CREATE TABLE tally (id INT PRIMARY KEY, n); INSERT "
      "INTO tally VALUES (1, 0)");
  fleet.must("north", {"publish", "all", "--all"});
  fleet.grow("north", "shop");
  for (const auto& site : fleet.sites) {
    fleet.database(site)(R"(
      CREATE VIRTUAL TABLE search USING fts5 (body); CREATE VIEW counter AS SELECT 1 AS step;
      CREATE TRIGGER counting INSTEAD OF INSERT ON counter BEGIN UPDATE tally SET n = n + NEW.step; END;
      CREATE TRIGGER noting AFTER INSERT ON notes BEGIN
        INSERT INTO search VALUES (NEW.body); UPDATE tally SET n = n + 1; INSERT INTO counter VALUES (10);
      END)");
  }
  fleet.database("shop")("INSERT INTO notes VALUES (1, 'going up')");
  fleet.settle();
  fleet.hq("INSERT INTO notes VALUES (2, 'going down')");
  fleet.settle();
  fleet.check_all("search('going')", {"'going down'", "'going up'"});
  fleet.check_all("tally", {"1|22"});
}

TEST_EACH_PAIR("a trigger that every tier has counts each insert once", "[fleets]") {
  Fleet fleet(engines,
              R"(CREATE TABLE notes (id INT PRIMARY KEY); CREATE TABLE tally (id INT PRIMARY KEY, n INT);
                          INSERT INTO tally VALUES (1, 0))");
  fleet.must("north", {"publish", "all", "--all"});
  fleet.grow("north", "shop");
  for (const auto& site : fleet.sites) {
    Sql application = fleet.database(site);
    after_insert(application, "notes", "UPDATE tally SET n = n + 1");
  }
  fleet.database("shop")("INSERT INTO notes VALUES (1)");
  fleet.settle();
  fleet.hq("INSERT INTO notes VALUES (2)");
  fleet.settle();
  fleet.check_all("notes", {"1", "2"});
  fleet.check_all("tally", {"1|2"});
}

TEST_CASE("publishing all passes over a search index at a parent and at a middle site", "[fleets]") {
  const std::string index = "CREATE VIRTUAL TABLE search USING fts5 (name)";
  Fleet fleet(customers + ("; " + index));
  fleet.north(index);
  CHECK_THAT(fleet.must("north", {"publish", "all", "--all"}).out,
             says("Passed over search:") && says("Passed over search_data:"));
  fleet.grow("north", "shop");
  CHECK(rows_at(fleet, "shop", "sqlite_schema WHERE name LIKE 'search%'").empty());
  CHECK(rows_at(fleet, "shop", "customers").size() == 2);
}

}  // namespace packmule::test::fleets
