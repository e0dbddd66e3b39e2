#include "tests/commands/each_pair.hpp"
#include "tests/fleets/fleet.hpp"

namespace packmule::test::fleets {
namespace {

using commands::Pair;
using commands::schema_at;

constexpr auto memos = R"(
  CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT, colour TEXT);
  CREATE TABLE tags (name TEXT PRIMARY KEY);
  INSERT INTO notes (body, colour) VALUES ('one', 'red'), ('two', 'red'), ('three', 'red');
  INSERT INTO tags VALUES ('kept'))";

/// The child's application has made its own tables, and so migrates them itself.
struct TwoApplications : Pair {
  explicit TwoApplications(Engines engines) : Pair(engines, memos) {
    database("shop")(
        schema_for(engine("shop"), std::string(memos).substr(0, std::string(memos).find("INSERT"))));
    add_child("hq", "shop", "all");
    settle_all();
  }

  void settle_all() const { rounds({"shop", "hq", "north"}, 4); }

  void check_all(const std::string& columns, const Lines& expected) const {
    for (const char* site : {"hq", "north", "shop"}) {
      INFO(site);
      CHECK(database(site).rows("SELECT " + columns + " FROM notes ORDER BY body") == expected);
    }
  }

  std::string waiting(const std::string& key) const {
    return json_at(must("shop", {"status", "--json"}).out, "$.waiting_columns[0]." + key);
  }

  void migrate(const std::string& site, const std::string& sql) const {
    must(site, {"migrate", "--begin"});
    database(site)(sql);
    must(site, {"migrate", "--end"});
  }
};

std::string rebuilding(const Office& office, const std::string& site) {
  return office.either(site, "CREATE TABLE rebuilt (id INTEGER PRIMARY KEY, body TEXT, colour TEXT)",
                       "CREATE TABLE rebuilt (id bigserial PRIMARY KEY, body text, colour text)") +
         "; INSERT INTO rebuilt SELECT * FROM notes; DROP TABLE notes; ALTER TABLE rebuilt RENAME TO notes";
}

TEST_EACH_PAIR("a rebuilt table is captured again and the writes in between arrive", "[fleets]") {
  const std::string site = GENERATE("hq", "north");
  Fleet fleet(engines, memos);
  Sql application = fleet.database(site);
  application("UPDATE notes SET body = 'before' WHERE id = 1");
  application(rebuilding(fleet, site));
  application(
      "DELETE FROM notes WHERE id = 2; UPDATE notes SET body = 'after' WHERE id = 3; INSERT INTO notes "
      "VALUES (40, 'four', NULL)");
  fleet.settle();
  fleet.check_all("notes", {"1|'before'|'red'", "3|'after'|'red'", "40|'four'|NULL"});

  for (Sql* each : {&fleet.hq, &fleet.north}) (*each)("INSERT INTO notes (body) VALUES ('in its own block')");
  application("UPDATE notes SET colour = 'blue' WHERE id = 40");
  fleet.settle();
  CHECK(fleet.hq.number("SELECT count(*) FROM notes") == 5);
  fleet.check_all("notes", rows_at(fleet, site, "notes"));
  check_idle(fleet, fleet.sites);
}

TEST_EACH_PAIR("a column that the parent adds first waits, and then has the values of both ends",
               "[fleets]") {
  const TwoApplications sites(engines);
  constexpr auto migration = "ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 0";
  sites.database("hq")(std::string("UPDATE notes SET colour = 'blue' WHERE id = 1;") + migration +
                       "; UPDATE notes SET stars = 5 WHERE id = 1");
  sites.database("shop")("UPDATE notes SET colour = 'green' WHERE id = 2");
  sites.settle_all();
  sites.check_all("colour", {"'blue'", "'red'", "'green'"});
  CHECK(sites.database("north").rows("SELECT stars FROM notes ORDER BY id") == Lines{"5", "0", "0"});
  CHECK(sites.waiting("column") + sites.waiting("only") == "'stars''parent'");

  sites.database("shop")(std::string(migration) + "; UPDATE notes SET stars = 2 WHERE id = 2");
  sites.settle_all();
  sites.check_all("stars", {"5", "0", "2"});
  CHECK(sites.waiting("column") == "missing");
  CHECK(sites.must("hq", {"conflicts"}).out == "No conflicts.\n");
  check_idle(sites, {"hq", "north", "shop"});
}

TEST_EACH_PAIR("a column that a child adds first waits, and then has the values of both ends", "[fleets]") {
  const TwoApplications sites(engines);
  constexpr auto migration = "ALTER TABLE notes ADD COLUMN remark TEXT";
  sites.database("shop")(std::string(migration) +
                         "; UPDATE notes SET remark = 'the shop''s', colour = 'green' WHERE id < 3");
  sites.settle_all();
  sites.check_all("colour", {"'green'", "'red'", "'green'"});
  CHECK(sites.waiting("column") + sites.waiting("only") == "'remark''here'");

  sites.database("hq")(std::string(migration) + "; UPDATE notes SET remark = 'hq' WHERE id > 1");
  sites.settle_all();
  sites.check_all("remark", {"'the shop's'", "'hq'", "'hq'"});
  const auto conflicts = sites.must("hq", {"conflicts", "--json"}).out;
  CHECK(json_at(conflicts, "$[0].lost.remark") == "'the shop's'");
  CHECK(json_at(conflicts, "$[1]") == "missing");
}

TEST_EACH_PAIR("a column is renamed site by site and never stops travelling", "[fleets]") {
  const bool is_parent_first = GENERATE(true, false);
  const std::string first = is_parent_first ? "hq" : "shop";
  const std::string second = is_parent_first ? "shop" : "hq";
  const TwoApplications sites(engines);
  constexpr auto migration = "ALTER TABLE notes RENAME COLUMN colour TO hue";
  sites.database(first)(std::string("UPDATE notes SET colour = 'blue' WHERE id = 1;") + migration);
  sites.settle_all();
  sites.database(second)("UPDATE notes SET colour = 'green' WHERE id = 2");
  sites.settle_all();
  CHECK(sites.database(first).rows("SELECT hue FROM notes ORDER BY id") ==
        Lines{"'blue'", "'green'", "'red'"});
  sites.migrate(second, std::string(migration) + "; UPDATE notes SET hue = 'grey' WHERE id = 3");
  sites.settle_all();
  sites.check_all("hue", {"'blue'", "'grey'", "'green'"});
  CHECK(sites.waiting("column") == "missing");
}

TEST_EACH_PAIR("migrate lets a column be dropped and a change that was unsent arrives", "[fleets]") {
  const std::string site = GENERATE("hq", "shop");
  const TwoApplications sites(engines);
  sites.database(site)("UPDATE notes SET body = 'unsent', colour = 'blue' WHERE id = 1");
  sites.must(site, {"migrate", "--begin"});
  check_outcome(sites.attempt(site, {"run"}), 75, {"being migrated", "migrate --end"});
  sites.database(site)("ALTER TABLE notes DROP COLUMN colour");
  sites.must(site, {"migrate", "--end"});
  sites.database(site)("INSERT INTO notes (body) VALUES ('with no colour')");
  sites.settle_all();
  sites.check_all("body", {"'three'", "'two'", "'unsent'", "'with no colour'"});
  CHECK(sites.database("north").rows("SELECT * FROM notes WHERE id = 1") ==
        Lines{site == "hq" ? "1|'unsent'" : "1|'unsent'|'blue'"});
}

TEST_EACH_PAIR("a column that takes the name of another keeps its own values", "[fleets]") {
  const std::string site = GENERATE("hq", "shop");
  const bool drops = GENERATE(true, false);
  const TwoApplications sites(engines);
  const std::string migration =
      drops ? "ALTER TABLE notes DROP COLUMN body; ALTER TABLE notes RENAME COLUMN colour TO body"
            : "ALTER TABLE notes RENAME COLUMN body TO spare; ALTER TABLE notes RENAME COLUMN colour TO "
              "body; ALTER TABLE notes RENAME COLUMN spare TO colour";
  sites.database(site)("UPDATE notes SET body = 'text', colour = 'white' WHERE id = 1");
  drops&& sites.engine(site) == Engine::sqlite ? sites.migrate(site, migration)
                                               : sites.database(site)(migration);
  sites.settle_all();
  sites.migrate(site == "hq" ? "shop" : "hq", migration);
  sites.settle_all();
  sites.check_all("body", {"'red'", "'red'", "'white'"});
  for (const char* each : {"hq", "north", "shop"}) {
    if (!drops)
      CHECK(sites.database(each).rows("SELECT colour FROM notes ORDER BY id") ==
            Lines{"'text'", "'two'", "'three'"});
  }
}

TEST_EACH_PAIR("the values of a dropped column do not come back under its name", "[fleets]") {
  const TwoApplications sites(engines);
  sites.migrate("hq", "ALTER TABLE notes DROP COLUMN colour; ALTER TABLE notes ADD COLUMN colour TEXT");
  sites.settle_all();
  sites.check_all("colour", {"NULL", "NULL", "NULL"});
}

TEST_EACH_PAIR("what a child writes to a column while it is off the link is kept or logged", "[fleets]") {
  const TwoApplications sites(engines);
  sites.must("hq", {"publish", "all", "--table", "notes", "--columns", "id,body"});
  sites.settle_all();
  sites.database("shop")(
      "UPDATE notes SET colour = 'green' WHERE id = 1; INSERT INTO notes VALUES (4, 'four', 'blue')");
  sites.settle_all();
  sites.must("hq", {"publish", "all", "--table", "notes"});
  sites.settle_all();
  sites.check_all("colour", {"'blue'", "'red'", "'red'", "'red'"});
  CHECK(conflicts_at(sites, "hq", {"lost.colour"}) == Lines{"'green'"});
}

TEST_EACH_PAIR("increments to a sum while it is off the link are logged and not added twice", "[fleets]") {
  Fleet fleet(engines,
              "CREATE TABLE stock (id INTEGER PRIMARY KEY, n BIGINT); INSERT INTO stock VALUES (1, 10)",
              {"--table", "stock", "--resolve", "n=add"});
  fleet.database("shop")("CREATE TABLE stock (id BIGINT PRIMARY KEY, n BIGINT)");
  fleet.grow("hq", "shop");
  fleet.must("hq", {"publish", "all", "--table", "stock", "--columns", "id"});
  fleet.settle();
  fleet.database("shop")("UPDATE stock SET n = n + 1");
  fleet.settle();
  fleet.must("hq", {"publish", "all", "--table", "stock", "--resolve", "n=add"});
  fleet.settle();
  fleet.settle();
  fleet.check_all("stock", {"1|10"});
  CHECK(fleet.conflicts("shop", {"kind", "lost.n"}) == Lines{"'maybe_applied'|11"});
}

TEST_EACH_PAIR("a migration that adds a column which has come already leaves its values", "[fleets]") {
  Fleet fleet(engines, memos);
  fleet.hq("ALTER TABLE notes ADD COLUMN stars BIGINT; UPDATE notes SET stars = id");
  fleet.settle();
  const auto rebuild = [&](const std::string& copied) {
    fleet.north(
        schema_for(
            fleet.engine("north"),
            "CREATE TABLE rebuilt (id INTEGER PRIMARY KEY, body TEXT, colour TEXT, stars BIGINT DEFAULT 0)") +
        fmt::format("; INSERT INTO rebuilt ({0}) SELECT {0} FROM notes; DROP TABLE notes; ALTER TABLE "
                    "rebuilt RENAME TO notes",
                    copied));
    fleet.settle();
  };
  rebuild("id, body, colour");
  fleet.check_all("notes", {"1|'one'|'red'|1", "2|'two'|'red'|2", "3|'three'|'red'|3"});
  CHECK(fleet.conflicts("hq", {"kind"}).empty());

  INFO("Any other column that a rebuild empties is logged.");
  rebuild("id, body, stars");
  CHECK(fleet.conflicts("hq", {"kind", "lost.colour"}) == Lines(3, "'replaced'|'red'"));
}

TEST_EACH_PAIR("values on their way to a column that a rebuild renames are logged", "[fleets]") {
  Fleet fleet(engines, memos);
  fleet.north("UPDATE notes SET colour = 'green' WHERE id = 1; UPDATE notes SET body = 'deux' WHERE id = 2");
  fleet.must("north", {"run"});
  std::string renaming = rebuilding(fleet, "hq");
  fleet.hq(renaming.replace(renaming.find("colour"), 6, "hue"));
  fleet.rounds({"hq", "north"});
  fleet.check_all("notes", {"1|'one'|'red'", "2|'deux'|'red'", "3|'three'|'red'"});
  CHECK(fleet.conflicts("hq", {"kind", "lost.\"(dropped or renamed)\""}) == Lines{"'skipped'|'green'"});
}

TEST_EACH_PAIR("a hidden column stays hidden under the name of a published one", "[fleets]") {
  Fleet fleet(engines, memos, {"--table", "notes", "--columns", "id,body"});
  fleet.hq(
      "ALTER TABLE notes RENAME COLUMN body TO words; ALTER TABLE notes RENAME COLUMN colour TO body; UPDATE "
      "notes SET words = 'new', body = 'secret'");
  fleet.settle();
  CHECK(rows_at(fleet, "north", "notes WHERE words = 'new' AND id = 1") == Lines{"1|'new'"});
}

TEST_CASE("what a late migration fills in does not overwrite the parent's write", "[fleets]") {
  const TwoApplications sites({Engine::postgres, Engine::postgres});
  constexpr auto migration =
      "ALTER TABLE notes ADD active int NOT NULL DEFAULT 1; ALTER TABLE notes ALTER active SET DEFAULT 0";
  sites.database("hq")(std::string(migration) + "; UPDATE notes SET active = 0 WHERE id = 1");
  sites.settle_all();
  sites.database("shop")(migration);
  sites.settle_all();
  sites.check_all("active", {"0", "1", "1"});
}

TEST_CASE("migrate runs a command, and sends only the tables that it wrote, even if it fails", "[fleets]") {
  Fleet fleet(std::string(memos) + ";" + with_series(1, 5000) +
              "INSERT INTO tags SELECT hex(randomblob(20)) FROM series");
  const auto schema = schema_at(fleet, "hq");
  check_outcome(fleet.attempt("hq", {"migrate", "--", "sqlite3", "-bail", "hq.db",
                                     "UPDATE notes SET body = upper(body); no such statement"}),
                1, {"sqlite3 exited with 1", "put back"});
  CHECK(schema_at(fleet, "hq") == schema);
  fleet.must("hq", {"run"});
  for (const auto& message : commands::messages_for(fleet, "north"))
    CHECK(std::filesystem::file_size(message) < 1000);
  fleet.settle();
  fleet.check_all("notes WHERE id = 1", {"1|'ONE'|'red'"});
  check_outcome(fleet.attempt("hq", {"migrate", "--", "./missing"}), 1, {"cannot run ./missing"});
  check_outcome(fleet.attempt("hq", {"migrate", "--begin", "--end"}), 2, {"--begin"});
}

TEST_CASE("a row that is pushed out through a new unique index is gone everywhere", "[fleets]") {
  const std::string site = GENERATE("hq", "north");
  Fleet fleet(memos);
  fleet.database(site)(
      "CREATE UNIQUE INDEX bodies ON notes (body); REPLACE INTO notes VALUES (9, 'two', NULL)");
  fleet.settle();
  fleet.check_all("notes", {"1|'one'|'red'", "3|'three'|'red'", "9|'two'|NULL"});
}

TEST_EACH_PAIR("a change of columns passes through a middle site", "[fleets]") {
  Fleet fleet(engines, memos, {"--all"}, "all", {"--sites", "1"});
  fleet.must("north", {"publish", "all", "--all"});
  fleet.grow("north", "van");
  fleet.database("van")("UPDATE notes SET colour = 'blue' WHERE id = 2");
  fleet.hq(
      "ALTER TABLE notes RENAME COLUMN colour TO hue; ALTER TABLE notes ADD COLUMN stars INTEGER; UPDATE "
      "notes SET stars = id");
  fleet.rounds({"hq", "north", "van"}, 4);
  fleet.check_all("notes WHERE id = 2 AND hue = 'blue'", {"2|'two'|'blue'|2"});
}

TEST_EACH_PAIR("a table that has lost its name or its key stops its site until it has them back",
               "[fleets]") {
  Fleet fleet(engines, memos);
  fleet.hq("ALTER TABLE notes RENAME TO other; UPDATE other SET body = 'meanwhile' WHERE id = 1");
  for (const char* command : {"run", "check"})
    check_outcome(fleet.attempt("hq", {command}), 1, {"notes", "no longer captured"});
  fleet.hq("CREATE TABLE notes AS SELECT * FROM other");
  check_outcome(fleet.attempt("hq", {"run"}), 1, {"notes", "no longer captured", "key"});
  CHECK(link_status(fleet, "hq", "state") == "'held'");
  fleet.hq("DROP TABLE notes; ALTER TABLE other RENAME TO notes");
  fleet.settle();
  fleet.check_all("notes WHERE id = 1", {"1|'meanwhile'|'red'"});
}

TEST_CASE("a child that is lost is replaced under its name and its old key stops working", "[fleets]") {
  Fleet fleet(memos);
  fleet.north("INSERT INTO notes (body) VALUES ('arrived')");
  fleet.settle();
  const Words invite = {"invite", "north", "--subscribe", "all", "--via", "drop", "--ticket", "again"};
  check_outcome(fleet.attempt("hq", invite), 1, {"in use", "--replace"});
  Words replace = invite;
  replace.emplace_back("--replace");
  fleet.must("hq", replace);
  fleet.north("INSERT INTO notes (body) VALUES ('from a thief')");
  fleet.must("north", {"run"});
  fleet.must("spare", {"join", "again", "spare.db"});
  fleet.rounds({"hq", "spare"});
  fleet.database("spare")("INSERT INTO notes (body) VALUES ('afresh')");
  fleet.rounds({"spare", "hq"});
  CHECK(fleet.hq.rows("SELECT body FROM notes WHERE id > 3 ORDER BY id") == Lines{"'arrived'", "'afresh'"});
  CHECK(rows_at(fleet, "spare", "notes") == rows_at(fleet, "hq", "notes"));
}

}  // namespace

}  // namespace packmule::test::fleets
