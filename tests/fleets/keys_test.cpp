// Inserts that give no id never take the same key at two sites.
#include "tests/fleets/fleet.hpp"

namespace packmule::test::fleets {
namespace {

constexpr const char* notes = "CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT);";
constexpr int64_t block = 1 << 20;

int64_t insert_note(Sql& site, const std::string& body = "note") {
  return site.number("INSERT INTO notes (body) VALUES ('" + body + "') RETURNING id");
}

/// Each site inserts straight after each of its passes.
void check_inserts_by_turns(const Fleet& fleet) {
  const size_t before = rows_at(fleet, "hq", "notes").size();
  for (int round = 0; round < 3; ++round) {
    for (const auto& site : fleet.sites) {
      fleet.must(site, {"run"});
      fleet.database(site)("INSERT INTO notes (body) VALUES ('" + site + "')");
    }
  }
  fleet.settle();
  CHECK(rows_at(fleet, "hq", "notes").size() == before + 3 * fleet.sites.size());
  for (const auto& site : fleet.sites) CHECK(fleet.conflicts(site, {"kind"}).empty());
}

}  // namespace

TEST_EACH_PAIR("sites in three tiers insert without ids and every row arrives everywhere", "[fleets]") {
  Fleet fleet(engines, notes, {"--all"}, "all", {"--sites", "1"});
  fleet.grow("hq", "south");
  fleet.must("north", {"publish", "all", "--all"});
  fleet.grow("north", "shop");
  check_inserts_by_turns(fleet);
  fleet.check_all("notes", rows_at(fleet, "hq", "notes"));
  check_outcome(fleet.attempt("north", {"invite", "kiosk", "--subscribe", "all", "--ticket", "t"}), 1,
                {"0 left", "--sites"});
}

TEST_EACH_PAIR("a child avoids the parent's millions of keys though it cannot see them", "[fleets]") {
  Fleet fleet(engines,
              notes + with_series(1, 2100) +
                  "INSERT INTO notes SELECT CAST(n AS BIGINT) * 1048576, 'hidden' FROM series",
              {"--all", "--where", "body <> 'hidden'"});
  CHECK(insert_note(fleet.north) > 2100 * block);
  fleet.settle();
  check_inserts_by_turns(fleet);
}

TEST_CASE("every spelling of an integer primary key gets key blocks until uninstall", "[fleets]") {
  const std::string columns =
      GENERATE("(id integer primary key asc, body)", "(id INTEGER PRIMARY KEY AUTOINCREMENT, body)",
               "(id INTEGER CONSTRAINT k PRIMARY KEY ON CONFLICT REPLACE NOT NULL, body)",
               "(body DEFAULT 'AUTOINCREMENT', \"id\" INTEGER NOT NULL PRIMARY KEY -- AUTOINCREMENT\n)",
               "(id INTEGER, body, PRIMARY KEY (id DESC))",
               "(id INTEGER, body, CONSTRAINT k PRIMARY KEY ('id') ON CONFLICT FAIL)",
               "([id] \"INTEGER\" PRIMARY KEY REFERENCES notes, body TEXT) STRICT",
               "(id INTEGER, body, PRIMARY KEY (id COLLATE NOCASE))");
  INFO(columns);
  Fleet fleet("CREATE TABLE notes " + columns);
  CHECK(insert_note(fleet.hq) / block != insert_note(fleet.north) / block);
  fleet.settle();
  CHECK(rows_at(fleet, "north", "notes").size() == 2);
  fleet.must("hq", {"uninstall"});
  CHECK(fleet.hq.text("PRAGMA integrity_check") == "ok");
  CHECK(fleet.hq.text("SELECT sql FROM sqlite_schema WHERE name = 'notes'") ==
        "CREATE TABLE notes " + columns);
}

TEST_CASE("publish keeps all that belongs to a table and an open connection obeys its counter", "[fleets]") {
  Office office;
  office.init("hq", notes + std::string(R"(
    INSERT INTO notes VALUES (1500000, 'old'); CREATE INDEX by_body ON notes (body);
    CREATE TABLE seen (note REFERENCES notes ON DELETE CASCADE); INSERT INTO seen VALUES (1500000);
    CREATE TRIGGER see AFTER INSERT ON notes BEGIN INSERT INTO seen VALUES (NEW.id); END;
    CREATE VIEW bodies AS SELECT body FROM notes)"));
  Sql application = office.database("hq");
  const std::string others =
      "SELECT sql FROM sqlite_schema WHERE name IN ('by_body', 'seen', 'see', 'bodies')";
  const Lines before = application.rows(others);
  const Lines schema = commands::schema_at(office, "hq");
  CHECK_THAT(office.must("hq", {"publish", "all", "--table", "notes", "--dry-run"}).out,
             says("AUTOINCREMENT"));
  CHECK(commands::schema_at(office, "hq") == schema);

  CHECK_THAT(office.must("hq", {"publish", "all", "--table", "notes"}).out, says("AUTOINCREMENT"));
  CHECK(insert_note(application) == 1024 * block);
  CHECK(application.rows(others) == before);
  CHECK(rows_at(office, "hq", "bodies") == Lines{"'note'", "'old'"});
  CHECK(rows_at(office, "hq", "seen") == Lines{"1073741824", "1500000"});
  CHECK(application.text("PRAGMA integrity_check") == "ok");
}

TEST_CASE("a pass moves a counter that is low or reset or astray", "[fleets]") {
  Fleet fleet(notes);
  const int64_t first = insert_note(fleet.north);
  SECTION("the block runs low") {
    fleet.north("INSERT INTO notes VALUES (" + std::to_string(first + block - 10) + ", 'late')");
    CHECK(fleet.must("north", {"run"}).err.empty());
  }
  SECTION("the counter is reset") {
    fleet.north("DELETE FROM notes; DELETE FROM sqlite_sequence");
    CHECK(fleet.must("north", {"run"}).err.empty());
  }
  SECTION("a key is taken from another block") {
    fleet.north("INSERT INTO notes VALUES (" + std::to_string(first + 5 * block) + ", 'astray')");
    check_outcome(fleet.attempt("north", {"run"}), 0, {"notes", "another site's block"});
  }
  CHECK(insert_note(fleet.north) == first + 1024 * block);
}

TEST_EACH_PAIR("site numbers run out only for children that generate keys", "[fleets]") {
  Office office(engines);
  office.database("hq")(schema_for(engines.parent, notes));
  office.must("hq", {"init", "hq", office.address("hq"), "--sites", "2"});
  office.must("hq", {"publish", "all", "--all"});
  office.must("hq", {"publish", "news", "--all", "--direction", "down"});
  office.add_child("hq", "north", "all");
  check_outcome(office.attempt("hq", {"invite", "south", "--subscribe", "all", "--ticket", "t"}), 1,
                {"0 left", "--sites"});
  CHECK_FALSE(std::filesystem::exists(office.path("t")));
  office.add_child("hq", "south", "news");
}

TEST_EACH_PAIR("keys that the application makes leave the table and its counter alone", "[fleets]") {
  Fleet fleet(
      engines, notes,
      GENERATE(Words{"--all", "--keys", "application"}, Words{"[tables.notes]\nkeys = 'application'"}));
  if (engines.parent == Engine::sqlite)
    CHECK(fleet.hq.text("SELECT sql || ';' FROM sqlite_schema WHERE name = 'notes'") == notes);
  CHECK(insert_note(fleet.north, "north") == 1);
  CHECK(insert_note(fleet.hq, "hq") == 1);
  fleet.settle();
  CHECK(fleet.conflicts("hq", {"kind", "lost.body"}) == Lines{"'insert_insert'|'north'"});
  CHECK(json_at(fleet.must("hq", {"status", "--json"}).out, "$.keys") == "'[]'");
}

TEST_EACH_PAIR("status shows the headroom of keys", "[fleets]") {
  Fleet fleet(engines, notes);
  const int64_t key = insert_note(fleet.north);
  CHECK(json_at(fleet.must("north", {"status", "--json"}).out, "$.keys[0].headroom") ==
        std::to_string((int64_t{1} << 53) - key));
  CHECK_THAT(fleet.must("north", {"status"}).out, says("notes is at key " + std::to_string(key)));
}

TEST_EACH_PAIR("two rows under one generated key are never merged and neither gets the other's rows",
               "[fleets]") {
  Fleet fleet(
      engines,
      notes + std::string("CREATE TABLE marks (name TEXT PRIMARY KEY, note BIGINT REFERENCES notes)"));
  fleet.hq("INSERT INTO notes VALUES (7, 'hq'); INSERT INTO marks VALUES ('of hq', 7)");
  fleet.north("INSERT INTO notes VALUES (7, 'north'); INSERT INTO marks VALUES ('of north', 7)");
  check_outcome(fleet.send_up(), 1, {"north is held", "one generated key"});
  fleet.skip("hq", "north");
  fleet.check_all("notes", {"7|'hq'"});
  fleet.check_all("marks", {"'of hq'|7"});

  check_outcome(fleet.restore_all("hq"), 1, {"would overwrite another row"});
  obey_foreign_keys(fleet.hq, false);
  fleet.hq("UPDATE notes SET id = 8; UPDATE marks SET note = 8");
  CHECK(fleet.restore_all("hq").code == 0);
  fleet.settle();
  fleet.check_all("notes", {"7|'north'", "8|'hq'"});
  fleet.check_all("marks", {"'of hq'|8", "'of north'|7"});
}

TEST_CASE("a child's key that would use up the parent's holds the link", "[fleets]") {
  const Office office;
  office.init("hq", "CREATE TABLE t (id INTEGER PRIMARY KEY, v)");
  office.must("hq", {"publish", "all", "--all"});
  office.add_child("hq", "north", "all");
  office.rounds({"hq", "north"}, 1);
  office.database("north")("INSERT INTO t VALUES (9223372036854775807, 'last')");
  CHECK_THAT(office.attempt("north", {"run"}).err, says("no room for key blocks"));
  CHECK_THAT(office.attempt("hq", {"run"}).err, says("north is held"));
  office.database("hq")("INSERT INTO t (v) VALUES ('next')");
  CHECK(office.database("hq").rows("SELECT * FROM t") == Lines{"1|'next'"});
}

TEST_CASE("inviting a child again uses no more site numbers", "[fleets]") {
  const Office office;
  office.init("hq", "CREATE TABLE t (id INTEGER PRIMARY KEY, v)");
  office.must("hq", {"publish", "all", "--all"});
  for (const char* below : {"900", "900", "1000", "10"}) {
    CHECK(office.attempt("hq", {"invite", "mid", "--subscribe", "all", "--ticket", "t", "--sites", below})
              .code == 0);
  }
}

}  // namespace packmule::test::fleets
