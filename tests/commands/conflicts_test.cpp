// Changes that meet: what merges, what loses, and what holds a link.
#include "tests/commands/observing.hpp"

namespace packmule::test::commands {
namespace {

constexpr const char* people = R"(
  CREATE TABLE people (id INT PRIMARY KEY, name TEXT, email TEXT UNIQUE);
  INSERT INTO people VALUES (1, 'Ann', 'a'))";

}  // namespace

TEST_EACH_PAIR("edits to different columns merge and the link then falls silent", "[commands]") {
  Pair pair(engines, people);
  pair.north("INSERT INTO people VALUES (2, 'Bob', 'b')");
  pair.rounds({"north", "hq"}, 1);
  pair.hq("UPDATE people SET name = 'Robert' WHERE id = 2");
  pair.north("UPDATE people SET email = 'r' WHERE id = 2");
  pair.settle();
  for (int round = 0; round < 2; ++round) check_idle(pair, {"hq", "north"});
  pair.check_both("people", {"1|'Ann'|'a'", "2|'Robert'|'r'"});
  CHECK(json_at(pair.must("hq", {"conflicts", "--json"}).out, "$") == "'[]'");
}

TEST_EACH_PAIR("the parent wins and the child's change is logged", "[commands]") {
  struct Clash {
    std::string at_parent, at_child, kind, old, lost, kept;
    Lines rows;
  };
  const std::string rename = "UPDATE people SET name = ";
  const std::string erase = "DELETE FROM people";
  const std::string add = "INSERT INTO people (id, name) VALUES (2, ";
  const std::vector<Clash> clashes = {
      {rename + "'P'", rename + "'C'", "'update_update'", "'Ann'", "'C'", "'P'", {"1|'P'|'a'"}},
      {erase, rename + "'C'", "'update_delete'", "'Ann'", "'C'", "missing", {}},
      {rename + "'P'", erase, "'delete_update'", "'Ann'", "missing", "'P'", {"1|'P'|'a'"}},
      {add + "'P')",
       add + "'C')",
       "'insert_insert'",
       "missing",
       "'C'",
       "'P'",
       {"1|'Ann'|'a'", "2|'P'|NULL"}}};
  const Clash& clash = clashes[GENERATE(0U, 1U, 2U, 3U)];
  const Words order = GENERATE(Words{"hq", "north"}, Words{"north", "hq"});
  CAPTURE(clash.kind, order);
  Pair pair(engines, people);
  pair.hq(clash.at_parent);
  pair.north(clash.at_child);
  pair.rounds(order);
  pair.check_both("people", clash.rows);
  check_idle(pair, order);

  const auto log = pair.must("hq", {"conflicts", "--json"}).out;
  CHECK(json_at(log, "$[0].id") == "1");
  CHECK(json_at(log, "$[0].link") == "'north'");
  CHECK(json_at(log, "$[0].table") == "'people'");
  CHECK(json_at(log, "$[0].kind") == clash.kind);
  CHECK(json_at(log, "$[0].old.name") == clash.old);
  CHECK(json_at(log, "$[0].lost.name") == clash.lost);
  CHECK(json_at(log, "$[0].kept.name") == clash.kept);
  CHECK(link_status(pair, "hq", "conflicts") == "1");
}

TEST_EACH_PAIR("both ends agree when the parent changes a value and changes it back", "[commands]") {
  Pair pair(engines, people);
  for (const std::string name : {"'Other'", "'Ann'"}) {
    pair.hq("UPDATE people SET name = " + name);
    pair.must("hq", {"run"});
  }
  pair.north("UPDATE people SET name = 'Anna'");
  pair.rounds({"north", "hq"});
  pair.check_both("people", {"1|'Anna'|'a'"});
}

TEST_EACH_PAIR("a broken constraint holds one link and says why until it is mended", "[commands]") {
  Pair pair(engines, people);
  pair.add_child("hq", "south", "all");
  pair.rounds({"hq", "south"}, 1);
  pair.database("south")("INSERT INTO people VALUES (2, 'Sue', 'same')");
  pair.must("south", {"run"});
  pair.north("INSERT INTO people VALUES (3, 'Ned', 'n'), (4, 'Nora', 'taken')");
  pair.must("north", {"run"});
  pair.hq("CREATE UNIQUE INDEX one_name ON people (name); INSERT INTO people VALUES (5, 'Nora', 'h')");

  const auto cause = broken_unique(pair, "hq", "people.name", "one_name");
  check_outcome(pair.attempt("hq", {"run"}), 1, {"north is held", cause, "Nothing from"});
  pair.must("south", {"run"});
  pair.attempt("north", {"run"});
  const Lines without_north = {"1|'Ann'|'a'", "2|'Sue'|'same'", "5|'Nora'|'h'"};
  CHECK(rows_at(pair, "hq", "people") == without_north);
  CHECK(rows_at(pair, "south", "people") == without_north);
  CHECK(link_status(pair, "hq", "state", 1) == "'ok'");
  for (const char* site : {"hq", "north"}) {
    CHECK(pair.attempt(site, {"status"}).code == 1);
    CHECK(link_status(pair, site, "state") == "'held'");
    CHECK_THAT(link_status(pair, site, "error"), says(cause));
  }

  SECTION("at the parent") { pair.hq("UPDATE people SET name = 'Norah' WHERE id = 5"); }
  SECTION("at the child") {
    pair.north("UPDATE people SET name = 'Norah' WHERE id = 4");
    pair.attempt("north", {"run"});
  }
  pair.rounds({"hq", "north", "south"});
  CHECK(rows_at(pair, "south", "people").size() == 5);
  pair.check_both("people", rows_at(pair, "south", "people"));
  for (const char* site : {"hq", "north"}) CHECK(link_status(pair, site, "state") == "'ok'");
}

TEST_EACH_PAIR("two rows with one unique value are both kept somewhere", "[commands]") {
  Pair pair(engines, people);
  pair.hq("INSERT INTO people VALUES (2, 'Parent', 'same')");
  pair.north("INSERT INTO people VALUES (3, 'Child', 'same')");
  pair.must("north", {"run"});
  check_outcome(pair.attempt("hq", {"run"}), 1, {"north is held", broken_unique(pair, "hq", "people.email")});
  pair.attempt("north", {"run"});
  CHECK_THAT(pair.must("north", {"conflicts"}).out, says("displaced") && says("'Child'"));

  pair.hq("UPDATE people SET email = 'other' WHERE id = 2");
  pair.settle();
  pair.check_both("people", {"1|'Ann'|'a'", "2|'Parent'|'other'", "3|'Child'|'same'"});
}

TEST_EACH_PAIR("a row that refers to nothing holds its link until the other row is there", "[commands]") {
  Pair pair(engines, std::string(people) +
                         "; CREATE TABLE pets (id INTEGER PRIMARY KEY, owner INT REFERENCES people)");
  obey_foreign_keys(pair.north, false);
  pair.north("INSERT INTO pets VALUES (1, 9)");
  pair.must("north", {"run"});
  check_outcome(pair.attempt("hq", {"run"}), 1, {"north is held", "pets", "people"});
  CHECK(rows_at(pair, "hq", "pets").empty());
  pair.hq("INSERT INTO people VALUES (9, 'Ivy', 'i')");
  pair.settle();
  pair.check_both("pets", {"1|9"});
}

}  // namespace packmule::test::commands
